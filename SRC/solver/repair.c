/* repair.c: brings solutions within the tolerance on the present factors. */
#include "solver/handle.h"

enum {
    GMRES_RESTART = 20,
    PATIENCE = 4 /* steps on the small rows that gain little */
};

plu_status plu_improve_by_refinement(plu_equation *e, double tolerance, const plu_iterate *it) {
    plu_solver *s = e->solver;
    return plu_refine(&e->callbacks, PLU_MARGIN * tolerance, s->common.settings.max_refinement_steps,
                      &s->workspaces[PLU_REPAIR_TRIALS], it, &e->refinement_steps);
}

typedef struct {
    double least; /* of the stored residuals so far */
    int patience; /* 0 once the column is done */
} progress;

/* The power of two that brings a column's stored residual near 1, where factors in float can take it. */
static double magnification(const plu_residual_norms *norms) { return ldexp(1, -ilogb(fmax(norms->stored, DBL_MIN))); }

static plu_status correct_small_rows(plu_equation *e, const plu_iterate *it, const progress *columns,
                                     const plu_block *trials) {
    const plu_vectors *v = e->callbacks.vectors;
    /* Zeros take nothing this far below the residual, or its noise would refill them for ever. */
    double share = plu_exact_error(plu_factor_type(e->solver));
    for (int64_t j = 0; j < it->b.cols; j++) {
        const plu_block r = plu_column(v, &it->r, j);
        if (columns[j].patience > 0) PLU_CHECK(plu_vectors_add(v, magnification(&it->norms[j]), &r, 0, &r));
    }
    PLU_CHECK(plu_apply_factors(e, &it->r, trials));
    for (int64_t j = 0; j < it->b.cols; j++) {
        const plu_block x = plu_column(v, &it->x, j), trial = plu_column(v, trials, j);
        if (columns[j].patience == 0) continue;
        PLU_CHECK(plu_vectors_add(v, 1 / magnification(&it->norms[j]), &trial, 0, &trial));
        PLU_CHECK(plu_vectors_correct(v, share * it->norms[j].stored, e->unit, &x, &trial));
    }
    return PLU_OK;
}

static plu_status step_on_small_rows(plu_equation *e, double tolerance, const plu_iterate *it, progress *columns) {
    const plu_vectors *v = e->callbacks.vectors;
    plu_residual_norms norms[PLU_BATCH];
    plu_iterate trials = {.b = it->b, .norms = norms};
    PLU_CHECK(plu_reserve(e->solver, PLU_REPAIR_TRIALS, it->b.cols, &trials.x));
    PLU_CHECK(correct_small_rows(e, it, columns, &trials.x));
    PLU_CHECK(plu_measure(e, &trials));
    for (int64_t j = 0; j < it->b.cols; j++) {
        progress *column = &columns[j];
        if (!(plu_normwise_error(&norms[j]) <= tolerance)) column->patience = 0;
        if (column->patience == 0) continue;
        const plu_block x = plu_column(v, &it->x, j), trial = plu_column(v, &trials.x, j);
        PLU_CHECK(plu_vectors_copy(v, &trial, &x));
        it->norms[j] = norms[j];
        if (norms[j].stored >= PLU_CANCELLED_SHARE * column->least) column->patience--;
        if (norms[j].error <= e->negligible) column->patience = 0;
        column->least = fmin(column->least, norms[j].stored);
    }
    return PLU_OK;
}

static bool any_left(const progress *columns, int64_t count) {
    for (int64_t j = 0; j < count; j++)
        if (columns[j].patience > 0) return true;
    return false;
}

/* A solve leaves noise of eps times its largest entry in all the others. Refinement that corrects only the rows that
 * miss solves for ever smaller residuals, so each step reaches entries up to 1/eps times smaller. The error stays near
 * 1 meanwhile, and progress shows in the largest of those residuals. Noise in place of a zero cancels, and is dropped.
 */
plu_status plu_improve_small_rows(plu_equation *e, double tolerance, plu_iterate *it) {
    plu_status status = PLU_OK;
    progress columns[PLU_BATCH] = {{0}};
    int patience = PLU_MIN(PATIENCE, e->solver->common.settings.max_refinement_steps);
    for (int64_t j = 0; j < it->b.cols; j++)
        if (it->norms[j].error > tolerance && plu_normwise_error(&it->norms[j]) <= tolerance)
            columns[j] = (progress){it->norms[j].residual, patience};
    if (!any_left(columns, it->b.cols)) return PLU_OK;
    e->negligible = PLU_MARGIN * tolerance;
    PLU_TRY(plu_measure(e, it));
    for (; any_left(columns, it->b.cols); e->refinement_steps++) PLU_TRY(step_on_small_rows(e, tolerance, it, columns));
done:
    e->negligible = 0;
    return status;
}

/* Refinement whose corrections are cycles of GMRES. */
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

static plu_status corrector_residual(void *self, const plu_block *b, const plu_block *x, const plu_block *r,
                                     plu_residual_norms *norms) {
    plu_equation *e = ((corrector *)self)->equation;
    return e->callbacks.residual(e, b, x, r, norms);
}

static plu_status improve_by_gmres(plu_equation *e, double tolerance, plu_iterate *one) {
    int max_steps = e->solver->common.settings.max_gmres_steps, cycles = 0;
    const plu_linear_map a = {.vectors = e->callbacks.vectors,
                              .self = &(corrector){e, max_steps},
                              .precondition = correct_by_gmres,
                              .residual = corrector_residual};
    PLU_CHECK(plu_measure(e, one));
    return plu_refine(&a, PLU_MARGIN * tolerance, max_steps, &e->solver->workspaces[PLU_REPAIR_TRIALS], one, &cycles);
}

plu_status plu_repair(plu_equation *e, double tolerance, bool thorough, plu_iterate *it) {
    PLU_CHECK(plu_improve_by_refinement(e, tolerance, it));
    PLU_CHECK(plu_improve_small_rows(e, tolerance, it));
    for (int64_t j = 0; j < it->b.cols; j++) {
        plu_iterate one = plu_iterate_column(e->callbacks.vectors, it, j);
        if (one.norms->error <= tolerance) continue;
        PLU_CHECK(improve_by_gmres(e, tolerance, &one));
        PLU_CHECK(plu_improve_small_rows(e, tolerance, &one));
        if (one.norms->error > tolerance && !thorough) break;
    }
    return PLU_OK;
}
