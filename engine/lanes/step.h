/* One step of a net, without a branch, for as many replications as a vector holds. */
#pragma once

#include "engine/lanes/instructions.h"
#include "engine/lower/fragments.h"

/* An int of 32 bits is at fault if it is larger between turns. Within one, it can grow to no more than twice that. */
enum { LARGEST_NARROW_INTEGER = 1 << 23 };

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

typedef struct {
    /* What it stands for in a replication's machine. */
    enum {
        COLUMN_OWN, /* nothing; it starts as `value` */
        COLUMN_INTEGER,
        COLUMN_REAL,
        COLUMN_LEVEL,    /* of the watch whose tally is at `word` */
        COLUMN_INCREASE, /* what has yet to be added to the int at `word` */
        COLUMN_ENTRIES,  /* how often `value` was observed since it was last entered in the tally at `word` */
    } role;
    LaneKind kind; /* a real that is held as an int is never negative, and -1 stands for what is not finite */
    Word word;
    double value;
    uint32_t row; /* a wide one has two */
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
    VECTOR(uint64_t) constants; /* a narrow one is there twice */
    VECTOR(Column) columns;
    VECTOR(Ring) rings;
    uint32_t rows;
    uint32_t draws; /* of a step. The first is an exponential single, and the others are ints of 31 random bits */
} LaneStep;

/* The arena owns the result. Returns null, or what is in the way. */
const char *plan_step(const Fragments *fragments, LaneNumbers numbers, Arena *arena, LaneStep *step);
/* cost.c: with every lane of a pack in use. */
double step_cost(const LaneStep *step, const Fragments *fragments);
