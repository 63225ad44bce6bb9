/* Named streams and the distributions. A stream's n-th value is a hash of its keys and n, and every draw takes exactly
 * one value, so two nets stay in step whatever the parameters. Only IEEE arithmetic is used, and none of the C
 * library's logarithms, so the bits are the same on every processor. */
#pragma once

#include "model/arithmetic.h"

enum { STREAM_BLOCK = 64 };

typedef struct {
    Value offset, mask, drawn;
} Stream;

/* What a stream's draws all are, if it can make them a block at a time. */
typedef enum { BLOCK_NONE, BLOCK_UNITS, BLOCK_EXPONENTIALS, BLOCK_TICKS } BlockKind;

typedef struct {
    Stream stream;
    Value kind;
    Value mean, resolution[2]; /* of ticks, which are exponential too */
    Value block[STREAM_BLOCK];
} BlockStream;

#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)
#define SMALLEST_DRAW 0x1p-1022

/* The SplitMix64 finaliser, with a second key between its rounds so that no stream is a shift of another. */
static ALWAYS_INLINE uint64_t scramble(uint64_t bits, uint64_t mask) {
    bits = ((bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9)) ^ mask;
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline void stream_name(Stream *stream, const char *name) {
    uint64_t offset = 1, mask = 2;
    for (; *name; name++) {
        offset = scramble(offset + GOLDEN_STEP + (unsigned char)*name, mask);
        mask = scramble(mask + GOLDEN_STEP, offset);
    }
    stream->offset.bits = offset;
    stream->mask.bits = mask;
}

static inline void stream_seed(Stream *stream, uint64_t seed, uint64_t replication) {
    uint64_t first = scramble(seed + GOLDEN_STEP, 0), second = scramble(replication + GOLDEN_STEP, first);
    stream->offset.bits = scramble(stream->offset.bits + first, second);
    stream->mask.bits = scramble(stream->mask.bits + second, first);
}

static ALWAYS_INLINE uint64_t stream_next(Stream *stream) {
    return scramble(stream->offset.bits + stream->drawn.bits++ * GOLDEN_STEP, stream->mask.bits);
}

/* Further values for a draw that needs more than one, derived from the one that it took. */
static inline uint64_t spawn_bits(uint64_t *taken) { return scramble(*taken += GOLDEN_STEP, 0); }

typedef enum { DISTORT_COARSE = 1, DISTORT_HIGH, DISTORT_LOW } Distortion;

/* For checking: one of three values, or one that is mostly near the top or the bottom of the range. */
static inline uint64_t distorted(uint64_t bits, Distortion distortion) {
    if (distortion == DISTORT_COARSE) return (bits % 3 + 1) << 62;
    return distortion == DISTORT_HIGH ? bits | bits << 21 | bits << 42 : bits & bits << 21 & bits << 42;
}

/* For checking: a standard exponential becomes a half, one or two grains. A negative grain also makes rare long stalls.
 */
static OUT_OF_LINE double coarsened(double drawn, double grain) {
    return (drawn < 0.7 ? 0.5 : drawn < 1.6 ? 1 : drawn < 4 || grain > 0 ? 2 : 512) * fabs(grain);
}

/* Strictly between 0 and 1. */
static ALWAYS_INLINE double unit_of(uint64_t bits) {
    return (Value){.bits = bits >> 12 | UINT64_C(0x3ff) << 52}.real - (1 - 0x1p-53);
}

/* For positive normal doubles. With x = m 2^e and m near 1, log m = 2 atanh((m - 1) / (m + 1)). Free of branches. */
static ALWAYS_INLINE double portable_log(double x) {
    const uint64_t root_of_half = UINT64_C(0x3fe6a09e667f3bcd), one = UINT64_C(0x3ff) << 52;
    uint64_t shifted = (Value){.real = x}.bits + (one - root_of_half);
    double exponent = (Value){.bits = shifted >> 52 | UINT64_C(0x433) << 52}.real - (0x1p52 + 1023);
    double m = (Value){.bits = (shifted & ((UINT64_C(1) << 52) - 1)) + root_of_half}.real;
    double s = (m - 1) / (m + 1), z = s * s, w = z * z;
    double low = (2.0 / 3 + z * (2.0 / 5)) + w * (2.0 / 7 + z * (2.0 / 9));
    double high = (2.0 / 11 + z * (2.0 / 13)) + w * ((2.0 / 15 + z * (2.0 / 17)) + w * (2.0 / 19));
    return exponent * 0x1.62e42fefa39efp-1 + s * (2 + z * (low + w * w * high));
}

static inline double portable_exp(double x) {
    if (!(fabs(x) < 746)) return x > 0 ? HUGE_VAL : 0;
    double halvings = floor(x * 0x1.71547652b82fep0 + 0.5);
    double rest = x - halvings * 0x1.62e42fee00000p-1 - halvings * 0x1.a39ef35793c76p-33, sum = 1;
    for (int term = 13; term > 0; term--) sum = 1 + sum * rest * (1.0 / term);
    return ldexp(sum, (int)halvings);
}

static ALWAYS_INLINE double exponential_of(uint64_t bits) { return -portable_log(unit_of(bits)); }

/* Plain loops that the compiler turns into vector code. */
static ALWAYS_INLINE void stream_fill_block(BlockStream *source) {
    uint64_t counter = source->stream.offset.bits + source->stream.drawn.bits * GOLDEN_STEP,
             mask = source->stream.mask.bits;
    double mean = source->mean.real;
    Resolution resolution = {source->resolution[0].integer, source->resolution[1].integer};
    double drawn[STREAM_BLOCK];
    int64_t *ticks = &source->block->integer;
    if (source->kind.integer == BLOCK_UNITS)
        for (unsigned i = 0; i < STREAM_BLOCK; i++, counter += GOLDEN_STEP) drawn[i] = unit_of(scramble(counter, mask));
    else
        for (unsigned i = 0; i < STREAM_BLOCK; i++, counter += GOLDEN_STEP)
            drawn[i] = exponential_of(scramble(counter, mask));
    if (source->kind.integer != BLOCK_TICKS) __builtin_memcpy(source->block, drawn, sizeof drawn);
    else if (resolution.numerator == 1) /* spares the division */
        for (unsigned i = 0; i < STREAM_BLOCK; i++)
            ticks[i] = round_ticks(exact_ticks(drawn[i] * mean, (Resolution){1, resolution.denominator}));
    else
        for (unsigned i = 0; i < STREAM_BLOCK; i++) ticks[i] = round_ticks(exact_ticks(drawn[i] * mean, resolution));
}

static inline double positive(double drawn) { return drawn > SMALLEST_DRAW ? drawn : SMALLEST_DRAW; }

/* Marsaglia's polar method. */
static OUT_OF_LINE double standard_normal(uint64_t *taken) {
    for (;;) {
        double x = 2 * unit_of(spawn_bits(taken)) - 1, y = 2 * unit_of(spawn_bits(taken)) - 1, square = x * x + y * y;
        if (square < 1) return x * sqrt(-2 * portable_log(square) / square);
    }
}

/* Marsaglia and Tsang's method; a shape under 1 is reached from the shape one higher. */
static OUT_OF_LINE double standard_gamma(uint64_t taken, double shape) {
    double boost = shape < 1 ? portable_exp(-exponential_of(spawn_bits(&taken)) / shape) : 1;
    double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        double x = standard_normal(&taken), root = 1 + c * x, v = root * root * root;
        if (root > 0 && -exponential_of(spawn_bits(&taken)) < x * x / 2 + d * (1 - v + portable_log(v)))
            return boost * d * v;
    }
}

static inline double log_factorial(double k) {
    if (k < 16) {
        double product = 1;
        for (int factor = 2; factor <= k; factor++) product *= factor;
        return portable_log(product);
    }
    return (k + 0.5) * portable_log(k) - k + 0.9189385332046727 + (1.0 / 12 - 1 / (360 * k * k)) / k;
}

/* Counts arrivals for a small mean; else Hoermann's transformed rejection (PTRS). */
static OUT_OF_LINE int64_t poisson_of(uint64_t taken, double mean) {
    if (mean < 10) {
        int64_t count = 0;
        for (double left = mean; (left -= exponential_of(spawn_bits(&taken))) > 0;) count++;
        return count;
    }
    double b = 0.931 + 2.53 * sqrt(mean), a = 0.02483 * b - 0.059;
    for (;;) {
        double u = unit_of(spawn_bits(&taken)) - 0.5, v = unit_of(spawn_bits(&taken)), edge = 0.5 - fabs(u);
        double k = floor((2 * a / edge + b) * u + mean + 0.43);
        if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return (int64_t)k;
        if (k < 0 || (edge < 0.013 && v > edge)) continue;
        double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
        if (portable_log(height) <= k * portable_log(mean) - mean - log_factorial(k)) return (int64_t)k;
    }
}

static inline int64_t integer_between(uint64_t taken, int64_t low, int64_t high) {
    uint64_t range = (uint64_t)high - (uint64_t)low + 1;
    if (!range) return (int64_t)taken;
    __extension__ unsigned __int128 product = (unsigned __int128)taken * range;
    while (UNLIKELY((uint64_t)product < range) && (uint64_t)product < -range % range)
        product = __extension__(unsigned __int128) spawn_bits(&taken) * range;
    return (int64_t)((uint64_t)low + (uint64_t)(product >> 64));
}

static inline double triangular_of(uint64_t taken, double low, double mode, double high) {
    double unit = unit_of(taken), width = high - low;
    if (unit * width < mode - low) return low + sqrt(unit * width * (mode - low));
    return high - sqrt((1 - unit) * width * (high - mode));
}

/* At least 0 and less than a positive `total`, so that the first running sum above it has a positive weight. */
static inline double point_below(double unit, double total) {
    double point = unit * total;
    return point < total ? point : 0;
}
