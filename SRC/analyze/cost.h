/* cost.h: what an order costs, exactly and without padding, in time nearly linear in the graph. */
#pragma once
#include "analyze/graph.h"

typedef struct {
    int64_t entries; /* of L and U, the diagonal once */
    double flops;    /* of one factorization in a real type */
} plu_cost;

plu_status plu_order_cost(plu_context *context, const plu_graph *graph, const int32_t *order, plu_cost *cost);
/* The same, and puts each subtree's unknowns together, which costs no fill and keeps their rows in the cache. */
plu_status plu_postorder(plu_context *context, const plu_graph *graph, int32_t *order, plu_cost *cost);
