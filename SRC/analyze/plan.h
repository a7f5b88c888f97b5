/* plan.h: the product of analysis, which fixes the fronts and where each entry of the factors lies.
 * Invariants: fronts are in postorder, so a subtree is a range of fronts, of positions and of the factors' buffer.
 *
 * A plan may stop short, as a rank's share of the tree and a Schur complement do. Its last `open` positions are then
 * no front's pivots, and a root with u > 0 keeps its update matrix for the caller. */
#pragma once
#include "analyze/front.h"
#include "analyze/graph.h"

typedef struct {
    int32_t n, open;
    int32_t *row_position, *col_position; /* entry (i, j) of A is entry (row_position[i], col_position[j]) of LU */

    int32_t front_count;
    plu_front *fronts;
    int32_t *children; /* ascending for each parent, which is the order in which their updates are added */

    int64_t row_count;
    int32_t *rows;  /* for each front, the ascending positions of its u later unknowns */
    int32_t *slots; /* for each of those, its index in the parent's front, or at a root among the open positions */

    int64_t nnz;
    int64_t *target; /* for each entry of A, its offset in the factors' buffer; -1 if its row and column are open */

    int64_t panel_size; /* scalars in the factors' buffer, padding included */
    double flops;       /* of one factorization in a real type */
} plu_plan;

/* A pivot with m rows below it costs m divisions and 2 m^2 flops; this is the sum for m = u .. u + s - 1. */
static inline double plu_front_flops(double s, double u) {
    double sum = s * u + s * (s - 1) / 2, squares = s * u * (u + s - 1) + s * (s - 1) * (2 * s - 1) / 6;
    return sum + 2 * squares;
}

/* A front's time on a core, in flops. The lesser terms stand for the passes over memory and the calls. */
static inline double plu_front_cost(const plu_front *front) {
    double s = front->s, u = front->u;
    return 2 * s * (s * s / 3 + s * u + u * u) + 30 * (s + u) * (s + u) + 4000;
}

/* Plans the factorization of the host's A, whose graph under row_of_col is `graph` (see plu_graph_build). Column
 * order[k] is eliminated k-th, up to a reordering that keeps the elimination tree. Frees what it made on failure. */
plu_status plu_plan_build(plu_context *context, const plu_csr *a, const int32_t *row_of_col, const plu_graph *graph,
                          const int32_t *order, plu_plan *plan);

/* The same in two steps. An outline lacks only nnz and target. The last `open` columns of the order stay open, and
 * keep their sequence. Frees what it made on failure. */
plu_status plu_plan_outline(plu_context *context, const int32_t *row_of_col, const plu_graph *graph,
                            const int32_t *order, int32_t open, plu_plan *plan);
/* Completes an outline for the host's n x n A, which may hold any part of the pattern that was planned. */
plu_status plu_plan_targets(plu_context *context, const plu_csr *a, plu_plan *plan);

void plu_plan_free(plu_context *context, plu_plan *plan); /* accepts a zeroed plan, and leaves one */
