/* equation.c: presents a solver's matrix and factors to the iterative methods. */
#include "solver/handle.h"

double plu_default_tolerance(plu_type type) { return plu_is_single(type) ? 5e-6 : 1e-14; }

double plu_exact_error(plu_type factor_type) { return pow(plu_epsilon(factor_type), 2.0 / 3); }

static plu_status multiply(void *self, const plu_block *x, const plu_block *y) {
    const plu_equation *e = self;
    plu_engine *engine = e->solver->engine;
    if (e->mirrored) PLU_CHECK(plu_conjugate_columns(e->solver, x));
    PLU_CHECK(engine->matrix->multiply(engine, e->op, x, y));
    if (e->mirrored) PLU_CHECK(plu_conjugate_columns(e->solver, x));
    return e->mirrored ? plu_conjugate_columns(e->solver, y) : PLU_OK;
}

/* In place. The null vectors are those of A and A^H, so A^T x = b is solved as A^H conj(x) = conj(b). */
static plu_status solve_deflated(const plu_equation *e, const plu_block *x) {
    plu_solver *s = e->solver;
    bool plain = e->op == PLU_NO_TRANSPOSE;
    if (e->op == PLU_TRANSPOSE) PLU_CHECK(plu_conjugate_columns(s, x));
    PLU_CHECK(plu_deflate_rhs(&s->diagnosis.null, &s->engine->vectors, plain ? PLU_LEFT : PLU_RIGHT, x));
    PLU_CHECK(s->engine->factors->solve(s->engine, plain ? PLU_NO_TRANSPOSE : PLU_CONJUGATE_TRANSPOSE, x, x));
    PLU_CHECK(plu_deflate_solution(&s->diagnosis.null, &s->engine->vectors, plain ? PLU_RIGHT : PLU_LEFT, x));
    return e->op == PLU_TRANSPOSE ? plu_conjugate_columns(s, x) : PLU_OK;
}

plu_status plu_apply_factors(plu_equation *e, const plu_block *b, const plu_block *x) {
    const plu_projection *p = &e->projection;
    plu_engine *engine = e->solver->engine;
    bool deflated = e->deflated && e->solver->diagnosis.null.count > 0;
    if (p->of_x.cols == 0 && !deflated && !e->mirrored) return engine->factors->solve(engine, e->op, b, x);
    PLU_CHECK(plu_vectors_copy(&engine->vectors, b, x));
    if (e->mirrored) PLU_CHECK(plu_conjugate_columns(e->solver, x));
    PLU_CHECK(plu_project(&engine->vectors, &p->of_b, p->coefficients, x));
    PLU_CHECK(deflated ? solve_deflated(e, x) : engine->factors->solve(engine, e->op, x, x));
    PLU_CHECK(plu_project(&engine->vectors, &p->of_x, p->coefficients, x));
    return e->mirrored ? plu_conjugate_columns(e->solver, x) : PLU_OK;
}

static plu_status precondition(void *self, const plu_block *r, const plu_block *z) {
    return plu_apply_factors(self, r, z);
}

/* Underflow excuses some rows of a solution, but never all of it. */
static plu_status run_residual(const plu_equation *e, plu_residual_job *job, plu_residual_norms *norms) {
    plu_engine *engine = e->solver->engine;
    job->weight = e->callbacks.weight;
    job->negligible = e->negligible;
    PLU_CHECK(engine->matrix->residual(engine, e->op, job, norms));
    for (int64_t j = 0; j < job->b.cols; j++) norms[j].error = fmax(norms[j].error, plu_normwise_error(&norms[j]));
    return PLU_OK;
}

static plu_status residual(void *self, const plu_block *b, const plu_block *x, const plu_block *r,
                           plu_residual_norms *norms) {
    return run_residual(self, &(plu_residual_job){.b = *b, .x = *x, .r = *r}, norms);
}

plu_status plu_equation_open(plu_solver *s, plu_transpose op, bool project, plu_equation *e) {
    const plu_engine *engine = s->engine;
    bool plain = op == PLU_NO_TRANSPOSE;
    *e = (plu_equation){.callbacks = {.vectors = &engine->vectors,
                                      .self = e,
                                      .multiply = multiply,
                                      .precondition = precondition,
                                      .residual = residual,
                                      .weight = plain ? engine->row_scale : engine->col_scale},
                        .solver = s,
                        .op = plain || plu_is_complex(engine->vectors.type) ? op : PLU_CONJUGATE_TRANSPOSE,
                        .unit = plain ? engine->col_scale : engine->row_scale,
                        .deflated = true};
    return project ? plu_null_space_for(&s->null_space, &engine->vectors, e->op, &e->projection) : PLU_OK;
}

plu_status plu_equation_adjoint(const plu_equation *e, plu_equation *adjoint) {
    plu_transpose op = e->op == PLU_NO_TRANSPOSE ? PLU_CONJUGATE_TRANSPOSE : PLU_NO_TRANSPOSE;
    PLU_CHECK(plu_equation_open(e->solver, op, e->projection.of_b.cols > 0, adjoint));
    adjoint->mirrored = e->op == PLU_TRANSPOSE;
    return PLU_OK;
}

plu_status plu_measure(plu_equation *e, plu_iterate *it) {
    PLU_CHECK(plu_reserve(e->solver, PLU_EQUATION_RESIDUAL, it->b.cols, &it->r));
    return residual(e, &it->b, &it->x, &it->r, it->norms);
}

plu_status plu_measure_sizes(plu_equation *e, plu_iterate *one, double *sizes) {
    const plu_vectors *v = e->callbacks.vectors;
    PLU_CHECK(plu_reserve(e->solver, PLU_EQUATION_RESIDUAL, 1, &one->r));
    plu_residual_job job = {.b = one->b, .x = one->x, .r = one->r};
    PLU_CHECK(plu_reserve_reals(e->solver, PLU_EQUATION_SIZES, 1, &job.sizes));
    PLU_CHECK(run_residual(e, &job, one->norms));
    size_t bytes = (size_t)v->rows * sizeof *sizes;
    return plu_vectors_agree(v, plu_space_copy(v->space, sizes, PLU_HOST, job.sizes, v->space->memory, bytes));
}

plu_status plu_attempt(plu_equation *e, plu_iterate *it) {
    PLU_CHECK(plu_apply_factors(e, &it->b, &it->x));
    return plu_measure(e, it);
}

plu_status plu_keep_null_part(plu_equation *e, const plu_block *x) {
    const plu_vectors *v = e->callbacks.vectors;
    plu_block dx = {0};
    PLU_CHECK(plu_reserve(e->solver, PLU_EQUATION_CORRECTION, 1, &dx));
    PLU_CHECK(multiply(e, x, &dx));
    PLU_CHECK(plu_apply_factors(e, &dx, &dx));
    PLU_CHECK(plu_vectors_add(v, -1, &dx, 0, &dx));
    PLU_CHECK(plu_vectors_correct(v, 0, e->unit, x, &dx));
    return plu_vectors_copy(v, &dx, x);
}

double plu_worst_error(const plu_iterate *it) {
    double worst = 0;
    for (int64_t j = 0; j < it->b.cols; j++) worst = fmax(worst, it->norms[j].error);
    return worst;
}

double plu_residual_share(plu_type type, const plu_residual_norms *norms) {
    /* Rounding alone leaves a residual of eps/2 |A||x|, so a smaller one says nothing more about x. */
    double residual = fmax(norms->residual, plu_epsilon(type) / 2 * norms->product);
    return !isfinite(residual) ? HUGE_VAL : residual > 0 ? residual / norms->rhs : 0;
}

double plu_larger_share(plu_type type, const plu_residual_norms *norms) {
    const double unscaled = norms->unscaled_residual > 0 ? norms->unscaled_residual / norms->unscaled_rhs : 0;
    return fmax(plu_residual_share(type, norms), unscaled);
}

int64_t plu_first_above(plu_type type, const plu_iterate *it, double share) {
    for (int64_t j = 0; j < it->b.cols; j++)
        if (plu_larger_share(type, &it->norms[j]) > share) return j;
    return -1;
}
