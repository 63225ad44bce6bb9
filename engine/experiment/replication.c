#include "engine/experiment/replication.h"

#include "engine/experiment/records.h"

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
    replication->distributions = NEW_ARRAY(arena, LanDistribution *, setup.distributions ? net->channels.count : 0);
    EACH (channel, net->channels)
        if (setup.distributions && channel->kind == LAN_CHANNEL_OBSERVE)
            replication->distributions[channel->id] = distribution_new(arena);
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

const Tally *replication_tally(const Replication *replication, const Channel *channel) {
    return (const Tally *)(replication->machine->words +
                           simulator_program(replication->setup.simulator)->tallies[channel->id]);
}

static Totals totals_so_far(const Replication *replication, const Channel *channel) {
    const Tally *tally = replication_tally(replication, channel);
    return (Totals){channel->kind == LAN_CHANNEL_WATCH ? tally_area(tally, replication->end) : tally->sum.real,
                    (double)tally->count.integer, (double)replication->end};
}

static Totals difference(Totals later, Totals earlier) {
    return (Totals){later.sum - earlier.sum, later.count - earlier.count, later.ticks - earlier.ticks};
}

Totals replication_totals(const Replication *replication, const Channel *channel) {
    if (!replication->measuring) return (Totals){0};
    return difference(totals_so_far(replication, channel), replication->marks.items[0][channel->id]);
}

void replication_series(const Replication *replication, const Channel *channel, bool of_mean, Series *series) {
    series->count = replication->marks.count ? replication->marks.count - 1 : 0;
    for (size_t i = 0; i < series->count; i++) {
        Totals batch =
            difference(replication->marks.items[i + 1][channel->id], replication->marks.items[i][channel->id]);
        series->y[i] = of_mean ? batch.sum : batch.count;
        series->x[i] = of_mean ? mean_weight(channel, batch) : batch.ticks;
    }
}

static void take_entries(Replication *replication) {
    const Net *net = replication->net;
    if (replication->setup.events || replication->setup.trace)
        write_entries(net, replication->machine, replication->setup.events, replication->setup.trace);
    if (!replication->setup.distributions || !replication->measuring) return;
    EACH_ENTRY (entry, net, replication->machine) {
        int64_t tag = entry[ENTRY_TAG].integer;
        if (tag < 0 || !replication->distributions[tag]) continue;
        double value = value_as_real(entry[ENTRY_VALUES], net->channels.items[tag]->type, net->resolution);
        distribution_add(replication->distributions[tag], (Bucket){1, value, value});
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

static void add_mark(Replication *replication) {
    const Net *net = replication->net;
    bool spare =
        replication->marks.count < replication->marks.capacity && replication->marks.items[replication->marks.count];
    Totals *mark = spare ? replication->marks.items[replication->marks.count]
                         : NEW_ARRAY(replication->arena, Totals, net->channels.count);
    EACH (channel, net->channels)
        if (!channel->dropped) mark[channel->id] = totals_so_far(replication, channel);
    PUSH(replication->arena, replication->marks, mark);
    if (replication->marks.count < 2 * replication->setup.batches + 1 || !replication->batch_ticks) return;
    for (size_t i = 1; i <= replication->setup.batches; i++) {
        Totals *joined = replication->marks.items[i];
        replication->marks.items[i] = replication->marks.items[2 * i];
        replication->marks.items[2 * i] = joined;
    }
    replication->marks.count = (uint32_t)replication->setup.batches + 1;
    replication->batch_ticks *= 2;
}

/* Forgets the warm-up's sums and extremes, which may be far larger than all that follows. */
static void begin_measuring(Replication *replication) {
    EACH (channel, replication->net->channels) {
        if (channel->dropped || !replication->setup.warmup) continue;
        Tally *tally = (Tally *)replication_tally(replication, channel);
        bool holds = channel->kind == LAN_CHANNEL_WATCH;
        tally->least.real = holds ? tally->level.real : INFINITY;
        tally->most.real = holds ? tally->level.real : -INFINITY;
        tally->sum.real = 0;
        tally->since.integer = replication->end;
    }
    add_mark(replication);
    replication->measuring = true;
}

void replication_run(Replication *replication, int64_t until) {
    int64_t warmup = replication->setup.warmup;
    if (!replication->measuring) {
        if (warmup && !advance_to(replication, warmup)) return;
        begin_measuring(replication);
    }
    while (replication->batch_ticks && (until - warmup) / replication->batch_ticks >= replication->marks.count) {
        if (!advance_to(replication, warmup + replication->batch_ticks * replication->marks.count)) return;
        add_mark(replication);
    }
    advance_to(replication, until);
}
