/* min_degree.h: greedy ordering of part of a graph, knowing that the vertices around it are eliminated later. */
#pragma once
#include "analyze/cost.h"
#include "analyze/order/reduce.h"

/* The first `inner` vertices of the graph are ordered; the others are their halo. A halo vertex's degree counts its
 * inner neighbours, and its list is only room. The graph is used up. */
void plu_min_degree(plu_scratch *scratch, plu_weighted *graph, int32_t inner, int32_t *order);
/* All of a graph, on one thread, with its subtrees together. The cost is an upper bound, which is exact if there is no
 * dense row. */
plu_status plu_min_degree_whole(plu_context *context, const plu_graph *graph, int32_t *order, plu_cost *cost);

/* small_leaf.c: as plu_min_degree, and faster, for the graphs that the first accepts. */
bool plu_is_small_leaf(const plu_weighted *graph, int32_t inner);
void plu_order_small_leaf(plu_scratch *scratch, const plu_weighted *graph, int32_t inner, int32_t *order);

/* leaf.c: puts these names into a good order. */
void plu_order_leaf(plu_scratch *scratch, const plu_reduced *reduced, int32_t *names, int32_t count);
