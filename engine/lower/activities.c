/* Stays: how they start, ripen, finish and pause. */
#include "engine/lower/lowering.h"

void end_timer(Lowering *lowering, const Plan *plan) {
    if (!lowering->emitter.program->layout.items_clear) return;
    if (plan->seats) EMIT(&lowering->emitter, DO_CLEAR_RUNG);
    else EMIT(&lowering->emitter, DO_CLEAR_TIMER, plan->slot);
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
    if (!plan_of(lowering, activity)->stays) return 0;
    if (lowering->options.asks) return lower_plan(lowering, activity);
    return lower_due(lowering, activity, own_time(&lowering->emitter, plan_of(lowering, activity)));
}

void lower_stay(Lowering *lowering, const Element *activity, Word due) {
    Emitter *emitter = &lowering->emitter;
    const Plan *plan = plan_of(lowering, activity);
    Attributes stored = plan->store.stored;
    emitter->site = &activity->location;
    emit_add(emitter, count_of(lowering, activity), 1);
    raise_signal(emitter, element_signal(activity, GAIN));
    if (!plan->stays) return;

    if (lowering->options.asks)
        put_in_list(lowering, (Listing){plan->stays, stored, LIST_OF_STAYS, due}, lowering->token);
    else if (plan->trail) lower_trailing_stay(lowering, plan, due);
    else if (plan->seats) {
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
    end_timer(lowering, plan);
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
    Firing firing = lower_finish_test(lowering, activity, parting->own.to, blocked);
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
