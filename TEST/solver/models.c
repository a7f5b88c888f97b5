/* models.c: see models.h. */
#include "solver/models.h"
#include "panellu_io.h"

#include <stdio.h>

matrix matrix_grid(const int32_t sides[3], double diagonal, plu_type type) {
    matrix a = matrix_new(sides[0] * sides[1] * sides[2], type);
    for (int32_t i = 0; i < a.n; i++) {
        matrix_add(&a, i, i, diagonal);
        for (int32_t axis = 0, step = 1; axis < 3; step *= sides[axis++])
            if (i / step % sides[axis] > 0) matrix_add(&a, i, i - step, -1), matrix_add(&a, i - step, i, -1);
    }
    return a;
}

matrix matrix_replace_row(matrix grid, const int32_t rows[3]) {
    matrix a = matrix_new(grid.n, PLU_DOUBLE);
    double *sum = test_array(grid.n, sizeof *sum);
    for (int64_t k = 0; k < grid.nnz; k++) {
        if (grid.row[k] != rows[0]) matrix_add(&a, grid.row[k], grid.col[k], matrix_value(&grid, k));
        if (grid.row[k] == rows[1] || grid.row[k] == rows[2]) sum[grid.col[k]] += creal(matrix_value(&grid, k));
    }
    for (int32_t j = 0; j < grid.n; j++)
        if (sum[j] != 0) matrix_add(&a, rows[0], j, sum[j]);
    free(sum);
    matrix_free(&grid);
    return a;
}

matrix matrix_dependent_row(const int32_t sides[3], double diagonal, const int32_t rows[3]) {
    return matrix_replace_row(matrix_grid(sides, diagonal, PLU_DOUBLE), rows);
}

matrix matrix_doubled_grid(const int32_t sides[3], double diagonal) {
    matrix grid = matrix_grid(sides, diagonal, PLU_DOUBLE), a = matrix_new(2 * grid.n, PLU_DOUBLE);
    for (int64_t k = 0; k < grid.nnz; k++)
        for (int32_t block = 0; block < 4; block++)
            matrix_add(&a, grid.row[k] + block / 2 * grid.n, grid.col[k] + block % 2 * grid.n, matrix_value(&grid, k));
    matrix_free(&grid);
    return a;
}

/* Two edges share at most one cell, so only the diagonal is a sum. */
matrix matrix_curl_curl(int32_t side, double contrast, plu_type type, uint64_t *seed) {
    int32_t across = side * (side + 1);
    matrix a = matrix_new(2 * across, type);
    double *diagonal = test_array(a.n, sizeof *diagonal);
    for (int32_t cell = 0; cell < side * side; cell++) {
        int32_t upright = across + cell + cell / side;
        const int32_t edges[4] = {cell, upright + 1, cell + side, upright};
        double weight = (float)pow(contrast, (plu_test_uniform(seed) + 1) / 2) + (plu_is_single(type) ? 0 : 1e-9);
        for (int k = 0; k < 16; k++)
            if (k / 4 == k % 4)
                diagonal[edges[k / 4]] += weight;
            else
                matrix_add(&a, edges[k / 4], edges[k % 4], k / 8 == k % 4 / 2 ? weight : -weight);
    }
    for (int32_t i = 0; i < a.n; i++) matrix_add(&a, i, i, diagonal[i]);
    free(diagonal);
    return a;
}

matrix matrix_random_triangle(int32_t n, plu_type type, uint64_t *seed) {
    matrix a = matrix_new(n, type);
    for (int32_t i = 0; i < n; i++) {
        matrix_add(&a, i, i, 3);
        for (int k = 0; k < 4 && i > 0; k++) matrix_add(&a, i, (int32_t)plu_test_below(seed, i), 0.25);
    }
    return a;
}

void matrix_scale(const matrix *a, const double *rows, const double *cols) {
    for (int64_t k = 0; k < a->nnz; k++)
        plu_value_put(a->values, a->type, k,
                      matrix_value(a, k) * (rows ? rows[a->row[k]] : 1) * (cols ? cols[a->col[k]] : 1));
}

matrix matrix_read(const char *name) {
    char path[1024];
    plu_system *system = NULL;
    (void)snprintf(path, sizeof path, "%s/%s", plu_test_matrices(), name);
    PLU_REQUIRE(plu_system_create(&system) == PLU_OK && plu_system_read(system, path) == PLU_OK);
    matrix a = matrix_of_csr(plu_system_matrix(system), PLU_DOUBLE);
    plu_system_destroy(system);
    return a;
}

plu_dense vectors_read(const char *name) {
    matrix a = matrix_read(name);
    plu_dense x = vectors_new(a.n, 1, a.type);
    for (int64_t k = 0; k < a.nnz; k++) vectors_put(&x, a.row[k], 0, matrix_value(&a, k));
    matrix_free(&a);
    return x;
}

static double larger(double a, double b) { return isnan(b) ? HUGE_VAL : fmax(a, b); }

double relative_error(const plu_dense *x, const plu_dense *exact) {
    double worst = 0;
    for (int64_t i = 0; i < x->rows; i++) {
        double difference = cabs(vectors_at(x, i, 0) - vectors_at(exact, i, 0));
        if (difference != 0) worst = larger(worst, difference / cabs(vectors_at(exact, i, 0)));
    }
    return worst;
}

double normwise_error(const matrix *a, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    plu_dense product = vectors_product(a, op, x);
    double worst = 0, *sizes = test_array(a->n, sizeof *sizes);
    for (int64_t j = 0; j < x->cols; j++) {
        double residual = 0, size = 0;
        for (int32_t i = 0; i < a->n; i++) sizes[i] = b ? cabs(vectors_at(b, i, j)) : 0;
        for (int64_t k = 0; k < a->nnz; k++)
            sizes[op ? a->col[k] : a->row[k]] +=
                cabs(matrix_value(a, k) * vectors_at(x, op ? a->row[k] : a->col[k], j));
        for (int32_t i = 0; i < a->n; i++) {
            residual = larger(residual, cabs((b ? vectors_at(b, i, j) : 0) - vectors_at(&product, i, j)));
            size = fmax(size, sizes[i]);
        }
        if (residual != 0) worst = larger(worst, residual / size);
    }
    free(product.values), free(sizes);
    return worst;
}

static double complex dot(int64_t n, const double complex *x, const double complex *y) {
    double complex sum = 0;
    for (int64_t i = 0; i < n; i++) sum += conj(x[i]) * y[i];
    return sum;
}

double independence(const plu_dense *basis) {
    int64_t n = basis->rows;
    double complex *q = test_array(n * basis->cols, sizeof *q);
    double least = 1;
    for (int64_t j = 0; j < basis->cols; j++) {
        double complex *x = q + j * n;
        for (int64_t i = 0; i < n; i++) x[i] = vectors_at(basis, i, j);
        double before = sqrt(creal(dot(n, x, x)));
        for (const double complex *known = q; known < x; known += n) {
            double complex along = dot(n, known, x);
            for (int64_t i = 0; i < n; i++) x[i] -= along * known[i];
        }
        double after = sqrt(creal(dot(n, x, x)));
        for (int64_t i = 0; i < n; i++) x[i] /= after;
        least = after > 0 ? fmin(least, after / before) : 0;
    }
    free(q);
    return least;
}
