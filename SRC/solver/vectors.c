/* vectors.c: see vectors.h. A rank without rows calls no kernel, but takes part in the agreement. */
#include "solver/vectors.h"
#include "base/fingerprint.h"

#include <math.h>

plu_status plu_vectors_agree_alike(const plu_vectors *v, plu_status status, const void *values, size_t bytes,
                                   const char *what) {
    uint64_t low = 0, high = 0;
    PLU_CHECK(plu_vectors_agree(v, status));
    for (size_t k = 0; k < bytes; k++) plu_fingerprint_add(&low, &high, (int64_t)k, ((const uint8_t *)values)[k]);
    double bounds[] = {(double)(low >> 12), -(double)(low >> 12)};
    PLU_CHECK(plu_vectors_reduce(v, PLU_LARGEST, bounds, 2));
    return bounds[0] == -bounds[1] ? PLU_OK : plu_fail(v->space->context, PLU_ERR_ARG, "the ranks differ in %s", what);
}

plu_status plu_workspace_reserve(const plu_vectors *v, plu_workspace *workspace, int64_t cols, plu_block *block) {
    if (cols > workspace->cols) {
        plu_workspace_free(workspace);
        workspace->space = v->space;
        plu_status status =
            plu_space_new(v->space, &workspace->values, PLU_MAX(v->rows * cols, 1), plu_type_size(v->type));
        PLU_CHECK(plu_vectors_agree(v, status));
        workspace->cols = cols;
    }
    *block = (plu_block){workspace->values, v->rows, cols, v->rows};
    return PLU_OK;
}

void plu_workspace_free(plu_workspace *workspace) {
    plu_space_free(workspace->space, workspace->values);
    *workspace = (plu_workspace){0};
}

plu_status plu_vectors_copy(const plu_vectors *v, const plu_block *from, const plu_block *to) {
    plu_space *space = v->space;
    size_t size = plu_type_size(v->type);
    plu_status status = PLU_OK;
    if (v->rows > 0 && to->values != from->values)
        status = space->ops->copy(space, to->values, (size_t)to->ld * size, space->memory, from->values,
                                  (size_t)from->ld * size, space->memory, (size_t)v->rows * size, (size_t)from->cols);
    return plu_vectors_agree(v, status);
}

plu_status plu_vectors_zero(const plu_vectors *v, const plu_block *x) {
    size_t bytes = (size_t)v->rows * plu_type_size(v->type);
    return plu_vectors_agree(v, bytes ? v->space->ops->zero(v->space, x->values, bytes) : PLU_OK);
}

plu_status plu_vectors_add(const plu_vectors *v, double alpha, const plu_block *x, double beta, const plu_block *y) {
    const plu_number c = {alpha, 0};
    return plu_vectors_agree(v, v->rows ? v->kernels->combine(v->space, x, &c, beta, y->values) : PLU_OK);
}

plu_status plu_vectors_combine(const plu_vectors *v, const plu_block *basis, const plu_number *c, const plu_block *y) {
    return plu_vectors_agree(v, v->rows ? v->kernels->combine(v->space, basis, c, 1, y->values) : PLU_OK);
}

plu_status plu_vectors_scale(const plu_vectors *v, const double *d, bool divide, const plu_block *x,
                             const plu_block *y) {
    return plu_vectors_agree(v,
                             v->rows ? v->kernels->scale(v->space, v->rows, d, divide, x->values, y->values) : PLU_OK);
}

plu_status plu_vectors_correct(const plu_vectors *v, double noise, const double *unit, const plu_block *x,
                               const plu_block *dx) {
    return plu_vectors_agree(v, v->rows ? v->kernels->correct(v->space, v->rows, noise, unit, x->values, dx->values)
                                        : PLU_OK);
}

plu_status plu_vectors_dots(const plu_vectors *v, const plu_block *basis, const plu_block *x, plu_number *c) {
    for (int64_t j = 0; j < basis->cols; j++) c[j] = (plu_number){0, 0};
    PLU_CHECK(plu_vectors_agree(v, v->rows ? v->kernels->dots(v->space, basis, x->values, c) : PLU_OK));
    return plu_vectors_reduce(v, PLU_SUM, (double *)c, 2 * basis->cols);
}

plu_status plu_vectors_norm(const plu_vectors *v, const plu_block *x, double *norm) {
    plu_number square = {0, 0};
    const plu_block one = plu_column(v, x, 0);
    PLU_CHECK(plu_vectors_dots(v, &one, &one, &square));
    *norm = sqrt(square.re);
    return PLU_OK;
}

plu_status plu_vectors_deflate(const plu_vectors *v, const plu_block *basis, const plu_block *x, plu_number *c) {
    if (basis->cols == 0) return PLU_OK;
    PLU_CHECK(plu_vectors_dots(v, basis, x, c));
    for (int64_t j = 0; j < basis->cols; j++) c[j] = (plu_number){-c[j].re, -c[j].im};
    return plu_vectors_combine(v, basis, c, x);
}
