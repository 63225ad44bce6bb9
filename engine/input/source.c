#include "engine/input/source.h"

#include "model/value.h"
#include "support/files.h"

#include <math.h>
#include <string.h>

static void append_quoted(GString *text, const char *cell) {
    g_string_append_c(text, '"');
    for (; *cell; cell++) {
        if (*cell == '"') g_string_append_c(text, '"');
        g_string_append_c(text, *cell);
    }
    g_string_append_c(text, '"');
}

static bool are_rows_given(const LanArrivals *arrivals, LanError **error) {
    LanNames columns = arrivals->columns;
    if (!columns.count) return fail(error, NOWHERE, "the arrivals need `csv` or `columns`");
    for (size_t i = 0; i < columns.count; i++)
        if (!is_given(columns.items ? columns.items[i] : nullptr, "name of a column", error)) return false;
    for (size_t row = 0; arrivals->inputs && row < arrivals->row_count; row++)
        if (!is_given(arrivals->inputs[row], "input of a row", error)) return false;

    return !arrivals->row_count || is_given(arrivals->values, "list of values", error);
}

/* Numerals read back to the same bits. The row is never blank, which the reader would pass over. */
static void append_row(GString *text, const LanArrivals *arrivals, size_t row) {
    const double *values = arrivals->values + row * arrivals->columns.count;
    for (size_t i = 0; i < arrivals->columns.count; i++) {
        bool is_empty = isnan(values[i]) && g_ascii_strcasecmp(arrivals->columns.items[i], "time");
        if (i) g_string_append_c(text, ',');
        if (!is_empty) g_string_append(text, real_numeral(values[i]).text);
    }
    if (arrivals->inputs) append_quoted(g_string_append_c(text, ','), arrivals->inputs[row]);
    g_string_append_c(text, '\n');
}

static GString *rows_text(const LanArrivals *arrivals) {
    GString *text = g_string_new(nullptr);
    for (size_t i = 0; i < arrivals->columns.count; i++)
        append_quoted(g_string_append(text, i ? "," : ""), arrivals->columns.items[i]);
    g_string_append(text, arrivals->inputs ? ",input\n" : "\n");

    for (size_t row = 0; row < arrivals->row_count; row++) append_row(text, arrivals, row);
    return text;
}

GString *arrivals_text(const LanEngineOptions *options, LanError **error) {
    const LanArrivals *arrivals = options ? options->arrivals : nullptr;
    if (!arrivals) return options && options->input ? read_whole_file(options->input, error) : nullptr;

    if (options->input || (arrivals->csv && arrivals->columns.count)) {
        fail(error, NOWHERE, "the arrivals are given twice\ngive one of `input`, `csv` and `columns`");
        return nullptr;
    }
    if (!arrivals->csv) return are_rows_given(arrivals, error) ? rows_text(arrivals) : nullptr;
    return g_string_new_len(arrivals->csv, (gssize)(arrivals->length ? arrivals->length : strlen(arrivals->csv)));
}

const char *arrivals_name(const LanEngineOptions *options) {
    if (!options) return nullptr;
    if (!options->arrivals) return options->input;
    return options->arrivals->name ? options->arrivals->name : "<arrivals>";
}
