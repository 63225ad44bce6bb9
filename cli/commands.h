#pragma once

#include "cli/models.h"
#include "cli/output.h"

extern const Command analyze_command, optimize_command, verify_command, run_command, convert_command, rules_command,
    apply_command, check_command, explore_command, draw_command, report_command, debug_command;
extern const Command merge_command, overlay_command, attach_command, iterate_command, exclude_command, section_command,
    convolve_command, flatten_command;

/* main.c: NULL if there is none of that name. */
const Command *find_command(const char *name);

/* operations.c */
bool takes_second_net(const Command *command, const Call *call);

/* optimize.c */
LanOptimizeOptions optimize_options(Call *call);
json_t *steps_json(const LanOptimized *optimized);

/* survey.c: `optimize` for several models. */
ExitCode survey_models(Call *call, const LanOptimizeOptions *options);

/* script.c */
char *script_text(const Call *call, const LanOptimized *optimized);

/* deliver.c */
#define DELIVERY_OPTIONS OPTION_VERIFY, OPTION_UNTIL, OPTION_SEEDS, READING_OPTIONS, ENGINE_OPTIONS
/* `steps` may be NULL. */
ExitCode deliver(Call *call, const LanNet *original, const LanNet *result, bool checks, json_t *steps);
/* `size` is that of `net`, and `text` is what will be written, or NULL. Returns NULL if there is no verdict. */
LanVerdict *check_result(Call *call, const LanNet *net, const LanComplexity *size, const LanNet *result,
                         const char *text);
size_t element_total(const LanComplexity *complexity);
/* Standard output, unless the net or JSON goes there. */
FILE *report_stream(const Call *call);

/* analyze.c */
json_t *complexity_json(const LanComplexity *complexity);
/* Counts by kind and S, in a column for each of two nets. */
void print_comparison(const LanComplexity *first, const LanComplexity *second, const char *first_name,
                      const char *second_name, FILE *file);

/* check.c */
json_t *findings_json(const LanFindings *findings);

/* draw.c: `names` holds the parts to fold. */
LanDrawOptions draw_options(Call *call, const LanNet *net, GPtrArray **names);

/* facts.c: these add to `report`, or print if that is NULL. */
void show_structure(Call *call, const LanNet *net, const LanWeights *weights, json_t *report);
void show_invariants(Call *call, const LanNet *net, json_t *report);

/* verify.c */
LanVerifyOptions verify_options(Call *call);
json_t *verdict_json(const LanVerdict *verdict);
void print_verdict(const Call *call, const LanVerdict *verdict, const char *first_name, const char *second_name,
                   FILE *file);
