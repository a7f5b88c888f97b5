/* plan.c: builds a plan step by step. */
#include "analyze/supernodes.h"

static plu_status place_rows(plu_context *context, const int32_t *row_of_col, plu_plan *plan) {
    PLU_CHECK(PLU_NEW(context, &plan->row_position, plan->n));
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, plan->n))
    for (int32_t j = 0; j < plan->n; j++) plan->row_position[row_of_col ? row_of_col[j] : j] = plan->col_position[j];
    return PLU_OK;
}

static plu_status build_counted_tree(plu_context *context, const plu_graph *graph, const plu_elimination *elimination,
                                     plu_etree *etree) {
    if (elimination->builder) return elimination->builder->build(elimination->builder, elimination, etree);
    PLU_CHECK(plu_etree_build(context, graph, elimination, etree));
    return plu_count_columns(context, etree);
}

plu_status plu_plan_outline(plu_context *context, const plu_graph *graph, const plu_elimination *elimination,
                            plu_plan *plan) {
    plu_status status = PLU_OK;
    plu_etree etree = {0};
    plu_supernodes supernodes = {0};
    *plan = (plu_plan){.n = graph->n, .open = elimination->open};
    PLU_TRY(build_counted_tree(context, graph, elimination, &etree));
    PLU_TRY(plu_find_supernodes(context, &etree, elimination->style, &supernodes, plan));
    if (elimination->pairs_may_lead) plu_let_pairs_lead(elimination->paired, &supernodes, plan);
    PLU_TRY(plu_list_children(context, &plan->tree));
    PLU_TRY(plu_find_rows(context, graph, &etree, &supernodes, plan));
    if (elimination->paired) PLU_TRY(plu_place_pairs(context, elimination->paired, plan));
    PLU_TRY(plu_find_relative_indices(context, plan->n - plan->open, &plan->tree));
    PLU_TRY(plu_lay_out(context, &plan->tree, elimination->symmetric, &plan->layout));
    PLU_TRY(place_rows(context, elimination->row_of_col, plan));
done:
    plu_etree_free(context, &etree);
    plu_free(context, supernodes.last_node);
    plu_free(context, supernodes.vertex_at);
    plu_free(context, supernodes.adds_rows);
    if (status != PLU_OK) plu_plan_free(context, plan);
    return status;
}

void plu_plan_free(plu_context *context, plu_plan *plan) {
    plu_free(context, plan->row_position);
    plu_free(context, plan->col_position);
    plu_free(context, plan->paired);
    plu_assembly_tree_free(context, &plan->tree);
    plu_factor_layout_free(context, &plan->layout);
    *plan = (plu_plan){0};
}
