#include "engine/markov/balance.h"

#include "engine/experiment/threads.h"

/* The start of each row stands one place late while the rows are filled, and two while they are counted. */
static ALWAYS_INLINE void add_jump(Balance *balance, uint32_t from, uint32_t to, uint32_t code, bool is_counting) {
    if (to == from || to == NO_STATE) return;

    Links *links = from < to ? &balance->lower : &balance->upper;
    uint32_t *firsts = links->firsts.items;
    if (is_counting) {
        firsts[to + 2]++;
        return;
    }

    uint32_t link = firsts[to + 1]++;
    ((uint32_t *)links->targets.items)[link] = from;
    set_code(&links->codes, link, code);
}

static ALWAYS_INLINE void add_jumps(const Chain *chain, Subchain part, Balance *balance, bool is_counting) {
    long double restarts = 0;
    for (uint32_t to = 1; part.restart && to < part.count; to++) {
        add_jump(balance, 0, to, chain->rate_count + to, is_counting);
        restarts += part.restart[to];
    }
    if (part.restart) set_precise(balance->outflows, 0, restarts);

    for (uint32_t from = part.restart ? 1 : 0; from < part.count; from++) {
        long double outflow = 0;
        EACH_LINK(link, &chain->jumps, part.members[from]) {
            uint32_t to = part.places[link_target(&chain->jumps, link)], code = code_at(&chain->jumps.codes, link);
            add_jump(balance, from, to, code, is_counting);
            if (is_counting && to != from && to != NO_STATE) outflow += chain->rates[code];
        }

        if (part.cut == CUT_SINKS || (part.cut == CUT_RESTARTS && from != START)) {
            EACH_LINK(link, &chain->yields, part.members[from]) {
                if (link_target(&chain->yields, link) != YIELD_CUT) continue;
                add_jump(balance, from, part.cut == CUT_SINKS ? part.count : START, code_at(&chain->yields.codes, link),
                         is_counting);
                outflow += link_rate(chain, &chain->yields, link);
            }
        }
        if (is_counting) set_precise(balance->outflows, from, outflow);
    }
}

static void make_room(Links *links, uint32_t rows, uint32_t rate_count) {
    uint32_t *firsts = links->firsts.items;
    for (uint32_t row = 2; row < rows + 2; row++) firsts[row] += firsts[row - 1];
    links->targets = codes_new(firsts[rows + 1], UINT32_MAX);
    links->codes = codes_new(firsts[rows + 1], rate_count);
}

Balance balance_of(const Chain *chain, Subchain part) {
    uint32_t size = part.count + (part.cut == CUT_SINKS),
             rate_count = chain->rate_count + (part.restart ? part.count : 0);
    Balance balance = {size,
                       {codes_new(size + 2, UINT32_MAX)},
                       {codes_new(size + 2, UINT32_MAX)},
                       LARGE_ARRAY(double, rate_count),
                       {LARGE_ARRAY(double, size), LARGE_ARRAY(float, size)}};
    for (uint32_t code = 0; code < rate_count; code++)
        balance.rates[code] = code < chain->rate_count ? chain->rates[code] : part.restart[code - chain->rate_count];

    add_jumps(chain, part, &balance, true);
    make_room(&balance.lower, size, rate_count);
    make_room(&balance.upper, size, rate_count);
    add_jumps(chain, part, &balance, false);
    return balance;
}

void balance_clear(Balance *balance) {
    links_clear(&balance->lower);
    links_clear(&balance->upper);
    g_free(balance->rates);
    g_free(balance->outflows.near);
    g_free(balance->outflows.rest);
}

typedef struct {
    uint32_t states;
    bool is_backward;
    BlockTask *task;
    void *context;
    _Atomic uint32_t next;
} Blocks;

static void work_on_blocks(void *context, [[maybe_unused]] size_t thread) {
    Blocks *blocks = context;
    uint32_t count = block_count(blocks->states);
    for (uint32_t turn = blocks->next++; turn < count; turn = blocks->next++) {
        uint32_t number = blocks->is_backward ? count - 1 - turn : turn, first = number * BLOCK_STATES;
        blocks->task(blocks->context, (StateBlock){number, first, MIN(first + BLOCK_STATES, blocks->states)});
    }
}

/* Where a thread cannot be started, the others do its share. */
void share_blocks(uint32_t states, unsigned jobs, bool is_backward, BlockTask *task, void *context) {
    enum { BLOCKS_FOR_A_THREAD = 16 };
    Blocks blocks = {states, is_backward, task, context, 0};
    size_t threads = MIN(jobs, block_count(states) / BLOCKS_FOR_A_THREAD);
    LanError *ignored = nullptr;
    if (threads > 1) share_among_threads(threads, threads, work_on_blocks, &blocks, &ignored);
    lan_error_free(ignored);
    work_on_blocks(&blocks, 0);
}
