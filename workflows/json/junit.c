/* A verdict as a JUnit report. */
#include "workflows/json/json.h"

char *lan_verdict_junit(const LanVerdict *verdict, const LanError *error, const char *first_name,
                        const char *second_name, const LanWording *wording) {
    if (!verdict && !error) return nullptr;

    g_autofree char *first = g_utf8_make_valid(first_name ? first_name : "first", -1);
    g_autofree char *second = g_utf8_make_valid(second_name ? second_name : "second", -1);
    g_autofree char *details =
        verdict ? lan_verdict_worded(verdict, first, second, wording) : error_lines(error, wording);
    bool failed = verdict && verdict->verdict != LAN_EQUIVALENT;
    const char *outcome = failed ? "failure" : "system-out", *tag = verdict ? outcome : "error";
    return g_markup_printf_escaped(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<testsuite name=\"lanfold\" tests=\"1\" failures=\"%d\" errors=\"%d\">\n"
        "  <testcase classname=\"lanfold.verify\" name=\"%s = %s\">\n    <%s>%s</%s>\n  </testcase>\n</testsuite>\n",
        failed, !verdict, first, second, tag, details, tag);
}
