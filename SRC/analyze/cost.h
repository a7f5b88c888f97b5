/* cost.h: what an order costs, exactly and without padding, in time nearly linear in the graph. */
#pragma once
#include "analyze/graph.h"

typedef struct {
    int64_t entries; /* of L and U, the diagonal once */
    double flops;    /* of one factorization in a real type */
} plu_cost;

/* Adds a pivot that has so many entries below it, and as many beside it. */
static inline void plu_add_pivot_cost(int64_t below, plu_cost *cost) {
    cost->entries += 2 * below + 1;
    cost->flops += (double)(below * (2 * below + 1));
}

plu_status plu_order_cost(plu_context *context, const plu_graph *graph, const int32_t *order, plu_cost *cost);
