/* Stays. An activity has one timer, set for the first of its tokens to ripen. One that can pause keeps due times on a
 * clock of its own, which lags the net's by the time spent paused. */
#include "engine/lower/lowering.h"

enum { PAUSED, LAG, PAUSED_AT, SINGLE_DUE, PAUSE_WORDS };

/* Seats take room whether they are used or not, which a large net cannot spare in the cache. */
enum { MOST_ELEMENTS_WITH_MANY_SEATS = 2000, FEW_SEATS = 4 };

static uint32_t stay_width(const Plan *plan) { return SCHEDULE_VALUES + plan->store.stored.count; }

/* A schedule is better where delays are all alike or, for want of draws, follow a pattern. The debugger lists it. */
static uint32_t seats_for(const Lowering *lowering, const Element *activity) {
    bool is_random = lowering->draws && activity->delay && !is_constant(activity->delay);
    if (!is_random || lowering->options.plain || lowering->options.trace) return 0;

    uint32_t seats = calendar_size((uint32_t)MIN(element_capacity(activity), MOST_SEATS));
    return seats <= FEW_SEATS || lowering->net->elements.count <= MOST_ELEMENTS_WITH_MANY_SEATS ? seats : 0;
}

void plan_stays(Lowering *lowering, const Element *activity) {
    Emitter *emitter = &lowering->emitter;
    Plan *plan = plan_of(lowering, activity);
    plan->single = element_capacity(activity) <= 1 && !lowering->options.plain;
    uint32_t seats = plan->single ? 0 : seats_for(lowering, activity);

    if (plan->single) plan->stays = new_state(emitter, plan->store.stored.count);
    else if (!seats) plan->stays = NEW_STATE(emitter, Schedule);
    else {
        plan->stays = new_state(emitter, stays_words(seats, stay_width(plan)));
        plan->seating = stays_format(seats, stay_width(plan), element_capacity(activity) > seats);
        calendar_reset(stays_calendar(stays_at(emitter->program->words.items + plan->stays, plan->seating)));
    }

    if (!activity->pause) return;
    plan->pause = new_state(emitter, PAUSE_WORDS);
    emitter->program->words.items[plan->pause + SINGLE_DUE].integer = NEVER;
}

/* One of the instructions on a schedule, or its like on seats. */
static Word emit_on_stays(Emitter *emitter, const Plan *plan, Opcode on_schedule, Word time) {
    if (!plan->seating) return COMPUTE(emitter, on_schedule, (int32_t)stay_width(plan), .a = plan->stays, .b = time);
    return COMPUTE(emitter, on_schedule - DO_SCHEDULE_PUSH + DO_STAYS_PUSH, plan->seating, .a = plan->stays, .b = time);
}

static Word own_time(Emitter *emitter, const Plan *plan) {
    if (!plan->pause) return WORD_NOW;
    Word time = COMPUTE(emitter, DO_MINUS, .a = WORD_NOW, .b = plan->pause + LAG);
    Label running = new_label(emitter);
    emit_jump_if_zero(emitter, plan->pause + PAUSED, running);
    emit_move(emitter, time, plan->pause + PAUSED_AT);
    place_label(emitter, running);
    return time;
}

/* `due` is on the activity's own clock. One that is paused has no timer. */
static void change_timer(Emitter *emitter, const Plan *plan, Opcode change, Word due) {
    Label paused = new_label(emitter);
    if (plan->pause) {
        emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, plan->pause + PAUSED, integer_word(emitter, false), paused);
        due = COMPUTE(emitter, DO_CLAMPED_PLUS, .a = due, .b = plan->pause + LAG);
    }
    EMIT(emitter, change, plan->slot, .a = due);
    place_label(emitter, paused);
}

static void set_timer(Emitter *emitter, const Plan *plan) {
    Word due = plan->single ? plan->pause + SINGLE_DUE
                            : emit_on_stays(emitter, plan, DO_SCHEDULE_FIRST_DUE, own_time(emitter, plan));
    change_timer(emitter, plan, DO_SET_TIMER, due);
}

Word lower_stay_due(Lowering *lowering, const Element *activity) {
    return lower_due(lowering, activity, own_time(&lowering->emitter, plan_of(lowering, activity)));
}

void lower_stay(Lowering *lowering, const Element *activity, Word due) {
    Emitter *emitter = &lowering->emitter;
    const Plan *plan = plan_of(lowering, activity);
    emitter->site = &activity->location;
    emit_add(emitter, count_of(lowering, activity), 1);
    raise_signal(emitter, element_signal(activity, GAIN));
    change_timer(emitter, plan, DO_HASTEN_TIMER, due);

    if (plan->single) {
        save_token(lowering, plan->store.stored, lowering->token, plan->stays, IN_WORDS);
        if (plan->pause) EMIT(emitter, DO_MOVE, .d = plan->pause + SINGLE_DUE, .a = due);
        return;
    }
    Word row = emit_on_stays(emitter, plan, DO_SCHEDULE_PUSH, due);
    save_token(lowering, plan->store.stored, lowering->token, row, SCHEDULE_VALUES);
}

/* A schedule may have asked for the timer only to sort its next rows; then nothing ripens. */
static Token end_first_stay(Lowering *lowering, const Plan *plan) {
    Emitter *emitter = &lowering->emitter;
    if (plan->single) {
        EMIT(emitter, DO_CLEAR_TIMER, plan->slot);
        if (plan->pause) emit_move(emitter, plan->pause + SINGLE_DUE, integer_word(emitter, NEVER));
        return load_token(lowering, plan->store.stored, plan->stays, IN_WORDS);
    }

    Label sorted = new_label(emitter);
    Word row = emit_on_stays(emitter, plan, DO_SCHEDULE_POP, own_time(emitter, plan));
    emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, row, integer_word(emitter, 0), sorted);
    set_timer(emitter, plan);
    EMIT(emitter, DO_EXIT, 0);

    place_label(emitter, sorted);
    Token token = load_token(lowering, plan->store.stored, row, SCHEDULE_VALUES);
    set_timer(emitter, plan);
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
    emit_jump_if(emitter, DO_JUMP_IF_EQUAL, paused, plan->pause + PAUSED, unchanged);
    emit_move(emitter, plan->pause + PAUSED, paused);
    emit_jump_if_zero(emitter, paused, resuming);
    EMIT(emitter, DO_MINUS, .d = plan->pause + PAUSED_AT, .a = WORD_NOW, .b = plan->pause + LAG);
    EMIT(emitter, DO_CLEAR_TIMER, plan->slot);
    emit_jump(emitter, unchanged);

    place_label(emitter, resuming);
    EMIT(emitter, DO_MINUS, .d = plan->pause + LAG, .a = WORD_NOW, .b = plan->pause + PAUSED_AT);
    emitter->site = &activity->location;
    set_timer(emitter, plan);
    place_label(emitter, unchanged);
    end_routine(emitter);
}
