/* The level `distribution` for small Markovian nets. The states of both chains are lumped together: two stay in one
 * block while they look the same, and jump into each block with each burst of entries at the same rate. A jump within
 * the block that makes no entry cannot be seen. If the two starts end in one block, the reactions have the same law.
 *
 * The reverse does not hold: two phases in series have the same law in either order, and other chains. sequences.c
 * takes over there. */
#include "engine/markov/chain.h"
#include "verify/distribution/sequences.h"

#include <assert.h>
#include <float.h>

/* Rates that were multiplied and added in another order differ by far less, as a share. */
static constexpr double RATE_TOLERANCE = 1e-9;
/* A long, thin chain takes a round for each state. */
enum { MOST_JUMPS_LOOKED_AT = 40000000 };
/* What comparing the sequences may take, for each state that a chain may have. */
enum { SEQUENCE_WORK_PER_STATE = 200 };

typedef struct {
    ReactionChain chains[2];
    Numbers blocks[2]; /* by state */
    uint32_t block_count;
} Partition;

typedef VECTOR(Jumps) Rows;

/* For each state of both chains, its jumps with blocks as their targets. */
static Rows rows_by_block(const Partition *partition, Arena *arena) {
    Rows rows = {};
    for (int side = 0; side < 2; side++) {
        const uint32_t *blocks = partition->blocks[side].items;
        for (uint32_t state = 0; state < partition->blocks[side].count; state++) {
            Jumps row = {}, jumps = partition->chains[side].states.items[state].jumps;
            RESERVE(arena, row, jumps.count);
            EACH (jump, jumps)
                if (jump.burst != NO_ENTRIES || blocks[jump.target] != blocks[state])
                    PUSH(arena, row, (Jump){blocks[jump.target], jump.burst, jump.rate});

            add_up_jumps(&row);
            PUSH(arena, rows, row);
        }
    }
    return rows;
}

static int compare_rates(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Each rate becomes the least of a run of rates that lie within the tolerance of that one. */
static void equate_close_rates(Rows rows, Arena *arena) {
    RowSet *rates = dictionary_new(arena, 1);
    EACH (row, rows)
        EACH (jump, row) row_set_intern(rates, &(uint64_t){(Value){.real = jump.rate}.bits});

    double *sorted = NEW_ARRAY(arena, double, rates->count), *leaders = NEW_ARRAY(arena, double, rates->count);
    for (uint32_t i = 0; i < rates->count; i++) sorted[i] = real_in(rates, i, 0);
    qsort(sorted, rates->count, sizeof *sorted, compare_rates);

    double leader = 0;
    for (uint32_t i = 0; i < rates->count; i++) {
        if (sorted[i] > leader * (1 + RATE_TOLERANCE)) leader = sorted[i];
        leaders[row_set_intern(rates, &(uint64_t){(Value){.real = sorted[i]}.bits})] = leader;
    }

    EACH (row, rows)
        EACH_AT (jump, row) jump->rate = leaders[row_set_intern(rates, &(uint64_t){(Value){.real = jump->rate}.bits})];
}

/* Returns how many jumps it has looked at. A state's new block stands for its old one and its row. */
static uint64_t refine(Partition *partition) {
    Arena *arena = arena_new();
    Rows rows = rows_by_block(partition, arena);
    equate_close_rates(rows, arena);

    RowSet *prefixes = dictionary_new(arena, 3), *blocks = dictionary_new(arena, 2);
    const Jumps *row = rows.items;
    uint64_t work = 0;
    for (int side = 0; side < 2; side++) {
        EACH_AT (block, partition->blocks[side]) {
            uint64_t prefix = UINT32_MAX;
            EACH (jump, *row)
                prefix = row_set_intern(prefixes, (uint64_t[]){prefix, (uint64_t)jump.target << 32 | jump.burst,
                                                               (Value){.real = jump.rate}.bits});
            *block = row_set_intern(blocks, (uint64_t[]){*block, prefix});
            work += 1 + row->count;
            row++;
        }
    }

    partition->block_count = blocks->count;
    arena_release(arena);
    return work;
}

static LanVerdictKind lump_together(Partition *partition) {
    for (uint64_t work = 0; work < MOST_JUMPS_LOOKED_AT;) {
        uint32_t before = partition->block_count;
        work += refine(partition);
        assert(partition->blocks[0].items && partition->blocks[1].items);
        if (partition->blocks[0].items[START] != partition->blocks[1].items[START]) return LAN_DIFFERENT;
        if (partition->block_count == before) return LAN_EQUIVALENT;
    }
    return LAN_INCONCLUSIVE;
}

/* A chain has continuous time. */
static bool suits_chains(const Verifier *verifier) {
    const Pairing *pairing = &verifier->pairing;
    return pairing->pairs.count && verifier->options->engine.step == 0 && !pairing->nets[0]->untimed &&
           !pairing->nets[1]->untimed;
}

static const char *chance_text(double decade, int digits, Arena *arena) {
    if (isinf(decade)) return "0";
    if (decade > DBL_MIN_10_EXP) return arena_printf(arena, "%.*g", digits, pow(10, decade));
    return arena_printf(arena, "%.*ge%.0f", digits, pow(10, decade - floor(decade)), floor(decade));
}

static void report_discrepancy(const Verifier *verifier, Vocabulary vocabulary, Discrepancy found) {
    Arena *arena = verifier->arena;
    int digits = fabs(found.decades[0] - found.decades[1]) > 0.01 ? 3 : 8;
    const char *signs = signs_text(&verifier->pairing, vocabulary, found.signs, arena);
    const char *pace = found.signs.count > 1 ? arena_printf(arena, ", each within %g of the last", found.limit) : "";

    verifier->verdict->witness = (LanWitness){
        .first = arena_printf(arena, "begins with [%s]%s, with a chance of %s", signs, pace,
                              chance_text(found.decades[0], digits, arena)),
        .second = arena_join(arena, "does so with a chance of ", chance_text(found.decades[1], digits, arena))};
    verifier->verdict->reason = "their Markov chains show this; the option `tolerance` lets small differences pass";
}

/* With a tolerance, the question is whether the laws are close, which only sampling answers. */
static LanVerdictKind judge_sequences(const Verifier *verifier, const ReactionChain *chains, Vocabulary vocabulary,
                                      Arena *arena) {
    Discrepancy found = {};
    int64_t budget = SEQUENCE_WORK_PER_STATE * (int64_t)most_chain_states(verifier->options);
    LanVerdictKind kind = compare_sequences(chains, budget, &found, arena);
    if (kind != LAN_DIFFERENT) return kind;
    if (verifier->options->tolerance > 0 || has_close_values(vocabulary, arena)) return LAN_INCONCLUSIVE;

    report_discrepancy(verifier, vocabulary, found);
    return LAN_DIFFERENT;
}

static LanVerdictKind judge_chains(const Verifier *verifier, Partition *partition, Arena *arena) {
    Vocabulary vocabulary = vocabulary_new(&verifier->pairing, arena);
    for (int side = 0; side < 2; side++) {
        partition->chains[side] = reaction_chain(verifier, side, vocabulary, arena);
        if (!partition->chains[side].states.count) return LAN_INCONCLUSIVE;

        EACH (state, partition->chains[side].states) PUSH(arena, partition->blocks[side], state.look);
    }

    LanVerdictKind kind = lump_together(partition);
    if (kind == LAN_DIFFERENT && verifier->options->same_chain) {
        verifier->verdict->witness = (LanWitness){.first = "has one lumped Markov chain", .second = "has another"};
        return kind;
    }
    return kind == LAN_EQUIVALENT ? kind : judge_sequences(verifier, partition->chains, vocabulary, arena);
}

bool compare_chains(Verifier *verifier) {
    if (!suits_chains(verifier)) return false;

    Arena *arena = arena_new();
    Partition partition = {};
    LanVerdictKind kind = judge_chains(verifier, &partition, arena);
    arena_release(arena);
    if (kind == LAN_INCONCLUSIVE) return false;

    const ReactionChain *chains = partition.chains;
    LanVerdict *verdict = verifier->verdict;
    verdict->compared = (int64_t)chains[0].states.count + chains[1].states.count - 2;
    verdict->proved = kind == LAN_EQUIVALENT;
    if (verdict->proved && (chains[0].is_sliced || chains[1].is_sliced))
        verdict->reason = "what no kept channel depends on was left out, so an error there would go unseen";
    return true;
}
