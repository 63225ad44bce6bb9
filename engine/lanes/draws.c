/* The random numbers of races and choices. Each lane has a generator of its own, xoshiro128+ by Blackman and Vigna,
 * which unlike a named stream takes no more of a vector than its 32 bits. */
#include "engine/lanes/kernel.h"

void seed_lane(const Pack *pack, size_t lane, uint64_t seed, uint64_t replication) {
    Value stream[STREAM_WORDS] = {};
    stream_name(stream, "(lanes)");
    stream_seed(stream, seed, replication);
    for (size_t word = 0; word < GENERATOR_WORDS; word++)
        pack->generators[word].cells[lane].bits = (uint32_t)(stream_next(stream) >> 32);
}

/* The state stays in registers for so many draws. */
enum { ROWS_AT_ONCE = 8 };

/* Its lowest bit is its worst, and is left out. */
static ALWAYS_INLINE void draw_bits(Row *restrict generators, Row *restrict draws, size_t lane) {
    uint32_t first = generators[0].cells[lane].bits, second = generators[1].cells[lane].bits;
    uint32_t third = generators[2].cells[lane].bits, fourth = generators[3].cells[lane].bits;
#pragma GCC unroll ROWS_AT_ONCE
    for (size_t row = 0; row < ROWS_AT_ONCE; row++) {
        draws[row].cells[lane].bits = (first + fourth) >> 1;

        uint32_t shifted = second << 9;
        third ^= first;
        fourth ^= second;
        second ^= third;
        first ^= fourth;
        third ^= shifted;
        fourth = fourth << 11 | fourth >> 21;
    }

    generators[0].cells[lane].bits = first, generators[1].cells[lane].bits = second;
    generators[2].cells[lane].bits = third, generators[3].cells[lane].bits = fourth;
}

/* The method of portable_log in single precision. It is off by about 1e-7 of the mean, to either side, which is far
 * less than rounding to ticks may be. Never 0, and never over 22.2, which would happen once in 2^32 draws. */
static ALWAYS_INLINE float exponential_from(int32_t bits) {
    constexpr int32_t root_of_half = 0x3f3504f3;
    constexpr int32_t unit_scale = 31 << 23;
    int32_t shifted = (Cell){.single = (float)bits + 0.5F}.integer - (root_of_half + unit_scale);
    float exponent = (float)(shifted >> 23), m = (Cell){.integer = (shifted & 0x7fffff) + root_of_half}.single;

    float s = (1 - m) / (m + 1), z = s * s;
    float series = 2 + z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7)));
    return s * series + (0x1p-28F - exponent * 0x1.62e43p-1F);
}

static ALWAYS_INLINE void draw_group(Row *restrict generators, Row *restrict draws, size_t rows, size_t first,
                                     size_t width) {
    for (size_t row = 0; row < rows; row += ROWS_AT_ONCE)
#ifndef __clang__
#pragma GCC ivdep
#endif
        for (size_t lane = 0; lane < width; lane++) draw_bits(generators, draws + row, first + lane);

    for (size_t row = 0; row < TURN_STEPS; row++) {
        int32_t *cells = (int32_t *)(draws[row].cells + first);
        for (size_t lane = 0; lane < width; lane++)
            cells[lane] = (Cell){.single = exponential_from(cells[lane])}.integer;
    }
}

static ALWAYS_INLINE void draw_pack(const Pack *pack, uint32_t draws, size_t width) {
    for (size_t lane = 0; lane < pack->lanes; lane += width)
        draw_group(pack->generators, pack->draws, (size_t)draws * TURN_STEPS, lane, width);
}

#if defined __x86_64__
[[gnu::target("avx2")]] static void draw_pack_avx2(const Pack *pack, uint32_t draws) {
    draw_pack(pack, draws, vector_lanes(VECTORS_AVX2));
}

[[gnu::target("avx512f,avx512dq")]] static void draw_pack_avx512(const Pack *pack, uint32_t draws) {
    draw_pack(pack, draws, vector_lanes(VECTORS_AVX512));
}
#endif

void draw_for_turn(const Pack *pack, uint32_t draws, [[maybe_unused]] Vectors vectors) {
#if defined __x86_64__
    Vectors usable = MIN(vectors, widest_vectors());
    if (usable == VECTORS_AVX512) return draw_pack_avx512(pack, draws);
    if (usable == VECTORS_AVX2) return draw_pack_avx2(pack, draws);
#endif
    draw_pack(pack, draws, GROUP_LANES);
}
