/* The instructions of a step. A vector has one lane for each 32 bits, so what takes 64 comes in two parts. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A pack has up to so many lanes, in whole groups, and takes so many steps in a turn. */
enum { PACK_LANES = 32, GROUP_LANES = 8, TURN_STEPS = 64 };
/* A ring holds the values for a turn, and what is left of the last batch. */
enum { RING_PLACES = 2 * TURN_STEPS };

/* A narrow step holds ints in 32 bits, and runs races in single precision where their speeds are alike. It is about
 * twice as fast as a wide one, and at fault where a run outgrows it. */
typedef enum { NUMBERS_NARROW, NUMBERS_WIDE } LaneNumbers;

/* A mask is all ones or all zeroes. */
typedef enum { KIND_MASK, KIND_INTEGER, KIND_SINGLE, KIND_WIDE_MASK, KIND_DOUBLE } LaneKind;

static inline bool is_wide(LaneKind kind) { return kind >= KIND_WIDE_MASK; }

static inline bool is_mask(LaneKind kind) { return kind == KIND_MASK || kind == KIND_WIDE_MASK; }

enum { MOST_PARTS = 2 };

static inline size_t part_count(LaneKind kind) { return is_wide(kind) ? MOST_PARTS : 1; }

/* Each is one C statement for one PART of its result, which the interpreter compiles and the native back end prints.
 * D, A, B and C are vectors of Bits. An instruction that narrows has its operand's two parts as A and B. `Amounts` is
 * the vector of the kind of A, and `Ordered` the same with a sign. `column`, `constant`, `draw` and `supply` point to
 * what the instruction's number stands for, at the present step and lanes. */
#define LANE_INSTRUCTIONS(X) \
    X(CONSTANT, D = *(const Bits *)constant) \
    X(LOAD, D = *(const Bits *)column) \
    X(STORE, *(Bits *)column = A) \
    X(DRAW, D = *(const Bits *)draw) \
    X( \
        FETCH, Doubles fetched = {0}; _Pragma("GCC unroll 8") for (size_t i = 0; i < WIDTH / 2; i++) { \
            size_t own = i + PART * WIDTH / 2; \
            fetched[i] = supply[own * RING_PLACES + A[own] % RING_PLACES]; \
        } D = (Bits)fetched) \
    X(ADD, D = (Bits)((Amounts)A + (Amounts)B)) \
    X(SUBTRACT, D = (Bits)((Amounts)A - (Amounts)B)) \
    X(MULTIPLY, D = (Bits)((Amounts)A * (Amounts)B)) \
    X(DIVIDE, D = (Bits)((Amounts)A / (Amounts)B)) \
    X(LEAST, D = (Bits)BLEND((Ordered)B < (Ordered)A, B, A)) \
    X(MOST, D = (Bits)BLEND((Ordered)A < (Ordered)B, B, A)) \
    X(LEAST_UNSIGNED, D = (Bits)BLEND(B < A, B, A)) \
    X(LESS, D = (Bits)((Ordered)A < (Ordered)B)) \
    X(AT_MOST, D = (Bits)((Ordered)A <= (Ordered)B)) \
    X(EQUAL, D = (Bits)((Ordered)A == (Ordered)B)) \
    X(UNEQUAL, D = (Bits)((Ordered)A != (Ordered)B)) \
    X(NOT, D = ~A) \
    X(AND, D = A & B) \
    X(OR, D = A | B) \
    X(XOR, D = A ^ B) \
    X(SELECT, D = BLEND(A, B, C)) \
    X(INTEGER_TO_SINGLE, D = (Bits) __builtin_convertvector((Integers)A, Singles)) \
    /* These widen, */ \
    X(WIDEN_MASK, D = (Bits) __builtin_convertvector(HALF((Integers)A, PART), WideMasks)) \
    X(INTEGER_TO_DOUBLE, D = (Bits) __builtin_convertvector(HALF((Integers)A, PART), Doubles)) \
    X(SINGLE_TO_DOUBLE, D = (Bits) __builtin_convertvector(HALF((Singles)A, PART), Doubles)) \
    /* and these narrow. */ \
    X(NARROW_MASK, D = __builtin_shufflevector(A, B, EVEN_LANES)) \
    X(DOUBLE_TO_INTEGER, D = (Bits)JOINED(A, B, HalfIntegers)) \
    X(DOUBLE_TO_SINGLE, D = (Bits)JOINED(A, B, HalfSingles))

/* What the statements build on, given WIDTH and the lists of lanes. */
#define LANE_TYPES(X) \
    X(Bits, uint32_t, 4) \
    X(Integers, int32_t, 4) \
    X(Singles, float, 4) \
    X(WideMasks, int64_t, 4) \
    X(Doubles, double, 4) \
    X(HalfIntegers, int32_t, 2) \
    X(HalfSingles, float, 2)
#define BLEND(mask, then, otherwise) (((mask) & (__typeof__(mask))(then)) | (~(mask) & (__typeof__(mask))(otherwise)))
#define HALF(vector, part) \
    ((part) ? __builtin_shufflevector(vector, vector, HIGH_LANES) : __builtin_shufflevector(vector, vector, LOW_LANES))
#define JOINED(low, high, Half) \
    __builtin_shufflevector(__builtin_convertvector((Doubles)(low), Half), \
                            __builtin_convertvector((Doubles)(high), Half), LOW_LANES, HIGH_LANES)

#define LANE_ENUMERATOR(name, ...) IN_LANES_##name,
typedef enum { LANE_INSTRUCTIONS(LANE_ENUMERATOR) LANE_OPCODES } LaneOpcode;

/* An instruction's number, which stands for its result. */
typedef uint32_t Term;

typedef struct {
    LaneOpcode op;
    LaneKind kind; /* of its result, or of what it stores */
    uint32_t n;    /* a constant, a row of the columns, a draw or a ring */
    Term a, b, c;
} LaneInstruction;

/* Those that it does not use are term 0, the constant 0. */
#define EACH_OPERAND(operand, instruction) \
    for (Term operand##s[] = {(instruction).a, (instruction).b, (instruction).c}, *operand##_at = operand##s, operand; \
         operand##_at < operand##s + 3 && (operand = *operand##_at, true); operand##_at++)

static inline bool only_reads(LaneOpcode op) {
    return op == IN_LANES_CONSTANT || op == IN_LANES_LOAD || op == IN_LANES_DRAW;
}
