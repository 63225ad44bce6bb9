/* What an event reads and changes, and so which events commute. */
#pragma once

#include "model/net.h"

/* A transition, or the start or the finish of an activity. */
typedef struct {
    Element *event;
    bool start;
} Phase;

typedef VECTOR(Phase) Phases;

typedef enum { ACCESS_READ, ACCESS_TAKE, ACCESS_PUT, ACCESS_WRITE } Access;

/* Of an element, a channel or a stream. An activity's start puts into the activity, and its finish takes from it. */
typedef struct {
    Access access;
    Element *element;
    const Channel *channel;
    const char *stream;
} Touch;

typedef VECTOR(Touch) Footprint;

static inline bool same_phase(Phase a, Phase b) { return a.event == b.event && a.start == b.start; }
static inline bool takes_tokens(Phase phase) { return phase.start || phase.event->kind == ELEMENT_TRANSITION; }
static inline Block *phase_block(Phase phase) { return phase.start ? &phase.event->start : &phase.event->finish; }
/* The phase in which the event takes its tokens, and the one in which it puts them. */
static inline Phase taking_phase(Element *event) { return (Phase){event, event->kind == ELEMENT_ACTIVITY}; }
static inline Phase putting_phase(Element *event) { return (Phase){event, false}; }

/* Leaves out the continuous registers that the phase advances. */
Footprint footprint_of(Arena *arena, Phase phase);
/* The first touch of `a` that makes its order with `b` matter, apart from those of `ignored`; or NULL. */
const Touch *footprints_clash(Footprint a, Footprint b, const Element *ignored);
/* An element whose tokens `first` moves and that `second` reads; or NULL. */
const Element *read_after_move(Footprint first, Footprint second);
const char *touch_name(const Touch *touch);
