/* Conditions that several rules share. Those that take the rewrite decline where they do not hold. */
#pragma once

#include "model/walk.h"
#include "transforms/optimizer/rewrite.h"

/* Of an event: its `when`, `until` or `pause`. */
static inline bool is_guard(Role role) { return role == ROLE_CONDITION || role == ROLE_UNTIL || role == ROLE_PAUSE; }

/* Whether the arcs have the position once, for any one token. */
bool moves_one(Arcs arcs, const Element *position);
/* Null unless there is exactly one. */
Element *only_user(const Uses *uses, const Element *position, UseKind kind);
/* Whether the attributes of the position's tokens can get into the event. Tokens from outside may bring
 * attributes that the net does not declare. */
bool may_give_working_token(const Rewrite *rewrite, const Element *event, const Element *position);

/* A negative count is an error only when its event is tried, but as a constant it could not be read back. A late count
 * that is sure to fail would do so in the test, once it reads no variable. A delay that is too fine for the clock is
 * refused sooner once its mean is known. */
bool can_stand_as(const Rewrite *rewrite, Role role, const Expression *expression);

/* The rest of a chain of `and`; null if nothing is left. */
const Expression *without_conjunct(Rewrite *rewrite, const Expression *condition, const Expression *conjunct);

/* Flows advance before each event that could change what they read, maybe through a gate, so those reads must stay. */
bool may_drop_reads(const Rewrite *rewrite, const Element *reader);

/* Whether the code that a rule has built is shallow enough to be written and read back. Takes back the builder's error.
 */
bool is_within_limits(Rewrite *rewrite, Block statements, const Expression *delay);

bool is_in_subnet(Rewrite *rewrite, const Element *element);
bool is_unread(Rewrite *rewrite, const Element *element);
/* First in, first out; one event at most takes from it, and nothing reads it. */
bool is_private_queue(Rewrite *rewrite, const Element *position);
/* The same, and it is no port and has no capacity. */
bool is_plain_queue(Rewrite *rewrite, const Element *position);
bool starts_empty(Rewrite *rewrite, const Element *holder);
/* A plain queue that starts empty. */
bool is_plain_link(Rewrite *rewrite, const Element *position);
/* The activity that gets each of the event's tokens, and no others, over one position; or null. */
Element *sole_successor(Rewrite *rewrite, const Element *event);
