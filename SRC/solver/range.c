/* range.c: solves with a singular A, and tells the right-hand sides in its range from the others.
 * Invariant: the verdict on b rests on an x without a large null part, beside which any residual would be small.
 *
 * b is in the range if, for the left null vectors w, |w^H b| is within sqrt(eps) of |w|^T |b|, or within the rounding
 * of w^H A x. If no gap parts the null pivots from the others, as with a flat kernel, b counts as in the range where
 * the residual is within eps^(1/4) of it, both scaled and in the caller's units. */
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
    PLU_CHECK(plu_reserve(s, PLU_RANGE_VECTOR, 1, &w));
    PLU_CHECK(plu_write_scaled(s, rows->left, adjoint.unit, false, &w));
    for (int pass = 0; pass < 2; pass++) PLU_CHECK(plu_keep_null_part(&adjoint, &w));
    return plu_read_scaled(s, &w, adjoint.unit, true, rows->left);
}

/* w^H r is far less sensitive to the errors of w than w^H b, which it has to equal if w is a null vector at all. Of the
 * rows' rounding errors little adds up in full. */
static plu_status compare(const plu_vectors *v, const scaled_rows *rows, double largest, double share, bool *outside) {
    struct {
        plu_number residual, rhs;
        double rhs_size, size, square;
    } sum = {0};
    for (int64_t i = 0; i < v->rows; i++) {
        double complex weight = conj(rows->left[i]) / largest, r = weight * rows->residual[i],
                       b = weight * rows->rhs[i];
        double size = plu_modulus(weight) * rows->sizes[i];
        sum.residual.re += creal(r);
        sum.residual.im += cimag(r);
        sum.rhs.re += creal(b);
        sum.rhs.im += cimag(b);
        sum.rhs_size += plu_modulus(b);
        sum.size += size;
        sum.square += size * size;
    }
    PLU_CHECK(plu_vectors_reduce(v, PLU_SUM, (double *)&sum, sizeof sum / sizeof(double)));
    double allowed = share * sum.rhs_size + plu_epsilon(v->type) * (sum.size / 4 + 2 * sqrt(sum.square));
    double along = hypot(sum.residual.re, sum.residual.im);
    *outside = along > allowed && hypot(sum.rhs.re - sum.residual.re, sum.rhs.im - sum.residual.im) <= along / 2;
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

plu_status plu_attempt_own_product(plu_equation *e, plu_iterate *one) {
    PLU_CHECK(plu_write_arbitrary(e->solver, 0, NULL, false, &one->x));
    PLU_CHECK(e->callbacks.multiply(e, &one->x, &one->b));
    return plu_attempt(e, one);
}

plu_status plu_share_of_own_product(plu_equation *e, double *share) {
    const plu_vectors *v = e->callbacks.vectors;
    plu_residual_norms norms = {0};
    plu_block pair = {0};
    PLU_CHECK(plu_reserve(e->solver, PLU_RANGE_VECTOR, 2, &pair));
    plu_iterate it = {.b = plu_column(v, &pair, 0), .x = plu_column(v, &pair, 1), .norms = &norms};
    PLU_CHECK(plu_attempt_own_product(e, &it));
    *share = plu_larger_share(v->type, &norms);
    return PLU_OK;
}

/* For a b that is slightly outside the range, only an x with a large null part has a small backward error. */
static plu_status try_undeflated(plu_equation *e, double tolerance, bool repair, const plu_iterate *one) {
    plu_status status = PLU_OK;
    plu_residual_norms norms = {0};
    plu_iterate other = {.b = one->b, .norms = &norms};
    e->deflated = false;
    PLU_TRY(plu_reserve(e->solver, PLU_RANGE_VECTOR, 1, &other.x));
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

/* Strikes the columns that have no solution from those `left`. It looks only at those whose error exceeds `doubtful`,
 * or whose residual is a real share of b. The caller's null vectors, if they are all, have put b in the range. */
static plu_status judge_columns(plu_equation *e, double doubtful, const plu_iterate *it, bool *left, bool *judged) {
    const plu_diagnosis *d = &e->solver->diagnosis;
    plu_type type = e->callbacks.vectors->type;
    if (d->verdict != PLU_DEFICIENT || e->solver->null_space.count >= d->fixed + d->null.count) return PLU_OK;
    for (int64_t j = 0; j < it->b.cols; j++) {
        plu_iterate one = plu_iterate_column(e->callbacks.vectors, it, j);
        bool outside = false;
        if (judged[j] || !isfinite(one.norms->error)) continue;
        judged[j] = one.norms->error > doubtful || plu_first_unresolved(type, &one) == 0;
        if (judged[j]) PLU_CHECK(plu_is_outside_range(e, &one, sqrt(plu_epsilon(type)), &outside));
        left[j] = !outside;
    }
    return PLU_OK;
}

/* If no gap parts the null space from the rest, a b along the next directions passes the test, by its huge x. So may
 * any b, if the null vectors are in doubt. */
static bool is_beyond_reach(const plu_equation *e, const plu_iterate *one) {
    const plu_diagnosis *d = &e->solver->diagnosis;
    const plu_type type = e->callbacks.vectors->type;
    return d->verdict == PLU_DEFICIENT && (d->fixed > 0 || !d->counted) && isfinite(one->norms->error) &&
           plu_residual_share(type, one->norms) > plu_real_share(type);
}

/* Whether w^H b is a real share of its terms, and above what entries of w below `noise` of the largest could give. */
static plu_status compare_rhs(const plu_vectors *v, const scaled_rows *rows, double largest_rhs, double noise,
                              bool *outside) {
    const double real_share = plu_real_share(v->type);
    double sums[3] = {0}, largest = 1; /* of the vector that w was drawn from */
    for (int64_t i = 0; i < v->rows; i++) {
        const double complex term = conj(rows->left[i]) * rows->rhs[i] / largest_rhs;
        sums[0] += creal(term);
        sums[1] += cimag(term);
        sums[2] += plu_modulus(term);
        largest = fmax(largest, plu_modulus(rows->left[i]));
    }
    PLU_CHECK(plu_vectors_reduce(v, PLU_SUM, sums, 3));
    PLU_CHECK(plu_vectors_reduce(v, PLU_LARGEST, &largest, 1));
    *outside = hypot(sums[0], sums[1]) > fmax(real_share * sums[2], noise * largest);
    return PLU_OK;
}

/* w^H b and |w|^T |b|, for an arbitrary left null vector that is drawn with the rounding errors of that factor. */
static plu_status weigh_rhs(plu_equation *e, const scaled_rows *rows, double largest_rhs, double factor,
                            double complex *product, double *size) {
    const plu_vectors *v = e->callbacks.vectors;
    double sums[3] = {0};
    plu_equation adjoint;
    plu_block w = {0};
    PLU_CHECK(plu_equation_adjoint(e, &adjoint));
    PLU_CHECK(plu_reserve(e->solver, PLU_RANGE_VECTOR, 1, &w));
    PLU_CHECK(plu_draw_null_vector(&adjoint, 0, factor, &w));
    PLU_CHECK(plu_read_scaled(e->solver, &w, adjoint.unit, true, rows->left));
    for (int64_t i = 0; i < v->rows; i++) {
        const double complex term = conj(rows->left[i] / factor) * (rows->rhs[i] / largest_rhs);
        sums[0] += creal(term);
        sums[1] += cimag(term);
        sums[2] += plu_modulus(term);
    }
    PLU_CHECK(plu_vectors_reduce(v, PLU_SUM, sums, 3));
    *product = sums[0] + sums[1] * (double complex)I;
    *size = sums[2];
    return PLU_OK;
}

/* Whether w^H b is clearly above sqrt(eps) of its terms, and stays when w's rounding errors change. */
static plu_status is_steadily_outside(plu_equation *e, const scaled_rows *rows, double largest_rhs, bool *outside) {
    double complex product = 0, other = 0;
    double size = 0;
    PLU_CHECK(weigh_rhs(e, rows, largest_rhs, 1, &product, &size));
    *outside = cabs(product) > 2 * sqrt(plu_epsilon(e->callbacks.vectors->type)) * size;
    for (int k = 0; *outside && k < PLU_ROUNDINGS; k++) {
        PLU_CHECK(weigh_rhs(e, rows, largest_rhs, plu_other_roundings[k], &other, &size));
        *outside = cabs(other - product) <= cabs(product) / 8;
    }
    return PLU_OK;
}

/* Beside a weak regular direction x may be so large that w^H r is all rounding. So where the final residual is above
 * sqrt(eps) of b although its error would pass, w^H b has to tell by itself: by being steady, or else a real share, as
 * the residual is. If x meets the rows that b loads, w may be mere noise in them. */
static plu_status is_hidden_by_x(plu_equation *e, const plu_iterate *one, bool *outside) {
    plu_status status = PLU_OK;
    plu_solver *s = e->solver;
    scaled_rows rows = {0};
    plu_residual_norms unscaled = {0};
    const plu_type type = e->callbacks.vectors->type;
    const double gross = sqrt(plu_epsilon(type)), real_share = plu_real_share(type);
    if (s->diagnosis.null.count <= s->null_space.count || !(one->norms->error <= gross)) return PLU_OK;
    if (plu_larger_share(type, one->norms) <= gross) return PLU_OK; /* a bound on `share` that costs no residual */
    PLU_CHECK(measure_unscaled(e, one, &unscaled));
    const double share = fmax(one->norms->residual / one->norms->rhs, unscaled.residual / unscaled.rhs);
    if (!(share > gross)) return PLU_OK;
    const double noise = unscaled.loaded <= gross ? gross * real_share : 0;
    PLU_TRY(PLU_NEW_ROWS(s, &rows.rhs));
    PLU_TRY(PLU_NEW_ROWS(s, &rows.left));
    PLU_TRY(plu_read_scaled(s, &one->b, e->callbacks.weight, false, rows.rhs));
    rows.residual = rows.rhs; /* that of x = 0 */
    PLU_TRY(is_steadily_outside(e, &rows, one->norms->rhs, outside));
    if (*outside || share <= real_share) goto done;
    PLU_TRY(find_left_vector(e, &(plu_residual_norms){.rhs = one->norms->rhs}, true, &rows));
    PLU_TRY(compare_rhs(e->callbacks.vectors, &rows, one->norms->rhs, noise, outside));
done:
    plu_free(&s->common.context, rows.rhs);
    plu_free(&s->common.context, rows.left);
    return status;
}

plu_status plu_solve_singular(plu_equation *e, double tolerance, bool repair, plu_iterate *it, int64_t *failed,
                              bool *by_miss) {
    double gross = sqrt(plu_epsilon(e->callbacks.vectors->type));
    bool left[PLU_BATCH], judged[PLU_BATCH] = {0};
    for (int j = 0; j < PLU_BATCH; j++) left[j] = true;
    PLU_CHECK(plu_attempt(e, it));
    if (repair) PLU_CHECK(plu_improve_by_refinement(e, tolerance, it));
    if (repair && plu_worst_error(it) > gross) PLU_CHECK(plu_improve_small_rows(e, tolerance, it));
    PLU_CHECK(judge_columns(e, gross, it, left, judged));
    if (repair && plu_worst_error(it) > tolerance) PLU_CHECK(plu_improve_by_spreading(e, tolerance, left, it));
    PLU_CHECK(judge_columns(e, tolerance, it, left, judged));
    *failed = -1;
    for (int64_t j = it->b.cols - 1; j >= 0; j--) {
        const plu_iterate one = plu_iterate_column(e->callbacks.vectors, it, j);
        const bool missed = left[j] && is_beyond_reach(e, &one);
        bool outside = !left[j] || missed;
        if (!outside && one.norms->error > tolerance) PLU_CHECK(relax_error(e, tolerance, repair, &one));
        if (!outside) PLU_CHECK(is_hidden_by_x(e, &one, &outside));
        if (!outside) continue;
        *failed = j;
        *by_miss = missed;
    }
    return PLU_OK;
}
