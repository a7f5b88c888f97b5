/* graph.h: the undirected graph of a sparse matrix. */
#pragma once
#include "base/prefetch.h"
#include "matrix/csr.h"

/* Each edge is listed from both ends, without loops; a vertex's neighbours ascend. */
typedef struct {
    int32_t n;
    int64_t *start;
    int32_t *adjacent;
} plu_graph;

/* The graph of B + B^T, where row j of B is row row_of_col[j] of the host's square A (NULL: B is A). */
PLU_INTERNAL plu_status plu_graph_build(plu_context *context, const plu_csr *a, const int32_t *row_of_col,
                                        plu_graph *graph);

static inline int64_t plu_degree(const plu_graph *graph, int32_t v) { return graph->start[v + 1] - graph->start[v]; }

/* Whether u and v are neighbours, and share all their other neighbours. */
static inline bool plu_are_twins(const plu_graph *graph, int32_t u, int32_t v) {
    if (plu_degree(graph, u) != plu_degree(graph, v) || plu_degree(graph, u) == 0) return false;
    const int32_t *of_u = graph->adjacent + graph->start[u], *of_v = graph->adjacent + graph->start[v];
    const int32_t *last = of_u + plu_degree(graph, u) - 1;
    for (int64_t others = last - of_u; others > 0; others--) {
        of_u += *of_u == v;
        of_v += *of_v == u;
        if (*of_u++ != *of_v++) return false;
    }
    return of_u > last || *last == v;
}

PLU_PREFETCHER plu_prefetch_list(const int32_t *list, int64_t length) {
    for (int64_t k = 0; k < length; k += 16) __builtin_prefetch(list + k);
    __builtin_prefetch(list + length);
}

/* For a loop that takes the vertices of a list in turn, with so many left: their lists are scattered over memory. */
PLU_PREFETCHER plu_prefetch_ahead(const plu_graph *graph, const int32_t *next, int32_t left) {
    enum { AHEAD = 8 };
    if (left > 2 * AHEAD) __builtin_prefetch(&graph->start[next[2 * AHEAD]]);
    if (left > AHEAD) plu_prefetch_list(graph->adjacent + graph->start[next[AHEAD]], plu_degree(graph, next[AHEAD]));
}

static inline void plu_graph_free(plu_context *context, plu_graph *graph) {
    plu_free(context, graph->start);
    plu_free(context, graph->adjacent);
    graph->start = NULL;
    graph->adjacent = NULL;
}
