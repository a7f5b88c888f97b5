/* equation.c: presents a solver's matrix and factors to refinement and GMRES. */
#include "solver/handle.h"

#include <math.h>

enum { GMRES_RESTART = 20 };
/* Iterations stop a little inside the tolerance, so that the caller's own residual, rounded otherwise, meets it too. */
static const double MARGIN = 0.9;

double plu_default_tolerance(plu_type type) { return plu_is_single(type) ? 5e-6 : 1e-14; }

static plu_status multiply(void *self, const plu_block *x, const plu_block *y) {
    const plu_equation *e = self;
    return e->solver->engine->ops->multiply(e->solver->engine, e->op, x, y);
}

static plu_status apply_factors(void *self, const plu_block *r, const plu_block *z) {
    const plu_equation *e = self;
    const plu_projection *p = &e->projection;
    plu_engine *engine = e->solver->engine;
    if (p->of_b.cols == 0) return engine->ops->solve(engine, e->op, r, z);
    PLU_CHECK(plu_vectors_copy(&engine->vectors, r, z));
    PLU_CHECK(plu_project(&engine->vectors, &p->of_b, p->coefficients, z));
    PLU_CHECK(engine->ops->solve(engine, e->op, z, z));
    return plu_project(&engine->vectors, &p->of_x, p->coefficients, z);
}

/* One huge unknown, as other units make it, lets every denominator pass for vanishing. So the relaxed error is not
 * allowed below the normwise one of the scaled rows, which the units of the unknowns do not change. */
static void limit_relaxation(plu_residual_norms *norms) {
    double normwise = norms->residual / (norms->product + norms->rhs);
    if (normwise > norms->relaxed) norms->relaxed = fmin(normwise, norms->strict);
}

static plu_status residual(void *self, const plu_block *b, const plu_block *x, const plu_block *r,
                           plu_residual_norms *norms) {
    const plu_equation *e = self;
    plu_engine *engine = e->solver->engine;
    double epsilon = plu_epsilon(engine->vectors.type);
    plu_residual_job job = {.b = *b, .x = *x, .r = *r, .weight = e->callbacks.weight};
    job.vanishing = fmin(1000 * (double)engine->n * epsilon, sqrt(epsilon));
    PLU_CHECK(engine->ops->residual(engine, e->op, &job, norms));
    for (int64_t j = 0; j < b->cols; j++) limit_relaxation(&norms[j]);
    return PLU_OK;
}

static void follow_scales(plu_equation *e) {
    e->callbacks.weight = e->op == PLU_NO_TRANSPOSE ? e->solver->engine->row_scale : e->solver->engine->col_scale;
}

plu_status plu_equation_open(plu_solver *s, plu_transpose op, bool project, plu_equation *e) {
    *e = (plu_equation){.callbacks = {&s->engine->vectors, e, multiply, apply_factors, residual, NULL}};
    e->solver = s, e->op = op;
    follow_scales(e);
    return project ? plu_null_space_for(&s->null_space, &s->engine->vectors, op, &e->projection) : PLU_OK;
}

plu_status plu_attempt(plu_equation *e, plu_iterate *it) {
    follow_scales(e);
    PLU_CHECK(plu_room_reserve(e->callbacks.vectors, &e->solver->rooms[PLU_ROOM_RESIDUAL], it->b.cols, &it->r));
    PLU_CHECK(apply_factors(e, &it->b, &it->x));
    return residual(e, &it->b, &it->x, &it->r, it->norms);
}

plu_status plu_improve_by_refinement(plu_equation *e, double tolerance, const plu_iterate *it) {
    plu_solver *s = e->solver;
    return plu_refine(&e->callbacks, MARGIN * tolerance, s->common.settings.max_refinement_steps,
                      &s->rooms[PLU_ROOM_TRIAL], it, &e->refinement_steps);
}

typedef struct {
    plu_equation *equation;
    plu_correction *correct;
    void *self;
} detour;

static plu_status detour_correct(void *self, const plu_block *r, const plu_block *z) {
    const detour *d = self;
    return d->correct(d->self, r, z);
}

static plu_status detour_residual(void *self, const plu_block *b, const plu_block *x, const plu_block *r,
                                  plu_residual_norms *norms) {
    return residual(((detour *)self)->equation, b, x, r, norms);
}

plu_status plu_refine_with(plu_equation *e, plu_correction *correct, void *self, double tolerance, int max_steps,
                           const plu_iterate *one, int *steps) {
    const plu_linear_map a = {
        e->callbacks.vectors, &(detour){e, correct, self}, NULL, detour_correct, detour_residual, NULL};
    PLU_CHECK(residual(e, &one->b, &one->x, &one->r, one->norms));
    return plu_refine(&a, MARGIN * tolerance, max_steps, &e->solver->rooms[PLU_ROOM_TRIAL], one, steps);
}

typedef struct {
    plu_equation *equation;
    int steps_left;
} corrector;

static plu_status correct_by_gmres(void *self, const plu_block *r, const plu_block *z) {
    corrector *c = self;
    plu_equation *e = c->equation;
    const plu_fgmres_goal goal = {.reduction = sqrt(plu_epsilon(e->callbacks.vectors->type)),
                                  .restart = GMRES_RESTART,
                                  .max_steps = PLU_MIN(c->steps_left, GMRES_RESTART)};
    plu_fgmres_outcome outcome = {0};
    PLU_CHECK(plu_fgmres(&e->callbacks, &goal, &e->solver->gmres, r, z, &outcome));
    c->steps_left -= outcome.steps;
    e->gmres_steps += outcome.steps;
    return PLU_OK;
}

plu_status plu_improve_by_gmres(plu_equation *e, double tolerance, const plu_iterate *it) {
    int max_steps = e->solver->common.settings.max_gmres_steps, cycles = 0;
    for (int64_t j = 0; j < it->b.cols; j++) {
        if (it->norms[j].relaxed <= tolerance) continue;
        const plu_iterate one = plu_iterate_column(e->callbacks.vectors, it, j);
        PLU_CHECK(
            plu_refine_with(e, correct_by_gmres, &(corrector){e, max_steps}, tolerance, max_steps, &one, &cycles));
        if (one.norms->relaxed > tolerance && plu_can_climb(e->solver)) break; /* the others will get new factors */
    }
    return PLU_OK;
}
