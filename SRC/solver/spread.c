/* spread.c: least-squares refinement for a singular A and a b in its range.
 * Rounding leaves each residual a component along the left null vectors, which no x can remove. A generalized inverse K
 * may put all of it into a few rows, where it exceeds the tolerance. With D = diag(|A||x| + |b|), the y that minimizes
 * |D^-1 r - B y| for B = D^-1 A K D gives a correction K D y that leaves each row its share. B is a projector, with one
 * singular value above 1 for each null vector at most, so conjugate gradients on the normal equations need few steps.
 */
#include "solver/handle.h"

enum { PATIENCE = 5 }; /* steps that may pass before the error has halved again */

typedef struct {
    plu_equation *equation, adjoint;
    const plu_vectors *v;
    double *shares; /* D times the weights, in the space */
    plu_block rest, gradient, direction, correction, product;
    double gamma; /* the gradient's squared norm */
} least_squares;

/* y = D x or D^-1 x */
static plu_status apply_shares(const least_squares *p, bool inverse, const plu_block *x, const plu_block *y) {
    if (inverse) PLU_CHECK(plu_vectors_scale(p->v, p->equation->callbacks.weight, false, x, y));
    PLU_CHECK(plu_vectors_scale(p->v, p->shares, inverse, inverse ? y : x, y));
    return inverse ? PLU_OK : plu_vectors_scale(p->v, p->equation->callbacks.weight, true, y, y);
}

/* Measures x anew. `even` shares minimize the normwise error instead of the componentwise one. */
static plu_status find_shares(least_squares *p, bool even, plu_iterate *one) {
    plu_status status = PLU_OK;
    plu_solver *s = p->equation->solver;
    double *sizes = NULL, least = sqrt(plu_epsilon(p->v->type));
    PLU_TRY(PLU_NEW_ROWS(s, &sizes));
    PLU_TRY(plu_measure_sizes(p->equation, one, sizes));
    for (int64_t i = 0; i < p->v->rows; i++)
        sizes[i] = even ? 1 : fmax(sizes[i] / (one->norms->product + one->norms->rhs), least);
    PLU_TRY(plu_reserve_reals(s, &p->shares));
    size_t bytes = (size_t)p->v->rows * sizeof *sizes;
    PLU_TRY(
        plu_vectors_agree(p->v, plu_space_copy(p->v->space, p->shares, p->v->space->memory, sizes, PLU_HOST, bytes)));
done:
    plu_free(&s->common.context, sizes);
    return status;
}

/* The gradient is B^H times the rest. Sets *converged if no y can take much more from the rest. */
static plu_status turn_direction(least_squares *p, bool *converged) {
    double norm = 0, rest = 0, before = p->gamma;
    PLU_CHECK(apply_shares(p, true, &p->rest, &p->product));
    PLU_CHECK(p->adjoint.callbacks.multiply(&p->adjoint, &p->product, &p->gradient));
    PLU_CHECK(plu_apply_factors(&p->adjoint, &p->gradient, &p->gradient));
    PLU_CHECK(apply_shares(p, false, &p->gradient, &p->gradient));
    PLU_CHECK(plu_vectors_norm(p->v, &p->gradient, &norm));
    PLU_CHECK(plu_vectors_norm(p->v, &p->rest, &rest));
    p->gamma = norm * norm;
    *converged = !(norm > PLU_CANCELLED_SHARE * rest);
    return plu_vectors_add(p->v, 1, &p->gradient, before > 0 ? p->gamma / before : 0, &p->direction);
}

/* Moves the rest along the direction, and x by `size` times as much. */
static plu_status advance(least_squares *p, double size, const plu_block *x) {
    double norm = 0;
    PLU_CHECK(apply_shares(p, false, &p->direction, &p->correction));
    PLU_CHECK(plu_apply_factors(p->equation, &p->correction, &p->correction));
    PLU_CHECK(p->equation->callbacks.multiply(p->equation, &p->correction, &p->product));
    PLU_CHECK(apply_shares(p, true, &p->product, &p->product));
    PLU_CHECK(plu_vectors_norm(p->v, &p->product, &norm));
    double alpha = p->gamma / (norm * norm);
    if (!isfinite(alpha)) return PLU_OK;
    PLU_CHECK(plu_vectors_add(p->v, -alpha, &p->product, 1, &p->rest));
    return plu_vectors_add(p->v, alpha * size, &p->correction, 1, x);
}

static plu_status minimize(least_squares *p, bool even, double target, plu_iterate *one) {
    plu_equation *e = p->equation;
    PLU_CHECK(find_shares(p, even, one));
    double size = fmax(one->norms->residual, DBL_MIN), halved = HUGE_VAL;
    PLU_CHECK(apply_shares(p, true, &one->r, &p->rest));
    PLU_CHECK(plu_vectors_add(p->v, 1 / size, &p->rest, 0, &p->rest));
    p->gamma = 0;
    for (int step = 0, last = 0; step < e->solver->common.settings.max_refinement_steps; step++) {
        double error = even ? plu_normwise_error(one->norms) : one->norms->error;
        bool converged = false;
        if (error < halved) halved = error / 2, last = step;
        if (error <= target || step - last > PATIENCE) break;
        PLU_CHECK(turn_direction(p, &converged));
        if (converged) break;
        PLU_CHECK(advance(p, size, &one->x));
        PLU_CHECK(plu_measure(e, one));
        e->refinement_steps++;
    }
    return PLU_OK;
}

plu_status plu_improve_by_spreading(plu_equation *e, double tolerance, plu_iterate *one) {
    least_squares p = {.equation = e, .v = e->callbacks.vectors};
    plu_block room = {0};
    PLU_CHECK(plu_equation_adjoint(e, &p.adjoint));
    PLU_CHECK(plu_reserve(e->solver, PLU_ROOM_SPREAD, 5, &room));
    plu_block *const vectors[] = {&p.rest, &p.gradient, &p.direction, &p.correction, &p.product};
    for (int64_t j = 0; j < room.cols; j++) *vectors[j] = plu_column(p.v, &room, j);
    if (one->norms->error <= sqrt(plu_epsilon(p.v->type))) PLU_CHECK(minimize(&p, false, PLU_MARGIN * tolerance, one));
    return plu_normwise_error(one->norms) > tolerance ? minimize(&p, true, PLU_MARGIN * tolerance, one) : PLU_OK;
}
