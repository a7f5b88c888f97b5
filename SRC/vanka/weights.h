/* weights.h: a weight for each row of a linear system, in inverse proportion to the row's units. */
#pragma once
#include "solver/operator.h"

enum { PLU_WEIGHING_COLUMNS = 2 }; /* of `work` below, which is overwritten */

/* Starts zeroed, and serves one kind of vector until it is freed. */
typedef struct {
    plu_space *space;
    double *weight;
    double *by_solution; /* and workspace after it */
    uint64_t *peaks;
    uint8_t *kind;
} plu_row_weights;

/* From a matrix in the vectors' space, whose pressures begin there if that is known. */
plu_status plu_weigh_matrix(const plu_vectors *v, const plu_csr *a, int32_t first_pressure, plu_row_weights *weights);
/* From a few products with random vectors. */
plu_status plu_weigh_operator(const plu_linear_map *a, const plu_block *work, plu_row_weights *weights);
/* Only rows that hold an unknown above sqrt(error) of the largest count. Sets by_solution, which weighs them by their
 * terms, and *miss to the root mean square of their componentwise backward errors and of zeros for the other rows.
 * `matrix` may be NULL. */
plu_status plu_weigh_solution(const plu_linear_map *a, const plu_csr *matrix, const plu_block *b, const plu_block *x,
                              double error, const plu_block *work, plu_row_weights *weights, double *miss);
void plu_row_weights_free(plu_row_weights *weights);
/* Of a residual, by the system's weights if it has any. `spare` may be r. */
plu_status plu_weighted_norm(const plu_linear_map *a, const plu_block *r, const plu_block *spare, double *norm);

/* Replaces each entry by its modulus, by way of the host. */
plu_status plu_drop_signs(const plu_vectors *v, const plu_block *x);
/* Numbers of size 1/2 to 1 and either sign, which depend on the seed alone; and a vector of them. */
double plu_random_entry(int64_t i, int seed);
plu_status plu_random_vector(plu_space *space, plu_type type, int64_t n, int seed, void *x);
