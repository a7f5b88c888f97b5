/* blocks.h: the library's own copy, as one CSR matrix, of a matrix that the caller holds in blocks and tiles. */
#pragma once
#include "matrix/store.h"
#include "panellu_vanka.h"
#include "vanka/columns.h"

typedef struct {
    int side;
    int64_t rows[2], cols[2]; /* of each block row and column, in scalars */
    int tile[2];              /* the rows of each block row's tiles */
    plu_type type;
    plu_memory memory; /* of the first block */
} plu_block_shape;

typedef struct {
    plu_store store;
    plu_block_shape shape;
    plu_signature signatures[4];
    int tile_rows[4], tile_cols[4];
    void *joined; /* the blocks' values, one block after the other; NULL for a plain matrix */
} plu_operand;

/* Checks the views, and that their sizes and types agree. `name` is what messages call the whole. */
plu_status plu_measure_blocks(plu_context *context, const char *name, int side, const plu_tiled *blocks,
                              plu_block_shape *shape);
/* Copies measured blocks to the space. Sets *fresh if the pattern or the space is not the last one seen, and leaves it
 * alone otherwise. The operand starts zeroed. */
plu_status plu_operand_load(plu_handle *handle, plu_space *space, const char *name, const plu_block_shape *shape,
                            const plu_tiled *blocks, plu_operand *operand, bool *fresh);
void plu_operand_free(plu_operand *operand);

/* A plain matrix as a single block. */
static inline plu_status plu_measure_plain(plu_context *context, const char *name, const plu_sparse *a,
                                           plu_tiled *block, plu_block_shape *shape) {
    if (!a) return plu_fail(context, PLU_ERR_ARG, "%s is NULL", name);
    *block = (plu_tiled){.tiles = *a};
    return plu_measure_blocks(context, name, 1, block, shape);
}
