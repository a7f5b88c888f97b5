/* models.h: matrices of the kinds whose verdicts are hard to get right. */
#pragma once
#include "solver/problem.h"

/* The grid with these sides, `diagonal` on the diagonal and -1 beside it. */
matrix matrix_grid(const int32_t sides[3], double diagonal, plu_type type);
/* Makes the first of these rows the sum of the other two: in a real grid that it takes over, or in a new one. */
matrix matrix_replace_row(matrix grid, const int32_t rows[3]);
matrix matrix_dependent_row(const int32_t sides[3], double diagonal, const int32_t rows[3]);
/* (G G; G G) for such a grid G. */
matrix matrix_doubled_grid(const int32_t sides[3], double diagonal);
/* C^T D C for the curl C of a square grid of cells and a random D in [1, contrast). Its null space is the gradients. */
matrix matrix_curl_curl(int32_t side, double contrast, plu_type type, uint64_t *seed);
/* Lower triangular, with 3 on the diagonal and 0.25 at four random places in each row. Its fronts would fill. */
matrix matrix_random_triangle(int32_t n, plu_type type, uint64_t *seed);
/* Multiplies entry (i, j) by rows[i] cols[j]; either may be NULL. */
void matrix_scale(const matrix *a, const double *rows, const double *cols);
/* A file among the public matrices. */
matrix matrix_read(const char *name);
plu_dense vectors_read(const char *name);

/* The largest |x - exact| / |exact| of any entry. */
double relative_error(const plu_dense *x, const plu_dense *exact);
/* max|b - op(A) x| / max(|op(A)||x| + |b|) of the worst column; b may be NULL for zeros. */
double normwise_error(const matrix *a, plu_transpose op, const plu_dense *b, const plu_dense *x);
/* The least share of a column that is left when those before it are taken out. */
double independence(const plu_dense *basis);
