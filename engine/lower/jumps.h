/* The firing rule for a net's Markov chain. The state is a row of cells: first the counts of tokens, then the numbers
 * of lists and plans, and the registers. Each phase is a move as in moves.h, whose places are those counts. */
#pragma once

#include "engine/lower/moves.h"

typedef struct {
    const Element *event;
    LoweredMove taking, finishing; /* the second is an activity's */
    bool may_fork[2];              /* by whether it is the start: it draws, other than a delay's length */
    bool omits_statements[2];      /* they only observe constants */
    double rate;                   /* of the one exponential phase that is all of its delay; else 0 */

    /* Words in the state, or 0. */
    Word plan;  /* of the timer of an `after` that has no `rate` */
    Word stays; /* the list of an activity's running stays, unless it only counts them */
    Word count, ripe;

    /* Items of the program. The first starts that timer, or ripens the token in `ripening`. */
    uint32_t routine, pause_routine;
    uint32_t width; /* of its runs of stays */
} LoweredEvent;

typedef struct {
    MoveWords words;
    uint32_t counts, cells;
    const Element **owners;      /* by cell */
    VECTOR(LoweredEvent) events; /* in order */
    Word ripening;               /* the stored attributes of a token */
    Word truth;                  /* what the routines of pauses and stops leave */
    uint32_t stop_routine, watch_routine;
    Word watched; /* what the last leaves: a real for each channel */
} LoweredJumps;

/* The arena owns the result. Fails, and names the element, if the text shows that the net has no such chain. */
bool lower_jumps(const Net *net, Arena *arena, LoweredJumps *jumps, LanError **error);
