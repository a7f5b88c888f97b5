/* problem.h: matrices and vectors of any scalar type for the solver's tests, and checks that do not use the library. */
#pragma once
#include "matrix/view.h"
#include "support/check.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Triplets from 0, without duplicates. */
typedef struct {
    int32_t n;
    int64_t nnz, capacity;
    int32_t *row, *col;
    void *values;
    plu_type type;
} matrix;

extern const char *test_device; /* "cpu" or "gpu" */
extern bool test_small;         /* the GPU is emulated, and slow */
void test_start(int argc, char **argv);

void *test_array(int64_t count, size_t size); /* zeroed */

matrix matrix_new(int32_t n, plu_type type);
void matrix_add(matrix *a, int32_t i, int32_t j, double complex value);
matrix matrix_of_rows(int32_t n, const double *rows, plu_type type); /* zeros are left out */
matrix matrix_of_csr(const plu_sparse *csr, plu_type type);
matrix matrix_of_gallery(const char *name, plu_type type);
/* A graph Laplacian with random conductances on a grid: singular, with the constants as its null space. */
matrix matrix_neumann(int dimensions, int32_t side, plu_type type, uint64_t *seed);
void matrix_free(matrix *a);
plu_sparse matrix_view(const matrix *a);
double complex *matrix_dense(const matrix *a); /* by columns */
static inline double complex matrix_value(const matrix *a, int64_t k) { return plu_value_at(a->values, a->type, k); }

/* Free `values` after use. */
plu_dense vectors_new(int64_t rows, int64_t cols, plu_type type);
plu_dense vectors_random(int64_t rows, int64_t cols, plu_type type, uint64_t *seed);
plu_dense vectors_constant(int64_t rows, double value, plu_type type);
plu_dense vectors_product(const matrix *a, plu_transpose op, const plu_dense *x);
static inline double complex vectors_at(const plu_dense *x, int64_t i, int64_t j) {
    return plu_value_at(x->values, x->type, i + j * plu_block_of(x).ld);
}
static inline void vectors_put(const plu_dense *x, int64_t i, int64_t j, double complex value) {
    plu_value_put(x->values, x->type, i + j * plu_block_of(x).ld, value);
}
/* max|x - y| / max|y|, or infinity if either holds a NaN. */
double vectors_distance(const plu_dense *x, const plu_dense *y);
bool vectors_identical(const plu_dense *x, const plu_dense *y);
double complex random_scalar(plu_type type, uint64_t *seed);

/* The measure of DOC/accuracy.md, in long double: the largest over the columns. */
double backward_error(const matrix *a, plu_transpose op, const plu_dense *b, const plu_dense *x);
static inline double tolerance_of(plu_type type) { return plu_is_single(type) ? 5e-6 : 1e-14; }

/* A solver on the test's device, with further options as in PANELLU_OPTIONS. */
plu_solver *solver_new(const char *options);
void solver_set(plu_solver *s, const char *options);
plu_status solver_factor(plu_solver *s, const matrix *a);
/* Factors, solves for a right-hand side in A's range, and expects the tolerance and a status no worse than `worst`. */
void expect_solved(plu_solver *s, const matrix *a, plu_status worst);
double result(plu_solver *s, const char *key);
bool result_is(plu_solver *s, const char *key, const char *text);

#define EXPECT_STATUS(s, call, expected)                                                                               \
    do {                                                                                                               \
        plu_status got_ = (call);                                                                                      \
        PLU_EXPECT_THAT(got_ == (expected), "%s is %s: %s", #call, plu_status_name(got_), plu_message(s));             \
    } while (0)
#define EXPECT_OK(s, call) EXPECT_STATUS(s, call, PLU_OK)
#define EXPECT_FAILURE(s, call, expected, words)                                                                       \
    do {                                                                                                               \
        EXPECT_STATUS(s, call, expected);                                                                              \
        PLU_EXPECT_THAT(strstr(plu_message(s), words) != NULL, "no \"%s\" in: %s", words, plu_message(s));             \
    } while (0)
