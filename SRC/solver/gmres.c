/* gmres.c: see gmres.h. The basis is orthogonalized by classical Gram-Schmidt twice, which waits for the device and
 * the other ranks three times a step. The small least-squares problem is solved on the host, in complex double. */
#include "solver/gmres.h"

#include <complex.h>
#include <math.h>
#include <string.h>

typedef struct {
    const plu_linear_map *a;
    const plu_vectors *v;
    const plu_fgmres_goal *goal;
    int restart;
    double rhs_norm, gain;
    plu_block basis, directions;
    plu_number *triangle;          /* the rotated Hessenberg matrix, in columns of restart + 1 */
    plu_number *sine, *cosine;     /* the rotations */
    plu_number *rhs, *coefficient; /* the rotated right-hand side; scratch */
} cycle;

static double complex get(plu_number x) { return x.re + x.im * (double complex)I; }
static plu_number number(double complex x) { return (plu_number){creal(x), cimag(x)}; }
static plu_number *triangle_column(const cycle *c, int j) { return c->triangle + (int64_t)j * (c->restart + 1); }

static plu_status reserve(plu_fgmres_workspace *workspace, cycle *c) {
    plu_context *context = c->v->space->context;
    int64_t length = c->restart + 1;
    if (c->restart > workspace->restart) {
        plu_free(context, workspace->numbers);
        workspace->restart = 0;
        PLU_CHECK(plu_vectors_agree(c->v, PLU_NEW(context, &workspace->numbers, length * (length + 3))));
        workspace->restart = c->restart;
    }
    c->sine = workspace->numbers;
    c->cosine = c->sine + length;
    c->rhs = c->cosine + length;
    c->coefficient = c->rhs + length;
    c->triangle = c->coefficient + length;
    PLU_CHECK(plu_workspace_reserve(c->v, &workspace->basis, length, &c->basis));
    return plu_workspace_reserve(c->v, &workspace->directions, length, &c->directions);
}

/* Leaves the weighted residual in the basis's first column. A NULL x is zero. */
static plu_status start(const cycle *c, const plu_block *b, const plu_block *x, double *norm) {
    const plu_block r = plu_column(c->v, &c->basis, 0);
    if (x) PLU_CHECK(c->a->multiply(c->a->self, x, &r));
    PLU_CHECK(plu_vectors_add(c->v, 1, b, x ? -1 : 0, &r));
    if (c->a->weight) PLU_CHECK(plu_vectors_scale(c->v, c->a->weight, false, &r, &r));
    return plu_vectors_norm(c->v, &r, norm);
}

/* Makes direction j from basis vector j, whose norm is given, and from it the next one, which is not yet normalized. */
static plu_status extend(const cycle *c, int j, double *norm) {
    const plu_linear_map *a = c->a;
    const plu_block last = plu_column(c->v, &c->basis, j), next = plu_column(c->v, &c->basis, j + 1);
    const plu_block direction = plu_column(c->v, &c->directions, j), known = plu_columns(c->v, &c->basis, 0, j + 1);
    plu_number *h = triangle_column(c, j);
    PLU_CHECK(plu_vectors_add(c->v, 1 / *norm, &last, 0, &last));
    if (a->weight) PLU_CHECK(plu_vectors_scale(c->v, a->weight, true, &last, &next));
    PLU_CHECK(a->precondition(a->self, a->weight ? &next : &last, &direction));
    PLU_CHECK(a->multiply(a->self, &direction, &next));
    if (a->weight) PLU_CHECK(plu_vectors_scale(c->v, a->weight, false, &next, &next));
    PLU_CHECK(plu_vectors_deflate(c->v, &known, &next, h));
    PLU_CHECK(plu_vectors_deflate(c->v, &known, &next, c->coefficient));
    for (int i = 0; i <= j; i++) h[i] = number(-get(h[i]) - get(c->coefficient[i]));
    return plu_vectors_norm(c->v, &next, norm);
}

/* Brings column j, with `below` under its diagonal, into the triangle. False if it adds nothing or is not finite. */
static bool rotate(const cycle *c, int j, double below) {
    plu_number *h = triangle_column(c, j);
    for (int i = 0; i < j; i++) {
        double complex upper = get(h[i]), lower = get(h[i + 1]), cosine = get(c->cosine[i]);
        h[i] = number(conj(cosine) * upper + c->sine[i].re * lower);
        h[i + 1] = number(cosine * lower - c->sine[i].re * upper);
    }
    double length = hypot(cabs(get(h[j])), below);
    if (!(length > 0) || !isfinite(length)) return false;
    c->cosine[j] = number(get(h[j]) / length);
    c->sine[j] = number(below / length);
    h[j] = number(length);
    c->rhs[j + 1] = number(-c->sine[j].re * get(c->rhs[j]));
    c->rhs[j] = number(conj(get(c->cosine[j])) * get(c->rhs[j]));
    return true;
}

/* y = R^-1 y, for the first columns of the triangle R */
static void substitute(const cycle *c, int count, plu_number *y) {
    for (int j = count - 1; j >= 0; j--) {
        const plu_number *h = triangle_column(c, j);
        y[j] = number(get(y[j]) / h[j].re);
        for (int i = 0; i < j; i++) y[i] = number(get(y[i]) - get(h[i]) * get(y[j]));
    }
}

/* y = R^-H y. Returns its norm. */
static double substitute_adjoint(const cycle *c, int count, plu_number *y) {
    double norm = 0;
    for (int j = 0; j < count; j++) {
        const plu_number *h = triangle_column(c, j);
        double complex sum = get(y[j]);
        for (int i = 0; i < j; i++) sum -= conj(get(h[i])) * get(y[i]);
        y[j] = number(sum / h[j].re);
        norm = hypot(norm, cabs(get(y[j])));
    }
    return norm;
}

/* x = x + Z R^-1 coefficient, for the directions Z */
static plu_status add_directions(const cycle *c, int count, const plu_block *x) {
    const plu_block directions = plu_columns(c->v, &c->directions, 0, count);
    substitute(c, count, c->coefficient);
    return count ? plu_vectors_combine(c->v, &directions, c->coefficient, x) : PLU_OK;
}

/* The weighted A takes the columns of Z R^-1 to orthonormal ones, so the norm of its inverse is at least theirs. That
 * is found by one step of the power method. */
static plu_status measure_gain(cycle *c, int count, const plu_block *work) {
    const plu_block directions = plu_columns(c->v, &c->directions, 0, count);
    double norm = 0;
    for (int j = 0; j < count; j++) c->coefficient[j] = number(cos((double)j * j));
    PLU_CHECK(plu_vectors_zero(c->v, work));
    PLU_CHECK(add_directions(c, count, work));
    PLU_CHECK(plu_vectors_norm(c->v, work, &norm));
    if (!isnormal(norm)) return PLU_OK;
    PLU_CHECK(plu_vectors_add(c->v, 1 / norm, work, 0, work));
    PLU_CHECK(plu_vectors_dots(c->v, &directions, work, c->coefficient));
    const double gain = substitute_adjoint(c, count, c->coefficient);
    if (!(gain > c->gain)) return PLU_OK;
    c->gain = gain;
    if (!c->goal->weakest) return PLU_OK;
    PLU_CHECK(plu_vectors_zero(c->v, c->goal->weakest));
    return add_directions(c, count, c->goal->weakest);
}

/* The norm of a residual that meets the goal for this x. */
static plu_status find_target(const cycle *c, const plu_block *x, double *target) {
    double norm = 0;
    if (c->gain > 0) PLU_CHECK(plu_vectors_norm(c->v, x, &norm));
    *target = fmin(c->goal->reduction * c->rhs_norm, norm > 0 ? c->goal->error * norm / c->gain : HUGE_VAL);
    return PLU_OK;
}

/* One cycle from the residual that `start` left. Writes the new iterate to `trial`, and its target. A cycle that finds
 * the target lower than it was goes on, since a restart would lose the directions that showed it. */
static plu_status run_cycle(cycle *c, double norm, const plu_block *x, const plu_block *trial, double *target,
                            int *steps) {
    int count = 0;
    bool open = true;
    c->rhs[0] = number(norm);
    do {
        while (open && cabs(get(c->rhs[count])) > *target) {
            PLU_CHECK(extend(c, count, &norm));
            ++*steps;
            open = rotate(c, count, norm) && ++count < c->restart && *steps < c->goal->max_steps && norm > 0;
        }
        if (c->goal->error > 0) PLU_CHECK(measure_gain(c, count, trial));
        memcpy(c->coefficient, c->rhs, (size_t)count * sizeof *c->rhs);
        PLU_CHECK(plu_vectors_copy(c->v, x, trial));
        PLU_CHECK(add_directions(c, count, trial));
        PLU_CHECK(find_target(c, trial, target));
    } while (open && cabs(get(c->rhs[count])) > *target);
    return PLU_OK;
}

plu_status plu_fgmres(const plu_linear_map *a, const plu_fgmres_goal *goal, plu_fgmres_workspace *workspace,
                      const plu_block *b, const plu_block *x, plu_fgmres_outcome *outcome) {
    cycle c = {.a = a, .v = a->vectors, .goal = goal, .gain = goal->gain};
    double target = 0, size = 0;
    c.restart = PLU_MAX(1, PLU_MIN(goal->restart, goal->max_steps));
    *outcome = (plu_fgmres_outcome){.gain = goal->gain};
    PLU_CHECK(reserve(workspace, &c));
    PLU_CHECK(start(&c, b, NULL, &c.rhs_norm));
    double norm = c.rhs_norm;
    PLU_CHECK(goal->has_guess && c.rhs_norm != 0 ? start(&c, b, x, &norm) : plu_vectors_zero(c.v, x));
    PLU_CHECK(find_target(&c, x, &target));
    const plu_block trial = plu_column(c.v, &c.directions, c.restart);
    while (norm > target && outcome->steps < goal->max_steps) {
        double reached = 0;
        PLU_CHECK(run_cycle(&c, norm, x, &trial, &target, &outcome->steps));
        PLU_CHECK(start(&c, b, &trial, &reached));
        if (!(reached < norm)) break;
        PLU_CHECK(plu_vectors_copy(c.v, &trial, x));
        norm = reached;
        outcome->gain = c.gain;
    }
    outcome->reduction = c.rhs_norm == 0 ? 0 : norm / c.rhs_norm;
    if (outcome->gain > 0) PLU_CHECK(plu_vectors_norm(c.v, x, &size));
    outcome->error = size > 0 ? outcome->gain * norm / size : 0;
    return PLU_OK;
}

void plu_fgmres_workspace_free(plu_context *context, plu_fgmres_workspace *workspace) {
    plu_workspace_free(&workspace->basis);
    plu_workspace_free(&workspace->directions);
    plu_free(context, workspace->numbers);
    *workspace = (plu_fgmres_workspace){0};
}
