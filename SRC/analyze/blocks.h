/* blocks.h: the block lower triangular form of a matrix, with a minimum-degree order inside each block. */
#pragma once
#include "analyze/cost.h"

typedef struct {
    int32_t count;
    int32_t *block_of;   /* each column */
    int32_t *start;      /* the blocks' first positions, and n */
    int32_t *order;      /* the column at each position */
    int32_t *row_of_col; /* the rows on the diagonal, or NULL for A's own */
    int64_t below;       /* entries of A outside the blocks */
    plu_cost cost;       /* of factoring the blocks on the pattern of B + B^T, with those entries */
    double one_way;      /* the share of that pattern's edges that stand for one entry and not two */
    double most_flops;   /* beyond which fronts would have been the better choice */
} plu_blocks;

/* The row on column j's diagonal. */
static inline int32_t plu_row_of(const int32_t *row_of_col, int32_t j) { return row_of_col ? row_of_col[j] : j; }

static inline bool plu_is_own_block(const plu_blocks *blocks, int32_t j) {
    return blocks->start[blocks->block_of[j] + 1] - blocks->start[blocks->block_of[j]] == 1;
}

/* Fronts know no blocks, so they are no rival where a good part of A lies outside those. */
static inline bool plu_is_reducible(int64_t nnz, const plu_blocks *blocks) { return blocks->below > nnz / 4; }

/* More entries below the blocks than this can make fronts fill without bound. None has a mirror image. */
static inline int64_t plu_many_below(int32_t n, int64_t nnz) { return PLU_MIN(nnz / 4, n); }

/* For the host's square A. The blocks start zeroed but for row_of_col; free them on failure too. */
plu_status plu_find_blocks(plu_context *context, const plu_csr *a, plu_blocks *blocks);
plu_status plu_make_one_block(plu_context *context, int32_t n, plu_blocks *blocks);
/* Sets order, cost and one_way. */
plu_status plu_order_blocks(plu_context *context, const plu_csr *a, plu_blocks *blocks);
/* The unknowns with a dense row or column; or the hubs, whose rows or columns are the longest and far above the mean.
 */
typedef enum { PLU_DENSE_BORDER, PLU_HUB_BORDER } plu_border_kind;
enum { PLU_MOST_HUBS = 64 };
/* If A is nearly triangular but for such a border, replaces the blocks by one, ordered, with the border last. `below`
 * is then that of the triangle. */
plu_status plu_order_bordered(plu_context *context, const plu_csr *a, plu_border_kind kind, plu_blocks *blocks,
                              bool *found);
/* Sets the order from a sequence of all n columns, which each block keeps. */
plu_status plu_sort_into_blocks(plu_context *context, int32_t n, const int32_t *sequence, plu_blocks *blocks);
/* For an A with a full diagonal, and its graph. */
double plu_one_way_share(const plu_csr *a, const plu_graph *graph);
void plu_blocks_free(plu_context *context, plu_blocks *blocks); /* accepts zeroed ones, and leaves them */

enum { PLU_SAMPLE = 1200 }; /* unknowns */
/* Whether a sample of A's pattern factors with hardly any fill, as a network's does and a mesh's does not. A
 * matrix of at most twice the sample passes untried. */
plu_status plu_is_very_sparse(plu_context *context, const plu_csr *a, bool symmetric, bool *very_sparse);
