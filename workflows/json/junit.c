/* A verdict as a JUnit report. */
#include "workflows/json/json.h"

/* Each as a compiler would write it, which is the form that editors and CI servers link to the source. */
static char *placed_errors(const LanError *error, const LanWording *wording) {
    g_autoptr(GString) lines = g_string_new(nullptr);
    for (; error; error = error->next) {
        if (error->file) {
            g_string_append_printf(lines, "%s:", error->file);
            if (error->line) g_string_append_printf(lines, "%u:", error->line);
            if (error->line && error->column) g_string_append_printf(lines, "%u:", error->column);
            g_string_append_c(lines, ' ');
        }
        g_string_append_printf(lines, "%s%s", reworded(error->message, wording), error->next ? "\n" : "");
    }
    return g_utf8_make_valid(lines->str, -1);
}

/* The attributes of the test case that name the place of the first error. */
static char *place_attributes(const LanError *error) {
    if (!error || !error->file) return g_strdup("");

    g_autofree char *file = g_utf8_make_valid(error->file, -1);
    return error->line ? g_markup_printf_escaped(" file=\"%s\" line=\"%u\"", file, error->line)
                       : g_markup_printf_escaped(" file=\"%s\"", file);
}

char *lan_verdict_junit(const LanVerdict *verdict, const LanError *error, const char *first_name,
                        const char *second_name, const LanWording *wording) {
    if (!verdict && !error) return nullptr;

    g_autofree char *first = g_utf8_make_valid(first_name ? first_name : "first", -1);
    g_autofree char *second = g_utf8_make_valid(second_name ? second_name : "second", -1);
    g_autofree char *name = g_markup_printf_escaped("%s = %s", first, second);
    g_autofree char *place = place_attributes(verdict ? nullptr : error);
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(seconds, sizeof seconds, "%.3f", verdict ? verdict->seconds : 0);

    bool failed = verdict && verdict->verdict != LAN_EQUIVALENT;
    const char *outcome = failed ? "failure" : "system-out", *tag = verdict ? outcome : "error";
    g_autofree char *details =
        verdict ? lan_verdict_worded(verdict, first, second, wording) : placed_errors(error, wording);
    g_autofree char *body = g_markup_printf_escaped("<%s>%s</%s>", tag, details, tag);
    return g_strdup_printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                           "<testsuite name=\"lanfold\" tests=\"1\" failures=\"%d\" errors=\"%d\" time=\"%s\">\n"
                           "  <testcase classname=\"lanfold.verify\" name=\"%s\" time=\"%s\"%s>\n"
                           "    %s\n  </testcase>\n</testsuite>\n",
                           failed, !verdict, seconds, name, seconds, place, body);
}
