/* The vectors that the processor has. Each kind is twice as wide as the one before. */
#pragma once

typedef enum { VECTORS_PORTABLE, VECTORS_AVX2, VECTORS_AVX512 } Vectors;

static inline Vectors widest_vectors(void) {
#if defined __x86_64__
    if (__builtin_cpu_supports("avx512dq")) return VECTORS_AVX512;
    if (__builtin_cpu_supports("avx2")) return VECTORS_AVX2;
#endif
    return VECTORS_PORTABLE;
}
