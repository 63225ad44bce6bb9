/* What is known of a term's values, which decides how narrow it may be and which tests it needs. */
#pragma once

#include "engine/lanes/terms.h"

/* Of an instruction's result, from those of its operands. */
Facts facts_for(const Terms *terms, LaneInstruction instruction);
/* For a sum, a difference, a product, a least or a most. */
Facts arithmetic_facts(LaneOpcode op, Facts a, Facts b);
/* Whether a single holds every value that it can have, to seven digits. */
bool fits_single(const Terms *terms, Term number);
/* Of a comparison. */
bool surely_holds(const Terms *terms, LaneOpcode op, Term a, Term b);
bool surely_fails(const Terms *terms, LaneOpcode op, Term a, Term b);
