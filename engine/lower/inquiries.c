/* The tests of the firing rule, made to say why they fail. */
#include "engine/lower/lowering.h"

/* Code that notes a hindrance, and stands after the test. */
typedef struct {
    Label label, then;
    Word found;
} Detour;

typedef struct Inquiring {
    Inquiry *inquiry;
    Word any_found;
    VECTOR(Detour) detours;
} Inquiring;

static void set_word(Emitter *emitter, Word word) {
    EMIT(emitter, DO_MOVE, .d = word, .a = integer_word(emitter, true));
}

Label hindered(Lowering *lowering, Hindrance hindrance, Label then) {
    Emitter *emitter = &lowering->emitter;
    Inquiring *inquiring = lowering->inquiring;
    if (!inquiring) return then;

    hindrance.found = new_state(emitter, 1);
    PUSH(emitter->program->arena, inquiring->inquiry->hindrances, hindrance);
    PUSH(emitter->scratch, inquiring->detours, (Detour){new_label(emitter), then, hindrance.found});
    return LAST(inquiring->detours).label;
}

void leave_if_hindered(Lowering *lowering, Label target) {
    Emitter *emitter = &lowering->emitter;
    if (lowering->inquiring)
        emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, lowering->inquiring->any_found, integer_word(emitter, false), target);
}

void note_working_token(Lowering *lowering, Token token) {
    if (!lowering->inquiring) return;

    Attributes all = {lowering->net->attributes.items, lowering->net->attributes.count, 0};
    save_token(lowering, all, token, lowering->inquiring->inquiry->token, IN_WORDS);
}

void note_shortage(Lowering *lowering, Hindrance hindrance, Word have, Word need) {
    Emitter *emitter = &lowering->emitter;
    hindrance.needed = new_state(emitter, 1);
    EMIT(emitter, DO_MOVE, .d = hindrance.needed, .a = need);

    Label next = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_LESS, have, need, hindered(lowering, hindrance, next));
    place_label(emitter, next);
}

static void lower_phase_test(Lowering *lowering, Phase phase, Label done) {
    if (!takes_tokens(phase)) {
        lower_finish_test(lowering, phase.event, phase.event->to, done);
        return;
    }

    Firing firing = lower_test(lowering, phase.event, done);
    if (phase.event->rate) lower_rate(lowering, &firing, done);
}

static void lower_inquiry(Lowering *lowering, Phase phase, Word token) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_SHARED, DEAF);
    Inquiry *inquiry = &emitter->program->inquiries[2 * phase.event->id + phase.start];
    *inquiry = (Inquiry){.routine = emitter->routine.index, .faulted = new_state(emitter, 1), .token = token};
    Inquiring inquiring = {inquiry, COMPUTE(emitter, DO_MOVE, .a = integer_word(emitter, false))};
    Label done = new_label(emitter), faulted = new_label(emitter);

    lowering->inquiring = &inquiring;
    emitter->rescue = faulted;
    lower_phase_test(lowering, phase, done);
    emitter->rescue = 0;
    lowering->inquiring = NULL;
    emit_jump(emitter, done);

    EACH (detour, inquiring.detours) {
        place_label(emitter, detour.label);
        set_word(emitter, detour.found);
        set_word(emitter, inquiring.any_found);
        emit_jump(emitter, detour.then);
    }
    place_label(emitter, faulted);
    set_word(emitter, inquiry->faulted);
    place_label(emitter, done);
    end_routine(emitter);
}

void lower_inquiries(Lowering *lowering, Elements events) {
    Program *program = lowering->emitter.program;
    program->inquiries = NEW_ARRAY(program->arena, Inquiry, 2 * (size_t)lowering->net->elements.count);
    begin_block(&lowering->emitter);
    Word token = new_state(&lowering->emitter, lowering->net->attributes.count);

    EACH (event, events) {
        lower_inquiry(lowering, putting_phase(event), token);
        if (event->kind == ELEMENT_ACTIVITY) lower_inquiry(lowering, taking_phase(event), token);
    }
}
