/* The random numbers of races and choices. Each lane has a generator of its own, xoshiro256+ by Blackman and Vigna,
 * which unlike a named stream needs no multiplication of 64 bits, a thing that AVX2 lacks. */
#include "engine/lanes/kernel.h"

void seed_lane(const Pack *pack, size_t lane, uint64_t seed, uint64_t replication) {
    Value stream[STREAM_WORDS] = {};
    stream_name(stream, "(lanes)");
    stream_seed(stream, seed, replication);
    for (size_t word = 0; word < GENERATOR_WORDS; word++)
        pack->generators[word * PACK_LANES + lane] = stream_next(stream);
}

/* The state stays in registers for so many draws. */
enum { ROWS_AT_ONCE = 8 };
static constexpr size_t ROW = PACK_LANES;

/* Its top bits are the good ones, and those that unit_of takes. */
static ALWAYS_INLINE void draw_units(uint64_t *restrict generator, double *restrict draws) {
    uint64_t first = generator[0], second = generator[ROW];
    uint64_t third = generator[2 * ROW], fourth = generator[3 * ROW];
#pragma GCC unroll ROWS_AT_ONCE
    for (size_t row = 0; row < ROWS_AT_ONCE; row++) {
        draws[row * PACK_LANES] = unit_of(first + fourth);

        uint64_t shifted = second << 17;
        third ^= first;
        fourth ^= second;
        second ^= third;
        first ^= fourth;
        third ^= shifted;
        fourth = fourth << 45 | fourth >> 19;
    }

    generator[0] = first, generator[ROW] = second;
    generator[2 * ROW] = third, generator[3 * ROW] = fourth;
}

/* The method of portable_log in single precision, so that a vector holds twice as many. It is off by about 1e-7 of the
 * mean, to either side, which is far less than rounding to ticks may be. Never 0. */
static ALWAYS_INLINE double exponential_from(double unit) {
    typedef union {
        float real;
        int32_t bits;
    } Single;
    constexpr int32_t root_of_half = 0x3f3504f3;
    int32_t shifted = (Single){(float)unit}.bits - root_of_half;
    float exponent = (float)(shifted >> 23), m = (Single){.bits = (shifted & 0x7fffff) + root_of_half}.real;

    float s = (1 - m) / (m + 1), z = s * s;
    float series = 2 + z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7)));
    return s * series + (0x1p-28F - exponent * 0x1.62e43p-1F);
}

static ALWAYS_INLINE void draw_group(uint64_t *restrict generators, double *restrict draws, size_t rows) {
    for (size_t row = 0; row < rows; row += ROWS_AT_ONCE)
#ifndef __clang__
#pragma GCC ivdep
#endif
        for (size_t lane = 0; lane < GROUP_LANES; lane++)
            draw_units(generators + lane, draws + row * PACK_LANES + lane);

    for (double *row = draws; row < draws + TURN_STEPS * ROW; row += PACK_LANES)
        for (size_t lane = 0; lane < GROUP_LANES; lane++) row[lane] = exponential_from(row[lane]);
}

static ALWAYS_INLINE void draw_pack(const Pack *pack, uint32_t draws) {
    for (size_t lane = 0; lane < pack->lanes; lane += GROUP_LANES)
        draw_group(pack->generators + lane, pack->draws + lane, (size_t)draws * TURN_STEPS);
}

#if defined __x86_64__
[[gnu::target("avx2")]] static void draw_pack_avx2(const Pack *pack, uint32_t draws) { draw_pack(pack, draws); }

[[gnu::target("avx512f,avx512dq")]] static void draw_pack_avx512(const Pack *pack, uint32_t draws) {
    draw_pack(pack, draws);
}
#endif

void draw_for_turn(const Pack *pack, uint32_t draws, [[maybe_unused]] Vectors vectors) {
#if defined __x86_64__
    Vectors usable = MIN(vectors, widest_vectors());
    if (usable == VECTORS_AVX512) return draw_pack_avx512(pack, draws);
    if (usable == VECTORS_AVX2) return draw_pack_avx2(pack, draws);
#endif
    draw_pack(pack, draws);
}
