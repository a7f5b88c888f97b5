/* local_pivots.c: looks into the local engine's factors, for the results that are derived from them. */
#include "matrix/view.h"
#include "solver/local.h"

#include <complex.h>
#include <string.h>

plu_status plu_local_read(plu_local *local, void *panels, void *diagonal, int32_t *row_at) {
    plu_status status = PLU_OK;
    plu_context *context = &local->engine.common->context;
    const plu_plan *plan = &local->analysis.plan;
    plu_pivot *pivot_record = NULL;
    PLU_TRY(PLU_NEW(context, &pivot_record, plan->n));
    PLU_TRY(local->backend->read(local->factors, panels, diagonal, pivot_record));
    for (int32_t i = 0; i < plan->n; i++) row_at[plan->row_position[i]] = i;
    for (const plu_front *front = plan->tree.fronts; front < plan->tree.fronts + plan->tree.front_count; front++)
        for (int32_t first = front->first; first < front->first + front->s; first += PLU_WINDOW) {
            int32_t window[PLU_WINDOW], count = PLU_MIN(PLU_WINDOW, front->first + front->s - first);
            memcpy(window, row_at + first, (size_t)count * sizeof *window);
            for (int32_t k = first; k < first + count; k++) row_at[k] = window[pivot_record[k].row];
        }
done:
    plu_free(context, pivot_record);
    return status;
}

plu_status plu_local_pivots(plu_engine *engine, bool scaled, double _Complex *pivots, int64_t *const orders[2]) {
    plu_status status = PLU_OK;
    plu_local *local = plu_local_of(engine);
    plu_context *context = &engine->common->context;
    const plu_plan *plan = &local->analysis.plan;
    plu_scaled host = {0};
    void *diagonal = NULL;
    int32_t *row_at = NULL;
    if (!scaled) PLU_TRY(plu_store_borrow(&local->store, &host));
    PLU_TRY(plu_space_new(&engine->common->host, &diagonal, plan->n, plu_type_size(local->factor_type)));
    PLU_TRY(PLU_NEW_ZERO(context, &row_at, plan->n));
    PLU_TRY(plu_local_read(local, NULL, diagonal, row_at));
    for (int32_t j = 0; j < plan->n; j++) {
        int32_t k = plan->col_position[j];
        pivots[k] = plu_value_at(diagonal, local->factor_type, k);
        if (!scaled) pivots[k] = pivots[k] / host.row_scale[row_at[k]] / host.col_scale[j];
        orders[0][k] = row_at[k];
        orders[1][k] = j;
    }
done:
    if (!scaled) plu_store_give_back(&local->store, &host);
    plu_free(context, diagonal);
    plu_free(context, row_at);
    return status;
}

/* Between A's numbering and type, and the factors'. L^H y = x is solved as L^T conj(y) = conj(x). */
static void renumber(const plu_local *local, bool conjugate, bool inward, void *given, void *swept) {
    const plu_plan *plan = &local->analysis.plan;
    plu_type type = local->engine.vectors.type;
    for (int32_t i = 0; i < plan->n; i++) {
        int32_t k = plan->row_position[i];
        double complex value = inward ? plu_value_at(given, type, i) : plu_value_at(swept, local->factor_type, k);
        plu_value_put(inward ? swept : given, inward ? local->factor_type : type, inward ? k : i,
                      conjugate ? conj(value) : value);
    }
}

plu_status plu_local_solve_lower(plu_engine *engine, bool adjoint, const plu_block *x) {
    plu_status status = PLU_OK;
    plu_local *local = plu_local_of(engine);
    plu_space *host = &engine->common->host, *space = engine->vectors.space;
    size_t n = (size_t)engine->n, size = plu_type_size(engine->vectors.type);
    size_t swept_bytes = n * plu_type_size(local->factor_type);
    char *given = NULL;
    PLU_TRY(plu_space_new(host, &given, 2 * engine->n, size));
    char *swept = given + n * size;
    PLU_TRY(plu_space_copy(space, given, PLU_HOST, x->values, space->memory, n * size));
    renumber(local, adjoint, true, given, swept);
    PLU_TRY(plu_space_copy(space, x->values, space->memory, swept, PLU_HOST, swept_bytes));
    PLU_TRY(local->backend->sweep(local->factors, adjoint, !adjoint, x));
    PLU_TRY(plu_space_copy(space, swept, PLU_HOST, x->values, space->memory, swept_bytes));
    renumber(local, adjoint, false, given, swept);
    PLU_TRY(plu_space_copy(space, x->values, space->memory, given, PLU_HOST, n * size));
done:
    plu_space_free(host, given);
    return status;
}
