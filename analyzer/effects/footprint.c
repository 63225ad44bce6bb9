#include "analyzer/effects/footprint.h"

typedef struct {
    Arena *arena;
    Phase phase;
    Footprint touches;
} Tracer;

static void touch(void *context, const Effect *effect) {
    Tracer *tracer = context;
    Touch touched = {effect->access, effect->element};
    if (effect->subject == OF_STREAM) touched.stream = effect->stream;
    else if (effect->subject == OF_CHANNEL) touched.channel = effect->channel;
    else if (!effect->element || effect->subject == OF_GATE) return;
    PUSH(tracer->arena, tracer->touches, touched);
}

/* A rate's timer is drawn when the net is at rest, and a position's key is worked out by whoever puts into it. */
static void trace(void *context, const Effect *effect) {
    const Tracer *tracer = context;
    bool draws_timer = effect->subject == OF_STREAM && effect->origin.role == ROLE_RATE;
    if (effect->origin.at_start != tracer->phase.start || draws_timer) return;

    touch(context, effect);
    if (effect->access == ACCESS_PUT && !is_stay(effect))
        visit_effects(effect->element, (EffectVisitor){touch, context, .enters_gates = true});
}

Footprint footprint_of(Arena *arena, Phase phase) {
    Tracer tracer = {arena, phase, {0}};
    visit_effects(phase.event, (EffectVisitor){trace, &tracer, .enters_gates = true});
    return tracer.touches;
}

const Touch *footprints_clash(Footprint a, Footprint b, const Element *ignored) {
    EACH_AT (first, a) {
        if (first->element && first->element == ignored) continue;
        EACH_AT (second, b)
            if ((first->access != ACCESS_READ || second->access != ACCESS_READ) && first->element == second->element &&
                first->channel == second->channel && !g_strcmp0(first->stream, second->stream))
                return first;
    }
    return nullptr;
}

const char *touch_name(const Touch *touch) {
    if (touch->element) return touch->element->name;
    return touch->channel ? touch->channel->name : touch->stream;
}

const Element *read_after_move(Footprint first, Footprint second) {
    EACH (read, second)
        EACH (moved, first)
            if (read.access == ACCESS_READ && read.element == moved.element &&
                (moved.access == ACCESS_TAKE || moved.access == ACCESS_PUT))
                return read.element;
    return nullptr;
}
