/* Continuous registers and the grid. */
#include "engine/lower/lowering.h"

enum { STAGES = 4 };

typedef struct {
    const Element *variable;
    Word start, slopes[STAGES];
} Flow;

static Word scaled_sum(Emitter *emitter, Word base, Word factor, Word term) {
    return COMPUTE(emitter, DO_ADD_REAL, .a = base, .b = COMPUTE(emitter, DO_MULTIPLY_REAL, .a = factor, .b = term));
}

static void lower_step(Lowering *lowering, Flow *flows, uint32_t count, Word since) {
    Emitter *emitter = &lowering->emitter;
    Word ticks = COMPUTE(emitter, DO_MINUS, .a = WORD_NOW, .b = since), two = real_word(emitter, 2);
    Word middle = COMPUTE(emitter, DO_PLUS, .a = since,
                          .b = COMPUTE(emitter, DO_QUOTIENT, .a = ticks, .b = integer_word(emitter, 2)));
    Word whole = COMPUTE(emitter, DO_TIME_TO_REAL, .a = ticks),
         half = COMPUTE(emitter, DO_DIVIDE_REAL, .a = whole, .b = two);
    const Word times[STAGES] = {since, middle, middle, WORD_NOW}, reaches[STAGES - 1] = {half, half, whole};
    for (uint32_t stage = 0; stage < STAGES; stage++) {
        lowering->now = times[stage];
        for (Flow *flow = flows; flow < flows + count; flow++)
            flow->slopes[stage] = emit_snapshot(emitter, lower_value(lowering, flow->variable->flow));
        for (Flow *flow = flows; flow < flows + count && stage + 1 < STAGES; flow++)
            emit_move(emitter, count_of(lowering, flow->variable),
                      scaled_sum(emitter, flow->start, reaches[stage], flow->slopes[stage]));
    }
    Word sixth = COMPUTE(emitter, DO_DIVIDE_REAL, .a = whole, .b = real_word(emitter, 6));
    for (Flow *flow = flows; flow < flows + count; flow++) {
        Word sum =
            scaled_sum(emitter, scaled_sum(emitter, flow->slopes[0], two, flow->slopes[1]), two, flow->slopes[2]);
        sum = COMPUTE(emitter, DO_ADD_REAL, .a = sum, .b = flow->slopes[3]);
        emit_move(emitter, count_of(lowering, flow->variable), scaled_sum(emitter, flow->start, sixth, sum));
    }
}

/* The shared routine that takes all flows up to now by one Runge-Kutta 4 step. */
void lower_integration(Lowering *lowering) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_SHARED, DEAF);
    Word since = new_state(emitter, 1);
    Label done = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_EQUAL, since, WORD_NOW, done);
    VECTOR(Flow) flows = {};
    EACH (variable, lowering->net->elements)
        if (variable->kind == ELEMENT_REGISTER && variable->flow)
            PUSH(emitter->scratch, flows,
                 (Flow){.variable = variable, .start = emit_snapshot(emitter, count_of(lowering, variable))});
    lower_step(lowering, flows.items, flows.count, since);
    lowering->now = WORD_NOW;
    emit_move(emitter, since, WORD_NOW);
    place_label(emitter, done);
    end_routine(emitter);
}

void advance_flows(Lowering *lowering) {
    if (lowering->flow_inputs) EMIT(&lowering->emitter, DO_CALL, 0);
    raise_signal(&lowering->emitter, lowering->flow_signal);
}

/* Goes before every other check of its instant. */
void lower_grid_check(Lowering *lowering) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_CHECK, TO_ALL);
    Word next = new_state(emitter, 1), step = integer_word(emitter, lowering->net->step);
    Label early = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_LESS, WORD_NOW, next, early);
    advance_flows(lowering);
    EMIT(emitter, DO_MINUS, .d = lowering->grid_time, .a = WORD_NOW,
         .b = COMPUTE(emitter, DO_REMAINDER, .a = WORD_NOW, .b = step));
    EMIT(emitter, DO_CLAMPED_PLUS, .d = next, .a = lowering->grid_time, .b = step);
    emit_alarm(emitter, next);
    emit_exit(emitter);
    place_label(emitter, early);
    end_routine(emitter);
}
