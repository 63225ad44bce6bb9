/* The steps of samplers.h for a block of values at a time. These are plain loops over the same functions, which the
 * compiler turns into vector code, once for each width of vector. `-fopt-info-vec` shows whether it still does. */
#pragma once

#include "engine/runtime/blocks.h"
#include "engine/runtime/clock.h"
#include "engine/runtime/vectors.h"

#define VECTOR_ALIGNED _Alignas(VECTOR_LANES * sizeof(Value))

/* Goes on to the end of the last vector. At -O2, GCC vectorizes only a loop that it sees to leave no remainder, while
 * Clang would unroll that one and then gather the lanes of the outer loop. */
#ifdef __clang__
#define EACH_LANE(lane, count) for (size_t lane = 0; lane < whole_vectors(count); lane++)
#else
#define EACH_LANE(lane, count) \
    for (size_t first_lane = 0; first_lane < (count); first_lane += VECTOR_LANES) \
        for (size_t lane = first_lane, turn = 0; turn < VECTOR_LANES; lane++, turn++)
#endif

static ALWAYS_INLINE size_t whole_vectors(size_t lanes) { return (lanes + VECTOR_LANES - 1) & -(size_t)VECTOR_LANES; }

/* Lanes hold bits and not Values, since GCC cannot tell that the members of unions in an array lie apart. */
static ALWAYS_INLINE uint64_t bits_of(double real) { return (Value){.real = real}.bits; }

static ALWAYS_INLINE double real_of(uint64_t bits) { return (Value){.bits = bits}.real; }

/* The series is one long chain of operations. Taken a few terms at a time, it lets the processor work on many vectors
 * at once. */
static ALWAYS_INLINE void exp_all(uint64_t *restrict values, size_t count) {
    VECTOR_ALIGNED double halvings[LONGEST_BLOCK], rest[LONGEST_BLOCK], sum[LONGEST_BLOCK];
    EACH_LANE (lane, count) {
        halvings[lane] = exp_halvings(real_of(values[lane]));
        rest[lane] = exp_rest(real_of(values[lane]), halvings[lane]);
    }

    EACH_LANE (lane, count) sum[lane] = exp_high_terms(rest[lane]);
    EACH_LANE (lane, count) sum[lane] = exp_middle_terms(sum[lane], rest[lane]);
    EACH_LANE (lane, count) sum[lane] = exp_low_terms(sum[lane], rest[lane]);
    EACH_LANE (lane, count) values[lane] = bits_of(exp_result(real_of(values[lane]), halvings[lane], sum[lane]));
}

/* In stretches, for the same reason. */
static ALWAYS_INLINE void log_all(uint64_t *restrict values, size_t count, double sign) {
    VECTOR_ALIGNED double ratio[LONGEST_BLOCK], series[LONGEST_BLOCK];
    EACH_LANE (lane, count) ratio[lane] = log_ratio(real_of(values[lane]));
    EACH_LANE (lane, count) series[lane] = log_series(ratio[lane]);
    EACH_LANE (lane, count) values[lane] = bits_of(sign * log_result(real_of(values[lane]), ratio[lane], series[lane]));
}

static ALWAYS_INLINE void standard_exponentials(uint64_t *restrict values, size_t count) {
    EACH_LANE (lane, count) values[lane] = bits_of(unit_of(values[lane]));
    log_all(values, count, -1);
}

static ALWAYS_INLINE void exps_of_quotients(uint64_t *restrict values, size_t count, double divisor) {
    EACH_LANE (lane, count) values[lane] = bits_of(real_of(values[lane]) / divisor);
    exp_all(values, count);
}

static ALWAYS_INLINE void lognormals(uint64_t *restrict values, size_t count, double mu, double sigma) {
    EACH_LANE (lane, count) values[lane] = bits_of(normal_of(real_of(values[lane]), mu, sigma));
    exp_all(values, count);
    EACH_LANE (lane, count) values[lane] = bits_of(positive(real_of(values[lane])));
}

/* An Attempt for each lane. */
typedef struct {
    VECTOR_ALIGNED uint64_t taken[LONGEST_BLOCK];
    double value[LONGEST_BLOCK], square[LONGEST_BLOCK];
    uint64_t rejected[LONGEST_BLOCK];
} Attempts;

static ALWAYS_INLINE void note_attempt(Attempts *attempts, size_t lane, Attempt attempt) {
    attempts->taken[lane] = attempt.taken;
    attempts->value[lane] = attempt.value;
    attempts->square[lane] = attempt.square;
    attempts->rejected[lane] = attempt.accepted ? 0 : 1;
}

typedef void AttemptAll(Attempts *attempts, size_t count, double parameter);

/* Makes an attempt in every lane, and then packs the rejected ones together and tries them again, until none is left.
 */
static ALWAYS_INLINE void attempt_until_accepted(AttemptAll *attempt_first, AttemptAll *attempt_all, Attempts *attempts,
                                                 size_t count, double parameter) {
    uint32_t lanes[LONGEST_BLOCK];
    size_t left = 0;
    attempt_first(attempts, count, parameter);
#pragma GCC unroll 8
    for (size_t lane = 0; lane < count; lane++) {
        lanes[left] = (uint32_t)lane;
        left += attempts->rejected[lane];
    }

    Attempts again;
    for (size_t i = 0; i < left; i++) again.taken[i] = attempts->taken[lanes[i]];
    for (size_t i = left; i < whole_vectors(left); i++) again.taken[i] = 0;

    while (left) {
        size_t tried = left;
        attempt_all(&again, tried, parameter);
        left = 0;
        for (size_t i = 0; i < tried; i++) {
            uint32_t lane = lanes[i];
            lanes[left] = lane;
            attempts->taken[lane] = again.taken[left] = again.taken[i];
            attempts->value[lane] = again.value[i];
            attempts->square[lane] = again.square[i];
            left += again.rejected[i];
        }
    }
}

static ALWAYS_INLINE void polar_attempts(Attempts *attempts, size_t count, double unused) {
    (void)unused;
    EACH_LANE (lane, count) note_attempt(attempts, lane, polar_attempt(attempts->taken[lane]));
}

static ALWAYS_INLINE void normals_from(Attempts *attempts, size_t count) {
    attempt_until_accepted(polar_attempts, polar_attempts, attempts, count, 0);
    EACH_LANE (lane, count) attempts->value[lane] = polar_normal(attempts->value[lane], attempts->square[lane]);
}

static ALWAYS_INLINE void standard_normals(uint64_t *restrict values, Attempts *restrict attempts, size_t count) {
    normals_from(attempts, count);
    EACH_LANE (lane, count) values[lane] = bits_of(attempts->value[lane]);
}

static ALWAYS_INLINE void gamma_attempts(Attempts *attempts, size_t count, double shape) {
    GammaLaw law = gamma_law(shape);
    normals_from(attempts, count);
    EACH_LANE (lane, count)
        note_attempt(attempts, lane, gamma_attempt(attempts->taken[lane], attempts->value[lane], law));
}

/* A lane that is in doubt goes back to where it began, so its next attempt is the same one in full. */
static ALWAYS_INLINE void sure_gamma_attempts(Attempts *attempts, size_t count, double shape) {
    GammaLaw law = gamma_law(shape);
    VECTOR_ALIGNED uint64_t began[LONGEST_BLOCK];
    EACH_LANE (lane, count) began[lane] = attempts->taken[lane];

    normals_from(attempts, count);
    EACH_LANE (lane, count) {
        Attempt attempt = sure_gamma_attempt(attempts->taken[lane], attempts->value[lane], law);
        attempt.taken = began[lane];
        note_attempt(attempts, lane, attempt);
    }
}

static ALWAYS_INLINE void standard_gammas(uint64_t *restrict values, Attempts *restrict attempts, size_t count,
                                          double shape) {
    if (shape < 1) {
        EACH_LANE (lane, count) values[lane] = bits_of(log_of_gamma_boost(spawn_bits(&attempts->taken[lane]), shape));
        exp_all(values, count);
    } else {
        EACH_LANE (lane, count) values[lane] = bits_of(1);
    }

    attempt_until_accepted(sure_gamma_attempts, gamma_attempts, attempts, count, shape);
    double d = gamma_law(shape).d;
    EACH_LANE (lane, count) values[lane] = bits_of(real_of(values[lane]) * d * attempts->value[lane]);
}

/* Time that has run out stays so, and so every lane can go on until the last is done. */
static ALWAYS_INLINE void count_arrivals(uint64_t *restrict values, Attempts *restrict attempts, size_t count,
                                         double mean) {
    EACH_LANE (lane, count) {
        values[lane] = 0;
        attempts->value[lane] = mean;
    }

    for (uint64_t arrivals = 1; arrivals;) {
        arrivals = 0;
        EACH_LANE (lane, count) {
            note_attempt(attempts, lane, arrival_attempt(attempts->taken[lane], attempts->value[lane]));
            values[lane] += attempts->rejected[lane];
            arrivals += attempts->rejected[lane];
        }
    }
}

static ALWAYS_INLINE void poisson_attempts(Attempts *attempts, size_t count, double mean) {
    PoissonLaw law = poisson_law(mean);
    EACH_LANE (lane, count) note_attempt(attempts, lane, poisson_attempt(attempts->taken[lane], law, false));
}

static ALWAYS_INLINE void large_poissons(uint64_t *restrict values, Attempts *restrict attempts, size_t count,
                                         double mean) {
    attempt_until_accepted(poisson_attempts, poisson_attempts, attempts, count, mean);
    EACH_LANE (lane, count) values[lane] = (uint64_t)(int64_t)attempts->value[lane];
}

static ALWAYS_INLINE void ranks(uint64_t *restrict values, size_t count, const Value *sums, int64_t sum_count) {
    VECTOR_ALIGNED int64_t reached[LONGEST_BLOCK];
    EACH_LANE (lane, count) reached[lane] = 0;
    for (int64_t i = 0; i < sum_count; i++) {
        Value sum = sums[i];
        EACH_LANE (lane, count) reached[lane] += sums_reached(real_of(values[lane]), &sum, 1);
    }
    EACH_LANE (lane, count) values[lane] = (uint64_t)reached[lane];
}

static ALWAYS_INLINE void sample_all(uint64_t *restrict values, size_t count, StepKind kind, double parameter) {
    Attempts attempts;
    EACH_LANE (lane, count) attempts.taken[lane] = values[lane];

    if (kind == STEP_STANDARD_NORMAL) standard_normals(values, &attempts, count);
    else if (kind == STEP_STANDARD_GAMMA) standard_gammas(values, &attempts, count, parameter);
    else if (parameter < LARGE_POISSON_MEAN) count_arrivals(values, &attempts, count, parameter);
    else large_poissons(values, &attempts, count, parameter);
}

/* AVX2 cannot convert a real to an int. From 1 to 2^51 ticks a sum does that, and the three steps that make ticks
 * agree. Returns false, with nothing changed, if a value lies outside. */
static ALWAYS_INLINE bool make_ordinary_ticks(uint64_t *restrict values, size_t count, Resolution resolution) {
    uint64_t outside = 0;
    EACH_LANE (lane, count) {
        uint64_t exact = bits_of(exact_ticks(real_of(values[lane]), resolution));
        outside |= (exact - bits_of(1)) | (bits_of(0x1p51) - exact);
    }
    if (outside >> 63) return false;

    EACH_LANE (lane, count) {
        double raised = exact_ticks(real_of(values[lane]), resolution) + JUST_UNDER_HALF, nearest = raised + 0x1p52;
        values[lane] = bits_of(nearest) - bits_of(0x1p52) - (nearest - 0x1p52 > raised ? 1 : 0);
    }
    return true;
}

#define STEP_IN_EACH_LANE(name, ...) \
    case STEP_##name: \
        EACH_LANE (lane, count) { \
            Value D = {.bits = values[lane]}; \
            __VA_ARGS__; \
            values[lane] = D.bits; \
        } \
        break;

static ALWAYS_INLINE void step_all(uint64_t *restrict values, size_t count, DrawStep step, const Value *words) {
    const Value A = words[step.a], B = words[step.b], C = words[step.c];
    bool makes_ticks = step.kind == STEP_AS_WAIT || step.kind == STEP_AS_DELAY || step.kind == STEP_AS_TIME;
    if (makes_ticks && make_ordinary_ticks(values, count, (Resolution){1, step.kind == STEP_AS_WAIT ? 1 : A.integer}))
        return;

    switch (step.kind) {
        LANE_STEPS(STEP_IN_EACH_LANE)
    case STEP_STANDARD_EXPONENTIAL: standard_exponentials(values, count); break;
    case STEP_LOGARITHM: log_all(values, count, 1); break;
    case STEP_EXP_OF_QUOTIENT: exps_of_quotients(values, count, A.real); break;
    case STEP_LOGNORMAL: lognormals(values, count, A.real, B.real); break;
    case STEP_BETA:
        EACH_LANE (lane, count) values[lane] = (Value){.real = beta_of(values[lane], A.real, B.real)}.bits;
        break;
    case STEP_INTERPOLATE:
        EACH_LANE (lane, count)
            values[lane] = (Value){.real = interpolated(real_of(values[lane]), words + step.a, B.integer)}.bits;
        break;
    case STEP_RANK: ranks(values, count, words + step.a, B.integer); break;
    default: sample_all(values, count, step.kind, A.real);
    }
}

/* Values to be made. Without a stream, the steps work on the values that are there. */
typedef struct {
    size_t count;
    const Value *stream;
    uint64_t position;
    const Value *steps; /* as write_step leaves them */
    size_t step_count;
    const Value *words; /* that the steps refer to */
} Batch;

static ALWAYS_INLINE void make_batch(const Batch *batch, uint64_t *restrict values) {
    size_t count = batch->count;
    if (batch->stream) {
        uint64_t counter = stream_counter(batch->stream, batch->position), mask = batch->stream[STREAM_MASK].bits;
        EACH_LANE (lane, count) {
            values[lane] = scramble(counter, mask);
            counter += GOLDEN_STEP;
        }
    }
    for (size_t i = 0; i < batch->step_count; i++)
        step_all(values, count, read_step(batch->steps + i * DRAW_STEP_WORDS), batch->words);
}

typedef void BatchMaker(const Batch *batch, uint64_t *restrict values);

static OUT_OF_LINE void make_batch_portably(const Batch *batch, uint64_t *restrict values) {
    make_batch(batch, values);
}

#if defined __x86_64__
__attribute__((target("avx2"))) static OUT_OF_LINE void make_batch_avx2(const Batch *batch, uint64_t *restrict values) {
    make_batch(batch, values);
}

__attribute__((target("avx512f,avx512dq"))) static OUT_OF_LINE void make_batch_avx512(const Batch *batch,
                                                                                      uint64_t *restrict values) {
    make_batch(batch, values);
}
#endif

/* For the widest vectors, up to those given, that the processor has. */
static inline BatchMaker *batch_maker(Vectors widest) {
#if defined __x86_64__
    if (widest >= VECTORS_AVX512 && widest_vectors() >= VECTORS_AVX512) return make_batch_avx512;
    if (widest >= VECTORS_AVX2 && widest_vectors() >= VECTORS_AVX2) return make_batch_avx2;
#endif
    (void)widest;
    return make_batch_portably;
}

#define STEP_ALONE(name, ...) \
    case STEP_##name: __VA_ARGS__; break;

/* For a step that has at most two parameters. */
static inline Value step_one(StepKind kind, Value D, Value A, Value B) {
    const Value C = {0};
    switch (kind) { DRAW_STEPS(STEP_ALONE) }
    return D;
}
