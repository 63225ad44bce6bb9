/* The tests of the firing rule, made to say why they fail. */
#include "engine/lower/lowering.h"
#include "model/walk.h"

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

static void note_token(Lowering *lowering, Token token, Word words) {
    save_token(lowering, all_attributes(lowering->net), token, words, IN_WORDS);
}

static void note_if_taken(void *context, const Expression *node) {
    Lowering *lowering = context;
    if (node->op != OP_TAKEN) return;

    Word *words = &lowering->inquiring->inquiry->taken[arc_from(lowering->firing->event, node->element)];
    if (*words) return;
    *words = new_state(&lowering->emitter, lowering->net->attributes.count);
    note_token(lowering, taken_token(lowering, node->element), *words);
}

void note_tokens(Lowering *lowering, const Firing *firing) {
    if (!lowering->inquiring) return;

    const Element *event = firing->event;
    Inquiry *inquiry = lowering->inquiring->inquiry;
    note_token(lowering, firing->working, inquiry->token);

    inquiry->taken = NEW_ARRAY(lowering->emitter.program->arena, Word, event->from.count);
    const Expression *clauses[] = {event->condition, event->weight, event->rate};
    for (size_t i = 0; i < G_N_ELEMENTS(clauses); i++) visit_nodes(clauses[i], note_if_taken, lowering);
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
    const Plan *plan = plan_of(lowering, phase.event);
    inquiry->is_paused = plan->pause ? plan->pause + PAUSE_HOLDS : 0;
    inquiry->has_timer = plan->timing;

    Inquiring inquiring = {inquiry, COMPUTE(emitter, DO_MOVE, .a = integer_word(emitter, false))};
    Label done = new_label(emitter), faulted = new_label(emitter);

    lowering->inquiring = &inquiring;
    emitter->rescue = faulted;
    lower_phase_test(lowering, phase, done);
    emitter->rescue = 0;
    lowering->inquiring = nullptr;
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
