/* fit.h: the polynomials on one stencil, in its own frame, and weighted least squares with them. A team takes a row.
 *
 * The monomials are made orthonormal in the order of their degrees. One that the stencil can hardly tell from the
 * earlier ones is left out, so that thin walls and exact grids cost accuracy where a fixed degree would be singular. */
#pragma once
#include "meshless/kernels/geometry.h"

/* Derivatives up to the second: value u + first . grad u + second : Hessian u. `second` is symmetric. */
typedef struct {
    double value;
    plu_vector first, second[3];
    int order;
} plu_functional;

/* The nodes are a row's neighbours and then its own point. Arrays of vectors hold n numbers for each axis. */
typedef struct {
    int n, monomials;
    int64_t row, center; /* they differ for a ghost, whose equation holds at its boundary point */
    const int32_t *neighbor;
    const plu_monomial *recipe;
    plu_frame frame, plain; /* the second is orthogonal, with the farthest node at 1 */
    double scale;           /* that node's distance */
    double *y, *z;          /* the nodes in the two frames */
    double *window, *w;
    double *q, *r; /* window times monomials = Q R. A monomial that is left out has zeros in Q and on R's diagonal */
    double *share; /* of each monomial's length, the part that the earlier ones do not explain */
    double *moments, *end;
} plu_fit;

PLU_INLINE int64_t plu_fit_scratch(int64_t n, int64_t monomials) { return 8 * n + monomials * (n + monomials + 2); }

PLU_KERNEL int plu_monomials_to(int axes, int degree) {
    int count = 1;
    for (int a = 1; a <= axes; a++) count = count * (degree + a) / a;
    return count;
}

PLU_KERNEL int64_t plu_fit_node(const plu_fit *fit, int i) { return i < fit->n - 1 ? fit->neighbor[i] : fit->row; }

PLU_KERNEL plu_vector plu_node_in(const plu_fit *fit, const double *nodes, int i) {
    plu_vector v = {{nodes[i], nodes[fit->n + i], nodes[2 * fit->n + i]}};
    return v;
}

/* A point itself, or the boundary point of a ghost. */
PLU_KERNEL int64_t plu_owner_of(const plu_geometry *g, const int32_t *ghost_of, int64_t node) {
    return node < g->points.count ? node : ghost_of[node - g->points.count];
}

/* Lays out the scratch for up to `monomials`, and places the nodes. */
PLU_KERNEL plu_fit plu_fit_open(const plu_geometry *g, const plu_stencil_set *set, const int32_t *ghost_of, int64_t row,
                                const plu_monomial *recipe, int monomials, const plu_team *team) {
    plu_fit fit;
    int64_t center = plu_owner_of(g, ghost_of, row);
    int n = fit.n = (int)(set->start[row + 1] - set->start[row]) + 1;
    fit.monomials = 0;
    fit.row = row;
    fit.center = center;
    fit.neighbor = set->neighbor + set->start[row];
    fit.recipe = recipe;
    fit.y = team->scratch;
    fit.z = fit.y + 3 * n;
    fit.window = fit.z + 3 * n;
    fit.w = fit.window + n;
    fit.q = fit.w + n;
    fit.r = fit.q + n * monomials;
    fit.share = fit.r + monomials * monomials;
    fit.moments = fit.share + monomials;
    fit.end = fit.moments + monomials;
    fit.plain = plu_plain_frame(g, center);
    plu_spread spread = {{{{0, 0, 0}}, {{0, 0, 0}}, {{0, 0, 0}}}, 0};
    double farthest = 0;
    PLU_SHARE(team, i, 0, n) {
        int64_t node = plu_fit_node(&fit, i);
        plu_vector step = plu_between(&set->points, set->period, center, node);
        if (g->surface) step = plu_charted(g, center, plu_owner_of(g, ghost_of, node), step);
        for (int a = 0; a < 3; a++) fit.z[a * n + i] = step.x[a];
        plu_spread_add(&spread, 1, step);
        farthest = fmax(farthest, plu_dot3(step, step));
    }
    for (int k = 0; k < 9; k++) spread.row[k / 3].x[k % 3] = plu_team_sum(team, spread.row[k / 3].x[k % 3]);
    spread.count = n;
    farthest = plu_team_max(team, farthest);
    fit.frame = plu_frame_of(g, center, &spread);
    fit.scale = farthest > 0 ? sqrt(farthest) : 1;
    for (int k = 0; k < 9; k++) fit.plain.axis[k / 3].x[k % 3] /= fit.scale;
    PLU_SHARE(team, i, 0, n) {
        plu_vector step = plu_node_in(&fit, fit.z, i), y = plu_in_frame(&fit.frame, step),
                   z = plu_in_frame(&fit.plain, step);
        for (int a = 0; a < 3; a++) {
            fit.y[a * n + i] = y.x[a];
            fit.z[a * n + i] = z.x[a];
        }
    }
    plu_team_sync(team);
    return fit;
}

PLU_KERNEL double plu_squared_in(const plu_fit *fit, const double *nodes, int i) {
    return plu_dot3(plu_node_in(fit, nodes, i), plu_node_in(fit, nodes, i));
}

/* Q and R for the first `monomials` and the present window. The first `essential` are kept if at all possible, and the
 * others if their share is above `least`. Entry i of a column is touched by one lane only. */
PLU_KERNEL void plu_fit_basis(plu_fit *fit, int monomials, int essential, double least, const plu_team *team) {
    int n = fit->n, l = fit->monomials = monomials;
    plu_team_sync(team);
    PLU_SHARE(team, i, 0, n) {
        fit->q[i] = fit->window[i];
        for (int j = 1; j < l; j++)
            fit->q[j * n + i] = fit->q[fit->recipe[j].parent * n + i] * fit->y[fit->recipe[j].axis * n + i];
    }
    for (int j = 0; j < l; j++) {
        double *column = fit->q + j * n, left = plu_team_dot(team, n, column, column), whole = left;
        for (int k = 0; k < j; k++) whole += plu_square(fit->r[j * l + k]);
        double share = whole > 0 ? sqrt(left / whole) : 0,
               length = share > (j < essential ? 1e-7 : least) ? sqrt(left) : 0;
        double inverse = length > 0 ? 1 / length : 0;
        PLU_SHARE(team, i, 0, n) column[i] *= inverse;
        if (plu_team_leads(team)) {
            fit->r[j * l + j] = length;
            fit->share[j] = share;
        }
        for (int next = j + 1; next < l; next += PLU_TEAM_BUNDLE) {
            int count = l - next < PLU_TEAM_BUNDLE ? l - next : PLU_TEAM_BUNDLE;
            double *later[PLU_TEAM_BUNDLE], u[PLU_TEAM_BUNDLE] = {0};
            for (int t = 0; t < PLU_TEAM_BUNDLE; t++) later[t] = fit->q + (t < count ? next + t : next) * n;
            plu_team_project(team, n, column, count, later, u);
            for (int t = 0; t < PLU_TEAM_BUNDLE; t++)
                if (t < count && plu_team_leads(team)) fit->r[(next + t) * l + j] = u[t];
        }
        plu_team_sync(team);
    }
}

/* The same functional on functions of a frame's coordinates. */
PLU_KERNEL plu_functional plu_functional_in(const plu_frame *frame, const plu_functional *f) {
    plu_functional moved = *f;
    plu_frame second = {{f->second[0], f->second[1], f->second[2]}, false};
    moved.first = plu_in_frame(frame, f->first);
    for (int k = 0; k < 3; k++) moved.second[k] = plu_in_frame(frame, plu_in_frame(&second, frame->axis[k]));
    return moved;
}

/* Sets `moments` to what the functional makes of each column of Q. From monomial `essential` on, one whose share is
 * below `doubt` is met only in part. Returns whether the first `essential` are met. */
PLU_KERNEL bool plu_fit_moments(const plu_fit *fit, const plu_functional *functional, int essential, double doubt,
                                const plu_team *team) {
    plu_functional f = plu_functional_in(&fit->frame, functional);
    int l = fit->monomials;
    double size =
        fabs(f.value) + plu_length3(f.first) + fabs(f.second[0].x[0]) + fabs(f.second[1].x[1]) + fabs(f.second[2].x[2]);
    bool met = l >= essential;
    plu_team_sync(team);
    PLU_SHARE(team, j, 0, l) {
        plu_monomial m = fit->recipe[j], parent = fit->recipe[j ? m.parent : 0];
        fit->moments[j] = j == 0               ? f.value
                          : m.parent == 0      ? f.first.x[m.axis]
                          : parent.parent == 0 ? 2 * f.second[parent.axis].x[m.axis]
                                               : 0;
    }
    for (int j = 0; j < l; j++) {
        plu_team_sync(team);
        double rest = fit->moments[j], length = fit->r[j * l + j], moment = length > 0 ? rest / length : 0;
        if (j >= essential && length > 0) moment /= 1 + plu_square(doubt / fit->share[j]);
        met &= j >= essential || length > 0 || fabs(rest) <= 1e-7 * size;
        plu_team_sync(team);
        PLU_SHARE(team, k, j, l) fit->moments[k] = k == j ? moment : fit->moments[k] - moment * fit->r[k * l + j];
    }
    plu_team_sync(team);
    return met;
}

/* The weights that give the moments and are shortest over the window; backwards, as in plu_qr_shortest. */
PLU_KERNEL void plu_fit_shortest(const plu_fit *fit, const plu_team *team) {
    PLU_SHARE(team, i, 0, fit->n) fit->w[i] = 0;
    for (int j = fit->monomials - 1; j >= 0; j--) {
        const double *column = fit->q + j * fit->n;
        plu_team_axpy(team, fit->n, fit->moments[j] - plu_team_dot(team, fit->n, column, fit->w), column, fit->w);
    }
    PLU_SHARE(team, i, 0, fit->n) fit->w[i] *= fit->window[i];
    plu_team_sync(team);
}
