/* Which activities can trail. The order of a trail's finishes within an instant must not matter either: each channel
 * has one that feeds it, and they only add one to a counter or take one from it. */
#include "engine/lower/trailers.h"

#include "analyzer/effects/effects.h"
#include "model/inspect.h"

/* A sweep looks at each of them for every token. */
enum { MOST_IN_A_TRAIL = 4 };

typedef VECTOR(const Channel *) Watches;

typedef struct {
    const Uses *uses;
    Arena *arena;
    uint32_t *feeders;    /* by channel id: how many statements observe it */
    Watches *watches;     /* by element id: those that read it */
    const Trail **met_in; /* by element id */
    bool *is_watch_met;

    Trail *trail;
    Elements members; /* its activities and counters */
    const Channel *watch;
    const Element *counter;
    bool is_sound;
} Finder;

static void count_feeder(void *context, const Effect *effect) {
    if (effect->subject == OF_CHANNEL) ((Finder *)context)->feeders[effect->channel->id]++;
}

static void note_watch(void *context, const Effect *effect) {
    Finder *finder = context;
    if (effect->element) PUSH(finder->arena, finder->watches[effect->element->id], finder->watch);
}

/* One that was met before belongs to a trail that has been given up. */
static void meet(Finder *finder, Element *member) {
    const Trail **met_in = &finder->met_in[member->id];
    finder->is_sound &= !*met_in || *met_in == finder->trail;
    if (*met_in) return;

    *met_in = finder->trail;
    PUSH(finder->arena, finder->members, member);
}

static bool is_fixed(const Finder *finder, const Element *variable) {
    return !variable->flow && !use_count(finder->uses, variable, USE_WRITES);
}

static bool is_counting(const Statement *statement) {
    if (!statement || statement->kind != STATEMENT_ASSIGN || statement->target->op != OP_REGISTER) return false;

    const Expression *value = statement->value;
    return (value->op == OP_ADD || value->op == OP_SUBTRACT) && value->type == TYPE_INT &&
           expression_equal(value->operands[0], statement->target) && is_integer(value->operands[1], 1);
}

static void examine_finish_effect(void *context, const Effect *effect) {
    Finder *finder = context;
    switch (effect->subject) {
    case OF_ATTRIBUTE:
    case OF_LOCAL:
    case OF_CLOCK:
    case OF_GATE: return;
    case OF_CHANNEL: finder->is_sound &= finder->feeders[effect->channel->id] == 1; return;
    case OF_REGISTER:
        if (is_counting(effect->origin.statement)) meet(finder, effect->element);
        else finder->is_sound &= is_fixed(finder, effect->element);
        return;
    default: finder->is_sound = false;
    }
}

/* The turns of a loop count against the instant in which they are made. */
static void examine_finish_statement(void *context, Statement *statement) {
    Finder *finder = context;
    finder->is_sound &= !is_loop(statement);
    visit_statement_effects(statement, (EffectVisitor){examine_finish_effect, finder, .enters_gates = true});
}

static bool leads_out(const Uses *uses, const Arc *arc) {
    return arc->position->channel && is_constant(arc->count) && use_count(uses, arc->position, USE_PUTS) == 1 &&
           !is_read(uses, arc->position);
}

/* A delay that is given as a time less `now` is how a fold writes it, and those times never fall. */
static bool has_shape_of_trailer(const Uses *uses, const Element *event) {
    if (event->kind != ELEMENT_ACTIVITY || element_capacity(event) != UNLIMITED || event->until || event->pause)
        return false;

    bool only_leads_out = true;
    EACH_AT (arc, event->to) only_leads_out &= leads_out(uses, arc);
    bool is_dated = event->delay && event->delay->op == OP_SUBTRACT && event->delay->operands[1]->op == OP_NOW;
    return only_leads_out && is_dated && !marking_size(&event->initial) && !is_read(uses, event);
}

static void examine_event(Finder *finder, Element *event) {
    finder->is_sound &= has_shape_of_trailer(finder->uses, event);
    if (!finder->is_sound) return;

    PUSH(finder->arena, finder->trail->activities, event);
    visit_block(event->finish, examine_finish_statement, finder);
}

static void examine_watch_effect(void *context, const Effect *effect) {
    Finder *finder = context;
    if (effect->subject != OF_REGISTER) finder->is_sound &= effect->subject == OF_GATE;
    else if (!is_fixed(finder, effect->element)) meet(finder, effect->element);
}

static void examine_use(void *context, const Effect *effect) {
    Finder *finder = context;
    if (effect->element == finder->counter)
        finder->is_sound &= !effect->origin.at_start && is_counting(effect->origin.statement);
}

static void examine_counter(Finder *finder, const Element *counter) {
    finder->counter = counter;
    finder->is_sound &= !counter->flow;
    for (UseKind kind = USE_TESTS; kind <= USE_WRITES; kind++) {
        EACH_USE (use, finder->uses, counter, kind) {
            if (!use->user) continue;
            visit_effects(use->user, (EffectVisitor){examine_use, finder, .enters_gates = true});
            if (is_event(use->user)) meet(finder, use->user);
        }
    }

    EACH (watch, finder->watches[counter->id]) {
        if (finder->is_watch_met[watch->id]) continue;
        finder->is_watch_met[watch->id] = true;
        PUSH(finder->arena, finder->trail->watches, watch);
        visit_expression_effects(watch->watched, (EffectVisitor){examine_watch_effect, finder, .enters_gates = true});
    }
}

/* Null if they cannot trail. */
static Trail *trail_around(Finder *finder, Element *activity) {
    finder->is_sound = true;
    finder->trail = NEW(finder->arena, Trail);
    finder->members.count = 0;
    meet(finder, activity);

    for (uint32_t i = 0; i < finder->members.count && finder->is_sound; i++) {
        Element *member = finder->members.items[i];
        if (is_event(member)) examine_event(finder, member);
        else examine_counter(finder, member);
    }
    return finder->is_sound && finder->trail->activities.count <= MOST_IN_A_TRAIL ? finder->trail : nullptr;
}

Trails find_trails(const Net *net, const Uses *uses, Arena *arena) {
    Trails trails = {};
    if (!net->requires_next_event_clock || net->stops.count) return trails;

    Finder finder = {uses,
                     arena,
                     NEW_ARRAY(arena, uint32_t, net->channels.count),
                     NEW_ARRAY(arena, Watches, net->elements.count),
                     NEW_ARRAY(arena, const Trail *, net->elements.count),
                     NEW_ARRAY(arena, bool, net->channels.count)};
    EACH (element, net->elements) visit_effects(element, (EffectVisitor){count_feeder, &finder});
    EACH (channel, net->channels) {
        finder.watch = channel;
        if (!channel->dropped)
            visit_expression_effects(channel->watched, (EffectVisitor){note_watch, &finder, .enters_gates = true});
    }

    EACH (element, net->elements) {
        if (finder.met_in[element->id] || !has_shape_of_trailer(uses, element)) continue;

        Trail *trail = trail_around(&finder, element);
        if (trail) PUSH(arena, trails, trail);
    }
    return trails;
}
