/* tile_steps.h: the dense steps from which a front that is distributed over ranks is factored and solved, in a table
 * per space and type. All arrays are in the space. A step that fails makes the later ones do nothing, until `end`. */
#pragma once
#include "backend/backend.h"

/* A matrix stored by columns. */
typedef struct {
    void *at;
    int64_t ld;
} plu_dense_tile;

/* Entry (i, j) is the tile's entry (rows[i], cols[j]); a NULL list means 0, 1, 2, ... */
typedef struct {
    plu_dense_tile tile;
    const int32_t *rows, *cols;
} plu_selection;

/* A diagonal tile, which begins at a window's first pivot. Only the table that factored it can apply it. */
typedef struct {
    plu_dense_tile lu;
    int32_t order;
    plu_pivot *pivot_record;
} plu_pivot_tile;

typedef struct {
    plu_status (*open)(plu_space *space, void **state); /* sets *state even on failure */
    /* Brackets a run of steps. The rule and the summary are NULL if none of them is `factor` or `trsm_symmetric`. */
    void (*begin)(void *state, const plu_pivot_rule *rule);
    plu_status (*end)(void *state, plu_pivot_summary *summary);

    /* A symmetric rule reads the lower triangle, and the pairs that the record plans. */
    void (*factor)(void *state, const plu_pivot_tile *d, int32_t position, bool ends_root);
    /* X = X op(T)^-1 for X with m rows. T is the upper factor, or the lower one with its interchanges. */
    void (*trsm)(void *state, const plu_pivot_tile *d, bool upper, bool transposed, int32_t m, plu_dense_tile x);
    /* X = L^-1 X for X with n columns. */
    void (*trsm_left)(void *state, const plu_pivot_tile *d, int32_t n, plu_dense_tile x);
    /* For a symmetric tile: makes L of m rows X from below it, and puts their m columns of U = D L^* into `u`. */
    void (*trsm_symmetric)(void *state, const plu_pivot_tile *d, int32_t m, plu_dense_tile x, plu_dense_tile u);
    /* Applies D^-1 to each of the m rows of X, and conjugates it if `hermitian`. */
    void (*divide)(void *state, const plu_pivot_tile *d, bool hermitian, int32_t m, plu_dense_tile x);
    /* C = C - A op(B), where C is m x n and A is m x k. */
    void (*subtract)(void *state, int32_t m, int32_t n, int32_t k, plu_dense_tile a, plu_dense_tile b, bool transposed,
                     plu_dense_tile c);
    /* Copies or adds m x n entries. */
    void (*move)(void *state, bool add, int32_t m, int32_t n, plu_selection from, plu_selection to);
    /* to[offsets[k]] = values[k] */
    void (*scatter)(void *state, int64_t count, const int64_t *offsets, const void *values, void *to);
    void (*close)(void *state); /* accepts NULL */
} plu_tile_steps;
