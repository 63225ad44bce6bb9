#include "engine/backends/c_source.h"

#include "model/support/embedded.h"

#include <inttypes.h>

extern const EmbeddedFile runtime_sources[];

enum { MOST_INLINED_INSTRUCTIONS = 4000, MOST_SWITCHED_ROUTINES = 48 };

#define STATEMENT_TEXT(name, ...) #__VA_ARGS__,
static const char *const statements[] = {INSTRUCTIONS(STATEMENT_TEXT)};

typedef struct {
    const Program *program;
    GString *out;
    const Instruction *instruction;
} Printing;

/* Pastes a runtime file without the lines that tie it to the others. */
static void paste(const char *text, GString *out) {
    for (size_t length; *text; text += length) {
        length = strcspn(text, "\n") + 1;
        if (!g_str_has_prefix(text, "#include \"") && !g_str_has_prefix(text, "#pragma once"))
            g_string_append_len(out, text, (gssize)length);
    }
}

static void print_word(Printing printing, Word word) {
    WordUse use = printing.program->uses.items[word];
    if (use == WORD_IS_CONSTANT)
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
    for (uint32_t i = 0; i < external->parameters.count; i++)
        g_string_append_printf(out, "%smachine->words[%u].%s", i ? ", " : "", printing.instruction->a + i,
                               fields[external->parameters.items[i]]);
    g_string_append_c(out, ')');
}

static bool spells(const char *text, size_t length, const char *name) {
    return !strncmp(text, name, length) && !name[length];
}

/* Prints one name of an instruction's statement. Returns how much of the text it used. */
static size_t print_name(Printing printing, const char *text, size_t length) {
    const Instruction *instruction = printing.instruction;
    const Word operands[] = {instruction->a, instruction->b, instruction->c, instruction->d};
    GString *out = printing.out;
    if (length == 1 && *text >= 'A' && *text <= 'D') print_word(printing, operands[*text - 'A']);
    else if (spells(text, length, "N")) g_string_append_printf(out, "%d", instruction->n);
    else if (spells(text, length, "JUMP")) g_string_append_printf(out, "goto at_%d", instruction->n);
    else if (spells(text, length, "EXIT")) g_string_append_printf(out, "return %d", instruction->n);
    else if (spells(text, length, "CALL"))
        g_string_append_printf(out, "if (routine_%d_%d(machine) < 0) return -1", ROUTINE_SHARED, instruction->n);
    else if (spells(text, length, "CALL_EXTERNAL")) print_external_call(printing);
    else if (spells(text, length, "REQUIRE")) {
        g_string_append_printf(out, "REQUIRE(%td, ", instruction - printing.program->code.items);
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

static void print_routine(const Program *program, RoutineKind kind, uint32_t index, bool inlined, GString *out) {
    Span code = program->routines[kind].items[index].code;
    const Instruction *first = program->code.items + code.first;
    g_autoptr(GHashTable) declared = g_hash_table_new(g_int_hash, g_int_equal);
    g_autofree bool *is_target = g_new0(bool, code.count);
    g_string_append_printf(out, "static %s int32_t routine_%d_%u(Machine *machine) {\n", inlined ? "ALWAYS_INLINE" : "",
                           kind, index);
    for (const Instruction *instruction = first; instruction < first + code.count; instruction++) {
        if (is_jump(instruction->op)) is_target[(uint32_t)instruction->n - code.first] = true;
        if (program->uses.items[instruction->d] == WORD_IS_TEMPORARY &&
            g_hash_table_add(declared, (void *)&instruction->d))
            g_string_append_printf(out, "    Value t%u = {0};\n", instruction->d);
    }
    for (uint32_t i = 0; i < code.count; i++) {
        if (is_target[i]) g_string_append_printf(out, "at_%u:\n", code.first + i);
        print_instruction((Printing){program, out, first + i});
    }
    g_string_append(out, "}\n");
}

/* The driver's way into a routine that waited on an agenda. */
static void print_entry(const Program *program, RoutineKind kind, uint32_t index, GString *out) {
    Span outcomes = program->routines[kind].items[index].outcomes;
    g_string_append_printf(out, "static bool enter_%d_%u(Machine *machine) {\n", kind, index);
    print_call(kind, index, out);
    g_string_append(out, "    case 0: return true;\n");
    for (uint32_t outcome = outcomes.first; outcome < outcomes.first + outcomes.count; outcome++) {
        g_string_append_printf(out, "    case %u: ", outcome);
        print_wakes(program, outcome, out);
        g_string_append(out, "return true;\n");
    }
    g_string_append(out, "    }\n}\n");
}

static void print_dispatch(const Program *program, RoutineKind kind, GString *out) {
    uint32_t count = program->routines[kind].count;
    bool switched = count <= MOST_SWITCHED_ROUTINES && (kind != ROUTINE_CHECK || !count);
    g_string_append_printf(out, "    if (kind == %d) {\n        %s {\n", kind,
                           switched ? "switch (routine)" : "static bool (*const entries[])(Machine *) =");
    for (uint32_t i = 0; i < count; i++)
        if (switched) g_string_append_printf(out, "        case %u: return enter_%d_%u(machine);\n", i, kind, i);
        else g_string_append_printf(out, "            enter_%d_%u,\n", kind, i);
    g_string_append(out,
                    switched ? "        }\n    }\n" : "        };\n        return entries[routine](machine);\n    }\n");
}

static void print_preamble(const Program *program, GString *out) {
    g_string_append(out, "/* Generated by Lanfold. SPDX-License-Identifier: GPL-3.0-or-later */\n"
                         "#ifdef __clang__\n#pragma STDC FP_CONTRACT OFF\n#elif !defined LANFOLD_FLAGS_SET\n"
                         "#pragma GCC optimize(\"fp-contract=off\", \"no-strict-aliasing\")\n#endif\n");
    for (const EmbeddedFile *file = runtime_sources; file->name; file++)
        if (!g_str_equal(file->name, "standalone.h")) paste(file->text, out);
    const Layout *layout = &program->layout;
    g_string_append_printf(
        out,
        "#define KNOWN(known) ((Value){.bits = UINT64_C(known)})\n"
        "#define REQUIRE(site, condition, code) if (UNLIKELY(!(condition))) return machine_fail(machine, code, site)\n"
        "static const Resolution RESOLUTION = {%" PRId64 ", %" PRId64 "};\n"
        "static const Layout LAYOUT = {{{%u, %u}, {%u, %u}}, {%u, %u}, {%u, %u}};\n"
        "__attribute__((unused)) static const Wake wakes[] = {\n",
        program->net->resolution.numerator, program->net->resolution.denominator, layout->agendas[0].at,
        layout->agendas[0].words, layout->agendas[1].at, layout->agendas[1].words, layout->timers.at,
        layout->timers.size, layout->alarms.at, layout->alarms.size);
    EACH (wake, program->wakes)
        g_string_append_printf(out, "    {%d, %u, 0x%" PRIx64 "},\n", wake.kind, wake.word, wake.mask);
    g_string_append(out, "    {0, 0, 0}};\n");
}

static bool inlining_is_affordable(const Program *program, const uint32_t *copies) {
    uint64_t instructions = program->code.count;
    for (uint32_t i = 0; i < program->routines[ROUTINE_CHECK].count; i++)
        instructions += (uint64_t)copies[i] * program->routines[ROUTINE_CHECK].items[i].code.count;
    return instructions <= MOST_INLINED_INSTRUCTIONS;
}

void print_program(const Program *program, GString *out) {
    g_autofree uint32_t *copies = g_new0(uint32_t, program->routines[ROUTINE_CHECK].count);
    g_autoptr(GString) items = g_string_new(NULL);
    print_items(program, items, copies);
    bool inlined = inlining_is_affordable(program, copies);
    print_preamble(program, out);
    for (RoutineKind kind = ROUTINE_KINDS; kind-- > 0;) {
        for (uint32_t i = 0; i < program->routines[kind].count; i++) {
            print_routine(program, kind, i, kind == ROUTINE_CHECK ? inlined : kind != ROUTINE_SHARED, out);
            if (kind != ROUTINE_ITEM && kind != ROUTINE_SHARED) print_entry(program, kind, i, out);
        }
    }
    g_string_append_len(out, items->str, (gssize)items->len);
    g_string_append(out, "static ALWAYS_INLINE bool run_routine(Machine *machine, RoutineKind kind, uint32_t routine, "
                         "const void *context) {\n"
                         "    (void)context;\n");
    for (RoutineKind kind = 0; kind < ROUTINE_SHARED; kind++) print_dispatch(program, kind, out);
    g_string_append(out,
                    "    __builtin_unreachable();\n}\n"
                    "RunState lanfold_run(Machine *machine) { return drive(machine, &LAYOUT, run_routine, NULL); }\n");
}

static void print_channel(const Program *program, const Channel *channel, GString *out) {
    g_string_append(out, "    {\"");
    for (const char *byte = channel->name; *byte; byte++) g_string_append_printf(out, "\\%03o", (unsigned char)*byte);
    g_string_append_printf(out, "\", %u, %d, %d, %d},\n", program->tallies[channel->id],
                           channel->kind != LAN_CHANNEL_OUTPUT, channel->kind == LAN_CHANNEL_WATCH,
                           channel->type == TYPE_TIME);
}

static void print_main(const Program *program, GString *out) {
    paste(embedded_file(runtime_sources, "standalone.h"), out);
    g_string_append_printf(out, "static const Value first_words[%u] = {{0},\n", program->words.count);
    for (uint32_t i = 0; i < program->words.count; i++)
        if (program->words.items[i].bits)
            g_string_append_printf(out, "    [%u].bits = 0x%" PRIx64 ",\n", i, program->words.items[i].bits);
    g_string_append(out, "};\nstatic const uint32_t streams[] = {");
    EACH (stream, program->streams) g_string_append_printf(out, "%u, ", stream.header);
    g_string_append(out, "0};\nstatic const StandaloneChannel channels[] = {\n");
    EACH (channel, program->net->channels)
        if (!channel->dropped) print_channel(program, channel, out);
    g_string_append_printf(out,
                           "    {0}};\nint main(int count, char **arguments) {\n"
                           "    Standalone model = {first_words, %u, streams, channels, RESOLUTION, lanfold_run};\n"
                           "    return standalone_main(&model, count, arguments);\n}\n",
                           program->words.count);
}

char *lan_net_c_program(const LanNet *net, LanError **error) {
    EACH (external, net->externals)
        fail(error, external->location,
             "a program that builds on its own cannot hold extern `%s`\nuse `lanfold run` with --plugin",
             external->name);
    if (*error || !has_timing(net, error)) return NULL;
    Program *program = program_lower(net, (LoweringOptions){0});
    GString *out = g_string_new("/* Build: cc -O2 FILE.c -lm -o model      Run: ./model UNTIL [SEED] */\n");
    print_program(program, out);
    print_main(program, out);
    program_free(program);
    return g_string_free(out, false);
}
