/* symmetry.h: the symmetric scaling of a matrix, and what it means to be symmetric to rounding. Shared by C and CUDA
 * code.
 *
 * Ruiz's iteration divides each row and its column by the square root of the row's largest entry. After one step no
 * entry reaches 1, and each further one halves the logarithm of the rows' distance from it. */
#pragma once
#include "base/exponent.h"
#include "base/type.h"
#include "matrix/kernels.h"

#include <math.h>

/* Enough to cross the whole range of a double. A matrix that is not symmetric may never settle. */
enum { PLU_SCALING_STEPS = 14 };

/* The next scale of a row whose largest plu_abs1, under the columns' scales alone, is positive. It stays as it is once
 * the scaled entry is in [1/4, 1). */
PLU_ANYWHERE static inline double plu_symmetric_scale(double scale, double largest) {
    const int own = plu_exponent_of(scale), exponent = own + plu_exponent_of(largest < DBL_MAX ? largest : DBL_MAX) + 1;
    return plu_power_of_two(own - (exponent + (exponent > 0)) / 2, PLU_WIDEST_SCALE);
}

/* Whether an entry of this size and its image differ by more than the order in which assembly summed their terms
 * explains. Those may have cancelled, but are no larger than the lesser of the two rows: about 1 / scale^2. */
PLU_ANYWHERE static inline bool plu_breaks_symmetry(bool single, double difference, double size, double own_scale,
                                                    double other_scale) {
    const double tolerance = single ? 8 * (double)FLT_EPSILON : 32 * DBL_EPSILON, scale = fmax(own_scale, other_scale);
    return difference > tolerance * size && difference * scale * scale > tolerance;
}

static inline plu_symmetry plu_symmetry_of(const plu_asymmetry *first) {
    return first->conjugated < 0 ? PLU_HERMITIAN : first->plain < 0 ? PLU_SYMMETRIC : PLU_GENERAL;
}

/* Gives a square A equal scales for its rows and columns, from `start` or, if that is NULL, from ones. */
plu_status plu_scale_symmetrically(plu_space *space, const plu_kernels *kernels, const plu_scaled *a,
                                   const double *start, plu_value_faults *faults);
