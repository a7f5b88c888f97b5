/* dense.c: backend/tile_steps.h on the GPU, for one scalar type. All steps are queued on the space's stream. */
#include "gpu/dense.h"
#include "base/scalar.h"
#include "gpu/libraries.h"
#include "gpu/library_calls.h"
#include "gpu/state.h"

typedef struct {
    plu_space *space;
    plu_device_lu lu;
    plu_status status;
} steps;

#define LAUNCH(s, kernel, ...)                                                                                         \
    ((s)->status =                                                                                                     \
         (s)->status != PLU_OK                                                                                         \
             ? (s)->status                                                                                             \
             : PLU_CUDA((s)->space, PLU_NAME(dense_launchers).kernel(__VA_ARGS__, plu_stream_of((s)->space))))
#define BLAS(s, routine, ...)                                                                                          \
    ((s)->status =                                                                                                     \
         (s)->status != PLU_OK                                                                                         \
             ? (s)->status                                                                                             \
             : plu_blas_status((s)->space, PLU_NAME(library_calls).routine(libraries_of(s), __VA_ARGS__), #routine))

static const plu_libraries *libraries_of(const steps *s) { return plu_device_of(s->space)->libraries; }

static plu_status open_steps(plu_space *space, void **state) {
    steps *s = *state = plu_allocate(space->context, 1, sizeof(steps), true);
    if (!s) return PLU_ERR_NOMEM;
    s->space = space;
    PLU_CHECK(plu_space_new(space, &s->lu.tally, 1, sizeof(plu_tally)));
    return plu_libraries_open(space, 1, 1, 0);
}

static void close_steps(void *state) {
    steps *s = state;
    if (!s) return;
    plu_space_free(s->space, s->lu.tally);
    plu_free(s->space->context, s);
}

static plu_status start(steps *s, const plu_pivot_rule *rule) {
    const plu_libraries *l = libraries_of(s);
    PLU_CHECK(plu_blas_status(s->space, l->call.cublasSetStream(l->blas, plu_stream_of(s->space)), "cublasSetStream"));
    if (!rule) return PLU_OK;
    s->lu.rule = *rule;
    return s->space->ops->zero(s->space, s->lu.tally, sizeof(plu_tally));
}

static void begin(void *state, const plu_pivot_rule *rule) { ((steps *)state)->status = start(state, rule); }

static plu_status end(void *state, plu_pivot_summary *summary) {
    steps *s = state;
    plu_tally tally;
    if (s->status != PLU_OK || !summary) return s->status;
    PLU_CHECK(plu_space_copy(s->space, &tally, PLU_HOST, s->lu.tally, PLU_DEVICE, sizeof tally));
    *summary = plu_gpu_summarize(&tally);
    return PLU_OK;
}

static void subtract(void *state, int32_t m, int32_t n, int32_t k, plu_dense_tile a, plu_dense_tile b, bool transposed,
                     plu_dense_tile c) {
    steps *s = state;
    BLAS(s, gemm, transposed ? CUBLAS_OP_T : CUBLAS_OP_N, m, n, k, a.at, (int)a.ld, b.at, (int)b.ld, c.at, (int)c.ld);
}

static plu_dense_tile from_entry(plu_dense_tile t, int64_t i, int64_t j) {
    return (plu_dense_tile){(plu_scalar *)t.at + i + j * t.ld, t.ld};
}

static void factor(void *state, const plu_pivot_tile *d, int32_t position, bool ends_root) {
    steps *s = state;
    for (int32_t k = 0, next = PLU_WINDOW; k < d->order; k = next, next += PLU_WINDOW) {
        LAUNCH(s, window, &s->lu, d, k, position, ends_root);
        if (next < d->order)
            subtract(s, d->order - next, d->order - next, PLU_WINDOW, from_entry(d->lu, next, k),
                     from_entry(d->lu, k, next), false, from_entry(d->lu, next, next));
    }
}

static void trsm(void *state, const plu_pivot_tile *d, bool upper, bool transposed, int32_t m, plu_dense_tile x) {
    steps *s = state;
    if (!upper && transposed) LAUNCH(s, interchange, d, false, m, x.at, x.ld, 1);
    BLAS(s, trsm, CUBLAS_SIDE_RIGHT, upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
         transposed ? CUBLAS_OP_T : CUBLAS_OP_N, m, d->order, d->lu.at, (int)d->lu.ld, x.at, (int)x.ld);
    if (!upper && !transposed) LAUNCH(s, interchange, d, true, m, x.at, x.ld, 1);
}

static void trsm_left(void *state, const plu_pivot_tile *d, int32_t n, plu_dense_tile x) {
    steps *s = state;
    LAUNCH(s, interchange, d, false, n, x.at, 1, x.ld);
    BLAS(s, trsm, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, d->order, n, d->lu.at, (int)d->lu.ld, x.at,
         (int)x.ld);
}

static void divide(void *state, const plu_pivot_tile *d, bool hermitian, int32_t m, plu_dense_tile x) {
    steps *s = state;
    LAUNCH(s, divide, d, hermitian, m, x);
}

/* The transpose of U is the mirrored X times L^-T. */
static void trsm_symmetric(void *state, const plu_pivot_tile *d, int32_t m, plu_dense_tile x, plu_dense_tile u) {
    steps *s = state;
    if (PLU_COMPLEX && s->lu.rule.hermitian) LAUNCH(s, conjugate, m, d->order, x);
    trsm(s, d, false, true, m, x);
    LAUNCH(s, transpose, m, d->order, x, u);
    divide(s, d, s->lu.rule.hermitian, m, x);
}

static void move(void *state, bool add, int32_t m, int32_t n, plu_selection from, plu_selection to) {
    steps *s = state;
    LAUNCH(s, move, add, m, n, from, to);
}

static void scatter(void *state, int64_t count, const int64_t *offsets, const void *values, void *to) {
    steps *s = state;
    LAUNCH(s, scatter, count, offsets, values, to);
}

const plu_tile_steps PLU_NAME(gpu_tile_steps) = {.open = open_steps,
                                                 .begin = begin,
                                                 .end = end,
                                                 .factor = factor,
                                                 .trsm = trsm,
                                                 .trsm_left = trsm_left,
                                                 .trsm_symmetric = trsm_symmetric,
                                                 .divide = divide,
                                                 .subtract = subtract,
                                                 .move = move,
                                                 .scatter = scatter,
                                                 .close = close_steps};
