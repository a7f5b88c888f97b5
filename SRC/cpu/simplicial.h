/* simplicial.h: an LU that stores exactly its entries, for matrices so sparse that fronts would hold a pivot or two.
 *
 * With its rows and columns in their positions, the scaled A is block lower triangular, and each diagonal block is L U,
 * with the pivots in L and ones in U. A row of the factors has, one after the other: A's entries left of its block,
 * mixed with those of L in an order in which they can be eliminated; the pivot; and the entries of U. */
#pragma once
#include "base/pivot.h"
#include "matrix/csr.h"

typedef struct {
    int32_t n, blocks;
    int32_t *block_start;
    int32_t *row_at, *col_at, *col_position;
    int64_t *start, *diagonal; /* of each row: where it begins, and where its pivot is */
    int32_t *index;            /* positions of columns */
    void *values;
    int64_t capacity;
    void *work; /* n scalars, which are zero between calls */
    double flops, most_flops;
} plu_simplicial;

typedef struct {
    /* Factors the rows from position `first` on, and finds their pattern and their pivots. The column on the diagonal
     * is kept if it reaches `threshold` times the largest. Gives up, with *found false, on a row that has no pivot
     * above `tiny`, and beyond most_flops. */
    plu_status (*search)(plu_context *context, plu_simplicial *f, const plu_scaled *a, const plu_pivot_rule *rule,
                         int32_t first, plu_pivot_summary *summary, bool *found);
    /* Factors new values on that pattern. Returns n, or the first position whose pivot falls clearly short of the rule.
     */
    int32_t (*refactor)(const plu_simplicial *f, const plu_scaled *a, const plu_pivot_rule *rule,
                        plu_pivot_summary *summary);
} plu_simplicial_factoring;

/* x = op(A)^-1 b, where x may be b. */
typedef void plu_simplicial_solving(const plu_simplicial *f, const plu_scaled *a, plu_transpose op, const plu_block *b,
                                    const plu_block *x);

extern const plu_simplicial_factoring plu_dsimplicial_factoring, plu_ssimplicial_factoring, plu_zsimplicial_factoring,
    plu_csimplicial_factoring;
plu_simplicial_solving plu_dsimplicial_solve, plu_ssimplicial_solve, plu_zsimplicial_solve, plu_csimplicial_solve;

/* Takes memory for about so many entries. The caller then sets block_start, row_at, col_at and col_position. Close it
 * on failure too. */
plu_status plu_simplicial_open(plu_context *context, const plu_csr *a, int32_t blocks, int64_t entries,
                               plu_simplicial *f);
/* Keeps the first `used` entries. */
plu_status plu_simplicial_reserve(plu_context *context, plu_type type, int64_t used, int64_t wanted, plu_simplicial *f);
void plu_simplicial_close(plu_context *context, plu_simplicial *f); /* accepts a zeroed one, and leaves one */
