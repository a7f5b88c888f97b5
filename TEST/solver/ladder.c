/* ladder.c: each step of the accuracy ladder is taken when it is needed, only then, and is kept. */
#include "solver/problem.h"

static bool untroubled(plu_solver *s) {
    return result(s, "refactorizations") + result(s, "refinement_steps") + result(s, "gmres_steps") == 0;
}

static void test_well_behaved(void) {
    matrix a = matrix_of_gallery(test_small ? "cd3d_5" : "cd3d_14", PLU_DOUBLE);
    plu_solver *s = solver_new("");
    for (int k = 0; k < 2; k++) expect_solved(s, &a, PLU_OK);
    PLU_EXPECT(untroubled(s) && result_is(s, "pivoting", "plain") && result_is(s, "device", test_device));
    PLU_EXPECT(result(s, "analyses") == 1 && result(s, "factorizations") == 2 && result(s, "backward_error") > 0);
    PLU_EXPECT(result(s, "factor_bytes") == 8 * result(s, "factor_nnz") && result(s, "factor_nnz") > (double)a.nnz);
    solver_set(s, "check=off");
    expect_solved(s, &a, PLU_OK);
    PLU_EXPECT(isnan(result(s, "backward_error")) && result(s, "analyses") == 1);
    plu_destroy(s);
    matrix_free(&a);
}

static void test_saddle_point(void) {
    matrix a = matrix_of_gallery(test_small ? "stokes2d_8" : "stokes2d_60", PLU_DOUBLE);
    plu_sparse pattern = matrix_view(&a);
    plu_solver *s = solver_new("");
    pattern.values = NULL;
    EXPECT_OK(s, plu_analyze(s, &pattern));
    EXPECT_FAILURE(s, plu_factor(s, &pattern), PLU_ERR_ARG, "no values");
    expect_solved(s, &a, PLU_OK);
    PLU_EXPECT(result_is(s, "pivoting", "postponed") && result(s, "replaced_pivots") == 0);
    PLU_EXPECT(result(s, "factorizations") == 1);
    double entries = result(s, "factor_nnz");
    solver_set(s, "matching=on");
    expect_solved(s, &a, PLU_OK);
    PLU_EXPECT(result_is(s, "pivoting", "matched") && (test_small || result(s, "factor_nnz") > entries));
    plu_destroy(s);
    matrix_free(&a);
}

/* A cycle, with its large entries `shift` places right of the diagonal and zeros stored at the other distances. */
static matrix cycle(int32_t n, int32_t shift) {
    matrix a = matrix_new(n, PLU_DOUBLE);
    for (int32_t i = 0; i < n; i++)
        for (int32_t k = 0; k < 3; k++) matrix_add(&a, i, (i + 41 * k) % n, k == shift ? 1 + i % 3 : 0);
    return a;
}

static void test_changing_values(void) {
    static const char *const strategies[] = {"plain", "matched", "matched"};
    plu_solver *s = solver_new("factorization=lu ordering=natural");
    for (int32_t shift = 0; shift < 3; shift++) {
        matrix a = cycle(150, shift);
        expect_solved(s, &a, PLU_OK);
        PLU_EXPECT(result_is(s, "pivoting", strategies[shift]) && result(s, "refactorizations") == (shift > 0));
        expect_solved(s, &a, PLU_OK);
        PLU_EXPECT(untroubled(s) && result(s, "analyses") == 1);
        matrix_free(&a);
    }
    plu_destroy(s);
}

/* The scales that match the first values grow along the chain, and make the second values look singular. */
static void test_stale_scales(void) {
    static const double bands[2][3] = {{0, 1, 1000}, {1, 4, 1}};
    plu_solver *s = solver_new("matching=on");
    for (int k = 0; k < 2; k++) {
        matrix a = matrix_new(12, PLU_DOUBLE);
        for (int32_t i = 0; i < a.n; i++)
            for (int32_t j = PLU_MAX(i - 1, 0); j < PLU_MIN(i + 2, a.n); j++) matrix_add(&a, i, j, bands[k][j - i + 1]);
        expect_solved(s, &a, PLU_OK);
        matrix_free(&a);
    }
    plu_destroy(s);
}

/* Wilkinson's matrix is well conditioned, but partial pivoting doubles its last column at every step. */
static void test_growth(plu_type type) {
    matrix a = matrix_new(plu_is_single(type) ? 70 : 130, type);
    for (int32_t i = 0; i < a.n; i++) {
        for (int32_t j = 0; j < i; j++) matrix_add(&a, i, j, -1);
        matrix_add(&a, i, i, 1);
        if (i < a.n - 1) matrix_add(&a, i, a.n - 1, 1);
    }
    plu_solver *s = solver_new("ordering=natural");
    expect_solved(s, &a, PLU_OK);
    PLU_EXPECT(result_is(s, "pivoting", "searched"));
    plu_destroy(s);
    matrix_free(&a);
}

static void test_restricted_ladders(void) {
    uint64_t seed = 4;
    matrix a = cycle(150, 1);
    plu_dense b = vectors_random(a.n, 1, a.type, &seed), x = vectors_new(a.n, 1, a.type);
    double mantissa[2];
    int64_t exponent = 0;
    plu_solver *s = solver_new("ordering=natural matching=off");
    expect_solved(s, &a, PLU_OK);
    PLU_EXPECT(result_is(s, "pivoting", "searched") && result(s, "refactorizations") == 1);
    solver_set(s, "pivoting=static max_refinement_steps=0 max_gmres_steps=0");
    EXPECT_OK(s, solver_factor(s, &a));
    EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &x), PLU_INACCURATE, "above the tolerance");
    EXPECT_FAILURE(s, plu_determinant(s, mantissa, &exponent), PLU_INACCURATE, "pivoting");
    plu_destroy(s);
    free(b.values), free(x.values);
    matrix_free(&a);
}

/* Blocks (0 1; 1 d) without interchanges: each has a replaced pivot, so the factors are a few digits off. */
static matrix weak_blocks(void) {
    matrix a = matrix_new(6, PLU_DOUBLE);
    for (int32_t i = 0; i < a.n; i += 2) {
        matrix_add(&a, i, i + 1, 1), matrix_add(&a, i + 1, i, 1), matrix_add(&a, i + 1, i + 1, 1e-4 * (i + 1));
        if (i > 0) matrix_add(&a, i - 1, i + 1, 1e-3);
    }
    return a;
}

static void test_repair_steps(void) {
    uint64_t seed = 6;
    matrix a = weak_blocks();
    plu_dense b = vectors_random(a.n, 1, a.type, &seed), x = vectors_new(a.n, 1, a.type);
    plu_solver *s = solver_new("ordering=natural pivoting=symmetric check=report");
    EXPECT_OK(s, solver_factor(s, &a));
    EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &x), PLU_INACCURATE, "check=on");
    PLU_EXPECT(untroubled(s) && result(s, "interchanged_pivots") == 0);
    PLU_EXPECT(fabs(result(s, "backward_error") / backward_error(&a, PLU_NO_TRANSPOSE, &b, &x) - 1) < 0.01);
    solver_set(s, "check=on");
    expect_solved(s, &a, PLU_OK);
    PLU_EXPECT(result(s, "refinement_steps") > 0 && result(s, "gmres_steps") == 0);
    solver_set(s, "max_refinement_steps=0");
    expect_solved(s, &a, PLU_OK);
    PLU_EXPECT(result(s, "refinement_steps") == 0 && result(s, "gmres_steps") > 0);
    plu_destroy(s);
    free(b.values), free(x.values);
    matrix_free(&a);
}

/* One more unknown, in units that make it 1e30, must not excuse the errors of the others. */
static void test_huge_unknown(void) {
    uint64_t seed = 6;
    matrix a = weak_blocks();
    int32_t last = a.n++;
    matrix_add(&a, last, 0, 1), matrix_add(&a, last, last, 1e-30);
    plu_dense b = vectors_random(a.n, 1, a.type, &seed), x = vectors_new(a.n, 1, a.type);
    plu_solver *s = solver_new("ordering=natural pivoting=symmetric check=report");
    EXPECT_OK(s, solver_factor(s, &a));
    EXPECT_STATUS(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &x), PLU_INACCURATE);
    solver_set(s, "check=on max_refinement_steps=0");
    EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &x));
    PLU_EXPECT(cabs(vectors_at(&x, 1, 0) / vectors_at(&b, 0, 0) - 1) < 1e-13);
    plu_destroy(s);
    free(b.values), free(x.values);
    matrix_free(&a);
}

static void test_unreachable_tolerance(void) {
    uint64_t seed = 8;
    matrix a = matrix_of_gallery("cd2d_9", PLU_DOUBLE);
    plu_dense b = vectors_random(a.n, 2, a.type, &seed), x = vectors_new(a.n, 2, a.type);
    plu_solver *s = solver_new("tolerance=1e-19 max_gmres_steps=4");
    EXPECT_OK(s, solver_factor(s, &a));
    EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &x), PLU_INACCURATE, "1.0e-19");
    PLU_EXPECT(result_is(s, "pivoting", "searched") && backward_error(&a, PLU_NO_TRANSPOSE, &b, &x) < 3e-16);
    plu_destroy(s);
    free(b.values), free(x.values);
    matrix_free(&a);
}

static void test_mixed_precision(void) {
    uint64_t seed = 1;
    matrix easy = matrix_of_gallery(test_small ? "helm3d_4" : "helm3d_10", PLU_COMPLEX_DOUBLE);
    matrix hard = matrix_neumann(2, 9, PLU_DOUBLE, &seed);
    plu_value_put(hard.values, hard.type, hard.nnz - 1, matrix_value(&hard, hard.nnz - 1) + 1e-10);
    plu_solver *s = solver_new("precision=mixed");
    expect_solved(s, &easy, PLU_OK);
    PLU_EXPECT(result_is(s, "precision", "mixed") && result(s, "factor_bytes") == 8 * result(s, "factor_nnz"));
    PLU_EXPECT(result(s, "refinement_steps") > 0);
    for (int k = 0; k < 2; k++) {
        expect_solved(s, &hard, PLU_OK);
        PLU_EXPECT(result_is(s, "precision", "double") && result(s, "refactorizations") == (k == 0));
    }
    plu_destroy(s);
    matrix_free(&easy);
    matrix_free(&hard);
}

/* The eigenvalues of the five-point Laplacian are known, and so is how many lie below a shift. */
static void test_inertia(void) {
    const int32_t side = 11;
    const double shift = 2.3, angle = acos(-1) / (side + 1);
    matrix a = matrix_new(side * side, PLU_DOUBLE);
    int below = 0;
    for (int32_t i = 0; i < a.n; i++) {
        int32_t x = i / side, y = i % side;
        below += 4 - 2 * cos((x + 1) * angle) - 2 * cos((y + 1) * angle) < shift;
        matrix_add(&a, i, i, 4 - shift);
        if (x > 0) matrix_add(&a, i, i - side, -1), matrix_add(&a, i - side, i, -1);
        if (y > 0) matrix_add(&a, i, i - 1, -1), matrix_add(&a, i - 1, i, -1);
    }
    plu_dense pivots = vectors_new(a.n, 1, a.type);
    plu_solver *s = solver_new("pivoting=symmetric");
    expect_solved(s, &a, PLU_OK);
    EXPECT_OK(s, plu_get_pivots(s, &pivots));
    for (int32_t i = 0; i < a.n; i++) below -= creal(vectors_at(&pivots, i, 0)) < 0;
    PLU_EXPECT(below == 0);
    plu_destroy(s);
    free(pivots.values);
    matrix_free(&a);
}

static void test_huge_determinant(void) {
    matrix a = matrix_new(400, PLU_DOUBLE);
    double mantissa[2] = {0};
    int64_t exponent = 0;
    for (int32_t i = 0; i < a.n; i++) matrix_add(&a, i, i, i ? 1e250 : -2.5);
    plu_solver *s = solver_new("");
    EXPECT_OK(s, solver_factor(s, &a));
    EXPECT_OK(s, plu_determinant(s, mantissa, &exponent));
    PLU_EXPECT(fabs(mantissa[0] + 2.5) < 1e-12 && mantissa[1] == 0 && exponent == 399 * 250);
    plu_destroy(s);
    matrix_free(&a);
}

typedef struct {
    int calls, cancel_at, phases;
} listener;

static int listen_to(void *user, const char *phase, double share) {
    listener *l = user;
    l->phases |= strcmp(phase, "analyze") == 0  ? 1
                 : strcmp(phase, "factor") == 0 ? 2
                 : strcmp(phase, "solve") == 0  ? 4
                                                : 8;
    PLU_EXPECT(share >= 0 && share <= 1);
    return l->calls++ == l->cancel_at;
}

static void test_cancelling(void) {
    matrix a = matrix_of_gallery("cd2d_7", PLU_DOUBLE);
    plu_dense b = vectors_new(a.n, 40, a.type);
    for (int k = 0;; k++) {
        listener l = {.cancel_at = k};
        plu_solver *s = solver_new("");
        EXPECT_OK(s, plu_set_progress(s, listen_to, &l));
        plu_status status = solver_factor(s, &a);
        if (status == PLU_OK) status = plu_solve(s, PLU_NO_TRANSPOSE, &b, &b);
        bool cancelled = l.calls > k;
        PLU_EXPECT(cancelled ? status == PLU_CANCELLED && l.calls == k + 1 : status == PLU_OK && l.phases == 7);
        EXPECT_OK(s, plu_set_progress(s, NULL, NULL));
        expect_solved(s, &a, PLU_OK);
        plu_destroy(s);
        if (!cancelled) break;
    }
    free(b.values);
    matrix_free(&a);
}

static void test_same_bits(const char *name, const char *options) {
    uint64_t seed = 12;
    matrix a = matrix_of_gallery(name, PLU_DOUBLE);
    plu_dense b = vectors_random(a.n, 3, a.type, &seed), first = vectors_new(a.n, 3, a.type),
              x = vectors_new(a.n, 3, a.type);
    for (int run = 0; run < (test_small ? 2 : 3); run++) {
        plu_solver *s = solver_new(options);
        EXPECT_OK(s, plu_set(s, "threads", (const char *[]){"1", "2", "5"}[run]));
        EXPECT_OK(s, solver_factor(s, &a));
        EXPECT_OK(s, plu_solve(s, PLU_TRANSPOSE, &b, run ? &x : &first));
        PLU_EXPECT_THAT(run == 0 || vectors_identical(&x, &first), "%s, %s: other bits", name, options);
        plu_destroy(s);
    }
    free(b.values), free(first.values), free(x.values);
    matrix_free(&a);
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    test_well_behaved();
    test_saddle_point();
    test_changing_values();
    test_stale_scales();
    test_growth(PLU_COMPLEX_FLOAT);
    if (!test_small) test_growth(PLU_DOUBLE);
    test_restricted_ladders();
    test_repair_steps();
    test_huge_unknown();
    test_unreachable_tolerance();
    test_mixed_precision();
    test_inertia();
    test_huge_determinant();
    test_cancelling();
    test_same_bits(test_small ? "cd3d_5" : "cd3d_20", "");
    test_same_bits(test_small ? "stokes2d_6" : "stokes2d_84", "precision=mixed max_refinement_steps=1");
    test_same_bits(test_small ? "stokes2d_6" : "stokes2d_40", "pivoting=search");
    return plu_test_finish();
}
