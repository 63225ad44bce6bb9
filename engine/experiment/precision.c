#include "engine/experiment/precision.h"

enum { MOST_REPLICATIONS = 1 << 20, MOST_DOUBLINGS = 20, FEWEST_TO_JUDGE = 10 };

static bool has_run_enough(const Experiment *experiment, const LanResults *results) {
    double share = experiment->options->precision;
    return results_precision(results) <= share || precision_is_out_of_reach(results, share);
}

void lengthen(Experiment *experiment, const Point *point, Replication *replication) {
    for (int doublings = 0; doublings < MOST_DOUBLINGS; doublings++) {
        if (replication->last != RUN_AT_HORIZON || replication_is_dead(replication) || experiment->interrupted) return;

        g_autoptr(GByteArray) packed = g_byte_array_new();
        Summary *summary = summary_new(&replication->setup, seeks_steady_state(experiment));
        pack_replication(replication, true, packed);
        summary_add(summary, packed->data);
        LanResults *results = summary_results(summary);
        bool enough = has_run_enough(experiment, results);
        lan_results_free(results);
        if (enough || replication->end > NEVER / 4) return;

        int64_t more = replication->end - point->setup.warmup;
        expect_ticks(experiment, point, (double)more);
        replication_run(replication, replication->end + more);
    }
}

static uint32_t first_count(const Experiment *experiment, const Point *point) {
    const LanRunOptions *options = experiment->options;
    if (options->precision > 0 && point->lanes) return MAX(options->replications, PACK_LANES);
    return MAX(options->replications, options->precision > 0 && !point->lengthens ? FEWEST_TO_JUDGE : 1);
}

/* Many starts weigh more than one, so unless the warm-up is given, a share of each run is left out. */
void run_lanes_until(const Experiment *experiment, Point *point, int64_t until) {
    enum { RUN_TO_WARMUP = 16 };
    point->setup.until = until;
    if (experiment->options->warmup <= 0 && !point->uncut)
        point->setup.warmup = MAX(point->setup.warmup, until / RUN_TO_WARMUP);
}

/* In lanes, a search for the long run begins anew with longer replications. Returns whether it does. */
static bool lengthen_lanes(Experiment *experiment, Point *point, const LanResults *results) {
    enum { PATIENCE = 200000000 /* firings */, MOST_GROWTH = 32 };
    double share = experiment->options->precision;
    bool is_settled = true;
    for (size_t i = 0; i < results->channel_count; i++) is_settled &= !results->channels[i].unsettled;

    bool is_precise = results_precision(results) <= share, is_long = results->firings > PATIENCE;
    if (is_precise ? is_settled || is_long : is_long && precision_is_out_of_reach(results, share)) return false;

    double growth = fmin(fmax(1.3 * pow(results_precision(results) / share, 2), 2), MOST_GROWTH);
    double until = growth * (double)point->setup.until;
    if (!isnan(results->dead_since) || !(until > 0 && until < 0x1p62)) return false;

    run_lanes_until(experiment, point, (int64_t)until);
    begin_again(experiment, point);
    return true;
}

/* The next count follows from the results alone, so it is the same however they were computed. */
bool want_more(Experiment *experiment, Point *point) {
    if (point->error) return false;

    uint32_t wanted = first_count(experiment, point);
    const LanResults *results = point->begun ? summary_results(point->summary) : nullptr;
    if (results && results->interrupted) return false;
    if (results && point->lengthens && !(point->lanes && lengthen_lanes(experiment, point, results))) return false;

    if (results && !point->lengthens) {
        if (has_run_enough(experiment, results)) return false;

        double factor = pow(results_precision(results) / experiment->options->precision, 2);
        double unit = point->lanes ? PACK_LANES : 1;
        wanted = (uint32_t)fmin(unit * ceil(point->begun * fmin(fmax(factor, 1.1), 4) / unit), MOST_REPLICATIONS);
    }
    if (wanted <= point->wanted) return false;

    expect_ticks(experiment, point, (double)point->setup.until * (wanted - point->wanted) / experiment->cluster.size);
    point->wanted = wanted;
    return true;
}
