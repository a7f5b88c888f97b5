/* symmetric_models.h: symmetric and Hermitian matrices that need pivots of every kind. */
#pragma once
#include "solver/problem.h"

/* Adds an entry and its mirror image. */
void matrix_add_pair(matrix *a, plu_symmetry symmetry, int32_t i, int32_t j, double complex value);

typedef struct {
    int32_t n;
    double neighbours;     /* of an unknown, on average; a path joins them all besides */
    double diagonal;       /* added to a random one */
    double empty_diagonal; /* the share of the unknowns that have none */
} random_shape;

matrix matrix_symmetric(random_shape shape, plu_symmetry symmetry, plu_type type, uint64_t *seed);

/* The KKT system of a network's flows between bounds, which has a negative eigenvalue for each of its side^2 nodes. The
 * barrier terms reach 10^-decades and 10^decades. Its pattern depends on `side` alone. */
matrix matrix_network_kkt(int32_t side, double decades);

/* In no order, by Jacobi's method on the dense matrix, which is Hermitian. Free the array after use. */
double *eigenvalues_of(const matrix *a);
