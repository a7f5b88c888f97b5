/* converge.h: runs GMRES on one column until x is right in any units of the unknowns, or cannot be made so. */
#pragma once
#include "vanka/probe.h"
#include "vanka/weights.h"

typedef struct {
    plu_linear_map system;
    const plu_csr *a;         /* its matrix, or NULL if it has only products */
    plu_row_weights *weights; /* the system's, if it has any */
    plu_gain_probe *probe;
    plu_fgmres_workspace *workspace;
    plu_block work; /* PLU_WEIGHING_COLUMNS vectors */
} plu_iteration;

/* Why an x may be wrong although it meets the tolerance, from the least doubt to the most. */
typedef enum {
    PLU_NO_DOUBT,
    PLU_ONE_OF_MANY, /* A is singular to working precision */
    PLU_UNFINISHED,  /* the error is still too large */
    PLU_UNVERIFIED,  /* the probe is open */
    PLU_OUT_OF_DIGITS,
    PLU_OUT_OF_RANGE /* A is singular, and the weights hide a large residual */
} plu_doubt;

typedef struct {
    int steps, probe_steps;
    double reduction, error; /* as in a plu_fgmres_outcome */
    plu_doubt doubt;
} plu_convergence;

/* Spoils b. */
plu_status plu_converge(const plu_iteration *it, const plu_fgmres_goal *goal, const plu_block *b, const plu_block *x,
                        plu_convergence *found);
