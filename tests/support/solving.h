/* What the tests of `solve` share. */
#pragma once

#include "tests/support/support.h"

const LanSolution *solution_with(const Net *net, LanSolveOptions options);
/* Of a text, in the long run, to the default precision. */
const LanSolution *solved(const char *source);
const LanSolvedChannel *solved_channel(const LanSolution *solution, const char *name);
/* The truth lies within its error, which is at most a millionth of that. */
void assert_figure(LanFigure figure, double truth);
/* Whether a note contains the fragment. */
bool has_note(const LanSolution *solution, const char *fragment);
