/* The results of `run` as tables, with what the user should know about them. */
#pragma once

#include "cli/options.h"

void print_results_table(const LanExperiment *experiment, bool histograms);
void print_remarks(const Call *call, const LanExperiment *experiment);
