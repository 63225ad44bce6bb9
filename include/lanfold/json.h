/* Results as the JSON that the command prints. Part of <lanfold.h>. */
#ifndef LANFOLD_JSON_H
#define LANFOLD_JSON_H

#include "change.h"
#include "draw.h"
#include "experiment.h"
#include "inspect.h"
#include "solve.h"

LAN_BEGIN_DECLARATIONS

/* The library's messages name its options as "the option `max_firings`", or with a value as "the option `engine =
 * interpret`". A client that spells them otherwise can reword each message. It is never handed a bare name or value. */
typedef struct {
    const char *(*reword)(void *context, const char *message); /* the result must last until the next call */
    void *context;
} LanWording;

/* Each returns text for lan_text_free, or NULL if its first argument is NULL. Any other pointer may be NULL. */

/* `asked` is what lan_invariants was given. */
char *lan_analysis_json(const LanComplexity *complexity, const LanStructure *structure, const LanInvariants *invariants,
                        const LanInvariantOptions *asked);
/* NULL unless both are given. */
char *lan_comparison_json(const LanComplexity *before, const LanComplexity *after);
char *lan_findings_json(const LanFindings *findings, const LanWording *wording);
/* A chain of errors, as findings. */
char *lan_error_json(const LanError *error, const LanWording *wording);
char *lan_exploration_json(const LanExploration *exploration);
char *lan_inspection_json(const LanInspection *inspection, const LanGraph *graph);
char *lan_drawing_json(const LanDrawing *drawing, const LanWording *wording);
char *lan_conversion_json(const char *output);
char *lan_rules_json(void);
char *lan_change_json(const LanChange *change, const LanWording *wording);
char *lan_results_json(const LanResults *results, const double *quantiles, size_t quantile_count,
                       const LanWording *wording);
/* NULL until it has run. */
char *lan_experiment_json(const LanExperiment *experiment, const LanWording *wording);
char *lan_solution_json(const LanSolution *solution, const LanWording *wording);
char *lan_solved_sweep_json(const LanSolvedSweep *solved, const LanWording *wording);
/* `command` is the client's way to make the witness again. */
char *lan_verdict_json(const LanVerdict *verdict, const LanCosts *costs, const char *command,
                       const LanWording *wording);

/* lan_verdict_text in the client's words. */
char *lan_verdict_worded(const LanVerdict *verdict, const char *first_name, const char *second_name,
                         const LanWording *wording);
/* A JUnit report of the verdict, or if that is NULL of the error; for lan_text_free. */
char *lan_verdict_junit(const LanVerdict *verdict, const LanError *error, const char *first_name,
                        const char *second_name, const LanWording *wording);

/* Sizes, rule counts and times for many optimized models. It keeps none of their nets. */
typedef struct LanSurvey LanSurvey;
LanSurvey *lan_survey_new(void);
/* A model has a change, an error, or both. */
void lan_survey_add(LanSurvey *survey, const char *name, const LanChange *change, const LanError *error,
                    const LanWording *wording);
char *lan_survey_json(const LanSurvey *survey);
void lan_survey_free(LanSurvey *survey);

LAN_END_DECLARATIONS

#endif
