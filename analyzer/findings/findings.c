#include "analyzer/findings/findings.h"

#include "support/embedded.h"

typedef struct {
    LanFindings findings; /* first, so that the two share an address */
    Arena *arena;
} Owned;

void lan_findings_free(LanFindings *findings) {
    if (findings) arena_release(((Owned *)findings)->arena);
}

const char *lan_severity_name(LanSeverity severity) { return severity == LAN_FAULT ? "error" : "warning"; }

static bool is_in_library(Location location) {
    return location.source && g_str_has_prefix(location.source->name, LIBRARY_PREFIX);
}

static void add_finding(Checker *checker, LanSeverity severity, Location location, const char *format,
                        va_list arguments) G_GNUC_PRINTF(4, 0);

static void add_finding(Checker *checker, LanSeverity severity, Location location, const char *format,
                        va_list arguments) {
    g_autofree char *text = text_vprintf(format, arguments);
    LanError *what = nullptr;
    fail(&what, is_in_library(location) ? checker->net->location : location, "%s", text);
    PUSH(checker->arena, checker->findings,
         (LanFinding){severity, arena_own(checker->arena, what, (GDestroyNotify)lan_error_free)});
}

void report_finding(Checker *checker, LanSeverity severity, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_finding(checker, severity, location, format, arguments);
    va_end(arguments);
}

void report_style(Checker *checker, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!is_in_library(location)) add_finding(checker, LAN_SUSPECT, location, format, arguments);
    va_end(arguments);
}

LanFindings *findings_of(const Net *net, Loads loads, Arena *arena) {
    static void (*const checks[])(Checker *) = {
        find_dead_events,      find_endless_loops,          find_unstable_queues, find_blocking_sources,
        find_silent_conflicts, find_overwritten_attributes, find_changing_keys,   find_unread_state};
    Checker checker = {net, uses_new(net, arena), arena, NEW_ARRAY(arena, bool, net->elements.count), loads};
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) checks[i](&checker);
    Owned *owned = NEW(arena, Owned);
    *owned = (Owned){{checker.findings.items, checker.findings.count}, arena};
    return &owned->findings;
}
