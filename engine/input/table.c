#include "engine/input/table.h"

#include <csv.h>
#include <string.h>

enum { MOST_TITLE_LINES = 100 };

static char *after_spaces(char *text) {
    while (g_unichar_isspace(g_utf8_get_char(text))) text = g_utf8_next_char(text);
    return text;
}

char *trimmed(char *text) {
    text = after_spaces(text);
    char *end = text + strlen(text);
    while (end > text && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end)))) end = g_utf8_prev_char(end);
    *end = '\0';
    return text;
}

typedef struct {
    Table *table;
    uint32_t line; /* the one that is being parsed */
} Parsing;

static void on_cell(void *text, size_t length, void *context) {
    g_ptr_array_add(((Parsing *)context)->table->cells, g_strndup(length ? text : "", length));
}

static void on_row(int ending G_GNUC_UNUSED, void *context) {
    const Parsing *parsing = context;
    Table *table = parsing->table;
    bool blank = true;
    for (guint i = 0; i < table->cells->len; i++) blank &= !*after_spaces(table->cells->pdata[i]);
    if (!blank && !*table->error) table->read_row(table);

    g_ptr_array_set_size(table->cells, 0);
    table->at.line = parsing->line + 1;
}

static size_t line_length(const char *text) {
    size_t length = strcspn(text, "\n");
    return length + (text[length] == '\n');
}

/* Line by line, to know where a row starts. Returns false at a quote that is misplaced or never closed. */
static bool parse_rows(Table *table, const char *text, const char *end) {
    table->cells = g_ptr_array_new_with_free_func(g_free);
    Parsing parsing = {table, table->at.line};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)table->separator);

    bool is_sound = true;
    for (size_t length; text < end && is_sound && !*table->error; text += length, parsing.line++) {
        length = line_length(text);
        is_sound = csv_parse(&parser, text, length, on_cell, on_row, &parsing) == length;
    }
    is_sound = is_sound && !csv_fini(&parser, on_cell, on_row, &parsing);
    csv_free(&parser);
    g_ptr_array_unref(table->cells);
    return is_sound;
}

/* The first comma or semicolon outside quotes, since a tab may be mere padding. */
static char separator_of(const char *line) {
    bool quoted = false, has_tab = false;
    for (const char *at = line; *at && (quoted || *at != '\n'); at++) {
        quoted ^= *at == '"';
        if (!quoted && (*at == ',' || *at == ';')) return *at;
        has_tab |= !quoted && *at == '\t';
    }
    return has_tab ? '\t' : ',';
}

typedef struct {
    const char *key;
    bool is_blank, has_key;
} Probe;

static void probe_row(Table *table) {
    Probe *probe = table->context;
    probe->is_blank = false;
    for (guint i = 0; i < table->cells->len; i++)
        probe->has_key |= !g_ascii_strcasecmp(trimmed(table->cells->pdata[i]), probe->key);
}

static Probe probe_line(const char *line, char separator, const char *key) {
    LanError *none = NULL;
    Probe probe = {key, true, false};
    if (!separator) separator = separator_of(line);
    Table table = {.error = &none, .separator = separator, .read_row = probe_row, .context = &probe};
    if (!parse_rows(&table, line, line + line_length(line))) probe.is_blank = false;
    return probe;
}

/* Returns where the header starts. */
static const char *find_header(Table *table, const char *text, const char *key) {
    const char *first = NULL;
    uint32_t line = table->at.line, filled = 0;
    for (const char *at = text; *at && filled <= MOST_TITLE_LINES; at += line_length(at), line++) {
        Probe probe = probe_line(at, table->separator, key);
        if (probe.is_blank) continue;
        if (!first || probe.has_key) {
            first = at;
            table->at.line = line;
            table->title_lines = filled;
        }
        if (probe.has_key) break;
        filled++;
    }
    return first ? first : text;
}

/* Excel lets a first line such as `sep=;` name the separator. Returns what follows that line. */
static const char *read_named_separator(Table *table, const char *text) {
    const char *line = text + (*text == '"');
    if (g_ascii_strncasecmp(line, "sep=", 4) || !(g_ascii_ispunct(line[4]) || line[4] == '\t')) return text;

    table->separator = line[4];
    table->at.line++;
    return text + line_length(text);
}

void read_table(Table *table, const char *text, const char *key) {
    table->at.line = 1;
    text = find_header(table, read_named_separator(table, text), key);
    if (!table->separator) table->separator = separator_of(text);

    if (!parse_rows(table, text, text + strlen(text)))
        fail(table->error, table->at,
             "a quote is misplaced or never closed\nquote a whole cell, and double any quote inside it");
}
