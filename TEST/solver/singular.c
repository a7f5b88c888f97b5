/* singular.c: Neumann and enclosed Stokes problems, with and without their null vectors. */
#include "solver/problem.h"

static double complex mean_of(const plu_dense *x, int64_t first) {
    double complex sum = 0;
    for (int64_t i = first; i < x->rows; i++) sum += vectors_at(x, i, 0);
    return sum / (double)(x->rows - first);
}

/* The null vectors of A and of A^T are one from `first` on, and zero before. */
static void check_singular(const matrix *a, int32_t first, const char *options) {
    uint64_t seed = 3;
    plu_solver *s = solver_new(options);
    plu_dense x = vectors_new(a->n, 1, a->type), b = vectors_random(a->n, 1, a->type, &seed);
    plu_dense null = vectors_new(a->n, 1, a->type), shifted = vectors_new(a->n, 1, a->type);
    double complex mean = mean_of(&b, first);
    for (int32_t i = 0; i < a->n; i++) {
        vectors_put(&null, i, 0, i >= first);
        vectors_put(&b, i, 0, vectors_at(&b, i, 0) - (i >= first ? mean : 0));
        vectors_put(&shifted, i, 0, vectors_at(&b, i, 0) + (i >= first));
    }
    EXPECT_OK(s, solver_factor(s, a));
    for (int op = PLU_NO_TRANSPOSE; op <= PLU_CONJUGATE_TRANSPOSE; op++) {
        EXPECT_FAILURE(s, plu_solve(s, (plu_transpose)op, &b, &x), PLU_NEAR_SINGULAR, "singular to working precision");
        PLU_EXPECT(backward_error(a, (plu_transpose)op, &b, &x) <= tolerance_of(a->type));
    }
    PLU_EXPECT_THAT(result(s, "refactorizations") <= (*options != '\0'), "n = %d needed new factors", a->n);

    EXPECT_OK(s, plu_set_null_space(s, &null, NULL));
    EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &shifted, &x));
    PLU_EXPECT(backward_error(a, PLU_NO_TRANSPOSE, &b, &x) <= 2 * tolerance_of(a->type)); /* b is projected anew */
    double largest = 0;
    for (int32_t i = 0; i < a->n; i++) largest = fmax(largest, cabs(vectors_at(&x, i, 0)));
    PLU_EXPECT(cabs(mean_of(&x, first)) < 20 * plu_epsilon(a->type) * largest);

    EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &null, &x)); /* nothing of this b is in the range */
    for (int32_t i = 0; i < a->n; i++) PLU_EXPECT(vectors_at(&x, i, 0) == 0);

    EXPECT_OK(s, plu_set_null_space(s, NULL, NULL));
    EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, &null, &x), PLU_SINGULAR, "not in its range");
    EXPECT_STATUS(s, plu_solve(s, PLU_TRANSPOSE, &shifted, &x), PLU_SINGULAR);
    PLU_EXPECT(result(s, "refactorizations") <= (*options != '\0'));
    plu_destroy(s);
    free(x.values), free(b.values), free(null.values), free(shifted.values);
}

static void test_neumann(void) {
    const int32_t sides[2][3] = {{50, 150, 16}, {50, 12, 5}};
    uint64_t seed = 11;
    for (int dimensions = 1; dimensions <= 3; dimensions++)
        for (int type = PLU_DOUBLE; type <= PLU_COMPLEX_FLOAT; type++) {
            matrix a = matrix_neumann(dimensions, sides[test_small || type != PLU_DOUBLE][dimensions - 1],
                                      (plu_type)type, &seed);
            check_singular(&a, 0, "");
            if (type == PLU_DOUBLE) check_singular(&a, 0, "precision=mixed");
            matrix_free(&a);
        }
}

/* The smoothest b has an x so large that its rounding leaves a residual above sqrt(eps) of b. */
static void test_smooth_source(int dimensions, int32_t side, plu_type type) {
    uint64_t seed = 13;
    matrix a = matrix_neumann(dimensions, side, type, &seed);
    plu_dense b = vectors_new(a.n, 1, type), x = vectors_new(a.n, 1, type), null = vectors_constant(a.n, 1, type);
    for (int32_t i = 0; i < a.n; i++) vectors_put(&b, i, 0, cos(acos(-1) * (i % side + 0.5) / side));
    plu_solver *s = solver_new("");
    EXPECT_OK(s, solver_factor(s, &a));
    for (int op = PLU_NO_TRANSPOSE; op <= PLU_CONJUGATE_TRANSPOSE; op++) {
        EXPECT_STATUS(s, plu_solve(s, (plu_transpose)op, &b, &x), PLU_NEAR_SINGULAR);
        PLU_EXPECT(backward_error(&a, (plu_transpose)op, &b, &x) <= tolerance_of(type));
    }
    PLU_EXPECT(result(s, "refactorizations") == 0);
    for (int32_t i = 0; i < a.n; i++) vectors_put(&b, i, 0, vectors_at(&b, i, 0) + 10 * sqrt(plu_epsilon(type)));
    EXPECT_STATUS(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &x), PLU_SINGULAR);
    EXPECT_OK(s, plu_set_null_space(s, &null, NULL));
    EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &x));
    plu_destroy(s);
    free(b.values), free(x.values), free(null.values);
    matrix_free(&a);
}

/* A skew-symmetric matrix of odd order is singular, but rounding often leaves its last pivot above n eps. */
static void test_odd_skew(int trials) {
    for (int k = 0; k < trials; k++) {
        uint64_t seed = (uint64_t)k << 32;
        matrix a = matrix_new(13, PLU_DOUBLE);
        for (int32_t i = 0; i < a.n; i++)
            for (int32_t j = 0; j < i; j++) {
                double value = plu_test_uniform(&seed);
                matrix_add(&a, i, j, value), matrix_add(&a, j, i, -value);
            }
        plu_dense x = vectors_random(a.n, 1, a.type, &seed), b = vectors_product(&a, PLU_NO_TRANSPOSE, &x);
        plu_solver *s = solver_new("");
        EXPECT_OK(s, solver_factor(s, &a));
        EXPECT_STATUS(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &x), PLU_NEAR_SINGULAR);
        plu_destroy(s);
        free(b.values), free(x.values);
        matrix_free(&a);
    }
}

/* The gallery pins the last pressure. Its row and column are minus the sums of the other pressures'. */
static void test_enclosed_stokes(void) {
    int32_t side = test_small ? 8 : 100, velocities = 2 * side * (side - 1);
    matrix a = matrix_of_gallery(test_small ? "stokes2d_8" : "stokes2d_100", PLU_DOUBLE);
    double *sums = test_array(velocities, sizeof *sums);
    for (int64_t k = 0; k < a.nnz; k++)
        if (a.row[k] >= velocities) sums[a.col[k]] += creal(matrix_value(&a, k));
    int32_t last = a.n++;
    for (int32_t j = 0; j < velocities; j++)
        if (sums[j] != 0) matrix_add(&a, last, j, -sums[j]), matrix_add(&a, j, last, -sums[j]);
    check_singular(&a, velocities, "");
    /* As at the vertices of Taylor-Hood elements, a velocity's pressure gradient is now nothing but rounding. */
    for (int64_t k = 0; k < a.nnz; k++)
        if (PLU_MIN(a.row[k], a.col[k]) == side && PLU_MAX(a.row[k], a.col[k]) >= velocities)
            plu_value_put(a.values, a.type, k, 1e-16 * cabs(matrix_value(&a, k)));
    check_singular(&a, velocities, "");
    free(sums);
    matrix_free(&a);
}

/* D A E, for diagonal D and E of modulus about 1, has the null vectors 1 / e and 1 / conj(d). */
static void test_two_sided_null_space(void) {
    uint64_t seed = 5;
    matrix a = matrix_neumann(2, 7, PLU_COMPLEX_DOUBLE, &seed);
    plu_dense right = vectors_random(a.n, 1, a.type, &seed), left = vectors_random(a.n, 1, a.type, &seed);
    for (int32_t i = 0; i < a.n; i++) {
        vectors_put(&right, i, 0, cexp(vectors_at(&right, i, 0)));
        vectors_put(&left, i, 0, cexp(vectors_at(&left, i, 0)));
    }
    for (int64_t k = 0; k < a.nnz; k++)
        plu_value_put(a.values, a.type, k,
                      matrix_value(&a, k) / conj(vectors_at(&left, a.row[k], 0)) / vectors_at(&right, a.col[k], 0));
    plu_solver *s = solver_new("");
    EXPECT_OK(s, plu_set_null_space(s, &right, &left));
    EXPECT_OK(s, solver_factor(s, &a));
    for (int op = PLU_NO_TRANSPOSE; op <= PLU_CONJUGATE_TRANSPOSE; op++) {
        const plu_dense *of_b = op == PLU_NO_TRANSPOSE ? &left : &right,
                        *of_x = op == PLU_NO_TRANSPOSE ? &right : &left;
        plu_dense x = vectors_random(a.n, 1, a.type, &seed), b = vectors_product(&a, (plu_transpose)op, &x);
        double complex dot = 0;
        for (int32_t i = 0; i < a.n; i++)
            vectors_put(&x, i, 0,
                        vectors_at(&b, i, 0) +
                            (op == PLU_TRANSPOSE ? conj(vectors_at(of_b, i, 0)) : vectors_at(of_b, i, 0)));
        EXPECT_OK(s, plu_solve(s, (plu_transpose)op, &x, &x));
        for (int32_t i = 0; i < a.n; i++)
            dot += vectors_at(&x, i, 0) * (op == PLU_TRANSPOSE ? vectors_at(of_x, i, 0) : conj(vectors_at(of_x, i, 0)));
        PLU_EXPECT(backward_error(&a, (plu_transpose)op, &b, &x) < 2e-14 && cabs(dot) < 1e-13);
        free(x.values), free(b.values);
    }
    plu_destroy(s);
    free(right.values), free(left.values);
    matrix_free(&a);
}

static void test_wrong_null_vectors(void) {
    uint64_t seed = 9;
    matrix a = matrix_of_gallery("cd2d_5", PLU_DOUBLE);
    plu_dense b = vectors_random(a.n, 1, a.type, &seed), ones = vectors_constant(2 * (int64_t)a.n, 1, a.type);
    plu_solver *s = solver_new("");
    EXPECT_OK(s, solver_factor(s, &a));
    EXPECT_OK(s, plu_set_null_space(s, &ones, NULL));
    EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &b), PLU_ERR_ARG, "have 50 rows");
    ones.rows = a.n, ones.cols = 2;
    EXPECT_OK(s, plu_set_null_space(s, &ones, NULL));
    EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &b), PLU_ERR_ARG, "null vector 2 of 2");
    EXPECT_FAILURE(s, plu_set_null_space(s, &ones, &b), PLU_ERR_ARG, "left null space is 25 x 1");
    ones.cols = 1;
    EXPECT_OK(s, plu_set_null_space(s, &ones, NULL));
    EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &b), PLU_INACCURATE, "null vectors");
    plu_destroy(s);
    free(b.values), free(ones.values);
    matrix_free(&a);
}

/* Tying one point to the ground a little makes the matrix regular, and no warning is due. */
static void test_nearly_singular(void) {
    uint64_t seed = 2;
    matrix a = matrix_neumann(2, 10, PLU_DOUBLE, &seed);
    plu_dense b = vectors_constant(a.n, 1, a.type), x = vectors_new(a.n, 1, a.type);
    plu_value_put(a.values, a.type, a.nnz - 1, matrix_value(&a, a.nnz - 1) + 1e-9);
    plu_solver *s = solver_new("");
    EXPECT_OK(s, solver_factor(s, &a));
    EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &x));
    PLU_EXPECT(cabs(vectors_at(&x, a.n - 1, 0) * 1e-9 / a.n - 1) < 1e-3);
    plu_destroy(s);
    free(b.values), free(x.values);
    matrix_free(&a);
}

/* Terms of 1e15 absorb b, and the computed residual can come out as exactly zero. */
static void test_absorbed_residual(void) {
    matrix a = matrix_new(4, PLU_DOUBLE);
    const plu_dense b = {.rows = 4, .cols = 1, .values = (double[]){0.5, -0.5, -0.5, 0.5}};
    for (int32_t k = 0; k < 16; k++) matrix_add(&a, k / 4, k % 4, 1e20);
    plu_solver *s = solver_new("");
    EXPECT_OK(s, solver_factor(s, &a));
    EXPECT_STATUS(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &b), PLU_SINGULAR);
    plu_destroy(s);
    matrix_free(&a);
}

/* Each unknown and each equation is there twice, so half the pivots are lost. Among the others they would blow x up. */
static void test_large_null_space(void) {
    matrix once = matrix_of_gallery(test_small ? "cd2d_6" : "cd2d_12", PLU_DOUBLE);
    matrix a = matrix_new(2 * once.n, once.type);
    for (int64_t k = 0; k < 4 * once.nnz; k++)
        matrix_add(&a, 2 * once.row[k / 4] + (int32_t)(k % 2), 2 * once.col[k / 4] + (int32_t)(k / 2 % 2),
                   matrix_value(&once, k / 4));
    plu_solver *s = solver_new("");
    expect_solved(s, &a, PLU_NEAR_SINGULAR);
    plu_destroy(s);
    matrix_free(&once);
    matrix_free(&a);
}

/* Small integers, with rows that are sums of two others, so that A is exactly singular. Returns one such row. */
static int32_t make_dependent(matrix *a, uint64_t *seed) {
    int32_t n = a->n, row = 0, shift = (int32_t)plu_test_below(seed, 2) * 2;
    double *rows = test_array((int64_t)n * n, sizeof *rows);
    for (int32_t k = 0; k < 4 * n; k++) {
        int64_t j = k < n ? (k + shift) % n : plu_test_below(seed, n);
        rows[k % n * n + j] = (double)(plu_test_below(seed, 8) + 1) * (k % 3 ? 1 : -1);
    }
    for (int64_t k = plu_test_below(seed, 3); k >= 0; k--) {
        row = (int32_t)plu_test_below(seed, n);
        for (int32_t j = 0; j < n; j++)
            rows[row * n + j] = rows[(row + 1) % n * n + j] + 3 * rows[(row + n - 1) % n * n + j];
    }
    *a = matrix_of_rows(n, rows, a->type);
    free(rows);
    return row;
}

static void check_dependent_rows(int k) {
    uint64_t seed = (uint64_t)k << 32;
    matrix a = matrix_new(3 + (int32_t)plu_test_below(&seed, 100), (plu_type)(k % 4));
    int32_t row = make_dependent(&a, &seed);
    plu_dense x = vectors_random(a.n, 1, a.type, &seed), b = vectors_product(&a, PLU_NO_TRANSPOSE, &x);
    plu_solver *s = solver_new(k % 5 ? "" : "precision=mixed");
    plu_status status = solver_factor(s, &a);
    if (status == PLU_OK) status = plu_solve(s, PLU_NO_TRANSPOSE, &b, &x);
    bool solved = status <= PLU_NEAR_SINGULAR && backward_error(&a, PLU_NO_TRANSPOSE, &b, &x) <= tolerance_of(a.type);
    PLU_EXPECT_THAT(solved || (status == PLU_SINGULAR && !strstr(plu_message(s), "range")), "trial %d: %s", k,
                    plu_message(s));
    int64_t deficiency = 0;
    if (solved) EXPECT_OK(s, plu_rank_deficiency(s, &deficiency));
    PLU_EXPECT_THAT(status != PLU_OK && (!solved || deficiency > 0), "trial %d: %s", k, plu_status_name(status));
    vectors_put(&b, row, 0, vectors_at(&b, row, 0) + 20);
    status = plu_solve(s, PLU_NO_TRANSPOSE, &b, &x);
    PLU_EXPECT_THAT(status == PLU_SINGULAR, "trial %d: %s", k, plu_status_name(status));
    plu_destroy(s);
    free(b.values), free(x.values);
    matrix_free(&a);
}

/* Of 100,000 trials, these are hard: rounding leaves no small pivot, or one so early that the entries grow. */
static void test_random_dependent_rows(int trials) {
    static const int hard[] = {2711, 12359, 18772, 22679, 68355};
    for (int k = 0; k < trials; k++) check_dependent_rows(k);
    for (size_t k = 0; !test_small && k < sizeof hard / sizeof *hard; k++) check_dependent_rows(hard[k]);
}

/* The null vectors of a triangle with a zero on its diagonal decay to either side, and meet only there. */
static void test_triangle_with_zero(int count) {
    enum { N = 40 };
    uint64_t seed = 1;
    for (int trial = 0; trial < count; trial++) {
        matrix a = matrix_new(N, PLU_DOUBLE);
        int64_t zero = plu_test_below(&seed, N), deficiency = 0;
        for (int32_t i = 0; i < N; i++)
            for (int32_t j = 0; j <= i; j++)
                if (j == i ? i != zero : plu_test_below(&seed, N) < 6)
                    matrix_add(&a, i, j, (j == i ? 5 : 0) + plu_test_uniform(&seed));
        plu_solver *s = solver_new("");
        EXPECT_STATUS(s, solver_factor(s, &a), PLU_SINGULAR);
        EXPECT_OK(s, plu_rank_deficiency(s, &deficiency));
        PLU_EXPECT(deficiency == 1);
        plu_destroy(s);
        matrix_free(&a);
    }
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    test_neumann();
    test_smooth_source(1, 200, PLU_COMPLEX_FLOAT);
    if (!test_small) test_smooth_source(2, 120, PLU_FLOAT);
    if (!test_small) test_smooth_source(1, 40000, PLU_DOUBLE);
    test_odd_skew(test_small ? 2 : 40);
    test_enclosed_stokes();
    test_two_sided_null_space();
    test_wrong_null_vectors();
    test_nearly_singular();
    test_absorbed_residual();
    test_large_null_space();
    test_triangle_with_zero(test_small ? 2 : 200);
    test_random_dependent_rows(argc > 2 ? (int)strtol(argv[2], NULL, 10) : test_small ? 8 : 300);
    return plu_test_finish();
}
