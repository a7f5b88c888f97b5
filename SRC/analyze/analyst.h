/* analyst.h: the state of one analysis, which its steps share. */
#pragma once
#include "analyze/analysis.h"

#include <string.h>

typedef struct {
    const plu_analysis_options *options;
    const plu_hints *hints;
    plu_analysis_figures *figures;
    plu_context *context;
    const plu_scaled *a;
    int32_t n;
    int base;
    plu_kept_ordering *kept;
    const plu_helpers *helpers;
    plu_gpu_preparation preparation; /* until it has been run */
    plu_tree_builder *builder;       /* from then until the first plan, if there is one */
    plu_target target;
    bool symmetric, very_sparse, postponed;
    bool handed_over; /* the helpers have made the plan */
    double clock;
    bool *weak, *paired;
    bool out_of_range; /* the scales of the matching would have been */
    bool triangular;   /* in `order` */
    bool ordered;      /* `order` is that of minimum degree for the graph, at this cost */
    plu_cost cost;
    int32_t *row_of_col, *order, *partner;
    plu_graph graph; /* under row_of_col, once it is built */
} plu_analyst;

static inline bool plu_may_be_helped(const plu_analyst *w) {
    const int ordering = w->options->ordering;
    return w->helpers && !w->hints->order && (ordering == PLU_ORDERING_AUTO || ordering == PLU_ORDERING_DISSECTION);
}

static inline plu_status plu_build_graph(plu_analyst *w) {
    if (!w->graph.start) PLU_CHECK(plu_graph_build(w->context, &w->a->a, w->row_of_col, &w->graph));
    plu_lap(&w->clock, &w->figures->ordering_seconds);
    return PLU_OK;
}

static inline plu_status plu_keep_order(const plu_analyst *w, const char *method) {
    PLU_CHECK(PLU_NEW(w->context, &w->kept->order, w->n));
    w->kept->method = method;
    memcpy(w->kept->order, w->order, (size_t)w->n * sizeof *w->order);
    return PLU_OK;
}

/* preprocess.c */
/* Matches unless the diagonal has no zero, or there are no values. The matching is kept for plu_preprocess. */
plu_status plu_find_transversal(plu_analyst *w, plu_analysis *analysis, bool *found);
void plu_drop_transversal(plu_analyst *w, plu_analysis *analysis);
/* Chooses the strategy, and does what it needs before the ordering. */
plu_status plu_preprocess(plu_analyst *w, const plu_analysis_request *request, plu_analysis *analysis);

/* without_fronts.c: each leaves the analysis with blocks if a simplicial LU is the better one. */
/* Before preprocessing, for a very sparse matrix. */
plu_status plu_try_very_sparse(plu_analyst *w, plu_analysis *analysis);
/* Likewise, for one whose blocks are mostly single, which the host solves before a GPU has its plan. */
plu_status plu_try_nearly_triangular(plu_analyst *w, plu_analysis *analysis);
/* After it, for a matrix that only its block triangular form keeps from filling. */
plu_status plu_try_reducible(plu_analyst *w, plu_analysis *analysis);
