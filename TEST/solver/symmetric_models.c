/* symmetric_models.c: see symmetric_models.h. */
#include "solver/symmetric_models.h"

static double fraction(uint64_t *seed) { return (plu_test_uniform(seed) + 1) / 2; }

void matrix_add_pair(matrix *a, plu_symmetry symmetry, int32_t i, int32_t j, double complex value) {
    matrix_add(a, i, j, i == j && symmetry == PLU_HERMITIAN ? creal(value) : value);
    if (i != j) matrix_add(a, j, i, symmetry == PLU_HERMITIAN ? conj(value) : value);
}

matrix matrix_symmetric(random_shape shape, plu_symmetry symmetry, plu_type type, uint64_t *seed) {
    matrix a = matrix_new(shape.n, type);
    for (int32_t i = 0; i < shape.n; i++) {
        if (fraction(seed) >= shape.empty_diagonal || shape.n == 1)
            matrix_add_pair(&a, symmetry, i, i, shape.diagonal + random_scalar(type, seed));
        for (int32_t j = 0; j < i; j++)
            if (j == i - 1 || fraction(seed) * shape.n < shape.neighbours)
                matrix_add_pair(&a, symmetry, i, j, random_scalar(type, seed));
    }
    return a;
}

/* The unknowns are the flows of the lines, a supply at each node, and the nodes' multipliers. */
matrix matrix_network_kkt(int32_t side, double decades) {
    uint64_t seed = 3;
    const int32_t nodes = side * side, lines = 2 * side * (side - 1), first_node = lines + nodes;
    matrix a = matrix_new(first_node + nodes, PLU_DOUBLE);
    for (int32_t i = 0, line = 0; i < nodes; i++) {
        for (int32_t stride = 1; stride < nodes; stride *= side) {
            if (i / stride % side == side - 1) continue;
            double weight = pow(10, plu_test_uniform(&seed));
            matrix_add_pair(&a, PLU_HERMITIAN, first_node + i, line, weight);
            matrix_add_pair(&a, PLU_HERMITIAN, first_node + i + stride, line++, -weight);
        }
        matrix_add_pair(&a, PLU_HERMITIAN, first_node + i, lines + i, 1);
    }
    for (int32_t i = 0; i < first_node; i++) {
        double exponent = (fraction(&seed) < 0.4 ? decades : -decades) * (1 - fraction(&seed) / 8);
        matrix_add(&a, i, i, pow(10, exponent));
    }
    return a;
}

/* Makes entry (p, q) zero, and says whether it was worth that. */
static bool rotate(int32_t n, double complex *a, int32_t p, int32_t q) {
    const double complex entry = a[p + q * n];
    if (cabs(entry) < 1e-18) return false;
    const double angle = atan2(2 * cabs(entry), creal(a[q + q * n] - a[p + p * n])) / 2;
    const double small = angle > M_PI / 4    ? angle - M_PI / 2
                         : angle < -M_PI / 4 ? angle + M_PI / 2
                                             : angle,
                 c = cos(small);
    const double complex s = sin(small) * entry / cabs(entry);
    for (int32_t k = 0; k < n; k++) {
        const double complex x = a[k + p * n], y = a[k + q * n];
        a[k + p * n] = c * x - conj(s) * y;
        a[k + q * n] = s * x + c * y;
    }
    for (int32_t k = 0; k < n; k++) {
        const double complex x = a[p + k * n], y = a[q + k * n];
        a[p + k * n] = c * x - s * y;
        a[q + k * n] = conj(s) * x + c * y;
    }
    a[p + q * n] = a[q + p * n] = 0;
    return true;
}

double *eigenvalues_of(const matrix *a) {
    double complex *dense = matrix_dense(a);
    double *values = test_array(a->n, sizeof *values);
    for (bool rotated = true; rotated;) {
        rotated = false;
        for (int32_t q = 1; q < a->n; q++)
            for (int32_t p = 0; p < q; p++) rotated |= rotate(a->n, dense, p, q);
    }
    for (int32_t k = 0; k < a->n; k++) values[k] = creal(dense[k + k * a->n]);
    free(dense);
    return values;
}
