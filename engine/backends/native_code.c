#include "engine/backends/native_code.h"

#include <assert.h>

enum { MOST_ENTERED_DIRECTLY = 128, MOST_INLINED_IN_DISPATCH = 300 };

static NativeOperand resolve(const Program *program, const Shape *shape, Operand operand) {
    if (shape->varies[operand.base]) return (NativeOperand){OPERAND_IN_BLOCK, operand.base, operand.offset};

    uint32_t word = fixed_field(program, shape, operand.base) + operand.offset;
    if (word == WORD_NOW) return (NativeOperand){OPERAND_NOW};

    switch (program->uses.items[word]) {
    case WORD_IS_CONSTANT: return (NativeOperand){OPERAND_KNOWN, .number = program->words.items[word].bits};
    case WORD_IS_TEMPORARY: return (NativeOperand){OPERAND_TEMPORARY, .number = word};
    default: return (NativeOperand){OPERAND_FIXED, .number = word};
    }
}

/* They lie in a row from the operand A on. */
static NativeOperand *resolve_arguments(const Program *program, const Shape *shape, const Operation *call,
                                        Arena *arena) {
    uint32_t count = program->net->externals.items[call->n]->parameters.count;
    NativeOperand *arguments = NEW_ARRAY(arena, NativeOperand, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = resolve(program, shape, (Operand){call->a.base, call->a.offset + i});
    return arguments;
}

static NativeInstruction *resolve_instructions(const Program *program, const Shape *shape, Arena *arena) {
    NativeInstruction *instructions = NEW_ARRAY(arena, NativeInstruction, shape->count);
    for (uint32_t i = 0; i < shape->count; i++) {
        const Operation *operation = &program->code.items[shape->first + i];
        instructions[i] = (NativeInstruction){.operation = operation,
                                              .d = resolve(program, shape, operation->d),
                                              .a = resolve(program, shape, operation->a),
                                              .b = resolve(program, shape, operation->b),
                                              .c = resolve(program, shape, operation->c)};
        if (operation->op == DO_CALL_EXTERNAL)
            instructions[i].arguments = resolve_arguments(program, shape, operation, arena);
    }
    return instructions;
}

static void mark_target(const NativeShape *native, uint32_t target) {
    assert(target < native->shape->count);
    native->instructions[target].is_target = true;
}

static void mark_targets(const NativeShape *native) {
    for (uint32_t i = 0; i < native->shape->count; i++) {
        const Operation *operation = native->instructions[i].operation;
        if (is_jump(operation->op)) mark_target(native, (uint32_t)operation->n);
        if (operation->rescue) mark_target(native, operation->rescue);
    }
}

static void list_locals(NativeShape *native, Arena *arena) {
    bool *names_block = NEW_ARRAY(arena, bool, native->shape->fields);
    g_autoptr(GHashTable) written = g_hash_table_new(nullptr, nullptr);
    for (uint32_t i = 0; i < native->shape->count; i++) {
        const NativeInstruction *instruction = &native->instructions[i];
        const NativeOperand operands[] = {instruction->d, instruction->a, instruction->b, instruction->c};
        for (size_t j = 0; j < G_N_ELEMENTS(operands); j++)
            if (operands[j].kind == OPERAND_IN_BLOCK) names_block[operands[j].field] = true;

        uint32_t word = (uint32_t)instruction->d.number;
        if (instruction->d.kind == OPERAND_TEMPORARY && g_hash_table_add(written, GUINT_TO_POINTER(word)))
            PUSH(arena, native->temporaries, word);
    }

    for (uint32_t field = 0; field < native->shape->fields; field++)
        if (names_block[field]) PUSH(arena, native->blocks, field);
}

static NativeShape compile_shape(const Program *program, const Shape *shape, Arena *arena) {
    NativeShape native = {shape, resolve_instructions(program, shape, arena)};
    mark_targets(&native);
    list_locals(&native, arena);
    return native;
}

static Dispatch plan_dispatch(const Program *program, RoutineKind kind, Arena *arena) {
    uint32_t shapes = 0, size = 0, routines = program->routine_counts[kind];
    EACH (shape, program->shapes) {
        if (shape.kind != kind) continue;
        shapes++;
        size += shape.is_wide ? 0 : shape.count;
    }

    bool is_busy = kind == ROUTINE_WATCH || kind == ROUTINE_DELIVERY || routines > MOST_ENTERED_DIRECTLY;
    Dispatch dispatch = {.is_inlined = is_busy && size <= MOST_INLINED_IN_DISPATCH};
    if (routines > MOST_ENTERED_DIRECTLY || routines >= 2 * shapes) return dispatch;

    dispatch.steps = NEW_ARRAY(arena, Step, routines);
    for (uint32_t routine = 0; routine < routines; routine++) {
        dispatch.steps[routine] = lone_step(program, program_record(program, kind, routine), arena);
        dispatch.steps[routine].is_inlined = dispatch.is_inlined;
    }
    return dispatch;
}

NativeCode plan_native_code(const Program *program, ChainPlan chains, bool standalone, Arena *arena) {
    NativeCode code = {program, NEW_ARRAY(arena, NativeShape, program->shapes.count), chains, .size = chains.size};
    for (uint32_t i = 0; i < program->shapes.count; i++) {
        const Shape *shape = &program->shapes.items[i];
        bool is_compiled = standalone || !shape->is_wide;
        code.shapes[i] = is_compiled ? compile_shape(program, shape, arena) : (NativeShape){shape};
        code.size += is_compiled ? shape->count : 0;
    }

    for (RoutineKind kind = 0; kind <= ROUTINE_DELIVERY; kind++)
        code.dispatches[kind] = plan_dispatch(program, kind, arena);
    return code;
}
