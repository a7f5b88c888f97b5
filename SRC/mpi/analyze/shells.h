/* shells.h: lays a graph out for its top cuts. Each rank gets a shell: some whole levels of a search from a corner.
 * Neighbours then mostly share a rank, and no result depends on how the caller numbered or dealt the rows
 * among the ranks. A rank holds at most one level more than its share. */
#pragma once
#include "analyze/order/levels.h"
#include "mpi/analyze/subgraph.h"
#include "mpi/analyze/twins.h"

enum { PLU_MOST_COMPONENTS = 8 };
/* Why a row has no depth, and is in no shell. */
enum { PLU_DENSE_ROW = -1, PLU_ISOLATED_ROW = -2, PLU_STRAY_ROW = -3 /* in a small component */, PLU_TWIN_ROW = -4 };

typedef struct {
    int count;       /* of the ranks that take part, which are the first; 0 if the graph does not suit them */
    int32_t *depth;  /* of each local column of the caller's slab; levels are numbered on through the components */
    plu_route route; /* from there */
    plu_twins twins; /* among its rows */
    int components;
    int32_t first_level[PLU_MOST_COMPONENTS + 1];
    int64_t edges;
    int32_t whole; /* the vertices in all shells, less twins */
    bool tangled, has_hubs;
    bool of_box; /* the graph is a plain grid. Then a shell is the rank's rows, without edges, and has all fields */

    /* The rank's own vertices come first, breadth first. Each stands for a row and its twins, and has the first's id.
     */
    plu_slab graph;
    int32_t *vertex; /* of each row that came */
    int32_t *weight; /* of each own vertex */
    int fields;
    int32_t *distance; /* for each field, one for each local column. The first is the depth */
} plu_shells;

/* These are collective. `rows` has a symmetric pattern. The twins are taken from `kept`; the rest must be freed, after
 * a failure too. */
plu_status plu_shells_make(plu_temporaries *kept, plu_peers *peers, const int64_t *first_row, plu_slab *rows,
                           plu_shells *shells);
/* box.c: a step of that, which does nothing unless the graph is a plain grid of fewer levels. */
plu_status plu_shells_of_box(plu_peers *peers, const plu_slab *rows, int32_t most_levels, plu_shells *shells);
/* landmarks.c: adds the other fields. */
plu_status plu_shells_measure(plu_peers *peers, plu_shells *shells);
void plu_shells_free(plu_context *context, plu_shells *shells);

static inline int32_t *plu_shell_field(const plu_shells *shells, int field) {
    return shells->distance + (int64_t)field * shells->graph.a.cols;
}

static inline int plu_component_of(const plu_shells *shells, int32_t v) {
    int component = 0;
    while (shells->first_level[component + 1] <= shells->distance[v]) component++;
    return component;
}
