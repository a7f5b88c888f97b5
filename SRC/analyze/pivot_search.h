/* pivot_search.h: finds a sequence of stable pivots by a factorization with delayed pivots, which keeps no factors. */
#pragma once
#include "analyze/plan.h"
#include "base/type.h"

/* No multiplier of a search along a symmetric plan exceeds the inverse of this. */
#define PLU_LDLT_THRESHOLD 0.1

/* The caller provides the arrays, each of n. They are those of a plu_elimination. */
typedef struct {
    int32_t *row_of_col, *order; /* pivot k is the entry (row_of_col[order[k]], order[k]) */
    bool *paired;                /* for a symmetric plan only */
    int64_t delayed;             /* how often a column moved to a parent's front */
    int32_t lost;                /* columns of an LU with a null pivot */
    int32_t *lost_cols;          /* the first `lost` are those columns; may be NULL */
} plu_pivot_sequence;

plu_status plu_dpivot_search(plu_context *context, const plu_scaled *a, const plu_plan *plan, bool hermitian,
                             double tiny, plu_pivot_sequence *sequence);
plu_status plu_zpivot_search(plu_context *context, const plu_scaled *a, const plu_plan *plan, bool hermitian,
                             double tiny, plu_pivot_sequence *sequence);

/* Factors the host's scaled A along `plan`, which was made for its pattern, in double precision and on all threads. A
 * column with no entry above `tiny` has a null pivot. Open rows and columns stay as they are, at the end.
 * In an LU a pivot exceeds an eighth of the largest entry of its column, by plu_abs1, and a null one is taken in the
 * first front that has such a row too. If entries grow beyond eps^(-3/4), the search starts again with pivots that are
 * large in their rows too. */
static inline plu_status plu_pivot_search(plu_context *context, const plu_scaled *a, const plu_plan *plan,
                                          bool hermitian, double tiny, plu_pivot_sequence *sequence) {
    return (plu_is_complex(a->a.type) ? plu_zpivot_search : plu_dpivot_search)(context, a, plan, hermitian, tiny,
                                                                               sequence);
}
