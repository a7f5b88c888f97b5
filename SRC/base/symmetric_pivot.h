/* symmetric_pivot.h: how a window of a symmetric front chooses its pivots, on the CPU, on the GPU and over ranks.
 *
 * The window becomes (P^T L) D (P^T L)^*, where * is the transpose, or the conjugate transpose if A is Hermitian, and D
 * has blocks of order 1 and 2. Its storage is that of an LU: L below the diagonal, D on it, and the upper entry of each
 * 2 x 2 block beside it. Such a pair has a negative determinant if it is Hermitian, and so one eigenvalue of each sign.
 *
 * All arguments are sizes by plu_abs1, and `pivot` is that of the diagonal entry whose turn it is. */
#pragma once
#include "base/anywhere.h"
#include "base/pivot.h"

/* Whether an entry of its column lets the pivot stand: either the multiplier is bounded, or the update of that row's
 * `diagonal` is hardly larger than it. The second always holds in a definite matrix, which thus gets Cholesky's
 * factorization, without the square roots and without a second attempt if it turns out to be indefinite. */
PLU_ANYWHERE static inline bool plu_lets_pivot_stand(const plu_pivot_rule *rule, double pivot, double entry,
                                                     double diagonal) {
    return !(entry * rule->threshold > pivot) || entry < rule->tiny ||
           (pivot >= rule->tiny && entry * entry <= 4 * pivot * diagonal);
}

/* Whether a pair that a search has planned is still sound. `largest` is the largest entry below the pivot. */
PLU_ANYWHERE static inline bool plu_keeps_pair(const plu_pivot_rule *rule, double pivot, double between, double next,
                                               double largest) {
    return pivot * next < 0.45 * between * between && between >= rule->tiny &&
           between >= rule->threshold * rule->threshold * largest;
}

typedef enum { PLU_TAKE_OWN, PLU_TAKE_PARTNER, PLU_TAKE_BOTH } plu_pivot_choice;

/* Bunch and Kaufman's choice for a pivot that does not stand. Its partner is the row of its column's largest entry,
 * `between`; `beside` is the largest entry off the diagonal in the partner's column. The constant, (1 + sqrt(17)) / 8,
 * gives two steps of order 1 the same bound on growth as one of order 2. */
PLU_ANYWHERE static inline plu_pivot_choice plu_bunch_kaufman(double pivot, double between, double partner,
                                                              double beside) {
    const double alpha = 0.64;
    if (pivot * beside >= alpha * between * between) return PLU_TAKE_OWN;
    return partner >= alpha * beside ? PLU_TAKE_PARTNER : PLU_TAKE_BOTH;
}
