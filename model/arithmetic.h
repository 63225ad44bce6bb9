/* The arithmetic of the language. Constant folding, the interpreter and generated C all use this one text, which is
 * why they give the same bits. It is pasted into generated programs, so it needs only the C library. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline, unused))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Ints, bools and times (in ticks) are all held in `integer`. */
typedef union Value {
    int64_t integer;
    double real;
    uint64_t bits;
    union Value *row;
    void *memory; /* an allocation that holds something other than Values */
} Value;

/* The end of the clock, which no run reaches. Every later time is this one. */
#define NEVER INT64_MAX

/* Model time per tick, as a fraction whose denominator is a power of ten. */
typedef struct {
    int64_t numerator, denominator;
} Resolution;

typedef enum {
    FAULT_NONE,
    FAULT_OVERFLOW,
    FAULT_DIVISION,
    FAULT_NOT_AN_INT,
    FAULT_CLOCK,
    FAULT_INDEX,
    FAULT_DELAY,
    FAULT_FINE_DELAY,
    FAULT_FINE_TIME,
    FAULT_RATE,
    FAULT_WEIGHT,
    FAULT_ARC,
    FAULT_DRAW,
    FAULT_ENDLESS,
    FAULT_LOOP,
    FAULT_MEMORY,
    FAULT_LOG,
    FAULT_STOP, /* not an error: a `stop` condition holds */
} Fault;

static ALWAYS_INLINE int64_t clamped_sum(int64_t a, int64_t b) {
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? (b > 0 ? INT64_MAX : INT64_MIN) : sum;
}

static ALWAYS_INLINE int64_t clamped_difference(int64_t a, int64_t b) {
    int64_t difference;
    return __builtin_sub_overflow(a, b, &difference) ? (b < 0 ? INT64_MAX : INT64_MIN) : difference;
}

static inline bool fits_integer(double real) { return fabs(real) < 0x1p63; }

/* The floor of a real that fits, without the call that `floor` is on plain x86-64. */
static ALWAYS_INLINE int64_t whole_below(double real) { return (int64_t)real - ((double)(int64_t)real > real); }

static ALWAYS_INLINE double exact_ticks(double units, Resolution resolution) {
    return units * (double)resolution.denominator / (double)resolution.numerator;
}

enum { FINEST_DELAY = 1000 };

/* Whether rounding the delay to ticks would distort it. */
static inline bool is_too_fine(double units, Resolution resolution) {
    double ticks = exact_ticks(units, resolution);
    return UNLIKELY(ticks < FINEST_DELAY) && ticks > 0 && fabs(ticks - round(ticks)) > 1e-9 * ticks;
}

static ALWAYS_INLINE double units_of(double ticks, Resolution resolution) {
    return ticks * (double)resolution.numerator / (double)resolution.denominator;
}

/* Adding this and dropping the fraction rounds exactly. */
#define JUST_UNDER_HALF 0x1.fffffffffffffp-2

/* The nearest tick, but at least one for a positive amount. */
static ALWAYS_INLINE int64_t round_ticks(double positive) {
    int64_t ticks = (int64_t)(positive + JUST_UNDER_HALF);
    return ticks > 1 ? ticks : 1;
}

static ALWAYS_INLINE int64_t ticks_of_wait(double exact) {
    int64_t rounded = round_ticks(exact < 0x1p63 ? exact : 0);
    return exact < 0x1p63 ? rounded : NEVER;
}

static ALWAYS_INLINE bool real_to_ticks(double units, Resolution resolution, int64_t *ticks) {
    double exact = exact_ticks(units, resolution);
    if (UNLIKELY(!fits_integer(exact))) return false;
    *ticks = units > 0 ? round_ticks(exact) : (int64_t)(exact - JUST_UNDER_HALF);
    return true;
}

static ALWAYS_INLINE bool integer_to_ticks(int64_t units, Resolution resolution, int64_t *ticks) {
    if (resolution.numerator != 1) return real_to_ticks((double)units, resolution, ticks);
    return !__builtin_mul_overflow(units, resolution.denominator, ticks);
}

/* For a sum or a conversion that did not fit: returns whether it lies past the end of the clock, and not before its
 * start. */
static ALWAYS_INLINE bool becomes_never(bool is_late, int64_t *ticks) {
    *ticks = NEVER;
    return is_late;
}

static ALWAYS_INLINE int64_t floor_quotient(int64_t a, int64_t b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }

static ALWAYS_INLINE int64_t floor_remainder(int64_t a, int64_t b) {
    int64_t remainder = b == -1 ? 0 : a % b;
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

static inline double real_remainder(double a, double b) {
    double remainder = fmod(a, b);
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder + 0.0;
}

static inline bool integer_power(int64_t base, int64_t exponent, int64_t *result) {
    int64_t product = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2 && __builtin_mul_overflow(product, base, &product)) return false;
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) return false;
    }
    *result = product;
    return true;
}

/* Hides a value from the C compiler, whose own `exp` or `pow` may round otherwise than the C library's. */
static inline double opaque(double real) {
    volatile double hidden = real;
    return hidden;
}

/* The domains of the parameters of draws. */
#define PARAMETER_CHECKS(X) \
    X(CHECK_POSITIVE, REQUIRE(A.real > 0, FAULT_DRAW)) \
    X(CHECK_NOT_NEGATIVE, REQUIRE(A.real >= 0, FAULT_DRAW)) \
    X(CHECK_NUMBER, REQUIRE(!isnan(A.real), FAULT_DRAW)) \
    X(CHECK_CHANCE, REQUIRE(A.real >= 0 && A.real <= 1, FAULT_DRAW)) \
    X(CHECK_SHAPE, REQUIRE(A.real > 0 && isfinite(A.real), FAULT_DRAW)) \
    X(CHECK_STAGES, REQUIRE(A.real >= 1 && A.real == floor(A.real) && isfinite(A.real), FAULT_DRAW)) \
    X(CHECK_POISSON_MEAN, REQUIRE(A.real >= 0 && A.real < 1e12, FAULT_DRAW)) \
    X(CHECK_BOUNDS, REQUIRE(A.real <= B.real, FAULT_DRAW)) \
    X(CHECK_INT_BOUNDS, REQUIRE(A.integer <= B.integer, FAULT_DRAW)) \
    X(CHECK_WEIGHT, REQUIRE(A.real >= 0 && A.real < 1e300, FAULT_WEIGHT))

/* Each primitive as a statement that sets D from A and B. Its user defines those, REQUIRE and RESOLUTION. */
#define ARITHMETIC_PRIMITIVES(X) \
    X(MOVE, D = A) \
    X(NOT, D.integer = !A.integer) \
    X(EQUAL, D.integer = A.integer == B.integer) \
    X(UNEQUAL, D.integer = A.integer != B.integer) \
    X(LESS, D.integer = A.integer < B.integer) \
    X(AT_MOST, D.integer = A.integer <= B.integer) \
    X(GREATER, D.integer = A.integer > B.integer) \
    X(AT_LEAST, D.integer = A.integer >= B.integer) \
    X(EQUAL_REAL, D.integer = A.real == B.real) \
    X(UNEQUAL_REAL, D.integer = A.real != B.real) \
    X(LESS_REAL, D.integer = A.real < B.real) \
    X(AT_MOST_REAL, D.integer = A.real <= B.real) \
    X(GREATER_REAL, D.integer = A.real > B.real) \
    X(AT_LEAST_REAL, D.integer = A.real >= B.real) \
    X(ADD, int64_t sum; REQUIRE(!__builtin_add_overflow(A.integer, B.integer, &sum), FAULT_OVERFLOW); D.integer = sum) \
    X(SUBTRACT, int64_t rest; REQUIRE(!__builtin_sub_overflow(A.integer, B.integer, &rest), FAULT_OVERFLOW); \
      D.integer = rest) \
    X(ADD_TIME, int64_t sum; \
      REQUIRE(!UNLIKELY(__builtin_add_overflow(A.integer, B.integer, &sum)) || becomes_never(B.integer > 0, &sum), \
              FAULT_CLOCK); \
      D.integer = sum) \
    X(SUBTRACT_TIME, int64_t rest; \
      REQUIRE(!UNLIKELY(__builtin_sub_overflow(A.integer, B.integer, &rest)) || becomes_never(B.integer < 0, &rest), \
              FAULT_CLOCK); \
      D.integer = rest) \
    X(MULTIPLY, int64_t product; REQUIRE(!__builtin_mul_overflow(A.integer, B.integer, &product), FAULT_OVERFLOW); \
      D.integer = product) \
    X(QUOTIENT, REQUIRE(B.integer != 0, FAULT_DIVISION); \
      REQUIRE(A.integer != INT64_MIN || B.integer != -1, FAULT_OVERFLOW); \
      D.integer = floor_quotient(A.integer, B.integer)) \
    X(REMAINDER, REQUIRE(B.integer != 0, FAULT_DIVISION); D.integer = floor_remainder(A.integer, B.integer)) \
    X(POWER, int64_t power; REQUIRE(integer_power(A.integer, B.integer, &power), FAULT_OVERFLOW); D.integer = power) \
    X(NEGATE, REQUIRE(A.integer != INT64_MIN, FAULT_OVERFLOW); D.integer = -A.integer) \
    X(ABS, REQUIRE(A.integer != INT64_MIN, FAULT_OVERFLOW); D.integer = A.integer < 0 ? -A.integer : A.integer) \
    X(MIN, D.integer = B.integer < A.integer ? B.integer : A.integer) \
    X(MAX, D.integer = B.integer > A.integer ? B.integer : A.integer) \
    X(ADD_REAL, D.real = A.real + B.real) \
    X(SUBTRACT_REAL, D.real = A.real - B.real) \
    X(MULTIPLY_REAL, D.real = A.real * B.real) \
    X(DIVIDE_REAL, REQUIRE(B.real != 0, FAULT_DIVISION); D.real = A.real / B.real) \
    X(QUOTIENT_REAL, REQUIRE(B.real != 0, FAULT_DIVISION); \
      double whole = round((A.real - real_remainder(A.real, B.real)) / B.real); \
      REQUIRE(fits_integer(whole), FAULT_NOT_AN_INT); D.integer = (int64_t)whole) \
    X(REMAINDER_REAL, REQUIRE(B.real != 0, FAULT_DIVISION); D.real = real_remainder(A.real, B.real)) \
    X(POWER_REAL, REQUIRE(A.real != 0 || !(B.real < 0), FAULT_DIVISION); D.real = pow(opaque(A.real), opaque(B.real))) \
    X(NEGATE_REAL, D.real = -A.real) \
    X(ABS_REAL, D.real = fabs(A.real)) \
    X(MIN_REAL, D.real = B.real < A.real ? B.real : A.real) \
    X(MAX_REAL, D.real = B.real > A.real ? B.real : A.real) \
    X(FLOOR, REQUIRE(fits_integer(A.real), FAULT_NOT_AN_INT); D.integer = whole_below(A.real)) \
    X(CEIL, REQUIRE(fits_integer(A.real), FAULT_NOT_AN_INT); D.integer = -whole_below(-A.real)) \
    X(ROUND, REQUIRE(fits_integer(A.real), FAULT_NOT_AN_INT); D.integer = (int64_t)round(A.real)) \
    X(SQRT, D.real = sqrt(A.real)) \
    X(EXP, D.real = exp(opaque(A.real))) \
    X(LOG, D.real = log(opaque(A.real))) \
    X(SIN, D.real = sin(opaque(A.real))) \
    X(COS, D.real = cos(opaque(A.real))) \
    X(WAIT_AT, REQUIRE(A.real >= 0, FAULT_DELAY); REQUIRE(B.real >= 0, FAULT_RATE); \
      D.integer = ticks_of_wait(exact_ticks(fabs(A.real), RESOLUTION) / fabs(B.real))) \
    X(DURATION, REQUIRE(A.integer >= 0, FAULT_DELAY); D = A) \
    X(DURATION_REAL, REQUIRE(A.real >= 0, FAULT_DELAY); D = A) \
    X(INT_TO_REAL, D.real = (double)A.integer) \
    X(TIME_TO_REAL, D.real = UNLIKELY(A.integer == NEVER) ? INFINITY : units_of((double)A.integer, RESOLUTION)) \
    X(INT_TO_TIME, int64_t ticks; \
      REQUIRE(integer_to_ticks(A.integer, RESOLUTION, &ticks) || becomes_never(A.integer > 0, &ticks), FAULT_CLOCK); \
      D.integer = ticks) \
    X(REAL_TO_TIME, int64_t ticks; \
      REQUIRE(real_to_ticks(A.real, RESOLUTION, &ticks) || becomes_never(A.real > 0, &ticks), FAULT_CLOCK); \
      D.integer = ticks) \
    PARAMETER_CHECKS(X)

/* What went wrong and, on a second line, the way out. */
static inline const char *fault_text(Fault fault) {
    static const char *const texts[] = {
        [FAULT_OVERFLOW] = "overflow: the result does not fit in 64 bits\n"
                           "compute with reals, or for times declare a coarser `resolution`",
        [FAULT_DIVISION] = "division by zero\nguard it with `if`",
        [FAULT_NOT_AN_INT] = "this real is too large for an int, or not a number\nlimit it with `min` and `max`",
        [FAULT_CLOCK] = "clock overflow: the time is not a number or does not fit in 64 bits of ticks\n"
                        "declare a coarser `resolution`, such as `resolution 1e-6`",
        [FAULT_INDEX] = "index out of range\narrays and tables are indexed from 0 to their length less one, and a "
                        "family as it is declared",
        [FAULT_DELAY] = "the delay is negative or not a number\nwrite `max(0, ...)` if it may fall below zero",
        [FAULT_FINE_DELAY] = "this delay, or its mean, is under 1000 ticks, so rounding it would bias the results\n"
                             "declare a finer `resolution`",
        [FAULT_FINE_TIME] = "the times made here average under 1000 ticks, so rounding them would bias the results\n"
                            "declare a finer `resolution`, or `round` them if whole units are meant",
        [FAULT_RATE] = "the rate is negative or not a number\nwrite `max(0, ...)`; a rate of 0 disables",
        [FAULT_WEIGHT] = "a weight is negative or not finite\nwrite `max(0, ...)`; a weight of 0 disables",
        [FAULT_ARC] = "the number of tokens on this arc is negative\nwrite `max(0, ...)`",
        [FAULT_DRAW] = "a parameter of this distribution is out of range\n"
                       "means, shapes and scales are positive, bounds are in order, and chances lie in 0..1",
        [FAULT_ENDLESS] = "endless firing at one instant\n"
                          "give the loop a delay or a condition, or raise the option `max_firings`",
        [FAULT_LOOP] = "this loop runs too long at one instant\nshorten its range, or raise the option `max_firings`",
        [FAULT_MEMORY] = "the tokens put here outgrew the memory limit\n"
                         "give the queue a `capacity` or a faster server, or raise the option `max_memory`",
        [FAULT_LOG] = "endless firing at one instant, or more entries in it than the memory limit holds\n"
                      "give the loop a delay or a condition, or raise the option `max_memory`",
        [FAULT_STOP] = "stopped",
    };
    return texts[fault];
}
