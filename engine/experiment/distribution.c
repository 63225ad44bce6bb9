#include "engine/experiment/distribution.h"

#include "model/arithmetic.h"

enum { PAGE_BITS = 8, PAGE = 1 << PAGE_BITS, BOOK_BITS = 6, BOOK = 1 << BOOK_BITS, BUCKETS = BOOK * BOOK * PAGE };

/* A page for each sign and exponent, made when it is first needed, and likewise a book for each 64 pages. */
struct LanDistribution {
    Arena *arena;
    double count;
    bool of_time;
    Bucket **books[BOOK];
};

LanDistribution *distribution_new(Arena *arena, bool of_time) {
    LanDistribution *distribution = NEW(arena, LanDistribution);
    distribution->arena = arena;
    distribution->of_time = of_time;
    return distribution;
}

void distribution_add(LanDistribution *distribution, Bucket bucket) {
    if (isnan(bucket.least)) return;
    uint64_t bits = (Value){.real = bucket.least + 0.0}.bits;
    size_t index = (bits >> 63 ? ~bits : bits | UINT64_C(1) << 63) >> (52 - PAGE_BITS);
    Bucket ***book = &distribution->books[index / PAGE / BOOK];
    if (!*book) *book = NEW_ARRAY(distribution->arena, Bucket *, BOOK);
    Bucket **page = &(*book)[index / PAGE % BOOK];
    if (!*page) *page = NEW_ARRAY(distribution->arena, Bucket, PAGE);
    Bucket *into = &(*page)[index % PAGE];
    if (into->count == 0 || bucket.least < into->least) into->least = bucket.least;
    if (into->count == 0 || bucket.most > into->most) into->most = bucket.most;
    into->count += bucket.count;
    distribution->count += bucket.count;
}

const Bucket *distribution_next(const LanDistribution *distribution, size_t *cursor) {
    while (*cursor < BUCKETS) {
        size_t index = *cursor;
        Bucket *const *book = distribution->books[index / PAGE / BOOK];
        const Bucket *page = book ? book[index / PAGE % BOOK] : nullptr;
        size_t missing = book ? PAGE : BOOK * PAGE;
        *cursor += page ? 1 : missing;
        if (page && page[index % PAGE].count > 0) return &page[index % PAGE];
    }
    return nullptr;
}

double lan_quantile(const LanDistribution *distribution, double share) {
    if (!distribution || !(share >= 0 && share <= 1)) return NAN;
    double rank = fmax(ceil(share * distribution->count - 1e-9), 1), most = NAN;
    size_t cursor = 0;
    for (const Bucket *bucket; (bucket = distribution_next(distribution, &cursor)); rank -= bucket->count) {
        most = bucket->most;
        if (share == 1 || rank > bucket->count) continue;
        if (rank == bucket->count || bucket->least == most) break;
        return bucket->least + (most - bucket->least) * (rank - 1) / (bucket->count - 1);
    }
    return most;
}

static const Bucket *next_finite(const LanDistribution *distribution, size_t *cursor) {
    const Bucket *bucket = distribution_next(distribution, cursor);
    while (bucket && isinf(bucket->least)) bucket = distribution_next(distribution, cursor);
    return bucket;
}

/* A width of 1, 2 or 5 times a power of ten, kept as a fraction so that the edges of bins are round decimals. */
typedef struct {
    double above, below;
} Width;

static double edge(Width width, double bin) { return bin * width.above / width.below; }

static double bin_of(Width width, double value) {
    double bin = floor(value * width.below / width.above);
    return bin + (edge(width, bin + 1) <= value) - (edge(width, bin) > value);
}

/* Never finer than the buckets, whose values are taken to lie evenly between their extremes. */
static Width round_width(double least, double most, size_t bins) {
    double finest =
        fmax(fmax(most / (double)bins - least / (double)bins, fmax(fabs(least), fabs(most)) / PAGE), 1e-300);
    for (int power = least == most ? 0 : (int)floor(log10(finest));; power++) {
        for (int digit = 1; digit <= 5; digit = digit == 2 ? 5 : digit * 2) {
            Width width = {digit * pow(10, MAX(power, 0)), pow(10, MAX(-power, 0))};
            if (edge(width, 1) >= finest && !(bin_of(width, most) - bin_of(width, least) >= (double)bins)) return width;
        }
    }
}

static void add_to_bin(const LanDistribution *distribution, LanBin *bin, double count) {
    if (!distribution->of_time) bin->count += (int64_t)count;
    bin->share += count / distribution->count;
}

size_t lan_histogram(const LanDistribution *distribution, LanBin *bins, size_t most) {
    if (!distribution || !bins || most < 2) return 0;
    double least = INFINITY, greatest = -INFINITY;
    bool all_whole = true;
    size_t cursor = 0;
    for (const Bucket *bucket; (bucket = next_finite(distribution, &cursor));) {
        least = fmin(least, bucket->least);
        greatest = bucket->most;
        all_whole &= bucket->least == floor(bucket->least) && bucket->most == floor(bucket->most);
    }
    if (least > greatest || fmax(-least, greatest) > 1e300) return 0;

    /* The states of a watched count get a bin each, with no empty ones between them. */
    Width width = round_width(least, greatest, most);
    if (distribution->of_time && all_whole && edge(width, 1) < 1) width = (Width){1, 1};
    double first = bin_of(width, least);
    size_t count = (size_t)(bin_of(width, greatest) - first) + 1;
    for (size_t i = 0; i < count; i++)
        bins[i] = (LanBin){.from = edge(width, first + (double)i), .to = edge(width, first + (double)i + 1)};

    cursor = 0;
    for (const Bucket *bucket; (bucket = next_finite(distribution, &cursor));) {
        LanBin *low = bins + (size_t)(bin_of(width, bucket->least) - first),
               *high = bins + (size_t)(bin_of(width, bucket->most) - first);
        double above = 0;
        if (low != high)
            above = 1 + round((bucket->count - 2) * (bucket->most - high->from) / (bucket->most - bucket->least));
        add_to_bin(distribution, low, bucket->count - above);
        add_to_bin(distribution, high, above);
    }
    return count;
}
