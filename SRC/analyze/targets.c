/* targets.c: where each entry of A, and each row of an update, lands in its front. */
#include "analyze/sorted.h"
#include "analyze/supernodes.h"

static void find_slots(const plu_plan *plan, const plu_front *front) {
    const plu_front *parent = &plan->fronts[front->parent];
    const int32_t *rows = plan->rows + front->rows, *parent_rows = plan->rows + parent->rows;
    int32_t *slots = plan->slots + front->rows;
    int32_t k = 0;
    for (; k < front->u && rows[k] < parent->first + parent->s; k++) slots[k] = rows[k] - parent->first;
    for (int32_t index = -1; k < front->u; k++) {
        index = plu_search_from(parent_rows, parent->u, rows[k], index + 1);
        slots[k] = parent->s + index;
    }
}

/* Neighbouring entries of a row often lie in one front, or in successive rows of it, which spares most searches. */
static void find_row_targets(const plu_csr *a, const int32_t *front_at, const plu_plan *plan, int32_t i) {
    int32_t row = plan->row_position[i];
    const plu_front *own = &plan->fronts[front_at[row]], *earlier = own;
    const int32_t *own_rows = plan->rows + own->rows;
    int64_t upper = PLU_UPPER_PANEL(own) + (int64_t)(row - own->first) * PLU_UPPER_LD(own), lower = 0;
    int32_t index = -1;
    for (int64_t p = a->start[i], stop = a->start[i + 1]; p < stop; p++) {
        int32_t col = plan->col_position[a->col[p]];
        if (col >= own->first + own->s) {
            index = plu_search_from(own_rows, own->u, col, index + 1);
            plan->target[p] = upper + index;
        } else if (col >= own->first) {
            plan->target[p] = own->panel + (int64_t)(col - own->first) * own->ld + (row - own->first);
        } else {
            const plu_front *front = &plan->fronts[front_at[col]];
            if (front != earlier)
                lower = front->panel + front->below + plu_count_below(plan->rows + front->rows, front->u, row);
            earlier = front;
            plan->target[p] = lower + (int64_t)(col - front->first) * front->ld;
        }
    }
}

plu_status plu_find_targets(plu_context *context, const plu_csr *a, const plu_supernodes *supernodes, plu_plan *plan) {
    PLU_CHECK(PLU_NEW(context, &plan->slots, plan->row_count));
    PLU_CHECK(PLU_NEW(context, &plan->target, a->nnz));
#pragma omp parallel num_threads(plu_threads_for(context, a->nnz))
    {
#pragma omp for schedule(guided, 64) nowait
        for (int32_t f = 0; f < plan->front_count; f++)
            if (plan->fronts[f].parent >= 0) find_slots(plan, &plan->fronts[f]);
                /* Long chunks, so that threads seldom wait for the first touch of the same huge page. */
#pragma omp for schedule(guided, 256)
        for (int32_t i = 0; i < plan->n; i++) find_row_targets(a, supernodes->front_at, plan, i);
    }
    return PLU_OK;
}
