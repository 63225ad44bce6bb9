#include "engine/experiment/summary.h"

#include "analyzer/effects/effects.h"
#include "model/inspect.h"

/* The firings that a search for precision spends on a queue that may yet level off, and on an event that may yet come.
 */
enum { PATIENCE_WITH_GROWTH = 4000000, PATIENCE_WITH_RARITY = 100000000 };

static constexpr double HEAVY_TAIL_WIDENING = 1.6;
static constexpr double HEAVY_TAIL_FIRINGS = 50000;

typedef struct {
    const Channel *channel;
    bool is_constant; /* as the net is written, so that no rare event can change it */
    PackedChannel first;
    Totals totals;
    double least, most;
    Replicated mean, rate;
    LanDistribution *distribution;
} ChannelSummary;

struct Summary {
    LanResults results; /* first, so that the two share an address */
    Arena *arena;
    const Net *net;
    bool is_random, has_heavy_tail, seeks_steady_state;
    bool any_ended; /* whether a replication stopped or died */
    VECTOR(ChannelSummary) channels;
    LanChannelResult *channel_results;
};

const char *lan_doubt_name(LanDoubt doubt) {
    static const char *const names[LAN_DOUBTS] = {"none", "short",  "unsettled", "unstable",
                                                  "rare", "unseen", "not_finite"};
    return (unsigned)doubt < LAN_DOUBTS ? names[doubt] : nullptr;
}

/* What the statements give to one channel. */
typedef struct {
    const Expression *value;
    bool varies;
} Observed;

static void note_observed(void *context, Statement *statement) {
    if (statement->kind != STATEMENT_OBSERVE) return;
    Observed *observed = (Observed *)context + statement->channel->id;
    const Expression *value = statement->value, *earlier = observed->value;
    observed->varies |= !is_constant(value) || (earlier && earlier->value.bits != value->value.bits);
    observed->value = value;
}

static void note_heavy_tail(void *context, const Effect *effect) {
    *(bool *)context |= effect->subject == OF_STREAM && effect->node && has_heavy_tail(effect->node);
}

static Summary *empty_summary(void) {
    Arena *arena = arena_new();
    Summary *summary = NEW(arena, Summary);
    *summary = (Summary){.results.dead_since = NAN, .arena = arena};
    return summary;
}

Summary *summary_new(const ReplicationSetup *setup, bool seeks_steady_state) {
    Summary *summary = empty_summary();
    Arena *arena = summary->arena;
    const Net *net = summary->net = simulator_program(setup->simulator)->net;
    arena_retain(arena, net->arena);
    summary->is_random = draws_at_random(setup->simulator);
    summary->seeks_steady_state = seeks_steady_state;
    EACH (element, net->elements) visit_effects(element, (EffectVisitor){note_heavy_tail, &summary->has_heavy_tail});

    Observed *observed = NEW_ARRAY(arena, Observed, net->channels.count);
    EACH (element, net->elements) visit_statements(element, note_observed, observed);
    RESERVE(arena, summary->channels, net->channels.count);
    EACH (channel, net->channels) {
        if (channel->dropped) continue;
        PUSH(arena, summary->channels,
             (ChannelSummary){.channel = channel,
                              .is_constant =
                                  channel->watched ? is_constant(channel->watched) : !observed[channel->id].varies,
                              .least = INFINITY,
                              .most = -INFINITY,
                              .distribution = distribution_for(setup, channel, arena)});
    }

    summary->results.channels = summary->channel_results = NEW_ARRAY(arena, LanChannelResult, summary->channels.count);
    summary->results.channel_count = summary->channels.count;
    return summary;
}

const char *summary_text(Summary *summary, const char *text) { return arena_printf(summary->arena, "%s", text); }

LanResults *failed_results(LanError *error) {
    Summary *summary = empty_summary();
    summary->results.error = arena_own(summary->arena, error, (GDestroyNotify)lan_error_free);
    return &summary->results;
}

void lan_results_free(LanResults *results) {
    if (results) arena_release(((Summary *)results)->arena);
}

static void add_quarters(ChannelSummary *summary, const Totals *quarters) {
    double sums[QUARTERS], weights[QUARTERS], counts[QUARTERS], ticks[QUARTERS];
    for (size_t i = 0; i < QUARTERS; i++) {
        sums[i] = quarters[i].sum, weights[i] = mean_weight(summary->channel, quarters[i]);
        counts[i] = quarters[i].count, ticks[i] = quarters[i].ticks;
    }
    replicated_add_quarters(&summary->mean, sums, weights);
    replicated_add_quarters(&summary->rate, counts, ticks);
}

static const uint8_t *add_channel(ChannelSummary *summary, const PackedChannel *packed, bool has_quarters) {
    Totals totals = packed->totals, *all = &summary->totals;
    if (summary->rate.whole.pairs == 0) summary->first = *packed;
    *all = (Totals){all->sum + totals.sum, all->count + totals.count, all->ticks + totals.ticks};
    summary->least = fmin(summary->least, packed->least);
    summary->most = fmax(summary->most, packed->most);

    ratio_add(&summary->mean.whole, totals.sum, mean_weight(summary->channel, totals));
    ratio_add(&summary->rate.whole, totals.count, totals.ticks);
    if (has_quarters) add_quarters(summary, packed->quarters);

    const Bucket *buckets = (const Bucket *)(packed + 1);
    for (uint32_t i = 0; i < packed->bucket_count; i++) distribution_add(summary->distribution, buckets[i]);
    return (const uint8_t *)(buckets + packed->bucket_count);
}

static const LanStuck *named_tokens(Summary *summary, const PackedTokens *packed, uint32_t count) {
    LanStuck *named = NEW_ARRAY(summary->arena, LanStuck, count);
    for (uint32_t i = 0; i < count; i++)
        named[i] = (LanStuck){summary->net->elements.items[packed[i].element]->name, packed[i].tokens};
    return named;
}

static void describe_first(Summary *summary, const PackedHeader *header, const PackedTokens *packed) {
    LanResults *results = &summary->results;
    Resolution resolution = summary->net->resolution;
    results->warmup = units_of((double)header->warmup, resolution);
    results->end = units_of((double)header->end, resolution);
    results->stopped = header->last == RUN_STOPPED;
    if (header->dead_since >= 0) results->dead_since = units_of((double)header->dead_since, resolution);

    results->stuck = named_tokens(summary, packed, header->stuck_count);
    results->stuck_count = header->stuck_count;
    results->growing = named_tokens(summary, packed + header->stuck_count, header->growing_count);
    results->growing_count = header->growing_count;
}

void summary_add(Summary *summary, const uint8_t *packed) {
    const PackedHeader *header = (const PackedHeader *)packed;
    packed += sizeof *header;
    EACH_AT (channel, summary->channels)
        packed = add_channel(channel, (const PackedChannel *)packed, header->has_quarters);
    if (!summary->results.replications++) describe_first(summary, header, (const PackedTokens *)packed);
    summary->results.firings += header->firings;
    summary->results.interrupted |= header->last == RUN_PAUSED;
    summary->any_ended |= header->last == RUN_STOPPED || header->dead_since >= 0;
}

/* The next of 1, 2 and 5 times a power of ten. */
static double rounded_up(double length) {
    double unit = pow(10, floor(log10(length)));
    if (length <= unit) return unit;
    if (length <= 2 * unit) return 2 * unit;
    return length <= 5 * unit ? 5 * unit : 10 * unit;
}

/* A longer run is no cure for one that ends by itself. */
static double needed_until(const Summary *summary, double shortfall) {
    const LanResults *results = &summary->results;
    double length = results->warmup + shortfall * (results->end - results->warmup);
    return summary->any_ended || !(length > 0) ? NAN : rounded_up(length);
}

static Interval replicated_interval(const Summary *summary, const ChannelSummary *channel, bool of_mean,
                                    LanChannelResult *result) {
    const LanResults *results = &summary->results;
    const Replicated *figure = of_mean ? &channel->mean : &channel->rate;
    Usual usual = usual_values(summary->is_random, of_mean ? channel->least : 0, of_mean ? channel->most : 0);
    Interval interval = interval_of_replications(figure, usual);
    if (interval.doubt) return interval;
    if (summary->any_ended) {
        bool was_cut = summary->seeks_steady_state && results->warmup > 0;
        return was_cut ? withheld(LAN_DOUBT_UNSETTLED, NAN) : interval;
    }

    bool is_slow = of_mean ? channel->first.mean.is_slow : channel->first.rate.is_slow;
    double shortfall = unsettled_shortfall(figure, results->warmup / (results->end - results->warmup), is_slow);
    if (shortfall == 0) return interval;
    result->unsettled = true;
    if (summary->seeks_steady_state) return withheld(LAN_DOUBT_UNSETTLED, shortfall);
    interval.shortfall = shortfall;
    return interval;
}

/* Of the channel's mean or else of its rate. Notes in `result` how long a run it needs. */
static Interval figure_interval(const Summary *summary, const ChannelSummary *channel, bool of_mean,
                                LanChannelResult *result) {
    const LanResults *results = &summary->results;
    Interval interval = of_mean ? channel->first.mean : channel->first.rate;
    if (results->replications != 1) interval = replicated_interval(summary, channel, of_mean, result);

    /* Replications of a run that ends by itself need no steady state. */
    bool needs_stability = results->replications == 1 || !summary->any_ended;
    if (needs_stability && (results->growing_count || (of_mean && channel->first.growing)))
        return withheld(LAN_DOUBT_UNSTABLE, NAN);
    bool is_over = !isnan(results->dead_since), has_few_entries = !of_mean && channel->totals.count < 32;
    if (!summary->is_random && (interval.doubt == LAN_DOUBT_SHORT || is_over || has_few_entries))
        return withheld(LAN_DOUBT_NONE, NAN);

    /* Most runs have not met the rare, huge values on which the true figure rests, and show nothing of them. */
    if (summary->has_heavy_tail && !interval.doubt) {
        interval.half_width *= HEAVY_TAIL_WIDENING;
        double shortfall = HEAVY_TAIL_FIRINGS / (double)results->firings;
        if (shortfall > 1) interval = withheld(LAN_DOUBT_SHORT, 2 * shortfall);
    }

    result->needed_until = fmax(result->needed_until, needed_until(summary, interval.shortfall));
    return interval;
}

static void add_mean(const Summary *summary, const ChannelSummary *channel, LanChannelResult *result) {
    Resolution scale = channel->channel->type == TYPE_TIME ? summary->net->resolution : (Resolution){1, 1};
    result->min = units_of(channel->least, scale);
    result->max = units_of(channel->most, scale);
    result->mean = units_of(channel->totals.sum / mean_weight(channel->channel, channel->totals), scale);

    Interval interval = {};
    if (!channel->is_constant) interval = figure_interval(summary, channel, true, result);
    result->half_width = units_of(interval.half_width, scale);
    result->doubt = interval.doubt;

    /* Sums of one value are not exact, but its mean is. */
    if (channel->least == channel->most && !isnan(channel->totals.sum))
        result->mean = result->min, result->half_width *= 0;
}

static LanChannelResult channel_result(const Summary *summary, const ChannelSummary *channel) {
    double span = units_of(channel->totals.ticks, summary->net->resolution);
    LanChannelResult result = {.name = channel->channel->name,
                               .kind = channel->channel->kind,
                               .count = (int64_t)channel->totals.count,
                               .rate = span > 0 ? channel->totals.count / span : NAN,
                               .mean = NAN,
                               .half_width = NAN,
                               .min = NAN,
                               .max = NAN,
                               .growing = channel->first.growing,
                               .distribution = channel->distribution,
                               .needed_until = NAN,
                               .unseen_rate_bound = NAN};

    bool never_enters = channel->is_constant && result.kind == LAN_CHANNEL_WATCH;
    Interval rate = never_enters ? withheld(LAN_DOUBT_NONE, NAN) : figure_interval(summary, channel, false, &result);
    result.rate_half_width = exact_ticks(rate.half_width, summary->net->resolution);
    result.rate_doubt = rate.doubt;

    if (result.kind != LAN_CHANNEL_OUTPUT && channel->least <= channel->most) add_mean(summary, channel, &result);
    else if (isnan(channel->totals.sum)) result.doubt = LAN_DOUBT_NOT_FINITE;

    /* Anything more frequent would have shown in 95% of such experiments. */
    if (result.doubt == LAN_DOUBT_UNSEEN || result.rate_doubt == LAN_DOUBT_UNSEEN)
        result.unseen_rate_bound = -log(0.05) / span;
    return result;
}

LanResults *summary_results(Summary *summary) {
    LanResults *results = &summary->results;
    results->short_warmup = false;
    for (uint32_t i = 0; i < summary->channels.count; i++) {
        LanChannelResult *channel = &summary->channel_results[i];
        *channel = channel_result(summary, &summary->channels.items[i]);
        bool too_short = channel->doubt == LAN_DOUBT_SHORT || channel->doubt == LAN_DOUBT_UNSTABLE;
        results->short_warmup |= summary->seeks_steady_state && (channel->unsettled || too_short);
    }
    return results;
}

/* What varies in an output, or in an observation of one value, is its rate. */
static bool is_judged_by_rate(const LanChannelResult *channel) {
    if (channel->kind != LAN_CHANNEL_OBSERVE) return channel->kind == LAN_CHANNEL_OUTPUT;
    return !channel->doubt && !(channel->min < channel->max);
}

static double channel_precision(const LanChannelResult *channel) {
    bool by_rate = is_judged_by_rate(channel);
    double width = by_rate ? channel->rate_half_width : channel->half_width;
    if (isnan(width) || (by_rate && !channel->count)) return INFINITY;
    double estimate = by_rate ? channel->rate : channel->mean;
    return width == 0 ? 0 : width / fabs(estimate);
}

double results_precision(const LanResults *results) {
    double worst = 0;
    for (size_t i = 0; i < results->channel_count; i++) worst = fmax(worst, channel_precision(&results->channels[i]));
    return worst;
}

bool precision_is_out_of_reach(const LanResults *results, double share) {
    bool waits_for_rare_events_only = true;
    for (size_t i = 0; i < results->channel_count; i++) {
        const LanChannelResult *channel = &results->channels[i];
        if (channel_precision(channel) <= share) continue;
        LanDoubt doubt = is_judged_by_rate(channel) ? channel->rate_doubt : channel->doubt;

        /* More replications are no longer than the first. */
        if (doubt == LAN_DOUBT_UNSTABLE && (results->replications > 1 || results->firings > PATIENCE_WITH_GROWTH))
            return true;
        if (doubt == LAN_DOUBT_UNSETTLED || doubt == LAN_DOUBT_NOT_FINITE) return true;
        waits_for_rare_events_only &= doubt == LAN_DOUBT_UNSEEN || doubt == LAN_DOUBT_RARE || !channel->count;
    }
    return waits_for_rare_events_only && results->firings > PATIENCE_WITH_RARITY;
}
