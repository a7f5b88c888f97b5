/* compress.h: sorts valid triplets into rows, mirroring a triangle and merging duplicates. */
#pragma once
#include "matrix/kernels.h"

typedef struct {
    int64_t count;
    const int32_t *row, *col; /* from 0 */
    plu_symmetry symmetry;
} plu_triplets;

/* Given a's rows and cols, makes its pattern and the map, which the caller frees on failure too. Duplicates are summed
 * in the order in which they came, at any thread count. */
PLU_INTERNAL plu_status plu_compress(plu_context *context, const plu_triplets *triplets, plu_csr *a,
                                     plu_value_map *map);
