/* condition.c: the condition number and the forward error, by Hager's estimate of a 1-norm with Higham's safeguard.
 * The estimate runs on the host; its products are checked solves. */
#include "matrix/view.h"
#include "solver/handle.h"

enum { MOST_ROUNDS = 5 };

/* The matrix M = diag(weight) op(A)^-1, where op is not the plain transpose. */
typedef struct {
    plu_solver *solver;
    const plu_vectors *v;
    plu_transpose op;
    const double *weight; /* NULL for ones */
    void *x;              /* the solver's host vector */
} inverse;

static double complex get(const inverse *m, int64_t i) { return plu_value_at(m->x, m->v->type, i); }
static void put(const inverse *m, int64_t i, double complex value) { plu_value_put(m->x, m->v->type, i, value); }

static void weigh(const inverse *m) {
    for (int64_t i = 0; m->weight && i < m->v->rows; i++) put(m, i, m->weight[i] * get(m, i));
}

static plu_status reserve_pair(plu_solver *s, plu_iterate *it) {
    PLU_CHECK(plu_reserve(s, PLU_CONDITION_B, 1, &it->b));
    return plu_reserve(s, PLU_CONDITION_X, 1, &it->x);
}

typedef struct {
    plu_solver *solver;
    plu_transpose op;
    plu_iterate it;
} product;

/* An estimate needs few digits, so only a solve unstable in norm gets a full repair. With a singular A none is. */
static plu_status product_is_stable(void *self, bool *stable) {
    product *p = self;
    double tolerance = plu_default_tolerance(p->solver->engine->vectors.type);
    plu_equation e;
    PLU_CHECK(plu_equation_open(p->solver, p->op, false, &e));
    e.deflated = false;
    PLU_CHECK(plu_attempt(&e, &p->it));
    *stable = p->solver->diagnosis.singular;
    if (*stable) return PLU_OK;
    PLU_CHECK(plu_improve_by_refinement(&e, sqrt(tolerance), &p->it));
    if (plu_normwise_error(p->it.norms) > tolerance) PLU_CHECK(plu_repair(&e, tolerance, true, &p->it));
    *stable = plu_normwise_error(p->it.norms) <= tolerance;
    return PLU_OK;
}

/* x = M x or M^H x */
static plu_status apply(const inverse *m, bool adjoint) {
    plu_transpose other = m->op == PLU_NO_TRANSPOSE ? PLU_CONJUGATE_TRANSPOSE : PLU_NO_TRANSPOSE;
    plu_residual_norms norms = {0};
    product p = {m->solver, adjoint ? other : m->op, {.norms = &norms}};
    bool stable = false;
    if (adjoint) weigh(m);
    PLU_CHECK(reserve_pair(m->solver, &p.it));
    PLU_CHECK(plu_move_vector(m->solver, &p.it.b, PLU_DEVICE));
    PLU_CHECK(plu_climb(m->solver, product_is_stable, &p, &stable));
    PLU_CHECK(plu_move_vector(m->solver, &p.it.x, PLU_HOST));
    if (!adjoint) weigh(m);
    return PLU_OK;
}

static plu_status norm_of_product(const inverse *m, double *norm) {
    PLU_CHECK(apply(m, false));
    *norm = 0;
    for (int64_t i = 0; i < m->v->rows; i++) *norm += cabs(get(m, i));
    if (isnan(*norm)) *norm = HUGE_VAL;
    return plu_vectors_reduce(m->v, PLU_SUM, norm, 1);
}

/* Given a product in x, finds the column of M along which its norm grows fastest. */
static plu_status steepest_column(const inverse *m, int64_t *column) {
    for (int64_t i = 0; i < m->v->rows; i++) put(m, i, plu_sign(get(m, i)));
    PLU_CHECK(apply(m, true));
    return plu_largest_row(m->solver, m->x, column);
}

static plu_status estimate_norm(inverse *m, double *estimate) {
    int64_t first_row = m->solver->engine->first_row, column = -1;
    double n = (double)m->solver->engine->n, norm = 0;
    PLU_CHECK(plu_host_vector(m->solver, &m->x));
    for (int64_t i = 0; i < m->v->rows; i++) put(m, i, 1 / n);
    PLU_CHECK(norm_of_product(m, estimate));
    for (int round = 0; round < MOST_ROUNDS && isfinite(*estimate); round++) {
        int64_t last = column;
        PLU_CHECK(steepest_column(m, &column));
        if (column == last) break;
        for (int64_t i = 0; i < m->v->rows; i++) put(m, i, first_row + i == column);
        PLU_CHECK(norm_of_product(m, &norm));
        if (norm <= *estimate) break;
        *estimate = norm;
    }
    for (int64_t i = first_row; i < first_row + m->v->rows; i++)
        put(m, i - first_row, (i % 2 ? -1 : 1) * (1 + (double)i / fmax(n - 1, 1)) / (1.5 * n));
    PLU_CHECK(norm_of_product(m, &norm));
    *estimate = fmax(*estimate, norm);
    return PLU_OK;
}

static plu_status largest_of(const plu_vectors *v, const double *x, double *largest) {
    *largest = 0;
    for (int64_t i = 0; i < v->rows; i++) *largest = isnan(x[i]) ? HUGE_VAL : fmax(*largest, x[i]);
    return plu_vectors_reduce(v, PLU_LARGEST, largest, 1);
}

static plu_status open_unscaled(plu_solver *s, plu_transpose op, plu_equation *e) {
    PLU_CHECK(plu_equation_open(s, op, false, e));
    e->callbacks.weight = NULL;
    return PLU_OK;
}

/* The 1-norm of A is the largest entry of |A|^T times ones. */
static plu_status norm_of_matrix(inverse *m, double *norm) {
    plu_residual_norms norms = {0};
    plu_iterate it = {.norms = &norms};
    plu_equation e;
    PLU_CHECK(open_unscaled(m->solver, PLU_TRANSPOSE, &e));
    PLU_CHECK(reserve_pair(m->solver, &it));
    PLU_CHECK(plu_host_vector(m->solver, &m->x));
    for (int64_t i = 0; i < m->v->rows; i++) put(m, i, 1);
    PLU_CHECK(plu_move_vector(m->solver, &it.x, PLU_DEVICE));
    PLU_CHECK(plu_vectors_zero(m->v, &it.b));
    PLU_CHECK(plu_measure(&e, &it));
    *norm = norms.product;
    return PLU_OK;
}

/* Fixed pivots hide how large the inverse is, but no scaling brings a singular A's condition number below 1/eps. */
static plu_status condition(plu_solver *s, double *estimate) {
    inverse m = {s, &s->engine->vectors, PLU_NO_TRANSPOSE, NULL, NULL};
    double norm = 0;
    PLU_CHECK(norm_of_matrix(&m, &norm));
    PLU_CHECK(estimate_norm(&m, estimate));
    *estimate *= norm;
    if (s->diagnosis.singular) *estimate = fmax(*estimate, 1 / plu_epsilon(m.v->type));
    return PLU_OK;
}

plu_status plu_condition(plu_solver *solver, double *estimate) {
    if (!solver) return PLU_ERR_ARG;
    PLU_CHECK(plu_require_output(solver, "estimate", estimate));
    *estimate = 1;
    plu_status status = plu_require_factors(solver, false);
    if (status == PLU_OK && solver->engine->n > 0) status = condition(solver, estimate);
    if (status != PLU_SINGULAR) return status;
    *estimate = HUGE_VAL;
    return PLU_OK;
}

/* The error is at most |op(A)^-1| f, where f is |r| plus what rounding may have hidden of it. The largest entry of that
 * is the 1-norm of diag(f) op(A)^-H. */
static plu_status bound_error(plu_equation *e, plu_iterate *it, double *f, double *bound) {
    plu_solver *s = e->solver;
    const plu_vectors *v = &s->engine->vectors;
    inverse m = {s, v, e->op == PLU_NO_TRANSPOSE ? PLU_CONJUGATE_TRANSPOSE : PLU_NO_TRANSPOSE, f, NULL};
    double x_largest = 0, f_largest = 0, hidden = 4 * plu_epsilon(v->type);
    PLU_CHECK(plu_move_vector(s, &it->x, PLU_HOST));
    m.x = s->on_host.values;
    for (int64_t i = 0; i < v->rows; i++) f[i] = cabs(get(&m, i));
    PLU_CHECK(largest_of(v, f, &x_largest));
    PLU_CHECK(plu_measure_sizes(e, it, f));
    PLU_CHECK(plu_move_vector(s, &it->r, PLU_HOST));
    for (int64_t i = 0; i < v->rows; i++) f[i] = hidden * f[i] + cabs(get(&m, i));
    PLU_CHECK(largest_of(v, f, &f_largest));
    *bound = f_largest == 0 ? 0 : HUGE_VAL;
    if (f_largest == 0 || x_largest == 0 || !isfinite(f_largest)) return PLU_OK;
    for (int64_t i = 0; i < v->rows; i++) f[i] /= hidden * x_largest; /* into the range of a float */
    PLU_CHECK(estimate_norm(&m, bound));
    *bound = s->diagnosis.singular ? HUGE_VAL : *bound * hidden;
    return PLU_OK;
}

static plu_status bound_column(plu_solver *s, plu_transpose op, const plu_dense *b, const plu_dense *x, int64_t j,
                               double *f, double *bound) {
    plu_residual_norms norms = {0};
    plu_iterate it = {.norms = &norms};
    plu_equation e;
    PLU_CHECK(open_unscaled(s, op, &e));
    PLU_CHECK(reserve_pair(s, &it));
    PLU_CHECK(plu_fetch_columns(s, b, j, &it.b));
    PLU_CHECK(plu_fetch_columns(s, x, j, &it.x));
    return bound_error(&e, &it, f, bound);
}

plu_status plu_forward_error(plu_solver *solver, plu_transpose op, const plu_dense *b, const plu_dense *x,
                             double *bounds) {
    if (!solver) return PLU_ERR_ARG;
    plu_status status = PLU_OK;
    double *f = NULL;
    PLU_CHECK(plu_check_system(solver, false, op, b, x));
    if (b->cols > 0) PLU_CHECK(plu_require_output(solver, "bounds", bounds));
    PLU_TRY(PLU_NEW_ROWS(solver, &f));
    for (int64_t j = 0; j < b->cols; j++) {
        bounds[j] = 0;
        if (solver->engine->n > 0) PLU_TRY(bound_column(solver, op, b, x, j, f, &bounds[j]));
    }
done:
    plu_free(&solver->common.context, f);
    return status;
}
