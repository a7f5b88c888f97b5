/* memory.c: every allocation may fail, nothing leaks, and repeated work allocates nothing. */
#include "solver/engine.h"
#include "solver/models.h"
#include "support/heap.h"

/* Between them, these reach all that allocates. */
typedef enum { REGULAR, SEARCHED, SINGULAR, BORDERED, SIMPLICIAL, PEELED, SCENARIOS } scenario;

typedef struct {
    scenario kind;
    matrix a;
    plu_dense b, x, null;
} job;

static job job_new(scenario kind) {
    uint64_t seed = 1;
    job j = {.kind = kind};
    j.a = kind == SINGULAR ? matrix_neumann(2, 3, PLU_DOUBLE, &seed)
          : kind == PEELED ? matrix_grid((int32_t[]){4, 4, 1}, 4, PLU_DOUBLE)
                           : matrix_of_gallery("stokes2d_3", PLU_DOUBLE);
    for (int64_t k = 0; k < j.a.nnz && kind >= SIMPLICIAL; k++)
        if (j.a.row[k] == 0 && j.a.col[k] != 0) ((double *)j.a.values)[k] *= kind == PEELED ? 0 : 2;
    j.x = vectors_random(j.a.n, 2, j.a.type, &seed);
    j.b = vectors_product(&j.a, PLU_TRANSPOSE, &j.x);
    j.null = vectors_constant(j.a.n, 1, j.a.type);
    return j;
}

static void job_free(job *j) {
    matrix_free(&j->a);
    free(j->b.values), free(j->x.values), free(j->null.values);
}

static plu_status fails(plu_status status) { return status > PLU_INACCURATE ? status : PLU_OK; }

static plu_status run_bordered(plu_solver *s, const job *j) {
    const plu_dense small = {.rows = 2, .cols = 2, .values = (double[4]){0}};
    PLU_CHECK(plu_set_schur(s, 2, (int32_t[]){j->a.n - 1, 0}, PLU_INT32, 0));
    PLU_CHECK(solver_factor(s, &j->a));
    PLU_CHECK(plu_schur(s, &small));
    PLU_CHECK(plu_schur_forward(s, PLU_TRANSPOSE, &j->b, &small));
    return plu_schur_backward(s, PLU_NO_TRANSPOSE, &j->b, &small, &j->x);
}

static plu_status run_singular(plu_solver *s, const job *j) {
    PLU_CHECK(plu_set(s, "tolerance", "0"));
    PLU_CHECK(plu_set(s, "pivoting", "symmetric"));
    PLU_CHECK(plu_set(s, "max_gmres_steps", "1"));
    PLU_CHECK(plu_set_null_space(s, NULL, NULL));
    PLU_CHECK(solver_factor(s, &j->a));
    PLU_CHECK(fails(plu_solve(s, PLU_TRANSPOSE, &j->b, &j->x)));
    PLU_CHECK(plu_set_null_space(s, &j->null, &j->null));
    return fails(plu_solve(s, PLU_TRANSPOSE, &j->b, &j->x));
}

static plu_status run_regular(plu_solver *s, const job *j) {
    const plu_factors *factors = NULL;
    double figures[2];
    int64_t exponent = 0;
    PLU_CHECK(plu_set(s, "precision", "mixed"));
    PLU_CHECK(plu_set_coordinates(s, &j->b));
    PLU_CHECK(solver_factor(s, &j->a));
    PLU_CHECK(plu_solve(s, PLU_TRANSPOSE, &j->b, &j->x));
    PLU_CHECK(plu_determinant(s, figures, &exponent));
    PLU_CHECK(plu_condition(s, figures));
    PLU_CHECK(plu_forward_error(s, PLU_TRANSPOSE, &j->b, &j->x, figures));
    return plu_get_factors(s, &factors);
}

static plu_status run_searched(plu_solver *s, const job *j) {
    PLU_CHECK(plu_set(s, "tolerance", "0"));
    PLU_CHECK(plu_set(s, "max_gmres_steps", "1"));
    PLU_CHECK(solver_factor(s, &j->a));
    PLU_CHECK(fails(plu_solve(s, PLU_TRANSPOSE, &j->b, &j->x)));
    PLU_EXPECT(result_is(s, "pivoting", "searched"));
    return PLU_OK;
}

static plu_status run_plain(plu_solver *s, const job *j) {
    double share = 0;
    PLU_CHECK(solver_factor(s, &j->a));
    PLU_CHECK(plu_solve(s, PLU_TRANSPOSE, &j->b, &j->x));
    PLU_EXPECT(j->kind != PEELED || result_is(s, "factorization", "cholesky"));
    return plu_get_density(s, 1, &share);
}

static plu_status run(plu_solver *s, const job *j) {
    static plu_status (*const runs[])(plu_solver *, const job *) = {run_regular,  run_searched, run_singular,
                                                                    run_bordered, run_plain,    run_plain};
    PLU_CHECK(plu_set(s, "device", test_device));
    PLU_CHECK(runs[j->kind](s, j));
    if (j->kind != BORDERED) PLU_EXPECT(backward_error(&j->a, PLU_TRANSPOSE, &j->b, &j->x) < 1e-14);
    return PLU_OK;
}

/* After the failure the same handle has to do the whole job. A GPU's handles are slow to make, so it skips requests. */
static void test_each_failure(scenario kind) {
    job j = job_new(kind);
    long stride = test_small ? 29 : strcmp(test_device, "gpu") == 0 ? 7 : 1;
    for (long k = kind % stride;; k += stride) {
        plu_test_heap counts = {.fail_at = k};
        const plu_heap heap = plu_test_heap_of(&counts);
        plu_solver *s = NULL;
        plu_status status = plu_create_with(&heap, plu_local_engine, NULL, &s);
        if (status == PLU_OK) status = run(s, &j);
        PLU_EXPECT_THAT(status == (counts.failed ? PLU_ERR_NOMEM : PLU_OK), "scenario %d, request %ld: %s: %s", kind, k,
                        plu_status_name(status), plu_message(s));
        if (counts.failed) PLU_EXPECT(strstr(plu_message(s), "memory") != NULL);
        if (counts.failed && s) EXPECT_OK(s, run(s, &j));
        plu_destroy(s);
        PLU_EXPECT_THAT(counts.live == 0, "scenario %d, request %ld: a leak", kind, k);
        if (!counts.failed) break;
    }
    job_free(&j);
}

static void test_repeats_allocate_nothing(const char *options) {
    plu_test_heap counts = {.fail_at = -1};
    const plu_heap heap = plu_test_heap_of(&counts);
    plu_solver *s = NULL;
    job j = job_new(REGULAR);
    long requests = 0;
    PLU_REQUIRE(plu_create_with(&heap, plu_local_engine, NULL, &s) == PLU_OK &&
                plu_set(s, "device", test_device) == PLU_OK);
    solver_set(s, options);
    for (int round = 0; round < 3; round++) {
        EXPECT_OK(s, solver_factor(s, &j.a));
        EXPECT_OK(s, plu_solve(s, PLU_TRANSPOSE, &j.b, &j.x));
        EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &j.b, &j.x));
        PLU_EXPECT_THAT(round == 0 || counts.requests == requests, "\"%s\" allocates again", options);
        requests = counts.requests;
    }
    plu_destroy(s);
    job_free(&j);
}

static void test_many_lives(void) {
    plu_test_heap counts = {.fail_at = -1};
    const plu_heap heap = plu_test_heap_of(&counts);
    matrix a = matrix_of_gallery("cd2d_4", PLU_DOUBLE);
    for (int k = 0; k < (test_small ? 10 : 1000); k++) {
        plu_solver *s = NULL;
        PLU_REQUIRE(plu_create_with(&heap, plu_local_engine, NULL, &s) == PLU_OK &&
                    plu_set(s, "device", test_device) == PLU_OK);
        expect_solved(s, &a, PLU_OK);
        plu_destroy(s);
        PLU_EXPECT(counts.live == 0);
    }
    matrix_free(&a);
}

/* In the natural order an arrow of this order fills 8 TB. */
static void test_factors_that_fit_nowhere(void) {
    matrix a = matrix_new(1000000, PLU_DOUBLE);
    for (int32_t i = 0; i < a.n; i++) {
        matrix_add(&a, i, i, 1);
        if (i > 0) matrix_add(&a, i, 0, 1);
    }
    const plu_sparse view = matrix_view(&a);
    plu_solver *s = solver_new("ordering=natural");
    EXPECT_OK(s, plu_analyze(s, &view));
    EXPECT_FAILURE(s, plu_factor(s, &view), PLU_ERR_NOMEM, "bytes of host memory");
    plu_destroy(s);
    matrix_free(&a);
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    for (int kind = 0; kind < SCENARIOS; kind++) test_each_failure((scenario)kind);
    test_repeats_allocate_nothing("");
    test_repeats_allocate_nothing("matching=on precision=mixed");
    test_repeats_allocate_nothing("check=off");
    test_many_lives();
    if (strcmp(test_device, "cpu") == 0) test_factors_that_fit_nowhere();
    return plu_test_finish();
}
