/* postpone.h: mends the order of a saddle point that was ordered without matching, so that its pivots are not zero. */
#pragma once
#include "matrix/csr.h"

/* A diagonal entry is weak below this share of its row's largest. */
static const double PLU_WEAK_SHARE = 1e-3;

/* Sets weak[i] where the scaled diagonal entry of the host's A is zero, absent, or below `threshold` times the largest
 * of its row. Returns how many are; or, if `weak` is NULL, a positive number if any is. */
int32_t plu_find_weak(const plu_context *context, const plu_scaled *a, double threshold, bool *weak);

/* Moves each weak unknown of `order` to just after the elimination that gives it a pivot, unless it is already later.
 * The others keep their sequence. A is on the host, and its rows are not permuted. */
plu_status plu_postpone(plu_context *context, const plu_scaled *a, const bool *weak, int32_t *order);
