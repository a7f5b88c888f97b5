/* backward_error.c: measures the caller's X as a solve measures its own, column by column. */
#include "solver/handle.h"

plu_status plu_backward_error(plu_solver *solver, plu_transpose op, const plu_dense *b, const plu_dense *x,
                              double *errors) {
    if (!solver) return PLU_ERR_ARG;
    plu_residual_norms norms[PLU_BATCH];
    plu_equation e;
    PLU_CHECK(plu_check_system(solver, false, op, b, x));
    if (b->cols > 0) PLU_CHECK(plu_require_output(solver, "errors", errors));
    for (int64_t j = 0; j < b->cols; j++) errors[j] = 0;
    if (solver->engine->n == 0) return PLU_OK;
    PLU_CHECK(plu_equation_open(solver, op, false, &e));
    for (int64_t first = 0; first < b->cols; first += PLU_BATCH) {
        int64_t count = PLU_MIN(PLU_BATCH, b->cols - first);
        plu_iterate it = {.norms = norms};
        PLU_CHECK(plu_reserve(solver, PLU_SOLVE_B, count, &it.b));
        PLU_CHECK(plu_reserve(solver, PLU_SOLVE_X, count, &it.x));
        PLU_CHECK(plu_fetch_columns(solver, b, first, &it.b));
        PLU_CHECK(plu_fetch_columns(solver, x, first, &it.x));
        PLU_CHECK(plu_measure(&e, &it));
        for (int64_t j = 0; j < count; j++) errors[first + j] = norms[j].error;
    }
    return PLU_OK;
}
