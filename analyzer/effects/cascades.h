/* Which events can meet in one cascade. The net comes to rest after each due item, so between an event and another that
 * it enables there can come only events that go before the second in order, and that either were enabled already or
 * are enabled on the way. Each question looks at a bounded neighbourhood, and gives up beyond it. */
#pragma once

#include "analyzer/effects/footprint.h"
#include "analyzer/effects/uses.h"

typedef struct Cascades Cascades;

/* Stays valid while events are changed or removed, as long as none is added or changes its priority or group. */
Cascades *cascades_new(const Net *net, const Uses *uses, Arena *arena);

/* Whether the phase fires only when the net is at rest, as a due item. */
bool fires_from_rest(Phase phase);
bool phase_advances_flows(const Cascades *cascades, Phase phase);

/* Whether nothing can tell when the phase waits for the turn of the activity's start, and not for its own. Neither of
 * the two events is an activity that can block. */
bool can_take_turn_of(Cascades *cascades, Arena *arena, Phase phase, Element *activity);

/* Why `second` must keep its turn; null if nothing can tell when it fires right after `first` instead. `first` enables
 * it by a token in `link`, which nothing else reads, and it stays enabled until it fires. */
const char *why_not_hoisted(Cascades *cascades, Arena *arena, Phase first, Phase second, Element *link);
/* The same where any one of the takers, which are in order, may get that token, as their conditions or weights decide.
 */
const char *why_not_routed(Cascades *cascades, Arena *arena, Phase first, Elements takers, Element *link);
