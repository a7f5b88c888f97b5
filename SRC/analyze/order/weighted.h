/* weighted.h: the graphs that a dissection works on. */
#pragma once
#include "analyze/graph.h"
#include "analyze/order/chunks.h"
#include "base/scramble.h"

/* The neighbours of v are adjacent[start[v] + k] for k below degree[v]. Gaps between the lists let chunks write theirs
 * without waiting for an exact count. */
typedef struct {
    int32_t n, total_weight;
    int64_t edges; /* at least the sum of the degrees */
    int64_t *start;
    int32_t *degree, *adjacent;
    int32_t *weight; /* the rows that a vertex stands for */
    float *strength; /* beside `adjacent`: the edges that an edge stands for. NULL means 1. */
    bool unweighted; /* every weight is known to be 1 */
} plu_weighted;

static inline const int32_t *plu_neighbours(const plu_weighted *graph, int32_t v) {
    return graph->adjacent + graph->start[v];
}
