#include "engine/arrivals.h"

#include "engine/experiment/records.h"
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
    char separator;
    bool has_header, recorded;
    char decimal_mark;    /* as the first number with a point or a comma has it */
    bool mark_is_certain; /* some number has it where it cannot be grouping thousands */
    const char *doubtful; /* that first number, and its place */
    Location doubtful_at;
    GPtrArray *fields;
    VECTOR(int) columns; /* where each goes in a row */
    GArray *rows;
    bool in_order;
} Reader;

static bool same_but_for_case(const char *a, const char *b) {
    g_autofree char *first = g_utf8_casefold(a, -1), *second = g_utf8_casefold(b, -1);
    return g_str_equal(first, second);
}

static char *after_spaces(char *text) {
    while (g_unichar_isspace(g_utf8_get_char(text))) text = g_utf8_next_char(text);
    return text;
}

static char *trimmed(char *text) {
    text = after_spaces(text);
    char *end = text + strlen(text);
    while (end > text && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end)))) end = g_utf8_prev_char(end);
    *end = '\0';
    return text;
}

/* The name may have the guard against formulas that --events gives it. */
static bool is_named(const char *cell, const char *name) {
    g_autofree char *guarded = formula_guarded(name), *plain = g_strdup(name);
    return same_but_for_case(cell, trimmed(plain)) || same_but_for_case(cell, trimmed(guarded));
}

static const Attribute *attribute_for(const Net *net, const char *name) {
    const Attribute *found = net_find_attribute(net, name);
    if (found) return found;
    EACH (attribute, net->attributes) {
        if (!is_named(name, attribute->name)) continue;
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
    if (same_but_for_case(name, "channel") && !has_column(reader, ARRIVAL_INPUT) && reader->columns.count == 1)
        return reader->recorded = true, ARRIVAL_INPUT;
    if (same_but_for_case(name, "value") && reader->recorded && reader->columns.count == 2) return COLUMN_IGNORED;
    const Attribute *attribute = attribute_for(reader->net, name);
    int column = attribute ? ARRIVAL_ATTRIBUTES + (int)attribute->index : COLUMN_IGNORED;
    if (attribute ? has_column(reader, column) : same_but_for_case(name, "time") || same_but_for_case(name, "input"))
        fail(reader->error, reader->at, "there are two columns `%s`", name);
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
        PUSH(reader->arena, reader->columns, column_for(reader, trimmed(reader->fields->pdata[i])));
    if (!has_column(reader, ARRIVAL_TIME) || (!has_column(reader, ARRIVAL_INPUT) && reader->inputs.count != 1))
        fail(reader->error, reader->at,
             "the columns `time` and `input` are needed\nstart the file with the row `time,input`");
    reader->has_header = true;
}

/* Spaces around a name count only if an input has them. */
static const Element *input_named(const Reader *reader, char *cell) {
    const Element *found = g_hash_table_lookup(reader->input_names, cell);
    return found ? found : g_hash_table_lookup(reader->input_names, trimmed(cell));
}

static int64_t input_for(Reader *reader, char *cell) {
    const Element *found = input_named(reader, cell);
    if (found) return found->id;
    const char *name = trimmed(cell);
    Suggestion suggestion = {.wanted = name};
    unsigned matches = 0;
    EACH (input, reader->inputs) {
        suggestion_offer(&suggestion, input->name);
        if (is_named(name, input->name)) found = input, matches++;
    }
    if (found && matches == 1) return found->id;
    fail_unknown(reader->error, reader->at, "input", &suggestion, "the net declares no such `input`");
    return 0;
}

static bool may_group_thousands(const char *number) {
    number += *number == '-' || *number == '+';
    size_t before = strspn(number, G_CSET_DIGITS);
    return *number != '0' && before >= 1 && before <= 3 && strlen(number + before) == 4 &&
           strspn(number + before + 1, G_CSET_DIGITS) == 3;
}

static void note_decimal_mark(Reader *reader, const char *number) {
    const char *mark = strpbrk(number, ".,");
    if (!mark) return;
    if (!reader->decimal_mark) {
        reader->decimal_mark = *mark;
        reader->doubtful = arena_join(reader->arena, "", number);
        reader->doubtful_at = reader->at;
    }
    if (*mark != reader->decimal_mark)
        fail(reader->error, reader->at,
             "`%s` and `%s` on line %u have different decimal marks\nuse one mark, and do not group thousands", number,
             reader->doubtful, reader->doubtful_at.line);
    reader->mark_is_certain |= !may_group_thousands(number);
}

/* Semicolons go with decimal commas, other separators with points. The other mark needs a number that shows it. */
static void check_decimal_mark(const Reader *reader) {
    if (reader->decimal_mark && !reader->mark_is_certain && (reader->decimal_mark == ',') != (reader->separator == ';'))
        fail(reader->error, reader->doubtful_at,
             "the `%c` in `%s` may mark decimals or thousands\nwrite decimals with `%c`, and do not group thousands",
             reader->decimal_mark, reader->doubtful, reader->separator == ';' ? ',' : '.');
}

static void read_field(Reader *reader, int column, char *text, Value *row) {
    if (column == ARRIVAL_INPUT) row[column].integer = input_for(reader, text);
    text = trimmed(text);
    if (column == COLUMN_UNNAMED && *text)
        fail(reader->error, reader->at,
             "`%s` stands in a column that has no name\nif it is part of a number, write a point for decimals", text);
    if (column < 0 || column == ARRIVAL_INPUT || (column != ARRIVAL_TIME && !*text)) return;
    const Attribute *attribute =
        column == ARRIVAL_TIME ? NULL : reader->net->attributes.items[column - ARRIVAL_ATTRIBUTES];
    Type type = attribute ? attribute->type : TYPE_TIME;
    g_autofree char *number = g_strdelimit(g_strdup(text), ",", '.');
    if (!value_parse(number, type, reader->net->resolution, &row[column]))
        fail(reader->error, reader->at, "`%s` in column `%s` is not %s %s\nwrite plain numbers, such as 12 or 0.5",
             text, attribute ? attribute->name : "time", type == TYPE_INT ? "an" : "a", type_name(type));
    else if (!attribute && row[column].integer < 0)
        fail(reader->error, reader->at, "an arrival cannot come before time 0");
    else note_decimal_mark(reader, text);
}

static void read_row(Reader *reader) {
    guint width = ARRIVAL_ATTRIBUTES + reader->net->attributes.count;
    if (reader->recorded && reader->fields->len > 2 &&
        (*trimmed(reader->fields->pdata[2]) || !input_named(reader, reader->fields->pdata[1])))
        return;
    Value row[ARRIVAL_ATTRIBUTES + MOST_ATTRIBUTES];
    memset(row, 0, width * sizeof *row);
    if (reader->inputs.count) row[ARRIVAL_INPUT].integer = reader->inputs.items[0]->id;
    for (guint i = 0; i < MAX(reader->fields->len, reader->columns.count); i++)
        read_field(reader, i < reader->columns.count ? reader->columns.items[i] : COLUMN_UNNAMED,
                   i < reader->fields->len ? reader->fields->pdata[i] : (char[]){""}, row);
    if (reader->rows->len)
        reader->in_order &=
            ((Value *)reader->rows->data)[(size_t)(reader->rows->len - 1) * width].integer <= row[ARRIVAL_TIME].integer;
    g_array_append_vals(reader->rows, row, 1);
}

static void on_field(void *text, size_t length, void *context) {
    Reader *reader = context;
    g_ptr_array_add(reader->fields, g_strndup(length ? text : "", length));
}

static void on_row(int ending G_GNUC_UNUSED, void *context) {
    Reader *reader = context;
    bool blank = true;
    for (guint i = 0; i < reader->fields->len; i++) blank &= !*after_spaces(reader->fields->pdata[i]);
    if (!blank && !*reader->error) (reader->has_header ? read_row : read_header)(reader);
    g_ptr_array_set_size(reader->fields, 0);
}

/* The first comma or semicolon outside quotes in the header row, since a tab may be mere padding. */
static char header_separator(const char *text) {
    const char *at = text + strspn(text, " ,;\t\n");
    bool quoted = false, has_tab = false;
    for (; *at && (quoted || *at != '\n'); at++) {
        quoted ^= *at == '"';
        if (!quoted && (*at == ',' || *at == ';')) return *at;
        has_tab |= !quoted && *at == '\t';
    }
    return has_tab ? '\t' : ',';
}

/* Excel lets a first line such as `sep=;` name the separator. Returns what follows that line. */
static const char *choose_separator(Reader *reader, const char *text) {
    const char *line = text + (*text == '"');
    bool named = !g_ascii_strncasecmp(line, "sep=", 4) && (g_ascii_ispunct(line[4]) || line[4] == '\t');
    if (named) reader->separator = line[4], reader->at.line++;
    else reader->separator = header_separator(text);
    const char *end = strchrnul(text, '\n');
    return named ? end + (*end == '\n') : text;
}

/* Line by line, to know where an error is. No name holds a line end, so no cell does. */
static void read_lines(Reader *reader, const char *text) {
    text = choose_separator(reader, text);
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)reader->separator);
    for (size_t length; *text && !*reader->error; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        reader->at.line++;
        if (csv_parse(&parser, text, length, on_field, on_row, reader) < length ||
            csv_fini(&parser, on_field, on_row, reader))
            fail(reader->error, reader->at,
                 "a quote is misplaced or never closed\nquote a whole cell, and double any quote inside it");
    }
    csv_free(&parser);
    check_decimal_mark(reader);
}

static void gather_inputs(Reader *reader) {
    EACH (element, reader->net->elements)
        if (is_input(element)) PUSH(reader->arena, reader->inputs, element);
    EACH (input, reader->inputs)
        g_hash_table_insert(reader->input_names, arena_own(reader->arena, formula_guarded(input->name), g_free), input);
    EACH (input, reader->inputs) g_hash_table_insert(reader->input_names, (void *)input->name, input);
}

static int by_time(const void *a, const void *b) {
    int64_t first = ((const Value *)a)[ARRIVAL_TIME].integer, second = ((const Value *)b)[ARRIVAL_TIME].integer;
    return (first > second) - (first < second);
}

const Value *arrivals_parse(Arena *arena, const Net *net, const Net *sibling, const char *name, const GString *text,
                            const LanEngineOptions *options, LanError **error) {
    (void)options;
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
    gather_inputs(&reader);
    g_autofree char *decoded = text_decode(name, text->str, text->len, error);
    if (decoded) read_lines(&reader, decoded);
    if (!reader.has_header) fail(error, reader.at, "the file is empty\nstart it with the row `time,input`");
    if (!reader.in_order) g_array_sort(rows, by_time); /* a stable sort */
    const Value last[ARRIVAL_ATTRIBUTES + MOST_ATTRIBUTES] = {{NEVER}};
    g_array_append_vals(rows, last, 1);
    return *error ? NULL : (const Value *)rows->data;
}
