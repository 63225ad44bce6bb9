/* Conditions that several rules share. */
#pragma once

#include "transforms/rewrite.h"

/* Whether the arcs have the position once, for any one token. */
bool moves_one(Arcs arcs, const Element *position);
/* NULL unless there is exactly one. */
Element *only_user(const Rewrite *rewrite, const Element *position, UseKind kind);
/* An unlimited first-in first-out queue that one event at most takes from and nothing reads. Declines if it is not. */
bool is_plain_queue(Rewrite *rewrite, const Element *position);
/* The same, and it starts empty. */
bool is_plain_link(Rewrite *rewrite, const Element *position);
/* An activity that starts empty, that nothing reads, and whose tokens leave when their delay ends. */
bool is_plain_stay(Rewrite *rewrite, const Element *activity);
/* The activity that gets each of the event's tokens, and no others, over a plain link; or NULL, having declined. */
Element *sole_successor(Rewrite *rewrite, const Element *event);
