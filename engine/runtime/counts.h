/* The test of a wide join, in constant time for each token that it waits for. */
#pragma once

#include "engine/runtime/machine.h"

/* A pair is the numbers of two words, of which the first must be no less than the second. */
enum { COUNTS_LENGTH, COUNTS_LAST_SHORT, COUNTS_PAIRS };

/* Starts at the pair that was short the last time, as that mostly still is. */
static inline bool any_is_short(const Machine *machine, Value *table) {
    uint64_t length = table[COUNTS_LENGTH].bits, at = table[COUNTS_LAST_SHORT].bits;
    for (uint64_t left = length; left; left--) {
        const Value *pair = table + COUNTS_PAIRS + 2 * at;
        if (machine->words[pair[0].bits].integer < machine->words[pair[1].bits].integer) {
            table[COUNTS_LAST_SHORT].bits = at;
            return true;
        }
        at = at + 1 < length ? at + 1 : 0;
    }
    return false;
}
