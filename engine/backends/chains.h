/* Chains of routines that run one straight after another. An item runs when no check is waiting, so from there on the
 * set of waiting checks follows from the outcomes alone. Each such set becomes a step in native code, and the agenda is
 * needed only past the likely ones. Items whose chains are the same but for their records share one; all others have
 * one together. */
#pragma once

#include "engine/program/program.h"

enum { MOST_WAITING = 24 };

typedef struct {
    uint32_t count, checks[MOST_WAITING]; /* ascending */
} Waiting;

enum { EDGE_ENDS = -1, EDGE_LEAVES = -2 /* what is waiting goes on the agenda */ };

/* What follows one outcome of a step. */
typedef struct {
    int32_t target;
    uint32_t wakes;    /* where its list is, or 0 */
    uint32_t watches;  /* how many wakes of that list are for watches */
    uint32_t position; /* in a shared chain: of those wakes, or of what is left to the agenda */
} Edge;

typedef struct {
    const uint32_t *record;
    Waiting rest;
    double chance;     /* a guess at how often it runs */
    Edge *edges;       /* by outcome; null for a step that was left out */
    uint32_t position; /* in a shared chain: of the copy of its record */
    bool is_inlined;
} Step;

/* Its items' own steps come first. */
typedef struct {
    VECTOR(Step) steps;
    uint32_t items;
    uint32_t first_entry; /* the entries of the table name chains by number, and 0 stands for none */
    bool is_shared;
} Chain;

typedef struct {
    VECTOR(Chain *) chains;
    Numbers table;   /* see lookahead.h */
    bool has_others; /* some items have no chain */
    uint64_t size;   /* about how many instructions the compiler has to work through */
} ChainPlan;

ChainPlan plan_chains(const Program *program, Arena *arena);
/* A step outside any chain, which leaves all that it wakes to the agenda. */
Step lone_step(const Program *program, const uint32_t *record, Arena *arena);

static inline const Shape *shape_of(const Program *program, const uint32_t *record) {
    return &program->shapes.items[record[RECORD_SHAPE]];
}

/* The list of wakes at a position among the records, where 0 stands for an empty one. */
static inline const uint32_t *wakes_at(const Program *program, uint32_t position) {
    static const uint32_t empty[] = {0}; /* its length */
    return position ? program->records.items + position : empty;
}
