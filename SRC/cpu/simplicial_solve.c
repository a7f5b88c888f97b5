/* simplicial_solve.c: block substitution. A row's entries left of its block meet unknowns that are final by then, so
 * they take part in the sweep with L as if they were its own. */
#include "base/loop.h"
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

/* The rows first .. end-1 of one block. */
typedef struct {
    const plu_simplicial *f;
    plu_scalar *x;
    int32_t first, end;
} sweep;

static inline void sweep_forward(void *data, int32_t begin, int32_t end, int thread) {
    const sweep s = *(sweep *)data;
    const plu_scalar *values = s.f->values;
    (void)thread;
    for (int32_t k = PLU_MAX(begin, s.first); k < PLU_MIN(end, s.end); k++)
        s.x[k] = (s.x[k] - dot(s.f, s.f->start[k], s.f->diagonal[k], s.x)) / values[s.f->diagonal[k]];
}

static inline void sweep_backward(void *data, int32_t begin, int32_t end, int thread) {
    const sweep s = *(sweep *)data;
    (void)thread;
    for (int32_t k = PLU_MIN(end, s.end - 1) - 1; k >= PLU_MAX(begin, s.first); k--)
        s.x[k] -= dot(s.f, s.f->diagonal[k] + 1, s.f->start[k + 1], s.x);
}

static void substitute(const plu_simplicial *f, const plu_waves *waves, plu_scalar *x) {
    for (int32_t b = 0; b < f->blocks; b++) {
        sweep s = {f, x, f->block_start[b], f->block_start[b + 1]};
        if (b == f->largest && s.end - s.first > f->n / 4) {
            plu_waves_up(waves, sweep_forward, &s);
            plu_waves_down(waves, sweep_backward, &s);
        } else {
            sweep_forward(&s, s.first, s.end, 0);
            sweep_backward(&s, s.first, s.end, 0);
        }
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

/* Between a caller's vector and the work vector, whose item k is the other's at[k]. */
typedef struct {
    const plu_scalar *from;
    plu_scalar *to;
    const int32_t *at;
    const double *scale;
    bool inward, conjugate;
} transfer;

static void transfer_items(void *job, int64_t begin, int64_t end) {
    const transfer t = *(transfer *)job;
    for (int64_t k = begin; k < end; k++) {
        const plu_scalar value = t.from[t.inward ? t.at[k] : k];
        t.to[t.inward ? k : t.at[k]] = (plu_scalar)((t.conjugate ? plu_conj(value) : value) * t.scale[t.at[k]]);
    }
}

void PLU_NAME(simplicial_solve)(const plu_context *context, const plu_simplicial *f, const plu_scaled *a,
                                plu_transpose op, const plu_block *b, const plu_block *x) {
    const bool transposed = op != PLU_NO_TRANSPOSE, conjugate = op == PLU_CONJUGATE_TRANSPOSE;
    const int32_t *const at[] = {f->row_at, f->col_at};
    const double *const scales[] = {a->row_scale, a->col_scale};
    const plu_waves waves = plu_simplicial_waves(context, f);
    for (int64_t j = 0; j < b->cols; j++) {
        const plu_scalar *from = (const plu_scalar *)b->values + j * b->ld;
        plu_scalar *to = (plu_scalar *)x->values + j * x->ld;
        plu_loop(waves.threads, f->n, transfer_items,
                 &(transfer){from, f->work, at[transposed], scales[transposed], true, conjugate});
        if (transposed)
            substitute_transposed(f, f->work);
        else
            substitute(f, &waves, f->work);
        plu_loop(waves.threads, f->n, transfer_items,
                 &(transfer){f->work, to, at[!transposed], scales[!transposed], false, conjugate});
    }
}
