#include "engine/input/arrivals.h"

#include "engine/experiment/records.h"
#include "engine/input/date_times.h"
#include "engine/runtime/machine.h"
#include "support/files.h"
#include "support/sheet.h"

enum { COLUMN_IGNORED = -1, COLUMN_UNNAMED = -2, MOST_LISTED = 8 };

typedef struct {
    const Net *net, *sibling;
    Arena *arena;
    const LanEngineOptions *options;
    Sheet sheet;
    Elements inputs;
    GHashTable *input_names;
    bool has_header, recorded;
    VECTOR(int) columns; /* where each goes in a row */
    Names spare;         /* the columns that mean nothing to the net */
    GArray *rows;
    bool has_plain_times;
    DateTimeKind dating; /* of the cells that are date-times */
    Location dated_at;
    GArray *dated;      /* where those are in the rows; they hold microseconds until the earliest is known */
    const char *origin; /* as the earliest is written */
    int64_t earliest, latest;
} Reader;

static void tell(const Reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void tell(const Reader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = text_vprintf(format, arguments);
    va_end(arguments);

    const LanEngineOptions *options = reader->options;
    if (options && options->note && !*reader->sheet.error)
        options->note(options->note_context,
                      arena_printf(reader->arena, "%s: %s", reader->sheet.at.source->name, text));
}

static bool same_but_for_case(const char *a, const char *b) {
    g_autofree char *first = g_utf8_casefold(a, -1), *second = g_utf8_casefold(b, -1);
    return g_str_equal(first, second);
}

/* The name may have the guard against formulas that a file of events gives it. */
static bool is_named(const char *cell, const char *name) {
    g_autofree char *guarded = formula_guarded(name), *plain = g_strdup(name);
    return same_but_for_case(cell, trimmed(plain)) || same_but_for_case(cell, trimmed(guarded));
}

static const Attribute *attribute_for(const Net *net, const char *name) {
    const Attribute *found = net_find_attribute(net, name);
    if (found) return found;
    EACH (attribute, net->attributes) {
        if (!is_named(name, attribute->name)) continue;
        if (found) return nullptr;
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
    /* pandas and R start each row with its number. */
    if (!*name) return reader->columns.count ? COLUMN_UNNAMED : COLUMN_IGNORED;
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
        fail(reader->sheet.error, reader->sheet.at, "there are two columns `%s`", name);
    if (!attribute && !(reader->sibling && attribute_for(reader->sibling, name)))
        PUSH(reader->arena, reader->spare, arena_join(reader->arena, "", name));
    return column;
}

/* As `stay` is in `Stay (h)` and `stay_days`. */
static bool has_word(const char *name, const char *word) {
    g_autofree char *folded = g_utf8_casefold(name, -1), *sought = g_utf8_casefold(word, -1);
    g_autofree char *escaped = g_regex_escape_string(sought, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![[:alpha:]])%s(?![[:alpha:]])", escaped);
    return g_regex_match_simple(pattern, folded, 0, 0);
}

/* A spare column is taken for a misspelling if its name is near that of one that is missing. */
static void check_spare(const Reader *reader, const char *name, Names missing) {
    g_autofree char *folded = g_utf8_casefold(name, -1);
    Suggestion suggestion = {.wanted = name}, caseless = {.wanted = folded};
    EACH (wanted, missing) {
        suggestion_offer(&suggestion, wanted);
        suggestion_offer(&caseless, wanted);
        if (!caseless.nearest && has_word(name, wanted)) caseless.nearest = wanted;
    }

    if (!suggestion.nearest) suggestion.nearest = caseless.nearest;
    if (suggestion.nearest) fail_unknown(reader->sheet.error, reader->sheet.at, "column", &suggestion, nullptr);
}

static const char *listed(Arena *arena, Names names) {
    const char *list = "";
    for (uint32_t i = 0; i < MIN(names.count, MOST_LISTED); i++)
        list = arena_printf(arena, "%s%s`%s`", list, i ? ", " : "", names.items[i]);
    return names.count > MOST_LISTED ? arena_join(arena, list, " and more") : list;
}

static Names missing_attributes(const Reader *reader) {
    Names missing = {};
    EACH (attribute, reader->net->attributes)
        if (!attribute->is_hidden && !has_column(reader, ARRIVAL_ATTRIBUTES + (int)attribute->index))
            PUSH(reader->arena, missing, attribute->name);
    return missing;
}

static void tell_passed_over(const Reader *reader) {
    if (reader->sheet.title_lines)
        tell(reader, "passed over %u line%s above the header", reader->sheet.title_lines,
             reader->sheet.title_lines > 1 ? "s" : "");
    if (!reader->spare.count) return;

    Names missing = missing_attributes(reader);
    const char *zeroes =
        missing.count ? arena_printf(reader->arena, "; with no column, and so 0: %s", listed(reader->arena, missing))
                      : "";
    tell(reader, "passed over %s, as the net has no such attribute%s", listed(reader->arena, reader->spare), zeroes);
}

static void read_header(Reader *reader) {
    for (guint i = 0; i < reader->sheet.cells->len; i++)
        PUSH(reader->arena, reader->columns, column_for(reader, trimmed(reader->sheet.cells->pdata[i])));

    Names missing = missing_attributes(reader);
    if (!has_column(reader, ARRIVAL_TIME)) PUSH(reader->arena, missing, "time");
    if (!has_column(reader, ARRIVAL_INPUT)) PUSH(reader->arena, missing, "input");
    EACH (name, reader->spare) check_spare(reader, name, missing);

    if (!has_column(reader, ARRIVAL_TIME) || (!has_column(reader, ARRIVAL_INPUT) && reader->inputs.count != 1))
        fail(reader->sheet.error, reader->sheet.at,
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

    suggestion.wanted = g_strdelimit(cell, "\n", ' ') + (name - cell);
    fail_unknown(reader->sheet.error, reader->sheet.at, "input", &suggestion, "the net declares no such `input`");
    return 0;
}

static void note_arrival_time(Reader *reader, const char *text, int64_t microseconds) {
    if (reader->dating == TIME_OF_DAY && reader->origin && microseconds < reader->latest)
        fail(reader->sheet.error, reader->sheet.at,
             "`%s` is earlier than the row before, so its day is unclear\nwrite the date too, as in 2024-03-01 08:00",
             text);
    reader->latest = microseconds;
    if (reader->origin && microseconds >= reader->earliest) return;

    reader->origin = arena_join(reader->arena, "", text);
    reader->earliest = microseconds;
}

/* Returns whether the text is a date or a time of day. */
static bool read_date_time(Reader *reader, int column, const char *text, Value *row) {
    Sheet *sheet = &reader->sheet;
    DateTimeKind kind = date_time_parse(text, &row[column].integer);
    if (kind == NO_DATE_TIME) return false;

    if (kind == UNCLEAR_DATE)
        fail(sheet->error, sheet->at,
             "`%s` may have the day or the month first\nwrite the year first, as in 2024-03-01 08:00", text);
    else if (kind == TIME_OF_DAY && column != ARRIVAL_TIME)
        fail(sheet->error, sheet->at, "`%s` may be a time of day or a duration\nwrite the date too, or a plain number",
             text);
    else if (reader->dating && kind != reader->dating)
        fail(sheet->error, sheet->at,
             "`%s` is not written like the date-time on line %u\ngive all of them a date and a zone, or none", text,
             reader->dated_at.line);

    if (!reader->dating) reader->dated_at = sheet->at;
    reader->dating = kind;
    size_t cell = (size_t)reader->rows->len * (ARRIVAL_ATTRIBUTES + reader->net->attributes.count) + (size_t)column;
    g_array_append_val(reader->dated, cell);
    if (column == ARRIVAL_TIME) note_arrival_time(reader, text, row[column].integer);
    return true;
}

/* Time 0 is the earliest arrival. */
static void convert_date_times(const Reader *reader) {
    LanError **error = reader->sheet.error;
    const char *name = reader->options ? reader->options->time_unit : nullptr;
    int64_t unit = name ? time_unit_parse(name) : 0;
    if (name && !unit) fail(error, NOWHERE, "unknown time unit `%s`\nwrite ms, s, min, h or d", name);
    if (!reader->dating) return;

    if (reader->has_plain_times)
        fail(error, reader->dated_at,
             "this is a date-time, but some arrivals have a plain number for their time\nwrite all of them alike");
    if (!unit)
        fail(error, reader->dated_at,
             "date-times need the unit of model time\nadd the option `time_unit` with ms, s, min, h or d");
    for (guint i = 0; i < reader->dated->len && !*error; i++) {
        int64_t *time = &((Value *)reader->rows->data)[g_array_index(reader->dated, size_t, i)].integer;
        if (!microseconds_to_ticks(*time - reader->earliest, unit, reader->net->resolution, time))
            fail(error, reader->dated_at,
                 "the date-times span more than the clock holds\ndeclare a coarser `resolution`, or a longer unit");
    }
    tell(reader, "time 0 is %s", reader->origin);
}

/* pandas writes a truth as 1.0 in a column with gaps. */
static bool parse_cell(const char *number, Type type, Resolution resolution, Value *value) {
    return value_parse(number, type, resolution, value) ||
           (type == TYPE_BOOL && value_parse(number, TYPE_INT, resolution, value) && value->bits <= 1);
}

static void read_field(Reader *reader, int column, char *text, Value *row) {
    if (column == ARRIVAL_INPUT) row[column].integer = input_for(reader, text);
    text = trimmed(text);
    if (column == COLUMN_UNNAMED && *text)
        fail(reader->sheet.error, reader->sheet.at,
             "`%s` stands in a column that has no name\nif it is part of a number, write a point for decimals", text);
    if (column < 0 || column == ARRIVAL_INPUT || (column != ARRIVAL_TIME && !*text)) return;
    const Attribute *attribute =
        column == ARRIVAL_TIME ? nullptr : reader->net->attributes.items[column - ARRIVAL_ATTRIBUTES];
    Type type = attribute ? attribute->type : TYPE_TIME;
    g_autofree char *number = g_strdelimit(g_strdup(text), ",", '.');
    bool is_number = parse_cell(number, type, reader->net->resolution, &row[column]);
    if (!is_number && type == TYPE_TIME && read_date_time(reader, column, text, row)) return;

    reader->has_plain_times |= !attribute;
    if (!is_number)
        fail(reader->sheet.error, reader->sheet.at,
             "`%s` in column `%s` is not %s %s\nwrite plain numbers, such as 12 or 0.5", text,
             attribute ? attribute->name : "time", type == TYPE_INT ? "an" : "a", type_name(type));
    else if (!attribute && row[column].integer < 0)
        fail(reader->sheet.error, reader->sheet.at, "an arrival cannot come before time 0");
    else note_decimal_mark(&reader->sheet, text);
}

static void read_row(Reader *reader) {
    guint width = ARRIVAL_ATTRIBUTES + reader->net->attributes.count;
    if (reader->recorded && reader->sheet.cells->len > 2 &&
        (*trimmed(reader->sheet.cells->pdata[2]) || !input_named(reader, reader->sheet.cells->pdata[1])))
        return;
    Value row[ARRIVAL_ATTRIBUTES + MOST_ATTRIBUTES];
    memset(row, 0, width * sizeof *row);
    if (reader->inputs.count) row[ARRIVAL_INPUT].integer = reader->inputs.items[0]->id;
    for (guint i = 0; i < MAX(reader->sheet.cells->len, reader->columns.count); i++)
        read_field(reader, i < reader->columns.count ? reader->columns.items[i] : COLUMN_UNNAMED,
                   i < reader->sheet.cells->len ? reader->sheet.cells->pdata[i] : (char[]){""}, row);
    g_array_append_vals(reader->rows, row, 1);
}

static void on_row(Sheet *sheet) {
    Reader *reader = sheet->context;
    (reader->has_header ? read_row : read_header)(reader);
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

static void sort_by_time(GArray *rows) {
    size_t size = g_array_get_element_size(rows);
    for (guint i = 1; i < rows->len; i++) {
        if (by_time(rows->data + (i - 1) * size, rows->data + i * size) <= 0) continue;
        g_array_sort(rows, by_time); /* a stable sort */
        return;
    }
}

const Value *arrivals_parse(Arena *arena, const Net *net, const Net *sibling, const char *name, const GString *text,
                            const LanEngineOptions *options, LanError **error) {
    const Source source = {name, nullptr};
    g_autoptr(GArray) dated = g_array_new(false, false, sizeof(size_t));
    GArray *rows = g_array_new(false, true, (guint)sizeof(Value) * (ARRIVAL_ATTRIBUTES + net->attributes.count));
    arena_own(arena, rows, (GDestroyNotify)g_array_unref);
    Reader reader = {.net = net,
                     .sibling = sibling,
                     .arena = arena,
                     .options = options,
                     .sheet = {.at.source = &source, .error = error, .read_row = on_row, .context = &reader},
                     .input_names = arena_name_table(arena),
                     .rows = rows,
                     .dated = dated};
    gather_inputs(&reader);

    g_autofree char *decoded = text_decode(name, text->str, text->len, error);
    if (decoded) read_sheet(&reader.sheet, decoded, "time");
    if (!reader.has_header) fail(error, (Location){&source}, "the file is empty\nstart it with the row `time,input`");
    convert_date_times(&reader);
    tell_passed_over(&reader);

    sort_by_time(rows);
    const Value last[ARRIVAL_ATTRIBUTES + MOST_ATTRIBUTES] = {{NEVER}};
    g_array_append_vals(rows, last, 1);
    return *error ? nullptr : (const Value *)rows->data;
}
