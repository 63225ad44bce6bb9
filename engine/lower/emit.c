#include "engine/lower/emit.h"

static Word new_word(Emitter *emitter, WordUse use, Value value) {
    Program *program = emitter->program;
    PUSH(program->arena, program->words, value);
    PUSH(program->arena, program->uses, (uint8_t)use);
    Word word = program->words.count - 1;
    if (use != WORD_IS_STATE || !emitter->joins_blocks) emitter->block = word;
    emitter->joins_blocks = use == WORD_IS_STATE;
    PUSH(emitter->scratch, emitter->blocks, use == WORD_IS_TEMPORARY ? 0 : emitter->block);
    return word;
}

void begin_block(Emitter *emitter) { emitter->joins_blocks = false; }

Word new_state(Emitter *emitter, size_t words) {
    Word first = emitter->program->words.count;
    for (size_t i = 0; i < words; i++) new_word(emitter, WORD_IS_STATE, (Value){});
    return first;
}

Emitter emitter_start(Program *program, Arena *scratch) {
    Emitter emitter = {.program = program, .scratch = scratch, .site = &program->net->location};
    emitter.constants = arena_integer_table(scratch);
    emitter.given_constants = arena_integer_table(scratch);
    emitter.subscribers = arena_pointer_table(scratch);
    size_t elements = program->net->elements.count;
    RESERVE(program->arena, program->words, 24 * elements);
    RESERVE(program->arena, program->records, 48 * elements);
    RESERVE(program->arena, program->sites, 12 * elements);
    RESERVE(scratch, emitter.blocks, 24 * elements);
    RESERVE(scratch, emitter.listeners, 12 * elements);
    new_state(&emitter, FIRST_FREE_WORD);
    static const int64_t common[] = {0, 1, -1, NEVER, INT64_MIN};
    for (size_t i = 0; i < G_N_ELEMENTS(common); i++) {
        integer_word(&emitter, common[i]);
        LAST(emitter.blocks) = 0;
    }
    emitter.signals = SIGNALS_PER_ELEMENT * program->net->elements.count;
    return emitter;
}

Word new_temporary(Emitter *emitter) {
    if (emitter->temporaries_used == emitter->temporaries.count)
        PUSH(emitter->scratch, emitter->temporaries, new_word(emitter, WORD_IS_TEMPORARY, (Value){}));
    return emitter->temporaries.items[emitter->temporaries_used++];
}

static Word constant_in(Emitter *emitter, GHashTable *constants, int64_t integer) {
    const Value *known = g_hash_table_lookup(constants, &integer);
    if (known) return (Word)known[1].bits;

    Value *pair = NEW_ARRAY(emitter->scratch, Value, 2);
    pair[0].integer = integer;
    pair[1].bits = new_word(emitter, WORD_IS_CONSTANT, pair[0]);
    g_hash_table_add(constants, pair);
    return (Word)pair[1].bits;
}

Word integer_word(Emitter *emitter, int64_t integer) { return constant_in(emitter, emitter->constants, integer); }

Word given_integer(Emitter *emitter, int64_t integer) {
    Word word = constant_in(emitter, emitter->given_constants, integer);
    emitter->blocks.items[word] = UNSHARED_FIELD;
    return word;
}

Word value_word(Emitter *emitter, Value value) {
    return value.bits ? new_word(emitter, WORD_IS_STATE, value) : integer_word(emitter, 0);
}

Word own_integer(Emitter *emitter, int64_t integer) { return new_word(emitter, WORD_IS_STATE, (Value){integer}); }

Word real_word(Emitter *emitter, double real) { return value_word(emitter, (Value){.real = real}); }

bool is_known(const Emitter *emitter, Word word, int64_t *integer) {
    *integer = emitter->program->words.items[word].integer;
    return emitter->program->uses.items[word] == WORD_IS_CONSTANT;
}

void emit(Emitter *emitter, Instruction instruction) {
    Program *program = emitter->program;
    if (!emitter->code.count || LAST(program->sites) != emitter->site)
        PUSH(program->arena, program->sites, emitter->site);
    instruction.site = program->sites.count - 1 - emitter->first_site;
    instruction.rescue = emitter->rescue;
    emitter->has_branched |= is_jump(instruction.op);
    PUSH(emitter->scratch, emitter->code, instruction);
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
    if (from && from == emitter->fresh) LAST(emitter->code).d = to;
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
    emitter->labels.items[label] = emitter->code.count;
    emitter->subscribed.count = 0;
    emitter->fresh = 0;
}

void emit_jump(Emitter *emitter, Label label) { EMIT(emitter, DO_JUMP, (int32_t)label); }

void emit_jump_if(Emitter *emitter, Opcode test, Word a, Word b, Label label) {
    EMIT(emitter, test, (int32_t)label, .a = a, .b = b);
}

void emit_jump_if_zero(Emitter *emitter, Word word, Label label) {
    emit_jump_if(emitter, DO_JUMP_IF_EQUAL, word, integer_word(emitter, 0), label);
}

/* A longer run of tests would lose more by not ending early than it saves in branch misses. */
enum { MOST_COUNTS_AT_ONCE = 4 };

void test_count(Emitter *emitter, CountTests *tests, Word have, Word need) {
    if (emitter->tests_singly) {
        emit_jump_if(emitter, DO_JUMP_IF_LESS, have, need, tests->short_of);
        return;
    }

    if (tests->is_listed && emitter->program->uses.items[need] == WORD_IS_CONSTANT &&
        emitter->program->uses.items[have] == WORD_IS_STATE) {
        PUSH(emitter->scratch, tests->list, have);
        PUSH(emitter->scratch, tests->list, need);
        return;
    }

    if (tests->count == MOST_COUNTS_AT_ONCE) end_count_tests(emitter, tests);

    if (tests->count > 1) {
        Word surplus = tests->count > 2 ? tests->first.have
                                        : COMPUTE(emitter, DO_MINUS, .a = tests->first.have, .b = tests->first.need);
        tests->first.have = COMPUTE(emitter, DO_SURPLUS, .a = tests->last.have, .b = tests->last.need, .c = surplus);
        tests->first.need = integer_word(emitter, 0);
    } else tests->first = tests->last;

    tests->last.have = have;
    tests->last.need = need;
    tests->count++;
}

void end_count_tests(Emitter *emitter, CountTests *tests) {
    if (tests->count)
        EMIT(emitter, tests->count > 1 ? DO_JUMP_IF_EITHER_SHORT : DO_JUMP_IF_LESS, (int32_t)tests->short_of,
             .a = tests->last.have, .b = tests->last.need, .c = tests->first.have, .d = tests->first.need);

    if (tests->list.count) {
        Word table = new_state(emitter, COUNTS_PAIRS + tests->list.count);
        Value *words = emitter->program->words.items + table;
        words[COUNTS_LENGTH].bits = tests->list.count / 2;
        for (uint32_t i = 0; i < tests->list.count; i++) words[COUNTS_PAIRS + i].bits = tests->list.items[i];
        EMIT(emitter, DO_JUMP_IF_ANY_SHORT, (int32_t)tests->short_of, .a = table);
    }
    *tests = (CountTests){tests->short_of, tests->is_listed};
}

Repeat begin_repeat(Emitter *emitter, Word times) {
    int64_t known = 0;
    if (is_known(emitter, times, &known) && known == 1) return (Repeat){};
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

static RoutineName reserve_routine(Emitter *emitter, RoutineKind kind) {
    Program *program = emitter->program;
    PUSH(emitter->scratch, emitter->routines[kind], (Routine){});
    if (kind == ROUTINE_CHECK) PUSH(program->arena, program->needs, 0);
    return (RoutineName){kind, program->routine_counts[kind]++};
}

static void begin_named_routine(Emitter *emitter, RoutineName name, Hearing hearing) {
    emitter->routine = name;
    emitter->hearing = hearing;
    emitter->alarm = -1;
    emitter->may_subscribe = name.kind == ROUTINE_CHECK;
    emitter->has_branched = emitter->has_subscribed = emitter->is_wide = false;
    emitter->subscribed.count = emitter->always_heard = 0;
    emitter->labels.count = emitter->temporaries_used = emitter->code.count = emitter->outcomes = 0;
    emitter->first_site = emitter->program->sites.count;
    new_label(emitter); /* so that 0 can stand for none */
    begin_block(emitter);
    if (name.kind > ROUTINE_WATCH) return;

    emitter->own_signal = new_signal(emitter);
    PUSH(emitter->scratch, emitter->listeners, (Listener){emitter->own_signal, name});
}

void begin_routine(Emitter *emitter, RoutineKind kind, Hearing hearing) {
    begin_named_routine(emitter, reserve_routine(emitter, kind), hearing);
}

uint32_t reserve_check(Emitter *emitter) { return reserve_routine(emitter, ROUTINE_CHECK).index; }

void begin_reserved_check(Emitter *emitter, uint32_t check, Hearing hearing) {
    begin_named_routine(emitter, (RoutineName){ROUTINE_CHECK, check}, hearing);
}

static uint32_t raised_before(const Emitter *emitter) {
    return emitter->outcome_ends.count ? LAST(emitter->outcome_ends) : 0;
}

void end_routine(Emitter *emitter) {
    EMIT(emitter, DO_EXIT, 0);
    EACH_AT (instruction, emitter->code) {
        if (is_jump(instruction->op)) instruction->n = (int32_t)emitter->labels.items[instruction->n];
        instruction->rescue = emitter->labels.items[instruction->rescue];
    }

    emitter->routines[emitter->routine.kind].items[emitter->routine.index] =
        (Routine){file_routine(emitter), emitter->outcome_ends.count - emitter->outcomes};
    emitter->raised.count = raised_before(emitter);
    if (emitter->routine.kind == ROUTINE_SHARED) retire_temporaries(emitter);
}

void retire_temporaries(Emitter *emitter) { emitter->temporaries.count = 0; }

void cancel_routine(Emitter *emitter) {
    emitter->routines[emitter->routine.kind].count--;
    emitter->program->routine_counts[emitter->routine.kind]--;
    emitter->program->sites.count = emitter->first_site;
    emitter->raised.count = raised_before(emitter);
}

void repeat_item(Emitter *emitter) {
    RoutineName next = reserve_routine(emitter, ROUTINE_ITEM);
    Routine *items = emitter->routines[ROUTINE_ITEM].items;
    items[next.index] = items[next.index - 1];
}

static void end_outcome(Emitter *emitter, Opcode exit) {
    EMIT(emitter, exit, (int32_t)++emitter->outcomes);
    PUSH(emitter->scratch, emitter->outcome_ends, emitter->raised.count);
}

static void raise_again(Emitter *emitter, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) raise_signal(emitter, emitter->raised.items[i]);
}

void emit_side_exit(Emitter *emitter, Opcode exit) {
    uint32_t first = raised_before(emitter), end = emitter->raised.count;
    for (uint32_t i = 0; i < emitter->one_of.count; i++) {
        Label other = new_label(emitter);
        emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, emitter->one_of.index, integer_word(emitter, i), other);
        raise_signal(emitter, emitter->one_of.signals[i]);
        end_outcome(emitter, exit);
        raise_again(emitter, first, end);
        place_label(emitter, other);
    }

    end_outcome(emitter, exit);
    raise_again(emitter, first, end);
}

void emit_last_exit(Emitter *emitter, Opcode exit) {
    emit_side_exit(emitter, exit);
    emitter->raised.count = raised_before(emitter);
    emitter->one_of.count = 0;
}

void emit_exit(Emitter *emitter) { emit_last_exit(emitter, DO_EXIT); }

void need_tokens(Emitter *emitter, const Element *position) {
    if (!emitter->has_subscribed) emitter->program->needs.items[emitter->routine.index] = position->id + 1;
}
