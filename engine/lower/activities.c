/* Stays. An activity has one timer, set for the first of its tokens to ripen. One that can pause keeps due times on a
 * clock of its own, which lags the net's by the time spent paused. */
#include "engine/lower/lowering.h"

enum { PAUSED, LAG, PAUSED_AT, PAUSE_WORDS };

static int32_t stay_width(const Plan *plan) { return SCHEDULE_VALUES + (int32_t)plan->store.stored.count; }

void plan_stays(Lowering *lowering, const Element *activity) {
    Emitter *emitter = &lowering->emitter;
    Plan *plan = plan_of(lowering, activity);
    plan->single = element_capacity(activity) <= 1 && !activity->pause && !lowering->options.plain;
    plan->stays = plan->single ? new_state(emitter, plan->store.stored.count) : NEW_STATE(emitter, Schedule);
    if (activity->pause) plan->pause = new_state(emitter, PAUSE_WORDS);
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

static void set_timer(Emitter *emitter, const Plan *plan) {
    Word time = own_time(emitter, plan),
         due = COMPUTE(emitter, DO_SCHEDULE_FIRST_DUE, stay_width(plan), .a = plan->stays, .b = time);
    if (plan->pause) {
        Label running = new_label(emitter);
        EMIT(emitter, DO_CLAMPED_PLUS, .d = due, .a = due, .b = plan->pause + LAG);
        emit_jump_if_zero(emitter, plan->pause + PAUSED, running);
        emit_move(emitter, due, integer_word(emitter, NEVER));
        place_label(emitter, running);
    }
    EMIT(emitter, DO_SET_TIMER, plan->slot, .a = due);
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
    if (plan->single) {
        save_token(lowering, plan->store.stored, lowering->token, plan->stays, IN_WORDS);
        EMIT(emitter, DO_SET_TIMER, plan->slot, .a = due);
        return;
    }
    Word row = COMPUTE(emitter, DO_SCHEDULE_PUSH, stay_width(plan), .a = plan->stays, .b = due);
    save_token(lowering, plan->store.stored, lowering->token, row, SCHEDULE_VALUES);
    set_timer(emitter, plan);
}

/* A schedule may have asked for the timer only to sort its next rows; then nothing ripens. */
static Token end_first_stay(Lowering *lowering, const Plan *plan) {
    Emitter *emitter = &lowering->emitter;
    if (plan->single) {
        EMIT(emitter, DO_SET_TIMER, plan->slot, .a = integer_word(emitter, NEVER));
        return load_token(lowering, plan->store.stored, plan->stays, IN_WORDS);
    }
    Label sorted = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, plan->stays, integer_word(emitter, 0), sorted);
    set_timer(emitter, plan);
    EMIT(emitter, DO_EXIT, 0);
    place_label(emitter, sorted);
    Token token = load_token(lowering, plan->store.stored,
                             COMPUTE(emitter, DO_RING_FRONT, stay_width(plan), .a = plan->stays), SCHEDULE_VALUES);
    EMIT(emitter, DO_RING_DROP_FRONT, .a = plan->stays, .b = integer_word(emitter, 1));
    set_timer(emitter, plan);
    return token;
}

/* A token ripens when the net is at rest, and its ripening enables nothing but the finish. */
bool finishes_on_ripening(const Lowering *lowering, const Element *activity) {
    return !lowering->options.plain && !activity_can_block(activity);
}

void lower_ripening(Lowering *lowering, const Element *activity) {
    Emitter *emitter = &lowering->emitter;
    const Plan *plan = plan_of(lowering, activity);
    begin_routine(emitter, ROUTINE_ITEM, DEAF);
    emitter->site = &activity->location;
    Firing firing = {.event = activity, .working = end_first_stay(lowering, plan)};
    if (finishes_on_ripening(lowering, activity)) {
        lower_room(lowering, &firing, 0);
        lower_finish(lowering, &firing);
    } else store_put(lowering, &plan->store, firing.working, integer_word(emitter, 1));
    emit_exit(emitter);
    end_routine(emitter);
}

void lower_finish_check(Lowering *lowering, const Element *activity) {
    Emitter *emitter = &lowering->emitter;
    const Plan *plan = plan_of(lowering, activity);
    begin_routine(emitter, ROUTINE_CHECK, TO_ENABLING);
    Label blocked = new_label(emitter);
    listen_to(emitter, element_signal(activity, OWN));
    emit_jump_if_zero(emitter, plan->store.header, blocked);
    Firing firing = {.event = activity};
    firing.working = plan->until ? lower_search(lowering, plan->until, blocked) : store_first(lowering, &plan->store);
    lower_room(lowering, &firing, blocked);
    emitter->hearing = DEAF;
    store_remove(lowering, &plan->store, firing.working);
    lower_finish(lowering, &firing);
    if (element_capacity(activity) > 1) raise_signal(emitter, emitter->own_signal);
    emit_exit(emitter);
    place_label(emitter, blocked);
    end_routine(emitter);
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
    place_label(emitter, resuming);
    EMIT(emitter, DO_MINUS, .d = plan->pause + LAG, .a = WORD_NOW, .b = plan->pause + PAUSED_AT);
    emitter->site = &activity->location;
    set_timer(emitter, plan);
    place_label(emitter, unchanged);
    end_routine(emitter);
}
