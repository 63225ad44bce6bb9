/* Loops that may fire forever in zero time. Of the events that take no time, those are struck out that need something
 * from outside the rest, that the rest can switch off, or that a rival can get ahead of. What remains feeds itself. */
#include "analyzer/effects/effects.h"
#include "analyzer/findings/findings.h"
#include "analyzer/structure/igraph_bridge.h"

typedef struct {
    Checker *checker;
    bool *inside; /* by element id */
    bool changes_tokens;
} Loop;

static bool takes_no_time(const Element *event) {
    return !event->rate && !event->until && !event->pause &&
           (!event->delay || (is_constant(event->delay) && !event->delay->value.bits));
}

static bool is_moved_inside(const Loop *loop, const Element *target, UseKind kind) {
    EACH_USE (use, loop->checker->uses, target, kind)
        if (loop->inside[use->user->id]) return true;
    return false;
}

static bool is_refilled(const Loop *loop, Arc taken) {
    EACH_USE (use, loop->checker->uses, taken.position, USE_PUTS) {
        if (!loop->inside[use->user->id]) continue;
        EACH (arc, use->user->to)
            if (arc.position == taken.position && is_constant(arc.count) &&
                arc.count->value.integer >= taken.count->value.integer)
                return true;
    }
    return false;
}

static bool has_rival_outside(const Loop *loop, const Element *event, const Element *position) {
    EACH_USE (use, loop->checker->uses, position, USE_TAKES) {
        const Element *rival = use->user;
        if (loop->inside[rival->id] || loop->checker->dead[rival->id] || is_timed_transition(rival)) continue;
        if (event_compare_order(rival, event) < 0 || (rival->weight && event->weight)) return true;
    }
    return false;
}

static bool can_go_on(const Loop *loop, const Element *event) {
    EACH (arc, event->from)
        if (!is_constant(arc.count) || !is_refilled(loop, arc) || has_rival_outside(loop, event, arc.position))
            return false;
    EACH (arc, event->to)
        if (element_capacity(arc.position) != UNLIMITED && !is_moved_inside(loop, arc.position, USE_TAKES))
            return false;
    return true;
}

static bool can_be_switched_off(const Loop *loop, const Element *event) {
    bool picks = test_reads_token(taking_phase((Element *)event)) || test_reads_token(putting_phase((Element *)event));
    if (picks && loop->changes_tokens) return true;
    EACH_OWN_USE (use, loop->checker->uses, event)
        if (use->kind == USE_TESTS &&
            (loop->inside[use->target->id] || is_moved_inside(loop, use->target, USE_TAKES) ||
             is_moved_inside(loop, use->target, USE_PUTS) || is_moved_inside(loop, use->target, USE_WRITES)))
            return true;
    return false;
}

static void note_attribute_write(void *context, const Effect *effect) {
    *(bool *)context |= effect->subject == OF_ATTRIBUTE && effect->access == ACCESS_WRITE;
}

/* Sweeps both ways, so that a chain goes in one round whichever way it was declared. */
static void strike_out(Loop *loop, Elements events) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < 2 * events.count; i++) {
            const Element *event = events.items[i < events.count ? i : 2 * events.count - 1 - i];
            if (loop->inside[event->id] && !can_go_on(loop, event)) loop->inside[event->id] = false, changed = true;
        }
    }
}

/* Strikes out what only drains a loop. Returns the strong component of each element. */
static const uint32_t *keep_cycles(Loop *loop, Elements events) {
    Checker *checker = loop->checker;
    Links links = {};
    EACH (event, events) {
        if (!loop->inside[event->id]) continue;
        EACH (arc, event->from) PUSH(checker->arena, links, (Link){arc.position->id, event->id, LAN_LINK_NET});
        EACH (arc, event->to) PUSH(checker->arena, links, (Link){event->id, arc.position->id, LAN_LINK_NET});
    }
    LanError *error = nullptr;
    const uint32_t *labels =
        connected_components(checker->net->elements.count, links, IGRAPH_STRONG, checker->arena, &error);
    lan_error_free(error);
    EACH (event, events) {
        bool in_cycle = !event->from.count;
        EACH (arc, event->from) in_cycle |= labels && labels[arc.position->id] == labels[event->id];
        loop->inside[event->id] &= in_cycle && labels;
    }
    strike_out(loop, events);
    return labels;
}

static void report_loops(Loop *loop, Elements events) {
    Checker *checker = loop->checker;
    const uint32_t *labels = keep_cycles(loop, events);
    bool *reported = NEW_ARRAY(checker->arena, bool, checker->net->elements.count);
    EACH (event, events) {
        if (!labels || !loop->inside[event->id] || reported[labels[event->id]]) continue;
        reported[labels[event->id]] = true;
        report_finding(
            checker, LAN_FAULT, event->location,
            "%s `%s` %s may fire forever in zero time\ngive the loop a delay, or a condition that it makes false",
            element_keyword(event), event->name, event->from.count ? "is in a loop that" : "takes nothing, so it");
    }
}

void find_endless_loops(Checker *checker) {
    Loop loop = {checker, NEW_ARRAY(checker->arena, bool, checker->net->elements.count), false};
    Elements events = {}, stoppable = {};
    EACH (event, checker->net->elements) {
        loop.inside[event->id] = is_event(event) && takes_no_time(event) && !checker->dead[event->id];
        if (loop.inside[event->id]) PUSH(checker->arena, events, event);
    }
    strike_out(&loop, events);
    EACH (event, events)
        if (loop.inside[event->id]) visit_effects(event, (EffectVisitor){note_attribute_write, &loop.changes_tokens});
    EACH (event, events)
        if (loop.inside[event->id] && can_be_switched_off(&loop, event)) PUSH(checker->arena, stoppable, event);
    EACH (event, stoppable) loop.inside[event->id] = false;
    strike_out(&loop, events);
    report_loops(&loop, events);
}
