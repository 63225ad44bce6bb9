#pragma once

#include "cli/models.h"
#include "cli/output.h"

extern const Command analyze_command, optimize_command, verify_command, run_command, convert_command, rules_command,
    apply_command, check_command, explore_command, solve_command, draw_command, report_command, debug_command;
extern const Command merge_command, overlay_command, attach_command, iterate_command, exclude_command, section_command,
    convolve_command, flatten_command;

/* main.c: null if there is none of that name. */
const Command *find_command(const char *name);

/* operations.c: refuses --elements where it is missing or out of place. */
bool check_elements(Call *call);

/* optimize.c */
LanOptimizeOptions optimize_options(Call *call);

/* survey.c: `optimize` for several models. */
ExitCode survey_models(Call *call, const LanOptimizeOptions *options);

/* deliver.c */
#define DELIVERY_OPTIONS OPTION_VERIFY, OPTION_UNTIL, OPTION_SEEDS, OPTION_EFFORT, READING_OPTIONS, ENGINE_OPTIONS
/* `change` is null after an error. */
ExitCode deliver(Call *call, LanChange *change, bool checks);
/* `text` is what will be written, or null. */
void check_change(Call *call, LanChange *change, const char *text);
bool differs(const LanChange *change);
/* Standard output, unless the net or JSON goes there. */
FILE *report_stream(const Call *call);

/* analyze.c: counts by kind and S, in a column for each of two nets. */
void print_comparison(const LanComplexity *first, const LanComplexity *second, const char *first_name,
                      const char *second_name, FILE *file);

/* draw.c: `names` holds the parts to fold. */
LanDrawOptions draw_options(Call *call, const LanNet *net, LanNames **names);

/* facts.c */
void print_structure(const LanStructure *found);
void print_invariants(const LanInvariants *found, bool semiflows);

/* run/run.c */
LanRunOptions run_options(Call *call);

/* verify.c */
LanVerifyOptions verify_options(Call *call);
void print_verdict(const Call *call, const LanVerdict *verdict, const char *first_name, const char *second_name,
                   FILE *file);
