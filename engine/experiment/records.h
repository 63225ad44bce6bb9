/* A run's log as CSV: its reaction, and its firings. */
#pragma once

#include "engine/simulator.h"

/* Either file may be null. */
void write_headers(const Net *net, FILE *events, FILE *trace);
void write_entries(const Net *net, const Machine *machine, FILE *events, FILE *trace);
/* With a `'` wherever a spreadsheet could see the start of a formula. The caller frees it. */
char *formula_guarded(const char *text);
