/* convert.h: moves one scalar between arrays of the same field, whose precisions are known at run time. */
#pragma once
#include "base/type.h"

static inline double plu_real_at(const void *array, plu_type type, int64_t k) {
    return plu_is_single(type) ? ((const float *)array)[k] : ((const double *)array)[k];
}

static inline void plu_set_real_at(void *array, plu_type type, int64_t k, double value) {
    if (plu_is_single(type))
        ((float *)array)[k] = (float)value;
    else
        ((double *)array)[k] = value;
}

/* to[i] = first * second * from[k], or its conjugate. The product of the two scales alone might overflow. */
static inline void plu_convert(void *to, plu_type to_type, int64_t i, const void *from, plu_type from_type, int64_t k,
                               double first, double second, bool conjugate) {
    int parts = plu_is_complex(to_type) ? 2 : 1;
    plu_set_real_at(to, to_type, parts * i, plu_real_at(from, from_type, parts * k) * first * second);
    if (parts == 2)
        plu_set_real_at(to, to_type, 2 * i + 1,
                        plu_real_at(from, from_type, 2 * k + 1) * (conjugate ? -first : first) * second);
}

static inline void plu_copy_scalar(void *to, int64_t i, const void *from, int64_t k, plu_type type) {
    plu_convert(to, type, i, from, type, k, 1, 1, false);
}
