#include "engine/input/date_times.h"

#include <glib.h>

#define DAY "(\\d{4})[-/](\\d\\d?)[-/](\\d\\d?)"
#define CLOCK "(\\d\\d?):(\\d\\d)(?::(\\d\\d(?:[.,]\\d+)?))?"
#define ZONE "(Z|UTC|[-+]\\d\\d(?::?\\d\\d)?)"

enum { YEAR = 1, MONTH, DAY_OF_MONTH, HOUR, MINUTE, SECOND, ZONE_NAME };

static const GRegex *date_time_pattern(void) {
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern, g_regex_new("^(?:" DAY "(?:[T ]+|$))?(?:" CLOCK " ?" ZONE "?)?$", 0, 0, nullptr));
    return pattern;
}

/* NaN if it is absent. */
static double field_of(const GMatchInfo *match, int field) {
    g_autofree char *text = g_match_info_fetch(match, field);
    return text && *text ? g_ascii_strtod(g_strdelimit(text, ",", '.'), nullptr) : NAN;
}

static int whole_field(const GMatchInfo *match, int field, int absent) {
    double value = field_of(match, field);
    return isnan(value) ? absent : (int)value;
}

DateTimeKind date_time_parse(const char *text, int64_t *microseconds) {
    g_autoptr(GMatchInfo) match = nullptr;
    if (!*text || !g_regex_match(date_time_pattern(), text, 0, &match))
        return g_regex_match_simple("^\\d\\d?[-/.]\\d\\d?[-/.]\\d\\d", text, 0, 0) ? UNCLEAR_DATE : NO_DATE_TIME;

    g_autofree char *zone_name = g_match_info_fetch(match, ZONE_NAME);
    bool is_zoned = zone_name && *zone_name, has_day = !isnan(field_of(match, YEAR));
    g_autoptr(GTimeZone) zone = is_zoned ? g_time_zone_new_identifier(zone_name) : g_time_zone_new_utc();
    if (!zone) return NO_DATE_TIME;

    g_autoptr(GDateTime) minute = g_date_time_new(zone, whole_field(match, YEAR, 1970), whole_field(match, MONTH, 1),
                                                  whole_field(match, DAY_OF_MONTH, 1), whole_field(match, HOUR, 0),
                                                  whole_field(match, MINUTE, 0), 0);
    double seconds = fmax(field_of(match, SECOND), 0);
    if (!minute || seconds >= 61) return NO_DATE_TIME;

    *microseconds = g_date_time_to_unix(minute) * G_USEC_PER_SEC + llround(seconds * G_USEC_PER_SEC);
    if (!has_day) return TIME_OF_DAY;
    return is_zoned ? ZONED_DATE_TIME : LOCAL_DATE_TIME;
}

int64_t time_unit_parse(const char *name) {
    static const struct {
        const char *symbol, *word;
        int64_t microseconds;
    } units[] = {{"us", "microsecond", 1},
                 {"ms", "millisecond", G_TIME_SPAN_MILLISECOND},
                 {"s", "second", G_TIME_SPAN_SECOND},
                 {"min", "minute", G_TIME_SPAN_MINUTE},
                 {"h", "hour", G_TIME_SPAN_HOUR},
                 {"d", "day", G_TIME_SPAN_DAY}};

    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        g_autofree char *plural = g_strconcat(units[i].word, "s", nullptr);
        if (!g_ascii_strcasecmp(name, units[i].symbol) || !g_ascii_strcasecmp(name, units[i].word) ||
            !g_ascii_strcasecmp(name, plural))
            return units[i].microseconds;
    }
    return 0;
}

bool microseconds_to_ticks(int64_t microseconds, int64_t unit, Resolution resolution, int64_t *ticks) {
    __extension__ typedef __int128 Wide;
    Wide above = (Wide)microseconds * resolution.denominator, below = (Wide)unit * resolution.numerator;
    Wide nearest = (above + (above < 0 ? -below : below) / 2) / below;
    *ticks = (int64_t)nearest;
    return nearest > INT64_MIN && nearest < INT64_MAX;
}
