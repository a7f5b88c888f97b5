/* targets.c: where each entry of A lands in the factors' buffer. */
#include "analyze/row_walk.h"
#include "analyze/sorted.h"

/* Neighbouring entries of a row often lie in one front, or in successive rows of it, which spares most searches. */
static void find_row_targets(const plu_csr *a, const int32_t *front_at, const plu_plan *plan, int32_t i) {
    const plu_front none = {.first = plan->n - plan->open};
    int32_t row = plan->row_position[i];
    const plu_front *own = row < none.first ? &plan->tree.fronts[front_at[row]] : &none, *earlier = own;
    const plu_panels at = own == &none ? (plu_panels){0} : *plu_panels_of(plan, own);
    const int32_t *own_rows = plan->tree.rows + own->rows;
    int64_t upper = at.upper + (int64_t)(row - own->first) * at.upper_ld, lower = 0;
    int32_t index = -1;
    for (int64_t p = a->start[i], stop = a->start[i + 1]; p < stop; p++) {
        int32_t col = plan->col_position[a->col[p]];
        if (plan->layout.symmetric && col > row) {
            plan->layout.target[p] = -1;
        } else if (col >= own->first + own->s) {
            index = plu_search_from(own_rows, own->u, col, index + 1);
            plan->layout.target[p] = own == &none ? -1 : upper + index;
        } else if (col >= own->first) {
            plan->layout.target[p] = plu_panel_column(&plan->layout, &at, col - own->first) + (row - own->first);
        } else {
            const plu_front *front = &plan->tree.fronts[front_at[col]];
            const plu_panels *panels = &plan->layout.panels[front_at[col]];
            if (front != earlier) lower = panels->below + plu_count_below(plan->tree.rows + front->rows, front->u, row);
            earlier = front;
            plan->layout.target[p] = plu_panel_column(&plan->layout, panels, col - front->first) + lower;
        }
    }
}

plu_status plu_plan_targets(plu_context *context, const plu_csr *a, plu_plan *plan) {
    plu_status status = PLU_OK;
    int32_t *front_at = NULL, *row_at = NULL;
    PLU_TRY(plu_plan_row_walk(context, plan, &row_at));
    PLU_TRY(PLU_NEW(context, &front_at, plan->n));
    PLU_TRY(PLU_NEW(context, &plan->layout.target, a->nnz));
    plan->layout.nnz = a->nnz;
#pragma omp parallel num_threads(plu_threads_for(context, a->nnz))
    {
#pragma omp for schedule(static)
        for (int32_t f = 0; f < plan->tree.front_count; f++) {
            for (int32_t k = 0; k < plan->tree.fronts[f].s; k++) front_at[plan->tree.fronts[f].first + k] = f;
        }
        /* Long chunks, so that threads seldom wait for the first touch of the same huge page. */
#pragma omp for schedule(guided, 256)
        for (int32_t k = 0; k < plan->n; k++)
            find_row_targets(a, front_at, plan, plu_walk_to(a, row_at, plan->layout.target, k));
    }
done:
    plu_free(context, front_at);
    plu_free(context, row_at);
    return status;
}
