/* layout.c: what follows from the fronts and their rows: children, panels, flops and slots. */
#include "analyze/sorted.h"
#include "analyze/supernodes.h"

/* The library routines that factor fronts from this size on run faster on aligned columns. */
enum { LARGE_PIVOTS = 64, LARGE_ORDER = 512, ALIGNMENT = 8 };

plu_status plu_list_children(plu_context *context, plu_plan *plan) {
    plu_front *fronts = plan->fronts;
    PLU_CHECK(PLU_NEW_ZERO(context, &plan->children, plan->front_count));
    for (int32_t f = 0, total = 0; f < plan->front_count; f++) {
        fronts[f].child = total += fronts[f].children; /* the range's end, until it is filled from the back */
        if (fronts[f].parent >= 0) fronts[fronts[f].parent].children++;
    }
    for (int32_t f = plan->front_count - 1; f >= 0; f--)
        if (fronts[f].parent >= 0) plan->children[--fronts[fronts[f].parent].child] = f;
    return PLU_OK;
}

static void lay_out_panels(plu_plan *plan) {
    for (int32_t f = 0; f < plan->front_count; f++) {
        plu_front *front = &plan->fronts[f];
        front->below = front->s, front->ld = front->s + front->u, front->panel = plan->panel_size;
        if (front->s >= LARGE_PIVOTS && front->ld >= LARGE_ORDER) {
            front->below = (int32_t)plu_round_up(front->s, ALIGNMENT);
            front->ld = (int32_t)(front->below + plu_round_up(front->u, ALIGNMENT));
            front->panel = plu_round_up(front->panel, ALIGNMENT);
        }
        plan->panel_size = PLU_UPPER_PANEL(front) + (int64_t)PLU_UPPER_LD(front) * front->s;
        plan->flops += plu_front_flops(front->s, front->u);
    }
}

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

static void find_open_slots(const plu_plan *plan, const plu_front *root) {
    for (int64_t k = root->rows; k < root->rows + root->u; k++) plan->slots[k] = plan->rows[k] - (plan->n - plan->open);
}

plu_status plu_lay_out(plu_context *context, plu_plan *plan) {
    PLU_CHECK(PLU_NEW(context, &plan->slots, plan->row_count));
    lay_out_panels(plan);
#pragma omp parallel for schedule(guided, 64) num_threads(plu_threads_for(context, plan->row_count))
    for (int32_t f = 0; f < plan->front_count; f++)
        (plan->fronts[f].parent >= 0 ? find_slots : find_open_slots)(plan, &plan->fronts[f]);
    return PLU_OK;
}
