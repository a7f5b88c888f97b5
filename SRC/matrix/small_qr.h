/* small_qr.h: QR with column pivoting for one tall dense matrix, by a team, with modified Gram-Schmidt.
 *
 * U is not kept. Instead some further rows C are carried along: they get the same column operations as A, and so end
 * as C P U^-1. Row i of A is touched by one lane only, the one that PLU_SHARE from 0 gives it to. */
#pragma once
#include "matrix/team.h"

typedef struct {
    int rows, cols;
    double *a; /* by columns, without gaps; the chosen columns become orthonormal where they stand */
    int carried_rows;
    double *carried; /* likewise */
    double *left;    /* work: what is left of each column's squared length, by its place in the order */
    int32_t *order;  /* the columns, as chosen */
} plu_small_qr;

PLU_KERNEL double *plu_qr_column(const plu_small_qr *qr, int j) { return qr->a + (int64_t)j * qr->rows; }
PLU_KERNEL double *plu_qr_carried(const plu_small_qr *qr, int j) { return qr->carried + (int64_t)j * qr->carried_rows; }

PLU_KERNEL double plu_qr_squared_length(const plu_team *team, const plu_small_qr *qr, int j) {
    return plu_team_dot(team, qr->rows, plu_qr_column(qr, j), plu_qr_column(qr, j));
}

PLU_KERNEL void plu_qr_scale(const plu_team *team, const plu_small_qr *qr, int j, double factor) {
    double *column = plu_qr_column(qr, j), *carried = plu_qr_carried(qr, j);
    PLU_SHARE(team, i, 0, qr->rows) column[i] *= factor;
    PLU_SHARE(team, i, 0, qr->carried_rows) carried[i] *= factor;
}

/* Gives each column a length of 1, unless it is zero. */
PLU_KERNEL void plu_qr_normalize(const plu_team *team, const plu_small_qr *qr) {
    for (int j = 0; j < qr->cols; j++) {
        double squared = plu_qr_squared_length(team, qr, j);
        if (squared > 0) plu_qr_scale(team, qr, j, 1 / sqrt(squared));
    }
}

/* Brings the longest of the remaining columns to place `rank` of the order, and returns it. */
PLU_KERNEL int plu_qr_choose(const plu_team *team, const plu_small_qr *qr, int rank) {
    double most = -1;
    int place = rank;
    plu_team_sync(team);
    PLU_SHARE(team, j, rank, qr->cols) {
        if (qr->left[j] > most) {
            most = qr->left[j];
            place = j;
        }
    }
    place = plu_team_argmax(team, most, place);
    int k = qr->order[place];
    plu_team_sync(team);
    if (plu_team_leads(team)) {
        qr->order[place] = qr->order[rank];
        qr->order[rank] = k;
        qr->left[place] = qr->left[rank];
    }
    plu_team_sync(team);
    return k;
}

/* Takes the unit column k out of the later ones. Teams that share a warp run this in step, whatever they chose. */
PLU_KERNEL void plu_qr_eliminate(const plu_team *team, const plu_small_qr *qr, int rank, int k) {
    for (int place = rank + 1; place < qr->cols; place += PLU_TEAM_BUNDLE) {
        int count = qr->cols - place < PLU_TEAM_BUNDLE ? qr->cols - place : PLU_TEAM_BUNDLE, j[PLU_TEAM_BUNDLE];
        double *columns[PLU_TEAM_BUNDLE], u[PLU_TEAM_BUNDLE] = {0};
        for (int t = 0; t < PLU_TEAM_BUNDLE; t++) {
            j[t] = qr->order[t < count ? place + t : place];
            columns[t] = plu_qr_column(qr, j[t]);
        }
        plu_team_project(team, qr->rows, plu_qr_column(qr, k), count, columns, u);
        for (int t = 0; t < PLU_TEAM_BUNDLE; t++) {
            if (t >= count) continue;
            plu_team_axpy(team, qr->carried_rows, -u[t], plu_qr_carried(qr, k), plu_qr_carried(qr, j[t]));
            if (plu_team_leads(team)) qr->left[place + t] -= u[t] * u[t];
        }
    }
}

/* Returns the rank: the number of columns chosen before a diagonal entry of U fell below `tolerance` times the first.
 * The running lengths only choose the column; its entry of U is computed afresh. */
PLU_KERNEL int plu_qr_factor(const plu_team *team, const plu_small_qr *qr, double tolerance) {
    double first = 0;
    int rank = 0;
    for (int j = 0; j < qr->cols; j++) {
        double squared = plu_qr_squared_length(team, qr, j);
        if (plu_team_leads(team)) {
            qr->left[j] = squared;
            qr->order[j] = j;
        }
    }
    for (; rank < qr->cols; rank++) {
        int k = plu_qr_choose(team, qr, rank);
        double length = sqrt(plu_qr_squared_length(team, qr, k));
        if (rank == 0) first = length;
        if (!(length > 0 && length >= tolerance * first)) break;
        plu_qr_scale(team, qr, k, 1 / length);
        plu_qr_eliminate(team, qr, rank, k);
    }
    plu_team_sync(team);
    return rank;
}

/* The shortest y with A^T y = (carried row c)^T, for A of full rank. Going backwards and removing what y already has
 * of each column makes up for the columns' loss of orthogonality (Bjorck, 1994). */
PLU_KERNEL void plu_qr_shortest(const plu_team *team, const plu_small_qr *qr, int c, double *y) {
    PLU_SHARE(team, i, 0, qr->rows) y[i] = 0;
    for (int rank = qr->cols - 1; rank >= 0; rank--) {
        int k = qr->order[rank];
        double has = plu_team_dot(team, qr->rows, plu_qr_column(qr, k), y);
        plu_team_axpy(team, qr->rows, plu_qr_carried(qr, k)[c] - has, plu_qr_column(qr, k), y);
    }
}
