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
    bool *paired; /* whether each position is to form a 2 x 2 pivot with the next; NULL if a search did not say */
    plu_assembly_tree tree;
    plu_factor_layout layout;
} plu_plan;

static inline const plu_panels *plu_panels_of(const plu_plan *plan, const plu_front *front) {
    return &plan->layout.panels[front - plan->tree.fronts];
}

/* Starts the record of some positions, for a back end. */
static inline void plu_start_pivot_record(const plu_plan *plan, int32_t first, int32_t count, plu_pivot *record) {
    for (int32_t k = 0; k < count; k++) record[k] = (plu_pivot){0, PLU_SINGLE, plan->paired && plan->paired[first + k]};
}

typedef enum {
    PLU_USUAL_FRONTS,
    PLU_LEAN_FRONTS, /* store fewer zeros, and so are more */
    PLU_FEW_LEVELS   /* store more where that makes the tree lower */
} plu_front_style;

typedef struct plu_etree plu_etree;
typedef struct plu_tree_builder plu_tree_builder;

/* The pivots to plan for. */
typedef struct {
    const int32_t *order;      /* column order[k] comes k-th, up to a reordering that keeps the elimination tree */
    const int32_t *row_of_col; /* as for plu_graph_build */
    int32_t open;              /* so many of the last columns stay open, and keep their sequence */
    bool symmetric;            /* L D L^* is wanted, and row_of_col moves no row */
    const bool *paired;        /* whether each column forms a 2 x 2 pivot with the next in the order; may be NULL */
    bool pairs_may_lead;       /* they do not depend on the single pivots before them */
    plu_front_style style;
    plu_tree_builder *builder; /* may be NULL, and is if anything stays open */
} plu_elimination;

/* A device that holds a copy of the graph. It gives the host's own tree and counts (etree.h), but without `node`. */
struct plu_tree_builder {
    plu_status (*build)(plu_tree_builder *self, const plu_elimination *elimination, plu_etree *tree);
    void (*close)(plu_tree_builder *self);
};

/* Plans the factorization of a matrix whose graph under row_of_col is `graph`, all but the scatter map. Frees what it
 * made on failure. */
PLU_INTERNAL plu_status plu_plan_outline(plu_context *context, const plu_graph *graph,
                                         const plu_elimination *elimination, plu_plan *plan);
/* Completes an outline for the host's n x n A, which may hold any part of the pattern that was planned. */
PLU_INTERNAL plu_status plu_plan_targets(plu_context *context, const plu_csr *a, plu_plan *plan);

PLU_INTERNAL void plu_plan_free(plu_context *context, plu_plan *plan); /* accepts a zeroed plan, and leaves one */
