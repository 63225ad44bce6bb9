/* Stays. A single server keeps its token in plain words. Random stays have seats, each with a timer, and all others a
 * schedule, with one timer for the first of them. */
#include "engine/lower/lowering.h"
#include "model/inspect.h"

enum { SINGLE_DUE = PAUSE_WORDS };

enum {
    FEW_SEATS = 4,
    USUAL_SEATS = 31,             /* where nothing tells how many tokens there will be */
    MOST_SEATS = 128,             /* past this a schedule is faster */
    MOST_SEATS_GONE_THROUGH = 15, /* at each pause, or at each tie where those are common */
    MOST_ELEMENTS_WITH_MANY_SEATS = 2000,
};

static uint32_t stay_width(const Plan *plan) {
    return (plan->seats ? STAY_VALUES : SCHEDULE_VALUES) + plan->store.stored.count;
}

/* A position that starts with tokens is taken for a pool or a closed population. 0 if nothing tells. */
static int64_t likely_population(const Element *activity) {
    int64_t population = element_capacity(activity);
    EACH (arc, activity->from)
        if (marking_size(&arc.position->initial))
            population =
                MIN(population, clamped_sum(marking_size(&arc.position->initial), marking_size(&activity->initial)));
    return population == UNLIMITED ? marking_size(&activity->initial) : population;
}

/* A schedule is better where delays are all alike or, for want of draws, follow a pattern. The debugger lists it. */
static uint32_t seats_for(const Lowering *lowering, const Element *activity) {
    const Expression *delay = activity->delay ? settled_branch(activity->delay) : NULL;
    if (!lowering->draws || !delay || is_constant(delay) || lowering->options.plain || lowering->is_listed) return 0;

    int64_t population = likely_population(activity), most = MOST_SEATS;
    if (activity->pause || delay->type == TYPE_INT) most = MOST_SEATS_GONE_THROUGH;
    if (lowering->net->elements.count > MOST_ELEMENTS_WITH_MANY_SEATS) most = FEW_SEATS;
    if (population > most) return 0;
    return (uint32_t)(population ? population : MIN(USUAL_SEATS, most));
}

static void plan_seats(Emitter *emitter, const Element *activity, Plan *plan) {
    bool has_crowd = element_capacity(activity) > plan->seats;
    uint32_t width = stay_width(plan);
    plan->seats += has_crowd;
    plan->format = stays_format(width, has_crowd, activity->pause);
    if (has_crowd) NEW_STATE(emitter, Schedule);
    if (has_crowd) begin_block(emitter);
    plan->stays = new_state(emitter, sizeof(Seating) / sizeof(Value) + (size_t)plan->seats * width);

    Stays stays = stays_at(emitter->program->words.items + plan->stays, NULL, (Calendar){0}, plan->format);
    *stays.seating = (Seating){.free.bits = has_crowd, .first_slot.integer = plan->slot, .seats.bits = plan->seats};
    for (uint32_t seat = 0; seat < plan->seats; seat++) {
        seat_row(stays, seat)[STAY_DUE].integer = NEVER;
        seat_row(stays, seat)[STAY_SERIAL].bits = (seat + 1) % plan->seats;
    }
}

static uint32_t plan_timers(Lowering *lowering, const Element *activity, bool has_siblings_with_seats) {
    Plan *plan = plan_of(lowering, activity);
    bool has_one_server = element_capacity(activity) <= 1 && !lowering->options.plain;
    plan->seats = !has_one_server || has_siblings_with_seats ? seats_for(lowering, activity) : 0;
    plan->single = has_one_server && !plan->seats;
    return plan->seats + (element_capacity(activity) > plan->seats || !plan->seats);
}

static gpointer declaration_key(const Element *element) {
    return GUINT_TO_POINTER(g_direct_hash(element->location.source) ^ element->location.offset);
}

/* A single server takes a seat if others from the same text have some, so that all can share their code. */
void plan_slots(Lowering *lowering, Elements events) {
    g_autoptr(GHashTable) seated = g_hash_table_new(NULL, NULL);
    EACH (event, events)
        if (event->kind == ELEMENT_ACTIVITY && element_capacity(event) > 1 && seats_for(lowering, event))
            g_hash_table_add(seated, declaration_key(event));

    Program *program = lowering->emitter.program;
    int32_t slot = program->arrival_slot + 1;
    EACH (event, events) {
        plan_of(lowering, event)->slot = program->slots[event->id] = slot;
        if (event->kind != ELEMENT_ACTIVITY) slot += is_timed_transition(event);
        else slot += (int32_t)plan_timers(lowering, event, g_hash_table_contains(seated, declaration_key(event)));
    }
    lowering->timer_count = (uint32_t)slot;
}

void end_timer(Lowering *lowering, const Plan *plan) {
    Calendar timers = {.size = calendar_size(lowering->timer_count)};
    if (!has_root(timers)) EMIT(&lowering->emitter, DO_CLEAR_TIMER, plan->slot);
}

void plan_stays(Lowering *lowering, const Element *activity) {
    Emitter *emitter = &lowering->emitter;
    Plan *plan = plan_of(lowering, activity);
    if (activity->pause) {
        plan->pause = new_state(emitter, PAUSE_WORDS + 1);
        emitter->program->words.items[plan->pause + SINGLE_DUE].integer = NEVER;
    }

    if (plan->single) plan->stays = new_state(emitter, plan->store.stored.count);
    else if (plan->seats) plan_seats(emitter, activity, plan);
    else plan->stays = NEW_STATE(emitter, Schedule);
}

static Word own_time(Emitter *emitter, const Plan *plan) {
    if (!plan->pause) return WORD_NOW;
    Word time = COMPUTE(emitter, DO_MINUS, .a = WORD_NOW, .b = plan->pause + PAUSE_LAG);
    Label running = new_label(emitter);
    emit_jump_if_zero(emitter, plan->pause + PAUSE_HOLDS, running);
    emit_move(emitter, time, plan->pause + PAUSE_BEGAN);
    place_label(emitter, running);
    return time;
}

/* `due` is on the activity's own clock. One that is paused has no timer. */
static void change_timer(Emitter *emitter, const Plan *plan, Opcode change, Word due) {
    Label paused = new_label(emitter);
    if (plan->pause) {
        emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, plan->pause + PAUSE_HOLDS, integer_word(emitter, false), paused);
        due = COMPUTE(emitter, DO_CLAMPED_PLUS, .a = due, .b = plan->pause + PAUSE_LAG);
    }
    EMIT(emitter, change, plan->slot, .a = due);
    place_label(emitter, paused);
}

/* Of an activity without seats, whose timer has rung or was dropped. */
static void restart_timer(Emitter *emitter, const Plan *plan) {
    Word due = plan->pause + SINGLE_DUE;
    if (!plan->single) {
        Word time = own_time(emitter, plan);
        due = COMPUTE(emitter, DO_SCHEDULE_FIRST_DUE, (int32_t)stay_width(plan), .a = plan->stays, .b = time);
    }
    change_timer(emitter, plan, DO_HASTEN_TIMER, due);
}

Word lower_stay_due(Lowering *lowering, const Element *activity) {
    return lower_due(lowering, activity, own_time(&lowering->emitter, plan_of(lowering, activity)));
}

void lower_stay(Lowering *lowering, const Element *activity, Word due) {
    Emitter *emitter = &lowering->emitter;
    const Plan *plan = plan_of(lowering, activity);
    Attributes stored = plan->store.stored;
    emitter->site = &activity->location;
    emit_add(emitter, count_of(lowering, activity), 1);
    raise_signal(emitter, element_signal(activity, GAIN));

    if (plan->seats) {
        Word row = COMPUTE(emitter, DO_STAYS_PUSH, plan->format, .a = plan->stays, .b = due, .c = plan->pause);
        save_token(lowering, stored, lowering->token, row, STAY_VALUES);
    } else if (plan->single) {
        save_token(lowering, stored, lowering->token, plan->stays, IN_WORDS);
        if (plan->pause) EMIT(emitter, DO_MOVE, .d = plan->pause + SINGLE_DUE, .a = due);
        change_timer(emitter, plan, DO_START_TIMER, due);
    } else {
        change_timer(emitter, plan, DO_HASTEN_TIMER, due);
        Word row = COMPUTE(emitter, DO_SCHEDULE_PUSH, (int32_t)stay_width(plan), .a = plan->stays, .b = due);
        save_token(lowering, stored, lowering->token, row, SCHEDULE_VALUES);
    }
}

/* A schedule may have asked for the timer only to sort its next rows; then nothing ripens. */
static Token end_first_stay(Lowering *lowering, const Plan *plan) {
    Emitter *emitter = &lowering->emitter;
    if (!plan->seats) end_timer(lowering, plan);
    if (plan->single) {
        if (plan->pause) emit_move(emitter, plan->pause + SINGLE_DUE, integer_word(emitter, NEVER));
        return load_token(lowering, plan->store.stored, plan->stays, IN_WORDS);
    }

    Label ripe = new_label(emitter);
    Word row = plan->seats ? COMPUTE(emitter, DO_STAYS_POP, plan->format, .a = plan->stays, .c = plan->pause)
                           : COMPUTE(emitter, DO_SCHEDULE_POP, (int32_t)stay_width(plan), .a = plan->stays);
    emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, row, integer_word(emitter, 0), ripe);
    if (!plan->seats) restart_timer(emitter, plan);
    EMIT(emitter, DO_EXIT, 0);

    place_label(emitter, ripe);
    Token token = load_token(lowering, plan->store.stored, row, plan->seats ? STAY_VALUES : SCHEDULE_VALUES);
    if (!plan->seats) restart_timer(emitter, plan);
    return token;
}

/* A token ripens when the net is at rest, and its ripening enables nothing but the finish. */
bool finishes_on_ripening(const Lowering *lowering, const Element *activity) {
    return !lowering->options.plain && !activity_can_block(activity);
}

static bool tries_on_ripening(const Lowering *lowering, const Element *activity) {
    return !lowering->options.plain && !activity->until;
}

void lower_ripening(Lowering *lowering, const Element *activity) {
    Emitter *emitter = &lowering->emitter;
    const Plan *plan = plan_of(lowering, activity);
    begin_routine(emitter, ROUTINE_ITEM, DEAF);
    emitter->site = &activity->location;
    Firing firing = {.event = activity, .working = end_first_stay(lowering, plan)};
    bool may_wait = !finishes_on_ripening(lowering, activity);
    Label waits = new_label(emitter);

    /* Nothing else is enabled, so a token that is alone in being ripe can try to leave at once. */
    if (!may_wait || tries_on_ripening(lowering, activity)) {
        if (may_wait) emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, plan->store.header, integer_word(emitter, 0), waits);
        lower_room(lowering, &firing, activity->to, waits);
        lower_finish(lowering, &firing);
        emit_exit(emitter);
    }

    if (may_wait) {
        place_label(emitter, waits);
        store_put(lowering, &plan->store, firing.working, integer_word(emitter, 1));
        emit_exit(emitter);
    }
    end_routine(emitter);
    for (uint32_t seat = 1; seat < plan->seats; seat++) repeat_item(emitter);
}

void lower_finish_check(Lowering *lowering, const Parting *parting) {
    Emitter *emitter = &lowering->emitter;
    const Element *activity = parting->own.event;
    const Plan *plan = plan_of(lowering, activity);
    begin_routine(emitter, ROUTINE_CHECK, TO_ENABLING);
    Label blocked = new_label(emitter), asleep = new_label(emitter);
    listen_to(emitter, element_signal(activity, OWN));
    emit_jump_if_zero(emitter, plan->store.header, blocked);

    Firing firing = {.event = activity};
    firing.working = plan->until ? lower_search(lowering, plan->until, blocked) : store_first(lowering, &plan->store);
    lower_room(lowering, &firing, parting->own.to, blocked);
    emitter->hearing = DEAF;
    if (parting->guard) lower_room(lowering, &firing, activity->to, asleep);

    store_remove(lowering, &plan->store, firing.working);
    lower_finish(lowering, &firing);
    pass_turn(lowering, parting->guard);
    if (element_capacity(activity) <= 1) emit_exit(emitter);
    else {
        CountTests ripe = {new_label(emitter)};
        test_count(emitter, &ripe, plan->store.header, integer_word(emitter, 1));
        lower_exits(lowering, &ripe, DO_EXIT, DO_EXIT_RARELY);
    }
    end_guarded_check(lowering, parting->guard, asleep, blocked);
}

void lower_pause_check(Lowering *lowering, const Element *activity) {
    Emitter *emitter = &lowering->emitter;
    const Plan *plan = plan_of(lowering, activity);
    begin_routine(emitter, ROUTINE_CHECK, TO_ALL);
    Label unchanged = new_label(emitter), resuming = new_label(emitter);
    Word paused = emit_snapshot(emitter, lower_value(lowering, activity->pause));
    emit_jump_if(emitter, DO_JUMP_IF_EQUAL, paused, plan->pause + PAUSE_HOLDS, unchanged);
    emit_move(emitter, plan->pause + PAUSE_HOLDS, paused);
    emit_jump_if_zero(emitter, paused, resuming);
    EMIT(emitter, DO_MINUS, .d = plan->pause + PAUSE_BEGAN, .a = WORD_NOW, .b = plan->pause + PAUSE_LAG);
    if (!plan->seats) EMIT(emitter, DO_CLEAR_TIMER, plan->slot);

    place_label(emitter, resuming);
    EMIT(emitter, DO_MINUS, .d = plan->pause + PAUSE_LAG, .a = WORD_NOW, .b = plan->pause + PAUSE_BEGAN);
    emitter->site = &activity->location;
    if (plan->seats) EMIT(emitter, DO_STAYS_RETIME, plan->format, .a = plan->stays, .c = plan->pause);
    else restart_timer(emitter, plan);
    place_label(emitter, unchanged);
    end_routine(emitter);
}
