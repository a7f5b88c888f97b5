/* strongest.c: tries the pair of vectors on which A is largest, of all that the factors take for null.
 * If a change E with |E| <= eps |A| gives A those null spaces, then every v and w in them have
 *     |w^H A v| = |w^H E v| <= eps |w|^T |A||v|,
 * in any units. That each of several vectors obeys this is not enough, nor that an arbitrary combination does: they may
 * differ only by a trace of a sound direction, or one may outweigh the rest. So the spaces get orthonormal bases V and
 * W, and the pair is that of the largest singular value of W^H A V. */
#include "solver/handle.h"

enum { MOST = PLU_FEW_NULL_VECTORS, POWER_STEPS = 8 };

typedef struct {
    plu_equation equation;
    const double *unit; /* of the basis; NULL for the caller's */
    plu_block basis, x;
    double complex weights[MOST]; /* of the basis, in x */
} side;

/* To the caller's units, or with `divide` from them. */
static plu_status convert(const side *a, bool divide, const plu_block *x) {
    return a->unit ? plu_vectors_scale(a->equation.callbacks.vectors, a->unit, divide, x, x) : PLU_OK;
}

static plu_status refine(side *a, const plu_block *x) {
    PLU_CHECK(convert(a, false, x));
    PLU_CHECK(plu_keep_null_part(&a->equation, x));
    return convert(a, true, x);
}

static plu_status orthonormalize(const side *a, int j) {
    const plu_vectors *v = a->equation.callbacks.vectors;
    const plu_block before = plu_columns(v, &a->basis, 0, j), x = plu_column(v, &a->basis, j);
    plu_number unused[MOST];
    double norm = 0;
    for (int pass = 0; pass < 2; pass++) PLU_CHECK(plu_vectors_deflate(v, &before, &x, unused));
    PLU_CHECK(plu_vectors_norm(v, &x, &norm));
    return norm > 0 ? plu_vectors_add(v, 1 / norm, &x, 0, &x) : PLU_OK;
}

/* What is left of a vector beside the others has the errors of all of it, so it is refined once more. */
static plu_status draw_basis(side *a) {
    const plu_vectors *v = a->equation.callbacks.vectors;
    for (int j = 0; j < a->basis.cols; j++) {
        const plu_block x = plu_column(v, &a->basis, j);
        PLU_CHECK(plu_draw_null_vector(&a->equation, j, 1, &x));
        PLU_CHECK(convert(a, true, &x));
        PLU_CHECK(orthonormalize(a, j));
        if (j > 0) PLU_CHECK(refine(a, &x));
        if (j > 0) PLU_CHECK(orthonormalize(a, j));
    }
    return PLU_OK;
}

/* The columns of W^H A V. Spoils each side's x. */
static plu_status project(side *right, const side *left, plu_number m[MOST][MOST]) {
    plu_equation *e = &right->equation;
    const plu_vectors *v = e->callbacks.vectors;
    for (int j = 0; j < right->basis.cols; j++) {
        const plu_block x = plu_column(v, &right->basis, j);
        PLU_CHECK(plu_vectors_copy(v, &x, &right->x));
        PLU_CHECK(convert(right, false, &right->x));
        PLU_CHECK(e->callbacks.multiply(e, &right->x, &left->x));
        PLU_CHECK(convert(left, false, &left->x));
        PLU_CHECK(plu_vectors_dots(v, &left->basis, &left->x, m[j]));
    }
    return PLU_OK;
}

/* y = M x or M^H x, divided by its largest entry. */
static void power_step(int n, plu_number m[MOST][MOST], bool adjoint, const double complex *x, double complex *y) {
    double largest = DBL_MIN;
    for (int i = 0; i < n; i++) {
        y[i] = 0;
        for (int j = 0; j < n; j++) {
            const plu_number entry = adjoint ? m[i][j] : m[j][i];
            y[i] += (entry.re + (adjoint ? -entry.im : entry.im) * (double complex)I) * x[j];
        }
        largest = fmax(largest, cabs(y[i]));
    }
    for (int i = 0; i < n; i++) y[i] /= largest;
}

/* Leaves x in the caller's units. Refinement keeps a null vector as it is, so one that it magnifies is none. */
static plu_status combine(side *a, bool *refuted) {
    const plu_vectors *v = a->equation.callbacks.vectors;
    plu_number c[MOST];
    double before = 0, after = 0;
    for (int j = 0; j < a->basis.cols; j++) c[j] = (plu_number){creal(a->weights[j]), cimag(a->weights[j])};
    PLU_CHECK(plu_vectors_zero(v, &a->x));
    PLU_CHECK(plu_vectors_combine(v, &a->basis, c, &a->x));
    PLU_CHECK(plu_vectors_norm(v, &a->x, &before));
    for (int pass = 0; pass < 2; pass++) PLU_CHECK(refine(a, &a->x));
    PLU_CHECK(plu_vectors_norm(v, &a->x, &after));
    *refuted |= a->unit && after > 2 * before; /* the caller's units may magnify mere noise */
    return convert(a, false, &a->x);
}

static plu_status find_pair(side *right, side *left, bool *refuted) {
    const int n = (int)right->basis.cols;
    plu_number m[MOST][MOST];
    PLU_CHECK(draw_basis(right));
    PLU_CHECK(draw_basis(left));
    PLU_CHECK(project(right, left, m));
    for (int j = 0; j < n; j++) right->weights[j] = plu_arbitrary(j, 1);
    for (int step = 0; step < POWER_STEPS; step++) {
        power_step(n, m, false, right->weights, left->weights);
        power_step(n, m, true, left->weights, right->weights);
    }
    PLU_CHECK(combine(right, refuted));
    return combine(left, refuted);
}

/* Rounding errors that A has in place of zeros, or v and w in place of theirs, may be all that the mass consists of.
 * So the product has to exceed rounding in norm too. Spoils the right basis. */
static plu_status weigh(side *right, const side *left, bool *sound) {
    plu_status status = PLU_OK;
    plu_equation e = right->equation;
    plu_solver *s = e.solver;
    const plu_vectors *v = e.callbacks.vectors;
    plu_residual_norms norms = {0};
    plu_iterate one = {.b = plu_column(v, &right->basis, 0), .x = right->x, .norms = &norms};
    plu_number product = {0, 0};
    double complex *w = NULL;
    double *sizes = NULL, mass = 0, largest = 0;
    e.callbacks.weight = left->unit;
    PLU_TRY(PLU_NEW_ROWS(s, &w));
    PLU_TRY(PLU_NEW_ROWS(s, &sizes));
    PLU_TRY(plu_vectors_zero(v, &one.b));
    PLU_TRY(plu_measure_sizes(&e, &one, sizes));
    PLU_TRY(plu_vectors_dots(v, &left->x, &one.r, &product));
    PLU_TRY(plu_read_scaled(s, &left->x, left->unit, true, w));
    for (int64_t i = 0; i < v->rows; i++) {
        mass += plu_modulus(w[i]) * sizes[i];
        largest = fmax(largest, plu_modulus(w[i]));
    }
    PLU_TRY(plu_vectors_reduce(v, PLU_SUM, &mass, 1));
    PLU_TRY(plu_vectors_reduce(v, PLU_LARGEST, &largest, 1));
    *sound = hypot(product.re, product.im) >
             fmax(plu_default_tolerance(v->type) * mass, plu_epsilon(v->type) * largest * norms.product);
done:
    plu_free(&s->common.context, w);
    plu_free(&s->common.context, sizes);
    return status;
}

static plu_status try_pair(plu_solver *s, bool scaled, bool *sound) {
    const plu_vectors *v = &s->engine->vectors;
    const int64_t count = PLU_MIN(s->diagnosis.fixed + s->diagnosis.null.count, MOST);
    side sides[2];
    plu_block workspace = {0};
    PLU_CHECK(plu_reserve(s, PLU_STRONGEST_VECTORS, 2 * count + 2, &workspace));
    for (int which = PLU_RIGHT; which <= PLU_LEFT; which++) {
        side *a = &sides[which];
        PLU_CHECK(
            plu_equation_open(s, which == PLU_RIGHT ? PLU_NO_TRANSPOSE : PLU_CONJUGATE_TRANSPOSE, false, &a->equation));
        a->unit = scaled ? a->equation.unit : NULL;
        a->basis = plu_columns(v, &workspace, which * count, count);
        a->x = plu_column(v, &workspace, 2 * count + which);
    }
    PLU_CHECK(find_pair(&sides[PLU_RIGHT], &sides[PLU_LEFT], sound));
    return *sound ? PLU_OK : weigh(&sides[PLU_RIGHT], &sides[PLU_LEFT], sound);
}

/* The scales may shrink a sound pair below the rounding of a null one. */
plu_status plu_has_sound_pair(plu_solver *s, bool *found) {
    double spread = 0;
    *found = false;
    PLU_CHECK(try_pair(s, true, found));
    if (!*found) PLU_CHECK(plu_spread_of_scales(s, &spread));
    return spread > pow(plu_epsilon(s->engine->vectors.type), -0.25) ? try_pair(s, false, found) : PLU_OK;
}
