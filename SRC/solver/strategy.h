/* strategy.h: the analysis of a whole matrix on the host, by one of the strategies for finding pivots. */
#pragma once
#include "analyze/plan.h"
#include "solver/common.h"

/* From the cheapest to the safest. */
typedef enum {
    PLU_PLAIN,     /* the diagonal is strong */
    PLU_POSTPONED, /* weak unknowns wait for the eliminations that fill their diagonal entries */
    PLU_MATCHED,   /* rows are permuted by a maximum-product matching */
    PLU_SEARCHED   /* the pivots are those of a factorization with threshold pivoting */
} plu_strategy;

typedef struct {
    plu_strategy least;
    bool balanced;       /* the scales start from a balance, and not from A's own units */
    bool single;         /* the factors are in float */
    double null_pivot;   /* the size up to which a search takes a scaled entry for zero */
    const int32_t *last; /* unknowns to be eliminated last */
    int last_count;
} plu_plan_request;

typedef struct {
    plu_plan plan;
    plu_strategy strategy;
    double *col_start; /* for the equilibration of every later A; NULL without a balance or a matching */
} plu_analysis;

bool plu_strategy_allowed(const plu_choices *choices, plu_strategy strategy);
const char *plu_strategy_name(plu_strategy strategy);

/* Plans by the first strategy from the least requested on that the options allow and that suits A. A is equilibrated,
 * or else has NULL values and gets the plain strategy. A balance or a matching changes its scales. Fills the results
 * that describe the plan, and adds to the times. Messages number from `base`. Frees what it made on failure. */
plu_status plu_analysis_make(plu_common *common, const plu_scaled *a, int base, const plu_plan_request *request,
                             plu_analysis *analysis);
void plu_analysis_free(plu_context *context, plu_analysis *analysis);

void plu_describe_plan(const plu_plan *plan, plu_type type, plu_results *results);

/* Whether the plain strategy suits an equilibrated A on the host. */
plu_status plu_plain_suits(plu_common *common, const plu_scaled *a, bool *suits);
