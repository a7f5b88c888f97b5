/* transit.h: makes a rank's block of rows from entries that lie on any rank, as a caller's triplets and a transpose
 * need. Duplicates are summed in the order of the ranks. All but `free` is collective. */
#pragma once
#include "matrix/kernels.h"
#include "mpi/route.h"

typedef struct {
    plu_route route;
    plu_value_map leaving, arriving; /* from the source's values, and to the block's */
    char *outbox, *inbox;
} plu_transit;

/* Where the entries of a source go: to their own places, to the mirrored ones, or off the diagonal to both. */
typedef struct {
    const plu_csr *a;
    int32_t first_row;
    const int32_t *column; /* the global number of each of a's columns; NULL if that is its own */
    bool transposed;
    plu_symmetry symmetry;
} plu_transit_source;

/* Makes the pattern of `block`, with global columns, and room for its values. Both outputs must be freed after a
 * failure too. */
plu_status plu_transit_build(plu_peers *peers, const int64_t *first_row, const plu_transit_source *source,
                             plu_transit *transit, plu_csr *block);
/* Fills the block's values from the source's. */
plu_status plu_transit_run(plu_peers *peers, const plu_transit *transit, const void *values, const plu_csr *block);
void plu_transit_free(plu_context *context, plu_transit *transit); /* leaves it zeroed */
