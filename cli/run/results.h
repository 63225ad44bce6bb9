/* The results of `run` as a table, CSV or JSON, with what the user should know about them. */
#pragma once

#include "cli/run/sweep.h"

#include <jansson.h>

typedef struct {
    const Call *call;
    const Sweep *sweep;
    LanResults *const *results; /* by point */
    const GArray *quantiles;    /* of doubles */
} Outcome;

void print_results_table(const Outcome *outcome);
void write_results_csv(const Outcome *outcome, FILE *file);
/* With its settings. */
json_t *point_json(const Outcome *outcome, size_t point);
void print_results_json(const Outcome *outcome);
void print_remarks(const Outcome *outcome);
