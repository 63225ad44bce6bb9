/* Who takes from, puts into, reads and writes each element. It can be kept up to date while a net is being changed. */
#pragma once

#include "model/net.h"

typedef enum {
    USE_TAKES,
    USE_PUTS,
    USE_TESTS, /* reads it, maybe through gates, to decide whether or when to fire */
    USE_READS, /* reads it for anything else */
    USE_WRITES,
    USE_KINDS,
} UseKind;

typedef struct Use {
    Element *user; /* Null for a watch or a `stop` */
    Element *target;
    UseKind kind;
    struct Use *next, **link; /* among the uses of the target */
    struct Use *sibling;      /* among those of the user */
} Use;

typedef struct {
    Use *first[USE_KINDS], *own;
    uint32_t count[USE_KINDS]; /* each user counts once */
} ElementUses;

typedef struct {
    Arena *arena;
    const Net *whole;
    VECTOR(ElementUses *) elements;
    ElementUses net; /* what the watches and `stop` conditions use */
} Uses;

/* Linear in the net, with gates written out. */
Uses *uses_new(const Net *net, Arena *arena);
/* After a change to an element, its removal included. */
void uses_update(Uses *uses, Element *user);
/* After a change to the watches or the `stop` conditions. */
void uses_update_net(Uses *uses, const Net *net);

static inline const ElementUses *uses_of(const Uses *uses, const Element *element) {
    return uses->elements.items[element->id];
}

static inline uint32_t use_count(const Uses *uses, const Element *target, UseKind kind) {
    return uses_of(uses, target)->count[kind];
}

static inline bool is_read(const Uses *uses, const Element *target) {
    return use_count(uses, target, USE_TESTS) || use_count(uses, target, USE_READS);
}

#define EACH_USE(use, uses, target, kind) \
    for (const Use *use = uses_of(uses, target)->first[kind]; use; use = use->next)
#define EACH_OWN_USE(use, uses, user) for (const Use *use = uses_of(uses, user)->own; use; use = use->sibling)
