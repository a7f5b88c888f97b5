/* simd.h: a vector of scalars, as wide as the instruction set being compiled for allows. */
#pragma once
#include "base/scalar.h"

#include <stdint.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__ /* instrumenting every copy of every loop would take minutes */
#define PLU_INLINE static inline
#define PLU_UNROLL
#define PLU_UNCHECKED static __attribute__((noinline, no_sanitize("address", "undefined"), optimize("O3")))
#else
#define PLU_INLINE static inline __attribute__((always_inline))
#define PLU_UNROLL _Pragma("GCC unroll 16")
#define PLU_UNCHECKED PLU_INLINE /* a loop that would take most of a sanitized test's time */
#endif

#if defined(__AVX512F__)
#include <immintrin.h>
#define PLU_VECTOR_BYTES 64
#elif defined(__AVX2__)
#include <immintrin.h>
#define PLU_VECTOR_BYTES 32
#else
#define PLU_VECTOR_BYTES 16
#endif

typedef plu_real plu_vector __attribute__((vector_size(PLU_VECTOR_BYTES)));
enum {
    PLU_LANES = PLU_VECTOR_BYTES / sizeof(plu_scalar),
    PLU_REAL_LANES = PLU_VECTOR_BYTES / sizeof(plu_real),
    PLU_SCALAR_WORDS = sizeof(plu_scalar) / sizeof(int32_t)
};

PLU_INLINE plu_vector plu_load_whole(const plu_scalar *from) {
    plu_vector v;
    memcpy(&v, from, sizeof v);
    return v;
}
PLU_INLINE void plu_store_whole(plu_scalar *to, plu_vector v) { memcpy(to, &v, sizeof v); }

/* Asks for the first scalars of a run; the processor then follows by itself. Every function that only prefetches must
 * be inlined, or GCC takes it for one without effect and drops the calls. */
PLU_INLINE void plu_prefetch(const plu_scalar *from, int64_t count) {
    int64_t bytes = count * (int64_t)sizeof *from < 4096 ? count * (int64_t)sizeof *from : 4096;
    for (int64_t k = 0; k < bytes; k += 64) __builtin_prefetch((const char *)from + k);
    if (bytes > 0) __builtin_prefetch((const char *)from + bytes - 1);
}

/* A part is the first 0 to PLU_LANES scalars of a vector. Memory beyond it is not touched, and loads as zero. */
#if PLU_VECTOR_BYTES == 64
typedef __mmask16 plu_lane_mask;
PLU_INLINE plu_lane_mask plu_first(int count) { return (plu_lane_mask)((1U << (count * PLU_SCALAR_WORDS)) - 1); }
PLU_INLINE plu_vector plu_load_part(const plu_scalar *from, plu_lane_mask part) {
    return (plu_vector)_mm512_maskz_loadu_ps(part, from);
}
PLU_INLINE void plu_store_part(plu_scalar *to, plu_lane_mask part, plu_vector v) {
    _mm512_mask_storeu_ps(to, part, (__m512)v);
}
#elif PLU_VECTOR_BYTES == 32
typedef struct {
    __m256i mask;
    int words;
} plu_lane_mask;
PLU_INLINE plu_lane_mask plu_first(int count) {
    int words = count * PLU_SCALAR_WORDS;
    return (plu_lane_mask){_mm256_cmpgt_epi32(_mm256_set1_epi32(words), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)),
                           words};
}
PLU_INLINE plu_vector plu_load_part(const plu_scalar *from, plu_lane_mask part) {
    return (plu_vector)_mm256_maskload_ps((const float *)from, part.mask);
}
/* In pieces, since AMD's processors run a masked store as dozens of operations. */
PLU_INLINE void plu_store_part(plu_scalar *to, plu_lane_mask part, plu_vector v) {
    if (part.words == 8) {
        plu_store_whole(to, v);
        return;
    }
    char *at = (char *)to;
    __m128 rest = _mm256_castps256_ps128((__m256)v);
    if (part.words & 4) {
        memcpy(at, &rest, 16);
        rest = _mm256_extractf128_ps((__m256)v, 1);
    }
    if (PLU_SCALAR_WORDS <= 2 && part.words & 2) {
        memcpy(at + 4 * (part.words & 4), &rest, 8);
        rest = _mm_movehl_ps(rest, rest);
    }
    if (PLU_SCALAR_WORDS == 1 && part.words & 1) memcpy(at + 4 * (part.words & 6), &rest, 4);
}
#else
typedef int plu_lane_mask;
PLU_INLINE plu_lane_mask plu_first(int count) { return count; }
PLU_INLINE plu_vector plu_load_part(const plu_scalar *from, plu_lane_mask part) {
    plu_scalar lanes[PLU_LANES];
    for (int i = 0; i < PLU_LANES; i++) lanes[i] = i < part ? from[i] : 0;
    return plu_load_whole(lanes);
}
PLU_INLINE void plu_store_part(plu_scalar *to, plu_lane_mask part, plu_vector v) {
    plu_scalar lanes[PLU_LANES];
    plu_store_whole(lanes, v);
    for (int i = 0; i < PLU_LANES; i++)
        if (i < part) to[i] = lanes[i];
}
#endif

/* plu_subtract_times is sum - v b for a scalar b. plu_dot_step adds the products of two vectors' lanes to a pair of
 * sums, from which plu_dot_total gives the dot product. */
#if PLU_COMPLEX
PLU_INLINE plu_vector plu_swap_parts(plu_vector v) {
    plu_real parts[PLU_REAL_LANES];
    plu_vector swapped;
    PLU_UNROLL for (int i = 0; i < PLU_REAL_LANES; i++) parts[i] = v[i ^ 1];
    memcpy(&swapped, parts, sizeof swapped);
    return swapped;
}
PLU_INLINE plu_vector plu_alternating(void) {
    plu_vector signs = {0};
    PLU_UNROLL for (int i = 0; i < PLU_REAL_LANES; i++) signs[i] = i % 2 ? 1 : -1;
    return signs;
}
PLU_INLINE plu_vector plu_subtract_times(plu_vector sum, plu_vector v, const plu_scalar *b) {
    const plu_real *parts = (const plu_real *)b;
    return sum - v * parts[0] - (plu_swap_parts(v) * plu_alternating()) * parts[1];
}
PLU_INLINE void plu_dot_step(plu_vector sums[2], plu_vector a, plu_vector x) {
    sums[0] += a * x;
    sums[1] += a * plu_swap_parts(x);
}
#else
PLU_INLINE plu_vector plu_subtract_times(plu_vector sum, plu_vector v, const plu_scalar *b) { return sum - v * *b; }
PLU_INLINE void plu_dot_step(plu_vector sums[2], plu_vector a, plu_vector x) { sums[0] += a * x; }
#endif

PLU_INLINE plu_real plu_sum_lanes(plu_vector v) {
    typedef plu_real narrow __attribute__((vector_size(16)));
    narrow pieces[PLU_VECTOR_BYTES / 16];
    memcpy(pieces, &v, sizeof v);
    PLU_UNROLL for (int i = 1; i < PLU_VECTOR_BYTES / 16; i++) pieces[0] += pieces[i];
    plu_real sum = pieces[0][0];
    PLU_UNROLL for (int i = 1; i < (int)(16 / sizeof(plu_real)); i++) sum += pieces[0][i];
    return sum;
}

PLU_INLINE plu_scalar plu_dot_total(const plu_vector sums[2]) {
#if PLU_COMPLEX
    return __builtin_complex(-plu_sum_lanes(sums[0] * plu_alternating()), plu_sum_lanes(sums[1]));
#else
    return plu_sum_lanes(sums[0]);
#endif
}

PLU_INLINE plu_vector plu_times(plu_vector v, plu_scalar b) {
#if PLU_COMPLEX
    b = -b;
    return plu_subtract_times((plu_vector){0}, v, &b);
#else
    return v * b;
#endif
}
