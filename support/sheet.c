#include "support/sheet.h"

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
    Sheet *sheet;
    uint32_t line; /* the one that is being parsed */
} Parsing;

static void on_cell(void *text, size_t length, void *context) {
    g_ptr_array_add(((Parsing *)context)->sheet->cells, g_strndup(length ? text : "", length));
}

static void on_row([[maybe_unused]] int ending, void *context) {
    const Parsing *parsing = context;
    Sheet *sheet = parsing->sheet;
    bool blank = true;
    for (guint i = 0; i < sheet->cells->len; i++) blank &= !*after_spaces(sheet->cells->pdata[i]);
    if (!blank && !*sheet->error) sheet->read_row(sheet);

    g_ptr_array_set_size(sheet->cells, 0);
    sheet->at.line = parsing->line + 1;
}

static size_t line_length(const char *text) {
    size_t length = strcspn(text, "\n");
    return length + (text[length] == '\n');
}

/* Line by line, to know where a row starts. Returns false at a quote that is misplaced or never closed. */
static bool parse_rows(Sheet *sheet, const char *text, const char *end) {
    sheet->cells = g_ptr_array_new_with_free_func(g_free);
    Parsing parsing = {sheet, sheet->at.line};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)sheet->separator);

    bool is_sound = true;
    for (size_t length; text < end && is_sound && !*sheet->error; text += length, parsing.line++) {
        length = line_length(text);
        is_sound = csv_parse(&parser, text, length, on_cell, on_row, &parsing) == length;
    }
    is_sound = is_sound && !csv_fini(&parser, on_cell, on_row, &parsing);
    csv_free(&parser);
    g_ptr_array_unref(sheet->cells);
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

static void probe_row(Sheet *sheet) {
    Probe *probe = sheet->context;
    probe->is_blank = false;
    for (guint i = 0; i < sheet->cells->len; i++)
        probe->has_key |= !g_ascii_strcasecmp(trimmed(sheet->cells->pdata[i]), probe->key);
}

static Probe probe_line(const char *line, char separator, const char *key) {
    LanError *none = nullptr;
    Probe probe = {key, true, false};
    if (!separator) separator = separator_of(line);
    Sheet sheet = {.error = &none, .separator = separator, .read_row = probe_row, .context = &probe};
    if (!parse_rows(&sheet, line, line + line_length(line))) probe.is_blank = false;
    return probe;
}

/* Returns where the header starts. */
static const char *find_header(Sheet *sheet, const char *text, const char *key) {
    const char *first = nullptr;
    uint32_t line = sheet->at.line, filled = 0;
    for (const char *at = text; *at && filled <= MOST_TITLE_LINES; at += line_length(at), line++) {
        Probe probe = probe_line(at, sheet->separator, key);
        if (probe.is_blank) continue;
        if (!first || probe.has_key) {
            first = at;
            sheet->at.line = line;
            sheet->title_lines = filled;
        }
        if (probe.has_key) break;
        filled++;
    }
    return first ? first : text;
}

/* Excel lets a first line such as `sep=;` name the separator. Returns what follows that line. */
static const char *read_named_separator(Sheet *sheet, const char *text) {
    const char *line = text + (*text == '"');
    if (g_ascii_strncasecmp(line, "sep=", 4) || !(g_ascii_ispunct(line[4]) || line[4] == '\t')) return text;

    sheet->separator = line[4];
    sheet->at.line++;
    return text + line_length(text);
}

static bool may_group_thousands(const char *number) {
    number += *number == '-' || *number == '+';
    size_t before = strspn(number, G_CSET_DIGITS);
    return *number != '0' && before >= 1 && before <= 3 && strlen(number + before) == 4 &&
           strspn(number + before + 1, G_CSET_DIGITS) == 3;
}

void note_decimal_mark(Sheet *sheet, const char *number) {
    const char *mark = strpbrk(number, ".,");
    if (!mark) return;
    if (!sheet->decimal_mark) {
        sheet->decimal_mark = *mark;
        sheet->doubtful = g_strdup(number);
        sheet->doubtful_at = sheet->at;
    }
    if (*mark != sheet->decimal_mark)
        fail(sheet->error, sheet->at,
             "`%s` and `%s` on line %u have different decimal marks\nuse one mark, and do not group thousands", number,
             sheet->doubtful, sheet->doubtful_at.line);
    sheet->mark_is_certain |= !may_group_thousands(number);
}

/* Semicolons go with decimal commas, other separators with points. The other mark needs a number that shows it. */
static void check_decimal_mark(const Sheet *sheet) {
    if (sheet->decimal_mark && !sheet->mark_is_certain && (sheet->decimal_mark == ',') != (sheet->separator == ';'))
        fail(sheet->error, sheet->doubtful_at,
             "the `%c` in `%s` may mark decimals or thousands\nwrite decimals with `%c`, and do not group thousands",
             sheet->decimal_mark, sheet->doubtful, sheet->separator == ';' ? ',' : '.');
}

void read_sheet(Sheet *sheet, const char *text, const char *key) {
    sheet->at.line = 1;
    text = find_header(sheet, read_named_separator(sheet, text), key);
    if (!sheet->separator) sheet->separator = separator_of(text);

    if (!parse_rows(sheet, text, text + strlen(text)))
        fail(sheet->error, sheet->at,
             "a quote is misplaced or never closed\nquote a whole cell, and double any quote inside it");
    check_decimal_mark(sheet);
    g_clear_pointer(&sheet->doubtful, g_free);
}
