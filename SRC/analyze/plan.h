/* plan.h: the product of analysis: the permutations, the assembly tree, and the layout of the factors on that tree.
 *
 * A plan may stop short, as a rank's share of the tree and a Schur complement do. Its last `open` positions are then
 * no front's pivots, and a root with u > 0 keeps its contribution block for the caller. */
#pragma once
#include "analyze/graph.h"
#include "analyze/layout.h"
#include "base/pivot.h"

typedef struct {
    int32_t n, open;
    int32_t *row_position, *col_position; /* entry (i, j) of A is entry (row_position[i], col_position[j]) of LU */
    plu_assembly_tree tree;
    plu_factor_layout layout;
} plu_plan;

static inline const plu_panels *plu_panels_of(const plu_plan *plan, const plu_front *front) {
    return &plan->layout.panels[front - plan->tree.fronts];
}

/* Plans the factorization of the host's A, whose graph under row_of_col is `graph` (see plu_graph_build). Column
 * order[k] is eliminated k-th, up to a reordering that keeps the elimination tree. Frees what it made on failure. */
plu_status plu_plan_build(plu_context *context, const plu_csr *a, const int32_t *row_of_col, const plu_graph *graph,
                          const int32_t *order, plu_plan *plan);

/* The same in two steps. An outline lacks only the scatter map. The last `open` columns of the order stay open, and
 * keep their sequence. Frees what it made on failure. */
plu_status plu_plan_outline(plu_context *context, const int32_t *row_of_col, const plu_graph *graph,
                            const int32_t *order, int32_t open, plu_plan *plan);
/* Completes an outline for the host's n x n A, which may hold any part of the pattern that was planned. */
PLU_INTERNAL plu_status plu_plan_targets(plu_context *context, const plu_csr *a, plu_plan *plan);

PLU_INTERNAL void plu_plan_free(plu_context *context, plu_plan *plan); /* accepts a zeroed plan, and leaves one */
