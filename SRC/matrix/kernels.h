/* kernels.h: the operations on matrices and vectors that the host and the GPU both provide, in a table per type.
 * Arrays are in the space unless marked as the host's. Sums are taken in double precision and in an order that does
 * not depend on the thread count or the run. */
#pragma once
#include "matrix/csr.h"

/* A real or complex number on the host; real tables ignore and return no imaginary part. */
typedef struct {
    double re, im;
} plu_number;

/* values[k] = the sum of the terms start[k] .. start[k + 1] - 1, or term k alone if start is NULL.
 * A term is 4 * (index into the source) + flags. */
enum { PLU_TERM_NEGATE = 1, PLU_TERM_CONJUGATE = 2 };
typedef struct {
    int64_t count;
    int64_t *start, *term;
} plu_value_map;

/* The first of each, or -1. */
typedef struct {
    int64_t not_finite; /* an index into the values; where there is one the other two mean nothing */
    int64_t zero_row, zero_col;
} plu_value_faults;

/* What one column's residual r = b - Ax says. Maxima are over the rows; anything not finite makes them infinite. */
typedef struct {
    double strict;  /* |r_i| / (|A||x| + |b|)_i, with 0/0 = 0 */
    double relaxed; /* the same with vanishing denominators replaced; equal to strict if `vanishing` is 0 */
    double residual, rhs, product; /* weight_i times |r_i|, |b_i| and (|A||x|)_i */
} plu_residual_norms;

typedef struct {
    const plu_csr *a;
    bool conjugate; /* use the conjugates of A's values */
    plu_block b, x, r;
    const double *weight; /* per row; NULL for ones */
    /* With t = max|A_i| max|x|, a denominator of at most vanishing * (t + |b_i|) becomes (|A||x|)_i + t. */
    double vanishing;
} plu_residual_job;

typedef struct {
    plu_status (*gather_values)(plu_space *space, const plu_value_map *map, const void *source, void *values);
    /* Sets a's scales. From col_start (NULL for ones), each row's largest plu_abs1 is brought into [1/2, 1), then
     * each column's. With `scale` false the scales become ones, and only the faults are found. */
    plu_status (*equilibrate)(plu_space *space, const plu_scaled *a, const double *col_start, bool scale,
                              plu_value_faults *faults);
    /* Fills job->r, and one of the host's `norms` per column. Long rows are summed with compensation. */
    plu_status (*residual)(plu_space *space, const plu_residual_job *job, plu_residual_norms *norms);
    /* y = alpha A x + beta y, for one vector; y is not read if beta is 0. */
    plu_status (*multiply)(plu_space *space, const plu_csr *a, bool conjugate, double alpha, const void *x, double beta,
                           void *y);
    /* The host's dots[j] = (column j of v)^H x. */
    plu_status (*dots)(plu_space *space, const plu_block *v, const void *x, plu_number *dots);
    /* y = beta y + v c, for the host's coefficients c; y is not read if beta is 0, and may be a column of v. */
    plu_status (*combine)(plu_space *space, const plu_block *v, const plu_number *c, double beta, void *y);
    /* y_i = d_i x_i, or x_i / d_i; y may be x. */
    plu_status (*scale)(plu_space *space, int64_t n, const double *d, bool divide, const void *x, void *y);
} plu_kernels;

const plu_kernels *plu_host_kernels(plu_type type);
