/* Where a chain spends its time, and the figures that follow from that. */
#pragma once

#include "engine/markov/stationary.h"

typedef struct {
    Shares lasting; /* by state: its probability in the long run, or at the time asked for */
    Shares passing; /* the time expected in it before that, if it is left for good; null for a given time */
    LanFigure end_time;
    double cut_mass; /* the probability of the states at the cut-off, or at a given time of having been cut off. It is 1
                        if the chain can only run into that */
    Components classes; /* in the long run */
    bool *is_closed;    /* by class */
} Occupancy;

void occupancy_clear(Occupancy *occupancy);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Occupancy, occupancy_clear)

/* Both mean nothing if the effort has ended. `wanted` is the error of each share, as a share of it. */
Occupancy long_run(const Chain *chain, double wanted, Effort *effort);
Occupancy at_time(const Chain *chain, double time, Effort *effort);

/* A figure, and the size that its precision is a share of: its value, unless terms of both signs cancel in it. */
typedef struct {
    double value, error, size;
} Estimate;

static constexpr Estimate NO_ESTIMATE = {NAN, NAN, NAN};

enum { FIGURE_MEAN, FIGURE_RATE, FIGURE_PASSING_COUNT, FIGURE_PASSING_SUM, FIGURES };

typedef struct {
    Estimate figures[FIGURES]; /* the last two are the totals before the states that last */
    double least, most;
    double highest_least; /* of a watch: over the closed classes, the largest of its least values in each */
    VECTOR(LanValueShare) shares;
} ColumnFigures;

enum { END_PROBABILITY, END_TIME, END_FIGURES };

typedef struct {
    ColumnFigures *columns; /* as in the chain */
    uint32_t column_count;
    Estimate end[END_FIGURES];
    unsigned endings; /* the flags of the states in which it can end */
    uint32_t closed_classes;
    double cut_mass;
    uint64_t states, lumped_states;
} Figures;

Figures figures_of(const Chain *chain, const Occupancy *occupancy, Arena *arena);
/* Of two positive figures. */
Estimate ratio_of(Estimate above, Estimate below);
