/* import.h: turns any sparse view on the host into the library's own form, plus a map by which its values follow. */
#pragma once
#include "matrix/kernels.h"

/* Checks the index arrays of a view that passed plu_check_sparse, and makes a's pattern; a->values stays NULL.
 * map->term stays NULL if the view's values are already in a's order. On failure nothing is left to free. */
plu_status plu_import_pattern(plu_context *context, const char *name, const plu_sparse *view, plu_csr *a,
                              plu_value_map *map);

/* The pattern of the transpose of the host's A, and the map from A's values to its own. */
plu_status plu_transpose_pattern(plu_context *context, const plu_csr *a, plu_csr *transpose, plu_value_map *map);

static inline void plu_value_map_free(plu_space *space, plu_value_map *map) {
    plu_space_free(space, map->start);
    plu_space_free(space, map->term);
    map->start = NULL;
    map->term = NULL;
}
