/* A choice by weight among many, in logarithmic time.
 *
 * The winner is defined by adding the weights one by one, and a tree of partial sums rounds otherwise. But the two
 * differ by less than a known margin, so the tree decides unless the drawn point is that close to a border. */
#pragma once

#include "engine/runtime/samplers.h"

/* `size` is a power of two. The words are the number of contenders and the tree, whose leaves are the weights: 0 for a
 * member that is disabled, and NaN for one whose test ends in an error. */
typedef struct {
    Value *words;
    uint32_t size;
} Ballot;

enum { BALLOT_CONTENDERS, BALLOT_TOTAL, BALLOT_WORDS_PER_MEMBER = 2 };

static ALWAYS_INLINE void ballot_set(Ballot ballot, uint64_t member, Value weight) {
    Value *tree = ballot.words;
    size_t node = ballot.size + member;
    if (tree[node].bits == weight.bits) return;

    tree[BALLOT_CONTENDERS].integer += (weight.bits != 0) - (tree[node].bits != 0);
    tree[node] = weight;
    for (double sum = weight.real; node > BALLOT_TOTAL; node /= 2) {
        sum += tree[node ^ 1].real;
        tree[node / 2].real = sum;
    }
}

/* Of a ballot that has one. */
static ALWAYS_INLINE uint64_t ballot_first_contender(Ballot ballot) {
    size_t node = BALLOT_TOTAL;
    while (node < ballot.size) node = 2 * node + !ballot.words[2 * node].bits;
    return node - ballot.size;
}

/* The first member whose test ends in an error wins, so that it reports that error. */
static OUT_OF_LINE uint64_t ballot_count_out(Ballot ballot, double unit) {
    const Value *weights = ballot.words + ballot.size;
    double total = 0;
    for (uint32_t member = 0; member < ballot.size; member++) {
        if (isnan(weights[member].real)) return member;
        total += weights[member].real;
    }

    double point = point_below(unit, total);
    uint64_t winner = 0;
    double sum = weights->real;
    while (!(point < sum)) sum += weights[++winner].real;
    return winner;
}

static ALWAYS_INLINE uint64_t ballot_winner(Ballot ballot, double unit) {
    const Value *tree = ballot.words;
    double total = tree[BALLOT_TOTAL].real;
    if (tree[BALLOT_CONTENDERS].integer == 1) return ballot_first_contender(ballot);

    size_t node = BALLOT_TOTAL;
    double rest = unit * total;
    while (node < ballot.size) {
        Value left = tree[2 * node];
        uint64_t passes = rest >= left.real;
        rest -= (Value){.bits = left.bits & -passes}.real;
        node = 2 * node + passes;
    }

    /* Each addition errs by at most 2^-53 of the total. This is over twice what those of both ways come to. */
    double margin = (double)(tree[BALLOT_CONTENDERS].integer + 64) * 0x1p-51 * total + 0x1p-1000;
    bool is_clear = rest > margin && rest < tree[node].real - margin;
    return UNLIKELY(!is_clear) ? ballot_count_out(ballot, unit) : node - ballot.size;
}
