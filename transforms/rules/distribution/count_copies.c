/* Replaces identical copies of a state machine by one that has all their tokens.
 *
 * A copy is a set of positions and events with one token, which each of its events takes and puts back. The copies do
 * the same to the rest of the net, nobody tells their tokens apart, and they are read only in sums over all of them. So
 * exchanging two copies changes nothing that can be seen, and the number of tokens in each state is all that matters.
 * With n tokens before it, a `rate` or a contested weight counts n times. An activity keeps a delay for each token.
 *
 * Only the order of events treats copies differently. It is harmless where the copies of an event stand together among
 * those that they can meet: their race (races.h), and the timers that can be due at the same instant. */
#include "analyzer/effects/races.h"
#include "model/inspect.h"
#include "transforms/rules/distribution/copies.h"
#include "transforms/rules/distribution/counts.h"
#include "transforms/rules/rules.h"

typedef struct {
    Rewrite *rewrite;
    const bool *is_anonymous;
    const Races *races;
    const uint32_t *tie_turns; /* by element id: its place in the order of the events whose timers can tie */
    const Family *family;
} Counting;

static Element *member(const Family *family, uint32_t copy, uint32_t role) {
    return family->copies.items[copy].items[role];
}

static uint32_t role_count(const Family *family) { return family->copies.items[0].count; }

static bool is_holder(const Element *element) { return element->kind != ELEMENT_TRANSITION; }

/* ---- State machines ---- */

/* The one position of a copy among the arcs, if they move one token of it; else null. */
static Element *own_position(const Family *family, Arcs arcs) {
    Element *found = nullptr;
    EACH (arc, arcs) {
        if (!is_in_family(family, arc.position)) continue;
        if (found || !moves_one(arcs, arc.position)) return nullptr;
        found = arc.position;
    }
    return found;
}

static bool passes_token_on(const Counting *counting, const Element *event) {
    Rewrite *rewrite = counting->rewrite;
    if (!own_position(counting->family, event->from) || !own_position(counting->family, event->to))
        return decline(rewrite, "`%s` does not pass on one token of its copy", event->name);
    if (event->kind == ELEMENT_TRANSITION && event->delay)
        return decline(rewrite, "`%s` needs a timer for each copy", event->name);
    if (event->kind == ELEMENT_ACTIVITY && activity_can_block(event))
        return decline(rewrite, "`%s` can block", event->name);
    return !event->rate || suits_clock(rewrite, event->rate, counting->family->copies.count);
}

static bool is_state_machine(const Counting *counting, Elements copy) {
    Rewrite *rewrite = counting->rewrite;
    int64_t tokens = 0;
    EACH (element, copy) {
        if (is_event(element) && !passes_token_on(counting, element)) return false;
        if (!counting->is_anonymous[element->id])
            return decline(rewrite, "the tokens in `%s` can be told apart", element->name);
        if (!element_capacity(element) || (is_position(element) && element->key))
            return decline(rewrite, "`%s` has no room, or a key", element->name);
        tokens += MIN(marking_size(&element->initial), 2);
    }
    return tokens == 1 || decline(rewrite, "the copy with `%s` does not have one token", copy.items[0]->name);
}

/* ---- Order ---- */

static bool has_density(const Expression *delay) {
    if (delay->op == OP_TO_TIME || delay->op == OP_DURATION) return has_density(delay->operands[0]);
    if (!is_draw(delay->op) || !is_sure_draw(delay)) return false;

    double first = delay->operands[0]->value.real, last = delay->operands[delay->count - 1]->value.real;
    switch (delay->op) {
    case OP_UNIFORM:
    case OP_TRIANGULAR: return first >= 0 && first < last;
    case OP_EXPONENTIAL:
    case OP_ERLANG:
    case OP_GAMMA:
    case OP_WEIBULL:
    case OP_LOGNORMAL: return last > 0;
    default: return false;
    }
}

static bool can_tie(const Element *event) {
    return event->delay ? !has_density(event->delay) : event->kind == ELEMENT_ACTIVITY;
}

static const uint32_t *number_ties(Rewrite *rewrite) {
    uint32_t *turns = NEW_ARRAY(rewrite->scratch, uint32_t, rewrite->net->elements.count), count = 0;
    Elements events = net_events_in_order(rewrite->net, rewrite->scratch);
    EACH (event, events)
        if (can_tie(event)) turns[event->id] = count++;
    return turns;
}

typedef struct {
    uint32_t first, last;
} Turns;

static Turns with_turn(Turns turns, uint32_t turn) { return (Turns){MIN(turns.first, turn), MAX(turns.last, turn)}; }

static bool stand_together(const Family *family, Turns turns) {
    return turns.last - turns.first + 1 == family->copies.count;
}

static bool ties_are_harmless(const Counting *counting, uint32_t role) {
    const Family *family = counting->family;
    const Element *first = member(family, 0, role);
    Turns turns = {UINT32_MAX, 0};
    EACH (copy, family->copies) turns = with_turn(turns, counting->tie_turns[copy.items[role]->id]);

    return !can_tie(first) || stand_together(family, turns) ||
           decline(counting->rewrite, "the order of the copies decides ties of `%s`", first->name);
}

static bool races_are_harmless(const Counting *counting, uint32_t role) {
    const Family *family = counting->family;
    Element *first = member(family, 0, role);
    if (first->rate) return true;

    Racer model = racer_of(counting->races, taking_phase(first));
    bool are_free = true, are_in_one_race = true;
    Turns turns = {UINT32_MAX, 0};
    EACH (copy, family->copies) {
        Racer racer = racer_of(counting->races, taking_phase(copy.items[role]));
        are_free &= racer.is_free;
        are_in_one_race &= racer.set == model.set;
        turns = with_turn(turns, racer.turn);
    }

    bool is_fair = first->weight ? model.is_among_its_group : stand_together(family, turns);
    return are_free || (are_in_one_race && is_fair) ||
           decline(counting->rewrite, "the order of the copies decides races of `%s`", first->name);
}

/* ---- The change ---- */

static Elements holders_of(Rewrite *rewrite, const Family *family) {
    Elements holders = {};
    EACH (copy, family->copies)
        EACH (element, copy)
            if (is_holder(element)) PUSH(rewrite->scratch, holders, element);
    return holders;
}

static bool can_count(const Counting *counting) {
    const Family *family = counting->family;
    EACH (copy, family->copies)
        if (!is_state_machine(counting, copy)) return false;

    for (uint32_t role = 0; role < role_count(family); role++)
        if (is_event(member(family, 0, role)) &&
            !(ties_are_harmless(counting, role) && races_are_harmless(counting, role)))
            return false;

    Elements readers = readers_of(counting->rewrite, holders_of(counting->rewrite, family));
    EACH (reader, readers)
        if (!reads_only_sums(&counting->rewrite->builder, family, reader))
            return decline(counting->rewrite, "`%s` tells the copies apart", reader ? reader->name : "watch");
    return true;
}

static const Expression *write_as_sum(void *context, const Expression *node) {
    const Counting *counting = context;
    return as_sum_of_counts(&counting->rewrite->builder, counting->family, node);
}

static const Expression *count_in_first_copy(void *context, const Expression *node) {
    const Counting *counting = context;
    const Family *family = counting->family;
    if (node->op != OP_COUNT || !is_in_family(family, node->element)) return node;

    bool is_first = node->element == member(family, 0, role_in_family(family, node->element));
    return is_first ? node : make_int(&counting->rewrite->builder, 0);
}

static void hold_all_tokens(const Counting *counting, uint32_t role) {
    Element *holder = member(counting->family, 0, role);
    int64_t tokens = 0;
    EACH (copy, counting->family->copies) tokens += marking_size(&copy.items[role]->initial);

    set_initial_tokens(counting->rewrite, holder, tokens);
    holder->capacity = nullptr;
    if (!is_position(holder)) return;

    holder->kind = ELEMENT_QUEUE;
    set_roomy(counting->rewrite, holder, false);
}

static void fire_for_all(const Counting *counting, Element *event) {
    Builder *builder = &counting->rewrite->builder;
    const Expression *enabled = make_count(builder, own_position(counting->family, event->from));
    if (event->rate) event->rate = make_binary(builder, OP_MULTIPLY, event->rate, enabled);
    else if (event->weight && !racer_of(counting->races, taking_phase(event)).is_free)
        event->weight = make_binary(builder, OP_MULTIPLY, event->weight, enabled);
}

static void replace_by_counts(Counting *counting) {
    Rewrite *rewrite = counting->rewrite;
    const Family *family = counting->family;
    Elements holders = holders_of(rewrite, family);
    map_readers(rewrite, holders, write_as_sum, counting);
    for (uint32_t copy = 1; copy < family->copies.count; copy++)
        EACH (element, family->copies.items[copy]) rewrite_remove(rewrite, element);
    map_readers(rewrite, holders, count_in_first_copy, counting);

    for (uint32_t role = 0; role < role_count(family); role++) {
        Element *element = member(family, 0, role);
        if (is_holder(element)) hold_all_tokens(counting, role);
        if (is_event(element)) fire_for_all(counting, element);
        rewrite_changed(rewrite, element);
    }
}

bool count_copies(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    /* Few copies share a position among few events, and a copy with many branches has that many at its own. */
    static const uint32_t crowds[] = {2, 3, 4, 8, 16};
    Counting counting = {rewrite};
    decline(rewrite, "the net has no identical copies");

    /* The races are those of the net as it was, so a step ends with the first search that has changed it. */
    for (size_t i = 0; i < G_N_ELEMENTS(crowds) && !rewrite->touched.count; i++) {
        Families families = find_families(rewrite, crowds[i]);
        if (families.count && !counting.races) { /* only saves time */
            counting.is_anonymous = anonymous_holders(rewrite);
            counting.races = races_new(rewrite->net, rewrite->uses, counting.is_anonymous, rewrite->scratch);
            counting.tie_turns = number_ties(rewrite);
        }

        EACH (family, families) {
            counting.family = family;
            if (can_count(&counting)) replace_by_counts(&counting);
        }
    }
    return rewrite->touched.count;
}
