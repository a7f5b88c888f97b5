/* thin.h: eliminates the vertices of low degree from a very sparse graph, in parallel. The core that is left is often a
 * tenth of the graph, so that any ordering of it is cheap. */
#pragma once
#include "analyze/cost.h"

/* The vertices that went together, with their neighbours at that time. */
typedef struct plu_round {
    struct plu_round *before;
    int32_t first, count; /* their places in the order */
    int32_t width;
    int32_t neighbours[]; /* `width` for each, or fewer and a -1 */
} plu_round;

typedef struct {
    plu_graph graph; /* with the fill; the given graph's own arrays if nothing was eliminated */
    int32_t *vertex; /* in the given graph, of each of these; NULL in that case */
    plu_cost cost;   /* of what was eliminated */
    plu_round *last;
    bool is_mesh; /* thinning ended because it began to add edges to a graph that is not tangled */
} plu_core;

/* The eliminated vertices begin `order`. Chains are taken from their ends, without fill, unless the tree is to be
 * `shallow`. Free the core on failure too. */
plu_status plu_thin(plu_context *context, const plu_graph *graph, bool shallow, int32_t *order, plu_core *core);
/* Completes the order of the given graph's n vertices, which ends with one of the core in the core's numbers. */
plu_status plu_core_expand(plu_context *context, const plu_core *core, int32_t n, int32_t *order);
void plu_core_free(plu_context *context, plu_core *core);
