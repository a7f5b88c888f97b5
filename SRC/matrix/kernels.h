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

/* An entry, as an index into the values, that differs from its mirror image by more than rounding, and one
 * that so differs from the conjugate of that; or -1. */
typedef struct {
    int64_t plain, conjugated;
} plu_asymmetry;

/* The largest exponent of a scale, which leaves its inverse finite. */
enum { PLU_WIDEST_SCALE = 1000 };

/* What one column's residual r = b - Ax says. Maxima are over the rows; anything not finite makes them infinite.
 * The componentwise error of a row is |r_i| / (d_i + u_i), with d = |A||x| + |b|. The term u_i is what underflow may
 * have taken from x, b or the weighted row: PLU_UNDERFLOW times the sum of |A_i|, 1 and 1 / weight_i. */
typedef struct {
    double error;                  /* the componentwise error */
    double loaded;                 /* the same, over the rows in which b is not zero */
    double residual, rhs, product; /* weight_i times |r_i|, |b_i| and (|A||x|)_i */
    double stored;                 /* `residual`, over the rows that are not negligible */
    double unscaled_residual;      /* without the weights: |r_i|, or the eps/2 (|A||x|)_i that rounding may hide */
    double unscaled_rhs;           /* |b_i| */
} plu_residual_norms;

#define PLU_ROUNDOFF(single) ((single) ? 0x1p-24 : 0x1p-53)
/* The least normal number over sqrt(eps). */
#define PLU_UNDERFLOW(single) ((single) ? 0x1p-114 : 0x1p-996)

typedef struct {
    const plu_csr *a;
    bool conjugate; /* use the conjugates of A's values */
    plu_block b, x, r;
    const double *weight; /* per row; NULL for ones. Sums are taken of the weighted rows, which keeps them in range */
    double negligible;    /* r_i is stored as zero where the row's componentwise error is below this */
    double *sizes;        /* unless NULL, gets weight_i d_i of the last column */
} plu_residual_job;

/* A correction that leaves less than this share of an entry has shown it to be rounding noise. */
#define PLU_CANCELLED_SHARE 0x1p-10

typedef struct {
    plu_status (*gather_values)(plu_space *space, const plu_value_map *map, const void *source, void *values);
    /* Sets a's scales. From col_start (NULL for ones), each row's largest plu_abs1 is brought into [1/2, 1), then
     * each column's. With `scale` false the scales become ones, and only the faults are found. A device takes NULL for
     * those, and is then not waited for. */
    plu_status (*equilibrate)(plu_space *space, const plu_scaled *a, const double *col_start, bool scale,
                              plu_value_faults *faults);
    /* One step of symmetric scaling; see symmetry.h. Sets row_scale[i] to plu_symmetric_scale of col_scale[own + i],
     * and *changed if any two differ. A column's scale of 0 stands for 1. Finds the faults but zero_col.
     * A device takes NULL for `changed`, and then tells nothing. */
    plu_status (*rescale_rows)(plu_space *space, const plu_scaled *a, int32_t own, plu_value_faults *faults,
                               bool *changed);
    /* For a square A with symmetric scales. */
    plu_status (*find_asymmetry)(plu_space *space, const plu_scaled *a, plu_asymmetry *found);
    /* Whether plu_find_weak would find none. Only the GPU has this one. */
    plu_status (*has_strong_diagonal)(plu_space *space, const plu_scaled *a, double threshold, bool *strong);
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
    /* dx = x + dx, but zero where that is below PLU_CANCELLED_SHARE of x, or where x is zero and dx is below `noise`
     * times its unit. */
    plu_status (*correct)(plu_space *space, int64_t n, double noise, const double *unit, const void *x, void *dx);
} plu_kernels;

PLU_INTERNAL const plu_kernels *plu_host_kernels(plu_type type);
