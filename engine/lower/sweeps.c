/* The code for trailers.h: how a stay joins its ring, and the sweep of a trail. */
#include "engine/lower/lowering.h"

enum { STAYS_BETWEEN_SWEEPS = 64 };

void plan_trails(Lowering *lowering) {
    Emitter *emitter = &lowering->emitter;
    if (!lowering->options.trails || lowering->options.plain) return;

    lowering->trails = find_trails(lowering->net, lowering->uses, emitter->scratch);
    EACH (trail, lowering->trails)
        EACH (activity, trail->activities) plan_of(lowering, activity)->trail = trail;

    begin_block(emitter);
    if (lowering->trails.count) emitter->program->sweeping = new_state(emitter, SWEEP_WORDS);
}

bool is_swept(const Lowering *lowering, const Channel *watch) {
    EACH (trail, lowering->trails)
        EACH (own, trail->watches)
            if (own == watch) return true;
    return false;
}

static int32_t row_width(const Plan *plan) { return (int32_t)(DATED_VALUES + plan->store.stored.count); }

void lower_trailing_stay(Lowering *lowering, const Plan *plan, Word due) {
    Emitter *emitter = &lowering->emitter;
    Word row = COMPUTE(emitter, DO_RING_INSERT, row_width(plan), .a = plan->stays, .b = due);
    save_token(lowering, plan->store.stored, lowering->token, row, DATED_VALUES);

    Label later = new_label(emitter);
    Word unswept = plan->stays + DATED_RING_WORDS;
    emit_add(emitter, unswept, 1);
    emit_jump_if(emitter, DO_JUMP_IF_LESS, unswept, integer_word(emitter, STAYS_BETWEEN_SWEEPS), later);
    emit_move(emitter, unswept, integer_word(emitter, 0));
    emit_move(emitter, emitter->program->sweeping + SWEEP_BEFORE, WORD_NOW);
    EMIT(emitter, DO_CALL, (int32_t)plan->trail->sweep);
    place_label(emitter, later);
}

static void finish_first_stay(Lowering *lowering, const Element *activity) {
    Emitter *emitter = &lowering->emitter;
    const Plan *plan = plan_of(lowering, activity);
    Word row = COMPUTE(emitter, DO_RING_FRONT, row_width(plan), .a = plan->stays);
    Firing firing = {.event = activity, .working = load_token(lowering, plan->store.stored, row, DATED_VALUES)};
    EMIT(emitter, DO_RING_DROP_FRONT, .a = plan->stays, .b = integer_word(emitter, 1));

    Label has_room = new_label(emitter);
    lower_room(lowering, &firing, activity->to, has_room);
    place_label(emitter, has_room);
    lower_finish(lowering, &firing);
}

/* Returns the earliest of the times at which the first stays are due, and leaves each in `dues`. */
static Word first_dues(Lowering *lowering, const Trail *trail, Word *dues) {
    Emitter *emitter = &lowering->emitter;
    Word earliest = 0;
    EACH (activity, trail->activities) {
        const Plan *plan = plan_of(lowering, activity);
        *dues = COMPUTE(emitter, DO_RING_FIRST_DUE, row_width(plan), .a = plan->stays);
        earliest = earliest ? COMPUTE(emitter, DO_MIN, .a = earliest, .b = *dues) : *dues;
        dues++;
    }
    return earliest;
}

/* The trail has a clock of its own. Its watches report whenever that is about to move on. */
static void lower_sweep(Lowering *lowering, Trail *trail) {
    Emitter *emitter = &lowering->emitter;
    begin_block(emitter);
    Word clock = lowering->now = new_state(emitter, 1), sweeping = emitter->program->sweeping;
    begin_routine(emitter, ROUTINE_SHARED, DEAF);
    trail->sweep = emitter->routine.index;
    PUSH(emitter->program->arena, emitter->program->sweeps, trail->sweep);

    Label again = new_label(emitter), goes_on = new_label(emitter), done = new_label(emitter), end = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_AT_LEAST, clock, sweeping + SWEEP_BEFORE, end);
    Word now = COMPUTE(emitter, DO_MOVE, .a = WORD_NOW);
    EMIT(emitter, DO_SET_CLOCK, .a = clock);

    place_label(emitter, again);
    Word *dues = NEW_ARRAY(emitter->scratch, Word, trail->activities.count), next = first_dues(lowering, trail, dues);
    emit_jump_if(emitter, DO_JUMP_IF_EQUAL, next, clock, goes_on);
    EACH (watch, trail->watches) lower_watch_entry(lowering, watch);
    emit_jump_if(emitter, DO_JUMP_IF_AT_LEAST, next, sweeping + SWEEP_BEFORE, done);
    EMIT(emitter, DO_MOVE, .d = clock, .a = next);
    EMIT(emitter, DO_SET_CLOCK, .a = next);

    place_label(emitter, goes_on);
    EACH (activity, trail->activities) {
        Label other = new_label(emitter);
        if (activity != LAST(trail->activities)) emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, *dues++, next, other);
        finish_first_stay(lowering, activity);
        emit_jump(emitter, again);
        place_label(emitter, other);
    }

    place_label(emitter, done);
    EMIT(emitter, DO_MAX, .d = sweeping + SWEEP_LATEST, .a = sweeping + SWEEP_LATEST, .b = clock);
    EMIT(emitter, DO_MIN, .d = sweeping + SWEEP_NEXT, .a = sweeping + SWEEP_NEXT, .b = next);
    EMIT(emitter, DO_SET_CLOCK, .a = now);
    place_label(emitter, end);
    end_routine(emitter);
    lowering->now = WORD_NOW;
}

void lower_sweeps(Lowering *lowering) {
    EACH (trail, lowering->trails) lower_sweep(lowering, trail);
}
