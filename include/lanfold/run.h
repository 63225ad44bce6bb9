/* Running a net. Part of <lanfold.h>. */
#ifndef LANFOLD_RUN_H
#define LANFOLD_RUN_H

#include "net.h"

LAN_BEGIN_DECLARATIONS

typedef enum { LAN_ENGINE_AUTO, LAN_ENGINE_NATIVE, LAN_ENGINE_INTERPRET, LAN_ENGINE_SCAN, LAN_ENGINES } LanEngine;
const char *lan_engine_name(LanEngine engine);

/* Arrivals in memory: either `csv`, as a file would hold it, or rows of numbers. */
typedef struct {
    const char *csv;
    size_t length;        /* 0 if the text ends at its first zero */
    LanNames columns;     /* of the rows: "time" and any attributes */
    const double *values; /* row after row; NaN is an empty cell. In an error, row 0 is line 2 */
    size_t row_count;
    const char *const *inputs; /* the input of each row; may be NULL if the net has just one */
    const char *name;          /* in messages; by default "<arrivals>" */
} LanArrivals;

typedef struct {
    LanEngine engine;
    const char *input;          /* the path of a CSV file of arrivals */
    double step;                /* of the fixed-step clock; 0 for the next-event clock */
    const char *const *plugins; /* shared libraries that hold the net's `extern` functions */
    size_t plugin_count;
    int64_t max_firings;   /* in one instant; 0 for 50 million */
    size_t max_memory;     /* bytes for the tokens of one run; 0 for 1 GiB */
    const char *time_unit; /* what one unit of model time is, for date-times in `input`: "s", "min", "h" and so on */
    void (*note)(void *context, const char *text); /* is told what was passed over in `input`; may be NULL */
    void *note_context;
    const LanArrivals *arrivals; /* in place of `input` */
} LanEngineOptions;

/* Processes that share an experiment. Each calls with the same arguments, and each gets the whole result. */
typedef struct {
    int rank, size;
    /* Copies `length` bytes from the process `root` to all others. */
    void (*broadcast)(void *data, size_t length, int root);
} LanCluster;

#define LAN_UNTIL_STOP (-1.0)
#define LAN_WARMUP_AUTO (-1.0)

typedef struct {
    LanEngineOptions engine;
    double until, warmup; /* `until` = 0 is time 0, unless all options are zero: then it is LAN_UNTIL_STOP */
    uint64_t seed;
    uint32_t replications; /* 0 for 1 */
    unsigned jobs;         /* threads; 0 for one on each core */
    double precision;      /* if not 0, runs on until each half-width is at most this share of its estimate */
    bool distributions;    /* keeps what lan_quantile and lan_histogram need */
    FILE *events, *trace;  /* CSV of the first replication's reaction and firings */
    /* Called now and then, by one thread at a time. Returning false ends the run with the results so far. */
    bool (*progress)(void *context, double share_done);
    void *context;
    const LanCluster *cluster;
    bool keep_going; /* in lan_run_all, a net whose run fails gets results with an `error`, and the others go on */
    /* Runs the replications side by side in vector lanes, where the net suits them. They then draw other values, so
     * the figures are the same only in distribution. */
    bool lanes;
} LanRunOptions;

typedef struct LanDistribution LanDistribution;

/* Why a figure has no interval. */
typedef enum {
    LAN_DOUBT_NONE,
    LAN_DOUBT_SHORT,      /* too few entries, or too short a run for how slowly the figure changes */
    LAN_DOUBT_UNSETTLED,  /* an automatic warm-up left replications that still depend on their start */
    LAN_DOUBT_UNSTABLE,   /* a queue keeps growing */
    LAN_DOUBT_RARE,       /* it rests on a few events */
    LAN_DOUBT_UNSEEN,     /* there was no entry, or the value never changed */
    LAN_DOUBT_NOT_FINITE, /* a value was infinite or NaN */
    LAN_DOUBTS
} LanDoubt;
const char *lan_doubt_name(LanDoubt doubt);

/* A figure for which there is too little data is NaN. Half-widths are those of 95% intervals. */
typedef struct {
    const char *name;
    LanChannelKind kind;
    int64_t count;
    double rate, rate_half_width, mean, half_width, min, max;
    bool growing;                        /* a watched queue that kept growing, so that its mean is no steady state */
    const LanDistribution *distribution; /* if asked for; that of a watch is weighted by time */
    LanDoubt doubt, rate_doubt;          /* about the mean and the rate */
    bool unsettled;           /* replications have not reached a steady state; an interval is for the time measured */
    double needed_until;      /* about the length of run that would lift a doubt or settle, or NaN */
    double unseen_rate_bound; /* what was never seen begins at most at this rate, with 95% confidence; else NaN */
} LanChannelResult;

typedef struct {
    const char *name;
    int64_t tokens;
} LanStuck;

typedef struct {
    const LanChannelResult *channels;
    size_t channel_count;
    int64_t firings;
    uint32_t replications;
    double warmup, end;    /* `end` is that of the first replication */
    bool stopped;          /* by a `stop` condition */
    bool interrupted;      /* by `progress` */
    bool imprecise;        /* gave up before the precision was reached */
    bool short_warmup;     /* the run was too short for the steady state that an automatic warm-up seeks */
    double dead_since;     /* when the first replication came to a state in which nothing more can happen, or NaN */
    const LanStuck *stuck; /* where tokens were waiting then */
    size_t stuck_count;
    LanEngine engine;        /* the one in use at the end */
    const LanStuck *growing; /* where tokens kept piling up in the first replication, and how many were there */
    size_t growing_count;
    bool uncut;               /* an automatic warm-up left the run whole, since it ends by itself */
    const LanError *error;    /* only with `keep_going`; there are no figures then */
    unsigned lanes;           /* the replications in one vector; 0 if they ran one by one */
    const char *why_no_lanes; /* if they were asked for and not used; else NULL */
} LanResults;

LanResults *lan_run(const LanNet *net, const LanRunOptions *options, LanError **error);
/* Runs several nets with common random numbers, sharing the cores among all of them, and fills `results`. */
bool lan_run_all(const LanNet *const *nets, size_t count, const LanRunOptions *options, LanResults **results,
                 LanError **error);
void lan_results_free(LanResults *results);
/* What the user should know about them, in words; for lan_names_free. */
LanNames *lan_results_notes(const LanResults *results);

/* Within 0.4% of the true sample quantile. NaN without a distribution or values, or for a share outside 0 to 1. */
double lan_quantile(const LanDistribution *distribution, double share);

typedef struct {
    double from, to; /* `from` is included */
    int64_t count;   /* of entries; 0 for a watch */
    double share;    /* of all entries, or for a watch of the time */
} LanBin;

/* Fills at most `most` (at least 2) bins of one round width, and returns how many. */
size_t lan_histogram(const LanDistribution *distribution, LanBin *bins, size_t most);

/* A run that a program steps through. It must not outlive its net. */
typedef struct LanSimulation LanSimulation;

typedef struct {
    const char *channel;
    LanChannelKind kind;
    double value; /* NaN for an output */
} LanEntry;

/* The entries are valid until the next step. */
typedef struct {
    double time;
    const LanEntry *entries;
    size_t entry_count;
} LanInstant;

LanSimulation *lan_simulation_new(const LanNet *net, const LanEngineOptions *options, uint64_t seed, LanError **error);
/* Runs the next instant. Returns false when there is none, or at an error. */
bool lan_simulation_step(LanSimulation *simulation, LanInstant *instant, LanError **error);
/* The tokens in a position or an activity, or a register's value (an array's first); NaN for any other name. */
double lan_simulation_read(const LanSimulation *simulation, const char *name);
void lan_simulation_free(LanSimulation *simulation);

LAN_END_DECLARATIONS

#endif
