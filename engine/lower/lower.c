/* Lowers a whole net. The order in which the checks are lowered here is the order of the steps of a run. */
#include "analyzer/effects/continuous.h"
#include "engine/lower/lowering.h"
#include "model/walk.h"

void plan_register(Lowering *lowering, const Element *variable) {
    Program *program = lowering->emitter.program;
    uint32_t cells = MAX(variable->length, 1);
    Word first = program->counts[variable->id] = new_state(&lowering->emitter, cells);
    for (uint32_t i = 0; i < cells; i++)
        program->words.items[first + i] = variable->values.items[i % variable->values.count]->value;
}

static bool looks_at_tokens(const Expression *condition) { return condition && condition->traits & READS_TOKEN; }

/* By element id: whether tokens are picked from the middle of its store. */
static bool *searched_stores(const Net *net, Arena *arena) {
    bool *searched = NEW_ARRAY(arena, bool, net->elements.count);
    EACH (event, net->elements) {
        if (!is_event(event)) continue;
        searched[event->id] = looks_at_tokens(event->until) && element_capacity(event) > 1;
        EACH (arc, event->from)
            searched[arc.position->id] |=
                event->match || (looks_at_tokens(arc.where) && element_capacity(arc.position) > 1);
    }
    return searched;
}

static void note_holdings(Lowering *lowering, const Element *holder) {
    Program *program = lowering->emitter.program;
    const Plan *plan = plan_of(lowering, holder);
    const Store *store = &plan->store;
    Holding holding = {HOLDING_WORDS, holder, store->header, store->header + (store->kind == STORE_CELL),
                       store->stored};
    if (store->kind == STORE_RING) holding.kind = HOLDING_RING;
    if (store->kind == STORE_INDEX) holding.kind = HOLDING_INDEX;
    if (store->kind == STORE_SINK) holding.stored = (Attributes){};

    UNSHARE(program->arena, holding.stored);
    PUSH(program->arena, program->holdings, holding);
    if (holder->kind != ELEMENT_ACTIVITY) return;
    PUSH(program->arena, program->holdings,
         (Holding){plan->single ? HOLDING_WORDS : HOLDING_SCHEDULE, holder,
                   plan->single ? count_of(lowering, holder) : plan->stays, plan->stays, holding.stored});
}

static void plan_storage(Lowering *lowering) {
    Emitter *emitter = &lowering->emitter;
    Program *program = emitter->program;
    const Net *net = lowering->net;
    bool everything = lowering->options.plain || lowering->options.trace;
    const AttributeSet *live = everything ? nullptr : live_attributes(net, lowering->uses, emitter->scratch);
    const bool *searched = searched_stores(net, emitter->scratch);
    EACH (element, net->elements) {
        const Plan *plan = plan_of(lowering, element);
        begin_block(emitter);
        if (element->kind == ELEMENT_REGISTER) plan_register(lowering, element);
        if (!is_position(element) && element->kind != ELEMENT_ACTIVITY) continue;
        plan_store(lowering, element, live ? &live[element->id] : nullptr, searched[element->id]);
        program->counts[element->id] = is_position(element) ? plan->store.header : new_state(emitter, 1);
        if (!is_position(element)) plan_stays(lowering, element);
        if (lowering->is_listed) note_holdings(lowering, element);
    }
}

void plan_event(Lowering *lowering, const Element *event) {
    Emitter *emitter = &lowering->emitter;
    Plan *plan = plan_of(lowering, event);
    begin_block(emitter);
    if (is_timed_transition(event) && !lowering->options.asks) plan->timing = new_state(emitter, 1);
    if (event->until) plan->until = plan_search(lowering, &plan->store, event->until);
    if (event->match && !lowering->options.plain) plan->matching = plan_matching(lowering, event);

    for (uint32_t i = 0; i < event->from.count; i++) {
        const Arc *arc = &event->from.items[i];
        if (!arc->where) continue;
        if (!plan->searches) plan->searches = NEW_ARRAY(emitter->scratch, Search *, event->from.count);
        plan->searches[i] = plan_search(lowering, &plan_of(lowering, arc->position)->store, arc->where);
    }
}

/* A check that does its work only at the start of a run. Every routine is waiting then, so it need wake none. Returns
 * the label of its end. */
static Label begin_setting_up(Lowering *lowering) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_CHECK, DEAF);
    Label done = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, lowering->begun, integer_word(emitter, false), done);
    return done;
}

static void add_initial_tokens(Lowering *lowering, const Element *holder, InitialToken fields, int64_t copies) {
    Emitter *emitter = &lowering->emitter;
    Label done = begin_setting_up(lowering);
    lowering->token = blank_token(lowering);
    EACH (field, fields) lowering->token.values[field.attribute->index] = value_word(emitter, field.value->value);
    if (is_position(holder))
        store_put(lowering, &plan_of(lowering, holder)->store, lowering->token, integer_word(emitter, copies));
    else {
        Repeat repeat = begin_repeat(emitter, integer_word(emitter, copies));
        lower_stay(lowering, holder, lower_stay_due(lowering, holder));
        end_repeat(emitter, repeat);
    }
    place_label(emitter, done);
    end_routine(emitter);
}

static void add_marking(Lowering *lowering, const Element *holder) {
    int64_t size = marking_size(&holder->initial);
    const Store *store = &plan_of(lowering, holder)->store;
    if (!size) return;
    if (is_position(holder) && store->kind == STORE_COUNTER && !holder->key)
        lowering->emitter.program->words.items[store->header].integer = size;
    else if (holder->initial.count) add_initial_tokens(lowering, holder, (InitialToken){}, size);
    else
        EACH (token, holder->initial.tokens) add_initial_tokens(lowering, holder, token, 1);
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(Element *const *)a)->name, (*(Element *const *)b)->name);
}

/* Positions have no order, so those whose keys could tell one are filled last, by name. */
static void add_initial_positions(Lowering *lowering) {
    Elements last = {};
    EACH (position, lowering->net->elements) {
        if (!is_position(position)) continue;
        if (position->key && position->key->traits & READS_STATE) PUSH(lowering->emitter.scratch, last, position);
        else add_marking(lowering, position);
    }
    if (last.count) qsort(last.items, last.count, sizeof(Element *), compare_names);
    EACH (position, last) add_marking(lowering, position);
}

static void await_arrival(Emitter *emitter) {
    EMIT(emitter, DO_SET_TIMER, emitter->program->arrival_slot,
         .a = COMPUTE(emitter, DO_LOAD, ARRIVAL_TIME, .a = WORD_ARRIVAL));
}

void lower_beginning(Lowering *lowering, Elements events) {
    Emitter *emitter = &lowering->emitter;
    add_initial_positions(lowering);
    EACH (event, events) add_marking(lowering, event);
    Label done = begin_setting_up(lowering);
    emitter->program->last_setup = emitter->routine.index;
    emit_move(emitter, lowering->begun, integer_word(emitter, true));
    if (emitter->program->arrival_slot >= 0) await_arrival(emitter);
    place_label(emitter, done);
    end_routine(emitter);
}

static void lower_arrival(Lowering *lowering) {
    Emitter *emitter = &lowering->emitter;
    const Net *net = lowering->net;
    begin_routine(emitter, ROUTINE_ITEM, DEAF);
    Word target = COMPUTE(emitter, DO_LOAD, ARRIVAL_INPUT, .a = WORD_ARRIVAL);
    lowering->token = load_token(lowering, all_attributes(net), WORD_ARRIVAL, ARRIVAL_ATTRIBUTES);
    EMIT(emitter, DO_NEXT_ROW, (int32_t)(ARRIVAL_ATTRIBUTES + net->attributes.count), .d = WORD_ARRIVAL,
         .a = WORD_ARRIVAL);
    await_arrival(emitter);
    EACH (input, net->elements) {
        if (!is_input(input)) continue;
        Label other = new_label(emitter);
        emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, target, integer_word(emitter, input->id), other);
        if (lowering->flow_inputs && lowering->flow_inputs[input->id]) advance_flows(lowering);
        put_token(lowering, input, integer_word(emitter, 1));
        emit_exit(emitter);
        place_label(emitter, other);
    }
    end_routine(emitter);
}

static void lower_stop(Lowering *lowering, const Expression *condition) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_CHECK, TO_ALL);
    Label going = new_label(emitter);
    lower_branch(lowering, condition, false, going);
    EMIT(emitter, DO_FAIL, FAULT_STOP);
    place_label(emitter, going);
    end_routine(emitter);
}

static void note_grid(void *context, const Effect *effect) { *(bool *)context |= effect->subject == OF_GRID; }

static bool needs_grid(const Net *net) {
    bool needed = net_has_flows(net);
    if (!net->step) return false;

    EACH (element, net->elements) visit_effects(element, (EffectVisitor){note_grid, &needed});
    visit_net_effects(net, (EffectVisitor){note_grid, &needed});
    return needed;
}

static void lower_checks(Lowering *lowering, Elements events) {
    lower_beginning(lowering, events);
    if (needs_grid(lowering->net)) lower_grid_check(lowering);
    plan_selectors(lowering, events);
    lower_deliveries(lowering, events);
    EACH (event, events)
        if (is_timed_transition(event) && event->delay) lower_timer_drop(lowering, event);
    lower_untimed_checks(lowering, events);
    /* The net is at rest when these run. */
    EACH (stop, lowering->net->stops) lower_stop(lowering, stop);
    EACH (event, events)
        if (is_timed_transition(event) && event->delay) lower_timer_start(lowering, event);
    EACH (event, events) {
        if (event->rate) lower_timer_start(lowering, event);
        if (event->pause) lower_pause_check(lowering, event);
    }
}

static void lower_routines(Lowering *lowering, Elements events) {
    if (lowering->flow_inputs) lower_integration(lowering);
    lower_sweeps(lowering);
    lower_checks(lowering, events);
    EACH (channel, lowering->net->channels)
        if (channel->watched && !channel->dropped && !is_swept(lowering, channel)) lower_watch(lowering, channel);
    if (lowering->emitter.program->arrival_slot >= 0) lower_arrival(lowering);
    EACH (event, events) {
        if (plan_of(lowering, event)->trail) continue;
        if (event->kind == ELEMENT_ACTIVITY) lower_ripening(lowering, event);
        else if (is_timed_transition(event)) lower_timed_firing(lowering, event);
    }
    if (lowering->options.checking && lowering->options.trace) lower_inquiries(lowering, events);
    lower_selectors(lowering);
}

Lowering lowering_start(const Net *net, LoweringOptions options, Arena *scratch) {
    Arena *arena = arena_new();
    Program *program = NEW(arena, Program);
    *program = (Program){.arena = arena,
                         .net = net,
                         .counts = NEW_ARRAY(arena, Word, net->elements.count),
                         .slots = NEW_ARRAY(arena, int32_t, net->elements.count),
                         .arrival_slot = net_has_inputs(net) && !options.asks ? 0 : -1};
    return (Lowering){.emitter = emitter_start(program, scratch),
                      .net = net,
                      .options = options,
                      .omits_statements = options.counts_only,
                      .plans = NEW_ARRAY(scratch, Plan, net->elements.count),
                      .streams = arena_name_table(scratch),
                      .locals = arena_pointer_table(scratch),
                      .tables = arena_pointer_table(scratch),
                      .mean_times = arena_pointer_table(scratch),
                      .now = WORD_NOW};
}

Program *program_lower(const Net *net, LoweringOptions options) {
    Arena *scratch = arena_new();
    Lowering lowering = lowering_start(net, options, scratch);
    lowering.uses = uses_new(net, scratch);
    lowering.flow_inputs = flow_inputs(net, scratch);
    begin_block(&lowering.emitter);
    lowering.grid_time = new_state(&lowering.emitter, 1);
    lowering.begun = new_state(&lowering.emitter, 1);
    lowering.flow_signal = new_signal(&lowering.emitter);

    Elements events = net_events_in_order(net, scratch);
    plan_listening(&lowering);
    plan_channels(&lowering);
    plan_marks(&lowering);
    plan_streams(&lowering);
    lowering.draws = g_hash_table_size(lowering.streams) > 0;
    lowering.is_listed = options.checking && (options.trace || !lowering.draws);
    plan_trails(&lowering);
    plan_slots(&lowering, events);
    plan_storage(&lowering);
    EACH (event, events) plan_event(&lowering, event);

    lower_routines(&lowering, events);
    emitter_finish(&lowering.emitter, options.plain);
    arena_release(scratch);
    return lowering.emitter.program;
}

void program_free(Program *program) {
    if (program) arena_release(program->arena);
}
