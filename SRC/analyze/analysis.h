/* analysis.h: the analysis of a whole matrix on the host: scale, choose where pivots come from, order, and plan. */
#pragma once
#include "analyze/blocks.h"
#include "analyze/plan.h"

enum { PLU_ORDERING_AUTO, PLU_ORDERING_METIS, PLU_ORDERING_DISSECTION, PLU_ORDERING_NATURAL };
enum { PLU_FACTORIZATION_AUTO, PLU_FACTORIZATION_LU, PLU_FACTORIZATION_CHOLESKY, PLU_FACTORIZATION_LDLT };
enum { PLU_MATCHING_AUTO, PLU_MATCHING_ON, PLU_MATCHING_OFF };
enum { PLU_PIVOTING_AUTO, PLU_PIVOTING_STATIC, PLU_PIVOTING_SYMMETRIC, PLU_PIVOTING_SEARCH };

/* The options of these names. */
typedef struct {
    int factorization, ordering, matching, pivoting, structural_check;
} plu_analysis_options;

/* Copies of what the caller gave; an array is NULL if nothing was. */
typedef struct {
    int32_t *order; /* a permutation, from 0 */
    int64_t order_length;
    int32_t *border; /* the unknowns of the Schur complement, from 0 */
    int64_t border_length;
    double *coordinates; /* by columns */
    int64_t points;
    int dimensions;
} plu_hints;

/* From the cheapest to the safest. */
typedef enum {
    PLU_PLAIN,     /* the diagonal is strong */
    PLU_POSTPONED, /* weak unknowns wait for the eliminations that fill their diagonal entries */
    PLU_MATCHED,   /* a maximum-product matching permutes the rows of an LU, or pairs the unknowns of an L D L^* */
    PLU_SEARCHED   /* the pivots are those of a factorization with threshold pivoting */
} plu_strategy;

/* For a symmetric A: whether a strategy may match, or the present scales are a matching's already, or it may not. */
typedef enum { PLU_ANY_SCALES, PLU_KEPT_SCALES, PLU_UNMATCHED_SCALES } plu_scales;

/* Where the factors are to be. One CPU does not mind the deep trees of minimum degree, and flops cost a GPU little. */
typedef enum {
    PLU_FOR_RANKS,
    PLU_FOR_HOST,
    PLU_FOR_EITHER, /* the GPU, unless the host can make good use of a block triangular form */
    PLU_FOR_GPU
} plu_target;

/* The ordering of the graph of A + A^T, which every plan for a pattern shares unless it permutes the rows. */
typedef struct {
    int32_t *order; /* NULL until an analysis has made it; the owner frees it */
    const char *method;
    /* Likewise, for the fronts that may follow a small simplicial LU: its rows, and then their order of minimum degree.
     */
    int32_t *matched;
} plu_kept_ordering;

/* Others who may dissect a graph sooner, or else decline. If `automatic`, they decline one that has rival orderings. */
typedef struct {
    plu_status (*order)(void *self, const plu_graph *graph, bool automatic, int32_t *order, bool *made);
    /* Given the matching of a symmetric A, and its col_start in the analysis: scales, pairs and orders the unknowns,
     * and makes the plan too, which the helpers keep. They add to the figures' seconds. */
    plu_status (*plan)(void *self, const int32_t *row_of_col, bool automatic, int32_t *order, bool *made);
    void *self;
} plu_helpers;

/* What gets a GPU ready for a graph, whose LU is guessed to take so many flops. It is run once on the calling thread,
 * if possible while the others order, and may give a builder for the analysis to use and close. */
typedef struct {
    plu_tree_builder *(*run)(void *self, const plu_graph *graph, double flops);
    void *self;
} plu_gpu_preparation;

typedef struct {
    const plu_analysis_options *options;
    const plu_hints *hints;
    int base; /* from which messages number rows and columns */
    plu_kept_ordering *kept;
    const plu_helpers *helpers;      /* may be NULL */
    plu_gpu_preparation preparation; /* may have nothing to run */
    plu_symmetry symmetry;           /* PLU_GENERAL asks for an LU. Otherwise A has symmetric scales */
    plu_strategy least;
    bool balanced; /* the scales start from a balance, and not from A's own units */
    plu_scales scales;
    double null_pivot;   /* the size up to which a search takes a scaled entry for zero */
    const int32_t *last; /* unknowns to be eliminated last */
    int last_count;
    bool simplicial; /* the engine can do without fronts */
    plu_target target;
} plu_analysis_request;

/* What an analysis says of itself; each becomes the result of its name. */
typedef struct {
    const char *ordering; /* static */
    double orderings, delayed_pivots, matching_seconds, ordering_seconds, symbolic_seconds, search_seconds;
} plu_analysis_figures;

typedef struct {
    plu_plan plan;
    plu_blocks blocks; /* if there are any, a simplicial LU of them takes the place of the plan and of col_start */
    plu_strategy strategy;
    double *col_start; /* for the equilibration of every later A; NULL without a balance or a matching */
    plu_analysis_figures figures;
} plu_analysis;

PLU_INTERNAL bool plu_strategy_allowed(const plu_analysis_options *options, bool symmetric, plu_strategy strategy);
const char *plu_strategy_name(plu_strategy strategy);

/* Plans by the first strategy from the least requested on that the options allow and that suits A. A is equilibrated,
 * or else has NULL values and gets the plain strategy. A balance or a matching changes its scales. Frees what it made
 * on failure, but for the figures. */
PLU_INTERNAL plu_status plu_analysis_make(plu_context *context, const plu_scaled *a,
                                          const plu_analysis_request *request, plu_analysis *analysis);
PLU_INTERNAL void plu_analysis_free(plu_context *context, plu_analysis *analysis);
