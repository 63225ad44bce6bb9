/* Seeded choices for the generators. */
#pragma once

#include "engine/runtime/random.h"

#include <glib.h>

typedef struct {
    uint64_t state;
    unsigned noise; /* how often, in percent, a shape gets something that may spoil a rule */
} Dice;

static inline unsigned below(Dice *dice, size_t limit) { return (unsigned)(spawn_bits(&dice->state) % limit); }

static inline bool chance(Dice *dice, unsigned percent) { return below(dice, 100) < percent; }

static inline bool noisy(Dice *dice) { return chance(dice, dice->noise); }

static inline const char *one_of(Dice *dice, const char *const *texts, size_t count) {
    return texts[below(dice, count)];
}

#define ONE_OF(dice, ...) \
    one_of(dice, (const char *const[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *const[]){__VA_ARGS__})))
