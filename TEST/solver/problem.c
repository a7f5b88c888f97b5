/* problem.c: see problem.h. */
#include "solver/problem.h"
#include "panellu_io.h"

#include <stdio.h>

const char *test_device = "cpu";
bool test_small = false;

void test_start(int argc, char **argv) {
    test_device = plu_test_device(argc, argv);
    PLU_REQUIRE(unsetenv("PANELLU_OPTIONS") == 0);
#ifdef PLU_TEST_EMULATED
    test_small = strcmp(test_device, "gpu") == 0;
#endif
}

void *test_array(int64_t count, size_t size) {
    void *array = calloc((size_t)count + 1, size);
    PLU_REQUIRE(array != NULL);
    return array;
}

matrix matrix_new(int32_t n, plu_type type) { return (matrix){.n = n, .type = type}; }

static void *grow(void *array, int64_t used, int64_t capacity, size_t size) {
    void *larger = test_array(capacity, size);
    if (array) memcpy(larger, array, (size_t)used * size);
    free(array);
    return larger;
}

void matrix_add(matrix *a, int32_t i, int32_t j, double complex value) {
    if (!a->row || a->nnz == a->capacity) {
        a->capacity = 2 * a->capacity + 64;
        a->row = grow(a->row, a->nnz, a->capacity, sizeof *a->row);
        a->col = grow(a->col, a->nnz, a->capacity, sizeof *a->col);
        a->values = grow(a->values, a->nnz, a->capacity, plu_type_size(a->type));
    }
    a->row[a->nnz] = i, a->col[a->nnz] = j;
    plu_value_put(a->values, a->type, a->nnz++, value);
}

matrix matrix_of_rows(int32_t n, const double *rows, plu_type type) {
    matrix a = matrix_new(n, type);
    for (int32_t k = 0; k < n * n; k++)
        if (rows[k] != 0) matrix_add(&a, k / n, k % n, rows[k]);
    return a;
}

matrix matrix_of_csr(const plu_sparse *csr, plu_type type) {
    matrix a = matrix_new((int32_t)csr->rows, type);
    const int32_t *start = csr->row, *col = csr->col;
    for (int32_t i = 0; i < a.n; i++)
        for (int32_t k = start[i]; k < start[i + 1]; k++)
            matrix_add(&a, i, col[k], plu_value_at(csr->values, csr->type, k));
    return a;
}

matrix matrix_of_gallery(const char *name, plu_type type) {
    plu_system *system = NULL;
    PLU_REQUIRE(plu_system_create(&system) == PLU_OK && plu_system_generate(system, name) == PLU_OK);
    matrix a = matrix_of_csr(plu_system_matrix(system), type);
    plu_system_destroy(system);
    return a;
}

matrix matrix_neumann(int dimensions, int32_t side, plu_type type, uint64_t *seed) {
    matrix a = matrix_new((int32_t)lround(pow(side, dimensions)), type);
    double *diagonal = test_array(a.n, sizeof *diagonal);
    for (int32_t i = 0; i < a.n; i++) {
        for (int32_t stride = 1; stride < a.n; stride *= side) {
            if (i / stride % side == side - 1) continue;
            double conductance = 1.1 + plu_test_uniform(seed);
            if (plu_is_single(type)) conductance = (double)(float)conductance;
            matrix_add(&a, i, i + stride, -conductance);
            matrix_add(&a, i + stride, i, -conductance);
            diagonal[i] += conductance, diagonal[i + stride] += conductance;
        }
        matrix_add(&a, i, i, diagonal[i]);
    }
    free(diagonal);
    return a;
}

void matrix_free(matrix *a) {
    free(a->row);
    free(a->col);
    free(a->values);
}

plu_sparse matrix_view(const matrix *a) {
    return (plu_sparse){a->n, a->n, a->nnz, a->row, a->col, a->values, .format = PLU_TRIPLETS, .type = a->type};
}

double complex *matrix_dense(const matrix *a) {
    double complex *dense = test_array((int64_t)a->n * a->n, sizeof *dense);
    for (int64_t k = 0; k < a->nnz; k++) dense[a->row[k] + (int64_t)a->col[k] * a->n] += matrix_value(a, k);
    return dense;
}

plu_dense vectors_new(int64_t rows, int64_t cols, plu_type type) {
    return (plu_dense){
        .rows = rows, .cols = cols, .values = test_array(rows * cols, plu_type_size(type)), .type = type};
}

double complex random_scalar(plu_type type, uint64_t *seed) {
    double real = plu_test_uniform(seed);
    return real + (plu_is_complex(type) ? plu_test_uniform(seed) : 0) * (double complex)I;
}

plu_dense vectors_random(int64_t rows, int64_t cols, plu_type type, uint64_t *seed) {
    plu_dense x = vectors_new(rows, cols, type);
    for (int64_t k = 0; k < rows * cols; k++) plu_value_put(x.values, type, k, random_scalar(type, seed));
    return x;
}

plu_dense vectors_constant(int64_t rows, double value, plu_type type) {
    plu_dense x = vectors_new(rows, 1, type);
    for (int64_t i = 0; i < rows; i++) vectors_put(&x, i, 0, value);
    return x;
}

/* What a row of op(A) makes of one vector. */
typedef struct {
    long double complex product;
    double size, entries;
} row_sums;

static row_sums *sum_rows(const matrix *a, plu_transpose op, const plu_dense *x, int64_t j) {
    row_sums *sums = test_array(a->n, sizeof *sums);
    for (int64_t k = 0; k < a->nnz; k++) {
        row_sums *sum = &sums[op == PLU_NO_TRANSPOSE ? a->row[k] : a->col[k]];
        double complex value = op == PLU_CONJUGATE_TRANSPOSE ? conj(matrix_value(a, k)) : matrix_value(a, k);
        double complex factor = vectors_at(x, op == PLU_NO_TRANSPOSE ? a->col[k] : a->row[k], j);
        sum->product += (long double complex)value * factor;
        sum->size += cabs(value) * cabs(factor);
        sum->entries += cabs(value);
    }
    return sums;
}

plu_dense vectors_product(const matrix *a, plu_transpose op, const plu_dense *x) {
    plu_dense b = vectors_new(a->n, x->cols, a->type);
    for (int64_t j = 0; j < x->cols; j++) {
        row_sums *sums = sum_rows(a, op, x, j);
        for (int32_t i = 0; i < a->n; i++) vectors_put(&b, i, j, (double complex)sums[i].product);
        free(sums);
    }
    return b;
}

static double larger(double a, double b) { return isnan(b) ? HUGE_VAL : fmax(a, b); }

double vectors_distance(const plu_dense *x, const plu_dense *y) {
    double difference = 0, size = 0;
    for (int64_t j = 0; j < x->cols; j++)
        for (int64_t i = 0; i < x->rows; i++) {
            difference = larger(difference, cabs(vectors_at(x, i, j) - vectors_at(y, i, j)));
            size = fmax(size, cabs(vectors_at(y, i, j)));
        }
    return difference == 0 ? 0 : larger(0, difference / size);
}

bool vectors_identical(const plu_dense *x, const plu_dense *y) { return vectors_distance(x, y) == 0; }

double backward_error(const matrix *a, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    double worst = 0, underflow = plu_is_single(a->type) ? 0x1p-114 : 0x1p-996;
    for (int64_t j = 0; j < b->cols; j++) {
        row_sums *sums = sum_rows(a, op, x, j);
        for (int32_t i = 0; i < a->n; i++) {
            long double residual = cabsl(vectors_at(b, i, j) - sums[i].product);
            long double size = sums[i].size + cabs(vectors_at(b, i, j)) + underflow * (1 + 3.0L * sums[i].entries);
            worst = larger(worst, (double)(residual / size));
        }
        free(sums);
    }
    return worst;
}

void solver_set(plu_solver *s, const char *options) {
    char name[64], value[64];
    for (int used = 0; sscanf(options, " %63[^=]=%63s%n", name, value, &used) == 2; options += used)
        EXPECT_OK(s, plu_set(s, name, value));
}

plu_solver *solver_new(const char *options) {
    plu_solver *s = NULL;
    PLU_REQUIRE(plu_create(&s) == PLU_OK && plu_set(s, "device", test_device) == PLU_OK);
    solver_set(s, options);
    return s;
}

plu_status solver_factor(plu_solver *s, const matrix *a) {
    const plu_sparse view = matrix_view(a);
    return plu_factor(s, &view);
}

void expect_solved(plu_solver *s, const matrix *a, plu_status worst) {
    uint64_t seed = 1;
    plu_dense x = vectors_random(a->n, 1, a->type, &seed), b = vectors_product(a, PLU_NO_TRANSPOSE, &x);
    memset(x.values, 0, (size_t)a->n * plu_type_size(a->type));
    EXPECT_OK(s, solver_factor(s, a));
    plu_status status = plu_solve(s, PLU_NO_TRANSPOSE, &b, &x);
    double error = backward_error(a, PLU_NO_TRANSPOSE, &b, &x);
    PLU_EXPECT_THAT(status <= worst && error <= tolerance_of(a->type), "n = %d: %s, error %g: %s", a->n,
                    plu_status_name(status), error, plu_message(s));
    free(x.values);
    free(b.values);
}

double result(plu_solver *s, const char *key) {
    double value = (double)NAN;
    EXPECT_OK(s, plu_get(s, key, &value));
    return value;
}

bool result_is(plu_solver *s, const char *key, const char *text) {
    const char *found = "";
    EXPECT_OK(s, plu_get_text(s, key, &found));
    return strcmp(found, text) == 0;
}
