/* Runs of a model at each point of a sweep. Part of <lanfold.h>. */
#ifndef LANFOLD_EXPERIMENT_H
#define LANFOLD_EXPERIMENT_H

#include "optimize.h"
#include "run.h"

LAN_BEGIN_DECLARATIONS

typedef struct {
    const LanSetting *settings; /* one for each swept parameter */
    const char *label;          /* "at load=0.5: ", to start a message; "" if nothing is swept */
} LanPoint;

/* Every combination of the swept values, with the last parameter changing fastest. */
typedef struct {
    LanNames parameters;
    const LanPoint *points;
    size_t point_count; /* 1 if nothing is swept */
} LanSweep;

/* Each range is NAME=FROM:TO:STEP or NAME=A,B,C. */
LanSweep *lan_sweep_parse(LanNames ranges, LanError **error);
/* The point's settings override the model's. The reader's notes are told at point 0 only. */
LanNet *lan_sweep_net(const LanSweep *sweep, size_t point, const LanModel *model, LanError **error);
void lan_sweep_free(LanSweep *sweep);

typedef struct {
    LanRunOptions run; /* `keep_going` is set as needed */
    LanNames sweep;    /* as for lan_sweep_parse */
    bool watch_all;    /* as lan_net_watch_all does */
    /* Optimizes each net, and checks it in a short run. This only saves time: if anything goes wrong, in the check or
     * in the run itself, the plain net is run, and `events` and `trace` are written anew. */
    bool optimize;
    bool verbose;            /* notes whether each net was optimized */
    const double *quantiles; /* shares from 0 to 1, for the CSV and the JSON */
    size_t quantile_count;
    bool tries_solving; /* spends a few milliseconds to set `is_solvable` */
    LanLevel preserve;  /* LAN_DISTRIBUTION implies `optimize`, allows the rules of that level, and sets `run.lanes` */
} LanExperimentOptions;

typedef struct {
    const LanSweep *sweep;
    const double *quantiles;
    size_t quantile_count;
    const LanResults *const *results; /* by point; NULL until it has run */
    size_t failed;                    /* points whose results have an `error` */
    const LanError *failures;         /* a chain of those errors, each with the label of its point */
    bool is_solvable;                 /* lan_solve gives all of the first point's figures at once */
} LanExperiment;

/* Reads and prepares the net of each point. What the model and the options point at must last until it has run. */
LanExperiment *lan_experiment_new(const LanModel *model, const LanExperimentOptions *options, LanError **error);
/* Among several points, one whose run fails is counted in `failed`, and the others go on. */
bool lan_experiment_run(LanExperiment *experiment, LanError **error);
/* A row for each point and channel; for lan_text_free. NULL until it has run. */
char *lan_experiment_csv(const LanExperiment *experiment);
void lan_experiment_free(LanExperiment *experiment);

LAN_END_DECLARATIONS

#endif
