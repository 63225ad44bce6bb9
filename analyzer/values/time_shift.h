/* Whether a net behaves the same at any time. It does if each time that it keeps is either a duration or an instant,
 * and instants meet only in differences and comparisons. A state and the same state with all instants later by d then
 * have the same future, later by d. */
#pragma once

#include "analyzer/effects/uses.h"

typedef struct {
    bool invariant;
    bool *attributes, *registers, *channels; /* by index and by id: whether it holds instants */
    bool *keys;                              /* by element id: whether a queue's key is an instant */
} TimeShift;

TimeShift time_shift_of(const Net *net, Arena *arena);
