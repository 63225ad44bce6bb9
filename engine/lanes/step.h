/* One step of a net, without a branch, for as many replications as a vector holds. Every number is a real, and a truth
 * is a mask of all ones or all zeroes. */
#pragma once

#include "engine/lower/fragments.h"

/* A pack has up to so many lanes, in groups that fill the widest vector, and takes so many steps in a turn. */
enum { PACK_LANES = 32, GROUP_LANES = 8, TURN_STEPS = 64 };

/* Each is one C statement over the vectors D, A, B and C and the number N, which the interpreter compiles and the
 * native back end prints. Both define the types Reals and Masks, WIDTH, and for the present step and lanes `columns`,
 * `constants`, `draws` and `supplies`, which are rows of reals. */
#define LANE_INSTRUCTIONS(X) \
    X(CONSTANT, D = *(const Reals *)(constants + N * GROUP_LANES)) \
    X(LOAD, D = *(const Reals *)(columns + N * PACK_LANES)) \
    X(STORE, *(Reals *)(columns + N * PACK_LANES) = A) \
    X(DRAW, D = *(const Reals *)(draws + N * TURN_STEPS * PACK_LANES)) \
    X(FETCH, Masks at = (Masks)(A + 0x1p52) & (TURN_STEPS - 1); Reals fetched = A; \
      _Pragma("GCC unroll 8") for (int i = 0; i < WIDTH; i++) fetched[i] = \
          supplies[(N * TURN_STEPS + at[i]) * PACK_LANES + i]; \
      D = fetched) \
    X(ADD, D = A + B) \
    X(SUBTRACT, D = A - B) \
    X(MULTIPLY, D = A * B) \
    X(DIVIDE, D = A / B) \
    X(LESS, D = (Reals)(A < B)) \
    X(AT_MOST, D = (Reals)(A <= B)) \
    X(EQUAL, D = (Reals)(A == B)) \
    X(UNEQUAL, D = (Reals)(A != B)) \
    X(NOT, D = (Reals) ~(Masks)A) \
    X(AND, D = (Reals)((Masks)A & (Masks)B)) \
    X(OR, D = (Reals)((Masks)A | (Masks)B)) \
    X(XOR, D = (Reals)((Masks)A ^ (Masks)B)) \
    X(SELECT, D = (Reals)(((Masks)A & (Masks)B) | (~(Masks)A & (Masks)C)))

#define LANE_ENUMERATOR(name, ...) IN_LANES_##name,
typedef enum { LANE_INSTRUCTIONS(LANE_ENUMERATOR) } LaneOpcode;

/* An instruction's number, which stands for its result. */
typedef uint32_t Term;

typedef struct {
    LaneOpcode op;
    uint32_t n;
    Term a, b, c;
} LaneInstruction;

/* The first columns. The masks tell of the latest step, but that of faults stays set. */
enum {
    COLUMN_TICKS_LEFT, /* the lane goes no further */
    COLUMN_FIRINGS,
    COLUMN_IS_IDLE, /* it has stopped, is dead, or has no ticks left */
    COLUMN_HAS_STOPPED,
    COLUMN_IS_DEAD,
    COLUMN_HAS_FAULT,
    FIXED_COLUMNS,
};

/* What a column stands for in a replication's machine. */
typedef struct {
    enum {
        COLUMN_OWN, /* nothing; it starts as `value` */
        COLUMN_INTEGER,
        COLUMN_REAL,
        COLUMN_LEVEL,   /* of the watch whose tally is at `word` */
        COLUMN_ENTRIES, /* how often `value` was observed since it was last entered in the tally at `word` */
    } kind;
    Word word;
    double value;
} Column;

/* A ring of values for each lane, and the column that counts those taken. */
typedef struct {
    Supply supply;
    uint32_t taken;
} Ring;

/* In place of a delay that never ends. It is less than infinity, which stands for no timer, and time does not wear it.
 */
static constexpr double ENDLESS_TICKS = 1e300;

static inline double lane_ticks(int64_t ticks) { return ticks == NEVER ? ENDLESS_TICKS : (double)ticks; }

typedef struct {
    VECTOR(LaneInstruction) code;
    VECTOR(double) constants;
    VECTOR(Column) columns;
    VECTOR(Ring) rings;
    uint32_t draws; /* of a step. The first is exponential, and the others lie between 0 and 1 */
} LaneStep;

/* The arena owns the result. Returns null, or what is in the way. */
const char *plan_step(const Fragments *fragments, Arena *arena, LaneStep *step);
