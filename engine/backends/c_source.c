#include "engine/backends/c_source.h"

#include "support/embedded.h"

#include <inttypes.h>

extern const EmbeddedFile runtime_sources[];

#define STATEMENT_TEXT(name, ...) #__VA_ARGS__,
static const char *const statements[] = {INSTRUCTIONS(STATEMENT_TEXT)};

typedef struct {
    const Program *program;
    GString *out;
    const Shape *shape;
    const Operation *instruction;
} Printing;

/* Prints the file in the place of its first `#include`, as the preprocessor would. */
static void print_runtime_file(const char *name, GHashTable *printed, GString *out) {
    if (!g_hash_table_add(printed, g_strdup(name))) return;

    const char *text = embedded_file(runtime_sources, name);
    for (size_t length; *text; text += length) {
        length = strcspn(text, "\n") + 1;
        if (g_str_has_prefix(text, "#include \"")) {
            g_autofree char *line = g_strndup(text, length - strlen("\"\n"));
            print_runtime_file(strrchr(line, '/') + 1, printed, out);
        } else if (!g_str_has_prefix(text, "#pragma once")) g_string_append_len(out, text, (gssize)length);
    }
}

/* Native code that Lanfold loads calls Lanfold's own copy of these. */
static bool is_for_main(const char *file) {
    return g_str_equal(file, "standalone.h") || g_str_has_prefix(file, "fill");
}

static void print_runtime(bool standalone, GString *out) {
    g_autoptr(GHashTable) printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const EmbeddedFile *file = runtime_sources; file->name; file++)
        if (standalone || !is_for_main(file->name)) print_runtime_file(file->name, printed, out);
}

/* What is the same in all records of the shape is printed as a number. */
static uint32_t fixed_field(Printing printing, uint32_t field) {
    return printing.program->records.items[printing.shape->example + field];
}

static void print_field(Printing printing, uint32_t field) {
    if (printing.shape->varies[field]) g_string_append_printf(printing.out, "record[%u]", field);
    else g_string_append_printf(printing.out, "%uU", fixed_field(printing, field));
}

static void print_word(Printing printing, Operand operand) {
    Word word = fixed_field(printing, operand.base) + operand.offset;
    WordUse use = printing.program->uses.items[word];
    if (printing.shape->varies[operand.base])
        g_string_append_printf(printing.out, "block%u[%u]", operand.base, operand.offset);
    else if (word == WORD_NOW) g_string_append(printing.out, "now");
    else if (use == WORD_IS_CONSTANT)
        g_string_append_printf(printing.out, "KNOWN(0x%" PRIx64 ")", printing.program->words.items[word].bits);
    else g_string_append_printf(printing.out, use == WORD_IS_TEMPORARY ? "t%u" : "machine->words[%u]", word);
}

static void print_external_call(Printing printing) {
    static const char *const types[] = {
        [TYPE_INT] = "int64_t", [TYPE_REAL] = "double", [TYPE_BOOL] = "bool", [TYPE_TIME] = "double"};
    static const char *const fields[] = {
        [TYPE_INT] = "integer", [TYPE_REAL] = "real", [TYPE_BOOL] = "integer", [TYPE_TIME] = "real"};
    const External *external = printing.program->net->externals.items[printing.instruction->n];
    GString *out = printing.out;
    print_word(printing, printing.instruction->d);
    g_string_append_printf(out, ".%s = ((%s (*)(%s", fields[external->result], types[external->result],
                           external->parameters.count ? "" : "void");
    for (uint32_t i = 0; i < external->parameters.count; i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "", types[external->parameters.items[i]]);
    g_string_append_printf(out, "))machine->externals[%u])(", external->index);
    for (uint32_t i = 0; i < external->parameters.count; i++) {
        g_string_append(out, i ? ", " : "");
        print_word(printing, (Operand){printing.instruction->a.base, printing.instruction->a.offset + i});
        g_string_append_printf(out, ".%s", fields[external->parameters.items[i]]);
    }
    g_string_append_c(out, ')');
}

static bool spells(const char *text, size_t length, const char *name) {
    return !strncmp(text, name, length) && !name[length];
}

/* Prints one name of an instruction's statement. Returns how much of the text it used. */
static size_t print_name(Printing printing, const char *text, size_t length) {
    const Operation *instruction = printing.instruction;
    const Operand operands[] = {instruction->a, instruction->b, instruction->c, instruction->d};
    GString *out = printing.out;
    if (length == 1 && *text >= 'A' && *text <= 'D') print_word(printing, operands[*text - 'A']);
    else if (spells(text, length, "N")) g_string_append_printf(out, "%d", instruction->n);
    else if (spells(text, length, "JUMP")) g_string_append_printf(out, "goto at_%d", instruction->n);
    else if (spells(text, length, "EXIT")) g_string_append_printf(out, "return %d", instruction->n);
    else if (spells(text, length, "CALL"))
        g_string_append_printf(
            out,
            "if (called_%u(machine, now, find_record(machine->records, &LAYOUT, ROUTINE_SHARED, %d)) < 0) return -1",
            program_record(printing.program, ROUTINE_SHARED, (uint32_t)instruction->n)[RECORD_SHAPE], instruction->n);
    else if (spells(text, length, "SLOT")) print_field(printing, (uint32_t)instruction->n);
    else if (spells(text, length, "CALL_EXTERNAL")) print_external_call(printing);
    else if (spells(text, length, "REQUIRE") && instruction->rescue) {
        g_string_append_printf(out, "RESCUE(at_%u, ", instruction->rescue);
        return length + 1;
    } else if (spells(text, length, "REQUIRE")) {
        g_string_append(out, "REQUIRE(");
        print_field(printing, RECORD_SITES);
        g_string_append_printf(out, " + %u, ", instruction->site);
        return length + 1;
    } else g_string_append_len(out, text, (gssize)length);
    return length;
}

static void print_instruction(Printing printing) {
    g_string_append(printing.out, "    { ");
    for (const char *text = statements[printing.instruction->op]; *text;) {
        size_t length = 0;
        while (g_ascii_isalnum(text[length]) || text[length] == '_') length++;
        if (length) text += print_name(printing, text, length);
        else g_string_append_c(printing.out, *text++);
    }
    g_string_append(printing.out, "; }\n");
}

static void print_locals(Printing printing) {
    const Operation *first = printing.program->code.items + printing.shape->first;
    g_autoptr(GHashTable) declared = g_hash_table_new(g_int_hash, g_int_equal);
    for (uint32_t field = RECORD_BASES; field < printing.shape->fields; field++)
        if (printing.shape->varies[field])
            g_string_append_printf(printing.out,
                                   "    __attribute__((unused)) Value *block%u = machine->words + record[%u];\n", field,
                                   field);
    for (const Operation *step = first; step < first + printing.shape->count; step++)
        if (!step->d.base && printing.program->uses.items[step->d.offset] == WORD_IS_TEMPORARY &&
            g_hash_table_add(declared, (void *)&step->d.offset))
            g_string_append_printf(printing.out, "    Value t%u = {0};\n", step->d.offset);
}

static void print_body(const Program *program, const Shape *shape, GString *out) {
    const Operation *first = program->code.items + shape->first;
    print_locals((Printing){program, out, shape, NULL});

    g_autofree bool *is_target = g_new0(bool, shape->count);
    for (uint32_t i = 0; i < shape->count; i++) {
        if (is_jump(first[i].op)) is_target[first[i].n] = true;
        if (first[i].rescue) is_target[first[i].rescue] = true;
    }
    for (uint32_t i = 0; i < shape->count; i++) {
        if (is_target[i]) g_string_append_printf(out, "at_%u:\n", i);
        print_instruction((Printing){program, out, shape, first + i});
    }
}

/* Twice: to be inlined, and to be called. The compiler drops what is not used. */
static void print_shape(const Program *program, const Shape *shape, bool interpreted, GString *out) {
    ptrdiff_t number = shape - program->shapes.items;
    g_string_append_printf(
        out,
        "static ALWAYS_INLINE int32_t shape_%td(Machine *machine, Value now, const uint32_t *record) {\n"
        "    (void)now, (void)record;\n",
        number);
    if (interpreted) {
        g_string_append_printf(out, "    return machine->interpret(machine, %d, ", shape->kind);
        print_field((Printing){program, out, shape, NULL}, RECORD_NUMBER);
        g_string_append(out, ");\n");
    } else print_body(program, shape, out);

    g_string_append_printf(
        out,
        "}\nstatic OUT_OF_LINE int32_t called_%td(Machine *machine, Value now, const uint32_t *record) {\n"
        "    return shape_%td(machine, now, record);\n}\n",
        number, number);
}

static void print_preamble(const Program *program, bool standalone, GString *out) {
    g_string_append(out, "/* Generated by Lanfold. SPDX-License-Identifier: GPL-3.0-or-later */\n"
                         "#ifdef __clang__\n#pragma STDC FP_CONTRACT OFF\n#elif !defined LANFOLD_FLAGS_SET\n"
                         "#pragma GCC optimize(\"fp-contract=off\", \"no-math-errno\", "
                         "\"no-trapping-math\")\n#endif\n");
    print_runtime(standalone, out);
    const Layout *layout = &program->layout;
    g_string_append_printf(
        out,
        "#define KNOWN(known) ((Value){.bits = UINT64_C(known)})\n"
        "#define REQUIRE(site, condition, code) if (UNLIKELY(!(condition))) return machine_fail(machine, code, site)\n"
        "#define RESCUE(label, condition, code) if (UNLIKELY(!(condition))) goto label\n"
        "static const Resolution RESOLUTION = {%" PRId64 ", %" PRId64 "};\n"
        "static const Layout LAYOUT = {{{%u, %u}, {%u, %u}}, {%u, %u}, {%u, %u}, %u, %d, {",
        program->net->resolution.numerator, program->net->resolution.denominator, layout->agendas[0].at,
        layout->agendas[0].words, layout->agendas[1].at, layout->agendas[1].words, layout->timers.at,
        layout->timers.size, layout->alarms.at, layout->alarms.size, layout->first_alarm, layout->items_clear);
    for (RoutineKind kind = 0; kind < ROUTINE_KINDS; kind++) g_string_append_printf(out, "%u, ", layout->entries[kind]);
    g_string_append(out, "}};\n");
}

NativeFacts print_program(const Program *program, bool standalone, GString *out, Arena *arena) {
    CascadePlan plan = plan_cascades(program, arena);
    print_preamble(program, standalone, out);
    /* A shared routine is lowered, and so printed, before those that call it. */
    uint64_t size = plan.size;
    EACH_AT (shape, program->shapes) {
        bool interpreted = shape->is_wide && !standalone;
        print_shape(program, shape, interpreted, out);
        size += interpreted ? 0 : shape->count;
    }

    print_entries(program, &plan, out);
    return (NativeFacts){.chains = plan.table, .size = size};
}
