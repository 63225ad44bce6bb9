#include "engine/lanes/kernel.h"

#include "engine/backends/c_source.h"

static void *aligned_rows(Arena *arena, size_t rows) {
    size_t row_size = PACK_LANES * sizeof(double), alignment = GROUP_LANES * sizeof(double);
    return arena_own(arena, g_aligned_alloc0(MAX(rows, 1), row_size, alignment), g_aligned_free);
}

Pack pack_new(const LaneStep *step, size_t lanes, Arena *arena) {
    Pack pack = {aligned_rows(arena, step->columns.count),
                 aligned_rows(arena, (size_t)step->draws * TURN_STEPS),
                 aligned_rows(arena, (size_t)step->rings.count * TURN_STEPS),
                 aligned_rows(arena, step->constants.count),
                 aligned_rows(arena, step->code.count),
                 aligned_rows(arena, GENERATOR_WORDS),
                 lanes};
    for (uint32_t i = 0; i < step->constants.count * GROUP_LANES; i++)
        pack.constants[i] = step->constants.items[i / GROUP_LANES];
    return pack;
}

/* ---- The interpreter ---- */

enum { WIDTH = PORTABLE_WIDTH };
typedef double Reals [[gnu::vector_size(WIDTH * sizeof(double))]];
typedef int64_t Masks [[gnu::vector_size(WIDTH * sizeof(double))]];

#define TERM(number) (*(Reals *)(pack.terms + (size_t)(number) * PACK_LANES + lane))
#define D TERM(term)
#define A TERM(instruction.a)
#define B TERM(instruction.b)
#define C TERM(instruction.c)
#define N ((ptrdiff_t)instruction.n)
#define INTERPRET(name, ...) \
    case IN_LANES_##name: \
        _Pragma("GCC unroll 4") for (size_t lane = 0; lane < lanes; lane += WIDTH) { \
            [[maybe_unused]] double *columns = pack.columns + lane; \
            [[maybe_unused]] const double *constants = pack.constants, *draws = pack.draws + lane, \
                                          *supplies = pack.supplies + lane; \
            __VA_ARGS__; \
        } \
        break;

static void interpret_step(const LaneStep *step, Pack pack) {
    size_t lanes = pack.lanes / GROUP_LANES * GROUP_LANES;
    for (Term term = 0; term < step->code.count; term++) {
        LaneInstruction instruction = step->code.items[term];
        switch (instruction.op) { LANE_INSTRUCTIONS(INTERPRET) }
    }
}

void interpret_turn(const LaneStep *step, const Pack *pack) {
    Pack present = *pack;
    for (int i = 0; i < TURN_STEPS; i++, present.draws += PACK_LANES) interpret_step(step, present);
}

/* ---- Native code ---- */

#define INSTRUCTION_TEXT(name, ...) {#name, #__VA_ARGS__},
static const struct {
    const char *name, *statement;
} instruction_texts[] = {LANE_INSTRUCTIONS(INSTRUCTION_TEXT)};

static void print_definitions(Vectors vectors, GString *out) {
    g_string_append(out, "#include <stddef.h>\n#include <stdint.h>\n");
    g_string_append_printf(out, "enum { WIDTH = %d, PACK_LANES = %d, GROUP_LANES = %d, TURN_STEPS = %d };\n",
                           WIDTH << vectors, PACK_LANES, GROUP_LANES, TURN_STEPS);
    g_string_append(out, "typedef double Reals __attribute__((vector_size(WIDTH * sizeof(double))));\n"
                         "typedef int64_t Masks __attribute__((vector_size(WIDTH * sizeof(double))));\n");
    for (size_t i = 0; i < G_N_ELEMENTS(instruction_texts); i++)
        g_string_append_printf(out, "#define %s(D, N, A, B, C) Reals D; { %s; }\n", instruction_texts[i].name,
                               instruction_texts[i].statement);
}

/* The vectors of a pack take each step one after another, so that the processor can overlap them. */
void print_turn(const LaneStep *step, Vectors vectors, GString *out) {
    static const char *const targets[] = {[VECTORS_AVX2] = "avx2", [VECTORS_AVX512] = "avx512f,avx512dq"};
    print_preamble(out);
    print_definitions(vectors, out);

    if (vectors != VECTORS_PORTABLE && vectors <= widest_vectors())
        g_string_append_printf(out, "__attribute__((target(\"%s\")))\n", targets[vectors]);
    g_string_append(out,
                    "void lanfold_run(double *restrict all_columns, const double *constants,\n"
                    "    const double *all_draws, const double *all_supplies, size_t lanes) {\n"
                    "for (size_t step = 0; step < TURN_STEPS; step++)\n"
                    "for (size_t lane = 0; lane < lanes; lane += WIDTH) {\n"
                    "double *columns = all_columns + lane;\n"
                    "const double *draws = all_draws + step * PACK_LANES + lane, *supplies = all_supplies + lane;\n");
    for (Term term = 0; term < step->code.count; term++) {
        LaneInstruction instruction = step->code.items[term];
        g_string_append_printf(out, "%s(t%u, %u, t%u, t%u, t%u)\n", instruction_texts[instruction.op].name, term,
                               instruction.n, instruction.a, instruction.b, instruction.c);
    }
    g_string_append(out, "}\n}\n");
}
