/* pair.h: a block of order 2 in D, as callers get to see it who asked for the pivots of an LU. */
#pragma once
#include "base/type.h"

#include <complex.h>
#include <math.h>
#include <stdbool.h>

/* The block, with its rows exchanged if `swapped`, is (1 0; multiplier 1) (first beside; 0 second). */
typedef struct {
    bool swapped;
    double complex multiplier, first, beside, second;
} plu_pair_lu;

/* What the caller has asked for. Rows that are to stay change places only where the LU would not be exact otherwise. */
typedef struct {
    bool hermitian, rows_stay;
    plu_type type;
} plu_pair_rule;

/* Of the block (a upper; lower c), whose `lower` mirrors its `upper`. */
static inline plu_pair_lu plu_factor_pair(double complex a, double complex upper, double complex c,
                                          plu_pair_rule rule) {
    double complex lower = rule.hermitian ? conj(upper) : upper;
    double threshold = rule.rows_stay ? cbrt(plu_epsilon(rule.type)) : 1;
    if (threshold * cabs(lower) > cabs(a)) return (plu_pair_lu){true, a / lower, lower, c, upper - a / lower * c};
    return (plu_pair_lu){false, lower / a, a, upper, c - lower / a * upper};
}

/* Replaces the block's diagonal by two pivots, and says whether their rows have changed places. If they would have to,
 * but are to stay, the pivots are the eigenvalues, which have the block's determinant and its inertia. */
static inline bool plu_pivots_of_pair(double complex diagonal[2], double complex upper, plu_pair_rule rule) {
    const double complex a = diagonal[0], c = diagonal[1], product = upper * (rule.hermitian ? conj(upper) : upper);
    const plu_pair_lu lu = plu_factor_pair(a, upper, c, rule);
    if (!rule.rows_stay || !lu.swapped) {
        diagonal[0] = lu.first;
        diagonal[1] = lu.second;
        return lu.swapped;
    }
    const double complex mean = (a + c) / 2, root = csqrt((a - c) * (a - c) / 4 + product);
    diagonal[0] = cabs(mean + root) >= cabs(mean - root) ? mean + root : mean - root; /* the one that does not cancel */
    diagonal[1] = (a * c - product) / diagonal[0];
    return false;
}
