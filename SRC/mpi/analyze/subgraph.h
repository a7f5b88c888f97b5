/* subgraph.h: sends vertices with their lists of neighbours to other ranks, where those that meet make a graph.
 * A vertex travels under its id, a number that is the same on all ranks. */
#pragma once
#include "analyze/graph.h"
#include "mpi/slab.h"

typedef struct {
    int64_t ids; /* all are below this */
    int32_t count;
    const int32_t *id; /* these ascend, on through the ranks */
    const int64_t *start;
    const int32_t *adjacent; /* may include the vertex itself */
    const int32_t *id_of;    /* for the entries of `adjacent` */
} plu_lists;

static inline plu_lists plu_lists_of(const plu_slab *slab) {
    return (plu_lists){slab->n, slab->a.rows, slab->column + slab->own, slab->a.start, slab->a.col, slab->column};
}

/* First the inner vertices, and then their other neighbours, the halo, each by ascending id. The halo's lists hold only
 * inner vertices. If the ids ascend in each list, the lists ascend. */
typedef struct {
    plu_graph graph;
    int32_t inner;
    int32_t *id;
    plu_route route; /* of the inner vertices */
} plu_subgraph;

/* Collective. A vertex with a negative destination stays behind. The subgraph must be freed after a failure too. */
plu_status plu_subgraph_gather(plu_peers *peers, const plu_lists *lists, const int32_t *destination, plu_subgraph *sub);
void plu_subgraph_free(plu_context *context, plu_subgraph *sub); /* accepts a zeroed one, and leaves one */

/* Sorts each of n lists, drops its repeats, and closes the gaps. */
void plu_tidy_lists(int32_t n, int64_t *start, int32_t *adjacent);
