/* reference.c: has an ordinary solver find pivots for one member. */
#include "batch/state.h"
#include "matrix/symmetry.h"
#include "matrix/view.h"
#include "solver/client.h"

#include <string.h>

plu_status plu_member_solver(plu_batch_state *s, plu_solver **solver) {
    const plu_hints *hints = &s->common->hints;
    const plu_dense points = {.rows = hints->points, .cols = hints->dimensions, .values = hints->coordinates};
    PLU_CHECK(plu_create_for(&s->common->handle, solver));
    plu_common *own = &(*solver)->common;
    own->settings = s->common->settings;
    own->settings.choices = s->choices;
    own->settings.choices.precision = PLU_PRECISION_FULL;
    if (!s->large) own->settings.choices.device = PLU_DEVICE_CPU;
    own->context.threads = s->common->context.threads;
    plu_status status = plu_set_ordering(*solver, hints->order_length, hints->order, PLU_INT32, 0);
    if (status == PLU_OK && hints->coordinates) status = plu_set_coordinates(*solver, &points);
    if (status == PLU_OK) return PLU_OK;
    plu_set_message(&s->common->context, "%s", plu_message(*solver));
    plu_destroy(*solver);
    *solver = NULL;
    return status;
}

plu_sparse plu_member_view(const plu_batch_state *s, const void *values) {
    const plu_csr *a = &s->store.scaled.a;
    return (plu_sparse){a->rows,
                        a->cols,
                        a->nnz,
                        s->indices,
                        s->indices + a->rows + 1,
                        values,
                        .type = a->type,
                        .index_type = PLU_INT64,
                        .base = s->store.signature.view.base};
}

void plu_reference_free(plu_context *context, plu_reference *reference) {
    plu_batch_pattern_free(context, &reference->pattern);
    plu_free(context, reference->scales);
    reference->scales = NULL;
}

/* The pivots are to stand as they are. A solve may find them wanting still. */
static plu_status factor_exactly(plu_batch_state *s, plu_solver *solver, int ordering, void *vector) {
    const plu_sparse a = plu_member_view(s, s->store.scaled.a.values);
    const plu_dense x = {.rows = a.rows, .cols = 1, .values = vector, .type = a.type};
    plu_settings *settings = &solver->common.settings;
    settings->check = PLU_CHECK_ON;
    settings->tolerance = -1;
    settings->choices.device = PLU_DEVICE_CPU;
    settings->choices.analysis.ordering = ordering;
    PLU_CHECK(plu_factor(solver, &a));
    for (int64_t i = 0; i < a.rows; i++)
        plu_value_put(vector, a.type, i, plu_arbitrary(i, 0) / solver->engine->row_scale[i]);
    const plu_status status = plu_solve(solver, PLU_NO_TRANSPOSE, &x, &x);
    if (status >= PLU_SINGULAR) return status;
    PLU_CHECK(plu_make_exact(solver, NULL, NULL));
    return solver->diagnosis.singular ? PLU_NEAR_SINGULAR : PLU_OK;
}

static double complex entry_at(const plu_csr *a, int32_t i, int32_t j) {
    const int64_t k = plu_find_entry(a, i, j);
    return k < 0 ? 0 : plu_value_at(a->values, a->type, k);
}

/* The test of a plu_mirror_pair. Rounding noise beside a zero diagonal fails it, though the solver lets that pass. */
static bool lanes_see_symmetry(const plu_csr *a, plu_symmetry symmetry) {
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            const int32_t j = a->col[k];
            const double complex value = plu_value_at(a->values, a->type, k), image = entry_at(a, j, i);
            const double size = fmax(cabs(value), fmin(cabs(entry_at(a, i, i)), cabs(entry_at(a, j, j))));
            if (cabs(value - (symmetry == PLU_HERMITIAN ? conj(image) : image)) > plu_most_asymmetry(a->type) * size)
                return false;
        }
    return true;
}

plu_status plu_find_reference(plu_batch_state *s, int ordering, plu_reference *reference, bool *found) {
    plu_status status = PLU_OK;
    plu_context *context = &s->common->context;
    const plu_csr *a = &s->store.scaled.a;
    const int64_t n = a->rows;
    plu_solver *solver = NULL;
    int64_t *orders = NULL;
    *found = false;
    PLU_TRY(PLU_NEW(context, &orders, 2 * n)); /* as long as a vector of any type, which it first serves as */
    PLU_TRY(PLU_NEW(context, &reference->scales, 2 * n));
    PLU_TRY(plu_member_solver(s, &solver));
    plu_status outcome = factor_exactly(s, solver, ordering, orders);
    if (outcome == PLU_OK) outcome = plu_get_orders(solver, orders, orders + n);
    if (outcome > PLU_ERR_ARG) PLU_TRY(plu_fail(context, outcome, "%s", plu_message(solver)));
    if (outcome != PLU_OK) goto done;
    if (n > 0) {
        memcpy(reference->scales, solver->engine->row_scale, (size_t)n * sizeof(double));
        memcpy(reference->scales + n, solver->engine->col_scale, (size_t)n * sizeof(double));
    }
    reference->symmetry = solver->ladder.rung.symmetric ? solver->engine->symmetry : PLU_GENERAL;
    reference->results = solver->common.results;
    if (reference->symmetry != PLU_GENERAL && s->choices.analysis.factorization == PLU_FACTORIZATION_AUTO &&
        !lanes_see_symmetry(a, reference->symmetry)) {
        reference->symmetry = PLU_GENERAL; /* or all members would be alone */
        reference->results.factorization = "lu";
    }
    if (solver->engine->peeled) reference->results.factorization = "lu"; /* on those pivots */
    PLU_TRY(plu_find_panels(context, a, orders, orders + n, &reference->pattern));
    *found = true;
done:
    plu_destroy(solver);
    plu_free(context, orders);
    return status;
}
