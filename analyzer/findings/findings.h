/* Faults and suspects in a model. Each check is one function that reports what it finds. */
#pragma once

#include "analyzer/structure/loads.h"

typedef struct {
    const Net *net;
    const Uses *uses;
    Arena *arena;
    bool *dead; /* by element id: events that can never fire */
    Loads loads;
    VECTOR(LanFinding) findings;
} Checker;

/* Takes over the arena. */
LanFindings *findings_of(const Net *net, Loads loads, Arena *arena);

/* What follows the first line of the message is the fix. What lies in the component library is put down to the net
 * that uses it so. */
void report_finding(Checker *checker, LanSeverity severity, Location location, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* A warning about how something is written, which is none of the user's business in the component library. */
void report_style(Checker *checker, Location location, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* This one goes first, and fills `dead`. */
void find_dead_events(Checker *checker);
void find_endless_loops(Checker *checker);
void find_unread_state(Checker *checker);
void find_blocking_sources(Checker *checker);
void find_silent_conflicts(Checker *checker);
void find_unstable_queues(Checker *checker);
void find_overwritten_attributes(Checker *checker);
void find_changing_keys(Checker *checker);
