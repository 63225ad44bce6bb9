/* Fusing a transition into the start of its sole successor, for the rules that do so. */
#pragma once

#include "transforms/optimizer/rewrite.h"

/* At most `most_inside` tokens, which may be UNLIMITED, are ever between the transition and the activity's finish. */
bool can_be_its_start(Rewrite *rewrite, Element *transition, Element *activity, int64_t most_inside);
void make_it_the_start(Rewrite *rewrite, Element *transition, Element *activity);
/* Leaves the activity no more than that many servers. */
void limit_servers(Rewrite *rewrite, Element *activity, int64_t servers);
