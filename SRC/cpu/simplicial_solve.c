/* simplicial_solve.c: block substitution. A row's entries left of its block meet unknowns that are final by then, so
 * they take part in the sweep with L as if they were its own. */
#include "base/scalar.h"
#include "cpu/simplicial.h"

static inline plu_scalar dot(const plu_simplicial *f, int64_t begin, int64_t end, const plu_scalar *x) {
    const plu_scalar *values = f->values;
    plu_scalar sum = 0;
    for (int64_t p = begin; p < end; p++) sum += values[p] * x[f->index[p]];
    return sum;
}

static inline void subtract(const plu_simplicial *f, int64_t begin, int64_t end, plu_scalar factor, plu_scalar *x) {
    const plu_scalar *values = f->values;
    for (int64_t p = begin; p < end; p++) x[f->index[p]] -= values[p] * factor;
}

static void substitute(const plu_simplicial *f, plu_scalar *x) {
    const plu_scalar *values = f->values;
    for (const int32_t *block = f->block_start; block < f->block_start + f->blocks; block++) {
        for (int32_t k = block[0]; k < block[1]; k++)
            x[k] = (x[k] - dot(f, f->start[k], f->diagonal[k], x)) / values[f->diagonal[k]];
        for (int32_t k = block[1] - 2; k >= block[0]; k--) x[k] -= dot(f, f->diagonal[k] + 1, f->start[k + 1], x);
    }
}

static void substitute_transposed(const plu_simplicial *f, plu_scalar *x) {
    const plu_scalar *values = f->values;
    for (const int32_t *end = f->block_start + f->blocks; end > f->block_start; end--) {
        for (int32_t k = end[-1]; k < end[0] - 1; k++) subtract(f, f->diagonal[k] + 1, f->start[k + 1], x[k], x);
        for (int32_t k = end[0] - 1; k >= end[-1]; k--) {
            x[k] /= values[f->diagonal[k]];
            subtract(f, f->start[k], f->diagonal[k], x[k], x);
        }
    }
}

void PLU_NAME(simplicial_solve)(const plu_simplicial *f, const plu_scaled *a, plu_transpose op, const plu_block *b,
                                const plu_block *x) {
    const bool transposed = op != PLU_NO_TRANSPOSE, conjugate = op == PLU_CONJUGATE_TRANSPOSE;
    const int32_t *in = transposed ? f->col_at : f->row_at, *out = transposed ? f->row_at : f->col_at;
    const double *in_scale = transposed ? a->col_scale : a->row_scale,
                 *out_scale = transposed ? a->row_scale : a->col_scale;
    plu_scalar *y = f->work;
    for (int64_t j = 0; j < b->cols; j++) {
        const plu_scalar *from = (const plu_scalar *)b->values + j * b->ld;
        plu_scalar *to = (plu_scalar *)x->values + j * x->ld;
        for (int32_t k = 0; k < f->n; k++)
            y[k] = (plu_scalar)((conjugate ? plu_conj(from[in[k]]) : from[in[k]]) * in_scale[in[k]]);
        (transposed ? substitute_transposed : substitute)(f, y);
        for (int32_t k = 0; k < f->n; k++) {
            to[out[k]] = (plu_scalar)((conjugate ? plu_conj(y[k]) : y[k]) * out_scale[out[k]]);
            y[k] = 0;
        }
    }
}
