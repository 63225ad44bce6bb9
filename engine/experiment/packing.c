#include "engine/experiment/packing.h"

#include "analyzer/effects/uses.h"
#include "model/walk.h"

static void append(GByteArray *bytes, const void *data, size_t size) { g_byte_array_append(bytes, data, (guint)size); }

static void note_count(void *context, const Expression *node) { *(bool *)context |= node->op == OP_COUNT; }

static bool watch_keeps_growing(const Channel *channel, const Series *batches) {
    bool counts_tokens = false;
    visit_nodes(channel->watched, note_count, &counts_tokens);
    if (!counts_tokens) return false;

    Series series = *batches;
    series_join(&series, BATCHES / BATCHES_PER_CENSUS);
    for (size_t i = 0; i < series.count; i++) series.y[i] /= series.x[i];
    return keeps_growing(series.y, series.count);
}

static void read_batches(const Replication *replication, const Channel *channel, PackedChannel *packed) {
    bool is_random = draws_at_random(replication->setup.simulator);
    Series series;
    replication_series(replication, channel, false, &series);
    packed->rate = interval_of_batches(&series, usual_values(is_random, 0, 0));
    if (channel->kind == LAN_CHANNEL_OUTPUT) return;

    replication_series(replication, channel, true, &series);
    packed->growing = watch_keeps_growing(channel, &series);
    packed->mean = interval_of_batches(&series, usual_values(is_random, packed->least, packed->most));
}

static bool has_quarters(const Replication *replication) {
    return replication->last == RUN_AT_HORIZON && replication->marks.count > QUARTERS && !replication->net->stops.count;
}

static void read_quarters(const Replication *replication, const Channel *channel, Totals *quarters) {
    size_t batches = replication->marks.count - 1;
    Totals *const *marks = replication->marks.items;
    for (size_t i = 0; i < QUARTERS; i++)
        quarters[i] = totals_between(marks[i * batches / QUARTERS][channel->id],
                                     marks[(i + 1) * batches / QUARTERS][channel->id]);
}

static void pack_channel(const Replication *replication, const Channel *channel, bool is_first, GByteArray *bytes) {
    const Value *tally = run_tally(replication->setup.simulator, replication->machine, channel);
    PackedChannel packed = {.totals = replication_totals(replication, channel), .least = INFINITY, .most = -INFINITY};
    if (replication->measuring) {
        packed.least = tally[TALLY_LEAST].real;
        packed.most = tally[TALLY_MOST].real;
    }
    if (is_first) read_batches(replication, channel, &packed);
    if (has_quarters(replication)) read_quarters(replication, channel, packed.quarters);

    size_t at = bytes->len, cursor = 0;
    append(bytes, &packed, sizeof packed);
    const LanDistribution *distribution =
        replication->setup.distributions ? replication->distributions[channel->id] : nullptr;
    for (const Bucket *bucket; distribution && (bucket = distribution_next(distribution, &cursor));
         packed.bucket_count++)
        append(bytes, bucket, sizeof *bucket);
    memcpy(bytes->data + at, &packed, sizeof packed);
}

/* A position that nothing takes from only collects what is done. */
static bool holds_work(const Uses *uses, const Element *element) {
    return !is_position(element) || use_count(uses, element, USE_TAKES);
}

/* A pool that has got all its tokens back is only idle. */
static uint32_t pack_stuck(const Replication *replication, GByteArray *bytes) {
    const Uses *uses = uses_new(replication->net, replication->arena);
    uint32_t count = 0;
    EACH (element, replication->net->elements) {
        PackedTokens stuck = {element->id, replication_tokens(replication, element)};
        if (!stuck.tokens || !holds_work(uses, element)) continue;
        if (is_position(element) && stuck.tokens == marking_size(&element->initial) &&
            use_count(uses, element, USE_PUTS))
            continue;
        append(bytes, &stuck, sizeof stuck);
        count++;
    }
    return count;
}

static uint32_t pack_growing(const Replication *replication, GByteArray *bytes) {
    const Uses *uses = nullptr;
    uint32_t count = 0;
    EACH (element, replication->net->elements) {
        PackedTokens growing = {element->id, replication_tokens(replication, element)};
        if (growing.tokens <= LEAST_GROWTH) continue;
        double levels[MOST_BATCHES];
        for (uint32_t i = 0; i < replication->censuses.count; i++)
            levels[i] = replication->censuses.items[i][element->id];
        if (!keeps_growing(levels, replication->censuses.count)) continue;

        if (!uses) uses = uses_new(replication->net, replication->arena);
        if (!holds_work(uses, element)) continue;
        append(bytes, &growing, sizeof growing);
        count++;
    }
    return count;
}

void pack_replication(const Replication *replication, bool is_first, GByteArray *bytes) {
    bool dead = replication_is_dead(replication);
    PackedHeader header = {.firings = machine_firings(replication->machine),
                           .warmup = replication->setup.warmup,
                           .end = replication->end,
                           .dead_since = dead ? run_now(replication->machine) : -1,
                           .last = replication->last,
                           .has_quarters = has_quarters(replication)};
    size_t at = bytes->len;
    append(bytes, &header, sizeof header);

    EACH (channel, replication->net->channels)
        if (!channel->dropped) pack_channel(replication, channel, is_first, bytes);
    if (is_first && dead) header.stuck_count = pack_stuck(replication, bytes);
    if (is_first && !dead) header.growing_count = pack_growing(replication, bytes);
    memcpy(bytes->data + at, &header, sizeof header);
}

bool packed_has_failed(const uint8_t *packed) { return ((const PackedHeader *)packed)->last == RUN_FAILED; }
