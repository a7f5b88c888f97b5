/* probe.c: see probe.h. */
#include "vanka/probe.h"
#include "matrix/view.h"
#include "vanka/weights.h"

#include <complex.h>
#include <math.h>

/* The norm at which e is gone, and so about the chance that it held too little of a given direction to show it. */
static const double GONE = 1e-3;

enum { START, SIGNATURE, ERROR, GUESS, WEAKEST, CONSTANT, COLUMNS };

typedef struct {
    plu_gain_probe *probe;
    const plu_linear_map *a;
    const plu_vectors *v;
    const plu_block *work;
    plu_block e, guess, weakest;
    plu_block constant; /* the last that was dropped, of norm 1 */
    void *host;         /* a vector */
} search;

static plu_block column_of(const plu_gain_probe *probe, const plu_vectors *v, int which) {
    return plu_column(v, &(plu_block){probe->columns.values, v->rows, COLUMNS, v->rows}, which);
}

static plu_status reserve(plu_gain_probe *probe, const plu_vectors *v) {
    plu_block columns;
    if (probe->random) return PLU_OK;
    PLU_CHECK(plu_workspace_reserve(v, &probe->columns, COLUMNS, &columns));
    PLU_CHECK(plu_random_vector(v->space, v->type, v->rows, -1, column_of(probe, v, START).values));
    double *random = NULL;
    PLU_CHECK(plu_space_new(v->space, &random, 2 * v->rows, sizeof *random));
    const plu_status status = plu_random_vector(v->space, PLU_DOUBLE, 2 * v->rows, -2, random);
    if (status == PLU_OK)
        probe->random = random;
    else
        plu_space_free(v->space, random);
    return status;
}

void plu_probe_free(plu_gain_probe *probe) {
    plu_space_free(probe->columns.space, probe->random);
    plu_workspace_free(&probe->columns);
    *probe = (plu_gain_probe){0};
}

/* A matrix is known by its product with one random vector, which serves for a callback too. */
plu_status plu_probe_recognize(plu_gain_probe *probe, const plu_linear_map *a, const plu_block *work) {
    const plu_vectors *v = a->vectors;
    PLU_CHECK(reserve(probe, v));
    const plu_block start = column_of(probe, v, START), signature = column_of(probe, v, SIGNATURE);
    const plu_block product = plu_column(v, work, 0);
    const bool started = probe->started;
    double change = 1;
    probe->started = false;
    PLU_CHECK(a->multiply(a->self, &start, &product));
    if (a->weight) PLU_CHECK(plu_vectors_scale(v, a->weight, false, &product, &product));
    if (started) PLU_CHECK(plu_vectors_add(v, -1, &product, 1, &signature));
    if (started) PLU_CHECK(plu_vectors_norm(v, &signature, &change));
    PLU_CHECK(plu_vectors_copy(v, &product, &signature));
    probe->started = change == 0;
    if (!probe->started) *probe = (plu_gain_probe){.columns = probe->columns, .random = probe->random};
    return PLU_OK;
}

double plu_rounding_share(plu_type type) { return pow(plu_epsilon(type), 0.875); }

/* The first signs keep the terms from cancelling, and the second keep A^-1 from undoing the product. */
plu_status plu_draw_terms(const plu_gain_probe *probe, const plu_linear_map *a, const plu_block *x,
                          const plu_block *spare, const plu_block *terms) {
    PLU_CHECK(plu_vectors_scale(a->vectors, probe->random, false, x, spare));
    PLU_CHECK(a->multiply(a->self, spare, terms));
    return plu_vectors_scale(a->vectors, probe->random + a->vectors->rows, false, terms, terms);
}

/* The norm of the weighted A x, and the level below which that is rounding. Leaves A x in the work's first column. */
static plu_status weigh_image(const search *s, const plu_block *x, double *image, double *level) {
    const plu_block product = plu_column(s->v, s->work, 0), other = plu_column(s->v, s->work, 1);
    PLU_CHECK(plu_draw_terms(s->probe, s->a, x, &product, &other));
    PLU_CHECK(plu_weighted_norm(s->a, &other, &other, level));
    *level *= plu_rounding_share(s->v->type);
    PLU_CHECK(s->a->multiply(s->a->self, x, &product));
    return plu_weighted_norm(s->a, &product, &other, image);
}

static plu_status read_vector(const search *s, const plu_block *x) {
    const size_t bytes = (size_t)x->rows * plu_type_size(s->v->type);
    return plu_space_copy(s->v->space, s->host, PLU_HOST, x->values, s->v->space->memory, bytes);
}

static plu_status write_vector(const search *s, const plu_block *x) {
    const size_t bytes = (size_t)x->rows * plu_type_size(s->v->type);
    return plu_space_copy(s->v->space, x->values, s->v->space->memory, s->host, PLU_HOST, bytes);
}

/* Constrained unknowns, which the preconditioner never changes, have no error. */
static plu_status draw_error(const search *s) {
    const plu_block start = column_of(s->probe, s->v, START);
    PLU_CHECK(s->a->precondition(s->a->self, &start, &s->e));
    PLU_CHECK(read_vector(s, &s->e));
#pragma omp parallel for num_threads(plu_threads_for(s->v->space->context, s->v->rows))
    for (int64_t i = 0; i < s->v->rows; i++)
        plu_value_put(s->host, s->v->type, i, plu_value_at(s->host, s->v->type, i) != 0 ? plu_random_entry(i, -1) : 0);
    return write_vector(s, &s->e);
}

static double square_of(double complex x) { return creal(x) * creal(x) + cimag(x) * cimag(x); }

/* Ones on the plateau around e's largest entry, and zeros elsewhere. */
static plu_status guess_constant(const search *s, double *count) {
    const plu_type type = s->v->type;
    double largest = 0;
    int64_t first = 0, members = 0;
    PLU_CHECK(read_vector(s, &s->e));
#pragma omp parallel for reduction(max : largest) num_threads(plu_threads_for(s->v->space->context, s->v->rows))
    for (int64_t i = 0; i < s->v->rows; i++) {
        const double square = square_of(plu_value_at(s->host, type, i));
        if (square > largest) largest = square;
    }
    while (first + 1 < s->v->rows && square_of(plu_value_at(s->host, type, first)) < largest) first++;
    const double complex peak = plu_value_at(s->host, type, first);
#pragma omp parallel for reduction(+ : members) num_threads(plu_threads_for(s->v->space->context, s->v->rows))
    for (int64_t i = 0; i < s->v->rows; i++) {
        const bool near = square_of(plu_value_at(s->host, type, i) - peak) <= square_of(peak) / 4;
        plu_value_put(s->host, type, i, near);
        members += near;
    }
    *count = (double)members;
    return write_vector(s, &s->guess);
}

/* Rounding errors in A's row sums mostly cancel. A reaction's do not, and fix the level however small they are.
 * Needs A times the guess in the work's first column. */
static plu_status note_reaction(const search *s, double level) {
    const plu_block sums = plu_column(s->v, s->work, 0);
    const double terms = level / plu_rounding_share(s->v->type);
    plu_number mean;
    if (s->a->weight) PLU_CHECK(plu_vectors_scale(s->v, s->a->weight, false, &sums, &sums));
    PLU_CHECK(plu_vectors_dots(s->v, &s->constant, &sums, &mean));
    s->probe->has_reaction |= hypot(mean.re, mean.im) > plu_epsilon(s->v->type) / 2 * terms;
    return PLU_OK;
}

/* The level of a pressure or of a Neumann problem is free by design. It is recognized long before the iteration would
 * have made a null vector of it. */
static plu_status drop_constant(const search *s, bool *dropped) {
    double count = 0, image = 0, level = 0;
    plu_number share;
    PLU_CHECK(guess_constant(s, &count));
    PLU_CHECK(weigh_image(s, &s->guess, &image, &level));
    *dropped = count > 0 && image <= level;
    if (!*dropped) return PLU_OK;
    s->probe->has_null = true;
    PLU_CHECK(plu_vectors_add(s->v, 1 / sqrt(count), &s->guess, 0, &s->constant));
    PLU_CHECK(note_reaction(s, level));
    return plu_vectors_deflate(s->v, &s->constant, &s->e, &share);
}

static plu_status leave_out_constant(const search *s, const plu_block *x) {
    plu_number share;
    return s->probe->has_null ? plu_vectors_deflate(s->v, &s->constant, x, &share) : PLU_OK;
}

static plu_status precondition(const search *s, const plu_block *r, const plu_block *y) {
    s->probe->steps++;
    PLU_CHECK(s->a->precondition(s->a->self, r, y));
    return leave_out_constant(s, y);
}

static plu_status normalize(const search *s, const plu_block *x, double *size) {
    PLU_CHECK(plu_vectors_norm(s->v, x, size));
    return isnormal(*size) ? plu_vectors_add(s->v, 1 / *size, x, 0, x) : plu_vectors_zero(s->v, x);
}

/* y = D^-1 x for the weights D. */
static plu_status unweigh(const search *s, const plu_block *x, const plu_block *y) {
    return s->a->weight ? plu_vectors_scale(s->v, s->a->weight, true, x, y) : plu_vectors_copy(s->v, x, y);
}

/* y = M D^-1 y for the preconditioner M, once y has been given the norm 1, within the range of a symmetric A. */
static plu_status magnify(const search *s, const plu_block *y) {
    const plu_block r = plu_column(s->v, s->work, 0);
    double size = 0;
    plu_number share;
    if (s->probe->has_null) {
        PLU_CHECK(unweigh(s, &s->constant, &r));
        PLU_CHECK(normalize(s, &r, &size));
        PLU_CHECK(plu_vectors_deflate(s->v, &r, y, &share));
    }
    PLU_CHECK(normalize(s, y, &size));
    PLU_CHECK(unweigh(s, y, &r));
    return precondition(s, &r, y);
}

/* Gives v the norm 1, and finds the norm of M A v, which is 1 too if M is right there. Spoils the guess. */
static plu_status try_preconditioner(const search *s, const plu_block *direction, double *size, double *image) {
    const plu_block r = plu_column(s->v, s->work, 0);
    PLU_CHECK(leave_out_constant(s, direction));
    PLU_CHECK(normalize(s, direction, size));
    PLU_CHECK(s->a->multiply(s->a->self, direction, &r));
    PLU_CHECK(precondition(s, &r, &s->guess));
    return plu_vectors_norm(s->v, &s->guess, image);
}

/* The residual of a random error hardly holds what A shrinks, so the iterations do not see the gain of directions that
 * M gets right at once. Two steps of the power method on M do, but where it overshoots or is nearly singular like A. */
static plu_status add_preconditioner_gain(const search *s) {
    const plu_block start = column_of(s->probe, s->v, START);
    double size = 0, image = 0;
    bool is_constant = false;
    PLU_CHECK(plu_vectors_copy(s->v, &start, &s->e));
    for (int step = 0; step < 2; step++) PLU_CHECK(magnify(s, &s->e));
    PLU_CHECK(drop_constant(s, &is_constant));
    if (is_constant) return PLU_OK;
    PLU_CHECK(try_preconditioner(s, &s->e, &size, &image));
    s->probe->gain = fmax(s->probe->gain, size / fmax(image, 1));
    return PLU_OK;
}

/* Nor do they see all the gain of a direction v in which M falls short. That is the multiple of v which solves
 * M A x = M r along v, for the worst r: weighted, that is like v, or like D^-1 v if A is symmetric. */
static plu_status add_weakest_gain(const search *s) {
    double size = 0, image = 0;
    if (s->probe->seen > 0) PLU_CHECK(try_preconditioner(s, &s->weakest, &size, &image));
    for (int symmetric = 0; symmetric <= (s->a->weight != NULL) && isnormal(image) && image < 0.5; symmetric++) {
        plu_number along;
        PLU_CHECK(symmetric ? unweigh(s, &s->weakest, &s->e) : plu_vectors_copy(s->v, &s->weakest, &s->e));
        PLU_CHECK(magnify(s, &s->e));
        PLU_CHECK(plu_vectors_dots(s->v, &s->weakest, &s->e, &along));
        s->probe->gain = fmax(s->probe->gain, hypot(along.re, along.im) / image);
    }
    return PLU_OK;
}

/* Takes from e what GMRES recovers of it from A e. The goal stays above the rounding of that product, which is outside
 * the range of a singular A. */
static plu_status reduce_error(const search *s, plu_fgmres_goal goal, plu_fgmres_workspace *workspace, double size,
                               bool *gained) {
    plu_gain_probe *probe = s->probe;
    const plu_block product = plu_column(s->v, s->work, 0);
    double image = 0, level = 0, recovered = 0;
    plu_fgmres_outcome outcome;
    PLU_CHECK(weigh_image(s, &s->e, &image, &level));
    if (image <= level) probe->verdict = PLU_PROBE_SINGULAR;
    probe->has_null |= image <= level;
    probe->open_gain = image <= level ? 0 : size / image;
    *gained = image > level && goal.max_steps > 0;
    if (!*gained) return PLU_OK;
    goal.reduction = fmax(GONE / size / 4, level / image / 2);
    PLU_CHECK(plu_fgmres(s->a, &goal, workspace, &product, &s->guess, &outcome));
    PLU_CHECK(plu_vectors_norm(s->v, &s->guess, &recovered));
    PLU_CHECK(plu_vectors_add(s->v, -1, &s->guess, 1, &s->e));
    probe->steps += outcome.steps;
    probe->seen = outcome.gain;
    probe->gain = fmax(probe->gain, fmax(outcome.gain, recovered / image));
    *gained = outcome.reduction < 1;
    return PLU_OK;
}

static plu_status search_on(const search *s, plu_fgmres_workspace *workspace, int restart, int steps) {
    plu_gain_probe *probe = s->probe;
    if (!probe->started) PLU_CHECK(draw_error(s));
    probe->started = true;
    for (bool gained = true; gained;) {
        const plu_fgmres_goal goal = {.restart = restart,
                                      .max_steps = steps - probe->steps,
                                      .error = HUGE_VAL,
                                      .gain = probe->seen,
                                      .weakest = &s->weakest};
        double size = 0;
        PLU_CHECK(plu_vectors_norm(s->v, &s->e, &size));
        if (size <= GONE) {
            probe->verdict = PLU_PROBE_SETTLED;
            probe->open_gain = 0;
            PLU_CHECK(add_weakest_gain(s));
            return add_preconditioner_gain(s);
        }
        gained = false;
        if (probe->seen > 0 && goal.max_steps > 0) PLU_CHECK(drop_constant(s, &gained));
        probe->steps += gained;
        if (!gained) PLU_CHECK(reduce_error(s, goal, workspace, size, &gained));
    }
    return PLU_OK;
}

plu_status plu_probe_advance(plu_gain_probe *probe, const plu_linear_map *a, const plu_block *work,
                             plu_fgmres_workspace *workspace, int restart, int steps) {
    const plu_vectors *v = a->vectors;
    if (probe->verdict != PLU_PROBE_OPEN) return PLU_OK;
    void *host = plu_allocate(v->space->context, v->rows, plu_type_size(v->type), false);
    if (!host) return PLU_ERR_NOMEM;
    const search s = {probe,
                      a,
                      v,
                      work,
                      column_of(probe, v, ERROR),
                      column_of(probe, v, GUESS),
                      column_of(probe, v, WEAKEST),
                      column_of(probe, v, CONSTANT),
                      host};
    const plu_status status = search_on(&s, workspace, restart, steps);
    plu_free(v->space->context, host);
    if (status != PLU_OK) probe->started = false;
    return status;
}
