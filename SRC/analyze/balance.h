/* balance.h: column scales that undo whatever units the rows and columns of a matrix are in. */
#pragma once
#include "base/type.h"
#include "matrix/csr.h"

/* Of a scale. A quarter of the exponents is left for the vectors that it scales. */
static inline int plu_widest_exponent(plu_type type) {
    return (plu_is_single(type) ? FLT_MAX_EXP : DBL_MAX_EXP) * 3 / 4;
}

/* For the host's square A, whose values are finite: powers of two that, with some for the rows, bring all nonzeros
 * nearest to 1. */
plu_status plu_balance(plu_context *context, const plu_csr *a, double *col_scale);
