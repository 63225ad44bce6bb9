/* A turn by the interpreter, which takes each instruction for all lanes before the next. */
#include "engine/lanes/kernel.h"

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
             (struct LaneOperation){HANDLER(instruction.op, step->code.items[instruction.a].kind), instruction.n,
                                    places[term], places[instruction.a], places[instruction.b], places[instruction.c]});

        EACH_OPERAND(operand, instruction) {
            if (uses[operand] != term) continue;
            PUSH(arena, room.vacant[is_wide(step->code.items[operand].kind)], places[operand]);
            uses[operand] = 0;
        }
    }
    PUSH(arena, operations, (struct LaneOperation){HANDLER(LANE_OPCODES, KIND_INTEGER)});
    pack->operations = operations.items;
}

#define DEFINE_TYPE(Name, Item, bytes) typedef Item Name [[gnu::vector_size(WIDTH * (bytes)), gnu::may_alias]];
#define WIDENS(op) ((op) == IN_LANES_FETCH || ((op) >= IN_LANES_WIDEN_MASK && (op) < IN_LANES_NARROW_MASK))
#define NARROWS(op) ((op) >= IN_LANES_NARROW_MASK)
#define OPERAND(rows, part) ((const Bits *)(rows))[WIDENS(op) ? vector : NARROWS(op) ? 2 * vector + (part) : index]

#define D ((Bits *)operation.d)[index]
#define A OPERAND(operation.a, 0)
#define B OPERAND(operation.b, 1)
#define C OPERAND(operation.c, 0)
#define column ((Bits *)&pack.columns[operation.n] + index)
#define constant (&pack.constants[(size_t)operation.n * MOST_PARTS])
#define draw ((const Bits *)&pack.draws[(size_t)operation.n * TURN_STEPS] + index)
#define supply (pack.supplies + ((size_t)operation.n * PACK_LANES + vector * WIDTH) * RING_PLACES)
#define DISPATCH goto *handlers[at->handler]
#define HANDLE_AS(name, kind, Unsigned, Signed, ...) \
    handle_##name##_##kind : { \
        [[maybe_unused]] typedef Unsigned Amounts; \
        [[maybe_unused]] typedef Signed Ordered; \
        constexpr LaneOpcode op = IN_LANES_##name; \
        constexpr size_t parts = WIDENS(op) || (kind == KIND_DOUBLE && !NARROWS(op)) ? MOST_PARTS : 1; \
        struct LaneOperation operation = *at++; \
        for (size_t vector = 0; vector < pack.lanes / WIDTH; vector++) \
            _Pragma("GCC unroll 2") for (size_t PART = 0; PART < parts; PART++) { \
                size_t index = vector * parts + PART; \
                __VA_ARGS__; \
            } \
        DISPATCH; \
    }
#define HANDLE(name, ...) \
    HANDLE_AS(name, KIND_INTEGER, Bits, Integers, __VA_ARGS__) \
    HANDLE_AS(name, KIND_SINGLE, Singles, Singles, __VA_ARGS__) \
    HANDLE_AS(name, KIND_DOUBLE, Doubles, Doubles, __VA_ARGS__)
#define ADDRESSES(name, ...) \
    &&handle_##name##_KIND_INTEGER, &&handle_##name##_KIND_SINGLE, &&handle_##name##_KIND_DOUBLE,

/* Each handler jumps straight to the next, which is easier to predict. */
#define INTERPRET_STEP(width) \
    constexpr size_t WIDTH = width; \
    LANE_TYPES(DEFINE_TYPE) \
    static const void *const handlers[] = {LANE_INSTRUCTIONS(ADDRESSES) && end}; \
    const struct LaneOperation *at = pack.operations; \
    DISPATCH; \
    LANE_INSTRUCTIONS(HANDLE) \
    end:

#define LOW_LANES 0, 1
#define HIGH_LANES 2, 3
#define EVEN_LANES 0, 2, 4, 6
static void interpret_portably(Pack pack) { INTERPRET_STEP(PORTABLE_LANES); }
#undef LOW_LANES
#undef HIGH_LANES
#undef EVEN_LANES

#if defined __x86_64__
#define LOW_LANES 0, 1, 2, 3
#define HIGH_LANES 4, 5, 6, 7
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
[[gnu::target("avx2")]] static void interpret_with_avx2(Pack pack) { INTERPRET_STEP(GROUP_LANES); }
#endif

static void interpret_step(const Pack *pack, [[maybe_unused]] Vectors vectors) {
#if defined __x86_64__
    if (vectors >= VECTORS_AVX2) return interpret_with_avx2(*pack);
#endif
    interpret_portably(*pack);
}

/* More steps would change nothing in a lane that is idle. */
static size_t busy_lanes(const LaneStep *step, const Pack *pack) {
    size_t lanes = pack->lanes;
    while (lanes && is_set_in(pack, &step->columns.items[COLUMN_IS_IDLE], lanes - 1)) lanes--;
    return (lanes + GROUP_LANES - 1) / GROUP_LANES * GROUP_LANES;
}

void interpret_turn(const LaneStep *step, const Pack *pack, Vectors vectors) {
    Vectors usable = MIN(vectors, widest_vectors());
    Pack present = *pack;
    for (int i = 0; i < TURN_STEPS && present.lanes; i++, present.draws++) {
        interpret_step(&present, usable);
        present.lanes = busy_lanes(step, &present);
    }
}
