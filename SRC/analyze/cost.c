/* cost.c: sums the column counts of an order. */
#include "analyze/cost.h"
#include "analyze/etree.h"

plu_status plu_order_cost(plu_context *context, const plu_graph *graph, const int32_t *order, plu_cost *cost) {
    plu_status status = PLU_OK;
    plu_etree tree = {0};
    *cost = (plu_cost){0};
    PLU_TRY(plu_etree_build(context, graph, &(plu_elimination){.order = order}, &tree));
    PLU_TRY(plu_count_columns(context, &tree));
    for (int32_t k = 0; k < tree.n; k++) plu_add_pivot_cost(tree.below[k], cost);
done:
    plu_etree_free(context, &tree);
    return status;
}
