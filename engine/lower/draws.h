/* Streams, draws, choices by weight, and delays. */
#pragma once

#include "engine/lower/emit.h"

typedef struct Lowering Lowering;

/* streams.c */
void plan_streams(Lowering *lowering);

/* draws.c */
Word lower_draw(Lowering *lowering, const Expression *draw);
/* With the checks of their ranges. */
const Word *lower_parameters(Lowering *lowering, const Expression *draw);
/* For a draw of constant parameters, perhaps scaled or shifted: its ticks, if a block can convert it so; else 0. */
Word lower_drawn_ticks(Lowering *lowering, const Expression *real, StepKind conversion);
/* The ticks to wait at a constant rate, if a block can work them out; else 0. */
Word lower_drawn_wait(Lowering *lowering, const char *stream, double rate);
Word lower_standard_exponential(Lowering *lowering, const char *stream);
/* Jumps to one of the targets, by weight. Where `contenders` is a word that holds 1, nothing is drawn. */
void lower_choice(Lowering *lowering, const char *stream, const Word *weights, const Label *targets, uint32_t count,
                  Word contenders);
/* The number of the winner among weights that are constant and positive. */
Word lower_fixed_choice(Lowering *lowering, const char *stream, const Word *weights, uint32_t count);
/* A point below the total weight, drawn unless there is just one contender. */
Word lower_point(Lowering *lowering, const char *stream, Word total, Word contenders);

/* delays.c */
/* The conversion of a real to a time, if a block can do it or it needs a check; else 0. */
Word lower_made_time(Lowering *lowering, const Expression *conversion);
/* The time at which the element's delay ends, counted from `start`. */
Word lower_due(Lowering *lowering, const Element *event, Word start);
/* The time at which a transition with a rate fires, counted from now. `rate` holds the value of its expression. */
Word lower_due_at_rate(Lowering *lowering, const Element *transition, Word rate);
