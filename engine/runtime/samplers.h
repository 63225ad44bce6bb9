/* The distributions. A draw is a stream's value that goes through a few steps: `gamma(k, s)` is STANDARD_GAMMA by k and
 * then SCALE_POSITIVE by s. What is here works on one value. It serves a single draw and each lane of a vector alike,
 * so it has no branch that a compiler cannot turn into a selection, except around the attempts of a sampler. */
#pragma once

#include "engine/runtime/random.h"

#define SMALLEST_DRAW 0x1p-1022

typedef enum { DISTORT_COARSE = 1, DISTORT_HIGH, DISTORT_LOW } Distortion;

/* For checking: one of three values, or one that is mostly near the top or the bottom of the range. */
static inline uint64_t distorted(uint64_t bits, Distortion distortion) {
    if (distortion == DISTORT_COARSE) return (bits % 3 + 1) << 62;
    return distortion == DISTORT_HIGH ? bits | bits << 21 | bits << 42 : bits & bits << 21 & bits << 42;
}

/* For checking: a standard exponential becomes a half, one or two grains. A negative grain also makes rare long stalls.
 */
static OUT_OF_LINE double coarsened(double drawn, double grain) {
    if (drawn < 0.7) return 0.5 * fabs(grain);
    if (drawn < 1.6) return fabs(grain);

    bool stalls = !(drawn < 4 || grain > 0);
    return (stalls ? 512 : 2) * fabs(grain);
}

static ALWAYS_INLINE double positive(double drawn) { return drawn > SMALLEST_DRAW ? drawn : SMALLEST_DRAW; }

static ALWAYS_INLINE double normal_of(double standard, double mean, double deviation) {
    return mean + deviation * standard;
}

/* For a condition that is random, on which a branch would be mispredicted. */
static ALWAYS_INLINE double either(bool condition, double then, double otherwise) {
    uint64_t mask = -(uint64_t)condition;
    return (Value){.bits = ((Value){.real = then}.bits & mask) | ((Value){.real = otherwise}.bits & ~mask)}.real;
}

static ALWAYS_INLINE double triangular_of(double unit, double low, double mode, double high) {
    double width = high - low;
    bool rising = unit * width < mode - low;
    double reach = sqrt(either(rising, unit * width * (mode - low), (1 - unit) * width * (high - mode)));
    return either(rising, low + reach, high - reach);
}

static inline int64_t integer_between(uint64_t taken, int64_t low, int64_t high) {
    uint64_t range = (uint64_t)high - (uint64_t)low + 1;
    if (!range) return (int64_t)taken;
    __extension__ unsigned __int128 product = (unsigned __int128)taken * range;
    while (UNLIKELY((uint64_t)product < range) && (uint64_t)product < -range % range)
        product = __extension__(unsigned __int128) spawn_bits(&taken) * range;
    return (int64_t)((uint64_t)low + (uint64_t)(product >> 64));
}

/* At least 0 and less than a positive `total`, so that the first running sum above it has a positive weight. */
static ALWAYS_INLINE double point_below(double unit, double total) {
    double point = unit * total;
    return point < total ? point : 0;
}

static inline int64_t sums_reached(double point, const Value *sums, int64_t count) {
    int64_t reached = 0;
    for (int64_t i = 0; i < count; i++) reached += sums[i].real <= point;
    return reached;
}

/* One attempt of a sampler that rejects. The next attempt goes on from `taken`. */
typedef struct {
    uint64_t taken;
    double value, square; /* the second is for the polar method */
    bool accepted;
} Attempt;

/* Marsaglia's polar method: a point in the unit disc, and then the normal that it stands for. */
static ALWAYS_INLINE Attempt polar_attempt(uint64_t taken) {
    double x = 2 * unit_of(spawn_bits(&taken)) - 1, y = 2 * unit_of(spawn_bits(&taken)) - 1, square = x * x + y * y;
    return (Attempt){taken, x, square, square < 1};
}

static ALWAYS_INLINE double polar_normal(double x, double square) {
    return x * sqrt(-2 * portable_log(square) / square);
}

static ALWAYS_INLINE Attempt normal_from(uint64_t taken) {
    Attempt point = polar_attempt(taken);
    while (!point.accepted) point = polar_attempt(point.taken);
    point.value = polar_normal(point.value, point.square);
    return point;
}

static OUT_OF_LINE double standard_normal(uint64_t taken) { return normal_from(taken).value; }

/* Marsaglia and Tsang's method, in their letters. A shape under 1 is reached from the shape one higher, by a boost. */
typedef struct {
    double d, c;
} GammaLaw;

static ALWAYS_INLINE GammaLaw gamma_law(double shape) {
    double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    return (GammaLaw){d, 1 / sqrt(9 * d)};
}

static ALWAYS_INLINE double log_of_gamma_boost(uint64_t bits, double shape) { return -exponential_of(bits) / shape; }

/* The value is still to be multiplied by the boost times d. A root that is not positive uses up no further bits. */
static ALWAYS_INLINE Attempt gamma_attempt(uint64_t taken, double normal, GammaLaw law) {
    double root = 1 + law.c * normal, v = root * root * root;
    uint64_t after = taken;
    bool below = -exponential_of(spawn_bits(&after)) < normal * normal / 2 + law.d * (1 - v + portable_log(v));
    return (Attempt){.taken = root > 0 ? after : taken, .value = v, .accepted = (root > 0) & below};
}

/* The same attempt without its logarithms, accepted only where it surely would be. With y = c x, the right side is at
 * least -3 d y^4 / (4 min(1, root)), and log u is at most u - 1. The margin is far wider than any rounding. */
static ALWAYS_INLINE Attempt sure_gamma_attempt(uint64_t taken, double normal, GammaLaw law) {
    double y = law.c * normal, root = 1 + y, square = y * y, margin = 1e-9 * (1 + law.d);
    double slack = 1 - unit_of(spawn_bits(&taken)) - margin;
    bool is_sure = slack * (root < 1 ? root : 1) > 0.75 * law.d * square * square;
    return (Attempt){.taken = taken, .value = root * root * root, .accepted = (root > 0.1) & is_sure};
}

static OUT_OF_LINE double standard_gamma(uint64_t taken, double shape) {
    double boost = shape < 1 ? portable_exp(log_of_gamma_boost(spawn_bits(&taken), shape)) : 1;
    GammaLaw law = gamma_law(shape);
    Attempt attempt = {.taken = taken};
    while (!attempt.accepted) {
        Attempt normal = normal_from(attempt.taken);
        attempt = gamma_attempt(normal.taken, normal.value, law);
    }
    return boost * law.d * attempt.value;
}

/* The share of one gamma in the sum of two. Each takes its attempts from bits of its own. */
static OUT_OF_LINE double beta_of(uint64_t taken, double a, double b) {
    uint64_t first = spawn_bits(&taken), second = spawn_bits(&taken);
    double odds = standard_gamma(second, b < 1 ? b + 1 : b) / standard_gamma(first, a < 1 ? a + 1 : a);

    /* The boosts of small shapes would underflow one by one. */
    double log_boost = a < 1 ? -log_of_gamma_boost(spawn_bits(&taken), a) : 0;
    if (b < 1) log_boost += log_of_gamma_boost(spawn_bits(&taken), b);
    return positive(1 / (1 + odds * portable_exp(fmin(fmax(log_boost, -700), 700))));
}

/* On the line through `count` sorted values, which lie at 0, 1, 2 and so on. */
static ALWAYS_INLINE double interpolated(double place, const Value *values, int64_t count) {
    int64_t below = (int64_t)place < count - 2 ? (int64_t)place : count - 2;
    return values[below].real + (place - (double)below) * (values[below + 1].real - values[below].real);
}

/* Under this mean, arrivals are counted. From it on, Hoermann's transformed rejection (PTRS) is used. */
enum { LARGE_POISSON_MEAN = 10 };

/* Takes the gap before the next arrival from the time that is left, and accepts when there is none. */
static ALWAYS_INLINE Attempt arrival_attempt(uint64_t taken, double left) {
    left -= exponential_of(spawn_bits(&taken));
    return (Attempt){.taken = taken, .value = left, .accepted = !(left > 0)};
}

static ALWAYS_INLINE double log_factorial(double k) {
    double product = 1;
#pragma GCC unroll 14
    for (int factor = 2; factor < 16; factor++) product *= either(factor <= k, factor, 1);

    double logarithm = portable_log(either(k < 16, product, k));
    double stirling = (k + 0.5) * logarithm - k + 0.9189385332046727 + (1.0 / 12 - 1 / (360 * k * k)) / k;
    return either(k < 16, logarithm, stirling);
}

typedef struct {
    double mean, a, b;
} PoissonLaw;

static ALWAYS_INLINE PoissonLaw poisson_law(double mean) {
    double b = 0.931 + 2.53 * sqrt(mean);
    return (PoissonLaw){mean, 0.02483 * b - 0.059, b};
}

/* A single draw does well to `leave_early` where a cheap test decides. A vector has to work out every test. */
static ALWAYS_INLINE Attempt poisson_attempt(uint64_t taken, PoissonLaw law, bool leave_early) {
    double u = unit_of(spawn_bits(&taken)) - 0.5, v = unit_of(spawn_bits(&taken)), edge = 0.5 - fabs(u);
    double k = floor((2 * law.a / edge + law.b) * u + law.mean + 0.43);
    bool inside = (edge >= 0.07) & (v <= 0.9277 - 3.6224 / (law.b - 2));
    bool possible = (k >= 0) & ((edge >= 0.013) | (v <= edge));
    if (leave_early && (inside || !possible)) return (Attempt){.taken = taken, .value = k, .accepted = inside};

    double height = v * (1.1239 + 1.1328 / (law.b - 3.4)) / (law.a / (edge * edge) + law.b);
    bool below = portable_log(height) <= k * portable_log(law.mean) - law.mean - log_factorial(k);
    return (Attempt){.taken = taken, .value = k, .accepted = inside | (possible & below)};
}

static OUT_OF_LINE int64_t poisson_of(uint64_t taken, double mean) {
    Attempt attempt = {.taken = taken, .value = mean};
    if (mean < LARGE_POISSON_MEAN) {
        int64_t arrivals = -1;
        for (; !attempt.accepted; arrivals++) attempt = arrival_attempt(attempt.taken, attempt.value);
        return arrivals;
    }

    PoissonLaw law = poisson_law(mean);
    while (!attempt.accepted) attempt = poisson_attempt(attempt.taken, law, true);
    return (int64_t)attempt.value;
}

/* Each step as a statement that changes D by the parameters A, B and C, which are in range. A plain loop over any of
 * these serves a block. The last three are in clock.h; their A is the denominator of a resolution whose numerator is 1.
 */
#define LANE_STEPS(X) \
    X(DISTORT, if (UNLIKELY(A.bits)) D.bits = distorted(D.bits, (Distortion)A.real)) \
    X(COARSEN, if (UNLIKELY(A.bits)) D.real = coarsened(D.real, A.real)) \
    X(UNIT, D.real = unit_of(D.bits)) \
    X(EXPONENTIAL, D.real = A.real > 0 ? positive(D.real * A.real) : 0) \
    X(NORMAL, D.real = normal_of(D.real, A.real, B.real)) \
    X(UNIFORM, D.real = A.real + D.real * (B.real - A.real)) \
    X(UNIFORM_INT, D.integer = integer_between(D.bits, A.integer, B.integer)) \
    X(BERNOULLI, D.integer = D.real < A.real) \
    X(TRIANGULAR, D.real = triangular_of(D.real, A.real, B.real, C.real)) \
    X(POINT_BELOW, D.real = point_below(D.real, A.real)) \
    X(SCALE, D.real *= A.real) \
    X(SCALE_POSITIVE, D.real = positive(D.real * A.real)) \
    X(SHRINK, D.real /= A.real) \
    X(SHIFT, D.real += A.real) \
    X(AS_WAIT, D.integer = ticks_of_wait(D.real)) \
    X(AS_DELAY, D.integer = delay_ticks(D.real, (Resolution){1, A.integer})) \
    X(AS_TIME, D.integer = time_ticks(D.real, (Resolution){1, A.integer}))

/* These loop or are long, so a block arranges their parts otherwise. RANK has the first of B running sums as A, and
 * INTERPOLATE the first of B values. */
#define LOOPING_STEPS(X) \
    X(STANDARD_EXPONENTIAL, D.real = exponential_of(D.bits)) \
    X(LOGARITHM, D.real = portable_log(D.real)) \
    X(EXP_OF_QUOTIENT, D.real = portable_exp(D.real / A.real)) \
    X(LOGNORMAL, D.real = positive(portable_exp(normal_of(D.real, A.real, B.real)))) \
    X(STANDARD_NORMAL, D.real = standard_normal(D.bits)) \
    X(STANDARD_GAMMA, D.real = standard_gamma(D.bits, A.real)) \
    X(POISSON, D.integer = poisson_of(D.bits, A.real)) \
    X(BETA, D.real = beta_of(D.bits, A.real, B.real)) \
    X(INTERPOLATE, D.real = interpolated(D.real, &A, B.integer)) \
    X(RANK, D.integer = sums_reached(D.real, &A, B.integer))

#define DRAW_STEPS(X) LANE_STEPS(X) LOOPING_STEPS(X)

#define STEP_ENUMERATOR(name, ...) STEP_##name,
typedef enum { DRAW_STEPS(STEP_ENUMERATOR) } StepKind;
