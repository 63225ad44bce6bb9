#include "engine/experiment/distribution.h"

#include "model/arithmetic.h"

enum { PAGE_BITS = 8, PAGE = 1 << PAGE_BITS, BOOK_BITS = 6, BOOK = 1 << BOOK_BITS, BUCKETS = BOOK * BOOK * PAGE };

/* A page for each sign and exponent, made when it is first needed, and likewise a book for each 64 pages. */
struct LanDistribution {
    Arena *arena;
    int64_t count;
    Bucket **books[BOOK];
};

LanDistribution *distribution_new(Arena *arena) {
    LanDistribution *distribution = NEW(arena, LanDistribution);
    distribution->arena = arena;
    return distribution;
}

void distribution_add(LanDistribution *distribution, Bucket bucket) {
    if (!isfinite(bucket.least)) return;
    uint64_t bits = (Value){.real = bucket.least + 0.0}.bits;
    size_t index = (bits >> 63 ? ~bits : bits | UINT64_C(1) << 63) >> (52 - PAGE_BITS);
    Bucket ***book = &distribution->books[index / PAGE / BOOK];
    if (!*book) *book = NEW_ARRAY(distribution->arena, Bucket *, BOOK);
    Bucket **page = &(*book)[index / PAGE % BOOK];
    if (!*page) *page = NEW_ARRAY(distribution->arena, Bucket, PAGE);
    Bucket *into = &(*page)[index % PAGE];
    if (!into->count || bucket.least < into->least) into->least = bucket.least;
    if (!into->count || bucket.most > into->most) into->most = bucket.most;
    into->count += bucket.count;
    distribution->count += bucket.count;
}

const Bucket *distribution_next(const LanDistribution *distribution, size_t *cursor) {
    while (*cursor < BUCKETS) {
        size_t index = *cursor;
        Bucket *const *book = distribution->books[index / PAGE / BOOK];
        const Bucket *page = book ? book[index / PAGE % BOOK] : NULL;
        *cursor += !book ? BOOK * PAGE : !page ? PAGE : 1;
        if (page && page[index % PAGE].count) return &page[index % PAGE];
    }
    return NULL;
}

double lan_quantile(const LanDistribution *distribution, double share) {
    double rank = fmax(ceil(fmin(share, 1) * (double)distribution->count - 1e-9), 1);
    size_t cursor = 0;
    for (const Bucket *bucket; (bucket = distribution_next(distribution, &cursor)); rank -= (double)bucket->count) {
        if (rank == (double)bucket->count) return bucket->most;
        if (rank < (double)bucket->count)
            return bucket->least + (bucket->most - bucket->least) * (rank - 1) / (double)(bucket->count - 1);
    }
    return NAN;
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

size_t lan_histogram(const LanDistribution *distribution, LanBin *bins, size_t most) {
    if (!distribution->count || most < 2) return 0;
    double least = lan_quantile(distribution, 0), greatest = lan_quantile(distribution, 1);
    if (fmax(-least, greatest) > 1e300) return 0;
    Width width = round_width(least, greatest, most);
    double first = bin_of(width, least);
    size_t count = (size_t)(bin_of(width, greatest) - first) + 1, cursor = 0;
    for (size_t i = 0; i < count; i++)
        bins[i] = (LanBin){edge(width, first + (double)i), edge(width, first + (double)i + 1), 0};
    for (const Bucket *bucket; (bucket = distribution_next(distribution, &cursor));) {
        LanBin *low = bins + (size_t)(bin_of(width, bucket->least) - first),
               *high = bins + (size_t)(bin_of(width, bucket->most) - first);
        int64_t above = low == high ? 0
                                    : 1 + llround((double)(bucket->count - 2) * (bucket->most - high->from) /
                                                  (bucket->most - bucket->least));
        low->count += bucket->count - above;
        high->count += above;
    }
    return count;
}
