/* cavity.h: Stokes flow in a lid-driven cavity, on a staggered grid of n x n cells, and its prolongation.
 * The unknowns are the u on the inner vertical faces, the v on the inner horizontal ones, and the p of the cells. */
#pragma once
#include <panellu.h>

#include <stdlib.h>

/* Triplets. If memory ran out, `values` is NULL. */
typedef struct {
    plu_sparse view;
    int32_t *row, *col;
    double *values;
} triplets;

static inline int32_t cavity_unknowns(int32_t n) { return 2 * n * (n - 1) + n * n; }

/* Component c on face `along` of its own direction, in line `across`; -1 on or beyond a wall. */
static inline int32_t cavity_velocity(int32_t n, int c, int32_t along, int32_t across) {
    if (along < 1 || along >= n || across < 0 || across >= n) return -1;
    return c == 0 ? along - 1 + (n - 1) * across : n * (n - 1) + across + n * (along - 1);
}

static inline int32_t cavity_pressure(int32_t n, int c, int32_t along, int32_t across) {
    return 2 * n * (n - 1) + (c == 0 ? along + n * across : across + n * along);
}

static inline triplets triplets_new(int32_t rows, int32_t cols, int per_row) {
    size_t room = (size_t)rows * (size_t)per_row;
    triplets t = {.row = malloc(room * sizeof *t.row), .col = malloc(room * sizeof *t.col)};
    t.values = t.row && t.col ? malloc(room * sizeof *t.values) : NULL;
    t.view = (plu_sparse){
        .rows = rows, .cols = cols, .row = t.row, .col = t.col, .values = t.values, .format = PLU_TRIPLETS};
    return t;
}

static inline void triplets_add(triplets *t, int32_t i, int32_t j, double value) {
    if (!t->values || i < 0 || j < 0 || j >= t->view.cols) return;
    t->row[t->view.nnz] = i, t->col[t->view.nnz] = j;
    t->values[t->view.nnz++] = value;
}

static inline void triplets_free(triplets *t) { free(t->row), free(t->col), free(t->values); }

static inline void cavity_add_face(triplets *k, int32_t n, int c, int32_t along, int32_t across) {
    int32_t face = cavity_velocity(n, c, along, across);
    triplets_add(k, face, face, across == 0 || across == n - 1 ? 5 : 4);
    for (int side = -1; side <= 1; side += 2) {
        int32_t cell = cavity_pressure(n, c, side < 0 ? along - 1 : along, across);
        triplets_add(k, face, cavity_velocity(n, c, along + side, across), -1);
        triplets_add(k, face, cavity_velocity(n, c, along, across + side), -1);
        triplets_add(k, face, cell, (double)side / n);
        triplets_add(k, cell, face, (double)side / n);
    }
}

/* Singular, since a constant may be added to the pressure. */
static inline triplets cavity_matrix(int32_t n) {
    triplets k = triplets_new(cavity_unknowns(n), cavity_unknowns(n), 7);
    for (int c = 0; c < 2; c++)
        for (int32_t across = 0; across < n; across++)
            for (int32_t along = 1; along < n; along++) cavity_add_face(&k, n, c, along, across);
    return k;
}

/* A new array, or NULL. */
static inline double *cavity_rhs(int32_t n) {
    double *b = calloc((size_t)cavity_unknowns(n), sizeof *b);
    for (int32_t along = 1; b && along < n; along++) b[cavity_velocity(n, 0, along, n - 1)] = 2;
    return b;
}

/* From n / 2 cells a side. A velocity is linear along its own direction; all else is constant. The last coarse pressure
 * is left out, which makes the coarse matrix regular. */
static inline triplets cavity_prolongation(int32_t n) {
    triplets p = triplets_new(cavity_unknowns(n), cavity_unknowns(n / 2) - 1, 2);
    for (int32_t across = 0; across < n; across++)
        for (int32_t along = 0; along < n; along++) {
            triplets_add(&p, cavity_pressure(n, 0, along, across), cavity_pressure(n / 2, 0, along / 2, across / 2), 1);
            for (int c = 0; c < 2; c++)
                for (int32_t near = along / 2; near <= (along + 1) / 2; near++)
                    triplets_add(&p, cavity_velocity(n, c, along, across), cavity_velocity(n / 2, c, near, across / 2),
                                 along % 2 ? 0.5 : 1);
        }
    return p;
}
