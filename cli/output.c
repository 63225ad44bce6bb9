#include "cli/output.h"

#include "cli/run/progress.h"

#include <math.h>
#include <string.h>

Table table_new(const char *alignment) {
    return (Table){alignment, g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
}

void table_row(Table *table) { g_ptr_array_add(table->rows, g_ptr_array_new_with_free_func(g_free)); }

void table_cell(Table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(table->rows->pdata[table->rows->len - 1], g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void table_heading(Table *table, ...) {
    va_list cells;
    va_start(cells, table);
    table_row(table);
    for (const char *cell; (cell = va_arg(cells, const char *));) table_cell(table, "%s", cell);
    va_end(cells);
}

void table_number(Table *table, double number, int digits) {
    if (isnan(number)) table_cell(table, "-");
    else if (fabs(number) >= pow(10, digits - 1) && fabs(number) < 1e15) table_cell(table, "%.0f", number);
    else table_cell(table, "%.*g", digits, number);
}

static int width_of(const char *text) {
    int width = 0;
    for (; *text; text = g_utf8_find_next_char(text, nullptr)) {
        gunichar letter = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(letter) ? 0 : g_unichar_iswide(letter) ? 2 : 1;
    }
    return width;
}

static void print_row(const Table *table, const GPtrArray *row, const int *widths, FILE *file) {
    g_autoptr(GString) line = g_string_new(nullptr);
    for (guint i = 0; i < row->len; i++) {
        int padding = widths[i] - width_of(row->pdata[i]);
        bool left = table->alignment[MIN(i, strlen(table->alignment) - 1)] == 'l';
        g_string_append_printf(line, "%*s%s%*s", left ? 0 : padding, "", (const char *)row->pdata[i],
                               2 + (left ? padding : 0), "");
    }
    fprintf(file, "%s\n", g_strchomp(line->str));
}

void table_print(Table *table, FILE *file) {
    g_autoptr(GArray) widths = g_array_new(false, true, sizeof(int));
    for (guint r = 0; r < table->rows->len; r++) {
        const GPtrArray *row = table->rows->pdata[r];
        if (row->len > widths->len) g_array_set_size(widths, row->len);
        for (guint i = 0; i < row->len; i++)
            g_array_index(widths, int, i) = MAX(g_array_index(widths, int, i), width_of(row->pdata[i]));
    }
    for (guint r = 0; file && r < table->rows->len; r++)
        print_row(table, table->rows->pdata[r], (const int *)widths->data, file);
    g_ptr_array_unref(table->rows);
}

void print_json(char *json) {
    puts(json);
    lan_text_free(json);
}

void note(const Call *call, const char *format, ...) {
    if (call->quiet) return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    fflush(stdout);
    progress_erase();
    fprintf(stderr, "note: %s\n", with_flags(text));
}

static void print_excerpt(const LanError *error, FILE *file) {
    g_autofree char *line = g_strdelimit(g_strdup(error->excerpt), "\t", ' ');
    g_autofree char *before = g_utf8_substring(line, 0, error->excerpt_column - 1);
    fprintf(file, "  %s\n  %*s^\n", line, width_of(before), "");
}

void print_diagnostic(const LanError *error, const char *severity, FILE *file) {
    const char *message = with_flags(error->message), *hint = with_flags(error->hint);
    fputs(error->file ? error->file : "lanfold", file);
    if (error->line) fprintf(file, ":%u:%u", error->line, MAX(error->column, 1));
    fprintf(file, ": %s%s\n", severity, message);
    if (error->excerpt) print_excerpt(error, file);
    if (hint) fprintf(file, "  fix: %s\n", hint);
}

void print_error(const LanError *error, const char *severity) {
    fflush(stdout);
    for (; error; error = error->next) print_diagnostic(error, severity, stderr);
}

void print_names(const char *label, LanNames names, size_t most) {
    g_autofree char *list = names_text(names, most);
    printf("%s: %s\n", label, list);
}

char *names_text(LanNames names, size_t most) {
    GString *text = g_string_new(names.count ? "" : "none");
    for (size_t i = 0; i < MIN(names.count, most); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", names.items[i]);
    if (names.count > most) g_string_append_printf(text, " and %zu more", names.count - most);
    return g_string_free(text, false);
}
