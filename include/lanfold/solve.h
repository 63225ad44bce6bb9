/* Exact figures of a Markovian net. Part of <lanfold.h>. */
#ifndef LANFOLD_SOLVE_H
#define LANFOLD_SOLVE_H

#include "experiment.h"

LAN_BEGIN_DECLARATIONS

typedef struct {
    bool has_time; /* the figures are for the moment `at`, and not for the long run */
    double at;
    double precision;           /* of each figure, as a share of it; 0 for 1e-6 */
    uint64_t max_states;        /* 0 for 20 million */
    size_t max_memory;          /* bytes; 0 for 4 GiB */
    unsigned jobs;              /* threads; 0 for one on each core. The figures do not depend on it */
    const char *const *plugins; /* shared libraries that hold the net's `extern` functions */
    size_t plugin_count;
    /* Called now and then. Returning false ends the work. */
    bool (*progress)(void *context, double share_done);
    void *context;
} LanSolveOptions;

/* The true value lies within `error` of `value`. Both are NaN where there is no figure. */
typedef struct {
    double value, error;
} LanFigure;

typedef struct {
    double value;
    double share; /* of the time for a watch, and else of the entries */
} LanValueShare;

typedef struct {
    const char *name;
    LanChannelKind kind;
    LanFigure rate, mean;
    double min, max;             /* NaN if there is none, or if it lies beyond a cut-off */
    const LanValueShare *shares; /* by rising value */
    size_t share_count;
} LanSolvedChannel;

typedef enum {
    LAN_SOLVED,
    LAN_SOLVED_ROUGHLY, /* the errors hold, but some are over the precision */
    LAN_OVER_BUDGET,    /* of states, memory or work. From here on there are no figures */
    LAN_INTERRUPTED,
} LanSolveStatus;

typedef struct {
    LanSolveStatus status;
    const LanSolvedChannel *channels;
    size_t channel_count;
    uint64_t states, lumped_states; /* in which time passes, added up over independent pieces */
    bool can_end;                   /* by a `stop` or a deadlock */
    LanFigure end_probability;      /* ever, or up to `at` */
    LanFigure end_time;             /* the mean, given that it ends */
    bool has_reused_states;         /* those of the point before, in a sweep */
    LanNames notes;                 /* what the user should know, in words */
} LanSolution;

/* Fails, and names the element at fault, for a net that has no Markov chain. */
LanSolution *lan_solve(const LanNet *net, const LanSolveOptions *options, LanError **error);
void lan_solution_free(LanSolution *solution);

typedef struct {
    const LanSweep *sweep;
    const LanSolution *const *solutions; /* by point */
} LanSolvedSweep;

/* `ranges` are as for lan_sweep_parse, and `watch_all` does what lan_net_watch_all does. */
LanSolvedSweep *lan_solve_sweep(const LanModel *model, LanNames ranges, bool watch_all, const LanSolveOptions *options,
                                LanError **error);
/* A row for each point and channel; for lan_text_free. */
char *lan_solved_sweep_csv(const LanSolvedSweep *solved);
void lan_solved_sweep_free(LanSolvedSweep *solved);

LAN_END_DECLARATIONS

#endif
