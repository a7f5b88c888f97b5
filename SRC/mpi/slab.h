/* slab.h: one rank's block of rows of a square matrix, and the exchanges by which it sees the other ranks' unknowns.
 *
 * Its columns are numbered locally, in the order of their global numbers: the ghosts before the rank's own unknowns,
 * those, and the ghosts after them. (A shell, which is a slab of scattered rows, has all its ghosts after.) All but
 * `free` is collective. */
#pragma once
#include "matrix/csr.h"
#include "mpi/route.h"

typedef struct {
    int32_t n, first; /* the order of the matrix; the first row */
    plu_csr a;
    int32_t own;     /* the local number of column `first` */
    int32_t *column; /* the global number of each local column */
    plu_route halo;  /* takes the ghosts to their owners */
    int32_t *wanted; /* for each ghost that arrives, which of the rank's unknowns it is */
    char *buffer;
    size_t item_bytes; /* that the buffer has for each ghost, leaving or arriving */
} plu_slab;

/* The rank whose rows, by `first_row` with its entry for each rank and one more, include `row`. */
int plu_row_owner(const plu_peers *peers, const int64_t *first_row, int32_t row);

/* Given slab->a with global columns, numbers them locally. The slab must be freed after a failure too. */
plu_status plu_slab_localize(plu_peers *peers, const int64_t *first_row, plu_slab *slab);
void plu_slab_free(plu_context *context, plu_slab *slab); /* with its matrix; leaves it zeroed */

/* Given vectors with a row for each local column, and items of `size` bytes, fills in the ghosts' rows. */
plu_status plu_slab_fetch(plu_peers *peers, plu_slab *slab, size_t size, const plu_block *x);
/* The same for one array. */
#define PLU_FETCH(peers, slab, array)                                                                                  \
    plu_slab_fetch((peers), (slab), sizeof *(array), &(plu_block){(array), (slab)->a.cols, 1, (slab)->a.cols})
/* Given a number for each local column, gives it the least that any rank has for it. */
plu_status plu_slab_least(plu_peers *peers, plu_slab *slab, double *x);
