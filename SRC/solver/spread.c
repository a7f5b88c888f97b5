/* spread.c: least-squares refinement for a singular A and a b in its range.
 * Rounding leaves each residual a component along the left null vectors, which no x can remove. A generalized inverse K
 * may put all of it into a few rows, where it exceeds the tolerance. With D = diag(|A||x| + |b|), the y that minimizes
 * |D^-1 r - B y| for B = D^-1 A K D gives a correction K D y that leaves each row its share. B is a projector, with one
 * singular value above 1 for each null vector at most, so conjugate gradients on the normal equations need few steps.
 * A few columns take their steps together, to share the solves. */
#include "solver/handle.h"

enum { GROUP = 8, PATIENCE = 5 };

typedef struct {
    plu_iterate one;
    plu_block rest, direction, work;
    double *shares; /* D times the weights, in the space */
    double size;    /* by which the rest was divided */
    double gamma;   /* the gradient's squared norm */
    double halved;  /* the error that counts as progress */
    int patience;   /* 0 once the column is done */
} column;

typedef struct {
    plu_equation *equation, adjoint;
    const plu_vectors *v;
    bool even; /* shares, which minimize the normwise error instead of the componentwise one */
    double target;
    int patience;            /* steps that may pass before the error has halved again */
    plu_block work, product; /* work has each column's */
    column columns[GROUP];
} column_group;

/* y = D x or D^-1 x */
static plu_status apply_shares(const column_group *g, const column *c, bool inverse, const plu_block *x,
                               const plu_block *y) {
    const double *weight = g->equation->callbacks.weight;
    PLU_CHECK(plu_vectors_scale(g->v, inverse ? weight : c->shares, false, x, y));
    return plu_vectors_scale(g->v, inverse ? c->shares : weight, true, y, y);
}

static plu_status find_shares(const column_group *g, column *c) {
    plu_status status = PLU_OK;
    const plu_residual_norms *norms = c->one.norms;
    double *sizes = NULL, least = sqrt(plu_epsilon(g->v->type));
    PLU_TRY(PLU_NEW_ROWS(g->equation->solver, &sizes));
    PLU_TRY(plu_measure_sizes(g->equation, &c->one, sizes));
    for (int64_t i = 0; i < g->v->rows; i++)
        sizes[i] = g->even ? 1 : fmax(sizes[i] / (norms->product + norms->rhs), least);
    PLU_TRY(plu_send_reals(g->equation->solver, sizes, c->shares));
done:
    plu_free(g->v->space->context, sizes);
    return status;
}

static plu_status start_column(const column_group *g, column *c) {
    PLU_CHECK(find_shares(g, c));
    c->size = fmax(c->one.norms->residual, DBL_MIN);
    c->gamma = 0;
    c->halved = g->patience == PATIENCE ? HUGE_VAL : c->one.norms->error / 2;
    c->patience = g->patience;
    PLU_CHECK(apply_shares(g, c, true, &c->one.r, &c->rest));
    return plu_vectors_add(g->v, 1 / c->size, &c->rest, 0, &c->rest);
}

/* With K^H A^H D^-1 times the rest in `work`: the gradient is D times that. Leaves D times the new direction there. */
static plu_status turn_direction(const column_group *g, column *c) {
    double norm = 0, rest = 0, before = c->gamma;
    PLU_CHECK(apply_shares(g, c, false, &c->work, &c->work));
    PLU_CHECK(plu_vectors_norm(g->v, &c->work, &norm));
    PLU_CHECK(plu_vectors_norm(g->v, &c->rest, &rest));
    c->gamma = norm * norm;
    if (!(norm > PLU_CANCELLED_SHARE * rest)) c->patience = 0; /* no y can take much more from the rest */
    PLU_CHECK(plu_vectors_add(g->v, 1, &c->work, before > 0 ? c->gamma / before : 0, &c->direction));
    return apply_shares(g, c, false, &c->direction, &c->work);
}

/* With K D times the direction in `work`: moves the rest and x. */
static plu_status advance(const column_group *g, column *c) {
    double norm = 0;
    PLU_CHECK(g->equation->callbacks.multiply(g->equation, &c->work, &g->product));
    PLU_CHECK(apply_shares(g, c, true, &g->product, &g->product));
    PLU_CHECK(plu_vectors_norm(g->v, &g->product, &norm));
    double alpha = norm > 0 && isfinite(norm) ? c->gamma / (norm * norm) : 0;
    if (alpha > 0) PLU_CHECK(plu_vectors_add(g->v, -alpha, &g->product, 1, &c->rest));
    if (alpha > 0) PLU_CHECK(plu_vectors_add(g->v, alpha * c->size, &c->work, 1, &c->one.x));
    PLU_CHECK(plu_measure(g->equation, &c->one));
    double error = g->even ? plu_normwise_error(c->one.norms) : c->one.norms->error;
    c->patience = error <= g->target || alpha == 0 ? 0 : error < c->halved ? g->patience : c->patience - 1;
    if (error < c->halved) c->halved = error / 2;
    return PLU_OK;
}

static plu_status step(column_group *g, bool *any_left) {
    column *end = g->columns + g->work.cols;
    for (column *c = g->columns; c < end; c++) {
        PLU_CHECK(apply_shares(g, c, true, &c->rest, &g->product));
        PLU_CHECK(g->adjoint.callbacks.multiply(&g->adjoint, &g->product, &c->work));
    }
    PLU_CHECK(plu_apply_factors(&g->adjoint, &g->work, &g->work));
    for (column *c = g->columns; c < end; c++)
        if (c->patience > 0) PLU_CHECK(turn_direction(g, c));
    PLU_CHECK(plu_apply_factors(g->equation, &g->work, &g->work));
    *any_left = false;
    for (column *c = g->columns; c < end; c++) {
        if (c->patience > 0) PLU_CHECK(advance(g, c));
        *any_left |= c->patience > 0;
    }
    return PLU_OK;
}

static plu_status minimize(column_group *g, int64_t count) {
    plu_solver *s = g->equation->solver;
    plu_block workspace = {0};
    double *shares = NULL;
    bool any_left = true;
    PLU_CHECK(plu_reserve(s, PLU_SPREAD_VECTORS, 3 * count + 1, &workspace));
    PLU_CHECK(plu_reserve_reals(s, PLU_SPREAD_SHARES, count, &shares));
    g->work = plu_columns(g->v, &workspace, 0, count);
    g->product = plu_column(g->v, &workspace, 3 * count);
    for (int64_t j = 0; j < count; j++) {
        column *c = &g->columns[j];
        c->work = plu_column(g->v, &workspace, j);
        c->rest = plu_column(g->v, &workspace, count + j);
        c->direction = plu_column(g->v, &workspace, 2 * count + j);
        c->shares = shares + j * g->v->rows;
        PLU_CHECK(start_column(g, c));
    }
    for (int k = 0; any_left && k < s->common.settings.max_refinement_steps; k++, g->equation->refinement_steps++)
        PLU_CHECK(step(g, &any_left));
    return PLU_OK;
}

/* A componentwise error near 1 is that of rows which hold only noise, and is not pursued. */
static bool can_gain(const column_group *g, double tolerance, const plu_residual_norms *norms) {
    if (g->even) return plu_normwise_error(norms) > tolerance && isfinite(norms->residual);
    return norms->error > tolerance && norms->error <= sqrt(plu_epsilon(g->v->type));
}

/* With many null vectors the steps do not come to an end, and soon gain little. The normwise error is worth that, but
 * the componentwise one is pursued only while each step halves it, as in refinement. */
plu_status plu_improve_by_spreading(plu_equation *e, double tolerance, const bool *wanted, const plu_iterate *it) {
    const plu_diagnosis *d = &e->solver->diagnosis;
    column_group g = {.equation = e, .v = e->callbacks.vectors, .target = PLU_MARGIN * tolerance};
    PLU_CHECK(plu_equation_adjoint(e, &g.adjoint));
    for (int pass = 0; pass < 2; pass++) {
        g.even = pass == 1;
        g.patience = g.even || d->fixed <= PLU_FEW_NULL_VECTORS ? PATIENCE : 1;
        for (int64_t j = 0, count = 0; j < it->b.cols; j++) {
            if (wanted[j] && can_gain(&g, tolerance, &it->norms[j]))
                g.columns[count++].one = plu_iterate_column(g.v, it, j);
            if (count == 0 || (count < GROUP && j < it->b.cols - 1)) continue;
            PLU_CHECK(minimize(&g, count));
            count = 0;
        }
    }
    return PLU_OK;
}
