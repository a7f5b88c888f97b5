/* entries.c: see entries.h. An entry belongs to the front of its row or its column, whichever is eliminated first. */
#include "cpu/entries.h"
#include "analyze/row_walk.h"

/* Advances the cursor of each entry's front, and lists the entry there if there is an index. */
static void deal_entries(const plu_plan *plan, const plu_csr *a, const int32_t *row_at, const int32_t *front_of,
                         int64_t *cursor, int64_t *index) {
    for (int32_t step = 0; step < a->rows; step++) {
        const int32_t i = plu_walk_to(a, row_at, plan->layout.target, step);
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            if (plan->layout.target[k] < 0) continue;
            int64_t at = cursor[front_of[PLU_MIN(plan->row_position[i], plan->col_position[a->col[k]])]]++;
            if (index) index[at] = k;
        }
    }
}

plu_status plu_front_entries_build(plu_context *context, const plu_plan *plan, const plu_csr *a,
                                   plu_front_entries *entries) {
    plu_status status = PLU_OK;
    int32_t *front_of = NULL, *row_at = NULL;
    PLU_TRY(plu_plan_row_walk(context, plan, &row_at));
    PLU_TRY(PLU_NEW(context, &front_of, plan->n));
    PLU_TRY(PLU_NEW_ZERO(context, &entries->start, (int64_t)plan->tree.front_count + 2));
    PLU_TRY(PLU_NEW(context, &entries->index, plan->layout.nnz));
    for (int32_t f = 0; f < plan->tree.front_count; f++)
        for (int32_t k = 0; k < plan->tree.fronts[f].s; k++) front_of[plan->tree.fronts[f].first + k] = f;
    deal_entries(plan, a, row_at, front_of, entries->start + 2, NULL);
    for (int32_t f = 0; f < plan->tree.front_count; f++) entries->start[f + 2] += entries->start[f + 1];
    deal_entries(plan, a, row_at, front_of, entries->start + 1, entries->index);
done:
    plu_free(context, front_of);
    plu_free(context, row_at);
    if (status != PLU_OK) plu_front_entries_free(context, entries);
    return status;
}

void plu_front_entries_free(plu_context *context, plu_front_entries *entries) {
    plu_free(context, entries->start);
    plu_free(context, entries->index);
    *entries = (plu_front_entries){0};
}
