/* A place/transition net as the rules of the level `traces` see it: vectors of tokens by element id. */
#pragma once

#include "transforms/optimizer/rewrite.h"

/* Larger weights and markings are left alone, so that no sum or product overflows. */
static constexpr int64_t LARGEST_WEIGHT = INT64_C(1) << 20;
static constexpr int64_t LARGEST_MARKING = INT64_C(1) << 40;

/* The tokens that a transition takes and puts, and their difference. */
typedef struct {
    Element *transition;
    Sparse takes, puts, effect;
} Transfer;

typedef VECTOR(Transfer) Transfers;

static inline Element *element_at(const Rewrite *rewrite, uint32_t id) { return rewrite->net->elements.items[id]; }

/* A transition whose arcs have constant weights. */
bool is_countable(const Element *event);
/* These live for one attempt of a rule. */
Transfer transfer_of(Rewrite *rewrite, Element *transition);
Transfers countable_transfers(Rewrite *rewrite);
/* Of those that take from, or put into, a free place. */
Transfers transfers_at(Rewrite *rewrite, const Element *place, UseKind kind);

/* Nothing reads it or limits it, and only countable transitions use it. */
bool is_free_place(const Rewrite *rewrite, const Element *place);
/* Nothing can hold it back but a lack of tokens. */
bool needs_only_tokens(const Rewrite *rewrite, Transfer transfer);
/* It shows on no channel. */
bool is_quiet(const Rewrite *rewrite, Transfer transfer);
/* It is quiet and has no condition, and changes nothing that is read or limited: no other event can tell when it fires,
 * except by its tokens. */
bool is_silent(const Rewrite *rewrite, Transfer transfer);
/* They have the same condition, priority and observations. */
bool look_alike(const Element *a, const Element *b);

void set_arcs(Rewrite *rewrite, Element *transition, Sparse takes, Sparse puts);
void set_marking(Rewrite *rewrite, Element *place, int64_t tokens);
/* Changes the initial marking by so many firings, if that cannot overflow. */
bool can_fire_first(const Rewrite *rewrite, Transfer transfer, int64_t times);
void fire_first(Rewrite *rewrite, Transfer transfer, int64_t times);
/* A new transition with the clauses and statements of this one. */
Element *clone_transition(Rewrite *rewrite, const Element *original, const char *suffix);
/* Gives `kept` the tokens and the arcs of `merged`, which goes. */
void merge_places(Rewrite *rewrite, Element *kept, Element *merged);
/* A transition that needs nothing and so keeps the net from ever deadlocking; or null. At the level
 * `divergence` it must be quiet too. Linear in the net. */
Element *find_perpetual_transition(Rewrite *rewrite);
