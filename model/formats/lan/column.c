/* `column("file.csv", "name")`: a table from the numbers under one heading. */
#include "model/formats/lan/elaborate.h"
#include "support/files.h"
#include "support/sheet.h"

typedef struct {
    Elaborator *elaborator;
    const Node *heading;
    guint place, width; /* of the column, and of the header once that is read */
    bool is_all_ints;
    Location gap; /* the first empty cell, which only more of them may follow */
    GArray *reals, *ints;
} Column;

static void find_heading(Sheet *sheet, Column *column) {
    Suggestion suggestion = {.wanted = column->heading->text};
    g_autoptr(GString) advice = g_string_new("its columns are");
    unsigned exact = 0, alike = 0;
    column->width = sheet->cells->len;
    for (guint i = 0; i < sheet->cells->len; i++) {
        const char *name = arena_join(column->elaborator->scratch, "", trimmed(sheet->cells->pdata[i]));
        suggestion_offer(&suggestion, name);
        g_string_append_printf(advice, "%s `%.40s`", i ? "," : "", name);
        if (g_ascii_strcasecmp(name, suggestion.wanted)) continue;

        bool is_exact = g_str_equal(name, suggestion.wanted);
        if (is_exact || !exact) column->place = i;
        exact += is_exact;
        alike++;
    }

    if (!alike) fail_unknown(sheet->error, column->heading->location, "column", &suggestion, advice->str);
    else if ((exact ? exact : alike) > 1)
        fail(sheet->error, sheet->at, "there are two columns `%s`", suggestion.wanted);
}

static void read_number(Sheet *sheet, Column *column, const char *text) {
    g_autofree char *number = g_strdelimit(g_strdup(text), ",", '.');
    Type type = TYPE_REAL;
    Value value = {};
    if (!value_parse_any(number, &type, &value) || type == TYPE_BOOL)
        fail(sheet->error, sheet->at, "`%s` in column `%s` is not a number\nwrite plain numbers, such as 12 or 0.5",
             text, column->heading->text);
    note_decimal_mark(sheet, text);

    column->is_all_ints &= type == TYPE_INT;
    g_array_append_val(column->ints, value);
    g_array_append_vals(column->reals, &(Value){.real = value_as_real(value, type, DEFAULT_RESOLUTION)}, 1);
}

static void read_row(Sheet *sheet) {
    Column *column = sheet->context;
    if (!column->width) {
        find_heading(sheet, column);
        return;
    }

    for (guint i = column->width; i < sheet->cells->len; i++)
        if (*trimmed(sheet->cells->pdata[i]))
            fail(sheet->error, sheet->at,
                 "this row has more cells than the header\nif a comma is part of a number, write a point for decimals");

    const char *text = column->place < sheet->cells->len ? trimmed(sheet->cells->pdata[column->place]) : "";
    if (*text && column->gap.line)
        fail(sheet->error, column->gap,
             "column `%s` has no value here, but has some further down\nfill it in, or remove the row",
             column->heading->text);
    if (*text) read_number(sheet, column, text);
    else if (!column->gap.line) column->gap = sheet->at;
}

static const Table *read_column(Elaborator *elaborator, const Node *file, const Node *heading) {
    Arena *arena = elaborator->lasting;
    g_autofree char *path = path_beside(file->location.source->name, file->text);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        fail(elaborator->error, file->location, "there is no file %s\nit is looked for beside the model", path);
    g_autoptr(GString) bytes = *elaborator->error ? nullptr : read_whole_file(path, elaborator->error);
    g_autofree char *text = bytes ? text_decode(path, bytes->str, bytes->len, elaborator->error) : nullptr;
    if (!text) return nullptr;

    g_autoptr(GArray) reals = g_array_new(false, false, sizeof(Value)), ints = g_array_new(false, false, sizeof(Value));
    Column column = {elaborator, heading, .is_all_ints = true, .reals = reals, .ints = ints};
    read_sheet(
        &(Sheet){.at.source = &(Source){path}, .error = elaborator->error, .read_row = read_row, .context = &column},
        text, heading->text);
    if (!reals->len)
        fail(elaborator->error, heading->location, "%s has no numbers in a column `%s`", path, heading->text);
    if (!count_step(elaborator, reals->len, file->location)) return nullptr;

    const GArray *values = column.is_all_ints ? ints : reals;
    return table_of_values(arena, arena_join(arena, "", heading->text), column.is_all_ints ? TYPE_INT : TYPE_REAL,
                           arena_duplicate(arena, values->data, values->len * sizeof(Value)), values->len);
}

const Expression *column_meaning(Elaborator *elaborator, const Node *call) {
    const Node *file = call->child->child, *heading = file ? file->next : nullptr;
    if (!heading || heading->next || file->kind != NODE_STRING || heading->kind != NODE_STRING) {
        fail(elaborator->error, call->location,
             "`column` takes a file and a heading\nwrite `column(\"calls.csv\", \"seconds\")`");
        return placeholder(elaborator);
    }

    /* Like a literal, it is the same in every turn and instance. */
    const Table *table = g_hash_table_lookup(elaborator->literals, call);
    if (!table) table = read_column(elaborator, file, heading);
    g_hash_table_insert(elaborator->literals, (void *)call, (void *)table);
    builder_at(elaborator, call);
    return whole_table(elaborator, table);
}
