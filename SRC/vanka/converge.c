/* converge.c: see converge.h. */
#include "vanka/converge.h"

#include <math.h>

/* Goes on from x, within what is left of the steps. On a singular system rounding can ruin the end of a cycle, which is
 * then discarded. Shorter ones save its gain. */
static plu_status iterate(const plu_iteration *it, plu_fgmres_goal goal, const plu_block *b, const plu_block *x,
                          plu_fgmres_outcome *outcome) {
    int steps = outcome->steps;
    goal.max_steps -= steps;
    do {
        PLU_CHECK(plu_fgmres(&it->system, &goal, it->workspace, b, x, outcome));
        goal.max_steps -= outcome->steps;
        goal.restart = PLU_MIN(goal.restart, outcome->steps) / 2;
        goal.has_guess = true;
        goal.gain = outcome->gain;
        outcome->steps = steps += outcome->steps;
    } while (!plu_fgmres_meets(&goal, outcome) && goal.max_steps > 0 && goal.restart > 0);
    return PLU_OK;
}

/* A guess that meets the tolerance already would show no gain, and is taken for the x of the solve that saw this one.
 * Any other may be for another A. */
static plu_status vet_gain(const plu_iteration *it, plu_fgmres_goal *goal, const plu_block *b, const plu_block *x) {
    plu_fgmres_outcome guess;
    if (goal->gain == 0) return PLU_OK;
    PLU_CHECK(plu_fgmres(&it->system, &(plu_fgmres_goal){.has_guess = true}, it->workspace, b, x, &guess));
    if (!(guess.reduction <= goal->reduction)) goal->gain = 0;
    return PLU_OK;
}

/* The first weights take all unknowns to be of one size. Where x shows that they hid rows, it gives the next ones. */
static plu_status iterate_in_own_units(plu_iteration *it, plu_fgmres_goal goal, const plu_block *b, const plu_block *x,
                                       plu_fgmres_outcome *outcome) {
    *outcome = (plu_fgmres_outcome){0};
    PLU_CHECK(vet_gain(it, &goal, b, x));
    for (int before = -1;; goal.has_guess = true) {
        double miss = 0;
        PLU_CHECK(iterate(it, goal, b, x, outcome));
        if (!plu_fgmres_meets(&goal, outcome) || goal.error == 0 || !it->system.weight) return PLU_OK;
        PLU_CHECK(plu_weigh_solution(&it->system, it->a, b, x, goal.error, &it->work, it->weights, &miss));
        outcome->error = fmax(outcome->error, miss);
        if (miss <= goal.error || outcome->steps == before) return PLU_OK;
        before = outcome->steps;
        it->system.weight = it->weights->by_solution;
    }
}

/* Norms are sums of squares, so a very large or small b is solved for in other units, which is exact. */
plu_status plu_converge(const plu_iteration *given, const plu_fgmres_goal *goal, const plu_block *b, const plu_block *x,
                        plu_fgmres_outcome *outcome) {
    plu_iteration it = *given;
    const plu_vectors *v = it.system.vectors;
    const plu_block spare = plu_column(v, &it.work, 0);
    double norm = 0;
    if (it.system.weight) PLU_CHECK(plu_vectors_scale(v, it.system.weight, false, b, &spare));
    PLU_CHECK(plu_vectors_norm(v, it.system.weight ? &spare : b, &norm));
    const double unit = norm < 0x1p-300 ? 0x1p-600 : norm > 0x1p300 ? 0x1p600 : 1;
    if (unit == 1) return iterate_in_own_units(&it, *goal, b, x, outcome);
    PLU_CHECK(plu_vectors_add(v, 1 / unit, b, 0, b));
    if (goal->has_guess) PLU_CHECK(plu_vectors_add(v, 1 / unit, x, 0, x));
    PLU_CHECK(iterate_in_own_units(&it, *goal, b, x, outcome));
    return plu_vectors_add(v, unit, x, 0, x);
}
