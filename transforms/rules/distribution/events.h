/* Listing and comparing events, where it does not matter which stream a draw takes its value from. */
#pragma once

#include "transforms/optimizer/rewrite.h"

/* Appends a text that two events share only if they do the same, but for their names, streams, groups, rates and
 * initial tokens. `roles` may be null. It is by element id, and positions with the same entry other than 0 count as the
 * same in arcs. */
void append_behaviour(GString *text, const Element *event, const uint32_t *roles);
void append_formula(GString *text, const Expression *expression);

/* In the order of firing. */
Elements weighted_events(Rewrite *rewrite);

/* Whether a firing leaves everything as it was. */
bool is_idle(const Element *transition, const bool *is_anonymous);
