/* A Markov chain with the entries of its channels. It is solved in these steps:
 *
 *   scales.c      the constant factors of rates are set apart, so that a sweep over them can keep its states
 *   dynamics.c    what can happen in a state, by the lowered program; with lists.c and forks.c
 *   exploration.c all states, up to a cut-off; with rows.c
 *   vanishing.c   those in which no time passes are eliminated
 *   lumping.c     those that nothing tells apart become one
 *   long_run.c    where the time is spent, from the classes of components.c and by stationary.c
 *   transient.c   where the chain is at a given time
 *   figures.c     the means and rates
 *   markov.c      all of it, again with a wider cut-off until the figures stand */
#pragma once

#include "engine/markov/links.h"
#include "engine/states/store.h"
#include "model/net.h"

/* State 0 stands for the start. No time passes in it, and its rates are chances. */
enum { START };

enum {
    STATE_VANISHES = 1,
    STATE_IS_STOPPED = 2,
    STATE_IS_DEAD = 4,
    STATE_IS_REMOTE = 8, /* over halfway to the cut-off */
    STATE_IS_AT_CUT = 16,
    STATE_ENDS = STATE_IS_STOPPED | STATE_IS_DEAD,
};

/* Yields are the entries that a state makes, each at a rate. The first stands for a jump that was cut off. */
enum { YIELD_CUT };
enum { YIELD_CHANNEL, YIELD_VALUE, YIELD_WORDS };

/* A real for each state that does not vanish. */
typedef struct {
    Codes codes;
    RowSet *values; /* by code. The first is the start's, and no value */
} Column;

typedef struct {
    Arena *arena;
    uint32_t states;
    Codes flags;
    Links jumps;  /* to other states */
    Links yields; /* their targets are rows of `kinds` */
    double *rates;
    uint32_t rate_count;
    const RowSet *kinds;
    VECTOR(Column) columns; /* one for each channel, which is empty unless that is a watch; then those of the cut-off */
    bool owns_columns;
    RowSet *rate_codes; /* while it is being built */
} Chain;

/* The arena owns it. It has no states yet. */
Chain *chain_new(Arena *arena, const RowSet *kinds);
RowSet *dictionary_new(Arena *arena, size_t words);
void chain_add_column(Chain *chain, RowSet *values);
/* Adds a state, and resets the sum. Its columns are states, and from `first_yield` on yields. */
void chain_add_state(Chain *chain, unsigned flags, RowSum *row, uint32_t first_yield);
/* After the last such state. */
void chain_finish(Chain *chain);

static inline unsigned state_flags(const Chain *chain, uint32_t state) {
    return ((const uint8_t *)chain->flags.items)[state];
}

static inline double link_rate(const Chain *chain, const Links *links, uint32_t link) {
    return chain->rates[code_at(&links->codes, link)];
}

static inline double real_in(const RowSet *dictionary, uint32_t row, size_t word) {
    return (Value){.bits = row_set_row(dictionary, row)[word]}.real;
}

/* What the steps share: the limits, and how the work stands. */
typedef struct {
    LanSolveOptions options; /* with their defaults filled in */
    LanSolveStatus status;
    double done, share; /* of the whole: what is behind, and what the present step makes up */
    double shown;       /* never falls */
} Effort;

/* Reports how far the present step is, which may be NAN. Returns false once there will be no figures. */
bool goes_on(Effort *effort, double progress);

/* vanishing.c: the arena owns the result. Null if the effort ends, or with `*trap` a state if some are never left. */
const Chain *without_vanishing(const Chain *chain, Effort *effort, Arena *arena, uint32_t *trap);
/* lumping.c: the chain itself unless that makes it much smaller. */
const Chain *lumped(const Chain *chain, Arena *arena);

/* components.c: the strongly connected components. No link leads to a later one. */
typedef struct {
    uint32_t count;
    uint32_t *of_state;
    uint32_t *firsts, *members; /* those of each, in rising order */
} Components;

/* Only the links from states that have all of the flags count. */
Components find_components(const Chain *chain, unsigned flags);
void components_clear(Components *components);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Components, components_clear)

#define EACH_MEMBER(state, components, component) \
    for (const uint32_t *state = (components)->members + (components)->firsts[component]; \
         state < (components)->members + (components)->firsts[(component) + 1]; state++)
