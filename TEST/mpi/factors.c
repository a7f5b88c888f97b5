/* factors.c: the spread factors are right by themselves: no refinement or repair is there to hide a fault. */
#include "mpi/rows.h"

#include <stdio.h>

static const plu_type TYPES[] = {PLU_DOUBLE, PLU_COMPLEX_FLOAT, PLU_FLOAT, PLU_COMPLEX_DOUBLE};
static const char *const BARE = "check=off matching=off pivoting=static";

/* A gallery pattern with random values and a dominant diagonal. */
static matrix random_values(const char *name, plu_type type) {
    uint64_t seed = 3;
    matrix a = matrix_of_gallery(name, type);
    for (int64_t k = 0; k < a.nnz; k++)
        plu_value_put(a.values, type, k, random_scalar(type, &seed) + (a.row[k] == a.col[k] ? 9 : 0));
    return a;
}

/* Dense, with each row's large entry elsewhere in its window, so that every window has interchanges to make. */
static matrix needing_interchanges(int32_t n, plu_type type) {
    uint64_t seed = 5;
    matrix a = matrix_new(n, type);
    for (int32_t i = 0; i < n; i++) {
        int32_t first = i / 32 * 32, large = first + (i - first + 5) % PLU_MIN(32, n - first);
        for (int32_t j = 0; j < n; j++)
            matrix_add(&a, i, j, random_scalar(type, &seed) + (j == large ? n : j == i ? n / 40 : 0));
    }
    return a;
}

static void expect_exact(plu_solver *s, const partition *p, const matrix *a, int64_t most_vectors) {
    for (int op = 0; op < 3; op++) {
        int64_t count = op == PLU_CONJUGATE_TRANSPOSE ? 3 : (op + a->type) % 2 ? most_vectors : 1;
        double error = solve_error(s, p, a, (plu_transpose)op, count);
        PLU_EXPECT_THAT(error < 100 * plu_epsilon(a->type), "n %d, type %d, op %d: the error is %g", a->n, a->type, op,
                        error);
    }
    PLU_EXPECT(result(s, "refactorizations") == 0 && result(s, "replaced_pivots") == 0);
    PLU_EXPECT(result_is(s, "device", test_device));
}

typedef struct {
    plu_dense pivots;
    double mantissa[2];
    int64_t exponent;
} diagonal;

static diagonal diagonal_of(plu_solver *s, const matrix *a) {
    diagonal d = {.pivots = vectors_new(a->n, 1, a->type)};
    EXPECT_OK(s, plu_get_pivots(s, &d.pivots));
    EXPECT_OK(s, plu_determinant(s, d.mantissa, &d.exponent));
    return d;
}

static void expect_serial_pivots(plu_solver *s, const matrix *a, const char *options, const diagonal *spread) {
    plu_solver *alone = solver_new(options);
    solver_set(alone, "device=cpu");
    EXPECT_OK(alone, solver_factor(alone, a));
    diagonal d = diagonal_of(alone, a);
    double bound = 1e3 * plu_epsilon(a->type);
    PLU_EXPECT(vectors_distance(&spread->pivots, &d.pivots) < bound && spread->exponent == d.exponent);
    PLU_EXPECT(hypot(spread->mantissa[0] - d.mantissa[0], spread->mantissa[1] - d.mantissa[1]) < 10 * bound);
    PLU_EXPECT(result(s, "interchanged_pivots") == result(alone, "interchanged_pivots"));
    PLU_EXPECT(fabs(result(s, "smallest_pivot") / result(alone, "smallest_pivot") - 1) < 1e-3);
    PLU_EXPECT(result(s, "flops") == result(alone, "flops") && result(s, "nnz") == result(alone, "nnz"));
    free(d.pivots.values);
    plu_destroy(alone);
}

static void test_matrix(matrix a, shape how, const char *more_options) {
    char options[128];
    /* The automatic ordering of a small matrix is another on one CPU. */
    (void)snprintf(options, sizeof options, "%s ordering=dissection %s", BARE, more_options);
    partition p = partition_of(MPI_COMM_WORLD, a.n, how);
    plu_solver *s = solver_on(p.comm, options);
    EXPECT_OK(s, factor_rows(s, &p, &a));
    expect_exact(s, &p, &a, test_small || a.nnz > 20000 ? 2 : 35);
    diagonal d = diagonal_of(s, &a);
    if (p.rank == p.size - 1) expect_serial_pivots(s, &a, options, &d);
    free(d.pivots.values);
    if (a.nnz == (int64_t)a.n * a.n) PLU_EXPECT(result(s, "interchanged_pivots") > a.n / 2.0);
    plu_destroy(s);
    matrix_free(&a);
}

/* New values are used, and the old ones give the old bits again. */
static void test_refactoring(const char *name) {
    uint64_t seed = 9;
    matrix a = random_values(name, PLU_DOUBLE), other = matrix_of_gallery(name, PLU_DOUBLE);
    partition p = partition_of(MPI_COMM_WORLD, a.n, EVEN);
    plu_solver *s = solver_on(p.comm, BARE);
    plu_dense b = vectors_random(a.n, 1, a.type, &seed),
              x[2] = {vectors_new(a.n, 1, a.type), vectors_new(a.n, 1, a.type)};
    for (int k = 0; k < 2; k++) {
        EXPECT_OK(s, factor_rows(s, &p, &a));
        EXPECT_OK(s, solve_rows(s, &p, PLU_NO_TRANSPOSE, &b, &x[k]));
        EXPECT_OK(s, factor_rows(s, &p, &other));
        PLU_EXPECT(solve_error(s, &p, &other, PLU_NO_TRANSPOSE, 1) < 100 * DBL_EPSILON);
    }
    PLU_EXPECT(vectors_identical(&x[0], &x[1]) && result(s, "analyses") == 1);
    plu_destroy(s);
    matrix_free(&a);
    matrix_free(&other);
    free(b.values);
    free(x[0].values);
    free(x[1].values);
}

/* Blocks on the diagonal make a forest; a last row and column that are full make it a star. */
static matrix pairs(int32_t n, bool arrow) {
    matrix a = matrix_new(n, PLU_DOUBLE);
    for (int32_t i = 0; i < n - 1; i++) {
        matrix_add(&a, i, i, 4 + i % 3);
        if ((i ^ 1) < n - 1) matrix_add(&a, i, i ^ 1, 1);
        if (arrow) {
            matrix_add(&a, i, n - 1, 1);
            matrix_add(&a, n - 1, i, -1);
        }
    }
    matrix_add(&a, n - 1, n - 1, n);
    return a;
}

int main(int argc, char **argv) {
    ranks_start(argc, argv);
    for (int k = 0; k < 4; k++) {
        if (test_small && k / 2 != world_size() % 2) continue;
        test_matrix(random_values(test_small ? "cd3d_6" : "cd3d_13", TYPES[k]), (shape)k, "");
        test_matrix(needing_interchanges(test_small ? 100 : 239, TYPES[k]), (shape)(k + 1), "ordering=natural");
    }
    test_refactoring(test_small ? "cd2d_10" : "cd2d_60");
    test_matrix(pairs(test_small ? 41 : 401, false), EVEN, "");
    test_matrix(pairs(test_small ? 41 : 401, true), RAGGED, "ordering=natural");
    /* Tiles of several windows, and updates that take several messages. */
    test_matrix(needing_interchanges(world_size() <= 3 ? 420 : 300, PLU_DOUBLE), EVEN, "ordering=natural threads=2");
    if (test_small) return ranks_finish();
    test_matrix(random_values("cd2d_20", PLU_DOUBLE), EVEN, "ordering=natural");
    if (world_size() == 2 || world_size() == 4) test_matrix(random_values("cd3d_24", PLU_DOUBLE), EVEN, "threads=2");
    return ranks_finish();
}
