/* graph.h: the undirected graph of a sparse matrix. */
#pragma once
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

static inline void plu_graph_free(plu_context *context, plu_graph *graph) {
    plu_free(context, graph->start);
    plu_free(context, graph->adjacent);
    graph->start = NULL;
    graph->adjacent = NULL;
}
