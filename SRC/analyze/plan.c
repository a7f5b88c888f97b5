/* plan.c: builds a plan step by step, and lays its panels out. */
#include "analyze/supernodes.h"

/* The library routines that factor fronts from this size on run faster on aligned columns. */
enum { LARGE_PIVOTS = 64, LARGE_ORDER = 512, ALIGNMENT = 8 };

static plu_status list_children(plu_context *context, plu_plan *plan) {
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

/* A pivot with m rows below it costs m divisions and 2 m^2 flops; this is the sum for m = u .. u + s - 1. */
static double front_flops(double s, double u) {
    double sum = s * u + s * (s - 1) / 2, squares = s * u * (u + s - 1) + s * (s - 1) * (2 * s - 1) / 6;
    return sum + 2 * squares;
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
        plan->flops += front_flops(front->s, front->u);
    }
}

static plu_status place_rows(plu_context *context, const int32_t *row_of_col, plu_plan *plan) {
    PLU_CHECK(PLU_NEW(context, &plan->row_position, plan->n));
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, plan->n))
    for (int32_t j = 0; j < plan->n; j++) plan->row_position[row_of_col ? row_of_col[j] : j] = plan->col_position[j];
    return PLU_OK;
}

plu_status plu_plan_build(plu_context *context, const plu_csr *a, const int32_t *row_of_col, const plu_graph *graph,
                          const int32_t *order, plu_plan *plan) {
    plu_status status = PLU_OK;
    plu_tree tree = {0};
    plu_supernodes supernodes = {0};
    *plan = (plu_plan){.n = graph->n, .nnz = a->nnz};
    PLU_TRY(plu_tree_build(context, graph, order, &tree));
    PLU_TRY(plu_count_columns(context, graph, &tree));
    PLU_TRY(plu_find_supernodes(context, &tree, &supernodes, plan));
    PLU_TRY(list_children(context, plan));
    PLU_TRY(plu_find_rows(context, graph, &tree, &supernodes, plan));
    lay_out_panels(plan);
    PLU_TRY(place_rows(context, row_of_col, plan));
    PLU_TRY(plu_find_targets(context, a, &supernodes, plan));
done:
    plu_tree_free(context, &tree);
    plu_free(context, supernodes.last_node);
    plu_free(context, supernodes.vertex_at);
    plu_free(context, supernodes.front_at);
    if (status != PLU_OK) plu_plan_free(context, plan);
    return status;
}

void plu_plan_free(plu_context *context, plu_plan *plan) {
    plu_free(context, plan->row_position);
    plu_free(context, plan->col_position);
    plu_free(context, plan->fronts);
    plu_free(context, plan->children);
    plu_free(context, plan->rows);
    plu_free(context, plan->slots);
    plu_free(context, plan->target);
    *plan = (plu_plan){0};
}
