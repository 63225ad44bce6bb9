#include "analyzer/findings/findings.h"

typedef struct {
    LanFindings findings; /* first, so that the two share an address */
    Arena *arena;
} Owned;

void lan_findings_free(LanFindings *findings) {
    if (findings) arena_release(((Owned *)findings)->arena);
}

const char *lan_severity_name(LanSeverity severity) { return severity == LAN_FAULT ? "error" : "warning"; }

void report_finding(Checker *checker, LanSeverity severity, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = text_vprintf(format, arguments);
    va_end(arguments);
    LanError *what = NULL;
    fail(&what, location, "%s", text);
    PUSH(checker->arena, checker->findings,
         (LanFinding){severity, arena_own(checker->arena, what, (GDestroyNotify)lan_error_free)});
}

LanFindings *lan_check(const LanNet *net) {
    static void (*const checks[])(Checker *) = {find_dead_events,      find_endless_loops,    find_unstable_queues,
                                                find_blocking_sources, find_silent_conflicts, find_unread_state};
    Arena *arena = arena_new();
    Checker checker = {net, uses_new(net, arena), arena, NEW_ARRAY(arena, bool, net->elements.count), {0}};
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) checks[i](&checker);
    Owned *owned = NEW(arena, Owned);
    *owned = (Owned){{checker.findings.items, checker.findings.count}, arena};
    return &owned->findings;
}
