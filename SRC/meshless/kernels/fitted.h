/* fitted.h: a row's weights for derivatives up to the second, on the polynomials of fit.h: by RBF-FD with r^3, or by
 * least squares for the second discretization that checks the first. Strong advection leans upwind in both. */
#pragma once
#include "matrix/small_lu.h"
#include "meshless/kernels/fit.h"

/* Item: a row, or an entry of `chosen`. Its weights are overwritten. */
typedef struct {
    plu_geometry geometry;
    plu_stencil_set set;
    const int32_t *chosen;      /* may be NULL */
    const int32_t *ghost_of;    /* the boundary point of each row after the geometry's points */
    const double *coefficients; /* with a row for each of those points */
    const plu_pass_term *terms; /* sorted by block */
    const plu_monomial *monomials;
    int term_count, degree;
    bool upwind, wide; /* the second: least squares take a window as wide as DC-PSE's */
    double *scale;     /* may be NULL */
    int32_t *fault;    /* for each point; NULL lets a stencil do its best */
    uint64_t *first_fault;
} plu_fitted_job;
typedef plu_fitted_job plu_spline_row_job, plu_squares_row_job;

PLU_INLINE int64_t plu_spline_scratch(int64_t n, int64_t monomials) {
    return plu_fit_scratch(n, monomials) + (n + monomials) * (n + monomials + 2);
}

/* Sums up the terms of one block, from *next on, which then names the next block's first. */
PLU_KERNEL plu_functional plu_block_functional(const plu_fitted_job *job, int64_t row, int64_t center, int *next) {
    plu_functional f = {0, {{0, 0, 0}}, {{{0, 0, 0}}, {{0, 0, 0}}, {{0, 0, 0}}}, 0};
    for (int block = job->terms[*next].block; *next < job->term_count && job->terms[*next].block == block; ++*next) {
        const plu_summand *s = &job->terms[*next].summand;
        double factor = plu_kind_at(&job->set, row, s->output) == s->kind ? s->factor : 0;
        for (int k = 0; k < 2 && factor != 0; k++)
            if (s->coefficient[k] >= 0)
                factor *= job->coefficients[s->coefficient[k] * job->geometry.points.count + center];
        if (factor == 0) continue;
        int a = s->derivative[0] ? 0 : s->derivative[1] ? 1 : 2, b = s->derivative[2] ? 2 : s->derivative[1] ? 1 : 0;
        if (s->order == 0) f.value += factor;
        if (s->order == 1) f.first.x[a] += factor;
        if (s->order == 2) {
            f.second[a].x[b] += factor / 2;
            f.second[b].x[a] += factor / 2;
        }
        f.order = s->order > f.order ? s->order : f.order;
    }
    return f;
}

/* The share of a block's first derivatives that is taken upwind: none up to a cell Peclet number of 1. It is negative
 * where the flow runs against `first`, as in an equation that was written with the opposite sign. */
PLU_KERNEL double plu_upwind_share(const plu_fitted_job *job, const plu_fit *fit, const plu_summand *s,
                                   const plu_functional *f) {
    if (!job->upwind || s->input != s->output || plu_kind_at(&job->set, fit->row, s->output) != PLU_INTERIOR) return 0;
    plu_functional moved = plu_functional_in(&fit->frame, f);
    double speed = plu_length3(moved.first);
    if (!(speed > 0)) return 0;
    plu_frame second = {{moved.second[0], moved.second[1], moved.second[2]}, false};
    double diffusion = -plu_dot3(moved.first, plu_in_frame(&second, moved.first)) / speed / speed;
    double spacing = 2.5 * pow((double)fit->n, -1.0 / plu_own_dimension(&job->geometry));
    double share = fmax(0.0, 1 - 2 * fabs(diffusion) / (speed * spacing));
    return diffusion < 0 || (diffusion == 0 && f->value < 0) ? -share : share;
}

/* Adds the fit's weights to a block, with a diagonal that keeps constants exact. */
PLU_KERNEL void plu_fitted_add(const plu_fitted_job *job, const plu_fit *fit, int block, const plu_team *team) {
    double *weight = job->set.weight + block * job->set.pairs + job->set.start[fit->row], sum = 0;
    PLU_SHARE(team, i, 0, fit->n - 1) {
        weight[i] += fit->w[i];
        sum += fit->w[i];
    }
    sum = plu_team_sum(team, sum);
    if (plu_team_leads(team)) job->set.diagonal[block * job->set.rows + fit->row] -= sum;
    plu_team_sync(team);
}

PLU_KERNEL void plu_fitted_refuse(const plu_fitted_job *job, const plu_fit *fit, plu_stencil_fault fault,
                                  const plu_team *team) {
    if (!job->fault || !plu_team_leads(team)) return;
    job->fault[fit->center] = (int32_t)fault;
    plu_atomic_max(job->first_fault, plu_tally_first(fit->center));
}

/* Starts a block with its term without a derivative, which holds at the centre. */
PLU_KERNEL void plu_fitted_start(const plu_fitted_job *job, const plu_fit *fit, int block, double value,
                                 const plu_team *team) {
    double *weight = job->set.weight + block * job->set.pairs + job->set.start[fit->row];
    PLU_SHARE(team, i, 0, fit->n - 1) weight[i] = fit->neighbor[i] == fit->center ? value : 0;
    if (plu_team_leads(team)) job->set.diagonal[block * job->set.rows + fit->row] = fit->row == fit->center ? value : 0;
}

/* Factors [Phi Q; Q^T 0], which comes after the fit's own scratch, and is followed by a side and the pivots. */
PLU_KERNEL bool plu_spline_factor(const plu_fit *fit, double slack, const plu_team *team) {
    int n = fit->n, size = n + fit->monomials;
    double *m = fit->end;
    PLU_SHARE(team, i, 0, n) {
        for (int j = 0; j < n; j++) {
            double squared = 0;
            for (int a = 0; a < 3; a++) squared += plu_square(fit->z[a * n + i] - fit->z[a * n + j]);
            m[j * size + i] = squared * sqrt(squared);
        }
        m[i * size + i] = slack * plu_squared_in(fit, fit->z, i);
        for (int j = n; j < size; j++) m[j * size + i] = m[i * size + j] = fit->q[(j - n) * n + i];
    }
    for (int j = n; j < size; j++)
        PLU_SHARE(team, i, n, size) m[j * size + i] = i == j && fit->r[(j - n) * (fit->monomials + 1)] == 0;
    return plu_small_factor(team, size, m, (int32_t *)(m + size * (size + 1))) > 0;
}

/* The weights for a functional whose moments are set or, without one, those that vanish where the row's own point
 * continues the spline through the others. */
PLU_KERNEL void plu_spline_weights(const plu_fit *fit, const plu_functional *functional, const plu_team *team) {
    int n = fit->n, size = n + fit->monomials;
    double *side = fit->end + size * size;
    PLU_SHARE(team, i, 0, size) side[i] = !functional ? i == n - 1 : i < n ? 0 : fit->moments[i - n];
    if (functional) {
        plu_functional f = plu_functional_in(&fit->plain, functional);
        plu_frame second = {{f.second[0], f.second[1], f.second[2]}, false};
        double trace = f.second[0].x[0] + f.second[1].x[1] + f.second[2].x[2];
        PLU_SHARE(team, i, 0, n) {
            plu_vector z = plu_node_in(fit, fit->z, i);
            double r = plu_length3(z);
            if (r > 0) side[i] = 3 * (r * (trace - plu_dot3(f.first, z)) + plu_dot3(z, plu_in_frame(&second, z)) / r);
        }
    }
    plu_small_solve(team, size, fit->end, (int32_t *)(side + size), side);
    PLU_SHARE(team, i, 0, n) fit->w[i] = side[i];
    plu_team_sync(team);
}

/* First derivatives by least squares, with a window that fades downstream. Quadratics are met only in part, which damps
 * the overshoot at a front; the check meets more of them. */
PLU_KERNEL void plu_upwind_weights(const plu_fitted_job *job, plu_fit *fit, plu_functional f, double share, bool spline,
                                   const plu_team *team) {
    int axes = plu_own_dimension(&job->geometry);
    plu_vector flow = plu_unit3(plu_in_frame(&fit->frame, f.first)), none = {{0, 0, 0}};
    f.value = 0;
    f.first = plu_add3(none, fabs(share), f.first);
    f.second[0] = none;
    f.second[1] = none;
    f.second[2] = none;
    PLU_SHARE(team, i, 0, fit->n) {
        double squared = plu_squared_in(fit, fit->y, i);
        double cosine =
            squared > 0 ? copysign(1.0, share) * plu_dot3(flow, plu_node_in(fit, fit->y, i)) / sqrt(squared) : -1;
        fit->window[i] = fmax(exp(-2 * (1 + cosine)), 1e-3) / (1e-3 + squared);
    }
    plu_fit_basis(fit, plu_monomials_to(axes, 2), axes + 1, 1e-7, team);
    plu_fit_moments(fit, &f, axes + 1, spline ? 0.2 : 0.05, team);
    plu_fit_shortest(fit, team);
}

/* A spline that need not quite pass through the far nodes has smaller weights there. Systems gain most from that. */
PLU_KERNEL bool plu_fitted_factor(const plu_fitted_job *job, plu_fit *fit, int degree, bool spline,
                                  const plu_team *team) {
    int axes = plu_own_dimension(&job->geometry);
    PLU_SHARE(team, i, 0, fit->n) {
        double squared = plu_squared_in(fit, fit->y, i);
        fit->window[i] = spline ? 1 : job->wide ? exp(-squared / 4) : 1 / (0.01 + squared * sqrt(squared));
    }
    plu_fit_basis(fit, plu_monomials_to(axes, degree), plu_monomials_to(axes, 2), spline ? 0.01 : 0.003, team);
    return !spline || plu_spline_factor(fit, job->set.outputs > 1 ? 0.03 : 0.003, team);
}

PLU_KERNEL void plu_fitted_row(const plu_fitted_job *job, int64_t item, bool spline, const plu_team *team) {
    const plu_geometry *g = &job->geometry;
    int64_t row = job->chosen ? job->chosen[item] : item;
    int axes = plu_own_dimension(g), degree = job->degree, quadratic = plu_monomials_to(axes, 2);
    plu_fit fit = plu_fit_open(g, &job->set, job->ghost_of, row, job->monomials, plu_monomials_to(axes, degree), team);
    /* Splines are stable with some points to spare. */
    while (degree > 2 && (spline ? 3 : 2) * plu_monomials_to(axes, degree - !spline) > 2 * fit.n) degree--;
    bool ready = false, leaning = false;
    for (int t = 0; t < job->term_count;) {
        const plu_pass_term *term = job->terms + t;
        plu_functional f = plu_block_functional(job, row, fit.center, &t);
        bool continued = term->summand.input == term->summand.output &&
                         plu_kind_at(&job->set, row, term->summand.output) == PLU_CONTINUED;
        plu_fitted_start(job, &fit, term->block, f.value, team);
        if (f.order == 0) continue;
        if (!ready) {
            if (!plu_fitted_factor(job, &fit, degree, spline, team)) {
                plu_fitted_refuse(job, &fit, PLU_STENCIL_DEGENERATE, team);
                return;
            }
            ready = true;
        }
        double share = fabs(plu_upwind_share(job, &fit, &term->summand, &f));
        int essential = f.order == 2 ? quadratic : axes + 1;
        leaning |= share > 0;
        f.value = 0;
        f.first = plu_add3(f.first, -share, f.first);
        /* The check is exact where the first discretization is, and bold only with the degree that it adds. */
        if (!spline) essential = plu_monomials_to(axes, degree > 2 ? degree - 1 : 2);
        if (!plu_fit_moments(&fit, &f, essential, spline ? 0 : 0.1, team) || fit.frame.flat)
            plu_fitted_refuse(job, &fit, fit.n < essential ? PLU_STENCIL_TOO_FEW : PLU_STENCIL_DEGENERATE, team);
        if (spline)
            plu_spline_weights(&fit, continued ? NULL : &f, team);
        else
            plu_fit_shortest(&fit, team);
        plu_fitted_add(job, &fit, term->block, team);
    }
    for (int t = 0; t < job->term_count && leaning;) {
        const plu_pass_term *term = job->terms + t;
        plu_functional f = plu_block_functional(job, row, fit.center, &t);
        double share = plu_upwind_share(job, &fit, &term->summand, &f);
        if (share == 0) continue;
        plu_upwind_weights(job, &fit, f, share, spline, team);
        plu_fitted_add(job, &fit, term->block, team);
    }
    if (!plu_team_leads(team)) return;
    for (int t = 0; t < job->term_count; t++)
        if (!(fabs(job->set.diagonal[job->terms[t].block * job->set.rows + row]) < INFINITY))
            plu_fitted_refuse(job, &fit, PLU_STENCIL_NOT_FINITE, team);
    if (job->scale) job->scale[row] = fit.scale;
}

PLU_KERNEL void plu_spline_row(const plu_fitted_job *job, int64_t item, const plu_team *team) {
    plu_fitted_row(job, item, true, team);
}
PLU_KERNEL void plu_squares_row(const plu_fitted_job *job, int64_t item, const plu_team *team) {
    plu_fitted_row(job, item, false, team);
}
