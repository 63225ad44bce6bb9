#include "engine/lower/jumps.h"

#include "engine/lower/lowering.h"
#include "model/walk.h"

typedef struct {
    Mover mover;
    Lowering *lowering;
    LoweredJumps *jumps;
    VECTOR(const Element *) owners;
    LanError **error;
} Jumper;

/* ---- What cannot be solved ---- */

static void find_clock(void *context, const Expression *node) {
    const Expression **found = context;
    if (!*found && (node->op == OP_NOW || node->op == OP_GRID_TIME)) *found = node;
}

static bool check_timeless(const Expression *clock, const char *reader, LanError **error) {
    return !clock || fail(error, clock->location,
                          "this is no Markovian net, because %s reads the clock\n"
                          "leave out what depends on that with the option `keep`, or simulate the net with `run`",
                          reader);
}

static void note_copy(void *context, const Effect *effect) {
    *(bool *)context |= effect->subject == OF_STREAM && stream_copy_number(effect->stream);
}

bool draws_from_copy(const Element *element) {
    bool is_so = false;
    visit_effects(element, (EffectVisitor){note_copy, &is_so});
    return is_so;
}

static bool check_net(const Net *net, Arena *arena, LanError **error) {
    const Expression *clock = nullptr;
    const Uses *uses = uses_new(net, arena);
    EACH (element, net->elements) {
        if (element->kind == ELEMENT_REGISTER && element->flow)
            return fail(error, element->location, "this is no Markovian net, because register `%s` has a flow",
                        element->name);
        if (is_input(element) && use_count(uses, element, USE_TAKES))
            return fail(error, element->location,
                        "this is no Markovian net, because tokens come into input `%s` from outside\n"
                        "feed it by a transition with a `rate`",
                        element->name);

        if (draws_from_copy(element))
            return fail(error, element->location,
                        "this is no Markovian net, because `%s` draws from a copy of a stream", element->name);

        visit_element_nodes(element, find_clock, &clock);
        if (clock)
            return check_timeless(clock, arena_printf(arena, "%s `%s`", element_keyword(element), element->name),
                                  error);
    }

    EACH (channel, net->channels) {
        visit_nodes(channel->watched, find_clock, &clock);
        if (clock) return check_timeless(clock, arena_printf(arena, "watch `%s`", channel->name), error);
    }
    EACH (stop, net->stops) visit_nodes(stop, find_clock, &clock);
    return check_timeless(clock, "a `stop`", error);
}

static void check_draws(const Jumper *jumper, const Element *event) {
    const Expression *draw = jumper->lowering->unfit;
    if (!draw) return;

    fail(jumper->error, draw->location,
         "this is no Markovian net, because %s `%s` draws from `%s` here\n"
         "a delay must be made of `exponential` or `erlang` times, and any other draw must be discrete",
         element_keyword(event), event->name, operator_facts(draw->op)->spelling);
}

/* ---- The state ---- */

static Word new_cells(Jumper *jumper, const Element *owner, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) PUSH(jumper->mover.arena, jumper->owners, owner);
    return new_state(&jumper->lowering->emitter, count);
}

double lone_rate(const Element *event) {
    const Expression *delay = event->delay;
    bool is_lone = delay && delay->op == OP_EXPONENTIAL && is_constant(delay->operands[0]);
    double rate = is_lone ? 1 / delay->operands[0]->value.real : 0;
    return isfinite(rate) && rate > 0 ? rate : 0;
}

static void plan_counts(Jumper *jumper, const Element *holder, const AttributeSet *live) {
    Lowering *lowering = jumper->lowering;
    Store *store = &plan_of(lowering, holder)->store;
    *store = (Store){.owner = holder, .header = new_cells(jumper, holder, 1)};
    EACH (attribute, lowering->net->attributes)
        if (has_attribute(live, attribute)) PUSH(lowering->emitter.scratch, store->stored, attribute);

    store->kind = store->stored.count ? STORE_LIST : STORE_COUNTER;
    lowering->emitter.program->counts[holder->id] = is_position(holder) ? store->header : new_cells(jumper, holder, 1);
}

static void plan_other_cells(Jumper *jumper, const Element *element) {
    Lowering *lowering = jumper->lowering;
    Plan *plan = plan_of(lowering, element);
    bool has_list = plan->store.kind == STORE_LIST;
    if (has_list) plan->store.list = new_cells(jumper, element, 1);
    if (element->kind == ELEMENT_ACTIVITY && (has_list || lone_rate(element) == 0))
        plan->stays = new_cells(jumper, element, 1);
    if (element->kind == ELEMENT_TRANSITION && element->delay && lone_rate(element) == 0)
        plan->timing = new_cells(jumper, element, 1);

    if (element->kind != ELEMENT_REGISTER) return;
    for (uint32_t i = 0; i < MAX(element->length, 1); i++) PUSH(jumper->mover.arena, jumper->owners, element);
    plan_register(lowering, element);
}

static void plan_state(Jumper *jumper) {
    Lowering *lowering = jumper->lowering;
    Emitter *emitter = &lowering->emitter;
    LoweredJumps *jumps = jumper->jumps;
    const Net *net = lowering->net;
    const AttributeSet *live = live_attributes(net, lowering->uses, emitter->scratch);

    jumper->mover.words.marking = emitter->program->words.count;
    EACH (element, net->elements)
        if (is_position(element) || element->kind == ELEMENT_ACTIVITY) plan_counts(jumper, element, &live[element->id]);
    jumps->counts = jumper->mover.places = jumper->owners.count;
    EACH (element, net->elements) plan_other_cells(jumper, element);
    jumps->cells = jumper->owners.count;
    jumps->owners = jumper->owners.items;

    lowering->begun = new_state(emitter, 1);
    jumps->ripening = new_state(emitter, net->attributes.count);
    jumps->truth = new_state(emitter, 1);
    jumps->watched = new_state(emitter, net->channels.count);
}

/* ---- Routines ---- */

static uint32_t begin_item(Lowering *lowering) {
    begin_routine(&lowering->emitter, ROUTINE_ITEM, DEAF);
    return lowering->emitter.routine.index;
}

static uint32_t lower_truth(Jumper *jumper, Expressions alternatives) {
    Lowering *lowering = jumper->lowering;
    Emitter *emitter = &lowering->emitter;
    uint32_t routine = begin_item(lowering);
    Label holds = new_label(emitter);
    emit_move(emitter, jumper->jumps->truth, integer_word(emitter, true));
    EACH (condition, alternatives) lower_branch(lowering, condition, true, holds);

    emit_move(emitter, jumper->jumps->truth, integer_word(emitter, false));
    place_label(emitter, holds);
    end_routine(emitter);
    return routine;
}

static uint32_t lower_watches(Jumper *jumper) {
    Lowering *lowering = jumper->lowering;
    uint32_t routine = begin_item(lowering);
    EACH (channel, lowering->net->channels)
        if (channel->watched)
            emit_move(&lowering->emitter, jumper->jumps->watched + channel->id, lower_real(lowering, channel->watched));
    end_routine(&lowering->emitter);
    return routine;
}

static uint32_t lower_timer(Lowering *lowering, const Element *transition) {
    uint32_t routine = begin_item(lowering);
    Label disabled = new_label(&lowering->emitter);
    Firing firing = lower_test(lowering, transition, disabled);
    lowering->firing = &firing;
    emit_move(&lowering->emitter, plan_of(lowering, transition)->timing, lower_plan(lowering, transition));

    place_label(&lowering->emitter, disabled);
    end_routine(&lowering->emitter);
    return routine;
}

static uint32_t lower_ripening_item(Jumper *jumper, const Element *activity) {
    Lowering *lowering = jumper->lowering;
    const Store *store = &plan_of(lowering, activity)->store;
    uint32_t routine = begin_item(lowering);
    store_put(lowering, store, load_token(lowering, store->stored, jumper->jumps->ripening, IN_WORDS),
              integer_word(&lowering->emitter, 1));
    end_routine(&lowering->emitter);
    return routine;
}

static void note_fork(void *context, const Expression *node) {
    *(bool *)context |= is_draw(node->op) && node->type != TYPE_REAL;
}

static void note_forking_statement(void *context, Statement *statement) { visit_reads(statement, note_fork, context); }

static void lower_phase(Jumper *jumper, LoweredEvent *lowered, Phase phase) {
    Block block = *phase_block(phase);
    bool *is_constant_block = &lowered->omits_statements[phase.start];
    *is_constant_block = true;
    EACH (statement, block) *is_constant_block &= statement.kind == STATEMENT_OBSERVE && is_constant(statement.value);
    visit_block(block, note_forking_statement, &lowered->may_fork[phase.start]);

    jumper->lowering->omits_statements = *is_constant_block;
    lower_move(&jumper->mover, takes_tokens(phase) ? &lowered->taking : &lowered->finishing, phase);
}

static LoweredEvent lower_event(Jumper *jumper, Element *event) {
    Lowering *lowering = jumper->lowering;
    const Plan *plan = plan_of(lowering, event);
    LoweredEvent lowered = {event, .plan = plan->timing, .stays = plan->stays};
    if (!lowered.plan && !lowered.stays) lowered.rate = lone_rate(event);
    visit_nodes(event->delay, note_fork, &lowered.may_fork[true]);

    plan_event(lowering, event);
    lower_phase(jumper, &lowered, taking_phase(event));
    if (lowered.plan) lowered.routine = lower_timer(lowering, event);
    if (event->kind == ELEMENT_TRANSITION) return lowered;

    lowered.count = count_of(lowering, event);
    lowered.ripe = plan->store.header;
    lowered.width = RUN_VALUES + plan->store.stored.count;
    lower_phase(jumper, &lowered, putting_phase(event));
    lowered.routine = lower_ripening_item(jumper, event);
    if (event->pause) lowered.pause_routine = lower_truth(jumper, OPERANDS(event->pause));
    return lowered;
}

bool lower_jumps(const Net *net, Arena *arena, LoweredJumps *jumps, LanError **error) {
    if (!check_net(net, arena, error)) return false;

    Arena *scratch = arena_new();
    Jumper jumper = {mover_start(net, (LoweringOptions){.plain = true, .asks = true}, arena, scratch),
                     &jumper.mover.lowering, jumps, .error = error};
    Elements events = net_events_in_order(net, scratch);
    *jumps = (LoweredJumps){};
    jumper.lowering->uses = uses_new(net, scratch);
    plan_state(&jumper);

    EACH (event, events) {
        PUSH(arena, jumps->events, lower_event(&jumper, event));
        check_draws(&jumper, event);
    }
    jumps->stop_routine = lower_truth(&jumper, net->stops);
    jumps->watch_routine = lower_watches(&jumper);
    lower_beginning(jumper.lowering, events);

    jumps->words = jumper.mover.words;
    emitter_finish(&jumper.lowering->emitter, false);
    arena_release(scratch);
    return !*error;
}
