/* linear_fit.h: an orthonormal basis of the linear functions on a set of points, by a team. The coordinates are
 * centred and scaled first, and directions in which the set is flat are left out. */
#pragma once
#include "matrix/small_qr.h"
#include "meshless/kernels/arrays.h"

typedef struct {
    plu_small_qr qr; /* carries the identity, which becomes the functions' coefficients */
    int dimension, rank;
    double *center, shrink;
} plu_linear_fit;

PLU_INLINE int64_t plu_linear_fit_scratch(int64_t n, int dimension) { return (n + dimension + 4) * (dimension + 1); }

/* Fills the columns with 1 and the offsets from the mean, and returns the largest of these. */
PLU_KERNEL double plu_center_points(const plu_team *team, const plu_linear_fit *fit, const plu_positions *points,
                                    const int32_t *chosen) {
    int n = fit->qr.rows;
    double largest = 0;
    PLU_SHARE(team, i, 0, n) fit->qr.a[i] = 1;
    for (int a = 0; a < fit->dimension; a++) {
        double *column = plu_qr_column(&fit->qr, a + 1), sum = 0;
        PLU_SHARE(team, i, 0, n) sum += column[i] = points->x[a * points->count + (chosen ? chosen[i] : i)];
        double mean = plu_team_sum(team, sum) / n;
        PLU_SHARE(team, i, 0, n) {
            column[i] -= mean;
            largest = fabs(column[i]) > largest ? fabs(column[i]) : largest;
        }
        if (plu_team_leads(team)) fit->center[a] = mean;
    }
    return plu_team_max(team, largest);
}

/* For the n points named in `chosen`, or the first n. */
PLU_KERNEL plu_linear_fit plu_fit_linear(const plu_team *team, const plu_positions *points, int n,
                                         const int32_t *chosen, double *scratch) {
    const double flat = 1e-5;
    int d = points->dimension, l = d + 1;
    double *carried = scratch + (int64_t)n * l, *left = carried + l * l;
    plu_linear_fit fit = {{n, l, scratch, l, carried, left, (int32_t *)(left + l)}, d, 0, left + 2 * l, 1};
    double largest = plu_center_points(team, &fit, points, chosen);
    if (largest > 0) fit.shrink = 0.5 / largest; /* so that the constant is the first to be chosen */
    for (int j = 0; j < l; j++) {
        PLU_SHARE(team, i, 0, l) carried[j * l + i] = i == j;
        PLU_SHARE(team, i, 0, j > 0 ? n : 0) plu_qr_column(&fit.qr, j)[i] *= fit.shrink;
    }
    fit.rank = plu_qr_factor(team, &fit.qr, flat);
    plu_team_sync(team);
    return fit;
}

/* Function k at the fitted points, and at any point. */
PLU_KERNEL double *plu_fit_column(const plu_linear_fit *fit, int k) {
    return plu_qr_column(&fit->qr, fit->qr.order[k]);
}

PLU_KERNEL double plu_fit_at(const plu_linear_fit *fit, int k, const plu_positions *points, int64_t i) {
    const double *c = plu_qr_carried(&fit->qr, fit->qr.order[k]);
    double value = c[0];
    for (int a = 0; a < fit->dimension; a++)
        value += c[a + 1] * ((points->x[a * points->count + i] - fit->center[a]) * fit->shrink);
    return value;
}
