/* What the channels of an untimed net depend on, and what its deadlocks may. */
#pragma once

#include "transforms/optimizer/rewrite.h"

/* The elements that cannot matter. If the net may deadlock, that is kept too. */
Elements irrelevant_elements(Rewrite *rewrite, bool keeps_deadlocks);
void remove_elements(Rewrite *rewrite, Elements elements);
/* For a net that never deadlocks: drops what its channels do not need, and adds a transition that is always enabled. */
void keep_only_traces(Rewrite *rewrite);
/* Whether that would make the net smaller. Declines if not. */
bool traces_alone_need_less(Rewrite *rewrite);
