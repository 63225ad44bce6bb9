/* Shapes as C functions. Each instruction's statement becomes a macro, and each use of it one call of that macro. */
#include "engine/backends/c_source.h"

#include <inttypes.h>

#define INSTRUCTION_TEXT(name, ...) {#name, #__VA_ARGS__},
static const struct {
    const char *name, *statement;
} texts[] = {INSTRUCTIONS(INSTRUCTION_TEXT)};

/* What the number of an operation stands for, and so the name under which its statement knows it. */
typedef enum { NUMBER_PLAIN, NUMBER_TARGET, NUMBER_OUTCOME, NUMBER_SLOT, NUMBER_ROUTINE, NUMBER_EXTERNAL } NumberRole;

static const char *const number_names[] = {[NUMBER_PLAIN] = "N",      [NUMBER_TARGET] = "JUMP",
                                           [NUMBER_OUTCOME] = "EXIT", [NUMBER_SLOT] = "SLOT",
                                           [NUMBER_ROUTINE] = "CALL", [NUMBER_EXTERNAL] = "CALL_EXTERNAL"};

static NumberRole number_role(Opcode op) {
    if (is_jump(op)) return NUMBER_TARGET;
    if (is_exit(op)) return NUMBER_OUTCOME;
    if (has_slot(op)) return NUMBER_SLOT;
    if (op == DO_CALL) return NUMBER_ROUTINE;
    return op == DO_CALL_EXTERNAL ? NUMBER_EXTERNAL : NUMBER_PLAIN;
}

static void print_instruction_macros(GString *out) {
    g_string_append(out, "#define KNOWN(known) ((Value){.bits = UINT64_C(known)})\n"
                         "#define REQUIRE(condition, fault) if (UNLIKELY(!(condition))) ON_FAULT(fault)\n"
                         "#define RUN_DELIVERY(routine) enter_delivery(machine, now, routine)\n");
    for (Opcode op = 0; op < G_N_ELEMENTS(texts); op++)
        g_string_append_printf(out, "#define DO_%s(D, A, B, C, %s) { %s; }\n", texts[op].name,
                               number_names[number_role(op)], texts[op].statement);
}

typedef struct {
    const Program *program;
    const Shape *shape;
    GString *out;
} ShapePrinter;

static void print_field(ShapePrinter printer, uint32_t field) {
    if (printer.shape->varies[field]) g_string_append_printf(printer.out, "record[%u]", field);
    else g_string_append_printf(printer.out, "%uU", fixed_field(printer.program, printer.shape, field));
}

static void print_operand(NativeOperand operand, GString *out) {
    switch (operand.kind) {
    case OPERAND_NOW: g_string_append(out, "now"); break;
    case OPERAND_KNOWN: g_string_append_printf(out, "KNOWN(0x%" PRIx64 ")", operand.number); break;
    case OPERAND_TEMPORARY: g_string_append_printf(out, "t%" PRIu64, operand.number); break;
    case OPERAND_FIXED: g_string_append_printf(out, "machine->words[%" PRIu64 "]", operand.number); break;
    case OPERAND_IN_BLOCK: g_string_append_printf(out, "block%u[%" PRIu64 "]", operand.field, operand.number); break;
    }
}

static void print_external_call(ShapePrinter printer, const NativeInstruction *call) {
    static const char *const types[] = {
        [TYPE_INT] = "int64_t", [TYPE_REAL] = "double", [TYPE_BOOL] = "bool", [TYPE_TIME] = "double"};
    static const char *const members[] = {
        [TYPE_INT] = "integer", [TYPE_REAL] = "real", [TYPE_BOOL] = "integer", [TYPE_TIME] = "real"};
    const External *external = printer.program->net->externals.items[call->operation->n];
    GString *out = printer.out;

    print_operand(call->d, out);
    g_string_append_printf(out, ".%s = ((%s (*)(%s", members[external->result], types[external->result],
                           external->parameters.count ? "" : "void");
    for (uint32_t i = 0; i < external->parameters.count; i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "", types[external->parameters.items[i]]);
    g_string_append_printf(out, "))machine->externals[%u])(", external->index);

    for (uint32_t i = 0; i < external->parameters.count; i++) {
        g_string_append(out, i ? ", " : "");
        print_operand(call->arguments[i], out);
        g_string_append_printf(out, ".%s", members[external->parameters.items[i]]);
    }
    g_string_append_c(out, ')');
}

static void print_shared_call(ShapePrinter printer, uint32_t routine) {
    g_string_append_printf(
        printer.out,
        "if (called_%u(machine, now, find_record(machine->records, &LAYOUT, ROUTINE_SHARED, %u)) < 0) return -1",
        program_record(printer.program, ROUTINE_SHARED, routine)[RECORD_SHAPE], routine);
}

static void print_number(ShapePrinter printer, const NativeInstruction *instruction) {
    int32_t number = instruction->operation->n;
    switch (number_role(instruction->operation->op)) {
    case NUMBER_PLAIN: g_string_append_printf(printer.out, "%d", number); break;
    case NUMBER_TARGET: g_string_append_printf(printer.out, "goto at_%d", number); break;
    case NUMBER_OUTCOME: g_string_append_printf(printer.out, "return %d", number); break;
    case NUMBER_SLOT: print_field(printer, (uint32_t)number); break;
    case NUMBER_ROUTINE: print_shared_call(printer, (uint32_t)number); break;
    case NUMBER_EXTERNAL: print_external_call(printer, instruction); break;
    }
}

static void print_instruction(ShapePrinter printer, const NativeInstruction *instruction) {
    const NativeOperand operands[] = {instruction->d, instruction->a, instruction->b, instruction->c};
    g_string_append_printf(printer.out, "    DO_%s(", texts[instruction->operation->op].name);
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++) {
        print_operand(operands[i], printer.out);
        g_string_append(printer.out, ", ");
    }
    print_number(printer, instruction);
    g_string_append(printer.out, ")\n");
}

static bool fail_alike(const Operation *first, const Operation *second) {
    return first->rescue == second->rescue && (first->rescue || first->site == second->site);
}

/* For this operation, and for those after it that fail alike. */
static void print_fault_handler(ShapePrinter printer, const Operation *operation) {
    g_string_append(printer.out, "#undef ON_FAULT\n#define ON_FAULT(fault) ");
    if (operation->rescue) {
        g_string_append_printf(printer.out, "goto at_%u\n", operation->rescue);
        return;
    }

    g_string_append(printer.out, "return machine_fail(machine, fault, ");
    print_field(printer, RECORD_SITES);
    g_string_append_printf(printer.out, " + %u)\n", operation->site);
}

static void print_body(ShapePrinter printer, const NativeShape *native) {
    EACH (field, native->blocks)
        g_string_append_printf(printer.out, "    Value *block%u = machine->words + record[%u];\n", field, field);
    EACH (word, native->temporaries) g_string_append_printf(printer.out, "    Value t%u = {0};\n", word);

    for (uint32_t i = 0; i < native->shape->count; i++) {
        const NativeInstruction *instruction = &native->instructions[i];
        if (i == 0 || !fail_alike(instruction[-1].operation, instruction->operation))
            print_fault_handler(printer, instruction->operation);
        if (instruction->is_target) g_string_append_printf(printer.out, "at_%u:\n", i);
        print_instruction(printer, instruction);
    }
}

static void print_call_of_interpreter(ShapePrinter printer) {
    g_string_append_printf(printer.out, "    return machine->interpret(machine, %d, ", printer.shape->kind);
    print_field(printer, RECORD_NUMBER);
    g_string_append(printer.out, ");\n");
}

/* Twice: to be inlined, and to be called. The compiler drops what is not used. */
static void print_shape(const NativeCode *code, uint32_t number, GString *out) {
    const NativeShape *native = &code->shapes[number];
    ShapePrinter printer = {code->program, native->shape, out};
    g_string_append_printf(
        out,
        "static ALWAYS_INLINE int32_t shape_%u(Machine *machine, Value now, const uint32_t *record) {\n"
        "    (void)now, (void)record;\n",
        number);
    if (native->instructions) print_body(printer, native);
    else print_call_of_interpreter(printer);

    g_string_append_printf(
        out,
        "}\nstatic OUT_OF_LINE int32_t called_%u(Machine *machine, Value now, const uint32_t *record) {\n"
        "    return shape_%u(machine, now, record);\n}\n",
        number, number);
}

/* A shared routine is lowered, and so printed, before those that call it. */
void print_shapes(const NativeCode *code, GString *out) {
    print_instruction_macros(out);
    if (code->program->routine_counts[ROUTINE_DELIVERY])
        g_string_append(out, "static bool enter_delivery(Machine *machine, Value now, uint32_t routine);\n");
    for (uint32_t number = 0; number < code->program->shapes.count; number++) print_shape(code, number, out);
}
