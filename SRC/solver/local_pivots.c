/* local_pivots.c: looks into the local engine's factors, for the results that are derived from them. */
#include "matrix/view.h"
#include "solver/local.h"
#include "solver/pair.h"

#include <string.h>

plu_status plu_local_read(plu_local *local, void *panels, void *diagonal, plu_pivot *pivot_record, int32_t *row_at) {
    const plu_plan *plan = &local->analysis.plan;
    PLU_CHECK(local->backend->read(local->factors, panels, diagonal, pivot_record));
    for (int32_t i = 0; i < plan->n; i++) row_at[plan->row_position[i]] = i;
    for (const plu_front *front = plan->tree.fronts; front < plan->tree.fronts + plan->tree.front_count; front++)
        for (int32_t first = front->first; first < front->first + front->s; first += PLU_WINDOW) {
            int32_t window[PLU_WINDOW], count = PLU_MIN(PLU_WINDOW, front->first + front->s - first);
            memcpy(window, row_at + first, (size_t)count * sizeof *window);
            for (int32_t k = first; k < first + count; k++) row_at[k] = window[pivot_record[k].row];
        }
    return PLU_OK;
}

plu_status plu_local_pivots(plu_engine *engine, bool scaled, double _Complex *pivots, int64_t *const orders[2]) {
    plu_status status = PLU_OK;
    plu_local *local = plu_local_of(engine);
    plu_context *context = &engine->common->context;
    const plu_plan *plan = &local->analysis.plan;
    plu_scaled host = {0};
    void *diagonal = NULL;
    int32_t *row_at = NULL;
    plu_pivot *record = NULL;
    if (!scaled) PLU_TRY(plu_store_borrow(plu_local_planned(local), &host));
    PLU_TRY(plu_space_new(&engine->common->host, &diagonal, 2 * (int64_t)plan->n, plu_type_size(local->factor_type)));
    PLU_TRY(PLU_NEW_ZERO(context, &row_at, plan->n));
    PLU_TRY(PLU_NEW(context, &record, plan->n));
    PLU_TRY(plu_local_read(local, NULL, diagonal, record, row_at));
    for (int32_t j = 0; j < plan->n; j++) {
        int32_t k = plan->col_position[j];
        pivots[k] = plu_value_at(diagonal, local->factor_type, k);
        orders[0][k] = row_at[k];
        orders[1][k] = plan->layout.symmetric ? row_at[k] : j;
    }
    for (int32_t k = 0; k < plan->n; k++) {
        if (record[k].pair == PLU_FIRST_OF_PAIR &&
            plu_pivots_of_pair(pivots + k, plu_value_at(diagonal, local->factor_type, (int64_t)plan->n + k),
                               (plu_pair_rule){local->rule.hermitian, plu_rows_stay(engine), local->factor_type})) {
            orders[0][k] = row_at[k + 1];
            orders[0][k + 1] = row_at[k];
        }
        if (!scaled) pivots[k] = pivots[k] / host.row_scale[orders[0][k]] / host.col_scale[orders[1][k]];
    }
done:
    if (!scaled) plu_store_give_back(plu_local_planned(local), &host);
    plu_free(context, diagonal);
    plu_free(context, row_at);
    plu_free(context, record);
    return status;
}
