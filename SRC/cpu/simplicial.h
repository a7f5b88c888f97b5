/* simplicial.h: an LU that stores exactly its entries, for matrices so sparse that fronts would hold a pivot or two.
 *
 * With its rows and columns in their positions, the scaled A is block lower triangular, and each diagonal block is L U,
 * with the pivots in L and ones in U. A row of the factors has, one after the other: A's entries left of its block,
 * mixed with those of L in an order in which they can be eliminated; the pivot; and the entries of U. */
#pragma once
#include "analyze/blocks.h"
#include "analyze/waves.h"
#include "base/pivot.h"
#include "matrix/csr.h"

typedef struct {
    int32_t n, blocks;
    int32_t *block_start;
    int32_t *row_at, *col_at, *col_position;
    int64_t *start, *diagonal; /* of each row: where it begins, and where its pivot is */
    int32_t *index;            /* positions of columns */
    int32_t *a_index;          /* the same for the entries of A */
    void *values;
    double *col_scale; /* A's, by positions, while it is being factored */
    int64_t capacity;
    plu_waves waves;  /* in which a row reaches the rows of its block that it needs, or that need it */
    int32_t largest;  /* block */
    void *work;       /* n scalars for each of the waves' threads */
    void *group_work; /* a group of vectors for each of so many threads, once a solve has had many */
    int threads, group_threads;
    double flops, most_flops;
    bool unrivalled; /* fronts might not fit in memory, so a row without a pivot is given one */
} plu_simplicial;

/* Whether so many pivots have left the diagonal that static ones would not hold either. */
static inline bool plu_is_unruly(int64_t n, const plu_pivot_summary *summary) {
    return summary->interchanged > PLU_MAX(n / 64, PLU_WINDOW);
}

/* Factors the rows from position `first` on, and finds their pattern and their pivots. The column on the diagonal is
 * kept if it reaches `threshold` times the largest. Gives up, with *found false, on a row that has no pivot above
 * `tiny`, and beyond most_flops. */
typedef plu_status plu_simplicial_searching(plu_context *context, plu_simplicial *f, const plu_scaled *a,
                                            const plu_pivot_rule *rule, int32_t first, plu_pivot_summary *summary,
                                            bool *found);
/* Factors new values on that pattern. Returns n, or the first position whose pivot falls clearly short of the rule. */
typedef int32_t plu_simplicial_refactoring(const plu_context *context, const plu_simplicial *f, const plu_scaled *a,
                                           const plu_pivot_rule *rule, plu_pivot_summary *summary);
/* x = op(A)^-1 b, where x may be b. Only several vectors may need memory, and so fail. */
typedef plu_status plu_simplicial_solving(plu_context *context, plu_simplicial *f, const plu_scaled *a,
                                          plu_transpose op, const plu_block *b, const plu_block *x);

plu_simplicial_searching plu_dsimplicial_search, plu_ssimplicial_search, plu_zsimplicial_search, plu_csimplicial_search;
plu_simplicial_refactoring plu_dsimplicial_refactor, plu_ssimplicial_refactor, plu_zsimplicial_refactor,
    plu_csimplicial_refactor;
plu_simplicial_solving plu_dsimplicial_solve, plu_ssimplicial_solve, plu_zsimplicial_solve, plu_csimplicial_solve;

/* Starts from the blocks' order, with memory for their cost. Close it on failure too. */
plu_status plu_simplicial_open(plu_context *context, const plu_csr *a, const plu_blocks *blocks, plu_simplicial *f);
/* Bring a_index and col_scale up to date. */
void plu_simplicial_index_entries(const plu_context *context, const plu_csr *a, const plu_simplicial *f);
void plu_simplicial_take_scales(const plu_context *context, const plu_scaled *a, const plu_simplicial *f);
/* Keeps the first `used` entries. */
plu_status plu_simplicial_reserve(plu_context *context, plu_type type, int64_t used, int64_t wanted, plu_simplicial *f);
/* For factors whose pattern is complete. `reach` is scratch, for n items. */
plu_status plu_simplicial_plan_waves(plu_context *context, int32_t *reach, plu_simplicial *f);
/* Those waves, on no more threads than the context has now. */
static inline plu_waves plu_simplicial_waves(const plu_context *context, const plu_simplicial *f) {
    plu_waves waves = f->waves;
    waves.threads = PLU_MIN(waves.threads, context->threads);
    return waves;
}
PLU_INTERNAL void plu_simplicial_close(plu_context *context,
                                       plu_simplicial *f); /* accepts a zeroed one, and leaves one */
