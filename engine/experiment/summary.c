#include "engine/experiment/summary.h"

#include "analyzer/uses.h"
#include "model/walk.h"

/* A packed replication is a header, one record for each kept channel with its buckets behind it, and the stuck tokens.
 */
typedef struct {
    size_t length;
    int64_t firings, warmup, end, dead_since;
    RunState last;
    uint32_t stuck_count;
} PackedHeader;

typedef struct {
    Totals totals;
    double least, most, half_width, rate_half_width;
    uint32_t bucket_count, growing;
} PackedChannel;

typedef struct {
    int64_t element, tokens;
} PackedStuck;

typedef struct {
    const Channel *channel;
    PackedChannel first, all;
    Ratio mean, rate;
    LanDistribution *distribution;
} ChannelSummary;

struct Summary {
    LanResults results; /* first, so that the two share an address */
    Arena *arena;
    const Net *net;
    VECTOR(ChannelSummary) channels;
    LanChannelResult *channel_results;
};

static void append(GByteArray *bytes, const void *data, size_t size) { g_byte_array_append(bytes, data, (guint)size); }

static void note_count(void *context, const Expression *node) { *(bool *)context |= node->op == OP_COUNT; }

static void read_batches(const Replication *replication, const Channel *channel, PackedChannel *packed) {
    Series series;
    bool counts_tokens = false;
    visit_nodes(channel->watched, note_count, &counts_tokens);
    replication_series(replication, channel, true, &series);
    packed->growing = counts_tokens && series_keeps_growing(&series);
    packed->half_width = series_half_width(&series);
    replication_series(replication, channel, false, &series);
    packed->rate_half_width = series_half_width(&series);
}

static void pack_channel(const Replication *replication, const Channel *channel, bool batched, GByteArray *bytes) {
    const Tally *tally = replication_tally(replication, channel);
    PackedChannel packed = {replication_totals(replication, channel), INFINITY, -INFINITY, NAN, NAN, 0, false};
    if (replication->measuring) packed.least = tally->least.real, packed.most = tally->most.real;
    if (batched) read_batches(replication, channel, &packed);
    size_t at = bytes->len, cursor = 0;
    append(bytes, &packed, sizeof packed);
    const LanDistribution *distribution =
        replication->setup.distributions ? replication->distributions[channel->id] : NULL;
    for (const Bucket *bucket; distribution && (bucket = distribution_next(distribution, &cursor));
         packed.bucket_count++)
        append(bytes, bucket, sizeof *bucket);
    memcpy(bytes->data + at, &packed, sizeof packed);
}

/* Tokens are stuck if something could take them. A pool that has got all its tokens back is only idle. */
static uint32_t pack_stuck(const Replication *replication, GByteArray *bytes) {
    const Program *program = simulator_program(replication->setup.simulator);
    const Uses *uses = uses_new(replication->net, replication->arena);
    uint32_t count = 0;
    EACH (element, replication->net->elements) {
        if (!is_position(element) && element->kind != ELEMENT_ACTIVITY) continue;
        PackedStuck stuck = {element->id, replication->machine->words[program->counts[element->id]].integer};
        bool idle = stuck.tokens == marking_size(&element->initial) && use_count(uses, element, USE_PUTS);
        if (!stuck.tokens || (is_position(element) && (idle || !use_count(uses, element, USE_TAKES)))) continue;
        append(bytes, &stuck, sizeof stuck);
        count++;
    }
    return count;
}

void pack_replication(const Replication *replication, bool batched, GByteArray *bytes) {
    bool dead = replication->last == RUN_AT_HORIZON && replication->machine->next_instant == NEVER;
    PackedHeader header = {.firings = machine_firings(replication->machine),
                           .warmup = replication->setup.warmup,
                           .end = replication->end,
                           .dead_since = dead ? run_now(replication->machine) : -1,
                           .last = replication->last};
    size_t at = bytes->len;
    append(bytes, &header, sizeof header);
    EACH (channel, replication->net->channels)
        if (!channel->dropped) pack_channel(replication, channel, batched, bytes);
    if (dead && batched) header.stuck_count = pack_stuck(replication, bytes);
    header.length = bytes->len - at;
    memcpy(bytes->data + at, &header, sizeof header);
}

size_t packed_length(const uint8_t *packed) { return ((const PackedHeader *)packed)->length; }

bool packed_has_failed(const uint8_t *packed) { return ((const PackedHeader *)packed)->last == RUN_FAILED; }

Summary *summary_new(const Net *net, bool distributions) {
    Arena *arena = arena_new();
    Summary *summary = NEW(arena, Summary);
    *summary = (Summary){.results = {.end = 0, .dead_since = NAN}, .arena = arena, .net = net};
    arena_retain(arena, net->arena);
    RESERVE(arena, summary->channels, net->channels.count);
    EACH (channel, net->channels) {
        if (channel->dropped) continue;
        LanDistribution *distribution =
            distributions && channel->kind == LAN_CHANNEL_OBSERVE ? distribution_new(arena) : NULL;
        PUSH(arena, summary->channels,
             (ChannelSummary){
                 .channel = channel, .all = {.least = INFINITY, .most = -INFINITY}, .distribution = distribution});
    }
    summary->results.channels = summary->channel_results = NEW_ARRAY(arena, LanChannelResult, summary->channels.count);
    summary->results.channel_count = summary->channels.count;
    return summary;
}

void lan_results_free(LanResults *results) {
    if (results) arena_release(((Summary *)results)->arena);
}

static const uint8_t *add_channel(ChannelSummary *summary, const PackedChannel *packed) {
    Totals totals = packed->totals, *all = &summary->all.totals;
    if (summary->rate.pairs == 0) summary->first = *packed;
    *all = (Totals){all->sum + totals.sum, all->count + totals.count, all->ticks + totals.ticks};
    summary->all.least = fmin(summary->all.least, packed->least);
    summary->all.most = fmax(summary->all.most, packed->most);
    ratio_add(&summary->mean, totals.sum, mean_weight(summary->channel, totals));
    ratio_add(&summary->rate, totals.count, totals.ticks);
    const Bucket *buckets = (const Bucket *)(packed + 1);
    for (uint32_t i = 0; i < packed->bucket_count; i++) distribution_add(summary->distribution, buckets[i]);
    return (const uint8_t *)(buckets + packed->bucket_count);
}

static void describe_first(Summary *summary, const PackedHeader *header, const PackedStuck *packed) {
    LanResults *results = &summary->results;
    Resolution resolution = summary->net->resolution;
    results->warmup = units_of((double)header->warmup, resolution);
    results->end = units_of((double)header->end, resolution);
    results->stopped = header->last == RUN_STOPPED;
    if (header->dead_since >= 0) results->dead_since = units_of((double)header->dead_since, resolution);
    LanStuck *stuck = NEW_ARRAY(summary->arena, LanStuck, header->stuck_count);
    for (uint32_t i = 0; i < header->stuck_count; i++)
        stuck[i] = (LanStuck){summary->net->elements.items[packed[i].element]->name, packed[i].tokens};
    results->stuck = stuck;
    results->stuck_count = header->stuck_count;
}

void summary_add(Summary *summary, const uint8_t *packed) {
    const PackedHeader *header = (const PackedHeader *)packed;
    packed += sizeof *header;
    EACH_AT (channel, summary->channels) packed = add_channel(channel, (const PackedChannel *)packed);
    if (!summary->results.replications++) describe_first(summary, header, (const PackedStuck *)packed);
    summary->results.firings += header->firings;
    summary->results.interrupted |= header->last == RUN_PAUSED;
}

static LanChannelResult channel_result(const ChannelSummary *summary, Resolution resolution) {
    const Channel *channel = summary->channel;
    const PackedChannel *all = &summary->all;
    bool single = summary->rate.pairs == 1, has_values = channel->kind != LAN_CHANNEL_OUTPUT && all->least <= all->most;
    Resolution scale = channel->type == TYPE_TIME ? resolution : (Resolution){1, 1};
    double span = units_of(all->totals.ticks, resolution);
    LanChannelResult result = {.name = channel->name,
                               .kind = channel->kind,
                               .count = (int64_t)all->totals.count,
                               .rate = span > 0 ? all->totals.count / span : NAN,
                               .mean = NAN,
                               .half_width = NAN,
                               .min = NAN,
                               .max = NAN,
                               .growing = summary->first.growing,
                               .distribution = summary->distribution};
    result.rate_half_width =
        exact_ticks(single ? summary->first.rate_half_width : ratio_half_width(&summary->rate), resolution);
    if (!has_values) return result;
    result.min = units_of(all->least, scale);
    result.max = units_of(all->most, scale);
    result.mean = units_of(all->totals.sum / mean_weight(channel, all->totals), scale);
    result.half_width = units_of(single ? summary->first.half_width : ratio_half_width(&summary->mean), scale);
    /* Sums of one value are not exact, but its mean is. */
    if (all->least == all->most && !isnan(all->totals.sum)) result.mean = result.min, result.half_width *= 0;
    return result;
}

LanResults *summary_results(Summary *summary) {
    for (uint32_t i = 0; i < summary->channels.count; i++)
        summary->channel_results[i] = channel_result(&summary->channels.items[i], summary->net->resolution);
    return &summary->results;
}

double results_precision(const LanResults *results) {
    double worst = 0;
    bool any = !results->channel_count;
    for (const LanChannelResult *channel = results->channels; channel < results->channels + results->channel_count;
         channel++) {
        if (!channel->count) continue;
        /* What varies in an output, or in an observation of one value, is its rate. */
        bool by_rate = channel->kind == LAN_CHANNEL_OUTPUT ||
                       (channel->kind == LAN_CHANNEL_OBSERVE && channel->min == channel->max);
        double width = by_rate ? channel->rate_half_width : channel->half_width;
        if (width != 0)
            worst = fmax(worst, isnan(width) ? INFINITY : width / fabs(by_rate ? channel->rate : channel->mean));
        any = true;
    }
    return any ? worst : INFINITY;
}
