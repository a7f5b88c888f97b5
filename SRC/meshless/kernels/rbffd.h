/* rbffd.h: a row's weights by RBF-FD, with an odd power of r and polynomials. The centre, if it is a point of the
 * cloud, comes after its neighbours. */
#pragma once
#include "matrix/small_lu.h"
#include "meshless/kernels/stencils.h"

PLU_INLINE int64_t plu_rbffd_scratch(int64_t n, int dimension, int monomials) {
    return (n + monomials) * (n + monomials + 2) + n * dimension;
}

PLU_KERNEL double plu_odd_power(double squared, int power) {
    double value = sqrt(squared);
    for (int k = 1; k < power; k += 2) value *= squared;
    for (int k = 1; k > power; k -= 2) value /= squared;
    return value;
}

/* A derivative of |x|^power at x = -z. With s = |x|^2, differentiating c times along an axis gives the sum over
 * k <= c / 2 of c! / (k! (c - 2k)!) (2x)^(c - 2k) (d/ds)^(c - k); `choice` runs through the k of all axes. */
PLU_KERNEL double plu_power_derivative(const plu_summand *summand, int d, const double *z, int step, int power) {
    double squared = 0, sum = 0;
    int choices = 1;
    for (int a = 0; a < d; a++) {
        squared += plu_square(z[a * step]);
        choices *= summand->derivative[a] / 2 + 1;
    }
    for (int choice = 0; choice < choices && squared > 0; choice++) {
        double product = 1;
        int rest = choice, left = power;
        for (int a = 0; a < d; a++) {
            int c = summand->derivative[a], k = rest % (c / 2 + 1);
            rest /= c / 2 + 1;
            for (int i = 0; i < k; i++) product *= (double)((c - 2 * i) * (c - 2 * i - 1)) / (i + 1);
            for (int i = 0; i < c - 2 * k; i++) product *= -2 * z[a * step];
            for (int i = 0; i < c - k; i++, left -= 2) product *= left / 2.0;
        }
        sum += product * plu_odd_power(squared, left);
    }
    return sum;
}

/* Fills z (n for each axis) with the offsets over the longest of them, whose length it returns. */
PLU_KERNEL double plu_rbffd_offsets(const plu_stencil_set *set, int64_t row, int n, double *z, const plu_team *team) {
    const int32_t *neighbor = set->neighbor + set->start[row];
    double longest = 0;
    PLU_SHARE(team, i, 0, n) {
        double squared = 0;
        for (int a = 0; a < set->points.dimension; a++)
            squared += plu_square(z[a * n + i] = set->own && i == n - 1 ? 0 : plu_offset_to(set, row, neighbor[i], a));
        longest = fmax(longest, squared);
    }
    longest = sqrt(plu_team_max(team, longest));
    if (longest == 0) longest = 1;
    for (int a = 0; a < set->points.dimension; a++) PLU_SHARE(team, i, 0, n) z[a * n + i] /= longest;
    plu_team_sync(team);
    return longest;
}

PLU_KERNEL void plu_rbffd_matrix(const plu_pass_job *job, int n, const double *z, double *m, const plu_team *team) {
    int size = n + job->monomial_count;
    PLU_SHARE(team, i, 0, n) {
        for (int j = 0; j < n; j++) {
            double squared = 0;
            for (int a = 0; a < job->set.points.dimension; a++) squared += plu_square(z[a * n + i] - z[a * n + j]);
            m[j * size + i] = plu_odd_power(squared, job->order);
        }
        plu_monomials_at(job, 1, z + i, n, m + n * size + i, size);
        for (int j = n; j < size; j++) m[i * size + j] = m[j * size + i];
    }
    for (int j = n; j < size; j++) PLU_SHARE(team, i, n, size) m[j * size + i] = 0;
}

/* A flux row that leans on the other boundary points, or on points beyond its tangent plane, makes the system unstable.
 * A penalty on their weights, of the sign in which the power is definite, shifts it inward. Polynomials stay exact. */
PLU_KERNEL void plu_rbffd_lean_inward(const plu_pass_job *job, int64_t row, int n, const double *z, double *m,
                                      const plu_team *team) {
    const plu_stencil_set *set = &job->set;
    PLU_SHARE(team, i, 0, n - 1) {
        int32_t point = set->neighbor[set->start[row] + i];
        bool on_boundary = point < set->rows && plu_kind_at(set, point, job->flux) != PLU_INTERIOR;
        double penalty = (on_boundary ? 10 : 0) + 100 * plu_beyond_tangent(job, row, z + i, n);
        m[i * (n + job->monomial_count) + i] = job->order % 4 == 3 ? penalty : -penalty;
    }
}

PLU_KERNEL void plu_rbffd(const plu_pass_job *job, int64_t item, const plu_team *team) {
    int64_t row = job->first + item;
    int neighbors = (int)(job->set.start[row + 1] - job->set.start[row]), n = neighbors + job->set.own;
    int d = job->set.points.dimension, size = n + job->monomial_count;
    if (!plu_row_takes_part(job, row, n, team)) return;
    double *z = team->scratch, *m = z + d * n, *side = m + size * size;
    int32_t *pivots = (int32_t *)(side + size);

    double scale = plu_rbffd_offsets(&job->set, row, n, z, team);
    plu_rbffd_matrix(job, n, z, m, team);
    if (job->flux >= 0 && job->set.own) plu_rbffd_lean_inward(job, row, n, z, m, team);
    if (!(plu_small_factor(team, size, m, pivots) > job->tolerance)) {
        if (plu_team_leads(team)) plu_refuse_row(job, row, PLU_STENCIL_DEGENERATE);
        return;
    }
    for (int t = 0; t < job->term_count; t++) {
        const plu_pass_term *term = job->terms + t;
        if (t == 0 || term->side != term[-1].side) PLU_SHARE(team, i, 0, size) side[i] = 0;
        double factor = plu_term_factor(job, &term->summand, row);
        for (int k = 0; k < term->summand.order; k++) factor /= scale;
        PLU_SHARE(team, i, 0, size) {
            if (i < n) side[i] += factor * plu_power_derivative(&term->summand, d, z + i, n, job->order);
            if (i == n + term->monomial) side[i] += plu_term_moment(job, &term->summand, row, scale);
        }
        if (t + 1 < job->term_count && term[1].side == term->side) continue;
        plu_small_solve(team, size, m, pivots, side);
        plu_add_weights(job, row, term->block, neighbors, side, team);
    }
    if (plu_team_leads(team)) job->scale[row] = scale;
}
