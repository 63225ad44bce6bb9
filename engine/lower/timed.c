/* The timers of `after` and `rate` transitions. */
#include "engine/lower/lowering.h"

static void drop_timer(Lowering *lowering, const Element *transition) {
    Emitter *emitter = &lowering->emitter;
    const Plan *plan = plan_of(lowering, transition);
    emit_move(emitter, plan->timing, integer_word(emitter, 0));
    EMIT(emitter, DO_CLEAR_TIMER, plan->slot);
}

/* Goes before every event, so that it sees each break in the transition's enabling. */
void lower_timer_drop(Lowering *lowering, const Element *transition) {
    Emitter *emitter = &lowering->emitter;
    Plan *plan = plan_of(lowering, transition);
    begin_routine(emitter, ROUTINE_CHECK, TO_ALL);
    Label disabled = new_label(emitter), done = new_label(emitter);
    emit_jump_if_zero(emitter, plan->timing, done);
    lower_test(lowering, transition, disabled);
    emit_jump(emitter, done);
    place_label(emitter, disabled);
    drop_timer(lowering, transition);
    /* The check that starts the timer must then set an alarm, or subscribe, for when the condition holds again. */
    bool must_run_to_listen = emitter->alarm >= 0 || emitter->has_subscribed;
    if (must_run_to_listen) {
        raise_signal(emitter, element_signal(transition, OWN));
        emit_exit(emitter);
    }
    place_label(emitter, done);
    plan->drop_check = must_run_to_listen ? emitter->own_signal : 0;
    end_routine(emitter);
}

static void lower_after_start(Lowering *lowering, const Element *transition) {
    Emitter *emitter = &lowering->emitter;
    const Plan *plan = plan_of(lowering, transition);
    begin_routine(emitter, ROUTINE_CHECK, TO_ENABLING);
    emitter->may_subscribe = plan->drop_check; /* or nothing would have it subscribe again after a drop */
    Label done = new_label(emitter);
    listen_to(emitter, element_signal(transition, OWN));
    emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, plan->timing, integer_word(emitter, 0), done);
    Firing firing = lower_test(lowering, transition, done);
    lowering->firing = &firing;
    emitter->hearing = DEAF;
    EMIT(emitter, DO_START_TIMER, plan->slot, .a = lower_due(lowering, transition, WORD_NOW));
    emit_move(emitter, plan->timing, integer_word(emitter, true));
    if (plan->drop_check) {
        raise_signal(emitter, plan->drop_check);
        emit_exit(emitter);
    }
    place_label(emitter, done);
    end_routine(emitter);
}

static void lower_rate_start(Lowering *lowering, const Element *transition) {
    Emitter *emitter = &lowering->emitter;
    const Plan *plan = plan_of(lowering, transition);
    begin_routine(emitter, ROUTINE_CHECK, TO_ALL);
    Label disabled = new_label(emitter), done = new_label(emitter);
    listen_to(emitter, element_signal(transition, OWN));
    Firing firing = lower_test(lowering, transition, disabled);
    Word rate = lower_rate(lowering, &firing, disabled);
    emit_jump_if(emitter, DO_JUMP_IF_SAME_REAL, rate, plan->timing, done);
    emit_move(emitter, plan->timing, rate);
    EMIT(emitter, is_constant(transition->rate) ? DO_START_TIMER : DO_SET_TIMER, plan->slot,
         .a = lower_due_at_rate(lowering, transition, rate));
    emit_jump(emitter, done);
    place_label(emitter, disabled);
    emit_jump_if_zero(emitter, plan->timing, done);
    drop_timer(lowering, transition);
    place_label(emitter, done);
    end_routine(emitter);
}

void lower_timer_start(Lowering *lowering, const Element *transition) {
    if (transition->rate) lower_rate_start(lowering, transition);
    else lower_after_start(lowering, transition);
}

/* The transition is enabled, or it would have no timer; the test is there to find its tokens. */
void lower_timed_firing(Lowering *lowering, const Element *transition) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_ITEM, DEAF);
    Label disabled = new_label(emitter);
    end_timer(lowering, plan_of(lowering, transition));
    emit_move(emitter, plan_of(lowering, transition)->timing, integer_word(emitter, 0));
    Firing firing = lower_test(lowering, transition, disabled);
    lower_effect(lowering, &firing);
    raise_signal(emitter, element_signal(transition, OWN));
    emit_exit(emitter);
    place_label(emitter, disabled);
    end_routine(emitter);
}
