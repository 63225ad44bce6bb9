#include "engine/experiment/warmup.h"

/* White's marginal standard error rule, but the earliest cut that comes near the least error: later ones only chase
 * the noise. */
static size_t transient_batches(const Series *series) {
    double errors[MOST_BATCHES / 2 + 1], least = INFINITY;
    Ratio rest = {};
    for (size_t first = series->count; first-- > 0;) {
        ratio_add(&rest, series->y[first], series->x[first]);
        if (first > series->count / 2) continue;
        errors[first] = ratio_error(&rest);
        least = fmin(least, errors[first]);
    }

    for (size_t first = 0; first < series->count && first <= series->count / 2; first++)
        if (errors[first] <= 1.25 * least) return first;
    return 0;
}

/* The start that shows in the pilot, and then as long as it takes to forget one that is lost in the noise. */
static double batches_to_settle(const Replication *pilot, const Channel *channel) {
    Series series;
    const Value *tally = run_tally(pilot->setup.simulator, pilot->machine, channel);
    bool of_mean = channel->kind == LAN_CHANNEL_WATCH || tally[TALLY_LEAST].real < tally[TALLY_MOST].real;
    replication_series(pilot, channel, of_mean, &series);
    size_t transient = transient_batches(&series);

    series.count -= transient;
    memmove(series.y, series.y + transient, series.count * sizeof *series.y);
    memmove(series.x, series.x + transient, series.count * sizeof *series.x);
    return 1.25 * (double)transient + 4 * memory_of(series_correlation(&series)) + 1;
}

bool find_warmup(ReplicationSetup setup, int64_t *warmup) {
    setup.run.replication = UINT32_MAX;
    setup.batches = BATCHES;
    setup.events = setup.trace = nullptr;
    setup.distributions = setup.time_shares = false;
    Replication *pilot = replication_start(setup);
    replication_run(pilot, setup.until);

    double batches = 0;
    EACH (channel, pilot->net->channels)
        if (!channel->dropped) batches = fmax(batches, batches_to_settle(pilot, channel));
    bool goes_on = !replication_is_dead(pilot);
    if (goes_on) *warmup = pilot->batch_ticks * (int64_t)fmin(batches, BATCHES / 2.0);

    replication_free(pilot);
    return goes_on;
}
