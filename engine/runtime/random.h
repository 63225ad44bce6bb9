/* Named streams. A stream's n-th value is a hash of its keys and n, and every draw takes exactly one value, so two nets
 * stay in step whatever the parameters. Only IEEE arithmetic is used, and none of the C library's logarithms, so the
 * bits are the same on every processor. */
#pragma once

#include "model/arithmetic.h"

enum { STREAM_OFFSET, STREAM_MASK, STREAM_DRAWN, STREAM_WORDS };

#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

/* The SplitMix64 finaliser, with a second key between its rounds so that no stream is a shift of another. */
static ALWAYS_INLINE uint64_t scramble(uint64_t bits, uint64_t mask) {
    bits = ((bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9)) ^ mask;
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* What follows a line end only tells apart the copies of a stream, which have the same values. */
static inline void stream_name(Value *stream, const char *name) {
    uint64_t offset = 1, mask = 2;
    for (; *name && *name != '\n'; name++) {
        offset = scramble(offset + GOLDEN_STEP + (unsigned char)*name, mask);
        mask = scramble(mask + GOLDEN_STEP, offset);
    }
    stream[STREAM_OFFSET].bits = offset;
    stream[STREAM_MASK].bits = mask;
}

static inline void stream_seed(Value *stream, uint64_t seed, uint64_t replication) {
    uint64_t first = scramble(seed + GOLDEN_STEP, 0), second = scramble(replication + GOLDEN_STEP, first);
    stream[STREAM_OFFSET].bits = scramble(stream[STREAM_OFFSET].bits + first, second);
    stream[STREAM_MASK].bits = scramble(stream[STREAM_MASK].bits + second, first);
}

static ALWAYS_INLINE uint64_t stream_counter(const Value *stream, uint64_t position) {
    return stream[STREAM_OFFSET].bits + position * GOLDEN_STEP;
}

/* Returns the position that it leaves. */
static ALWAYS_INLINE uint64_t stream_advance(Value *stream) { return stream[STREAM_DRAWN].bits++; }

static ALWAYS_INLINE uint64_t stream_next(Value *stream) {
    return scramble(stream_counter(stream, stream_advance(stream)), stream[STREAM_MASK].bits);
}

/* Further values for a draw that needs more than one, derived from the one that it took. */
static ALWAYS_INLINE uint64_t spawn_bits(uint64_t *taken) { return scramble(*taken += GOLDEN_STEP, 0); }

/* Strictly between 0 and 1. */
static ALWAYS_INLINE double unit_of(uint64_t bits) {
    return (Value){.bits = bits >> 12 | UINT64_C(0x3ff) << 52}.real - (1 - 0x1p-53);
}

/* With x = m 2^e and m near 1, log m = 2 atanh(s), where s = (m - 1) / (m + 1). The parts have names for the sake of
 * fill_steps.h. */
#define ROOT_OF_HALF UINT64_C(0x3fe6a09e667f3bcd)

static ALWAYS_INLINE uint64_t log_shifted(double x) {
    return (Value){.real = x}.bits + ((UINT64_C(0x3ff) << 52) - ROOT_OF_HALF);
}

static ALWAYS_INLINE double log_ratio(double x) {
    double m = (Value){.bits = (log_shifted(x) & ((UINT64_C(1) << 52) - 1)) + ROOT_OF_HALF}.real;
    return (m - 1) / (m + 1);
}

static ALWAYS_INLINE double log_series(double s) {
    double z = s * s, w = z * z;
    double low = (2.0 / 3 + z * (2.0 / 5)) + w * (2.0 / 7 + z * (2.0 / 9));
    double high = (2.0 / 11 + z * (2.0 / 13)) + w * ((2.0 / 15 + z * (2.0 / 17)) + w * (2.0 / 19));
    return low + w * w * high;
}

static ALWAYS_INLINE double log_result(double x, double s, double series) {
    double exponent = (Value){.bits = log_shifted(x) >> 52 | UINT64_C(0x433) << 52}.real - (0x1p52 + 1023);
    return exponent * 0x1.62e42fefa39efp-1 + s * (2 + s * s * series);
}

/* For positive normal doubles. Free of branches. */
static ALWAYS_INLINE double portable_log(double x) {
    double s = log_ratio(x);
    return log_result(x, s, log_series(s));
}

/* For a real under 2^51 in size. Adding the large number rounds off the fraction. */
static ALWAYS_INLINE double small_floor(double x) {
    double nearest = (x + 0x1.8p52) - 0x1.8p52;
    return nearest - (nearest > x ? 1.0 : 0.0);
}

/* As ldexp, for a real near 1 and a whole exponent under 2000 in size. The first product is exact, so a result that is
 * subnormal or too large is rounded just once. */
static ALWAYS_INLINE double times_power_of_two(double x, double exponent) {
    uint64_t both_biased = (Value){.real = exponent + (0x1p52 + 2 * 1023)}.bits, first_biased = both_biased >> 1;
    return x * (Value){.bits = first_biased << 52}.real * (Value){.bits = (both_biased - first_biased) << 52}.real;
}

/* With x = k log 2 + r, exp x = 2^k exp r, and exp r is a series. The parts have names for the sake of fill_steps.h. */
static ALWAYS_INLINE double exp_halvings(double x) { return small_floor(x * 0x1.71547652b82fep0 + 0.5); }

static ALWAYS_INLINE double exp_rest(double x, double halvings) {
    return x - halvings * 0x1.62e42fee00000p-1 - halvings * 0x1.a39ef35793c76p-33;
}

static ALWAYS_INLINE double exp_term(double sum, double rest, int term) { return 1 + sum * rest * (1.0 / term); }

/* Horner's rule over thirteen terms, in three stretches. */
static ALWAYS_INLINE double exp_four_terms(double sum, double rest, int highest) {
    double two_terms = exp_term(exp_term(sum, rest, highest), rest, highest - 1);
    return exp_term(exp_term(two_terms, rest, highest - 2), rest, highest - 3);
}

static ALWAYS_INLINE double exp_high_terms(double rest) { return exp_four_terms(exp_term(1, rest, 13), rest, 12); }

static ALWAYS_INLINE double exp_middle_terms(double sum, double rest) { return exp_four_terms(sum, rest, 8); }

static ALWAYS_INLINE double exp_low_terms(double sum, double rest) { return exp_four_terms(sum, rest, 4); }

static ALWAYS_INLINE double exp_result(double x, double halvings, double series) {
    double beyond_range = x > 0 ? HUGE_VAL : 0, power = times_power_of_two(series, halvings);
    return fabs(x) < 746 ? power : beyond_range;
}

/* NaN gives 0. */
static ALWAYS_INLINE double portable_exp(double x) {
    double halvings = exp_halvings(x), rest = exp_rest(x, halvings);
    double series = exp_low_terms(exp_middle_terms(exp_high_terms(rest), rest), rest);
    return exp_result(x, halvings, series);
}

static ALWAYS_INLINE double exponential_of(uint64_t bits) { return -portable_log(unit_of(bits)); }
