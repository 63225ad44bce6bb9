/* The pieces of JSON that the commands' results and the report are made of. Each function returns a new reference. */
#pragma once

#include "workflows/workflow.h"

#include <jansson.h>

/* json.c: null unless finite; a whole number without a point. */
json_t *json_figure(double number);
json_t *json_names(LanNames names);
/* For a text that need not be UTF-8, such as a path; null for null. */
json_t *json_any_text(const char *text);
/* A message of the library in the client's words; null for null. */
json_t *json_message(const char *message, const LanWording *wording);
const char *reworded(const char *message, const LanWording *wording);
/* The messages of a chain, a line for each; for g_free. */
char *error_lines(const LanError *error, const LanWording *wording);
json_t *error_json(const LanError *error, const LanWording *wording);
/* For g_free. */
char *json_dumped(const json_t *value, size_t flags);
/* The same, indented. Takes the value. */
char *json_text(json_t *value);

/* analysis.c */
json_t *complexity_json(const LanComplexity *complexity);
json_t *structure_json(const LanStructure *structure);
json_t *invariants_json(const LanInvariants *invariants, bool semiflows);
json_t *findings_json(const LanFindings *findings, const LanWording *wording);

/* changes.c */
json_t *steps_json(const LanOptimized *optimized);

/* verdicts.c */
json_t *verdict_json(const LanVerdict *verdict, const LanWording *wording);

/* results.c */
typedef struct {
    const double *quantiles;
    size_t quantile_count;
    const LanWording *wording;
} ResultsStyle;

/* An object with the settings of the point, of which there are none if `sweep` is null. */
json_t *settings_json(const LanSweep *sweep, size_t point);
/* That, with the results too. */
json_t *point_json(const LanResults *results, const LanSweep *sweep, size_t point, const ResultsStyle *style);

/* solutions.c */
json_t *solution_json(const LanSolution *solution, const LanWording *wording);
