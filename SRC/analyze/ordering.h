/* ordering.h: fill-reducing orderings. Each writes order[k], the vertex to eliminate k-th, and gives the same order on
 * every run and at any thread count. */
#pragma once
#include "analyze/cost.h"

/* Vertex v is at x[v], x[n + v], ... */
typedef struct {
    int dimensions;
    const double *x;
} plu_coordinates;

/* Work for the calling thread, while the others order what lies below the first cut. `flops` is a guess at those of
 * an LU. An ordering runs it once at most. */
typedef struct {
    void (*run)(void *self, double flops);
    void *self;
} plu_errand;

plu_status plu_order_metis(plu_context *context, const plu_graph *graph, int32_t *order);
/* For a very sparse graph: low degrees first, in parallel, and approximate minimum degree for the rest. Subtrees lie
 * together. */
plu_status plu_order_min_degree(plu_context *context, const plu_graph *graph, int32_t *order, plu_cost *cost);
/* Whether factoring at that cost takes a CPU less time than another ordering would. */
bool plu_order_will_do(int32_t n, int64_t edges, double flops);
/* Replaces an order of minimum degree by the automatic choice, of which it is a rival. */
plu_status plu_improve_order(plu_context *context, const plu_graph *graph, int32_t *order, const char **method);
/* Whether a search spreads through the graph faster than through any mesh. */
plu_status plu_graph_is_tangled(plu_context *context, const plu_graph *graph, bool *tangled);
/* Our parallel nested dissection. `coordinates` may be NULL. */
plu_status plu_order_dissection(plu_context *context, const plu_graph *graph, const plu_coordinates *coordinates,
                                int32_t *order);
/* The dissection, unless a serial rival is worth trying and does better. `method` receives "metis" or "dissection";
 * minimum degree counts as a dissection of one leaf. */
plu_status plu_order_auto(plu_context *context, const plu_graph *graph, const plu_coordinates *coordinates,
                          int32_t *order, const char **method);
/* The same, where flops cost so little that a rival is seldom worth its time. `errand` may be NULL. */
plu_status plu_order_for_gpu(plu_context *context, const plu_graph *graph, const plu_coordinates *coordinates,
                             const plu_errand *errand, int32_t *order, const char **method);
