/* twins.h: finds the rows of a slab that are neighbours and share all their other neighbours, as the unknowns of one
 * point do. The first of each kind stands for all, which spares most of the edges. Both calls are collective. */
#pragma once
#include "mpi/analyze/temporaries.h"
#include "mpi/slab.h"

typedef struct {
    bool any;        /* on any rank */
    int32_t *first;  /* of each row: the local column of the first of its kind */
    int32_t *weight; /* of each such row: how many it stands for. The others have 0 */
    plu_csr a;       /* the slab's pattern, in which the others have no entries and are in no list */
} plu_twins;

/* `rows` has a symmetric pattern. The arrays are temporaries, or the slab's. */
plu_status plu_twins_find(plu_temporaries *w, plu_peers *peers, plu_slab *rows, plu_twins *twins);
/* Gives each row the item of the first of its kind. */
plu_status plu_twins_inherit(plu_temporaries *w, plu_peers *peers, plu_slab *rows, const plu_twins *twins, size_t size,
                             void *items);
