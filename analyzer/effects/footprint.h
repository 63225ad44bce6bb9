/* What an event reads and changes, and so which events commute. */
#pragma once

#include "analyzer/effects/effects.h"

/* Of an element, a channel or a stream. An activity's start puts into the activity, and its finish takes from it. */
typedef struct {
    Access access;
    Element *element;
    const Channel *channel;
    const char *stream;
} Touch;

typedef VECTOR(Touch) Footprint;

/* Leaves out the continuous registers that the phase advances. */
Footprint footprint_of(Arena *arena, Phase phase);
/* The first touch of `a` that makes its order with `b` matter, apart from those of `ignored`; or null. */
const Touch *footprints_clash(Footprint a, Footprint b, const Element *ignored);
/* An element whose tokens `first` moves and that `second` reads; or null. */
const Element *read_after_move(Footprint first, Footprint second);
const char *touch_name(const Touch *touch);
