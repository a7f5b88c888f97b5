/* vectors.h: operations on vectors that lie on the host or the device, whole or spread over ranks by rows.
 * Invariant: every function is collective, and returns the same status on all ranks. */
#pragma once
#include "base/type.h"
#include "matrix/kernels.h"

typedef enum { PLU_SUM, PLU_LARGEST } plu_reduction;

/* All NULL in one process. */
typedef struct {
    /* The worst of the ranks' statuses, whose message every rank then has. */
    plu_status (*agree)(void *self, plu_status status);
    /* In place, on the host, with the same bits on every rank. */
    plu_status (*reduce)(void *self, plu_reduction how, double *values, int64_t count);
    void *self;
} plu_ranks;

typedef struct {
    plu_space *space;
    const plu_kernels *kernels;
    plu_type type;
    int64_t rows; /* on this rank */
    plu_ranks ranks;
} plu_vectors;

/* Room for vectors, which only ever grows. It starts zeroed, and serves one kind of vector until it is freed. */
typedef struct {
    plu_space *space;
    void *values;
    int64_t cols;
} plu_workspace;

static inline plu_status plu_vectors_agree(const plu_vectors *v, plu_status status) {
    plu_status worst = v->ranks.agree ? v->ranks.agree(v->ranks.self, status) : status;
    return worst != PLU_OK ? worst : status;
}

static inline plu_status plu_vectors_reduce(const plu_vectors *v, plu_reduction how, double *values, int64_t count) {
    return v->ranks.reduce ? v->ranks.reduce(v->ranks.self, how, values, count) : PLU_OK;
}

/* A rank without rows may have no array. */
static inline plu_block plu_columns(const plu_vectors *v, const plu_block *block, int64_t first, int64_t count) {
    char *values = block->values;
    if (values) values += (size_t)(first * block->ld) * plu_type_size(v->type);
    return (plu_block){values, block->rows, count, block->ld};
}

static inline plu_block plu_column(const plu_vectors *v, const plu_block *block, int64_t j) {
    return plu_columns(v, block, j, 1);
}

/* Agrees on a status. If that is PLU_OK, refuses `values` that are not the same on all ranks; `what` names them. */
plu_status plu_vectors_agree_alike(const plu_vectors *v, plu_status status, const void *values, size_t bytes,
                                   const char *what);

static inline plu_dense plu_view_of(const plu_vectors *v, const plu_block *block) {
    return (plu_dense){block->rows, block->cols, block->values, block->ld, v->type, v->space->memory};
}

/* Growing loses the contents. */
plu_status plu_workspace_reserve(const plu_vectors *v, plu_workspace *workspace, int64_t cols, plu_block *block);
void plu_workspace_free(plu_workspace *workspace); /* not collective */

plu_status plu_vectors_copy(const plu_vectors *v, const plu_block *from, const plu_block *to);
/* The rest take single vectors, except for `basis`. */
plu_status plu_vectors_zero(const plu_vectors *v, const plu_block *x);
/* y = alpha x + beta y; y is not read if beta is 0, and may be x. */
plu_status plu_vectors_add(const plu_vectors *v, double alpha, const plu_block *x, double beta, const plu_block *y);
/* y = y + basis c */
plu_status plu_vectors_combine(const plu_vectors *v, const plu_block *basis, const plu_number *c, const plu_block *y);
/* y_i = d_i x_i, or x_i / d_i; y may be x. */
plu_status plu_vectors_scale(const plu_vectors *v, const double *d, bool divide, const plu_block *x,
                             const plu_block *y);
/* dx = x + dx, without what is only noise; see the kernel of that name. */
plu_status plu_vectors_correct(const plu_vectors *v, double noise, const double *unit, const plu_block *x,
                               const plu_block *dx);
/* c = basis^H x */
plu_status plu_vectors_dots(const plu_vectors *v, const plu_block *basis, const plu_block *x, plu_number *c);
plu_status plu_vectors_norm(const plu_vectors *v, const plu_block *x, double *norm);
/* Takes from x its components along an orthonormal basis: c = -basis^H x, and then x = x + basis c. */
plu_status plu_vectors_deflate(const plu_vectors *v, const plu_block *basis, const plu_block *x, plu_number *c);
