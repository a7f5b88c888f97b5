/* border.h: a matrix whose border, the unknowns of a Schur complement, stays out of the factorization.
 * The ladder sees diag(A11, I) in A's own numbering, the stand-in. The back end factors A by the stand-in's pivots and
 * scales, and stops short of the border. */
#pragma once
#include "backend/backend.h"
#include "matrix/store.h"
#include "solver/common.h"

typedef struct {
    int32_t count;     /* 0 if there is no border */
    int32_t *unknowns; /* on the host */
    int32_t *index_of; /* on the host: for each unknown its index in the border, or -1 */
    plu_store whole;   /* A; its values are followed by a 1, for the identity */
    /* The rest is in A's space. A vector's rows of the border, and a vector that is zero outside them: */
    plu_value_map pick, place;
    /* By rows [0] or columns [1], and by whether they conjugate: a vector to the plan's positions, and back. */
    plu_value_map to_positions[2][2], from_positions[2][2];
    void *work;
} plu_border;

/* Moves A, which is on the host, from `store` into the border, and leaves the stand-in there. The caller closes both on
 * failure too. */
plu_status plu_border_open(const plu_hints *hints, plu_store *store, plu_border *border);
plu_status plu_border_move(plu_border *border, plu_space *device, const plu_kernels *kernels);
/* Gives the stand-in the values that A has. */
plu_status plu_border_load(plu_border *border, plu_store *stand_in);
/* Replaces a plan for the stand-in by one for A that has its pivots. */
plu_status plu_border_plan(plu_border *border, plu_plan *plan);
/* Makes the maps and the workspace that solves by this plan need. */
plu_status plu_border_prepare(plu_border *border, const plu_plan *plan);
void plu_border_unprepare(plu_border *border);
/* A back end's solve, with the stand-in. */
plu_status plu_border_solve(const plu_border *border, const plu_scaled *stand_in, const plu_backend *backend,
                            void *factors, const plu_pivot_rule *rule, plu_transpose op, const plu_block *b,
                            const plu_block *x);
void plu_border_close(plu_border *border); /* accepts a zeroed one, and leaves one */
