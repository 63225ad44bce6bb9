/* One replication, measured: past its warm-up, in batches, and resumable so that it can be made longer. */
#pragma once

#include "engine/experiment/distribution.h"
#include "engine/experiment/statistics.h"
#include "engine/simulator.h"

typedef struct Replication Replication;

enum { BATCHES_PER_CENSUS = 4 };

typedef struct {
    Simulator *simulator;
    RunSetup run;
    int64_t warmup, until;
    size_t batches; /* 0 if only totals are wanted */
    bool distributions;
    bool time_shares; /* watches get distributions too */
    bool takes_censuses;
    FILE *events, *trace;
    /* Told of the ticks covered since the last call; returns false to interrupt. */
    bool (*progress)(void *context, double ticks);
    void *context;
} ReplicationSetup;

/* A watch's value, and since when its distribution lacks it. */
typedef struct {
    double value;
    int64_t since;
} Held;

/* `last` is where the run stands: RUN_AT_HORIZON, RUN_STOPPED, RUN_FAILED, or RUN_PAUSED if it was interrupted. */
struct Replication {
    ReplicationSetup setup;
    Arena *arena;
    const Net *net;
    Machine *machine;
    RunState last;
    int64_t end; /* how far it has come */
    bool measuring;
    int64_t batch_ticks;
    VECTOR(Totals *) marks;   /* at the warm-up's end and at each batch's, by channel id */
    VECTOR(float *) censuses; /* at every few marks: the tokens in each element, by id */
    LanDistribution **distributions;
    Held *held; /* by channel id */
};

Replication *replication_start(ReplicationSetup setup);
void replication_run(Replication *replication, int64_t until);
/* For whoever runs the machine in its place: where it must next be looked at, and what is due once `end` is there. */
int64_t replication_next_horizon(Replication *replication, int64_t until);
void replication_reach_horizon(Replication *replication);
void replication_free(Replication *replication);

/* Whether nothing more can happen. */
bool replication_is_dead(const Replication *replication);
/* Says why its last state is RUN_FAILED. */
void replication_fail(const Replication *replication, LanError **error);
/* 0 for an element that holds none. */
int64_t replication_tokens(const Replication *replication, const Element *element);
/* An empty one, or null if the channel is to have none. */
LanDistribution *distribution_for(const ReplicationSetup *setup, const Channel *channel, Arena *arena);

/* Since the warm-up. A time channel's sum is in ticks. */
Totals replication_totals(const Replication *replication, const Channel *channel);
/* The batches, for the channel's mean or else for its rate. */
void replication_series(const Replication *replication, const Channel *channel, bool of_mean, Series *series);

/* What a channel's sum is divided by to give its mean. */
static inline double mean_weight(const Channel *channel, Totals totals) {
    return channel->kind == LAN_CHANNEL_WATCH ? totals.ticks : totals.count;
}
