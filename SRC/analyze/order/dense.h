/* dense.h: which rows every ordering sets aside and puts last. They would be eliminated late anyway, and keeping them
 * makes each step of a search or an elimination cost as much as their length. */
#pragma once
#include "analyze/graph.h"

#include <math.h>

/* A vertex with more neighbours than this is dense. */
static inline int64_t plu_dense_degree_of(int32_t n, int64_t edges) {
    return (int64_t)fmax(10 * sqrt(n), n > 0 ? 4 * ((double)edges / n) : 0);
}
static inline int64_t plu_dense_degree(const plu_graph *graph) {
    return plu_dense_degree_of(graph->n, graph->start[graph->n]);
}

/* And one with more than this may be a hub, which the dissection treats alike if it tangles the graph. */
static inline int64_t plu_least_hub_degree(int32_t n, int64_t edges) { return 5 * PLU_MAX(edges / n, 1); }
