/* Faults and suspects in a model. Each check is one function that reports what it finds. */
#pragma once

#include "analyzer/uses.h"

typedef struct {
    const Net *net;
    const Uses *uses;
    Arena *arena;
    bool *dead; /* by element id: events that can never fire */
    VECTOR(LanFinding) findings;
} Checker;

/* What follows the first line of the message is the fix. */
void report_finding(Checker *checker, LanSeverity severity, Location location, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* This one goes first, and fills `dead`. */
void find_dead_events(Checker *checker);
void find_endless_loops(Checker *checker);
void find_unread_state(Checker *checker);
void find_blocking_sources(Checker *checker);
void find_silent_conflicts(Checker *checker);
void find_unstable_queues(Checker *checker);
