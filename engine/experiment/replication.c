#include "engine/experiment/replication.h"

#include "engine/experiment/records.h"

LanDistribution *distribution_for(const ReplicationSetup *setup, const Channel *channel, Arena *arena) {
    bool of_time = channel->kind == LAN_CHANNEL_WATCH;
    bool wanted = of_time ? setup->time_shares : setup->distributions && channel->kind == LAN_CHANNEL_OBSERVE;
    return wanted && !channel->dropped ? distribution_new(arena, of_time) : nullptr;
}

Replication *replication_start(ReplicationSetup setup) {
    Arena *arena = arena_new();
    Replication *replication = NEW(arena, Replication);
    const Net *net = simulator_program(setup.simulator)->net;
    setup.run.recording = setup.distributions || setup.events || setup.trace;
    *replication = (Replication){.setup = setup,
                                 .arena = arena,
                                 .net = net,
                                 .machine = run_start(setup.simulator, setup.run),
                                 .last = RUN_AT_HORIZON};

    if (setup.distributions) {
        replication->distributions = NEW_ARRAY(arena, LanDistribution *, net->channels.count);
        replication->held = NEW_ARRAY(arena, Held, net->channels.count);
        EACH (channel, net->channels)
            replication->distributions[channel->id] = distribution_for(&setup, channel, arena);
    }

    /* A run that can stop starts with short batches, which are joined as it goes on. */
    int64_t ticks = setup.batches ? (setup.until - setup.warmup) / (int64_t)setup.batches : 0;
    while (net->stops.count && ticks > 1000) ticks /= 2;
    replication->batch_ticks = ticks;
    write_headers(net, setup.events, setup.trace);
    return replication;
}

void replication_free(Replication *replication) {
    if (!replication) return;
    machine_free(replication->machine);
    arena_release(replication->arena);
}

bool replication_is_dead(const Replication *replication) {
    return replication->last == RUN_AT_HORIZON && replication->machine->next_instant == NEVER;
}

int64_t replication_tokens(const Replication *replication, const Element *element) {
    if (!is_position(element) && element->kind != ELEMENT_ACTIVITY) return 0;
    return replication->machine->words[simulator_program(replication->setup.simulator)->counts[element->id]].integer;
}

static Totals totals_so_far(const Replication *replication, const Channel *channel) {
    const Value *tally = run_tally(replication->setup.simulator, replication->machine, channel);
    return (Totals){channel->kind == LAN_CHANNEL_WATCH ? tally_area(tally, replication->end) : tally[TALLY_SUM].real,
                    (double)tally[TALLY_COUNT].integer, (double)replication->end};
}

Totals replication_totals(const Replication *replication, const Channel *channel) {
    if (!replication->measuring) return (Totals){};
    return totals_between(replication->marks.items[0][channel->id], totals_so_far(replication, channel));
}

void replication_series(const Replication *replication, const Channel *channel, bool of_mean, Series *series) {
    series->count = replication->marks.count ? replication->marks.count - 1 : 0;
    for (size_t i = 0; i < series->count; i++) {
        Totals batch =
            totals_between(replication->marks.items[i][channel->id], replication->marks.items[i + 1][channel->id]);
        series->y[i] = of_mean ? batch.sum : batch.count;
        series->x[i] = of_mean ? mean_weight(channel, batch) : batch.ticks;
    }
}

void replication_fail(const Replication *replication, LanError **error) {
    if (replication->machine->fault) {
        run_fail(replication->setup.simulator, replication->machine, error);
        return;
    }

    const Net *net = replication->net;
    fail(error, net->location,
         "at time %s: clock overflow: the clock ran out before a `stop` held\ndeclare a coarser `resolution`, such as "
         "`resolution 1e-6`",
         time_numeral(run_now(replication->machine), net->resolution).text);
    (*error)->in_run = true;
}

/* Adds the time for which a watch has held its value, as far as that lies after the warm-up. */
static void hold_until(Replication *replication, size_t channel, int64_t now) {
    Held *held = &replication->held[channel];
    int64_t ticks = now - MAX(held->since, replication->setup.warmup);
    if (ticks > 0)
        distribution_add(replication->distributions[channel], (Bucket){(double)ticks, held->value, held->value});
    held->since = now;
}

static void take_entries(Replication *replication) {
    const Net *net = replication->net;
    if (replication->setup.events || replication->setup.trace)
        write_entries(net, replication->machine, replication->setup.events, replication->setup.trace);
    if (!replication->setup.distributions) return;

    EACH_ENTRY (entry, net, replication->machine) {
        int64_t tag = entry[ENTRY_TAG].integer;
        if (tag < 0 || !replication->distributions[tag]) continue;
        const Channel *channel = net->channels.items[tag];
        double value = value_as_real(entry[ENTRY_VALUES], channel->type, net->resolution);
        if (channel->kind == LAN_CHANNEL_WATCH) {
            hold_until(replication, channel->id, entry[ENTRY_TIME].integer);
            replication->held[tag].value = value;
        } else if (replication->measuring) distribution_add(replication->distributions[tag], (Bucket){1, value, value});
    }
}

static bool advance_to(Replication *replication, int64_t horizon) {
    const ReplicationSetup *setup = &replication->setup;
    for (bool going = true; going;) {
        int64_t from = replication->end;
        replication->last = run_advance(setup->simulator, replication->machine, horizon);
        replication->end = replication->last == RUN_AT_HORIZON ? horizon : MAX(run_now(replication->machine), from);
        take_entries(replication);
        going = setup->progress(setup->context, (double)(replication->end - from)) && replication->last == RUN_PAUSED;
        going &= !(setup->events && ferror(setup->events)) && !(setup->trace && ferror(setup->trace));
    }
    return replication->last == RUN_AT_HORIZON;
}

/* Keeps every other one of an odd number of rows, and leaves the rest behind them to be used again. */
#define THIN_OUT(rows) \
    do { \
        (rows).count = (rows).count / 2 + 1; \
        for (size_t kept = 1; kept < (rows).count; kept++) { \
            void *spare = (rows).items[kept]; \
            (rows).items[kept] = (rows).items[2 * kept]; \
            (rows).items[2 * kept] = spare; \
        } \
    } while (false)

#define SPARE_ROW(rows) ((rows).count < (rows).capacity ? (rows).items[(rows).count] : nullptr)

static void take_census(Replication *replication) {
    const Net *net = replication->net;
    float *census = SPARE_ROW(replication->censuses);
    if (!census) census = NEW_ARRAY(replication->arena, float, net->elements.count);
    EACH (element, net->elements) census[element->id] = (float)replication_tokens(replication, element);
    PUSH(replication->arena, replication->censuses, census);
}

static void add_mark(Replication *replication) {
    const Net *net = replication->net;
    if (replication->setup.takes_censuses && replication->marks.count % BATCHES_PER_CENSUS == 0)
        take_census(replication);

    Totals *mark = SPARE_ROW(replication->marks);
    if (!mark) mark = NEW_ARRAY(replication->arena, Totals, net->channels.count);
    EACH (channel, net->channels)
        if (!channel->dropped) mark[channel->id] = totals_so_far(replication, channel);
    PUSH(replication->arena, replication->marks, mark);
    if (replication->marks.count < 2 * replication->setup.batches + 1 || !replication->batch_ticks) return;

    THIN_OUT(replication->marks);
    if (replication->setup.takes_censuses) THIN_OUT(replication->censuses);
    replication->batch_ticks *= 2;
}

/* Forgets the warm-up's sums and extremes, which may be far larger than all that follows. */
static void begin_measuring(Replication *replication) {
    EACH (channel, replication->net->channels) {
        if (channel->dropped || !replication->setup.warmup) continue;
        Value *tally = run_tally(replication->setup.simulator, replication->machine, channel);
        bool holds = channel->kind == LAN_CHANNEL_WATCH && !isnan(tally[TALLY_LEVEL].real);
        tally[TALLY_LEAST].real = holds ? tally[TALLY_LEVEL].real : INFINITY;
        tally[TALLY_MOST].real = holds ? tally[TALLY_LEVEL].real : -INFINITY;
        tally[TALLY_SUM].real = 0;
        tally[TALLY_SINCE].integer = replication->end;
    }
    add_mark(replication);
    replication->measuring = true;
}

/* Whether the batch that is under way ends no later than that. */
static bool batch_ends_by(const Replication *replication, int64_t time) {
    return replication->batch_ticks &&
           (time - replication->setup.warmup) / replication->batch_ticks >= replication->marks.count;
}

int64_t replication_next_horizon(Replication *replication, int64_t until) {
    int64_t warmup = replication->setup.warmup;
    if (replication->end < warmup) return warmup;

    if (!replication->measuring) begin_measuring(replication);
    return batch_ends_by(replication, until) ? warmup + replication->batch_ticks * replication->marks.count : until;
}

void replication_reach_horizon(Replication *replication) {
    if (replication->measuring && batch_ends_by(replication, replication->end)) add_mark(replication);
}

static void run_in_batches(Replication *replication, int64_t until) {
    do {
        if (!advance_to(replication, replication_next_horizon(replication, until))) return;
        replication_reach_horizon(replication);
    } while (replication->end < until);
}

/* A delay past the end of the clock is `never`, so a run that uses the clock up would seem to have come to rest. */
static void check_clock(Replication *replication, int64_t until) {
    bool has_run_out =
        until == NEVER - 1 && replication_is_dead(replication) && run_now(replication->machine) > NEVER / 2;
    if (has_run_out) replication->last = RUN_FAILED;
}

void replication_run(Replication *replication, int64_t until) {
    run_in_batches(replication, until);
    check_clock(replication, until);
    if (!replication->setup.time_shares) return;
    EACH (channel, replication->net->channels)
        if (channel->kind == LAN_CHANNEL_WATCH && !channel->dropped)
            hold_until(replication, channel->id, replication->end);
}
