/* ghosts.h: kernels that close a system with a ghost point outside each facing point. The facing point then takes the
 * interior equation, and its ghost's row the flux, so both have neighbours on either side. Ghost j is point n + j. */
#pragma once
#include "meshless/kernels/fitted.h"

typedef struct {
    plu_geometry geometry;
    plu_cells cells;
    plu_stencil_set open, closed; /* without the ghosts, and with them */
    int64_t *rank;                /* of each point, how many before it have a ghost */
    int32_t *ghost_of;
    int64_t *start; /* the closed set's, to be written, as are the next two */
    int32_t *neighbor, *kind;
    int32_t *touched; /* the rows with a ghost, in no order */
    uint64_t *touched_count;
    int blocks; /* of the open set */
} plu_closure_job;
typedef plu_closure_job plu_mark_facing_job, plu_place_ghost_job, plu_list_ghosts_job, plu_copy_row_job;

/* Item: a point. */
PLU_KERNEL void plu_mark_facing(const plu_closure_job *job, int64_t p) {
    job->rank[p] = job->geometry.role[p] == PLU_FACING;
}

/* The diameter of the largest ball, up to `limit`, that touches the boundary from outside at p and holds no point. */
PLU_KERNEL double plu_clearance(const plu_closure_job *job, int64_t p, double limit) {
    const plu_geometry *g = &job->geometry;
    const double *x = g->points.x + p, place[3] = {x[0], x[g->points.count], x[2 * g->points.count]};
    plu_walk walk = plu_walk_around(&job->cells, place, limit);
    int32_t begin, end;
    while (plu_walk_next(&job->cells, &walk, &begin, &end))
        for (int32_t slot = begin; slot < end; slot++) {
            plu_vector step = plu_displacement(g, p, job->cells.point[slot]);
            double height = plu_dot3(step, g->normal[p]);
            if (height > 0) limit = fmin(limit, plu_dot3(step, step) / height);
        }
    return limit;
}

/* A part of the spacing, and less in a notch or slot, where it would meet the ghosts of the other side. */
PLU_KERNEL double plu_ghost_distance(const plu_closure_job *job, int64_t p) {
    const plu_geometry *g = &job->geometry;
    double spacing = INFINITY, inward = INFINITY;
    for (int64_t k = job->open.start[p]; k < job->open.start[p + 1]; k++) {
        plu_vector step = plu_displacement(g, p, job->open.neighbor[k]);
        double length = plu_length3(step);
        if (length > 0) spacing = fmin(spacing, length);
        if (plu_dot3(step, g->normal[p]) < -0.3 * length) inward = fmin(inward, length);
    }
    spacing = fmin(inward / 2, spacing);
    return spacing < INFINITY ? fmax(plu_clearance(job, p, 4 * spacing) / 4, spacing / 10) : 0;
}

/* Item: a point, which is copied with its kinds, and places its ghost. */
PLU_KERNEL void plu_place_ghost(const plu_closure_job *job, int64_t p) {
    const plu_stencil_set *open = &job->open;
    int64_t n = open->rows, all = job->closed.rows, ghost = n + job->rank[p];
    bool facing = job->geometry.role[p] == PLU_FACING;
    double distance = !facing ? 0 : plu_ghost_distance(job, p);
    for (int a = 0; a < 3; a++) {
        double x = job->closed.points.x[a * all + p] = open->points.x[a * n + p];
        if (facing) job->closed.points.x[a * all + ghost] = x + distance * job->geometry.normal[p].x[a];
    }
    for (int c = 0; c < open->outputs; c++) {
        int kind = plu_kind_at(open, p, c);
        job->kind[c * all + p] = facing && plu_is_flux(kind) ? PLU_INTERIOR : kind;
        if (facing) job->kind[c * all + ghost] = plu_is_flux(kind) ? kind : PLU_CONTINUED;
    }
    if (facing) job->ghost_of[ghost - n] = (int32_t)p;
}

/* Item: a row of the closed set. It has its centre's stencil, with the ghosts of its points. Counts them
 * while `neighbor` is NULL; the lists come out unsorted. */
PLU_KERNEL void plu_list_ghosts(const plu_closure_job *job, int64_t row) {
    const plu_geometry *g = &job->geometry;
    int64_t points = job->open.rows, p = row < points ? row : job->ghost_of[row - points];
    const int32_t *own = job->open.neighbor + job->open.start[p];
    int32_t *list = job->neighbor ? job->neighbor + job->start[row] : NULL;
    int n = (int)(job->open.start[p + 1] - job->open.start[p]), count = n;
    for (int i = 0; i < n && list; i++) list[i] = own[i];
    if (g->role[p] == PLU_FACING && list) list[count] = (int32_t)(row == p ? points + job->rank[p] : p);
    count += g->role[p] == PLU_FACING;
    for (int i = 0; i < n && g->role[p] != PLU_FIXED; i++) {
        if (g->role[own[i]] == PLU_FACING && list) list[count] = (int32_t)(points + job->rank[own[i]]);
        count += g->role[own[i]] == PLU_FACING;
    }
    if (!list) job->start[row] = count;
}

/* Item: a row of the closed set. Without a ghost it keeps its weights, and otherwise it is listed as touched. */
PLU_KERNEL void plu_copy_row(const plu_closure_job *job, int64_t row) {
    const plu_stencil_set *open = &job->open, *closed = &job->closed;
    int64_t n = closed->start[row + 1] - closed->start[row];
    if (row >= open->rows || n > open->start[row + 1] - open->start[row]) {
        job->touched[plu_atomic_add(job->touched_count, 1)] = (int32_t)row;
        return;
    }
    for (int block = 0; block < job->blocks; block++) {
        closed->diagonal[block * closed->rows + row] = open->diagonal[block * open->rows + row];
        for (int64_t k = 0; k < n; k++)
            closed->weight[block * closed->pairs + closed->start[row] + k] =
                open->weight[block * open->pairs + open->start[row] + k];
    }
}

/* Sets the weights that take a value from the interior points of an open stencil to its centre. Returns whether there
 * are any. They give up accuracy until their moduli add up to `gain` at most; that of a plain mean is 1. */
PLU_KERNEL bool plu_extrapolate(const plu_geometry *g, const plu_stencil_set *open, plu_fit *fit, int component,
                                int degree, double gain, const plu_team *team) {
    const plu_functional value = {1, {{0, 0, 0}}, {{{0, 0, 0}}, {{0, 0, 0}}, {{0, 0, 0}}}, 0};
    PLU_SHARE(team, i, 0, fit->n) {
        bool inside = plu_kind_at(open, plu_fit_node(fit, i), component) == PLU_INTERIOR;
        fit->window[i] = inside / (0.1 + plu_squared_in(fit, fit->y, i));
    }
    plu_fit_basis(fit, plu_monomials_to(plu_own_dimension(g), degree), 1, 1e-7, team);
    double sum = INFINITY, doubt = 0;
    for (int round = 0; round < 24 && sum > gain; round++) {
        if (!plu_fit_moments(fit, &value, 1, doubt, team)) return false;
        plu_fit_shortest(fit, team);
        sum = 0;
        PLU_SHARE(team, i, 0, fit->n) sum += fabs(fit->w[i]);
        sum = plu_team_sum(team, sum);
        doubt = fmax(1.5 * doubt, 0.01);
    }
    return true;
}

/* Item: a ghost. Where the source is extrapolated, so are the terms without a derivative in its point's equation. In a
 * short time step they nearly cancel, and the boundary value would otherwise follow the interior and not the flux. */
typedef struct {
    plu_fitted_job closed;
    plu_stencil_set open;
    double gain;
} plu_extrapolate_terms_job;

PLU_KERNEL void plu_extrapolate_terms(const plu_extrapolate_terms_job *job, int64_t ghost, const plu_team *team) {
    const plu_fitted_job *closed = &job->closed;
    const plu_stencil_set *set = &closed->set;
    int64_t p = closed->ghost_of[ghost];
    int monomials = plu_monomials_to(plu_own_dimension(&closed->geometry), 2);
    plu_fit fit = plu_fit_open(&closed->geometry, &job->open, closed->ghost_of, p, closed->monomials, monomials, team);
    for (int t = 0; t < closed->term_count;) {
        int first = t, block = closed->terms[t].block, output = closed->terms[t].summand.output;
        double own = plu_block_functional(closed, p, p, &t).value;
        if (!plu_is_flux(plu_kind_at(&job->open, p, output)) ||
            !plu_extrapolate(&closed->geometry, &job->open, &fit, output, 2, job->gain, team))
            continue;
        /* The closed stencil begins with the open one. */
        PLU_SHARE(team, i, 0, fit.n - 1) {
            int next = first;
            set->weight[block * set->pairs + set->start[p] + i] +=
                fit.w[i] * plu_block_functional(closed, fit.neighbor[i], fit.neighbor[i], &next).value;
        }
        if (plu_team_leads(team)) set->diagonal[block * set->rows + p] -= own;
    }
}

/* Item: a ghost. Its row of `given` gets the boundary value, and that of its point the source: the caller's, or one
 * extrapolated. */
typedef struct {
    plu_geometry geometry;
    plu_stencil_set open;
    const int32_t *ghost_of;
    const plu_monomial *monomials; /* up to the third degree */
    const double *source;          /* may be NULL */
    double *given, *doubt;         /* the second, unless NULL, gets by how much a cubic extrapolation differs */
    int64_t rows, cols;
    double gain;
    uint64_t *first_fault; /* a point without an interior neighbour */
} plu_give_ghost_job;

/* The fit's weights times the values at the interior points. Other teams write at the boundary points. */
PLU_KERNEL double plu_extrapolated(const plu_fit *fit, const double *values, const plu_team *team) {
    double sum = 0;
    PLU_SHARE(team, i, 0, fit->n) if (fit->window[i] > 0) sum += fit->w[i] * values[plu_fit_node(fit, i)];
    return plu_team_sum(team, sum);
}

/* Where boundary points crowd all others out of a stencil: the nearest interior point in theirs, or -1. */
PLU_KERNEL int64_t plu_interior_nearby(const plu_give_ghost_job *job, const plu_fit *fit, int component) {
    const plu_stencil_set *open = &job->open;
    double least = INFINITY;
    int64_t nearest = -1;
    for (int i = 0; i < fit->n - 1; i++)
        for (int64_t k = open->start[fit->neighbor[i]]; k < open->start[fit->neighbor[i] + 1]; k++) {
            double distance = plu_length3(plu_displacement(&job->geometry, fit->center, open->neighbor[k]));
            if (plu_kind_at(open, open->neighbor[k], component) == PLU_INTERIOR && distance < least) {
                least = distance;
                nearest = open->neighbor[k];
            }
        }
    return nearest;
}

PLU_KERNEL void plu_give_ghost(const plu_give_ghost_job *job, int64_t ghost, const plu_team *team) {
    const plu_geometry *g = &job->geometry;
    int64_t p = job->ghost_of[ghost], points = job->open.rows;
    plu_fit fit =
        plu_fit_open(g, &job->open, job->ghost_of, p, job->monomials, plu_monomials_to(plu_own_dimension(g), 3), team);
    for (int c = 0; c < job->open.outputs; c++) {
        bool flux = plu_is_flux(plu_kind_at(&job->open, p, c)), lacking = flux && !job->source;
        bool extrapolates = lacking && plu_extrapolate(g, &job->open, &fit, c, 2, job->gain, team);
        int64_t nearby = lacking && !extrapolates ? plu_interior_nearby(job, &fit, c) : p;
        if (nearby < 0) {
            plu_atomic_max(job->first_fault, plu_tally_first(p));
            return;
        }
        for (int64_t col = c; col < job->cols; col += job->open.outputs) {
            double *given = job->given + col * job->rows,
                   source = flux && job->source ? job->source[col * points + p] : 0;
            if (lacking) source = extrapolates ? plu_extrapolated(&fit, given, team) : given[nearby];
            if (plu_team_leads(team)) given[points + ghost] = flux ? given[p] : 0;
            if (plu_team_leads(team) && flux) given[p] = source;
        }
        if (!extrapolates || !job->doubt) continue;
        plu_extrapolate(g, &job->open, &fit, c, 3, 2 * job->gain, team);
        for (int64_t col = c; col < job->cols; col += job->open.outputs) {
            double source = plu_extrapolated(&fit, job->given + col * job->rows, team);
            if (plu_team_leads(team)) job->doubt[col * job->rows + p] = job->given[col * job->rows + p] - source;
        }
    }
}
