/* Ordinary lumping. Two states are in one block if they show the same values, make the same entries at the same rates,
 * and have the same total rate into each other block.
 *
 * A block is known by a hash, which each round refines by the blocks that its states lead to. Rates are added up
 * exactly, as numbers modulo a prime, so two that differ only in their last bit keep states apart. */
#include "engine/markov/chain.h"

#include "engine/runtime/random.h"

/* A chain that needs more rounds is long and thin, and so easy to solve as it is. */
enum { MOST_ROUNDS = 100, PRIME_BITS = 61, LARGE_CHAIN = 1 << 16, SAMPLING = 64 };
static constexpr uint64_t PRIME = (UINT64_C(1) << PRIME_BITS) - 1;

__extension__ typedef unsigned __int128 Wide;

static uint64_t folded(Wide number) { return (uint64_t)(number & PRIME) + (uint64_t)(number >> PRIME_BITS); }

static uint64_t reduced(Wide number) {
    uint64_t nearly = folded(folded((number & PRIME) + (number >> PRIME_BITS)));
    return nearly == PRIME ? 0 : nearly;
}

/* Two to the power of PRIME_BITS is 1. */
static uint64_t residue_of(double rate) {
    int exponent;
    uint64_t digits = (uint64_t)ldexp(frexp(rate, &exponent), 53);
    return reduced((Wide)digits << floor_remainder(exponent, PRIME_BITS));
}

typedef struct {
    const Chain *chain;
    uint64_t *residues; /* by code */
    uint64_t *hashes, *refined;
    bool is_large;
} Lumper;

static inline uint64_t mixed(uint64_t hash, uint64_t more) {
    return scramble(hash + GOLDEN_STEP, scramble(more + GOLDEN_STEP, 1));
}

static void hash_what_shows(Lumper *lumper) {
    const Chain *chain = lumper->chain;
    for (uint32_t state = 0; state < chain->states; state++) {
        Wide yields = 0;
        EACH_LINK(link, &chain->yields, state)
        yields += folded((Wide)lumper->residues[code_at(&chain->yields.codes, link)] *
                         (mixed(0, link_target(&chain->yields, link)) & PRIME));
        lumper->hashes[state] = mixed(state == START ? UINT32_MAX : state_flags(chain, state), reduced(yields));
    }

    EACH_AT (column, chain->columns)
        for (uint32_t state = 0; state < column->codes.count; state++)
            lumper->hashes[state] = mixed(lumper->hashes[state], code_at(&column->codes, state));
}

/* A jump within the block adds a multiple of the prime. In a large chain it counts like any other, which still finds
 * the symmetries, and shows in far fewer rounds if there are none. */
static void refine(Lumper *lumper) {
    const Links *jumps = &lumper->chain->jumps;
    uint64_t *hashes = lumper->hashes;
    for (uint32_t state = 0; state < lumper->chain->states; state++) {
        uint64_t complement = lumper->is_large ? 0 : PRIME - (hashes[state] & PRIME);
        Wide sum = 0;
        EACH_LINK(link, jumps, state)
        sum += folded((Wide)lumper->residues[code_at(&jumps->codes, link)] *
                      ((hashes[link_target(jumps, link)] & PRIME) + complement));
        lumper->refined[state] = mixed(hashes[state], reduced(sum));
    }

    lumper->hashes = lumper->refined;
    lumper->refined = hashes;
}

/* Of one in so many blocks. */
static uint32_t count_blocks(const Lumper *lumper, uint64_t sampling) {
    RowSet seen = row_set_new(1);
    for (uint32_t state = 0; state < lumper->chain->states; state++)
        if (!(lumper->hashes[state] & (sampling - 1))) row_set_intern(&seen, &lumper->hashes[state]);

    row_set_free(&seen);
    return seen.count;
}

/* A sample tells early, and at little cost, that a large chain is not going to shrink. */
static bool find_blocks(Lumper *lumper) {
    uint32_t states = lumper->chain->states;
    uint64_t sampling = lumper->is_large ? SAMPLING : 1, blocks = 0;
    for (int round = 0; round < MOST_ROUNDS; round++, refine(lumper)) {
        uint64_t before = blocks;
        blocks = sampling * count_blocks(lumper, sampling);
        if (4 * blocks > 3 * (uint64_t)states) return false;
        if (round && sampling == 1 && blocks == before) return true;

        if (sampling > 1 && round > 2 && blocks <= before) blocks = count_blocks(lumper, sampling = 1);
    }
    return false;
}

static const Chain *quotient_of(const Lumper *lumper, Arena *arena) {
    const Chain *chain = lumper->chain;
    g_autofree uint32_t *blocks = LARGE_ARRAY(uint32_t, chain->states);
    RowSet seen = row_set_new(1);
    for (uint32_t state = 0; state < chain->states; state++)
        blocks[state] = row_set_intern(&seen, &lumper->hashes[state]);
    row_set_free(&seen);

    Chain *quotient = chain_new(arena, chain->kinds);
    EACH (column, chain->columns) chain_add_column(quotient, column.values);
    g_auto(RowSum) row = row_sum_new(seen.count + chain->kinds->count);
    for (uint32_t state = 0; state < chain->states; state++) {
        if (blocks[state] < quotient->states) continue;

        EACH_LINK(link, &chain->jumps, state)
        add_to_row(&row, blocks[link_target(&chain->jumps, link)], link_rate(chain, &chain->jumps, link));
        EACH_LINK(link, &chain->yields, state)
        add_to_row(&row, seen.count + link_target(&chain->yields, link), link_rate(chain, &chain->yields, link));
        chain_add_state(quotient, state_flags(chain, state), &row, seen.count);

        for (uint32_t i = 0; i < chain->columns.count; i++)
            if (chain->columns.items[i].values)
                push_code(&quotient->columns.items[i].codes, code_at(&chain->columns.items[i].codes, state));
    }

    chain_finish(quotient);
    return quotient;
}

const Chain *lumped(const Chain *chain, Arena *arena) {
    g_autofree uint64_t *residues = LARGE_ARRAY(uint64_t, chain->rate_count);
    g_autofree uint64_t *hashes = LARGE_ARRAY(uint64_t, chain->states), *refined = LARGE_ARRAY(uint64_t, chain->states);
    for (uint32_t code = 0; code < chain->rate_count; code++) residues[code] = residue_of(chain->rates[code]);

    Lumper lumper = {chain, residues, hashes, refined, chain->states > LARGE_CHAIN};
    hash_what_shows(&lumper);
    return find_blocks(&lumper) ? quotient_of(&lumper, arena) : chain;
}
