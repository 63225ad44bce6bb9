#include "engine/lower/emit.h"

static Word new_word(Emitter *emitter, WordUse use, Value value) {
    Program *program = emitter->program;
    PUSH(program->arena, program->words, value);
    PUSH(program->arena, program->uses, (uint8_t)use);
    return program->words.count - 1;
}

Word new_state(Emitter *emitter, size_t words) {
    Word first = emitter->program->words.count;
    for (size_t i = 0; i < words; i++) new_word(emitter, WORD_IS_STATE, (Value){0});
    return first;
}

Emitter emitter_start(Program *program, Arena *scratch) {
    Emitter emitter = {.program = program, .scratch = scratch, .site = &program->net->location};
    emitter.constants =
        arena_own(scratch, g_hash_table_new(g_int64_hash, g_int64_equal), (GDestroyNotify)g_hash_table_unref);
    new_state(&emitter, FIRST_FREE_WORD);
    for (size_t i = 0; i < SIGNALS_PER_ELEMENT * (size_t)program->net->elements.count; i++) new_signal(&emitter);
    PUSH(scratch, emitter.raised, (Numbers){0});
    return emitter;
}

Word new_temporary(Emitter *emitter) {
    if (emitter->temporaries_used == emitter->temporaries.count)
        PUSH(emitter->scratch, emitter->temporaries, new_word(emitter, WORD_IS_TEMPORARY, (Value){0}));
    return emitter->temporaries.items[emitter->temporaries_used++];
}

Word integer_word(Emitter *emitter, int64_t integer) {
    const Value *known = g_hash_table_lookup(emitter->constants, &integer);
    if (known) return (Word)known[1].bits;
    Value *pair = NEW_ARRAY(emitter->scratch, Value, 2);
    pair[0].integer = integer;
    pair[1].bits = new_word(emitter, WORD_IS_CONSTANT, pair[0]);
    g_hash_table_add(emitter->constants, pair);
    return (Word)pair[1].bits;
}

Word value_word(Emitter *emitter, Value value) {
    return value.bits ? new_word(emitter, WORD_IS_STATE, value) : integer_word(emitter, 0);
}

Word real_word(Emitter *emitter, double real) { return value_word(emitter, (Value){.real = real}); }

bool is_known(const Emitter *emitter, Word word, int64_t *integer) {
    *integer = emitter->program->words.items[word].integer;
    return emitter->program->uses.items[word] == WORD_IS_CONSTANT;
}

void emit(Emitter *emitter, Instruction instruction) {
    Program *program = emitter->program;
    PUSH(program->arena, program->code, instruction);
    PUSH(program->arena, program->sites, emitter->site);
    emitter->fresh = 0;
}

Word emit_result(Emitter *emitter, Instruction instruction) {
    instruction.d = new_temporary(emitter);
    emit(emitter, instruction);
    return instruction.d;
}

Word emit_arithmetic(Emitter *emitter, Opcode op, Word a, Word b) {
    Value first, second, result;
    if (is_known(emitter, a, &first.integer) && is_known(emitter, b, &second.integer) &&
        !primitive_apply((Primitive)op, first, second, emitter->program->net->resolution, &result))
        return integer_word(emitter, result.integer);
    Word computed = COMPUTE(emitter, op, .a = a, .b = b);
    return emitter->fresh = computed;
}

void emit_move(Emitter *emitter, Word to, Word from) {
    if (from && from == emitter->fresh) LAST(emitter->program->code).d = to;
    else if (to != from) EMIT(emitter, DO_MOVE, .d = to, .a = from);
    emitter->fresh = 0;
}

Word emit_snapshot(Emitter *emitter, Word word) {
    emitter->fresh = 0;
    return emitter->program->uses.items[word] == WORD_IS_STATE ? COMPUTE(emitter, DO_MOVE, .a = word) : word;
}

void emit_add(Emitter *emitter, Word word, int64_t amount) {
    EMIT(emitter, DO_PLUS, .d = word, .a = word, .b = integer_word(emitter, amount));
}

Label new_label(Emitter *emitter) {
    PUSH(emitter->scratch, emitter->labels, 0);
    return emitter->labels.count - 1;
}

void place_label(Emitter *emitter, Label label) {
    emitter->labels.items[label] = emitter->program->code.count;
    emitter->fresh = 0;
}

void emit_jump(Emitter *emitter, Label label) { EMIT(emitter, DO_JUMP, (int32_t)label); }

void emit_jump_if(Emitter *emitter, Opcode test, Word a, Word b, Label label) {
    EMIT(emitter, test, (int32_t)label, .a = a, .b = b);
}

void emit_jump_if_zero(Emitter *emitter, Word word, Label label) {
    emit_jump_if(emitter, DO_JUMP_IF_EQUAL, word, integer_word(emitter, 0), label);
}

Repeat begin_repeat(Emitter *emitter, Word times) {
    int64_t known = 0;
    if (is_known(emitter, times, &known) && known == 1) return (Repeat){0};
    Repeat repeat = {COMPUTE(emitter, DO_MOVE, .a = times), 0, new_label(emitter)};
    repeat.again = new_label(emitter);
    place_label(emitter, repeat.again);
    emit_jump_if_zero(emitter, repeat.left, repeat.done);
    return repeat;
}

void end_repeat(Emitter *emitter, Repeat repeat) {
    if (!repeat.left) return;
    emit_add(emitter, repeat.left, -1);
    emit_jump(emitter, repeat.again);
    place_label(emitter, repeat.done);
}

void begin_routine(Emitter *emitter, RoutineKind kind, Hearing hearing) {
    Program *program = emitter->program;
    emitter->routine = (RoutineName){kind, program->routines[kind].count};
    PUSH(program->arena, program->routines[kind], (Routine){{program->code.count, 0}, {emitter->raised.count, 0}});
    emitter->hearing = hearing;
    emitter->alarm = -1;
    emitter->labels.count = emitter->temporaries_used = 0;
    if (kind > ROUTINE_WATCH) return;
    emitter->own_signal = new_signal(emitter);
    PUSH(emitter->scratch, emitter->listeners.items[emitter->own_signal], emitter->routine);
}

void end_routine(Emitter *emitter) {
    Program *program = emitter->program;
    EMIT(emitter, DO_EXIT, 0);
    Routine *routine = &LAST(program->routines[emitter->routine.kind]);
    routine->code.count = program->code.count - routine->code.first;
    routine->outcomes.count = emitter->raised.count - routine->outcomes.first;
    for (uint32_t i = routine->code.first; i < program->code.count; i++) {
        Instruction *instruction = &program->code.items[i];
        if (is_jump(instruction->op)) instruction->n = (int32_t)emitter->labels.items[instruction->n];
    }
    emitter->raising = (Numbers){0};
    /* A shared routine runs in the middle of others, so it keeps its temporaries to itself. */
    if (emitter->routine.kind == ROUTINE_SHARED) emitter->temporaries.count = 0;
}

void emit_exit(Emitter *emitter) {
    EMIT(emitter, DO_EXIT, (int32_t)emitter->raised.count);
    PUSH(emitter->scratch, emitter->raised, emitter->raising);
    emitter->raising = (Numbers){0};
}

Signal new_signal(Emitter *emitter) {
    PUSH(emitter->scratch, emitter->listeners, (Listeners){0});
    return emitter->listeners.count - 1;
}

void listen_to(Emitter *emitter, Signal signal) {
    Listeners *listeners = &emitter->listeners.items[signal];
    if (emitter->hearing == DEAF) return;
    if (listeners->count && LAST(*listeners).kind == emitter->routine.kind &&
        LAST(*listeners).index == emitter->routine.index)
        return;
    PUSH(emitter->scratch, *listeners, emitter->routine);
}

void listen_to_tokens(Emitter *emitter, const Element *holder) {
    listen_to(emitter, element_signal(holder, GAIN));
    listen_to(emitter, element_signal(holder, LOSS));
}

void listen_for(Emitter *emitter, const Element *holder, Change enabling) {
    if (emitter->hearing == TO_ALL) listen_to_tokens(emitter, holder);
    else listen_to(emitter, element_signal(holder, enabling));
}

void raise_signal(Emitter *emitter, Signal signal) { PUSH(emitter->scratch, emitter->raising, signal); }

/* An alarm is never put off or cancelled: one that rings early only makes its routine look again. */
void emit_alarm(Emitter *emitter, Word due) {
    if (emitter->alarm < 0) {
        emitter->alarm = (int32_t)emitter->alarm_signals.count;
        PUSH(emitter->scratch, emitter->alarm_signals, emitter->own_signal);
    }
    EMIT(emitter, DO_SET_ALARM, emitter->alarm, .a = due);
}
