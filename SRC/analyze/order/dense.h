/* dense.h: which rows every ordering sets aside and puts last. They would be eliminated late anyway, and keeping them
 * makes each step of a search or an elimination cost as much as their length. */
#pragma once
#include "analyze/graph.h"

#include <math.h>

/* A vertex with more neighbours than this is dense. */
static inline int64_t plu_dense_degree(const plu_graph *graph) {
    double mean = graph->n > 0 ? (double)graph->start[graph->n] / graph->n : 0;
    return (int64_t)fmax(10 * sqrt(graph->n), 4 * mean);
}
