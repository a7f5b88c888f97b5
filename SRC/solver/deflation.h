/* deflation.h: pairs of a right and a left null vector that the factors still see, and the oblique projections that
 * turn the factors into a generalized inverse. Each vector has a dual, whose product with it is 1 and with the others
 * of its side 0. Duals that scale with A's rows and columns keep the projections independent of their units. */
#pragma once
#include "solver/null_space.h"

typedef struct {
    int64_t count;
    plu_workspace vectors[2], duals[2]; /* by side */
    plu_number *coefficients;           /* scratch on the host, for as many columns as the workspaces have */
} plu_deflation;

static inline plu_block plu_deflation_vector(const plu_deflation *null, const plu_vectors *v, int side, int64_t j) {
    return plu_column(v, &(plu_block){null->vectors[side].values, v->rows, null->count, v->rows}, j);
}

/* Makes the columns of b orthogonal to the side's vectors, by multiples of their duals. */
plu_status plu_deflate_rhs(const plu_deflation *null, const plu_vectors *v, int side, const plu_block *b);
/* Makes the columns of x orthogonal to the side's duals, by multiples of their vectors. */
plu_status plu_deflate_solution(const plu_deflation *null, const plu_vectors *v, int side, const plu_block *x);
/* Adds copies of a pair, by side. The duals need only a positive product with their vectors; all four are spoiled. */
plu_status plu_deflation_add(plu_deflation *null, const plu_vectors *v, const plu_block vectors[2],
                             const plu_block duals[2]);
void plu_deflation_free(plu_context *context, plu_deflation *null); /* leaves an empty one */
