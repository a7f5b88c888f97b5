/* basis.h: the radial basis functions, and kernels that form or apply their matrices. */
#pragma once
#include "meshless/kernels/arrays.h"

typedef enum {
    PLU_THIN_PLATE,
    PLU_MULTIQUADRIC,
    PLU_INVERSE_MULTIQUADRIC,
    PLU_VOLUME_SPLINE,
    PLU_GAUSSIAN, /* this one and the later ones have compact support */
    PLU_COMPACT_THIN_PLATE,
    PLU_COMPACT_C0,
    PLU_COMPACT_C2,
    PLU_COMPACT_C4,
    PLU_COMPACT_C6,
    PLU_COMPACT_C8
} plu_basis_kind;

typedef struct {
    plu_basis_kind kind;
    double support;      /* infinite for a global basis */
    double shape, shift; /* a multiquadric's c; a Gaussian's s, and what is taken off it */
} plu_basis;

PLU_KERNEL double plu_safe_log(double t) { return log(t > 1e-14 ? t : 1e-14); }

PLU_KERNEL double plu_compact_basis(plu_basis_kind kind, double p) {
    double q2 = (1 - p) * (1 - p), q4 = q2 * q2;
    if (p >= 1) return 0;
    switch (kind) {
    case PLU_COMPACT_C0: return q2;
    case PLU_COMPACT_C2: return q4 * (4 * p + 1);
    case PLU_COMPACT_C4: return q4 * q2 * ((35 * p + 18) * p + 3);
    case PLU_COMPACT_C6: return q4 * q4 * (((32 * p + 25) * p + 8) * p + 1);
    case PLU_COMPACT_C8: return q4 * q4 * q2 * ((((1287 * p + 1350) * p + 630) * p + 150) * p + 15);
    default: return 1 + p * p * (-30 + p * (-10 - 60 * plu_safe_log(p) + p * (45 - 6 * p)));
    }
}

PLU_KERNEL double plu_basis_at(const plu_basis *basis, double squared) {
    double r = sqrt(squared), c = basis->shape;
    switch (basis->kind) {
    case PLU_THIN_PLATE: return squared * plu_safe_log(r);
    case PLU_MULTIQUADRIC: return sqrt(c * c + squared);
    case PLU_INVERSE_MULTIQUADRIC: return 1 / sqrt(c * c + squared);
    case PLU_VOLUME_SPLINE: return r;
    case PLU_GAUSSIAN: return r > basis->support ? 0 : exp(-c * c * squared) - basis->shift;
    default: return plu_compact_basis(basis->kind, r / basis->support);
    }
}

PLU_KERNEL double plu_squared_between(const plu_positions *x, int64_t i, const plu_positions *y, int64_t j) {
    double sum = 0;
    for (int a = 0; a < x->dimension; a++) sum += plu_square(x->x[a * x->count + i] - y->x[a * y->count + j]);
    return sum;
}

/* The matrix phi(|row - col|), not formed. */
typedef struct {
    plu_basis basis;
    plu_positions rows, cols;
    const int64_t *start; /* with `neighbor`, the entries within the support; NULL for all */
    const int32_t *neighbor;
} plu_basis_matrix;

PLU_KERNEL double plu_basis_entry(const plu_basis_matrix *m, int64_t i, int64_t j) {
    return plu_basis_at(&m->basis, plu_squared_between(&m->rows, i, &m->cols, j));
}

/* Item: an entry of a dense matrix, counted down the columns. Past the last point come the border's columns, and as
 * many rows. */
typedef struct {
    plu_basis_matrix matrix;
    const double *border;
    int64_t height;
    plu_strided to;
    int32_t *index; /* if not NULL, receives each entry's row */
} plu_dense_basis_job;

PLU_KERNEL void plu_dense_basis(const plu_dense_basis_job *job, int64_t item) {
    int64_t i = item % job->height, j = item / job->height, m = job->matrix.rows.count, n = job->matrix.cols.count;
    double value = 0;
    if (i < m && j < n)
        value = plu_basis_entry(&job->matrix, i, j);
    else if (i < m || j < n)
        value = i < m ? job->border[(j - n) * m + i] : job->border[(i - m) * n + j];
    plu_strided_put(&job->to, i, j, value);
    if (job->index) job->index[item] = (int32_t)i;
}

/* Item: a row of a sparse matrix. */
typedef struct {
    plu_basis_matrix matrix;
    plu_strided values;
} plu_sparse_basis_job;

PLU_KERNEL void plu_sparse_basis(const plu_sparse_basis_job *job, int64_t i) {
    const plu_basis_matrix *m = &job->matrix;
    for (int64_t k = m->start[i]; k < m->start[i + 1]; k++)
        plu_strided_put(&job->values, k, 0, plu_basis_entry(m, i, m->neighbor[k]));
}

/* Item: a row of out = matrix * in. A team takes it, and uses each entry for several fields. */
typedef struct {
    plu_basis_matrix matrix;
    plu_strided in, out;
    int64_t fields;
} plu_basis_product_job;

PLU_KERNEL void plu_basis_product(const plu_basis_product_job *job, int64_t i, const plu_team *team) {
    enum { AT_ONCE = 4 };
    const plu_basis_matrix *m = &job->matrix;
    int n = (int)(m->start ? m->start[i + 1] - m->start[i] : m->cols.count);
    for (int64_t first = 0; first < job->fields; first += AT_ONCE) {
        double sums[AT_ONCE] = {0};
        PLU_SHARE(team, k, 0, n) {
            int64_t j = m->start ? m->neighbor[m->start[i] + k] : k;
            double entry = plu_basis_entry(m, i, j);
            for (int f = 0; f < AT_ONCE; f++)
                if (first + f < job->fields) sums[f] += entry * plu_strided_at(&job->in, j, first + f);
        }
        for (int f = 0; f < AT_ONCE; f++) {
            if (first + f >= job->fields) break;
            double sum = plu_team_sum(team, sums[f]);
            if (plu_team_leads(team)) plu_strided_put(&job->out, i, first + f, sum);
        }
    }
}
