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
    bool has_guess;           /* start from x, and not from zero */
    double error;             /* unless 0, go on until the outcome's `error` is at most this too */
    double gain;              /* an earlier outcome's, or 0 */
    const plu_block *weakest; /* unless NULL, gets the direction of any larger gain */
} plu_fgmres_goal;

typedef struct {
    int steps;
    double reduction; /* of the true residual */
    /* If the goal has an error: the most that A^-1 was seen to magnify a weighted residual, and the share of x's 2-norm
     * that it would make of the last. Directions that the iteration has not met are not seen. */
    double gain, error;
} plu_fgmres_outcome;

static inline bool plu_fgmres_meets(const plu_fgmres_goal *goal, const plu_fgmres_outcome *outcome) {
    return outcome->reduction <= goal->reduction && !(outcome->error > goal->error);
}

/* Missing the goal is not a failure: x is then the best iterate, and the outcome says how good it is. */
plu_status plu_fgmres(const plu_linear_map *a, const plu_fgmres_goal *goal, plu_fgmres_workspace *workspace,
                      const plu_block *b, const plu_block *x, plu_fgmres_outcome *outcome);
void plu_fgmres_workspace_free(plu_context *context, plu_fgmres_workspace *workspace);
