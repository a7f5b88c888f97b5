/* magnitude.h: the size of a matrix entry, for code that is compiled once. */
#pragma once
#include "base/type.h"
#include "matrix/csr.h"

#include <math.h>

/* The k-th real number of the host's values; a complex entry is two of them. */
static inline double plu_real_at(const plu_csr *a, int64_t k) {
    return plu_is_single(a->type) ? (double)((const float *)a->values)[k] : ((const double *)a->values)[k];
}

/* The modulus of entry p, at most DBL_MAX. */
static inline double plu_magnitude(const plu_csr *a, int64_t p) {
    if (!plu_is_complex(a->type)) return fabs(plu_real_at(a, p));
    return fmin(hypot(plu_real_at(a, 2 * p), plu_real_at(a, 2 * p + 1)), DBL_MAX);
}
