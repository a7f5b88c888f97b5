/* weakest.c: inverse iteration in which each right-hand side scales with A, so that only the start depends on units:
 *     v = A^-1 (sign(w) |A||v|),    w = A^-H (sign(v) |A|^T |w|).
 * The quotient |w^H A v| / (|w|^T |A||v|) tends to the least relative change of A's entries that makes it singular, to
 * first order. It is taken with A itself, so the factors' errors enter it only squared.
 * Where v and w are disjoint, meeting only in a block of zeros as two constant pressures do, the quotient is 0/0 and
 * these right-hand sides miss them. So the first round has entries of modulus 1. */
#include "solver/weakest.h"
#include "matrix/view.h"
#include "solver/handle.h"

/* A null vector gains 1/eps a round on other directions, and may start far behind a triangular block's. */
enum { MOST_ROUNDS = 8, SETTLED_GROWTH = 1000 };
static const double LEAST_ANGLE = 1e-2; /* between two null vectors, on at least one side */

/* v or w. The host's arrays are in the units of the scaled A. */
typedef struct {
    plu_equation equation;
    plu_block x, rhs;
    plu_residual_norms norms; /* of op(A) x = 0 */
    double complex *values;   /* x */
    double *sizes;            /* |op(A)||x| */
    double largest;           /* of the values */
} side;

typedef struct {
    plu_solver *solver;
    const plu_vectors *v;
    side sides[2];
    plu_block zero, residual;
    double complex *scratch;
    double *before; /* the moduli of v's last right-hand side */
    double lead;    /* see has_settled */
    bool needs_balance;
    bool proved, disjoint; /* v and w are null row by row; and they hardly meet */
    bool overshot;         /* see a weakest direction's `anchor` */
} inverse_iteration;

typedef struct {
    double actual;   /* |w^H A v| */
    double promised; /* the same with the factors in place of A */
    double mass;     /* |w|^T |A||v| */
    double leak;     /* |w|^T |A v| */
    double growth;   /* the largest of any row of |A||v| in the last round */
} quotient;

static plu_status observe(inverse_iteration *h, side *a) {
    plu_iterate one = {.b = h->zero, .x = a->x, .norms = &a->norms};
    PLU_CHECK(plu_measure_sizes(&a->equation, &one, a->sizes));
    h->residual = one.r;
    PLU_CHECK(plu_read_scaled(h->solver, &a->x, a->equation.unit, true, a->values));
    a->largest = 0;
    for (int64_t i = 0; i < h->v->rows; i++) a->largest = fmax(a->largest, plu_modulus(a->values[i]));
    return plu_vectors_reduce(h->v, PLU_LARGEST, &a->largest, 1);
}

/* Gives a side the right-hand side sign(other) |op(A)||x|, with 1 as its largest scaled entry, or just the signs. */
static plu_status pose(inverse_iteration *h, int which, bool signs) {
    const side *a = &h->sides[which], *other = &h->sides[!which];
    for (int64_t i = 0; i < h->v->rows; i++) {
        double size = signs || a->norms.product == 0 ? 1 : a->sizes[i] / a->norms.product;
        h->scratch[i] = plu_sign(other->values[i]) * size;
        if (which == PLU_RIGHT) h->before[i] = size;
    }
    return plu_write_scaled(h->solver, h->scratch, a->equation.callbacks.weight, true, &a->rhs);
}

static plu_status invert(inverse_iteration *h, side *a) {
    PLU_CHECK(plu_apply_factors(&a->equation, &a->rhs, &a->x));
    return observe(h, a);
}

/* Needs the residual of v, so v has to be the last observed. */
static plu_status weigh(const inverse_iteration *h, quotient *q) {
    const side *right = &h->sides[PLU_RIGHT];
    const double complex *w = h->sides[PLU_LEFT].values;
    double sums[5] = {0}, growth = 0;
    PLU_CHECK(plu_read_scaled(h->solver, &h->residual, right->equation.callbacks.weight, false, h->scratch));
    for (int64_t i = 0; i < h->v->rows; i++) {
        double complex weight = conj(w[i]) / fmax(h->sides[PLU_LEFT].largest, DBL_MIN);
        double complex term = weight * h->scratch[i];
        double size = plu_modulus(weight);
        sums[0] += creal(term);
        sums[1] += cimag(term);
        sums[2] += size * h->before[i];
        sums[3] += size * right->sizes[i];
        sums[4] += plu_modulus(term);
        if (h->before[i] > 0) growth = fmax(growth, right->sizes[i] / h->before[i]);
    }
    PLU_CHECK(plu_vectors_reduce(h->v, PLU_SUM, sums, 5));
    *q = (quotient){hypot(sums[0], sums[1]), sums[2], sums[3], sums[4], growth};
    return plu_vectors_reduce(h->v, PLU_LARGEST, &q->growth, 1);
}

static double normwise_leak(const inverse_iteration *h) {
    return fmax(plu_normwise_error(&h->sides[PLU_RIGHT].norms), plu_normwise_error(&h->sides[PLU_LEFT].norms));
}

/* The quotient is small also where large terms cancel by chance, so A v and A^H w have to be small themselves. */
static bool is_null(const inverse_iteration *h, const quotient *q) {
    double epsilon = plu_epsilon(h->v->type);
    return q->mass > 0 && q->actual <= epsilon * q->mass && fmax(normwise_leak(h), q->leak / q->mass) <= sqrt(epsilon);
}

static bool is_faithful(const inverse_iteration *h, const quotient *q) {
    return fabs(q->actual - q->promised) <= q->promised / 2 && q->actual >= plu_epsilon(h->v->type) * q->mass;
}

/* Another direction may lead a null vector by the first round's growth, and loses ground to it in each later one. The
 * search has settled once that lead is gone, or w has found the rows that grow most. */
static bool has_settled(inverse_iteration *h, const quotient *q, int round) {
    double epsilon = plu_epsilon(h->v->type);
    h->lead = round == 1 ? q->growth * sqrt(epsilon) : h->lead * q->mass / q->promised * pow(epsilon, 0.75);
    return h->lead <= 1 || round == MOST_ROUNDS || (round > 1 && q->growth * q->promised <= SETTLED_GROWTH * q->mass);
}

/* A replaced pivot leaves the factors' weakest direction only near A's. One step with A removes the difference. */
static plu_status sharpen(inverse_iteration *h, quotient *q) {
    for (int which = PLU_LEFT; which >= PLU_RIGHT; which--) {
        side *a = &h->sides[which];
        PLU_CHECK(plu_keep_null_part(&a->equation, &a->x));
        PLU_CHECK(observe(h, a));
    }
    return weigh(h, q);
}

/* Assembly leaves rounding errors in place of zeros, and in a saddle point they may be all that a row has of a null
 * vector. Where the diagonal is strong, a vector that is null only in norm is more likely a growing chain's. */
static bool rows_bear_out(const inverse_iteration *h, const side *a) {
    double epsilon = plu_epsilon(h->v->type);
    bool excused = h->solver->ladder.rung.strategy != PLU_PLAIN && !h->needs_balance &&
                   plu_normwise_error(&a->norms) <= pow(epsilon, 0.75);
    return a->largest > 0 && (a->norms.error <= sqrt(epsilon) || excused);
}

/* Drops what may be noise in place of zeros. That is only a guess, but then every row has to bear it out. */
static plu_status test_entrywise(inverse_iteration *h) {
    double epsilon = plu_epsilon(h->v->type);
    quotient q;
    for (int which = PLU_LEFT; which >= PLU_RIGHT; which--) {
        side *a = &h->sides[which];
        for (int64_t i = 0; i < h->v->rows; i++)
            if (plu_modulus(a->values[i]) < sqrt(epsilon) * a->largest) a->values[i] = 0;
        PLU_CHECK(plu_write_scaled(h->solver, a->values, a->equation.unit, false, &a->x));
        PLU_CHECK(observe(h, a));
        if (!rows_bear_out(h, a)) return PLU_OK;
    }
    PLU_CHECK(weigh(h, &q));
    h->proved = q.actual <= epsilon * q.mass;
    h->disjoint = h->proved && q.mass < h->sides[PLU_RIGHT].largest / 2;
    return PLU_OK;
}

/* The factors see another quotient than A has, so v and w may be null vectors in need of repair. A repair that changes
 * the mass has found other vectors, whose quotient means nothing. */
static plu_status look_closer(inverse_iteration *h, const quotient *before, bool *null) {
    quotient q = {0};
    PLU_CHECK(test_entrywise(h));
    if (!h->proved) PLU_CHECK(sharpen(h, &q));
    *null = h->proved || (is_null(h, &q) && fabs(q.mass - before->mass) <= before->mass / 2);
    if (!*null) PLU_CHECK(test_entrywise(h));
    *null |= h->proved;
    return PLU_OK;
}

/* A residual that is small only in norm may owe that to the scales. */
static bool is_loose(const inverse_iteration *h) {
    const double by_rows = fmax(h->sides[PLU_RIGHT].norms.error, h->sides[PLU_LEFT].norms.error);
    return normwise_leak(h) > plu_default_tolerance(h->v->type) || by_rows > sqrt(plu_epsilon(h->v->type));
}

static bool overflows(const inverse_iteration *h) {
    return !isfinite(h->sides[PLU_RIGHT].norms.product) || !isfinite(h->sides[PLU_LEFT].norms.product);
}

static plu_status run_round(inverse_iteration *h, bool first, quotient *q) {
    for (int which = PLU_LEFT; which >= PLU_RIGHT; which--) {
        PLU_CHECK(pose(h, which, first));
        PLU_CHECK(invert(h, &h->sides[which]));
    }
    return weigh(h, q);
}

static plu_status iterate(inverse_iteration *h, plu_weakest *found) {
    side *right = &h->sides[PLU_RIGHT];
    PLU_CHECK(plu_write_arbitrary(h->solver, h->solver->diagnosis.null.count, right->equation.callbacks.weight, true,
                                  &right->rhs));
    PLU_CHECK(invert(h, right));
    found->kind = PLU_WEAKEST_OVERFLOWS;
    bool doubted = false;
    for (int round = 1; round <= MOST_ROUNDS && !overflows(h); round++) {
        quotient q;
        PLU_CHECK(run_round(h, round == 1, &q));
        if (overflows(h)) break;
        found->error = q.mass > 0 ? fabs(q.actual - q.promised) / q.mass : 0;
        h->overshot = q.promised < pow(plu_epsilon(h->v->type), 1.5) * q.mass;
        bool null = is_null(h, &q), settled = has_settled(h, &q, round);
        /* Where the quotient is not far above eps, the factors' rounding is as large as it is. */
        bool borderline = round > 2 && q.actual > plu_epsilon(h->v->type) * q.mass &&
                          q.leak <= plu_default_tolerance(h->v->type) * q.mass;
        bool faithful = is_faithful(h, &q);
        doubted |= !faithful; /* later rounds may lose the direction */
        bool regular = !doubted || borderline;
        if (null && round == 1) PLU_CHECK(test_entrywise(h));
        if (!null && !faithful) PLU_CHECK(look_closer(h, &q, &null));
        bool enough = null ? round > 1 || h->proved : regular ? settled : round > 2;
        if (!enough) continue;
        found->loose = is_loose(h);
        found->kind = null ? PLU_WEAKEST_NULL : regular ? PLU_WEAKEST_REGULAR : PLU_WEAKEST_BLURRED;
        break;
    }
    return PLU_OK;
}

/* The square of the sine of the angle between a side's vector and a deflated one. */
static plu_status find_angle(inverse_iteration *h, int which, int64_t j, double *square) {
    const side *a = &h->sides[which];
    const plu_block known = plu_deflation_vector(&h->solver->diagnosis.null, h->v, which, j);
    double sums[4] = {0};
    PLU_CHECK(plu_read_scaled(h->solver, &known, a->equation.unit, true, h->scratch));
    for (int64_t i = 0; i < h->v->rows; i++) {
        const double complex x = a->values[i] / a->largest, y = h->scratch[i], term = conj(y) * x;
        sums[0] += creal(term);
        sums[1] += cimag(term);
        sums[2] += creal(conj(x) * x);
        sums[3] += creal(conj(y) * y);
    }
    PLU_CHECK(plu_vectors_reduce(h->v, PLU_SUM, sums, 4));
    *square = 1 - (sums[0] * sums[0] + sums[1] * sums[1]) / (sums[2] * sums[3]);
    return PLU_OK;
}

/* Where a dual hardly meets its vector, a trace of a weak direction gets that vector past the deflation once more.
 * It then hides whatever else there is, and solves with that deflation may diverge. */
static plu_status is_repeat(inverse_iteration *h, bool *repeat) {
    *repeat = false;
    for (int64_t j = 0; j < h->solver->diagnosis.null.count && !*repeat; j++) {
        double right = 1, left = 1;
        PLU_CHECK(find_angle(h, PLU_RIGHT, j, &right));
        PLU_CHECK(find_angle(h, PLU_LEFT, j, &left));
        *repeat = fmax(right, left) < LEAST_ANGLE * LEAST_ANGLE;
    }
    return PLU_OK;
}

/* The unknown with the largest share of the mass. */
static plu_status find_anchor(inverse_iteration *h, int64_t *anchor) {
    const side *right = &h->sides[PLU_RIGHT], *left = &h->sides[PLU_LEFT];
    void *shares = NULL;
    PLU_CHECK(plu_host_vector(h->solver, &shares));
    for (int64_t j = 0; j < h->v->rows; j++)
        plu_value_put(shares, h->v->type, j, right->values[j] / right->largest * (left->sizes[j] / left->largest));
    return plu_largest_row(h->solver, shares, anchor);
}

/* The dual of one side's vector is the right-hand side that it would give the other, or else the vector itself. */
static plu_status hand_over(inverse_iteration *h, plu_weakest *found) {
    for (int which = PLU_RIGHT; which <= PLU_LEFT; which++) {
        const side *a = &h->sides[which], *other = &h->sides[!which];
        for (int64_t i = 0; i < h->v->rows; i++) h->scratch[i] = a->values[i] / a->largest;
        PLU_CHECK(plu_write_scaled(h->solver, h->scratch, a->equation.unit, false, &a->x));
        PLU_CHECK(h->disjoint ? plu_write_scaled(h->solver, h->scratch, a->equation.unit, true, &other->rhs)
                              : pose(h, !which, false));
        found->vectors[which] = a->x;
        found->duals[which] = other->rhs;
    }
    return PLU_OK;
}

static plu_status open_search(inverse_iteration *h) {
    plu_solver *s = h->solver;
    plu_block workspace = {0};
    PLU_CHECK(plu_reserve(s, PLU_WEAKEST_VECTORS, 5, &workspace));
    for (int which = PLU_RIGHT; which <= PLU_LEFT; which++) {
        side *a = &h->sides[which];
        a->x = plu_column(h->v, &workspace, which);
        a->rhs = plu_column(h->v, &workspace, 2 + which);
        PLU_CHECK(
            plu_equation_open(s, which == PLU_RIGHT ? PLU_NO_TRANSPOSE : PLU_CONJUGATE_TRANSPOSE, false, &a->equation));
        PLU_CHECK(PLU_NEW_ROWS(s, &a->values));
        PLU_CHECK(PLU_NEW_ROWS(s, &a->sizes));
    }
    h->zero = plu_column(h->v, &workspace, 4);
    PLU_CHECK(PLU_NEW_ROWS(s, &h->scratch));
    PLU_CHECK(PLU_NEW_ROWS(s, &h->before));
    return plu_vectors_zero(h->v, &h->zero);
}

plu_status plu_find_weakest(plu_solver *s, plu_weakest *found) {
    plu_status status = PLU_OK;
    plu_context *context = &s->common.context;
    inverse_iteration h = {.solver = s, .v = &s->engine->vectors};
    bool repeat = false;
    *found = (plu_weakest){.anchor = -1};
    PLU_TRY(plu_needs_balance(s, &h.needs_balance));
    PLU_TRY(open_search(&h));
    PLU_TRY(iterate(&h, found));
    if (found->kind == PLU_WEAKEST_NULL) PLU_TRY(is_repeat(&h, &repeat));
    if (repeat) found->kind = PLU_WEAKEST_BLURRED;
    if (found->kind == PLU_WEAKEST_NULL && h.overshot) PLU_TRY(find_anchor(&h, &found->anchor));
    if (found->kind == PLU_WEAKEST_NULL) PLU_TRY(hand_over(&h, found));
done:
    for (int which = PLU_RIGHT; which <= PLU_LEFT; which++) {
        plu_free(context, h.sides[which].values);
        plu_free(context, h.sides[which].sizes);
    }
    plu_free(context, h.scratch);
    plu_free(context, h.before);
    return status;
}
