/* converge.c: see converge.h. */
#include "vanka/converge.h"

#include <limits.h>
#include <math.h>

/* The probe's problem is often harder than the caller's, and x cannot be judged without it. */
enum { LEAST_PROBE_STEPS = 1000, PROBE_STEPS_PER_STEP = 4 };
/* The weakest direction gets 1 / sqrt(n) of random noise, as a standard deviation. One sample may hold far less. */
static const double DEVIATIONS = 3;

typedef struct {
    const plu_iteration *it;
    const plu_fgmres_goal *goal;
    const plu_block *b, *x;
    plu_convergence *found;
    double gain;                        /* the most that the weighted A's inverse is known to magnify */
    double residual, unweighted, terms; /* the norms of b - A x, with and without weights, and of the terms of A x */
} column;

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

/* The first weights take all unknowns to be of one size. Where x shows that they hid rows, it gives the next ones.
 * An x that meets the tolerance is left with the miss of plu_weigh_solution as its error. */
static plu_status iterate_in_own_units(column *c, bool has_guess) {
    plu_iteration it = *c->it;
    plu_fgmres_goal goal = *c->goal;
    plu_convergence *found = c->found;
    goal.has_guess = has_guess;
    for (int before = -1;; goal.has_guess = true) {
        plu_fgmres_outcome outcome = {.steps = found->steps};
        PLU_CHECK(iterate(&it, goal, c->b, c->x, &outcome));
        const bool met = outcome.reduction <= goal.reduction;
        found->steps = outcome.steps;
        found->reduction = outcome.reduction;
        found->error = met ? 0 : outcome.error;
        if (before < 0) c->gain = fmax(c->gain, outcome.gain);
        if (!met || goal.error == 0 || !it.system.weight) return PLU_OK;
        PLU_CHECK(plu_weigh_solution(&it.system, it.a, c->b, c->x, goal.error, &it.work, it.weights, &found->error));
        if (found->error <= goal.error || outcome.steps == before) return PLU_OK;
        before = outcome.steps;
        it.system.weight = it.weights->by_solution;
    }
}

static plu_status consult_probe(column *c) {
    const plu_iteration *it = c->it;
    plu_gain_probe *probe = it->probe;
    const double steps =
        PLU_MAX(c->goal->max_steps, LEAST_PROBE_STEPS) + (double)c->found->steps * PROBE_STEPS_PER_STEP;
    PLU_CHECK(plu_probe_recognize(probe, &it->system, &it->work));
    const int before = probe->steps;
    PLU_CHECK(
        plu_probe_advance(probe, &it->system, &it->work, it->workspace, c->goal->restart, (int)fmin(steps, INT_MAX)));
    c->found->probe_steps = probe->steps - before;
    c->gain = fmax(c->gain, fmax(probe->gain, probe->open_gain));
    return PLU_OK;
}

/* The share of x that A^-1 makes of the residual in the work's first column. The gain bounds it, as if all of that lay
 * in the weakest direction. Where the bound is too large it is solved for, into the second column, until the bound on
 * the rest is small. */
static plu_status find_effect(column *c, double *norm, double *error, bool *solved) {
    const plu_iteration *it = c->it;
    const plu_vectors *v = it->system.vectors;
    const plu_block r = plu_column(v, &it->work, 0), correction = plu_column(v, &it->work, 1);
    double size = 0, change = 0;
    PLU_CHECK(plu_vectors_norm(v, c->x, &size));
    PLU_CHECK(plu_weighted_norm(&it->system, &r, &correction, norm));
    const double bound = *error = c->gain * *norm / size;
    *solved = bound > c->goal->error && it->probe->verdict != PLU_PROBE_OPEN && c->found->steps < c->goal->max_steps;
    if (!*solved) return PLU_OK;
    const plu_fgmres_goal goal = {c->goal->error / bound / 4, c->goal->restart, c->goal->max_steps, .error = 0};
    plu_fgmres_outcome outcome = {.steps = c->found->steps};
    PLU_CHECK(iterate(it, goal, &r, &correction, &outcome));
    PLU_CHECK(plu_vectors_norm(v, &correction, &change));
    c->found->steps = outcome.steps;
    *solved = outcome.reduction < 1 && change / size < 2 * bound;
    *error = fmin(bound, change / size + bound * outcome.reduction);
    return PLU_OK;
}

/* Iterative refinement. Corrections that no longer halve are those of the residual's rounding. */
static plu_status refine(column *c) {
    const plu_linear_map *a = &c->it->system;
    const plu_block r = plu_column(a->vectors, &c->it->work, 0), correction = plu_column(a->vectors, &c->it->work, 1);
    double error = HUGE_VAL;
    for (;;) {
        const double before = error;
        bool solved = false;
        PLU_CHECK(a->multiply(a->self, c->x, &r));
        PLU_CHECK(plu_vectors_add(a->vectors, 1, c->b, -1, &r));
        PLU_CHECK(plu_vectors_norm(a->vectors, &r, &c->unweighted));
        PLU_CHECK(find_effect(c, &c->residual, &error, &solved));
        c->found->error = fmax(c->found->error, error);
        if (error <= c->goal->error || !solved || !(error < before / 2)) return PLU_OK;
        PLU_CHECK(plu_vectors_add(a->vectors, 1, &correction, 1, c->x));
        PLU_CHECK(iterate_in_own_units(c, true));
    }
}

/* Rounding A, b or the residual moves each row by eps/2 of its terms, and x is no surer than that leaves it. Rows of a
 * uniform material round alike, so the noise has one sign, unless that would take it out of the range. */
static plu_status add_rounding(column *c, double *error) {
    const plu_iteration *it = c->it;
    const plu_vectors *v = it->system.vectors;
    const plu_block noise = plu_column(v, &it->work, 0), spare = plu_column(v, &it->work, 1);
    double size = 0;
    bool solved = false;
    PLU_CHECK(plu_vectors_norm(v, c->x, &size));
    PLU_CHECK(plu_draw_terms(it->probe, &it->system, c->x, &spare, &noise));
    PLU_CHECK(plu_weighted_norm(&it->system, &noise, &spare, &c->terms));
    *error = c->gain * plu_epsilon(v->type) / 2 * c->terms / size;
    if (*error > c->goal->error && c->found->error <= c->goal->error) {
        const double likely = DEVIATIONS * *error / sqrt((double)v->rows);
        if (!it->probe->has_null) PLU_CHECK(plu_drop_signs(v, &noise));
        PLU_CHECK(plu_vectors_add(v, plu_epsilon(v->type) / 2, &noise, 0, &noise));
        PLU_CHECK(find_effect(c, &size, error, &solved));
        *error = fmax(*error, likely);
    }
    c->found->error = fmax(c->found->error, *error);
    return PLU_OK;
}

/* No x is better than one whose residual is only rounding, so that stands unless an open probe speaks against it. In a
 * singular A, rows whose weights are tiny may hold all of b's distance from the range. */
static plu_doubt find_doubt(const column *c, double rhs, double least_error) {
    const plu_probe_verdict verdict = c->it->probe->verdict;
    const bool rounding = c->residual <= plu_rounding_share(c->it->system.vectors->type) * c->terms;
    const bool has_steps = c->found->steps < c->goal->max_steps && verdict != PLU_PROBE_OPEN;
    if (verdict == PLU_PROBE_SINGULAR && c->unweighted > sqrt(c->goal->reduction) * rhs) return PLU_OUT_OF_RANGE;
    if (!(c->found->error <= c->goal->error))
        return has_steps && (rounding || least_error > c->goal->error) ? PLU_OUT_OF_DIGITS : PLU_UNFINISHED;
    if (verdict == PLU_PROBE_OPEN && !rounding) return PLU_UNVERIFIED;
    return verdict == PLU_PROBE_SINGULAR || c->it->probe->has_reaction ? PLU_ONE_OF_MANY : PLU_NO_DOUBT;
}

/* The probe comes second, so that a solve which fails does not pay for it. */
static plu_status solve_and_verify(column *c) {
    const plu_vectors *v = c->it->system.vectors;
    double size = 0, rhs = 0, least_error = 0;
    PLU_CHECK(iterate_in_own_units(c, c->goal->has_guess));
    if (c->goal->error == 0 || !(c->found->reduction <= c->goal->reduction)) return PLU_OK;
    PLU_CHECK(plu_vectors_norm(v, c->x, &size));
    if (size == 0) return PLU_OK;
    PLU_CHECK(consult_probe(c));
    PLU_CHECK(refine(c));
    PLU_CHECK(add_rounding(c, &least_error));
    PLU_CHECK(plu_vectors_norm(v, c->b, &rhs));
    c->found->doubt = find_doubt(c, rhs, least_error);
    return PLU_OK;
}

/* Norms are sums of squares, so a very large or small b is solved for in other units, which is exact. */
plu_status plu_converge(const plu_iteration *it, const plu_fgmres_goal *goal, const plu_block *b, const plu_block *x,
                        plu_convergence *found) {
    const plu_vectors *v = it->system.vectors;
    const plu_block spare = plu_column(v, &it->work, 0);
    column c = {it, goal, b, x, found, .gain = 0};
    double norm = 0;
    *found = (plu_convergence){0};
    PLU_CHECK(plu_weighted_norm(&it->system, b, &spare, &norm));
    const double unit = norm < 0x1p-300 ? 0x1p-600 : norm > 0x1p300 ? 0x1p600 : 1;
    if (unit == 1) return solve_and_verify(&c);
    PLU_CHECK(plu_vectors_add(v, 1 / unit, b, 0, b));
    if (goal->has_guess) PLU_CHECK(plu_vectors_add(v, 1 / unit, x, 0, x));
    PLU_CHECK(solve_and_verify(&c));
    return plu_vectors_add(v, unit, x, 0, x);
}
