/* range.c: solves with a singular A, and tells the right-hand sides in its range from the others.
 * Invariant: the verdict on b rests on an x without a large null part, beside which any residual would be small. */
#include "solver/handle.h"

typedef struct {
    double *sizes;
    double complex *residual, *rhs, *left;
} scaled_rows;

/* The left null vector on which the rows' componentwise errors weigh most, or if `even` their scaled residuals. A
 * little of every row keeps it from zero. */
static plu_status find_left_vector(plu_equation *e, const plu_residual_norms *norms, bool even,
                                   const scaled_rows *rows) {
    plu_solver *s = e->solver;
    const plu_vectors *v = e->callbacks.vectors;
    double epsilon = plu_epsilon(v->type), largest = 0;
    plu_equation adjoint;
    plu_block w = {0};
    for (int64_t i = 0; i < v->rows; i++) {
        double size = even ? norms->product + norms->rhs : rows->sizes[i], share = size / (norms->product + norms->rhs);
        double complex error = rows->residual[i] / size + epsilon * plu_arbitrary(s->engine->first_row + i, 1);
        rows->left[i] = share > PLU_UNDERFLOW(false) ? error / share : 0;
        largest = fmax(largest, plu_modulus(rows->left[i]));
    }
    PLU_CHECK(plu_vectors_reduce(v, PLU_LARGEST, &largest, 1));
    for (int64_t i = 0; largest > 0 && i < v->rows; i++) rows->left[i] /= largest;
    PLU_CHECK(plu_equation_adjoint(e, &adjoint));
    PLU_CHECK(plu_reserve(s, PLU_ROOM_SPREAD, 1, &w));
    PLU_CHECK(plu_write_scaled(s, rows->left, adjoint.unit, false, &w));
    for (int pass = 0; pass < 2; pass++) PLU_CHECK(plu_keep_null_part(&adjoint, &w));
    return plu_read_scaled(s, &w, adjoint.unit, true, rows->left);
}

/* w^H r is w^H b, but far less sensitive to the errors of w. Of the rows' rounding errors little adds up in full. */
static plu_status compare(const plu_vectors *v, const scaled_rows *rows, double largest, double share, bool *outside) {
    double sums[5] = {0};
    for (int64_t i = 0; i < v->rows; i++) {
        double complex weight = conj(rows->left[i]) / largest, term = weight * rows->residual[i];
        double size = plu_modulus(weight) * rows->sizes[i];
        sums[0] += creal(term), sums[1] += cimag(term), sums[2] += plu_modulus(weight * rows->rhs[i]);
        sums[3] += size, sums[4] += size * size;
    }
    PLU_CHECK(plu_vectors_reduce(v, PLU_SUM, sums, 5));
    *outside = hypot(sums[0], sums[1]) > share * sums[2] + plu_epsilon(v->type) * (sums[3] / 4 + 2 * sqrt(sums[4]));
    return PLU_OK;
}

plu_status plu_is_outside_range(plu_equation *e, plu_iterate *one, double share, bool *outside) {
    plu_status status = PLU_OK;
    plu_solver *s = e->solver;
    scaled_rows rows = {0};
    PLU_TRY(PLU_NEW_ROWS(s, &rows.sizes));
    PLU_TRY(PLU_NEW_ROWS(s, &rows.residual));
    PLU_TRY(PLU_NEW_ROWS(s, &rows.rhs));
    PLU_TRY(PLU_NEW_ROWS(s, &rows.left));
    PLU_TRY(plu_measure_sizes(e, one, rows.sizes));
    PLU_TRY(plu_read_scaled(s, &one->r, e->callbacks.weight, false, rows.residual));
    PLU_TRY(plu_read_scaled(s, &one->b, e->callbacks.weight, false, rows.rhs));
    /* Componentwise errors see rows of any size, but those of rows that hold only noise may drown the offenders. */
    *outside = false;
    for (int even = 1; even >= 0 && !*outside; even--) {
        PLU_TRY(find_left_vector(e, one->norms, even, &rows));
        PLU_TRY(compare(e->callbacks.vectors, &rows, one->norms->product + one->norms->rhs, share, outside));
    }
done:
    plu_free(&s->common.context, rows.sizes);
    plu_free(&s->common.context, rows.residual);
    plu_free(&s->common.context, rows.rhs);
    plu_free(&s->common.context, rows.left);
    return status;
}

/* Scales can make the offending rows look small, so a norm is taken in the caller's units too. */
static plu_status measure_unscaled(const plu_equation *e, const plu_iterate *one, plu_residual_norms *norms) {
    plu_equation unscaled = *e;
    unscaled.callbacks.weight = NULL;
    return plu_measure(&unscaled, &(plu_iterate){.b = one->b, .x = one->x, .norms = norms});
}

plu_status plu_first_unresolved(plu_equation *e, const plu_iterate *it, int64_t *column) {
    const plu_vectors *v = e->callbacks.vectors;
    for (*column = 0; *column < it->b.cols; ++*column) {
        const plu_iterate one = plu_iterate_column(v, it, *column);
        plu_residual_norms unscaled = {0};
        PLU_CHECK(measure_unscaled(e, &one, &unscaled));
        if (!plu_is_resolved(v->type, one.norms) || !plu_is_resolved(v->type, &unscaled)) return PLU_OK;
    }
    *column = -1;
    return PLU_OK;
}

/* For a b that is slightly outside the range, only an x with a large null part has a small backward error. */
static plu_status try_undeflated(plu_equation *e, double tolerance, bool repair, const plu_iterate *one) {
    plu_status status = PLU_OK;
    plu_residual_norms norms = {0};
    plu_iterate other = {.b = one->b, .norms = &norms};
    e->deflated = false;
    PLU_TRY(plu_reserve(e->solver, PLU_ROOM_SPREAD, 1, &other.x));
    PLU_TRY(plu_attempt(e, &other));
    if (repair) PLU_TRY(plu_improve_by_refinement(e, tolerance, &other));
    if (repair) PLU_TRY(plu_improve_small_rows(e, tolerance, &other));
    if (norms.error > tolerance) goto done;
    *one->norms = norms;
    PLU_TRY(plu_vectors_copy(e->callbacks.vectors, &other.x, &one->x));
done:
    e->deflated = true;
    return status;
}

/* Where this x is zero, another solution is not. So the rounding of b may be left in rows whose terms all vanish, and
 * the normwise error has to do. It is taken in the caller's units too, unless b has been judged and nothing helps. */
static plu_status relax_error(plu_equation *e, double tolerance, bool repair, const plu_iterate *one) {
    const plu_diagnosis *d = &e->solver->diagnosis;
    plu_residual_norms unscaled = {0};
    double scaled = plu_normwise_error(one->norms), *error = &one->norms->error;
    PLU_CHECK(measure_unscaled(e, one, &unscaled));
    *error = fmin(*error, fmax(scaled, plu_normwise_error(&unscaled)));
    if (*error > tolerance && d->null.count > 0 && scaled <= sqrt(plu_epsilon(e->callbacks.vectors->type)))
        PLU_CHECK(try_undeflated(e, tolerance, repair, one));
    if (*error > tolerance && d->verdict == PLU_DEFICIENT) *error = scaled;
    return PLU_OK;
}

static plu_status settle_column(plu_equation *e, double tolerance, bool repair, plu_iterate *one, bool *outside) {
    const plu_diagnosis *d = &e->solver->diagnosis;
    plu_type type = e->callbacks.vectors->type;
    double share = sqrt(plu_epsilon(type));
    if (repair && one->norms->error > share) PLU_CHECK(plu_improve_small_rows(e, tolerance, one));
    if (d->verdict == PLU_DEFICIENT && (one->norms->error > tolerance || !plu_is_resolved(type, one->norms)))
        PLU_CHECK(plu_is_outside_range(e, one, share, outside));
    if (*outside) return PLU_OK;
    if (repair && one->norms->error > tolerance) PLU_CHECK(plu_improve_by_spreading(e, tolerance, one));
    return one->norms->error > tolerance ? relax_error(e, tolerance, repair, one) : PLU_OK;
}

plu_status plu_solve_singular(plu_equation *e, double tolerance, bool repair, plu_iterate *it, int64_t *failed) {
    *failed = -1;
    PLU_CHECK(plu_attempt(e, it));
    if (repair) PLU_CHECK(plu_improve_by_refinement(e, tolerance, it));
    for (int64_t j = 0; j < it->b.cols; j++) {
        plu_iterate one = plu_iterate_column(e->callbacks.vectors, it, j);
        bool outside = false;
        if (isfinite(one.norms->error)) PLU_CHECK(settle_column(e, tolerance, repair, &one, &outside));
        if (outside && *failed < 0) *failed = j;
    }
    return PLU_OK;
}
