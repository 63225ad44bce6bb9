/* Streams, and how the steps of a draw are shared out between a block and the place of use. */
#pragma once

#include "engine/lower/draws.h"

enum { MOST_STEPS = 12 };

typedef struct {
    DrawStep step; /* a parameter that it lacks is word 0 */
    bool varies;   /* a parameter may change in the course of a run */
} RecipeStep;

/* What is done to the next value of a stream. */
typedef struct {
    const char *stream;
    RecipeStep steps[MOST_STEPS];
    uint32_t count;
} Recipe;

static inline void add_step(Recipe *recipe, DrawStep step, bool varies) {
    g_assert(recipe->count < MOST_STEPS);
    recipe->steps[recipe->count++] = (RecipeStep){step, varies};
}

/* These two have the steps that distort the draws of a program that is being checked. */
Recipe recipe_of_bits(Lowering *lowering, const char *stream);
Recipe recipe_of_exponential(Lowering *lowering, const char *stream);

/* Whether a block would take every step of one more recipe with constant parameters. */
bool finishes_in_blocks(const Lowering *lowering, const char *stream);
/* Draws, into a new temporary. */
Word lower_recipe(Lowering *lowering, const Recipe *recipe);
