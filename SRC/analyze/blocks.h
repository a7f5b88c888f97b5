/* blocks.h: the block lower triangular form of a matrix, with a minimum-degree order inside each block. */
#pragma once
#include "analyze/cost.h"

typedef struct {
    int32_t count;
    int32_t *start; /* the blocks' first positions, and n */
    int32_t *order; /* the column at each position */
    int64_t below;  /* entries of A outside the blocks */
    plu_cost cost;  /* of factoring the blocks on the pattern of B + B^T, with those entries */
} plu_blocks;

/* For the host's square A with the rows `row_of_col` on its diagonal, or its own if that is NULL. Frees what it made on
 * failure. */
plu_status plu_find_blocks(plu_context *context, const plu_csr *a, const int32_t *row_of_col, plu_blocks *blocks);
void plu_blocks_free(plu_context *context, plu_blocks *blocks); /* accepts zeroed ones, and leaves them */

enum { PLU_SAMPLE = 1200 }; /* unknowns */
/* Whether a sample of A's pattern factors with hardly any fill, as a network's does and a mesh's does not. A
 * matrix no larger than the sample passes untried. */
plu_status plu_is_very_sparse(plu_context *context, const plu_csr *a, bool symmetric, bool *very_sparse);
