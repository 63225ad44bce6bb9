/* Lines: single servers, constant delays and transitions between one head and one tail, through which every token
 * passes in order, and which nothing else sees. They may fork, join and have finite buffers. */
#pragma once

#include "transforms/optimizer/rewrite.h"

typedef struct {
    Elements stages; /* each after those that feed it; fewer than two if there is no line */
    Elements passed; /* the stages from which no longer line can start */
} Line;

/* The longest line from the head. Declines with what ends it. */
Line find_line(Rewrite *rewrite, Element *head);
/* The stage that alone feeds this one and could be in a line with it, or NULL. */
Element *stage_before(Rewrite *rewrite, const Element *stage);
/* Turns the tail into an activity that does the work of the whole line; or declines, if that would not lower S. */
bool fold_stages(Rewrite *rewrite, Elements stages);
