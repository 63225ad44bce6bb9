/* The language as a weighted grammar, from which generate_any_net writes its nets. A new feature is a new row. */
#pragma once

#include <stddef.h>

/* What a production may use where it stands. */
enum {
    /* These hold for a whole net or not at all. */
    MAY_FAIL = 1 << 0,
    MAY_CLUTTER = 1 << 1, /* optional clauses are frequent */
    MAY_CROWD = 1 << 2,
    MAY_CALL = 1 << 3,
    HAS_GRID = 1 << 4,
    HAS_FLOWS = 1 << 5,
    HAS_INPUTS = 1 << 6,
    HAS_PARTS = 1 << 7,
    HAS_TABLES = 1 << 8, /* with functions, formulas as parameters, and families that are indexed at run time */
    HAS_SCHEDULES = 1 << 9,
    MAY_PICK = 1 << 10, /* by keys, and to borrow, load and interrupt */
    MAY_WAIT_FOREVER = 1 << 11,

    MAY_NEST = 1 << 12, /* until a few productions that need it stand inside each other */
    MAY_DRAW = 1 << 13,
    HAS_NOW = 1 << 14, /* in any way, and not just in comparisons */
    HAS_TOKEN = 1 << 15,
    HAS_GATES = 1 << 16,
    HAS_VARIABLE = 1 << 17, /* the int `v` */
    IN_FAMILY = 1 << 18,    /* of the index `i`, from 1 to `size` */
    IN_WATCH = 1 << 19,
    IN_PART = 1 << 20,
    HAS_TAKEN = 1 << 21,     /* a token from the queue of the stage */
    HAS_RESOURCE = 1 << 22,  /* one from its pool */
    HAS_REMAINING = 1 << 23, /* one from its activity */
};

/* In the text, `$name` is a production of that symbol, and `|` parts equally likely texts. The net is a row of stages,
 * each with a queue: `#` is the number of the present stage, `$next` the queue of the next one, `$later` that of any
 * later one and `$any` any at all. `$new` is a new name, and `$stages` writes `$stage` for each. */
typedef struct {
    const char *symbol;
    unsigned weight; /* of all its texts together */
    const char *texts;
    unsigned needs, shuns;   /* it is chosen only with all of the first, and none of the second */
    unsigned grants, denies; /* to the symbols in it */
} Production;

extern const Production grammar[];
extern const size_t grammar_size;
