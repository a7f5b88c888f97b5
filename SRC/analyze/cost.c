/* cost.c: sums the column counts of an order. */
#include "analyze/cost.h"
#include "analyze/etree.h"

static plu_status measure(plu_context *context, const plu_graph *graph, const int32_t *order, plu_cost *cost,
                          int32_t *postorder) {
    plu_status status = PLU_OK;
    plu_etree tree = {0};
    *cost = (plu_cost){0};
    PLU_TRY(plu_etree_build(context, graph, &(plu_elimination){.order = order}, &tree));
    PLU_TRY(plu_count_columns(context, graph, &tree));
    for (int32_t k = 0; k < tree.n; k++) {
        int64_t below = tree.below[k];
        if (postorder) postorder[k] = tree.vertex[k];
        cost->entries += 2 * below + 1;
        cost->flops += (double)(below * (2 * below + 1));
    }
done:
    plu_etree_free(context, &tree);
    return status;
}

plu_status plu_order_cost(plu_context *context, const plu_graph *graph, const int32_t *order, plu_cost *cost) {
    return measure(context, graph, order, cost, NULL);
}

plu_status plu_postorder(plu_context *context, const plu_graph *graph, int32_t *order, plu_cost *cost) {
    return measure(context, graph, order, cost, order);
}
