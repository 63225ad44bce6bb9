/* What the rules of the level `distribution` ask about numbers of tokens, and how they change them. */
#pragma once

#include "transforms/rules/takeover.h"

enum { NOT_FIXED = -1 };

/* By element id: whether nothing tells its tokens apart. It lasts for the attempt. */
const bool *anonymous_holders(Rewrite *rewrite);
/* How many tokens of the position the arcs move; NOT_FIXED if that varies, or they pick their tokens. */
int64_t tokens_moved(Arcs arcs, const Element *position);
/* The most tokens that the position, which is no output, can hold; or UNLIMITED. */
int64_t most_tokens(Rewrite *rewrite, const Element *position);
/* For an anonymous holder. */
void set_initial_tokens(Rewrite *rewrite, Element *holder, int64_t count);

/* The elements that use any of these in a way from `first` to `last`, each once. Null stands for the watches and `stop`
 * conditions. */
Elements users_of(Rewrite *rewrite, Elements targets, UseKind first, UseKind last);
static inline Elements readers_of(Rewrite *rewrite, Elements holders) {
    return users_of(rewrite, holders, USE_TESTS, USE_READS);
}
/* Maps the expressions of everything that reads one of the holders. */
void map_readers(Rewrite *rewrite, Elements holders, NodeMapper *map, void *context);

#define JUST(element) ((Elements){(Element *[]){element}, 1, 0})

static inline bool has_rate(const Element *element) { return element->kind == ELEMENT_TRANSITION && element->rate; }
/* Whether the clock can time that many times the rate. A count or a register in it is taken to be at most 1,000. */
bool suits_clock(Rewrite *rewrite, const Expression *rate, double factor);
