#include "engine/arrivals.h"

#include "engine/runtime/machine.h"
#include "model/support/files.h"

#include <csv.h>

enum { COLUMN_IGNORED = -1, COLUMN_UNNAMED = -2 };

typedef struct {
    const Net *net, *sibling;
    Arena *arena;
    Location at;
    LanError **error;
    Elements inputs;
    GHashTable *input_names;
    bool decimal_commas, has_header, recorded;
    GPtrArray *fields;
    VECTOR(int) columns; /* where each goes in a row */
    GArray *rows;
    bool in_order;
} Reader;

static bool same_but_for_case(const char *a, const char *b) {
    g_autofree char *first = g_utf8_casefold(a, -1), *second = g_utf8_casefold(b, -1);
    return g_str_equal(first, second);
}

static const Attribute *attribute_for(const Net *net, const char *name) {
    const Attribute *found = net_find_attribute(net, name);
    if (found) return found;
    EACH (attribute, net->attributes) {
        if (!same_but_for_case(attribute->name, name)) continue;
        if (found) return NULL;
        found = attribute;
    }
    return found;
}

static bool has_column(const Reader *reader, int column) {
    EACH (known, reader->columns)
        if (known == column) return true;
    return false;
}

static int column_for(Reader *reader, const char *name) {
    if (!*name) return COLUMN_UNNAMED;
    if (!g_ascii_strcasecmp(name, "time") && !has_column(reader, ARRIVAL_TIME)) return ARRIVAL_TIME;
    if (!g_ascii_strcasecmp(name, "input") && !has_column(reader, ARRIVAL_INPUT)) return ARRIVAL_INPUT;
    /* The events of another net serve as arrivals: its outputs are the inputs, and its other channels are passed over.
     */
    if (g_str_equal(name, "channel") && !has_column(reader, ARRIVAL_INPUT) && reader->columns.count == 1)
        return reader->recorded = true, ARRIVAL_INPUT;
    if (g_str_equal(name, "value") && reader->recorded && reader->columns.count == 2) return COLUMN_IGNORED;
    const Attribute *attribute = attribute_for(reader->net, name);
    int column = attribute ? ARRIVAL_ATTRIBUTES + (int)attribute->index : COLUMN_IGNORED;
    if (attribute && has_column(reader, column)) fail(reader->error, reader->at, "there are two columns `%s`", name);
    if (attribute || (reader->sibling && attribute_for(reader->sibling, name))) return column;
    Suggestion suggestion = {.wanted = name};
    suggestion_offer(&suggestion, "time");
    suggestion_offer(&suggestion, "input");
    EACH (known, reader->net->attributes) suggestion_offer(&suggestion, known->name);
    fail_unknown(reader->error, reader->at, "column", &suggestion,
                 "the first row names the columns: time, input, and any attributes of the net");
    return column;
}

static void read_header(Reader *reader) {
    for (guint i = 0; i < reader->fields->len; i++)
        PUSH(reader->arena, reader->columns, column_for(reader, reader->fields->pdata[i]));
    if (!has_column(reader, ARRIVAL_TIME) || (!has_column(reader, ARRIVAL_INPUT) && reader->inputs.count != 1))
        fail(reader->error, reader->at,
             "the columns `time` and `input` are needed\nstart the file with the row `time,input`");
    reader->has_header = true;
}

static int64_t input_for(Reader *reader, const char *name) {
    const Element *found = g_hash_table_lookup(reader->input_names, name);
    if (found) return found->id;
    Suggestion suggestion = {.wanted = name};
    unsigned matches = 0;
    EACH (input, reader->inputs) {
        suggestion_offer(&suggestion, input->name);
        if (same_but_for_case(input->name, name)) found = input, matches++;
    }
    if (found && matches == 1) return found->id;
    fail_unknown(reader->error, reader->at, "input", &suggestion, "the net declares no such `input`");
    return 0;
}

static void read_field(Reader *reader, int column, char *text, Value *row) {
    if (column == COLUMN_UNNAMED && *text)
        fail(reader->error, reader->at, "`%s` stands in a column that has no name", text);
    if (column == ARRIVAL_INPUT) row[column].integer = input_for(reader, text);
    if (column < 0 || column == ARRIVAL_INPUT || (column != ARRIVAL_TIME && !*text)) return;
    const Attribute *attribute =
        column == ARRIVAL_TIME ? NULL : reader->net->attributes.items[column - ARRIVAL_ATTRIBUTES];
    Type type = attribute ? attribute->type : TYPE_TIME;
    g_autofree char *number = g_strdelimit(g_strdup(text), reader->decimal_commas ? "," : "", '.');
    if (!value_parse(number, type, reader->net->resolution, &row[column]))
        fail(reader->error, reader->at, "`%s` in column `%s` is not %s %s\nwrite plain numbers, such as 12 or 0.5",
             text, attribute ? attribute->name : "time", type == TYPE_INT ? "an" : "a", type_name(type));
    else if (!attribute && row[column].integer < 0)
        fail(reader->error, reader->at, "an arrival cannot come before time 0");
}

static void read_row(Reader *reader) {
    guint width = ARRIVAL_ATTRIBUTES + reader->net->attributes.count;
    if (reader->recorded && reader->fields->len > 2 &&
        (*(char *)reader->fields->pdata[2] || !g_hash_table_contains(reader->input_names, reader->fields->pdata[1])))
        return;
    Value row[ARRIVAL_ATTRIBUTES + MOST_ATTRIBUTES];
    memset(row, 0, width * sizeof *row);
    if (reader->inputs.count) row[ARRIVAL_INPUT].integer = reader->inputs.items[0]->id;
    for (guint i = 0; i < MAX(reader->fields->len, reader->columns.count); i++)
        read_field(reader, i < reader->columns.count ? reader->columns.items[i] : COLUMN_UNNAMED,
                   i < reader->fields->len ? reader->fields->pdata[i] : "", row);
    if (reader->rows->len)
        reader->in_order &=
            ((Value *)reader->rows->data)[(size_t)(reader->rows->len - 1) * width].integer <= row[ARRIVAL_TIME].integer;
    g_array_append_vals(reader->rows, row, 1);
}

static void on_field(void *text, size_t length, void *context) {
    Reader *reader = context;
    g_ptr_array_add(reader->fields, g_strstrip(g_strndup(length ? text : "", length)));
}

static void on_row(int ending G_GNUC_UNUSED, void *context) {
    Reader *reader = context;
    bool blank = true;
    for (guint i = 0; i < reader->fields->len; i++) blank &= !*(char *)reader->fields->pdata[i];
    if (!blank && !*reader->error) (reader->has_header ? read_row : read_header)(reader);
    g_ptr_array_set_size(reader->fields, 0);
}

/* Line by line, to know where an error is. */
static void read_lines(Reader *reader, const char *text) {
    struct csv_parser parser;
    char separator = text[strcspn(text, ",;\t")];
    reader->decimal_commas = separator == ';';
    csv_init(&parser, 0);
    csv_set_delim(&parser, separator ? (unsigned char)separator : ',');
    for (size_t length; *text && !*reader->error; text += length) {
        length = strcspn(text, "\r\n");
        length += g_str_has_prefix(text + length, "\r\n") ? 2 : text[length] != '\0';
        reader->at.line++;
        csv_parse(&parser, text, length, on_field, on_row, reader);
    }
    csv_fini(&parser, on_field, on_row, reader);
    csv_free(&parser);
}

static int by_time(const void *a, const void *b) {
    int64_t first = ((const Value *)a)[ARRIVAL_TIME].integer, second = ((const Value *)b)[ARRIVAL_TIME].integer;
    return (first > second) - (first < second);
}

const Value *arrivals_parse(Arena *arena, const Net *net, const Net *sibling, const char *name, const GString *text,
                            LanError **error) {
    const Source source = {name, NULL};
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    GArray *rows = g_array_new(false, true, (guint)sizeof(Value) * (ARRIVAL_ATTRIBUTES + net->attributes.count));
    arena_own(arena, rows, (GDestroyNotify)g_array_unref);
    Reader reader = {.net = net,
                     .sibling = sibling,
                     .arena = arena,
                     .at.source = &source,
                     .error = error,
                     .input_names = arena_name_table(arena),
                     .fields = fields,
                     .rows = rows,
                     .in_order = true};
    EACH (element, net->elements) {
        if (!is_input(element)) continue;
        PUSH(arena, reader.inputs, element);
        g_hash_table_insert(reader.input_names, (void *)element->name, element);
    }
    if (!g_utf8_validate_len(text->str, text->len, NULL))
        fail(error, reader.at, "the text is not UTF-8\nsave the file as CSV UTF-8");
    else read_lines(&reader, without_byte_order_mark(text->str));
    if (!reader.has_header) fail(error, reader.at, "the file is empty\nstart it with the row `time,input`");
    if (!reader.in_order) g_array_sort(rows, by_time); /* a stable sort */
    const Value last[ARRIVAL_ATTRIBUTES + MOST_ATTRIBUTES] = {{NEVER}};
    g_array_append_vals(rows, last, 1);
    return *error ? NULL : (const Value *)rows->data;
}
