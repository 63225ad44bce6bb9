#include "engine/lower/fragments.h"

#include "engine/lower/lowering.h"
#include "model/walk.h"

enum { READS_ANYTHING = READS_STATE | READS_NOW | READS_TOKEN | READS_BLOCKED };

typedef struct {
    const Expression *draw; /* of an exponential, only the value for a mean of 1 */
    const Element *timed;   /* or else the event whose whole delay it is */
} Supplied;

struct Supplier {
    VECTOR(Supplied) wanted;
};

static Word lower_supply(Lowering *lowering, Supplied what) {
    struct Supplier *supplier = lowering->supplier;
    PUSH(lowering->emitter.scratch, supplier->wanted, what);
    return COMPUTE(&lowering->emitter, DO_ASK, (int32_t)supplier->wanted.count - 1);
}

Word lower_supplied_draw(Lowering *lowering, const Expression *draw) {
    if (draw->op != OP_EXPONENTIAL) return lower_supply(lowering, (Supplied){draw});

    Word mean = lower_parameters(lowering, draw)[0], standard = lower_supply(lowering, (Supplied){draw});
    return COMPUTE(&lowering->emitter, DO_MULTIPLY_REAL, .a = mean, .b = standard);
}

/* ---- What is in the way ---- */

static bool has_live_attributes(const Net *net, const AttributeSet *live) {
    EACH (attribute, net->attributes)
        if (has_attribute(live, attribute)) return true;
    return false;
}

static const char *element_obstacle(const Element *element, const Net *net, const AttributeSet *live) {
    if (element->kind == ELEMENT_REGISTER && element->flow) return "has a flow";
    if (is_input(element)) return "gets tokens from outside";
    if (draws_from_copy(element)) return "draws from a copy of a stream";

    bool holds_tokens = is_position(element) || element->kind == ELEMENT_ACTIVITY;
    if (holds_tokens && has_live_attributes(net, live)) return "holds tokens whose attributes matter";

    bool has_own_delay = element->kind == ELEMENT_ACTIVITY && element->delay;
    return has_own_delay && element->delay->traits & READS_ANYTHING ? "has a delay that depends on the state" : nullptr;
}

static const char *find_obstacle(const Net *net, const Uses *uses, Arena *arena) {
    const AttributeSet *live = live_attributes(net, uses, arena);
    EACH (element, net->elements) {
        const char *obstacle = element_obstacle(element, net, &live[element->id]);
        if (obstacle) return arena_printf(arena, "%s `%s` %s", element_keyword(element), element->name, obstacle);
    }
    return nullptr;
}

/* ---- Fragments ---- */

static Fragment begin_fragment(Lowering *lowering) {
    begin_routine(&lowering->emitter, ROUTINE_ITEM, DEAF);
    return (Fragment){.disabled = new_label(&lowering->emitter)};
}

static void end_test(Lowering *lowering, Fragment *fragment, Word result) {
    fragment->tested = lowering->emitter.code.count;
    fragment->result = result;
}

static Fragment end_fragment(Lowering *lowering, Fragment fragment) {
    Emitter *emitter = &lowering->emitter;
    place_label(emitter, fragment.disabled);
    fragment.count = emitter->code.count;
    fragment.code = arena_duplicate(emitter->scratch, emitter->code.items, fragment.count * sizeof(Instruction));
    fragment.labels =
        arena_duplicate(emitter->scratch, emitter->labels.items, emitter->labels.count * sizeof(uint32_t));
    cancel_routine(emitter);
    return fragment;
}

static Fragment lower_taking(Lowering *lowering, const Element *event) {
    Fragment fragment = begin_fragment(lowering);
    Firing firing = lower_test(lowering, event, fragment.disabled);
    lowering->firing = &firing;
    lowering->token_sources = firing.sources;
    end_test(lowering, &fragment, event->rate ? lower_value(lowering, event->rate) : firing.weight);
    lowering->token_sources = (Arcs){};

    lower_effect(lowering, &firing);
    return end_fragment(lowering, fragment);
}

static Fragment lower_finishing(Lowering *lowering, const Element *activity) {
    Fragment fragment = begin_fragment(lowering);
    Firing firing = lower_finish_test(lowering, activity, activity->to, fragment.disabled);
    end_test(lowering, &fragment, 0);

    store_remove(lowering, &plan_of(lowering, activity)->store, firing.working);
    lower_finish(lowering, &firing);
    return end_fragment(lowering, fragment);
}

/* A test that passes if any of them holds. */
static Fragment lower_any(Lowering *lowering, Expressions conditions) {
    Emitter *emitter = &lowering->emitter;
    Fragment fragment = begin_fragment(lowering);
    Label holds = new_label(emitter);
    EACH (condition, conditions) lower_branch(lowering, condition, true, holds);
    emit_jump(emitter, fragment.disabled);
    place_label(emitter, holds);

    end_test(lowering, &fragment, 0);
    return end_fragment(lowering, fragment);
}

static Fragment lower_watched(Lowering *lowering, const Channel *channel) {
    Fragment fragment = begin_fragment(lowering);
    end_test(lowering, &fragment, lower_value(lowering, channel->watched));
    return end_fragment(lowering, fragment);
}

static Word lower_ticks(Lowering *lowering, const Element *event) {
    return lower_due(lowering, event, integer_word(&lowering->emitter, 0));
}

static Fragment lower_delay(Lowering *lowering, const Element *event) {
    Fragment fragment = begin_fragment(lowering);
    unsigned traits = event->delay ? event->delay->traits : 0;
    Firing firing = {};
    if (traits & READS_TOKEN) {
        firing = lower_test(lowering, event, fragment.disabled);
        lowering->firing = &firing;
    }

    bool is_supplied = traits & DRAWS && !(traits & READS_ANYTHING);
    Word ticks = is_supplied ? lower_supply(lowering, (Supplied){.timed = event}) : lower_ticks(lowering, event);
    end_test(lowering, &fragment, ticks);
    lowering->firing = nullptr;
    return end_fragment(lowering, fragment);
}

static EventFragments lower_event(Lowering *lowering, const Element *event) {
    plan_event(lowering, event);
    EventFragments fragments = {event, lower_taking(lowering, event), .rate = lone_rate(event)};
    bool is_activity = event->kind == ELEMENT_ACTIVITY;
    if (fragments.rate == 0 && (event->delay || is_activity)) fragments.delay = lower_delay(lowering, event);
    if (!is_activity) return fragments;

    fragments.finishing = lower_finishing(lowering, event);
    fragments.pause = lower_any(lowering, event->pause ? OPERANDS(event->pause) : (Expressions){});
    fragments.count = count_of(lowering, event);
    fragments.ripe = plan_of(lowering, event)->store.header;
    return fragments;
}

/* ---- The program ---- */

static void plan_state(Lowering *lowering) {
    Emitter *emitter = &lowering->emitter;
    EACH (element, lowering->net->elements) {
        if (element->kind == ELEMENT_REGISTER) plan_register(lowering, element);
        if (!is_position(element) && element->kind != ELEMENT_ACTIVITY) continue;

        Store *store = &plan_of(lowering, element)->store;
        bool is_output = is_position(element) && element->port == PORT_OUTPUT;
        *store =
            (Store){.kind = is_output ? STORE_SINK : STORE_COUNTER, .owner = element, .header = new_state(emitter, 1)};
        Word count = is_position(element) ? store->header : new_state(emitter, 1);
        emitter->program->counts[element->id] = count;
        emitter->program->words.items[count].integer = marking_size(&element->initial);
    }
}

static Word lower_supplied_value(Lowering *lowering, Supplied what) {
    if (!what.draw) return lower_ticks(lowering, what.timed);
    if (what.draw->op == OP_EXPONENTIAL) return lower_standard_exponential(lowering, what.draw->stream);
    return lower_draw(lowering, what.draw);
}

static Supply lower_supplying(Lowering *lowering, Supplied what, Word supplied) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_ITEM, DEAF);
    for (Word i = 0; i < SUPPLY_BATCH; i++) emit_move(emitter, supplied + i, lower_supplied_value(lowering, what));
    Supply supply = {emitter->routine.index, what.draw ? what.draw->type : TYPE_TIME, !what.draw};
    end_routine(emitter);
    return supply;
}

const char *lower_fragments(const Net *net, Arena *arena, Fragments *fragments) {
    const Uses *uses = uses_new(net, arena);
    const char *obstacle = find_obstacle(net, uses, arena);
    if (obstacle) return obstacle;

    struct Supplier supplier = {};
    Lowering lowering = lowering_start(net, (LoweringOptions){.plain = true}, arena);
    Emitter *emitter = &lowering.emitter;
    lowering.uses = uses;
    lowering.supplier = &supplier;
    emitter->tests_singly = true;
    plan_listening(&lowering);
    plan_channels(&lowering);
    plan_streams(&lowering);
    plan_state(&lowering);

    *fragments = (Fragments){emitter->program, .watches = NEW_ARRAY(arena, Fragment, net->channels.count),
                             .supplied = new_state(emitter, SUPPLY_BATCH)};
    Elements events = net_events_in_order(net, arena);
    EACH (event, events) PUSH(arena, fragments->events, lower_event(&lowering, event));
    fragments->stop = lower_any(&lowering, net->stops);
    EACH (channel, net->channels)
        if (channel->watched && !channel->dropped) fragments->watches[channel->id] = lower_watched(&lowering, channel);

    lowering.supplier = nullptr;
    lowering.options.plain = false; /* so that they draw in blocks */
    EACH (what, supplier.wanted)
        PUSH(arena, fragments->supplies, lower_supplying(&lowering, what, fragments->supplied));
    emitter_finish(emitter, false);
    return nullptr;
}
