/* simplicial_solve.c: block substitution. A row's entries left of its block meet unknowns that are final by then, so
 * they take part in the sweep with L as if they were its own. Threads share the rows of a single vector. Many vectors
 * go in groups, each to one thread, which holds them side by side; their sums are those of single ones. */
#include "base/loop.h"
#include "base/scalar.h"
#include "cpu/simplicial.h"

#define INLINE static inline __attribute__((always_inline)) /* so that the width is a constant */

enum {
    GROUP = 64 / sizeof(plu_wide), /* vectors, which make a row of the work array a cache line */
    FEWEST_GROUPED = GROUP / 2
};

/* Row k of X loses its product with the entries begin .. end-1. */
INLINE void gather(const plu_simplicial *f, int64_t begin, int64_t end, int64_t k, plu_scalar *x, int width) {
    const plu_scalar *values = f->values;
    plu_scalar sum[GROUP] = {0};
    for (int64_t p = begin; p < end; p++) {
        const plu_scalar *known = x + (int64_t)f->index[p] * width;
#pragma GCC unroll 8
        for (int r = 0; r < width; r++) sum[r] += values[p] * known[r];
    }
#pragma GCC unroll 8
    for (int r = 0; r < width; r++) x[k * width + r] -= sum[r];
}

/* The rows of those entries lose their products with row k. */
INLINE void scatter(const plu_simplicial *f, int64_t begin, int64_t end, int64_t k, plu_scalar *x, int width) {
    const plu_scalar *values = f->values;
    plu_scalar known[GROUP];
    for (int r = 0; r < width; r++) known[r] = x[k * width + r];
    for (int64_t p = begin; p < end; p++) {
        plu_scalar *later = x + (int64_t)f->index[p] * width;
        const plu_scalar value = values[p];
        for (int r = 0; r < width; r++) later[r] -= value * known[r];
    }
}

INLINE void divide(const plu_simplicial *f, int64_t k, plu_scalar *x, int width) {
    const plu_scalar pivot = ((const plu_scalar *)f->values)[f->diagonal[k]];
    for (int r = 0; r < width; r++) x[k * width + r] /= pivot;
}

INLINE void forward(const plu_simplicial *f, int32_t begin, int32_t end, plu_scalar *x, int width) {
    for (int32_t k = begin; k < end; k++) {
        gather(f, f->start[k], f->diagonal[k], k, x, width);
        divide(f, k, x, width);
    }
}

INLINE void backward(const plu_simplicial *f, int32_t begin, int32_t end, plu_scalar *x, int width) {
    for (int32_t k = end - 1; k >= begin; k--) gather(f, f->diagonal[k] + 1, f->start[k + 1], k, x, width);
}

/* The rows first .. end-1 of one block, and one vector. */
typedef struct {
    const plu_simplicial *f;
    plu_scalar *x;
    int32_t first, end;
} sweep;

static void sweep_forward(void *data, int32_t begin, int32_t end, int thread) {
    const sweep s = *(sweep *)data;
    (void)thread;
    forward(s.f, PLU_MAX(begin, s.first), PLU_MIN(end, s.end), s.x, 1);
}

static void sweep_backward(void *data, int32_t begin, int32_t end, int thread) {
    const sweep s = *(sweep *)data;
    (void)thread;
    backward(s.f, PLU_MAX(begin, s.first), PLU_MIN(end, s.end - 1), s.x, 1);
}

/* `waves` is NULL for a group. */
INLINE void substitute(const plu_simplicial *f, const plu_waves *waves, plu_scalar *x, int width) {
    for (int32_t b = 0; b < f->blocks; b++) {
        const int32_t first = f->block_start[b], end = f->block_start[b + 1];
        if (waves && b == f->largest && end - first > f->n / 4) {
            plu_waves_up(waves, sweep_forward, &(sweep){f, x, first, end});
            plu_waves_down(waves, sweep_backward, &(sweep){f, x, first, end});
        } else {
            forward(f, first, end, x, width);
            backward(f, first, end - 1, x, width);
        }
    }
}

INLINE void substitute_transposed(const plu_simplicial *f, plu_scalar *x, int width) {
    for (const int32_t *end = f->block_start + f->blocks; end > f->block_start; end--) {
        for (int32_t k = end[-1]; k < end[0] - 1; k++) scatter(f, f->diagonal[k] + 1, f->start[k + 1], k, x, width);
        for (int32_t k = end[0] - 1; k >= end[-1]; k--) {
            divide(f, k, x, width);
            scatter(f, f->start[k], f->diagonal[k], k, x, width);
        }
    }
}

/* Between a caller's vectors and the work array, whose row k is their at[k]. */
typedef struct {
    plu_block vectors;
    const int32_t *at;
    const double *scale;
    bool inward, conjugate;
    plu_scalar *work;
} transfer;

/* A group that lacks vectors repeats its last. */
INLINE void transfer_rows(transfer t, int64_t begin, int64_t end, int width) {
    plu_scalar *theirs[GROUP];
    for (int r = 0; r < width; r++)
        theirs[r] = (plu_scalar *)t.vectors.values + PLU_MIN(r, t.vectors.cols - 1) * t.vectors.ld;
    for (int64_t k = begin; k < end; k++) {
        const int32_t i = t.at[k];
        const double scale = t.scale[i];
        plu_scalar *ours = t.work + k * width;
#pragma GCC unroll 8
        for (int r = 0; r < width; r++) {
            const plu_scalar value = t.inward ? theirs[r][i] : ours[r];
            *(t.inward ? ours + r : theirs[r] + i) = (plu_scalar)((t.conjugate ? plu_conj(value) : value) * scale);
        }
    }
}

static void transfer_items(void *job, int64_t begin, int64_t end) { transfer_rows(*(transfer *)job, begin, end, 1); }

typedef struct {
    const plu_simplicial *f;
    bool transposed;
    transfer in, out;
} problem;

static transfer from_column(transfer t, int64_t first, int64_t width, plu_scalar *work) {
    t.vectors.values = (plu_scalar *)t.vectors.values + first * t.vectors.ld;
    t.vectors.cols = PLU_MIN(width, t.vectors.cols - first);
    t.work = work;
    return t;
}

static void solve_vector(const problem *p, const plu_waves *waves, int64_t j) {
    const plu_simplicial *f = p->f;
    transfer in = from_column(p->in, j, 1, f->work), out = from_column(p->out, j, 1, f->work);
    plu_loop(waves->threads, f->n, transfer_items, &in);
    if (p->transposed)
        substitute_transposed(f, f->work, 1);
    else
        substitute(f, waves, f->work, 1);
    plu_loop(waves->threads, f->n, transfer_items, &out);
}

static void solve_group(const problem *p, int64_t first, plu_scalar *work) {
    const plu_simplicial *f = p->f;
    const transfer in = from_column(p->in, first, GROUP, work), out = from_column(p->out, first, GROUP, work);
    transfer_rows(in, 0, f->n, GROUP);
    if (p->transposed)
        substitute_transposed(f, work, GROUP);
    else
        substitute(f, NULL, work, GROUP);
    transfer_rows(out, 0, f->n, GROUP);
}

static plu_status solve_groups(plu_context *context, const problem *p, int64_t groups, plu_simplicial *f) {
    const int threads = (int)PLU_MIN(plu_threads_for(context, f->start[f->n]), groups);
    const int64_t each = (int64_t)GROUP * f->n;
    if (threads > f->group_threads) {
        plu_free(context, f->group_work);
        f->group_work = plu_allocate(context, threads * each, sizeof(plu_scalar), false);
        f->group_threads = f->group_work ? threads : 0;
        if (!f->group_work) return PLU_ERR_NOMEM;
    }
    /* The team keeps its size, since a smaller one would end the other threads. */
#pragma omp parallel for schedule(static, 1) num_threads(threads > 1 ? plu_start_threads(context->threads) : 1)
    for (int t = 0; t < threads; t++)
        for (int64_t g = t; g < groups; g += threads) solve_group(p, g * GROUP, (plu_scalar *)f->group_work + t * each);
    return PLU_OK;
}

plu_status PLU_NAME(simplicial_solve)(plu_context *context, plu_simplicial *f, const plu_scaled *a, plu_transpose op,
                                      const plu_block *b, const plu_block *x) {
    const bool transposed = op != PLU_NO_TRANSPOSE, conjugate = op == PLU_CONJUGATE_TRANSPOSE;
    const int32_t *const at[] = {f->row_at, f->col_at};
    const double *const scales[] = {a->row_scale, a->col_scale};
    const problem p = {f,
                       transposed,
                       {*b, at[transposed], scales[transposed], true, conjugate, NULL},
                       {*x, at[!transposed], scales[!transposed], false, conjugate, NULL}};
    const plu_waves waves = plu_simplicial_waves(context, f);
    const int64_t groups = (b->cols + GROUP - FEWEST_GROUPED) / GROUP;
    if (groups > 0) PLU_CHECK(solve_groups(context, &p, groups, f));
    for (int64_t j = groups * GROUP; j < b->cols; j++) solve_vector(&p, &waves, j);
    return PLU_OK;
}
