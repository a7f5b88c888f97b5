/* pivots.c: gives the caller the pivots, and says whether they are A's. */
#include "matrix/view.h"
#include "solver/handle.h"

static plu_status check_pivot_view(plu_solver *s, const plu_dense *view) {
    const plu_engine *engine = s->engine;
    PLU_CHECK(plu_check_dense(&s->common.context, "the array of pivots", view));
    if (view->rows == engine->n && view->cols == 1 && view->type == engine->vectors.type && view->memory == PLU_HOST)
        return PLU_OK;
    return plu_fail(&s->common.context, PLU_ERR_ARG, "the array of pivots has to be %" PRId64 " x 1, %s, on the host",
                    engine->n, plu_type_name(engine->vectors.type));
}

static plu_status vouch_for_inertia(plu_solver *s) {
    plu_context *context = &s->common.context;
    bool proved = false;
    if (!s->ladder.rung.symmetric)
        return plu_fail(context, PLU_INACCURATE, "the factors are an LU, so the pivots' signs may not be the inertia");
    PLU_CHECK(plu_prove_inertia(s, &proved));
    if (s->diagnosis.singular)
        return plu_fail(context, PLU_NEAR_SINGULAR,
                        "A is singular to working precision, so some pivots stand for zeros; plu_inertia counts them");
    if (proved) return PLU_OK;
    return plu_fail(context, PLU_INACCURATE,
                    "no factors that were tried are accurate enough to prove that the pivots' signs are the inertia");
}

/* The factors are not changed, since the caller may hold their orders. */
static plu_status vouch_for_pivots(plu_solver *s) {
    bool hermitian = false, exact = false;
    if (plu_rows_stay(s->engine)) PLU_CHECK(plu_is_hermitian(s, &hermitian));
    if (hermitian) return vouch_for_inertia(s);
    PLU_CHECK(plu_factors_are_exact(s, &exact));
    if (exact) return PLU_OK;
    return plu_fail(&s->common.context, PLU_INACCURATE,
                    "the pivots are those of a matrix near A, which only serves for refinement; "
                    "plu_determinant or pivoting=search finds A's own");
}

plu_status plu_get_pivots(plu_solver *solver, const plu_dense *pivots) {
    if (!solver) return PLU_ERR_ARG;
    plu_status status = PLU_OK;
    plu_pivot_list list = {0}, scaled = {0};
    PLU_CHECK(plu_require_factors(solver, false));
    PLU_CHECK(plu_vectors_agree(&solver->engine->vectors, check_pivot_view(solver, pivots)));
    PLU_TRY(plu_list_pivots(solver, false, &list));
    PLU_TRY(plu_list_pivots(solver, true, &scaled));
    for (int64_t k = 0; k < pivots->rows; k++)
        plu_value_put(pivots->values, pivots->type, k,
                      plu_is_fixed_pivot(solver, scaled.values[k]) ? 0 : list.values[k]);
    if (pivots->rows > 0) PLU_TRY(vouch_for_pivots(solver));
done:
    plu_pivot_list_free(solver, &list);
    plu_pivot_list_free(solver, &scaled);
    return status;
}

plu_status plu_get_orders(plu_solver *solver, int64_t *row_order, int64_t *col_order) {
    if (!solver) return PLU_ERR_ARG;
    plu_pivot_list list = {0};
    PLU_CHECK(plu_require_factors(solver, false));
    if (solver->engine->n == 0) return PLU_OK;
    PLU_CHECK(plu_require_output(solver, "row_order", row_order));
    PLU_CHECK(plu_require_output(solver, "col_order", col_order));
    plu_status status = plu_list_pivots(solver, true, &list);
    for (int64_t k = 0; status == PLU_OK && k < solver->engine->n; k++) {
        row_order[k] = list.rows[k];
        col_order[k] = list.cols[k];
    }
    plu_pivot_list_free(solver, &list);
    return status;
}
