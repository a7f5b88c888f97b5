/* members.c: each member of a batch gets what a solver of its own would give it, whatever the others hold. */
#include "batch/state.h"
#include "batch/sweep.h"
#include "solver/models.h"
#include "solver/symmetric_models.h"

#include <stdio.h>

static uint64_t seed = 1;
static int narrowing;

/* A dominant entry in each row and column, at random places if `shuffled`. The last `dense` rows and columns are full.
 */
static matrix random_matrix(int32_t n, int per_row, int32_t dense, bool shuffled, plu_type type) {
    matrix a = matrix_new(n, type);
    for (int32_t i = 0; i < n; i++) {
        const int32_t row = shuffled ? (int32_t)((7LL * i + 3) % n) : i;
        for (int32_t j = 0; j < n; j++)
            if (j == i || i >= n - dense || j >= n - dense || plu_test_below(&seed, n) < per_row)
                matrix_add(&a, row, j,
                           random_scalar(type, &seed) + (j != i          ? 0
                                                         : i < n - dense ? 3 + 2 * per_row + dense
                                                                         : n));
    }
    return a;
}

/* Block triangular: a general block between two lower triangles. */
static matrix with_singletons(matrix full) {
    matrix a = matrix_new(full.n, full.type);
    for (int64_t p = 0; p < full.nnz; p++) {
        const int32_t i = full.row[p], j = full.col[p];
        if ((i >= a.n / 3 || j <= i) && (j < 2 * a.n / 3 || i >= j)) matrix_add(&a, i, j, matrix_value(&full, p));
    }
    matrix_free(&full);
    return a;
}

static void expect_inertia(plu_solver *s, const sweep *w) {
    int64_t *counts = test_array(3 * w->count, sizeof *counts), single[3];
    const plu_batch batch = sweep_batch(w, NULL);
    EXPECT_OK(s, plu_inertia_batch(s, &batch, counts, counts + w->count, counts + 2 * w->count));
    for (int64_t k = 0; k < w->count; k++) {
        const matrix a = sweep_member(w, k);
        plu_solver *own = solver_new("device=cpu");
        (void)solver_factor(own, &a);
        EXPECT_OK(own, plu_inertia(own, single, single + 1, single + 2));
        for (int t = 0; t < 3; t++) PLU_EXPECT(counts[t * w->count + k] == single[t]);
        plu_destroy(own);
    }
    free(counts);
}

/* Members this alike have to stay in their lanes, or the lanes would go untested. */
static void check_family(const char *name, matrix a, const char *factorization, bool hermitian) {
    sweep w = sweep_new(a, test_small ? 3 : 11 - 3 * narrowing, 0.01);
    plu_solver *s = solver_new("");
    const plu_sparse pattern = matrix_view(&a);
    PLU_REQUIRE(plu_factor_batch(s, &(plu_batch){0}, &pattern, 0) == PLU_OK);
    ((plu_batch_state *)s->common.batch)->narrowing = narrowing;
    EXPECT_OK(s, sweep_factor(s, &w, NULL));
    PLU_EXPECT_THAT(result_is(s, "factorization", factorization), "%s is no %s", name, factorization);
    PLU_EXPECT(result_is(s, "device", test_device));
    for (plu_transpose op = 0; op <= PLU_CONJUGATE_TRANSPOSE; op++) {
        expect_like_single_solves(s, &w, op, op == PLU_TRANSPOSE ? 2 : 1, name);
        PLU_EXPECT_THAT(result(s, "refinement_steps") <= 1, "%s, type %d, op %d needs refinement", name, a.type, op);
    }
    if (hermitian) expect_inertia(s, &w);
    PLU_EXPECT_THAT(result(s, "refactorizations") == 0, "%s, type %d: some are alone", name, a.type);
    plu_destroy(s);
    sweep_free(&w);
}

static void test_families(plu_type type) {
    const int32_t n = test_small ? 40 : 150, side = test_small ? 4 : 7;
    check_family("sparse", random_matrix(n, 2, 0, false, type), "lu", false);
    check_family("no diagonal", random_matrix(n, 2, 0, true, type), "lu", false);
    check_family("singletons", with_singletons(random_matrix(n, 4, 0, false, type)), "lu", false);
    check_family("dense rows", random_matrix(2 * n, 1, 2, false, type), "lu", false);
    check_family("full", random_matrix(39, 0, 39, false, type), "lu", false);
    check_family("grid", matrix_grid((int32_t[]){side, side, side}, 6.5, type), "cholesky", true);
    check_family("definite", matrix_symmetric((random_shape){n, 4, 20, 0}, PLU_HERMITIAN, type, &seed), "cholesky",
                 true);
    check_family("negative", matrix_symmetric((random_shape){n, 4, -20, 0}, PLU_HERMITIAN, type, &seed), "ldlt", true);
    if (plu_is_complex(type))
        check_family("symmetric", matrix_symmetric((random_shape){n, 4, 20, 0}, PLU_SYMMETRIC, type, &seed), "ldlt",
                     false);
    matrix pairs = matrix_new(n, type);
    for (int32_t i = 0; i < n; i += 2) {
        matrix_add_pair(&pairs, PLU_HERMITIAN, i, i + 1, 9 + random_scalar(type, &seed));
        matrix_add_pair(&pairs, PLU_HERMITIAN, i, (i + 6) % n, random_scalar(type, &seed));
    }
    check_family("pairs", pairs, "ldlt", true);
}

/* Here the members differ too much for one set of pivots. */
static void test_unlike_members(plu_type type) {
    sweep w = sweep_new(matrix_symmetric((random_shape){60, 5, 0, 0.4}, PLU_HERMITIAN, type, &seed), 10, 2);
    plu_solver *s = solver_new("");
    (void)sweep_factor(s, &w, NULL);
    expect_like_single_solves(s, &w, PLU_NO_TRANSPOSE, 1, "indefinite");
    expect_inertia(s, &w);
    sweep_free(&w);
    w = sweep_new(matrix_network_kkt(6, 6), 9, 0.5);
    EXPECT_OK(s, sweep_factor(s, &w, NULL));
    expect_like_single_solves(s, &w, PLU_NO_TRANSPOSE, 1, "kkt");
    expect_inertia(s, &w);
    plu_destroy(s);
    sweep_free(&w);
}

/* Where x has zeros, rounding leaves noise, and rows that hold nothing else miss the tolerance until it is gone. */
static void test_sparse_solutions(void) {
    sweep w = sweep_new(random_matrix(60, 3, 0, false, PLU_DOUBLE), 9, 0.5);
    plu_dense b = vectors_new(60, 9, PLU_DOUBLE), x = vectors_new(60, 9, PLU_DOUBLE);
    plu_solver *s = solver_new("");
    for (int k = 0; k < w.count; k++) {
        const matrix a = sweep_member(&w, k);
        for (int64_t p = 0; p < a.nnz; p++)
            if (a.col[p] == k) vectors_put(&b, a.row[p], k, 3 * matrix_value(&a, p));
    }
    EXPECT_OK(s, sweep_factor(s, &w, NULL));
    EXPECT_OK(s, sweep_solve(s, &w, NULL, PLU_NO_TRANSPOSE, &b, &x));
    PLU_EXPECT(result(s, "refactorizations") == 0 && result(s, "refinement_steps") > 0);
    for (int k = 0; k < w.count; k++) {
        const matrix a = sweep_member(&w, k);
        const plu_dense own_b = member_columns(&w, &b, k), own_x = member_columns(&w, &x, k);
        PLU_EXPECT(backward_error(&a, PLU_NO_TRANSPOSE, &own_b, &own_x) <= 1e-14);
    }
    free(b.values);
    free(x.values);
    plu_destroy(s);
    sweep_free(&w);
}

static void set_entry(const sweep *w, int64_t k, int32_t i, int32_t j, double complex value) {
    for (int64_t p = 0; p < w->a.nnz; p++)
        if (w->a.row[p] == i && (j < 0 || w->a.col[p] == j))
            plu_value_put(w->values, w->a.type, k * w->stride + p, value);
}

/* Of 25 members, the first holds a NaN, 2 has a row of zeros, 5 is a Laplacian, 6 has no diagonal, 7 is not symmetric
 * and the last is infinite. */
static sweep spoiled_grids(plu_type type) {
    sweep w = sweep_new(matrix_grid((int32_t[]){6, 4, 1}, 4.5, type), 25, 0.3);
    set_entry(&w, 0, 3, 2, NAN);
    set_entry(&w, 2, 9, -1, 0);
    for (int32_t i = 0; i < w.a.n; i++) {
        const matrix a = sweep_member(&w, 5);
        double complex sum = 0;
        set_entry(&w, 5, i, i, 0);
        for (int64_t p = 0; p < a.nnz; p++) sum += a.row[p] == i ? matrix_value(&a, p) : 0;
        set_entry(&w, 5, i, i, -sum);
        set_entry(&w, 6, i, i, 0);
    }
    set_entry(&w, 7, 2, 3, 0.5);
    set_entry(&w, 24, 23, 23, INFINITY);
    return w;
}

static void test_bad_members(plu_type type) {
    sweep w = spoiled_grids(type);
    plu_solver *s = solver_new("");
    EXPECT_FAILURE(s, sweep_factor(s, &w, NULL), PLU_ERR_ARG, "member 0 (and 2 more are not ok): ");
    for (int k = 0; k < w.count; k++)
        PLU_EXPECT(w.statuses[k] == (k == 0 || k == 24 ? PLU_ERR_ARG : k == 2 ? PLU_SINGULAR : PLU_OK));
    expect_like_single_solves(s, &w, PLU_NO_TRANSPOSE, 1, "spoiled");
    PLU_EXPECT(w.statuses[5] == PLU_SINGULAR && w.statuses[6] == PLU_OK && w.statuses[7] == PLU_OK);
    expect_like_single_solves(s, &w, PLU_TRANSPOSE, 3, "spoiled");

    /* In place, a member without a solution keeps its b, as does one whose b holds a NaN. */
    plu_dense b = vectors_random(w.a.n, 2 * w.count, type, &seed), x = vectors_new(w.a.n, b.cols, type);
    vectors_put(&b, 4, 2 * 11 + 1, NAN);
    for (int64_t j = 0; j < b.cols; j++)
        for (int64_t i = 0; i < b.rows; i++) vectors_put(&x, i, j, vectors_at(&b, i, j));
    EXPECT_STATUS(s, sweep_solve(s, &w, NULL, PLU_NO_TRANSPOSE, &x, &x), PLU_ERR_ARG);
    PLU_EXPECT(w.statuses[11] == PLU_ERR_ARG && isnan(w.errors[11]));
    for (int k = 0; k < w.count; k++) {
        const matrix a = sweep_member(&w, k);
        const plu_dense own_b = member_columns(&w, &b, k), own_x = member_columns(&w, &x, k);
        if (k == 0 || k == 2 || k == 11 || k == 24)
            PLU_EXPECT(k == 11 ? vectors_at(&own_x, 0, 0) == vectors_at(&own_b, 0, 0)
                               : vectors_identical(&own_b, &own_x));
        else if (k != 5)
            PLU_EXPECT(backward_error(&a, PLU_NO_TRANSPOSE, &own_b, &own_x) <= tolerance_of(type));
    }
    free(b.values);
    free(x.values);
    plu_destroy(s);
    sweep_free(&w);
}

/* A pivot that is merely poor shows in no test of the factorization, and an unchecked solve has none of its own. */
static void test_unchecked(void) {
    sweep w = sweep_new(random_matrix(6, 0, 6, false, PLU_DOUBLE), 5, 0.5);
    plu_solver *s = solver_new("check=off ordering=natural");
    plu_dense b = vectors_random(6, 5, PLU_DOUBLE, &seed), x = vectors_new(6, 5, PLU_DOUBLE);
    set_entry(&w, 3, 0, 0, 1e-10);
    EXPECT_OK(s, sweep_factor(s, &w, NULL));
    EXPECT_OK(s, sweep_solve(s, &w, NULL, PLU_NO_TRANSPOSE, &b, &x));
    PLU_EXPECT(result(s, "refactorizations") == 1 && isnan(w.errors[0]) && isnan(result(s, "backward_error")));
    for (int k = 0; k < w.count; k++) {
        const matrix a = sweep_member(&w, k);
        const plu_dense own_b = member_columns(&w, &b, k), own_x = member_columns(&w, &x, k);
        PLU_EXPECT(backward_error(&a, PLU_NO_TRANSPOSE, &own_b, &own_x) < 1e-13);
    }
    free(b.values);
    free(x.values);
    plu_destroy(s);
    sweep_free(&w);
}

/* A sweep that starts from a symmetric matrix gets an LU when the others turn out not to be. */
static void test_odd_reference(void) {
    sweep w = sweep_new(matrix_grid((int32_t[]){5, 5, 1}, 4.5, PLU_DOUBLE), 12, 0.1);
    plu_solver *s = solver_new("");
    for (int k = 1; k < w.count; k++) set_entry(&w, k, 2, 3, 0.1 * k);
    EXPECT_OK(s, sweep_factor(s, &w, NULL));
    expect_like_single_solves(s, &w, PLU_NO_TRANSPOSE, 1, "odd reference");
    PLU_EXPECT(result_is(s, "factorization", "lu") && result(s, "analyses") == 2 && result(s, "refactorizations") == 0);
    solver_set(s, "factorization=cholesky");
    for (int k = 2; k < w.count; k++) memcpy(sweep_member(&w, k).values, w.values, (size_t)w.a.nnz * sizeof(double));
    set_entry(&w, 4, 7, 7, -3);
    EXPECT_FAILURE(s, sweep_factor(s, &w, NULL), PLU_ERR_ARG,
                   "member 1 (and 1 more are not ok): factorization=cholesky");
    PLU_EXPECT(w.statuses[4] == PLU_ERR_ARG && w.statuses[3] == PLU_OK);
    plu_destroy(s);
    sweep_free(&w);
}

/* A member is judged by its own size, and bad members at regular distances do not hide the good ones. */
static void test_misleading_members(void) {
    sweep w = sweep_new(matrix_grid((int32_t[]){3, 3, 1}, 4.5, PLU_DOUBLE), 40, 0.1);
    plu_solver *s = solver_new("factorization=cholesky");
    set_entry(&w, 1, 0, 1, -1.2);
    for (int64_t p = 0; p < w.a.nnz; p++) ((double *)sweep_member(&w, 1).values)[p] *= 1e-20;
    for (int k = 0; k < w.count; k += 5) set_entry(&w, k, 0, 0, NAN);
    EXPECT_STATUS(s, sweep_factor(s, &w, NULL), PLU_ERR_ARG);
    PLU_EXPECT(w.statuses[1] == PLU_ERR_ARG && result(s, "refactorizations") == 9);
    plu_destroy(s);
    sweep_free(&w);
}

static void expect_same_bits(const sweep *w, const plu_dense *x, const plu_dense *y, int64_t first, int64_t end) {
    for (int64_t k = first; k < end; k++) {
        const plu_dense own_x = member_columns(w, x, k), own_y = member_columns(w, y, k);
        PLU_EXPECT_THAT(vectors_identical(&own_x, &own_y), "member %d has other bits", (int)k);
    }
}

/* Neither the count, the threads, the parts nor the neighbours change a member's bits. Some members need refinement. */
static void test_bits(void) {
    sweep w = sweep_new(matrix_network_kkt(3, 5), test_small ? 37 : 700, 0.3), few = w;
    const int64_t n = w.a.n;
    plu_dense b = vectors_random(n, w.count, PLU_DOUBLE, &seed), x = vectors_new(n, w.count, PLU_DOUBLE),
              y = vectors_new(n, w.count, PLU_DOUBLE), few_b = b, few_y = y;
    plu_solver *s = solver_new(""), *other = solver_new("threads=1 device_memory_limit=1.1e6");
    few.count = few_b.cols = few_y.cols = 5;
    EXPECT_OK(s, sweep_factor(s, &w, NULL));
    EXPECT_OK(s, sweep_solve(s, &w, NULL, PLU_NO_TRANSPOSE, &b, &x));
    EXPECT_OK(other, sweep_factor(other, &w, NULL));
    EXPECT_OK(other, sweep_solve(other, &w, NULL, PLU_NO_TRANSPOSE, &b, &y));
    expect_same_bits(&w, &x, &y, 0, w.count);
    PLU_EXPECT(result(other, "device_bytes") <= 1.1e6);
    PLU_EXPECT(result_is(s, "device", "cpu") || result(s, "device_bytes") > 1.1e6);

    set_entry(&w, 0, 1, -1, NAN);
    set_entry(&w, 1, 1, -1, 0);
    memset(y.values, 0, (size_t)(5 * plu_block_of(&y).ld) * sizeof(double));
    EXPECT_STATUS(other, sweep_factor(other, &few, NULL), PLU_ERR_ARG);
    EXPECT_STATUS(other, sweep_solve(other, &few, NULL, PLU_NO_TRANSPOSE, &few_b, &few_y), PLU_ERR_ARG);
    expect_same_bits(&w, &x, &y, 2, few.count);
    PLU_EXPECT(result(other, "analyses") == 1 && isnan(creal(vectors_at(&y, 0, 0))));
    free(b.values);
    free(x.values);
    free(y.values);
    plu_destroy(s);
    plu_destroy(other);
    sweep_free(&w);
}

static void test_subsets(const char *options) {
    sweep w = sweep_new(random_matrix(30, 3, 0, false, PLU_COMPLEX_DOUBLE), 19, 0.2);
    plu_dense b = vectors_random(30, 19, w.a.type, &seed), x = vectors_new(30, 19, w.a.type),
              y = vectors_new(30, 19, w.a.type);
    plu_solver *s = solver_new(options);
    uint8_t some[19] = {0}, rest[19];
    for (int k = 0; k < 19; k++) rest[k] = !(some[k] = k % 3 == 1 && k < 12 ? 7 : 0);
    EXPECT_OK(s, sweep_factor(s, &w, rest));
    EXPECT_FAILURE(s, sweep_solve(s, &w, NULL, PLU_NO_TRANSPOSE, &b, &x), PLU_ERR_ARG,
                   "member 1 (and 3 more are not ok): there are no factors");
    for (int k = 0; k < 19; k++) {
        w.statuses[k] = PLU_CANCELLED;
        if (rest[k]) set_entry(&w, k, 0, -1, NAN);
    }
    EXPECT_OK(s, sweep_factor(s, &w, some));
    EXPECT_OK(s, sweep_solve(s, &w, some, PLU_NO_TRANSPOSE, &b, &y));
    for (int k = 0; k < 19; k++) {
        const matrix a = sweep_member(&w, k);
        const plu_dense own_b = member_columns(&w, &b, k), own_y = member_columns(&w, &y, k);
        PLU_EXPECT(w.statuses[k] == (some[k] ? PLU_OK : PLU_CANCELLED));
        PLU_EXPECT(some[k] ? backward_error(&a, PLU_NO_TRANSPOSE, &own_b, &own_y) <= 1e-14
                           : vectors_at(&own_y, 5, 0) == 0);
    }
    EXPECT_OK(s, sweep_solve(s, &w, rest, PLU_NO_TRANSPOSE, &b, &y));
    for (int k = 0; k < 19; k++) expect_same_bits(&w, &x, &y, k, k + rest[k]);
    free(b.values);
    free(x.values);
    free(y.values);
    plu_destroy(s);
    sweep_free(&w);
}

/* One triangle with a duplicate, from 1; one b for all; X column by column; and any of the arrays on the device. */
static void test_views(plu_memory of_a, plu_memory of_b, plu_memory of_x, const char *options) {
    enum { N = 3, COUNT = 5, COLS = 34, NNZ = 6 };
    const int64_t indices[] = {1, 2, 2, 3, 3, 2, /* columns */ 1, 1, 2, 2, 3, 2};
    double complex values[COUNT][NNZ], b[COLS][N], x[COLS][COUNT][N];
    for (int k = 0; k < COUNT; k++) memcpy(values[k], (double complex[]){4, k * I, 2, 1 + I, 5 + k, 7}, sizeof *values);
    for (int p = 0; p < N * COLS; p++) b[p / N][p % N] = random_scalar(PLU_COMPLEX_DOUBLE, &seed);
    values[3][0] = 0;
    plu_solver *s = solver_new(options), *mover = solver_new("");
    plu_space *spaces[4];
    void *arrays[4];
    const void *given[] = {indices, values, b, x};
    const size_t bytes[] = {sizeof indices, sizeof values, sizeof b, sizeof x};
    memset(x, 0, sizeof x);
    for (int t = 0; t < 4; t++) {
        PLU_REQUIRE(plu_reach(&mover->common.handle, t < 2 ? of_a : t == 2 ? of_b : of_x, &spaces[t]) == PLU_OK);
        PLU_REQUIRE(plu_space_upload(spaces[t], &arrays[t], given[t], 1, bytes[t]) == PLU_OK);
    }
    const plu_sparse a = {N,
                          N,
                          NNZ,
                          arrays[0],
                          (int64_t *)arrays[0] + NNZ,
                          arrays[1],
                          PLU_TRIPLETS,
                          PLU_COMPLEX_DOUBLE,
                          PLU_HERMITIAN,
                          PLU_INT64,
                          1,
                          of_a};
    const plu_batch batch = {.count = COUNT};
    EXPECT_OK(s, plu_factor_batch(s, &batch, &a, NNZ));
    EXPECT_OK(s, plu_solve_batch(s, &batch, PLU_NO_TRANSPOSE, &(plu_dense){N, COLS, arrays[2], 0, a.type, of_b}, 0,
                                 &(plu_dense){N, COLS, arrays[3], (int64_t)N * COUNT, a.type, of_x}, N));
    PLU_REQUIRE(plu_space_copy(spaces[3], x, PLU_HOST, arrays[3], of_x, sizeof x) == PLU_OK);
    for (int j = 0; j < COLS; j++)
        for (int k = 0; k < COUNT; k++) {
            const double complex *v = values[k], *u = x[j][k];
            PLU_EXPECT(cabs(v[0] * u[0] + conj(v[1]) * u[1] - b[j][0]) + cabs(v[3] * u[1] + v[4] * u[2] - b[j][2]) +
                           cabs(v[1] * u[0] + 9 * u[1] + conj(v[3]) * u[2] - b[j][1]) <
                       1e-13);
        }
    for (int t = 0; t < 4; t++) plu_space_free(spaces[t], arrays[t]);
    plu_destroy(s);
    plu_destroy(mover);
}

static void test_least_sizes(void) {
    plu_solver *s = solver_new("");
    for (int32_t n = 0; n <= 2; n++)
        for (int count = 1; count <= 9; count += 8) {
            sweep w = sweep_new(random_matrix(n, 0, n, false, PLU_DOUBLE), count, 0.5);
            EXPECT_OK(s, sweep_factor(s, &w, NULL));
            expect_like_single_solves(s, &w, PLU_NO_TRANSPOSE, 1, "tiny");
            expect_like_single_solves(s, &w, PLU_NO_TRANSPOSE, 0, "no columns");
            if (n < 2) expect_inertia(s, &w);
            w.count = 0;
            EXPECT_OK(s, sweep_factor(s, &w, NULL));
            EXPECT_OK(s,
                      plu_solve_batch(s, &(plu_batch){0}, 0, &(plu_dense){.rows = n}, 0, &(plu_dense){.rows = n}, 0));
            sweep_free(&w);
        }
    sweep w = sweep_new(matrix_new(4, PLU_DOUBLE), 3, 0);
    EXPECT_STATUS(s, sweep_factor(s, &w, NULL), PLU_SINGULAR);
    expect_like_single_solves(s, &w, PLU_NO_TRANSPOSE, 1, "no entries");
    sweep_free(&w);
    plu_destroy(s);
}

/* These are too large for lanes. Each keeps its solver, and so its analysis. */
static void test_large_members(void) {
    sweep w = sweep_new(matrix_of_gallery(strcmp(test_device, "gpu") == 0 ? "cd3d_32" : "cd3d_24", PLU_DOUBLE), 2, 0.1);
    plu_solver *s = solver_new("");
    for (int round = 0; round < 2; round++) {
        EXPECT_OK(s, sweep_factor(s, &w, NULL));
        PLU_EXPECT(result(s, "refactorizations") == 2 && result(s, "analyses") == 1);
        expect_like_single_solves(s, &w, PLU_NO_TRANSPOSE, 1, "large");
        set_entry(&w, 1, 5, 5, 99);
    }
    if (result_is(s, "device", "gpu")) { /* with room for one, they take turns */
        const double limit = 0.75 * result(s, "device_bytes");
        char option[64];
        (void)snprintf(option, sizeof option, "device_memory_limit=%.0f", limit);
        plu_destroy(s);
        s = solver_new(option);
        EXPECT_OK(s, sweep_factor(s, &w, NULL));
        expect_like_single_solves(s, &w, PLU_NO_TRANSPOSE, 1, "large, in turn");
        PLU_EXPECT(result(s, "device_bytes") <= limit && result(s, "refactorizations") == 4);
    }
    plu_destroy(s);
    sweep_free(&w);
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    test_small |= argc > 2; /* for NVIDIA's checkers */
    for (plu_type type = PLU_DOUBLE; type <= PLU_COMPLEX_FLOAT; type++) {
        for (narrowing = 0; narrowing <= (strcmp(test_device, "cpu") == 0 ? 2 : 0); narrowing++) test_families(type);
        test_bad_members(type);
    }
    test_unlike_members(PLU_DOUBLE);
    test_unlike_members(PLU_COMPLEX_DOUBLE);
    test_sparse_solutions();
    test_unchecked();
    test_odd_reference();
    test_misleading_members();
    test_bits();
    test_subsets("");
    test_subsets("device_memory_limit=1.13e6");
    for (unsigned on = 0; on < (strcmp(test_device, "gpu") == 0 ? 16 : 1); on++)
        test_views(on & 1, on >> 1 & 1, on >> 2 & 1, on & 8 ? "device=cpu" : "");
    test_least_sizes();
    if (!test_small) test_large_members();
    return plu_test_finish();
}
