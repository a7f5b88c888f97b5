/* peeling.h: a matrix that is symmetric but for its Dirichlet rows, which have no nonzero beside the diagonal.
 *
 * Let E be the other entries of their columns, and D their diagonal. Then A = S + E = (I + E D^-1) S, where S is
 * symmetric and has A's pivots. So only S is factored, and A^-1 = S^-1 (I - E D^-1). */
#pragma once
#include "backend/backend.h"
#include "matrix/store.h"

/* Each store takes its values from A's. */
typedef struct {
    bool *fixed;            /* on the host, for each row; NULL if A is not peeled */
    plu_store rest;         /* S */
    plu_store coupling;     /* E */
    plu_store inverse;      /* the Dirichlet rows with their stored zeros, and D^-1 for D */
    plu_symmetry symmetry;  /* of S; PLU_GENERAL if the values no longer have this form */
    void *on_host, *vector; /* the values of `inverse`; one vector in the space */
} plu_peeling;

/* Whether some rows of a square A on the host show at a glance that neither it nor its rest is symmetric. */
bool plu_is_far_from_symmetric(const plu_csr *a);
/* Whether the row or the column of an entry is that of a Dirichlet row. */
plu_status plu_touches_fixed_row(const plu_store *store, int64_t entry, bool *touches);

/* Peels the host's A into zeroed `peeling`, and loads it. Close it on failure too. */
plu_status plu_peeling_open(plu_space *host, const plu_csr *a, plu_peeling *peeling);
/* Follows A, whose values it has, to its space. */
plu_status plu_peeling_follow(plu_space *host, const plu_store *whole, plu_peeling *peeling);
/* Takes the values of an A in its space, scales S from `start`, which may be NULL, and sets the symmetry. */
plu_status plu_peeling_load(const plu_csr *a, const double *start, plu_peeling *peeling);
/* A back end's solve, with the factors of S. */
plu_status plu_peeling_solve(plu_peeling *peeling, const plu_backend *backend, void *factors, plu_transpose op,
                             const plu_block *b, const plu_block *x);
void plu_peeling_close(plu_context *context, plu_peeling *peeling); /* accepts a zeroed one, and leaves one */
