/* matching.h: the row permutation that makes the product of the diagonal largest, with the scaling that proves it. */
#pragma once
#include "matrix/csr.h"

/* The caller provides the arrays, each of n. */
typedef struct {
    /* Always a permutation: unmatched rows are paired with unmatched columns. */
    int32_t *row_of_col;
    /* Positive powers of two. No scaled entry exceeds 2 in modulus, and no matched one is below 1/2. Where A is
     * structurally singular, or such scales would leave the type's range, they only equilibrate rows and columns. Both
     * may be NULL. */
    double *row_scale, *col_scale;
    /* Many scales prove the same matching. Those found are near these, which may be col_scale, or NULL for ones. */
    const double *col_start;
    int32_t deficiency; /* n less the structural rank */
    /* The first `deficiency` of each, ascending. Either may be NULL. */
    int32_t *unmatched_rows, *unmatched_cols;
    bool out_of_range; /* the scales would have been */
    double slack;      /* given: the halvings by which each matched entry may fall further short, to save time */
} plu_matching;

/* Matches the host's square A, whose values are finite. Stored zeros are not edges. A structurally singular matrix is
 * not a failure: it gets a matching of the largest size, and a positive deficiency. */
plu_status plu_match(plu_context *context, const plu_csr *a, plu_matching *matching);
