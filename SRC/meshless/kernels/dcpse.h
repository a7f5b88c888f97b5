/* dcpse.h: a row's weights by DC-PSE. With offsets z from the centre and window = exp(-|z|^2 / 2), they are window * y
 * for the shortest y that gives the moments. In a Neumann or Robin row the window fades beyond the tangent plane. */
#pragma once
#include "matrix/small_qr.h"
#include "meshless/kernels/stencils.h"

PLU_INLINE int64_t plu_dcpse_scratch(int64_t n, int dimension, int monomials, int sides) {
    return n * (monomials + dimension + 1) + (int64_t)monomials * (sides + 2);
}

/* Fills z (n for each axis) with the offsets, and returns the mean of their 1-norms. */
PLU_KERNEL double plu_dcpse_offsets(const plu_stencil_set *set, int64_t row, int n, double *z, const plu_team *team) {
    const int32_t *neighbor = set->neighbor + set->start[row];
    double sum = 0;
    for (int a = 0; a < set->points.dimension; a++) {
        PLU_SHARE(team, i, 0, n) sum += fabs(z[a * n + i] = plu_offset_to(set, row, neighbor[i], a));
    }
    return plu_team_sum(team, sum) / n;
}

PLU_KERNEL void plu_dcpse_sides(const plu_pass_job *job, int64_t row, double scale, double *sides,
                                const plu_team *team) {
    PLU_SHARE(team, i, 0, job->sides * job->monomial_count) sides[i] = 0;
    plu_team_sync(team);
    for (int t = 0; t < job->term_count && plu_team_leads(team); t++) {
        const plu_pass_term *term = job->terms + t;
        sides[term->monomial * job->sides + term->side] += plu_term_moment(job, &term->summand, row, scale);
    }
    plu_team_sync(team);
}

PLU_KERNEL void plu_dcpse_row(const plu_pass_job *job, int64_t item, bool fluxes, const plu_team *team) {
    int64_t row = job->first + item;
    int n = (int)(job->set.start[row + 1] - job->set.start[row]), d = job->set.points.dimension,
        l = job->monomial_count;
    if (!plu_row_takes_part(job, row, n, team)) return;
    double *z = team->scratch, *window = z + d * n, *b = window + n, *sides = b + l * n, *left = sides + l * job->sides;
    plu_small_qr qr = {n, l, b, job->sides, sides, left, (int32_t *)(left + l)};

    double scale = job->width * plu_dcpse_offsets(&job->set, row, n, z, team);
    if (scale == 0) scale = 1; /* all neighbours are at the centre, which is enough for a constant */
    double shrink = 1 / scale;
    PLU_SHARE(team, i, 0, n) {
        double squared = 0;
        for (int a = 0; a < d; a++) squared += plu_square(z[a * n + i] *= shrink);
        window[i] = exp(-squared / 2);
        /* A concave boundary has neighbours on both sides. A flux row that uses them alike is a central difference,
         * with next to no diagonal, and the system turns unstable. The moments hold for any window. */
        if (fluxes) window[i] /= 1 + 100 * job->width * plu_beyond_tangent(job, row, z + i, n);
        plu_monomials_at(job, window[i], z + i, n, b + i, n);
    }
    plu_dcpse_sides(job, row, scale, sides, team);
    plu_qr_normalize(team, &qr);
    if (plu_qr_factor(team, &qr, job->tolerance) < l) {
        if (plu_team_leads(team)) plu_refuse_row(job, row, PLU_STENCIL_DEGENERATE);
        return;
    }
    for (int t = 0; t < job->term_count; t++) {
        if (t > 0 && job->terms[t].side == job->terms[t - 1].side) continue;
        plu_qr_shortest(team, &qr, job->terms[t].side, z);
        PLU_SHARE(team, i, 0, n) z[i] *= window[i];
        plu_add_weights(job, row, job->terms[t].block, n, z, team);
    }
    if (plu_team_leads(team)) job->scale[row] = scale;
}

/* Two kernels, so that the other passes spend no registers on fluxes. */
PLU_KERNEL void plu_dcpse(const plu_pass_job *job, int64_t item, const plu_team *team) {
    plu_dcpse_row(job, item, false, team);
}
PLU_KERNEL void plu_dcpse_fluxes(const plu_pass_job *job, int64_t item, const plu_team *team) {
    plu_dcpse_row(job, item, true, team);
}
