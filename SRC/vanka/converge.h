/* converge.h: runs GMRES on one column until x is right in any units of the unknowns, or cannot be made so. */
#pragma once
#include "solver/gmres.h"
#include "vanka/weights.h"

typedef struct {
    plu_linear_map system;
    const plu_csr *a;         /* its matrix, or NULL if it has only products */
    plu_row_weights *weights; /* the system's, if it has any */
    plu_fgmres_workspace *workspace;
    plu_block work; /* PLU_WEIGHING_COLUMNS vectors */
} plu_iteration;

/* Spoils b. The outcome's error is at least the miss of plu_weigh_solution. */
plu_status plu_converge(const plu_iteration *given, const plu_fgmres_goal *goal, const plu_block *b, const plu_block *x,
                        plu_fgmres_outcome *outcome);
