/* A turn by the interpreter, which takes each instruction for all lanes before the next. */
#include "engine/lanes/kernel.h"

static constexpr size_t WIDTH = GROUP_LANES;
#define LOW_LANES 0, 1, 2, 3
#define HIGH_LANES 4, 5, 6, 7
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
#define DEFINE_TYPE(Name, Item, bytes) typedef Item Name [[gnu::vector_size(WIDTH * (bytes)), gnu::may_alias]];
LANE_TYPES(DEFINE_TYPE)

/* The vectors of each operand lie in the order of their lanes. */
struct LaneOperation {
    LaneOpcode op;
    LaneKind operand_kind;
    uint32_t n, parts;
    Row *d;
    const Row *a, *b, *c;
};

typedef struct {
    Row *unused;
    VECTOR(Row *) vacant[2]; /* narrow and wide */
} Room;

static Row *take_rows(Room *room, LaneKind kind) {
    auto vacant = &room->vacant[is_wide(kind)];
    if (vacant->count) return vacant->items[--vacant->count];

    room->unused += part_count(kind);
    return room->unused - part_count(kind);
}

static Term *last_uses(const LaneStep *step, Arena *arena) {
    Term *uses = NEW_ARRAY(arena, Term, step->code.count);
    for (Term term = 0; term < step->code.count; term++)
        EACH_OPERAND(operand, step->code.items[term]) uses[operand] = term;
    return uses;
}

/* Columns and constants are read where they are. Other terms take turns in as few rows as may be, which stay in the
 * cache. */
void prepare_operations(const LaneStep *step, Pack *pack, Arena *arena) {
    Term *uses = last_uses(step, arena);
    Row **places = NEW_ARRAY(arena, Row *, step->code.count);
    Room room = {pack->terms};
    VECTOR(struct LaneOperation) operations = {};
    for (Term term = 0; term < step->code.count; term++) {
        LaneInstruction instruction = step->code.items[term];
        if (instruction.op == IN_LANES_CONSTANT) places[term] = &pack->constants[(size_t)instruction.n * MOST_PARTS];
        if (instruction.op == IN_LANES_LOAD) places[term] = &pack->columns[instruction.n];
        if (places[term]) {
            uses[term] = 0;
            continue;
        }

        if (instruction.op != IN_LANES_STORE) places[term] = take_rows(&room, instruction.kind);
        PUSH(arena, operations,
             (struct LaneOperation){instruction.op, step->code.items[instruction.a].kind, instruction.n,
                                    (uint32_t)part_count(instruction.kind), places[term], places[instruction.a],
                                    places[instruction.b], places[instruction.c]});

        EACH_OPERAND(operand, instruction) {
            if (uses[operand] != term) continue;
            PUSH(arena, room.vacant[is_wide(step->code.items[operand].kind)], places[operand]);
            uses[operand] = 0;
        }
    }
    pack->operations = operations.items;
    pack->operation_count = operations.count;
}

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

#define D ((Bits *)operation.d)[index]
#define A ((const Bits *)operation.a)[operand_index(op, index, 0)]
#define B ((const Bits *)operation.b)[operand_index(op, index, 1)]
#define C ((const Bits *)operation.c)[index]
#define PART (index % 2)
#define column ((Bits *)&pack.columns[operation.n] + index)
#define constant (&pack.constants[(size_t)operation.n * MOST_PARTS])
#define draw ((const Bits *)&pack.draws[(size_t)operation.n * TURN_STEPS] + index)
#define supply (pack.supplies + (size_t)operation.n * TURN_STEPS * PACK_LANES + index / 2 * WIDTH)
#define INTERPRET(name, ...) \
    case IN_LANES_##name: \
        for (size_t first = 0; first < count; first += at_once) \
            _Pragma("GCC unroll 4") for (size_t index = first; index < first + at_once; index++) { \
                [[maybe_unused]] constexpr LaneOpcode op = IN_LANES_##name; \
                __VA_ARGS__; \
            } \
        break;
#define INTERPRET_AS(Unsigned, Signed) \
    { \
        typedef Unsigned Amounts; \
        typedef Signed Ordered; \
        switch (operation.op) { LANE_INSTRUCTIONS(INTERPRET) } \
    }

/* The lanes must fill so many vectors, or a multiple. */
static ALWAYS_INLINE void interpret_step(Pack pack, size_t at_once) {
    for (size_t number = 0; number < pack.operation_count; number++) {
        struct LaneOperation operation = pack.operations[number];
        size_t count = pack.lanes / WIDTH * operation.parts;
        if (operation.operand_kind == KIND_DOUBLE) INTERPRET_AS(Doubles, Doubles)
        else if (operation.operand_kind == KIND_SINGLE) INTERPRET_AS(Singles, Singles)
        else INTERPRET_AS(Bits, Integers)
    }
}

#if defined __x86_64__
[[gnu::target("avx2")]] static void interpret_step_avx2(const Pack *pack) {
    if (pack->lanes == PACK_LANES) interpret_step(*pack, PACK_LANES / WIDTH);
    else interpret_step(*pack, 1);
}
#endif

static void take_step(const Pack *pack, [[maybe_unused]] Vectors vectors) {
#if defined __x86_64__
    if (vectors >= VECTORS_AVX2) return interpret_step_avx2(pack);
#endif
    interpret_step(*pack, 1);
}

/* More steps would change nothing in a lane that is idle. */
static size_t busy_lanes(const LaneStep *step, const Pack *pack) {
    size_t lanes = pack->lanes;
    while (lanes && is_set_in(pack, &step->columns.items[COLUMN_IS_IDLE], lanes - 1)) lanes--;
    return (lanes + WIDTH - 1) / WIDTH * WIDTH;
}

void interpret_turn(const LaneStep *step, const Pack *pack, Vectors vectors) {
    Vectors usable = MIN(vectors, widest_vectors());
    Pack present = *pack;
    for (int i = 0; i < TURN_STEPS && present.lanes; i++, present.draws++) {
        take_step(&present, usable);
        present.lanes = busy_lanes(step, &present);
    }
}
