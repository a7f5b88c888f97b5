/* symmetric_results.c: what only one process offers of symmetric factors: L and U, Schur complements, the same bits at
 * any thread count, and on the GPU the paths that large systems take. */
#include "solver/handle.h"
#include "solver/local.h"
#include "solver/models.h"
#include "solver/symmetric_models.h"

#include <stdio.h>

#ifdef PLU_TEST_CUDA
#include "gpu/state.h"
#endif

/* y = T x for a triangle of plu_factors, whose indices have to ascend from the diagonal. */
static double complex *triangle_times(const plu_sparse *t, const double complex *x) {
    const bool by_rows = t->format == PLU_CSR;
    const int64_t *start = by_rows ? t->row : t->col, *index = by_rows ? t->col : t->row;
    double complex *y = test_array(t->rows, sizeof *y);
    for (int64_t line = 0; line < t->rows; line++) {
        for (int64_t k = start[line]; k < start[line + 1]; k++) {
            PLU_REQUIRE(k == start[line] ? index[k] == line : index[k] > index[k - 1]);
            y[by_rows ? line : index[k]] += plu_value_at(t->values, t->type, k) * x[by_rows ? index[k] : line];
        }
        PLU_EXPECT(by_rows || plu_value_at(t->values, t->type, start[line]) == 1);
    }
    return y;
}

static void expect_pivots_of(plu_solver *s, const plu_factors *f) {
    const int64_t n = f->u.rows;
    int64_t *orders = test_array(2 * n, sizeof *orders), wrong = 0;
    plu_dense pivots = vectors_new(n, 1, f->u.type);
    EXPECT_OK(s, plu_get_pivots(s, &pivots));
    EXPECT_OK(s, plu_get_orders(s, orders, orders + n));
    for (int64_t k = 0; k < n; k++) {
        double complex u = plu_value_at(f->u.values, f->u.type, ((const int64_t *)f->u.row)[k]);
        wrong += orders[k] != f->row_order[k] || orders[n + k] != f->col_order[k] ||
                 cabs(vectors_at(&pivots, k, 0) * f->row_scale[orders[k]] * f->col_scale[orders[n + k]] - u) >
                     1e-14 * cabs(u);
    }
    PLU_EXPECT(wrong == 0);
    free(orders);
    free(pivots.values);
}

static void check_export(const matrix *a, const char *options) {
    uint64_t seed = 6;
    const plu_factors *f = NULL;
    plu_solver *s = solver_new(options);
    EXPECT_OK(s, solver_factor(s, a));
    PLU_REQUIRE(plu_get_factors(s, &f) == PLU_OK);
    PLU_EXPECT(result_is(s, "factorization", "ldlt") && s->ladder.pivots.pairs > 0);
    plu_dense x = vectors_random(a->n, 1, a->type, &seed), b = vectors_new(a->n, 1, a->type);
    double complex *permuted = test_array(a->n, sizeof *permuted);
    for (int32_t k = 0; k < a->n; k++) permuted[k] = vectors_at(&x, f->col_order[k], 0) / f->col_scale[f->col_order[k]];
    double complex *half = triangle_times(&f->u, permuted), *whole = triangle_times(&f->l, half);
    for (int32_t k = 0; k < a->n; k++) vectors_put(&b, f->row_order[k], 0, whole[k] / f->row_scale[f->row_order[k]]);
    double error = normwise_error(a, PLU_NO_TRANSPOSE, &b, &x);
    PLU_EXPECT_THAT(error < 1e-11, "%s: L U is off by %g", options, error);
    expect_pivots_of(s, f);
    void *arrays[] = {x.values, b.values, permuted, half, whole};
    for (int k = 0; k < 5; k++) free(arrays[k]);
    plu_destroy(s);
}

/* The complement, and the forward half of a solve with each op. */
static plu_dense schur_of(const matrix *a, int32_t count, const char *options, const char *factorization) {
    uint64_t seed = 7;
    int32_t *border = test_array(count, sizeof *border);
    for (int32_t k = 0; k < count; k++) border[k] = a->n - 1 - 2 * k;
    plu_dense all = vectors_new(count, count + 3, a->type), b = vectors_random(a->n, 1, a->type, &seed), part = all;
    plu_solver *s = solver_new(options);
    EXPECT_OK(s, plu_set_schur(s, count, border, PLU_INT32, 0));
    EXPECT_OK(s, solver_factor(s, a));
    part.cols = count;
    EXPECT_OK(s, plu_schur(s, &part));
    part.cols = 1;
    for (int op = 0; op < 3; op++) {
        part.values = (char *)all.values + (size_t)((count + op) * count) * plu_type_size(a->type);
        EXPECT_OK(s, plu_schur_forward(s, (plu_transpose)op, &b, &part));
    }
    PLU_EXPECT(result_is(s, "factorization", factorization));
    plu_destroy(s);
    free(border);
    free(b.values);
    return all;
}

static void check_schur(const matrix *a, const char *options) {
    plu_dense ours = schur_of(a, 40, options, "ldlt"), theirs = schur_of(a, 40, "factorization=lu device=cpu", "lu");
    PLU_EXPECT_THAT(vectors_distance(&ours, &theirs) < 1e-9, "%s: %g", options, vectors_distance(&ours, &theirs));
    free(ours.values);
    free(theirs.values);
}

/* Applies the factors once, so that nothing hides a fault. */
static plu_dense unchecked_solution(plu_solver *s, const matrix *a) {
    uint64_t seed = 8;
    plu_dense b = vectors_random(a->n, 3, a->type, &seed), x = vectors_new(a->n, 3, a->type);
    for (int turn = 0; turn < 2; turn++) EXPECT_OK(s, solver_factor(s, a)); /* the GPU replays its graph */
    solver_set(s, "check=off");
    EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &x));
    double error = normwise_error(a, PLU_NO_TRANSPOSE, &b, &x);
    PLU_EXPECT_THAT(error < 3000 * plu_epsilon(a->type) && !result_is(s, "factorization", "lu"), "n = %d: %g", a->n,
                    error);
    free(b.values);
    return x;
}

static void check_same_bits(const matrix *a) {
    plu_solver *one = solver_new("pivoting=search threads=1"), *five = solver_new("pivoting=search threads=5");
    plu_dense x = unchecked_solution(one, a), y = unchecked_solution(five, a);
    PLU_EXPECT(vectors_identical(&x, &y));
    free(x.values);
    free(y.values);
    plu_destroy(one);
    plu_destroy(five);
}

/* G G^T, whose last window has small pivots before a large one, which Bunch and Kaufman would take first. The border
 * leaves an odd count of pivots in columns of even length, so the GPU's aligned copies take along one more row. */
static void check_definite_pivots_stand(void) {
    enum { N = 100, BORDER = 5, STRONG = 64 };
    uint64_t seed = 10;
    double g[N][N];
    matrix a = matrix_new(N, PLU_DOUBLE);
    for (int32_t i = 0; i < N; i++) {
        for (int32_t k = 0; k <= i; k++)
            g[i][k] = (plu_test_uniform(&seed) + 8 * (k == i)) * (k < STRONG || i == N - BORDER - 1 ? 1 : 1e-3);
        for (int32_t j = 0; j <= i; j++) {
            double sum = 0;
            for (int32_t k = 0; k <= j; k++) sum += g[i][k] * g[j][k];
            matrix_add_pair(&a, PLU_HERMITIAN, i, j, sum);
        }
    }
    plu_solver *s = solver_new("ordering=natural");
    EXPECT_OK(s, plu_set_schur(s, BORDER, (int32_t[]){95, 96, 97, 98, 99}, PLU_INT32, 0));
    EXPECT_OK(s, solver_factor(s, &a));
    PLU_EXPECT(result_is(s, "factorization", "cholesky") && result(s, "interchanged_pivots") == 0);
    plu_destroy(s);
    matrix_free(&a);
}

#ifdef PLU_TEST_CUDA
static double large_entry(int32_t i, int32_t j) {
    const int32_t place = j % PLU_WINDOW;
    return place % 3 == 2 ? (i == j ? -40 : 0) : place % 3 == 0 && i == j + 1 ? 40 : 0;
}

/* Cliques that share some unknowns. In their own order each is a front, and the first has two steps of stairs.
 * Nearly two of every three unknowns make a 2 x 2 pivot, and one pair of each window lies across its middle. */
static matrix joined_cliques(plu_type type) {
    uint64_t seed = 9;
    const int32_t sizes[] = {270, 20, 140, 40}, shared = 150, n = 470 + shared;
    matrix a = matrix_new(n, type);
    for (int32_t clique = 0, first = 0; clique < 4; first += sizes[clique++]) {
        for (int32_t j = first; j < first + sizes[clique]; j++) {
            for (int32_t i = j; i < first + sizes[clique]; i++)
                matrix_add_pair(&a, PLU_HERMITIAN, i, j,
                                random_scalar(type, &seed) + large_entry(i - first, j - first));
            for (int32_t i = n - shared + clique; i < n; i += 2)
                matrix_add_pair(&a, PLU_HERMITIAN, i, j, random_scalar(type, &seed));
        }
    }
    for (int32_t i = n - shared; i < n; i++) matrix_add(&a, i, i, 40);
    return a;
}

static void check_gpu_paths(plu_type type) {
    matrix a = joined_cliques(type);
    plu_solver *s = solver_new("ordering=natural pivoting=symmetric");
    plu_dense x = unchecked_solution(s, &a);
    PLU_EXPECT(s->ladder.pivots.pairs >= 80);
    free(x.values);
    plu_destroy(s);
    matrix_free(&a);
}

/* An indefinite plane grid, whose tiny fronts are fused as those of a large one are. */
static void check_fused(plu_type type) {
    matrix a = matrix_grid((int32_t[]){24, 24, 1}, 3.1, type);
    plu_solver *s = solver_new("");
    plu_space *gpu = NULL;
    PLU_REQUIRE(plu_reach(&s->common.handle, PLU_DEVICE, &gpu) == PLU_OK);
    plu_device_of(gpu)->tuning.fused_subtrees = 4;
    plu_dense x = unchecked_solution(s, &a);
    const plu_gpu_state *g = plu_local_of(s->engine)->factors;
    PLU_EXPECT(g->steps.at[0].kind == PLU_STEP_FUSED);
    free(x.values);
    plu_destroy(s);
    matrix_free(&a);
}

/* The limit leaves no room for the factors. */
static void check_paging(void) {
    matrix a = matrix_grid(test_small ? (int32_t[]){19, 19, 19} : (int32_t[]){24, 24, 24}, 5.9, PLU_DOUBLE);
    plu_solver *resident = solver_new(""), *paged = solver_new("");
    plu_dense x = unchecked_solution(resident, &a);
    for (int part = 19; part > 0; part--) { /* a looser limit only makes the arena smaller */
        char limit[64];
        (void)snprintf(limit, sizeof limit, "device_memory_limit=%.0f", result(resident, "device_bytes") * part / 20);
        solver_set(paged, limit);
        if (solver_factor(paged, &a) == PLU_OK && plu_is_paged(plu_local_of(paged->engine)->factors)) break;
    }
    plu_dense y = unchecked_solution(paged, &a);
    PLU_EXPECT(plu_local_of(paged->engine)->factors && plu_is_paged(plu_local_of(paged->engine)->factors));
    free(x.values);
    free(y.values);
    plu_destroy(resident);
    plu_destroy(paged);
    matrix_free(&a);
}
#endif

int main(int argc, char **argv) {
    uint64_t seed = 1;
    test_start(argc, argv);
    for (int k = 0; k < 3; k++) {
        const random_shape shape = {test_small ? 170 : 600, 6, 0, 0.6};
        matrix a =
            matrix_symmetric(shape, k == 2 ? PLU_SYMMETRIC : PLU_HERMITIAN, k ? PLU_COMPLEX_DOUBLE : PLU_DOUBLE, &seed);
        for (int searched = 0; searched < 2; searched++) {
            check_export(&a, searched ? "pivoting=search" : "");
            check_schur(&a, searched ? "pivoting=search" : "");
        }
        check_same_bits(&a);
        matrix_free(&a);
    }
    check_definite_pivots_stand();
#ifdef PLU_TEST_CUDA
    if (strcmp(test_device, "gpu") == 0) {
        for (plu_type type = PLU_DOUBLE; type <= (test_small ? PLU_DOUBLE : PLU_COMPLEX_FLOAT); type++)
            check_gpu_paths(type);
        for (plu_type type = PLU_DOUBLE; type <= PLU_COMPLEX_FLOAT; type++) check_fused(type);
        check_paging();
    }
#endif
    return plu_test_finish();
}
