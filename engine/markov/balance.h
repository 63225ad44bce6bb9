/* The balance equations of a set of states: what flows into each equals what flows out. */
#pragma once

#include "engine/markov/chain.h"

#include <float.h>

/* Long doubles in twelve bytes each, and with the nearest double at hand. */
typedef struct {
    double *near;
    float *rest; /* as a share of that */
} Precise;

static inline long double precise_at(Precise array, uint32_t index) {
    return array.near[index] * (1 + (long double)array.rest[index]);
}

static inline void set_precise(Precise array, uint32_t index, long double value) {
    array.near[index] = (double)value;
    array.rest[index] = array.near[index] > DBL_MIN ? (float)(value / array.near[index] - 1) : 0;
}

typedef struct {
    uint32_t size;
    Links lower, upper; /* by state: the jumps into it from earlier and from later ones */
    double *rates;
    Precise outflows; /* by state: the sum of the rates that leave it */
} Balance;

static constexpr uint32_t NO_STATE = UINT32_MAX;

typedef struct {
    const uint32_t *members; /* states of the chain */
    uint32_t count;
    const uint32_t *places; /* by state of the chain: which member a jump to it leads to, or NO_STATE to drop that */
    const double *restart;  /* null, or by member: the rates that take the place of the first one's */
    enum { CUT_IS_DROPPED, CUT_RESTARTS, CUT_SINKS } cut; /* a jump that was cut off; the sink is one more state */
} Subchain;

Balance balance_of(const Chain *chain, Subchain part);
void balance_clear(Balance *balance);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Balance, balance_clear)

static inline size_t balance_links(const Balance *balance) {
    return balance->lower.targets.count + balance->upper.targets.count;
}

#define SUM_INFLOW(Code) \
    for (; link < end; link++) sum += rates[((const Code *)links->codes.items)[link]] * amounts[sources[link]]

static ALWAYS_INLINE double inflow(const Links *links, const double *rates, uint32_t state, const double *amounts) {
    const uint32_t *sources = links->targets.items;
    size_t link = first_link(links, state), end = first_link(links, state + 1);
    double sum = 0;
    if (links->codes.width == 1) SUM_INFLOW(uint8_t);
    else if (links->codes.width == 2) SUM_INFLOW(uint16_t);
    else SUM_INFLOW(uint32_t);
    return sum;
}

/* Work on a large chain is shared out in blocks of states, whatever the number of threads. */
enum { BLOCK_STATES = 4096 };

static inline uint32_t block_count(uint32_t states) { return (states + BLOCK_STATES - 1) / BLOCK_STATES; }

typedef struct {
    uint32_t number, first, end;
} StateBlock;

typedef void BlockTask(void *context, StateBlock block);
/* The blocks are begun in order, or from the last to the first. */
void share_blocks(uint32_t states, unsigned jobs, bool is_backward, BlockTask *task, void *context);
