/* small_lu.h: LU with row interchanges for one small dense matrix, by a team. Matrices are stored by columns, without
 * gaps. Each function begins and ends with the team in step. */
#pragma once
#include "matrix/team.h"

PLU_KERNEL int plu_small_pivot_row(const plu_team *team, int n, const double *column, int k) {
    double largest = -1;
    int row = k;
    PLU_SHARE(team, i, k, n) {
        if (fabs(column[i]) > largest) {
            largest = fabs(column[i]);
            row = i;
        }
    }
    return plu_team_argmax(team, largest, row);
}

PLU_KERNEL void plu_small_swap(double *x, double *y) {
    double kept = *x;
    *x = *y;
    *y = kept;
}

/* P A = L U in place; step k exchanged rows k and pivots[k]. Returns the least modulus of a pivot over the greatest,
 * or 0, with the factors unfinished, if a pivot is zero or not finite. */
PLU_KERNEL double plu_small_factor(const plu_team *team, int n, double *a, int32_t *pivots) {
    double least = INFINITY, greatest = 0;
    plu_team_sync(team);
    for (int k = 0; k < n; k++) {
        double *column = a + k * n;
        int row = plu_small_pivot_row(team, n, column, k);
        double pivot = column[row], size = fabs(pivot);
        plu_team_sync(team);
        if (!(size > 0 && size < INFINITY)) return 0;
        least = size < least ? size : least;
        greatest = size > greatest ? size : greatest;
        if (plu_team_leads(team)) pivots[k] = row;
        if (row != k) PLU_SHARE(team, j, 0, n) plu_small_swap(a + j * n + k, a + j * n + row);
        plu_team_sync(team);
        double inverse = 1 / pivot;
        PLU_SHARE(team, i, k + 1, n) column[i] *= inverse;
        if (k + 1 < n) plu_team_eliminate(team, n - k - 1, column + n + k + 1, n);
        plu_team_sync(team);
    }
    return n > 0 ? least / greatest : 1;
}

/* x = A^-1 x, from the factors. */
PLU_KERNEL void plu_small_solve(const plu_team *team, int n, const double *lu, const int32_t *pivots, double *x) {
    plu_team_sync(team);
    if (plu_team_leads(team))
        for (int k = 0; k < n; k++) plu_small_swap(x + k, x + pivots[k]);
    plu_team_sync(team);
    for (int k = 0; k < n; k++) {
        plu_team_axpy(team, n - k - 1, -x[k], lu + k * n + k + 1, x + k + 1);
        plu_team_sync(team);
    }
    for (int k = n - 1; k > 0; k--) {
        plu_team_axpy(team, k, -x[k] / lu[k * n + k], lu + k * n, x);
        plu_team_sync(team);
    }
    PLU_SHARE(team, k, 0, n) x[k] /= lu[k * n + k];
    plu_team_sync(team);
}
