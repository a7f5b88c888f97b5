/* strip.h: cuts the rows of a matrix into strips, a few columns of which fit in the registers. */
#pragma once
#include "micro/simd.h"

#include <stdbool.h>

enum { TALL = PLU_VECTOR_BYTES == 64 ? 4 : 2, STRIP = TALL * PLU_LANES };

/* Up to TALL vectors down a column, of which the last may be a part. */
typedef struct {
    int vectors;
    bool whole;
    plu_lane_mask last;
} strip;

PLU_INLINE plu_vector strip_load(strip s, const plu_scalar *column, int v) {
    const plu_scalar *at = column + (int64_t)v * PLU_LANES;
    return s.whole || v < s.vectors - 1 ? plu_load_whole(at) : plu_load_part(at, s.last);
}

PLU_INLINE void strip_store(strip s, plu_scalar *column, int v, plu_vector value) {
    plu_scalar *at = column + (int64_t)v * PLU_LANES;
    if (s.whole || v < s.vectors - 1)
        plu_store_whole(at, value);
    else
        plu_store_part(at, s.last, value);
}

/* Calls step(strip, first row, ...) on strips that cover m rows. */
#define EACH_STRIP(m, step, ...)                                                                                       \
    do {                                                                                                               \
        int row_ = 0;                                                                                                  \
        for (; row_ + STRIP <= (m); row_ += STRIP) step((strip){TALL, true, plu_first(0)}, row_, __VA_ARGS__);         \
        int vectors_ = ((m)-row_ + PLU_LANES - 1) / PLU_LANES;                                                         \
        plu_lane_mask last_ = plu_first((m)-row_ - (vectors_ - 1) * PLU_LANES);                                        \
        if (vectors_ == 1) step((strip){1, false, last_}, row_, __VA_ARGS__);                                          \
        if (vectors_ == 2) step((strip){2, false, last_}, row_, __VA_ARGS__);                                          \
        if (TALL > 2 && vectors_ == 3) step((strip){TALL - 1, false, last_}, row_, __VA_ARGS__);                       \
        if (TALL > 2 && vectors_ == 4) step((strip){TALL, false, last_}, row_, __VA_ARGS__);                           \
    } while (0)
