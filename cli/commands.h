#pragma once

#include "cli/models.h"
#include "cli/report.h"

extern const Command analyze_command, optimize_command, verify_command, run_command, convert_command;

/* analyze.c */
json_t *complexity_json(const LanComplexity *complexity);
/* Counts by kind and S, in a column for each of two nets. */
void print_comparison(const LanComplexity *first, const LanComplexity *second, const char *first_name,
                      const char *second_name, FILE *file);

/* verify.c */
LanVerifyOptions verify_options(Call *call);
json_t *verdict_json(const LanVerdict *verdict);
void print_verdict(const Call *call, const LanVerdict *verdict, const char *first_name, const char *second_name,
                   FILE *file);
