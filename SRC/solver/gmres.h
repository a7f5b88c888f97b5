/* gmres.h: restarted flexible GMRES, preconditioned from the right. */
#pragma once
#include "solver/operator.h"

/* Starts zeroed. A later run that is no larger allocates nothing. */
typedef struct {
    plu_workspace basis, directions;
    plu_number *numbers; /* on the host */
    int restart;         /* that they suffice for */
} plu_fgmres_workspace;

typedef struct {
    double reduction; /* stop once the residual's 2-norm is at most this share of b's */
    int restart, max_steps;
    bool has_guess; /* start from x, and not from zero */
} plu_fgmres_goal;

typedef struct {
    int steps;
    double reduction; /* of the true residual */
} plu_fgmres_outcome;

/* Missing the goal is not a failure: x is then the best iterate, and the outcome says how good it is. */
plu_status plu_fgmres(const plu_linear_map *a, const plu_fgmres_goal *goal, plu_fgmres_workspace *workspace,
                      const plu_block *b, const plu_block *x, plu_fgmres_outcome *outcome);
void plu_fgmres_workspace_free(plu_context *context, plu_fgmres_workspace *workspace);
