/* A turn by the interpreter, which takes each instruction for all lanes before the next. */
#include "engine/lanes/kernel.h"

static constexpr size_t WIDTH = PORTABLE_LANES;
#define LOW_LANES 0, 1
#define HIGH_LANES 2, 3
#define EVEN_LANES 0, 2, 4, 6
#define DEFINE_TYPE(Name, Item, bytes) typedef Item Name [[gnu::vector_size(WIDTH * (bytes)), gnu::may_alias]];
LANE_TYPES(DEFINE_TYPE)

/* The vectors of a term lie in the order of their lanes. */
static Bits *vectors_of(const Pack *pack, Term term) { return (Bits *)&pack->terms[(size_t)term * 2]; }

static bool widens(LaneOpcode op) {
    return op == IN_LANES_FETCH || op == IN_LANES_WIDEN_MASK || op == IN_LANES_INTEGER_TO_DOUBLE ||
           op == IN_LANES_SINGLE_TO_DOUBLE;
}

static bool narrows(LaneOpcode op) {
    return op == IN_LANES_NARROW_MASK || op == IN_LANES_DOUBLE_TO_INTEGER || op == IN_LANES_DOUBLE_TO_SINGLE;
}

static ALWAYS_INLINE size_t operand_index(LaneOpcode op, size_t index, size_t part) {
    if (widens(op)) return index / 2;
    return narrows(op) ? 2 * index + part : index;
}

#define D d[index]
#define A a[operand_index(op, index, 0)]
#define B b[operand_index(op, index, 1)]
#define C c[index]
#define INTERPRET(name, ...) \
    case IN_LANES_##name: \
        for (size_t pair = 0; pair < count; pair += 2) \
            _Pragma("GCC unroll 2") for (size_t PART = 0; PART < 2; PART++) { \
                [[maybe_unused]] constexpr LaneOpcode op = IN_LANES_##name; \
                size_t index = pair + PART, n = instruction.n; \
                [[maybe_unused]] Bits *column = (Bits *)(pack->columns + n) + index; \
                [[maybe_unused]] const Bits *constant = (Bits *)(pack->constants + n), \
                                            *draw = (Bits *)(pack->draws + n * TURN_STEPS) + index; \
                [[maybe_unused]] const double *supply = pack->supplies + n * TURN_STEPS * PACK_LANES + pair / 2 * WIDTH; \
                __VA_ARGS__; \
            } \
        break;
#define INTERPRET_AS(Unsigned, Signed) \
    { \
        typedef Unsigned Amounts; \
        typedef Signed Ordered; \
        switch (instruction.op) { LANE_INSTRUCTIONS(INTERPRET) } \
    }

static void interpret_step(const LaneStep *step, const Pack *pack) {
    for (Term term = 0; term < step->code.count; term++) {
        LaneInstruction instruction = step->code.items[term];
        size_t count = pack->lanes / WIDTH * part_count(instruction.kind);
        Bits *d = vectors_of(pack, term);
        const Bits *a = vectors_of(pack, instruction.a), *b = vectors_of(pack, instruction.b),
                   *c = vectors_of(pack, instruction.c);

        LaneKind kind = step->code.items[instruction.a].kind;
        if (kind == KIND_DOUBLE) INTERPRET_AS(Doubles, Doubles)
        else if (kind == KIND_SINGLE) INTERPRET_AS(Singles, Singles)
        else INTERPRET_AS(Bits, Integers)
    }
}

/* More steps would change nothing in a lane that is idle. */
static size_t busy_lanes(const LaneStep *step, const Pack *pack) {
    size_t lanes = pack->lanes;
    while (lanes && is_set_in(pack, &step->columns.items[COLUMN_IS_IDLE], lanes - 1)) lanes--;
    return (lanes + GROUP_LANES - 1) / GROUP_LANES * GROUP_LANES;
}

void interpret_turn(const LaneStep *step, const Pack *pack) {
    Pack present = *pack;
    for (int i = 0; i < TURN_STEPS && present.lanes; i++, present.draws++) {
        interpret_step(step, &present);
        present.lanes = busy_lanes(step, &present);
    }
}
