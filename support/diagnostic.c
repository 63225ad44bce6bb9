#include "support/diagnostic.h"

#include <string.h>

enum { CONTEXT_BYTES = 120, LONGEST_COMPARED = 96 };

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static const char *line_start(Location location) {
    const char *text = location.source->text, *start = text + location.offset;
    if (g_str_has_prefix(text, BYTE_ORDER_MARK) && start > text) text += strlen(BYTE_ORDER_MARK);
    while (start > text && start[-1] != '\n' && start[-1] != '\r') start--;
    return start;
}

unsigned location_column(Location location) {
    if (!location.source || !location.source->text || !location.line) return 0;

    const char *start = line_start(location);
    return (unsigned)g_utf8_strlen(start, location.source->text + location.offset - start) + 1;
}

/* Copies the line, or for a very long line the part around the location. */
static void quote_line(LanError *error, Location location) {
    const char *at = location.source->text + location.offset, *start = line_start(location), *end = at;
    while (*end && *end != '\n' && *end != '\r' && end - at < CONTEXT_BYTES) end = g_utf8_find_next_char(end, nullptr);
    if (at - start > CONTEXT_BYTES) start = g_utf8_find_next_char(at - CONTEXT_BYTES, nullptr);
    error->excerpt = g_utf8_make_valid(start, end - start);
    error->excerpt_column = (unsigned)g_utf8_strlen(start, at - start) + 1;
}

LanError *lan_error_new(const char *text) {
    LanError *error = g_new0(LanError, 1);
    error->message = g_utf8_make_valid(text ? text : "", -1);
    char *line_end = strchr(error->message, '\n');
    if (!line_end) return error;
    error->hint = g_strdup(line_end + 1);
    *line_end = '\0';
    return error;
}

bool fail(LanError **error, Location location, const char *format, ...) {
    if (*error) return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = text_vprintf(format, arguments);
    va_end(arguments);
    LanError *made = *error = lan_error_new(text);
    if (!location.source) return false;
    made->file = g_strdup(location.source->name);
    made->line = location.line;
    made->column = location_column(location);
    if (made->column) quote_line(made, location);
    return false;
}

void lan_error_free(LanError *error) {
    if (!error) return;
    lan_error_free(error->next);
    g_free(error->message);
    g_free(error->hint);
    g_free(error->file);
    g_free(error->excerpt);
    g_free(error);
}

/* Edits between two names, ignoring case; swapping neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)(i + j);
            if (i && j) {
                best = cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
                best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *name) {
    size_t wanted_length = strlen(suggestion->wanted), length = strlen(name), allowed = (wanted_length + 2) / 3;
    if (MAX(wanted_length, length) > MIN(LONGEST_COMPARED, MIN(wanted_length, length) + allowed)) return;
    size_t distance = edit_distance(suggestion->wanted, wanted_length, name, length);
    if (distance > allowed || distance >= wanted_length || g_str_equal(name, suggestion->wanted)) return;
    if (suggestion->nearest && (distance > suggestion->distance ||
                                (distance == suggestion->distance && strcmp(name, suggestion->nearest) > 0)))
        return;
    suggestion->nearest = name;
    suggestion->distance = distance;
}

bool fail_unknown(LanError **error, Location location, const char *what, const Suggestion *suggestion,
                  const char *advice) {
    const char *wanted = suggestion->wanted;
    if (suggestion->nearest)
        return fail(error, location, "unknown %s `%s`\ndid you mean `%s`?", what, wanted, suggestion->nearest);
    return fail(error, location, "unknown %s `%s`%s%s", what, wanted, advice ? "\n" : "", advice ? advice : "");
}
