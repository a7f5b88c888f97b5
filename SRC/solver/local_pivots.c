/* local_pivots.c: reads the pivots of the local engine's factors, and the rows that they came from. */
#include "matrix/view.h"
#include "solver/local.h"

#include <string.h>

plu_status plu_local_read(plu_local *local, void *panels, void *diagonal, int32_t *row_at) {
    plu_status status = PLU_OK;
    plu_context *context = &local->engine.common->context;
    const plu_plan *plan = &local->analysis.plan;
    uint8_t *pivot_rows = NULL;
    PLU_TRY(PLU_NEW(context, &pivot_rows, plan->n));
    PLU_TRY(local->backend->read(local->factors, panels, diagonal, pivot_rows));
    for (int32_t i = 0; i < plan->n; i++) row_at[plan->row_position[i]] = i;
    for (const plu_front *front = plan->fronts; front < plan->fronts + plan->front_count; front++)
        for (int32_t first = front->first; first < front->first + front->s; first += PLU_WINDOW) {
            int32_t window[PLU_WINDOW], count = PLU_MIN(PLU_WINDOW, front->first + front->s - first);
            memcpy(window, row_at + first, (size_t)count * sizeof *window);
            for (int32_t k = first; k < first + count; k++) row_at[k] = window[pivot_rows[k]];
        }
done:
    plu_free(context, pivot_rows);
    return status;
}

plu_status plu_local_pivots(plu_engine *engine, double _Complex *pivots, int64_t *const orders[2]) {
    plu_status status = PLU_OK;
    plu_local *local = plu_local_of(engine);
    plu_context *context = &engine->common->context;
    const plu_plan *plan = &local->analysis.plan;
    plu_scaled host = {0};
    void *diagonal = NULL;
    int32_t *row_at = NULL;
    PLU_TRY(plu_store_borrow(&local->store, &host));
    PLU_TRY(plu_space_new(&engine->common->host, &diagonal, plan->n, plu_type_size(local->factor_type)));
    PLU_TRY(PLU_NEW_ZERO(context, &row_at, plan->n));
    PLU_TRY(plu_local_read(local, NULL, diagonal, row_at));
    for (int32_t j = 0; j < plan->n; j++) {
        int32_t k = plan->col_position[j];
        pivots[k] = plu_value_at(diagonal, local->factor_type, k) / host.row_scale[row_at[k]] / host.col_scale[j];
        if (orders) orders[0][k] = row_at[k], orders[1][k] = j;
    }
done:
    plu_store_give_back(&local->store, &host);
    plu_free(context, diagonal);
    plu_free(context, row_at);
    return status;
}
