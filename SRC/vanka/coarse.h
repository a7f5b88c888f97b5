/* coarse.h: the coarse level of the two-level cycle: P^T K P, computed in K's space and factored by the direct solver.
 */
#pragma once
#include "vanka/blocks.h"

typedef struct {
    plu_space *space; /* NULL if there is nothing */
    plu_csr p, r;     /* r is the transpose of p */
    plu_csr matrix;
    int32_t *short_start; /* the matrix's starts, in the width of its columns as a view needs them */
    void *vector;
} plu_coarse;

/* Finds the pattern from the host's K and P. Must be closed after a failure too. */
plu_status plu_coarse_open(plu_space *space, const plu_csr *k, plu_store *p, plu_coarse *coarse);
/* From the K in the space. */
plu_status plu_coarse_factor(const plu_coarse *coarse, const plu_csr *k, plu_solver *solver);
/* Leaves (P^T K P)^-1 P^T defect in the coarse vector. */
plu_status plu_coarse_solve(const plu_coarse *coarse, plu_solver *solver, const void *defect);
void plu_coarse_close(plu_coarse *coarse);
