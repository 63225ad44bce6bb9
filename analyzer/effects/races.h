/* Which firings of one cascade matter to each other, if draws are independent and only their law counts.
 *
 * The phases that do not fire from rest fall into *sets*. In a *race*, the order of firing can change the outcome: its
 * phases take the same tokens, one reads what another changes, or one feeds such a phase and so may bring in a rival in
 * time (confusion). Any other set is *free*: one phase, or one plain choice, that nothing can disable or change.
 *
 * Each race goes as it would if it were alone in the net, with the same chances. A free set feeds no race and commutes
 * with everything, so the law of the cascade's outcome does not depend on when it fires. */
#pragma once

#include "analyzer/effects/footprint.h"
#include "analyzer/effects/uses.h"

typedef struct {
    uint32_t set;
    uint32_t turn; /* its place in the order of firing, among the phases of its set */
    bool is_free;
    bool is_among_its_group; /* all in its set that have its priority are of its group */
} Racer;

typedef struct Races Races;

/* `is_anonymous` is by element id: nothing tells its tokens apart. Near linear in the net. */
const Races *races_new(const Net *net, const Uses *uses, const bool *is_anonymous, Arena *arena);
/* For a phase that does not fire from rest. */
Racer racer_of(const Races *races, Phase phase);

/* Whether each taker of the position needs one token of it and nothing else, and is alone or is drawn among the others
 * by a constant weight. */
bool has_plain_choice(const Uses *uses, const Element *position);
/* For an event with a weight: a constant that does not disable. */
bool has_plain_weight(const Element *event);
/* Members are drawn among each other if they have the same. */
const char *choice_name(Arena *arena, const Element *weighted);
