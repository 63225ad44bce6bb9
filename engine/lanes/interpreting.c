/* A turn by the interpreter, which takes each instruction for all lanes before the next. */
#include "engine/lanes/kernel.h"

static constexpr size_t WIDTH = GROUP_LANES;
#define LOW_LANES 0, 1, 2, 3
#define HIGH_LANES 4, 5, 6, 7
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
#define DEFINE_TYPE(Name, Item, bytes) typedef Item Name [[gnu::vector_size(WIDTH * (bytes)), gnu::may_alias]];
LANE_TYPES(DEFINE_TYPE)

#define HANDLER(op, kind) ((op) * 3U + ((kind) >= KIND_WIDE_MASK ? 2U : (kind) == KIND_SINGLE ? 1U : 0U))

/* The vectors of each operand lie in the order of their lanes. */
struct LaneOperation {
    uint32_t handler; /* its opcode, and the kind of its first operand */
    uint32_t n;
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
             (struct LaneOperation){HANDLER(instruction.op, step->code.items[instruction.a].kind), instruction.n, places[term], places[instruction.a],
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
#define supply (pack.supplies + ((size_t)operation.n * PACK_LANES + index / 2 * WIDTH) * RING_PLACES)
#define INTERPRET_AS(opcode, kind, Unsigned, Signed, ...) \
    case HANDLER(opcode, kind): { \
        [[maybe_unused]] typedef Unsigned Amounts; \
        [[maybe_unused]] typedef Signed Ordered; \
        constexpr LaneOpcode op = opcode; \
        size_t count = widens(op) || (is_wide(kind) && !narrows(op)) ? MOST_PARTS * groups : groups; \
        _Pragma("GCC unroll 8") for (size_t index = 0; index < count; index++) { __VA_ARGS__; } \
        break; \
    }
#define INTERPRET(name, ...) \
    INTERPRET_AS(IN_LANES_##name, KIND_INTEGER, Bits, Integers, __VA_ARGS__) \
    INTERPRET_AS(IN_LANES_##name, KIND_SINGLE, Singles, Singles, __VA_ARGS__) \
    INTERPRET_AS(IN_LANES_##name, KIND_DOUBLE, Doubles, Doubles, __VA_ARGS__)

static ALWAYS_INLINE void interpret_step(Pack pack, size_t groups) {
    for (size_t number = 0; number < pack.operation_count; number++) {
        struct LaneOperation operation = pack.operations[number];
        switch (operation.handler) { LANE_INSTRUCTIONS(INTERPRET) default : unreachable(); }
    }
}

#if defined __x86_64__
/* A loop over the groups would cost more in mispredicted jumps than it does to work on lanes that are not in use. */
[[gnu::target("avx2")]] static void interpret_step_avx2(const Pack *pack) {
    if (pack->lanes == GROUP_LANES) interpret_step(*pack, 1);
    else interpret_step(*pack, PACK_LANES / GROUP_LANES);
}
#endif

static void take_step(const Pack *pack, [[maybe_unused]] Vectors vectors) {
#if defined __x86_64__
    if (vectors >= VECTORS_AVX2) return interpret_step_avx2(pack);
#endif
    interpret_step(*pack, pack->lanes / GROUP_LANES);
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
