/* Checks on the work of the rules, made only while the library is validating. Each step has what it touched checked.
 * A small net is also checked as a whole after each step, and a large one at the ends and after steps 1, 2, 4, 8 and so
 * on, which keeps the cost near linear. A failure becomes the rewrite's error. */
#pragma once

#include "transforms/optimizer/rewrite.h"

/* Gives the rewrite its audit, if the library is validating. */
void audit_begin(Rewrite *rewrite);
/* After a rule has changed the net. */
void audit_step(Rewrite *rewrite);
/* Checks the whole net now. */
void audit_whole_net(Rewrite *rewrite);
