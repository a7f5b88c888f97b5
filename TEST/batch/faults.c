/* faults.c: a batch refuses bad arguments, can be cancelled, and survives each failure of an allocation. */
#include "batch/sweep.h"
#include "solver/engine.h"
#include "solver/models.h"
#include "support/heap.h"

static sweep grids(void) {
    sweep w = sweep_new(matrix_grid((int32_t[]){3, 2, 1}, 4.5, PLU_DOUBLE), 3, 0.2);
    const matrix odd = sweep_member(&w, 1);
    for (int64_t p = 0; p < odd.nnz; p++)
        if (odd.row[p] == odd.col[p]) plu_value_put(odd.values, odd.type, p, 0);
    return w;
}

static void test_arguments(void) {
    sweep w = grids();
    plu_solver *s = solver_new("");
    const plu_batch batch = sweep_batch(&w, NULL);
    const plu_sparse a = matrix_view(&w.a);
    double values[64] = {0};
    int64_t counts[3];
    const plu_dense x = {.rows = 6, .cols = 1, .values = values}, wide = {.rows = 6, .cols = 2, .values = values};
    plu_sparse wrong = a;
    PLU_EXPECT(plu_factor_batch(NULL, &batch, &a, 0) == PLU_ERR_ARG);
    EXPECT_FAILURE(s, plu_solve_batch(s, &batch, 0, &x, 6, &x, 6), PLU_ERR_ARG, "no factors");
    EXPECT_FAILURE(s, plu_factor_batch(s, NULL, &a, 0), PLU_ERR_ARG, "NULL");
    EXPECT_FAILURE(s, plu_factor_batch(s, &batch, NULL, 0), PLU_ERR_ARG, "NULL");
    EXPECT_FAILURE(s, plu_factor_batch(s, &(plu_batch){.count = -1}, &a, 0), PLU_ERR_ARG, "-1 members");
    EXPECT_FAILURE(s, plu_factor_batch(s, &batch, &a, -4), PLU_ERR_ARG, "stride of A is -4");
    wrong.cols++;
    EXPECT_FAILURE(s, plu_factor_batch(s, &batch, &wrong, 0), PLU_ERR_ARG, "not square");
    wrong.rows = wrong.cols = 5;
    EXPECT_STATUS(s, plu_factor_batch(s, &batch, &wrong, 0), PLU_ERR_ARG);

    EXPECT_OK(s, sweep_factor(s, &w, NULL));
    EXPECT_FAILURE(s, plu_solve_batch(s, &(plu_batch){.count = 2}, 0, &x, 6, &x, 6), PLU_ERR_ARG, "3 were factored");
    EXPECT_FAILURE(s, plu_solve_batch(s, &batch, 0, &x, 5, &x, 5), PLU_ERR_ARG, "overlap");
    EXPECT_FAILURE(s, plu_solve_batch(s, &batch, 0, &wide, 6, &wide, 6), PLU_ERR_ARG, "overlap");
    EXPECT_FAILURE(s, plu_solve_batch(s, &batch, 0, &x, 0, &x, 6), PLU_ERR_ARG, "one array");
    EXPECT_FAILURE(s, plu_solve_batch(s, &batch, 0, &wide, 12, &x, 6), PLU_ERR_ARG, "columns");
    EXPECT_FAILURE(s, plu_solve_batch(s, &batch, 0, &(plu_dense){.rows = 5}, 6, &x, 6), PLU_ERR_ARG, "5 rows");
    EXPECT_FAILURE(s, plu_solve_batch(s, &batch, 3, &x, 6, &x, 6), PLU_ERR_ARG, "plu_transpose");
    EXPECT_FAILURE(s, plu_inertia_batch(s, &batch, counts, NULL, counts), PLU_ERR_ARG, "NULL");
    PLU_EXPECT(w.statuses[0] == PLU_ERR_ARG && w.statuses[2] == PLU_ERR_ARG);
    expect_like_single_solves(s, &w, PLU_NO_TRANSPOSE, 1, "after refusals");

    /* A refused factorization leaves no old factors, and neither does one of the other kind. */
    wrong = a;
    wrong.values = NULL;
    EXPECT_FAILURE(s, plu_factor_batch(s, &batch, &wrong, 0), PLU_ERR_ARG, "no values");
    EXPECT_FAILURE(s, plu_solve_batch(s, &batch, 0, &x, 6, &x, 6), PLU_ERR_ARG, "no factors");
    EXPECT_OK(s, sweep_factor(s, &w, NULL));
    expect_solved(s, &w.a, PLU_OK);
    EXPECT_FAILURE(s, plu_solve_batch(s, &batch, 0, &x, 6, &x, 6), PLU_ERR_ARG, "no factors");
    EXPECT_OK(s, sweep_factor(s, &w, NULL));
    EXPECT_FAILURE(s, plu_solve(s, 0, &x, &x), PLU_ERR_ARG, "no factors");

    expect_solved(s, &w.a, PLU_OK);

    EXPECT_OK(s, plu_set_ordering(s, 6, (int32_t[]){5, 0, 4, 1, 3, 2}, PLU_INT32, 0));
    EXPECT_OK(s, sweep_factor(s, &w, NULL));
    PLU_EXPECT(result_is(s, "ordering", "given"));
    EXPECT_OK(s, plu_set_schur(s, 1, (int32_t[]){0}, PLU_INT32, 0));
    EXPECT_FAILURE(s, sweep_factor(s, &w, NULL), PLU_ERR_ARG, "Schur");
    plu_destroy(s);
    sweep_free(&w);
}

static int count_down(void *left, const char *phase, double share) {
    PLU_EXPECT(*phase && share >= 0 && share <= 1);
    return (*(int *)left)-- == 0;
}

static plu_status use_batch(plu_solver *s, const sweep *w) {
    plu_dense x = vectors_constant(w->a.n * w->count, 1, PLU_DOUBLE);
    const plu_dense first = {.rows = w->a.n, .cols = 1, .values = x.values};
    const plu_batch batch = sweep_batch(w, NULL);
    int64_t counts[3][3];
    plu_status status = sweep_factor(s, w, NULL);
    if (status == PLU_OK) status = plu_solve_batch(s, &batch, PLU_NO_TRANSPOSE, &first, first.rows, &first, first.rows);
    if (status == PLU_OK) status = plu_inertia_batch(s, &batch, counts[0], counts[1], counts[2]);
    free(x.values);
    return status;
}

static void test_cancelling(void) {
    sweep w = grids();
    for (int calls = 0;; calls++) {
        plu_solver *s = solver_new("");
        int left = calls;
        EXPECT_OK(s, plu_set_progress(s, count_down, &left));
        const plu_status status = use_batch(s, &w);
        PLU_EXPECT(status == (left < 0 ? PLU_CANCELLED : PLU_OK) && w.statuses[2] == status);
        if (left < 0) EXPECT_OK(s, use_batch(s, &w));
        plu_destroy(s);
        if (status == PLU_OK) break;
    }
    sweep_free(&w);
}

/* After a failure the handle has to work as if there had been none. */
static void test_allocations(void) {
    sweep w = grids();
    for (long k = 0;; k++) {
        plu_test_heap heap = {.fail_at = k};
        const plu_heap failing = plu_test_heap_of(&heap);
        plu_solver *s = NULL;
        plu_status status = plu_create_with(&failing, plu_local_engine, NULL, &s);
        if (status == PLU_OK) status = plu_set(s, "device", test_device);
        if (status == PLU_OK) status = use_batch(s, &w);
        PLU_EXPECT_THAT(status == (heap.failed ? PLU_ERR_NOMEM : PLU_OK), "request %ld: %s", k, plu_message(s));
        if (s && k % (test_small ? 7 : 1) == 0 && heap.failed) EXPECT_OK(s, use_batch(s, &w));
        plu_destroy(s);
        PLU_EXPECT_THAT(heap.live == 0, "request %ld leaks", k);
        if (!heap.failed) break;
    }
    sweep_free(&w);
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    test_arguments();
    test_cancelling();
    test_allocations();
    return plu_test_finish();
}
