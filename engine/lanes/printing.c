/* A turn as C text. */
#include "engine/backends/c_source.h"
#include "engine/lanes/kernel.h"

#define TEXT_OF(...) #__VA_ARGS__
#define EXPANDED_TEXT_OF(...) TEXT_OF(__VA_ARGS__)
#define INSTRUCTION_TEXT(name, ...) {#name, #__VA_ARGS__},
static const struct {
    const char *name, *statement;
} instruction_texts[] = {LANE_INSTRUCTIONS(INSTRUCTION_TEXT)};

#define TYPE_TEXT(Name, Item, bytes) "typedef " #Item " " #Name " __attribute__((vector_size(WIDTH * " #bytes ")));\n"
#define MACRO_TEXT(call) "#define " #call " " EXPANDED_TEXT_OF(call) "\n"

static void print_lane_list(const char *name, size_t first, size_t end, size_t stride, GString *out) {
    g_string_append_printf(out, "#define %s %zu", name, first);
    for (size_t lane = first + stride; lane < end; lane += stride) g_string_append_printf(out, ", %zu", lane);
    g_string_append_c(out, '\n');
}

static void print_definitions(size_t width, GString *out) {
    g_string_append(out, "#include <stddef.h>\n#include <stdint.h>\n");
    g_string_append_printf(
        out, "enum { WIDTH = %zu, PACK_LANES = %d, TURN_STEPS = %d, RING_PLACES = %d, MOST_PARTS = %d };\n", width,
        PACK_LANES, TURN_STEPS, RING_PLACES, MOST_PARTS);
    print_lane_list("LOW_LANES", 0, width / 2, 1, out);
    print_lane_list("HIGH_LANES", width / 2, width, 1, out);
    print_lane_list("EVEN_LANES", 0, 2 * width, 2, out);
    g_string_append(out, LANE_TYPES(TYPE_TEXT) MACRO_TEXT(BLEND(mask, then, otherwise)) MACRO_TEXT(HALF(vector, part))
                             MACRO_TEXT(JOINED(low, high, Half)));

    g_string_append(out, "#define column (all_columns + N * PACK_LANES + lane * PARTS + PART * WIDTH)\n"
                         "#define KEPT(N, PART, PARTS) *(Bits *)(kept + N * PACK_LANES + lane * PARTS + PART * WIDTH)\n"
                         "#define constant (constants + N * MOST_PARTS * PACK_LANES)\n"
                         "#define draw (all_draws + (N * TURN_STEPS + step) * PACK_LANES + lane)\n"
                         "#define supply (all_supplies + (N * PACK_LANES + lane) * RING_PLACES)\n");
    for (size_t i = 0; i < G_N_ELEMENTS(instruction_texts); i++)
        g_string_append_printf(out,
                               "#define %s(D, A, B, C, n, part, parts, Amounts, Ordered) "
                               "Bits D; { enum { N = n, PART = part, PARTS = parts }; %s; }\n",
                               instruction_texts[i].name, instruction_texts[i].statement);

    /* The lane is hidden from the compiler, which would else spend seconds on the addresses of a large step. */
    g_string_append(out, "#define STAGE for (size_t next = 0; next < lanes; next += WIDTH) { "
                         "size_t lane = next; __asm__(\"\" : \"+r\"(lane));\n");
    g_string_append(out, "#define ASSEMBLY(D, A, B, C, text) "
                         "Bits D; __asm__(text : \"=x\"(D) : \"x\"(A), \"x\"(B), \"x\"(C));\n");
}

/* Where compilers make two or three times as much of a statement. Null for any other. */
static const char *avx2_assembly(LaneInstruction instruction) {
    bool is_double = instruction.kind == KIND_DOUBLE;
    switch (instruction.op) {
    case IN_LANES_SELECT: return "vblendvps %1, %2, %3, %0";
    case IN_LANES_NARROW_MASK: return "vshufps $0x88, %2, %1, %0; vpermpd $0xd8, %0, %0";
    case IN_LANES_LEAST:
        if (instruction.kind == KIND_INTEGER) return nullptr;
        return is_double ? "vminpd %1, %2, %0" : "vminps %1, %2, %0";
    case IN_LANES_MOST:
        if (instruction.kind == KIND_INTEGER) return nullptr;
        return is_double ? "vmaxpd %1, %2, %0" : "vmaxps %1, %2, %0";
    default: return nullptr;
    }
}

typedef struct {
    const LaneStep *step;
    const Staging *stagings;
    bool has_avx2;
    uint32_t stage;
    uint32_t *named_in; /* by term: the latest stage that has variables for it */
    GString *out;
} Printer;

static void print_operand(const Printer *printer, Term term, size_t part) {
    g_string_append_printf(printer->out, "t%u_%zu, ", term, is_wide(printer->step->code.items[term].kind) ? part : 0);
}

static void print_part(const Printer *printer, Term term, size_t part) {
    LaneInstruction instruction = printer->step->code.items[term];
    const char *assembly = printer->has_avx2 ? avx2_assembly(instruction) : nullptr;
    g_string_append_printf(printer->out, "%s(", assembly ? "ASSEMBLY" : instruction_texts[instruction.op].name);
    print_operand(printer, term, part);
    print_operand(printer, instruction.a, part);
    print_operand(printer, instruction.b, is_wide(instruction.kind) ? part : 1);
    print_operand(printer, instruction.op == IN_LANES_SELECT ? instruction.c : instruction.a, part);
    if (assembly) {
        g_string_append_printf(printer->out, "\"%s\")\n", assembly);
        return;
    }

    static const char *const types[] = {[KIND_SINGLE] = "Singles, Singles", [KIND_DOUBLE] = "Doubles, Doubles"};
    const char *type = types[printer->step->code.items[instruction.a].kind];
    g_string_append_printf(printer->out, "%u, %zu, %zu, %s)\n", instruction.n, part, part_count(instruction.kind),
                           type ? type : "Bits, Integers");
}

/* What is only read, or comes from an earlier stage, is printed where a stage first needs it. */
static void print_term(Printer *printer, Term term) {
    if (printer->named_in[term] == printer->stage) return;
    printer->named_in[term] = printer->stage;

    LaneInstruction instruction = printer->step->code.items[term];
    Staging staging = printer->stagings[term];
    size_t parts = part_count(instruction.kind);
    if (staging.is_kept && staging.stage < printer->stage) {
        for (size_t part = 0; part < parts; part++)
            g_string_append_printf(printer->out, "Bits t%u_%zu = KEPT(%u, %zu, %zu);\n", term, part, staging.row, part,
                                   parts);
        return;
    }

    EACH_OPERAND(operand, instruction) print_term(printer, operand);
    for (size_t part = 0; part < parts; part++) {
        print_part(printer, term, part);
        if (staging.is_kept)
            g_string_append_printf(printer->out, "KEPT(%u, %zu, %zu) = t%u_%zu;\n", staging.row, part, parts, term,
                                   part);
    }
}

static void print_stages(const LaneStep *step, bool has_avx2, GString *out) {
    Arena *arena = arena_new();
    Printer printer = {step, plan_stages(step, arena), has_avx2, 0, NEW_ARRAY(arena, uint32_t, step->code.count), out};
    for (Term term = 0; term < step->code.count; term++) {
        uint32_t stage = printer.stagings[term].stage;
        if (stage > printer.stage) {
            g_string_append(out, printer.stage ? "}\nSTAGE\n" : "STAGE\n");
            printer.stage = stage;
        }
        if (stage) print_term(&printer, term);
    }
    g_string_append(out, "}\n");
    arena_release(arena);
}

/* No pointer is `restrict`, or the compiler would copy the constants of each stage to the stack. */
void print_turn(const LaneStep *step, Vectors vectors, GString *out) {
    static const char *const targets[] = {[VECTORS_AVX2] = "avx2", [VECTORS_AVX512] = "avx512f,avx512dq"};
    print_preamble(out);
    print_definitions(vector_lanes(vectors), out);

    Vectors usable = MIN(vectors, widest_vectors());
    if (usable != VECTORS_PORTABLE) g_string_append_printf(out, "__attribute__((target(\"%s\")))\n", targets[usable]);
    g_string_append(out,
                    "void lanfold_run(uint32_t *all_columns, const uint32_t *constants, const uint32_t *all_draws,\n"
                    "    const double *all_supplies, uint32_t *kept, size_t lanes) {\n"
                    "for (size_t step = 0; step < TURN_STEPS; step++) {\n");
    print_stages(step, vectors == VECTORS_AVX2 && usable == vectors, out);
    g_string_append(out, "}\n}\n");
}
