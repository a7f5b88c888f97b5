/* system.h: a small system that every rank knows as a dense array, and the structures for solving it. */
#pragma once
#include "superlu/typed.h"
#include "support/check.h"

enum { SIDE = 5, N = SIDE * SIDE, LD = N + 2, MOST_COLUMNS = 3 };

typedef struct {
    scalar dense[N][N];
    gridinfo_t *grid;
    superlu_dist_options_t options;
    SuperMatrix a;
    NRformat_loc *rows;
    scale_perm sp;
    lu_struct lu;
    solve_struct sv;
    SuperLUStat_t stat;
    element b[MOST_COLUMNS * LD];
    real berr[MOST_COLUMNS];
} test_system;

/* Opens with the matrix of fill(s, 0). With several ranks, the second has no rows. */
void open_system(test_system *s, gridinfo_t *grid);
void close_system(test_system *s);
/* An unsymmetric five-point matrix. All versions have one pattern. */
void fill(test_system *s, int version);
/* Builds A anew from the dense array: the five-point pattern, zeros included, and whatever else is not zero. */
void distribute(test_system *s);
scalar exact(int row, int column);
/* B = op(A) X for the exact X, on `count` rows from `first`. */
void pose(test_system *s, int first, int count);
/* Whether B holds the exact X on those rows. */
bool is_solved(const test_system *s, int first, int count, int nrhs);
int drive(test_system *s, int nrhs);
/* Poses, solves and checks. */
bool solves(test_system *s, int nrhs);

void test_sweep(gridinfo_t *grid, int part, int parts);
void test_traps(gridinfo_t *grid);
void test_helpers(gridinfo_t *grid);
