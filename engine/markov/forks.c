#include "engine/markov/forks.h"

enum { MOST_VALUES = 100000 };

void begin_ways(Forks *forks) {
    forks->way.count = forks->passed = 0;
    forks->chance = 1;
}

bool next_way(Forks *forks) {
    while (forks->way.count && ++LAST(forks->way).chosen == LAST(forks->way).count) forks->way.count--;
    forks->passed = 0;
    forks->chance = 1;
    return forks->way.count;
}

static uint64_t fork_among(Forks *forks, uint64_t count) {
    if (forks->passed == forks->way.count) PUSH(forks->arena, forks->way, (Fork){0, count});
    return forks->way.items[forks->passed++].chosen;
}

uint32_t fork_by_weight(Forks *forks, const Value *weights, uint32_t count) {
    double total = 0;
    uint32_t possible = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += weights[i].real;
        possible += weights[i].real > 0;
    }

    uint64_t skipped = fork_among(forks, possible);
    uint32_t index = 0;
    for (; index + 1 < count && (weights[index].real == 0 || skipped); index++) skipped -= weights[index].real > 0;
    forks->chance *= weights[index].real / total;
    return index;
}

/* What lies beyond has a chance of under 1e-30. */
static bool fork_by_poisson(Forks *forks, double mean, Value *value) {
    double reach = mean > 0 ? 12 * sqrt(mean) + 30 : 0, least = fmax(floor(mean - reach), 0);
    if (2 * reach > MOST_VALUES) return false;

    double count = least + (double)fork_among(forks, (uint64_t)(mean + reach - least) + 1);
    value->integer = (int64_t)count;
    if (mean > 0) forks->chance *= (double)expl(count * logl(mean) - mean - lgammal_r(count + 1, &(int){}));
    return true;
}

bool fork_by_draw(Forks *forks, Operator draw, const Value *parameters, uint32_t count, Value *value) {
    if (draw == OP_POISSON) return fork_by_poisson(forks, parameters[0].real, value);

    if (draw == OP_UNIFORM_INT) {
        uint64_t others = parameters[1].bits - parameters[0].bits;
        if (others >= MOST_VALUES) return false;

        value->bits = parameters[0].bits + fork_among(forks, others + 1);
        forks->chance /= (double)(others + 1);
        return true;
    }

    const Value coin[] = {{.real = 1 - parameters[0].real}, parameters[0]};
    const Value *weights = draw == OP_BERNOULLI ? coin : parameters;
    if (draw == OP_BERNOULLI) count = G_N_ELEMENTS(coin);

    bool has_value = false;
    for (uint32_t i = 0; i < count; i++) has_value |= weights[i].real > 0;
    if (has_value) value->integer = fork_by_weight(forks, weights, count);
    return has_value;
}
