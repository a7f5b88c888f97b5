/* tile_steps.c: backend/tile_steps.h on the host. The rank's threads share each step in pieces of a fixed shape. */
#include "backend/tile_steps.h"
#include "cpu/ldlt.h"

#include <string.h>

enum { STRIP = 256, PRODUCT_ROWS = 4096, PRODUCT_COLS = 400, TURNED = 8 };

typedef struct {
    plu_context *context;
    plu_micro micro;
    int threads; /* for which there is room to pack */
    plu_scalar *ldlt_workspace;
    const plu_pivot_rule *rule;
    plu_pivot_summary summary;
} host;

static plu_status open_steps(plu_space *space, void **state) {
    host *h = *state = plu_allocate(space->context, 1, sizeof(host), true);
    if (!h) return PLU_ERR_NOMEM;
    h->context = space->context;
    h->micro = *plu_best_micro();
    h->threads = space->context->threads;
    PLU_CHECK(PLU_NEW(h->context, &h->ldlt_workspace, plu_ldlt_scalars(PLU_PANEL_STEP, PLU_PANEL_STEP)));
    return PLU_NEW(h->context, &h->micro.packing, (int64_t)h->threads * PLU_PACKING_BYTES);
}

static void close_steps(void *state) {
    host *h = state;
    if (!h) return;
    plu_free(h->context, h->micro.packing);
    plu_free(h->context, h->ldlt_workspace);
    plu_free(h->context, h);
}

static void begin(void *state, const plu_pivot_rule *rule) {
    host *h = state;
    h->rule = rule;
    h->summary = (plu_pivot_summary){.smallest = INFINITY};
}

static plu_status end(void *state, plu_pivot_summary *summary) {
    if (summary) *summary = ((host *)state)->summary;
    return PLU_OK;
}

static plu_scalar *entry(plu_dense_tile t, int64_t i, int64_t j) { return (plu_scalar *)t.at + i + j * t.ld; }
static plu_diagonal diagonal_of(const plu_pivot_tile *d) {
    return (plu_diagonal){d->order, d->lu.at, d->lu.ld, d->pivot_record};
}
static int threads_for(const host *h, int64_t pieces) {
    return pieces > 1 ? PLU_MIN(h->threads, h->context->threads) : 1;
}

static void factor(void *state, const plu_pivot_tile *d, int32_t position, bool ends_root) {
    host *h = state;
    plu_diagonal tile = diagonal_of(d);
    const plu_pivoting pivoting = {h->rule, &h->summary, position, ends_root};
    const plu_ldlt ldlt = {&h->micro, h->rule->hermitian, h->ldlt_workspace};
#pragma omp parallel num_threads(1) /* for plu_own_packing */
    h->rule->symmetric ? PLU_NAME(ldlt_factor)(&ldlt, &tile, pivoting)
                       : PLU_NAME(dense_factor)(&h->micro, &tile, pivoting);
}

static void divide(void *state, const plu_pivot_tile *d, bool hermitian, int32_t m, plu_dense_tile x) {
    (void)state;
    plu_diagonal tile = diagonal_of(d);
    PLU_NAME(ldlt_divide)(hermitian, &tile, m, x.at, x.ld);
}

static void trsm_symmetric(void *state, const plu_pivot_tile *d, int32_t m, plu_dense_tile x, plu_dense_tile u) {
    const host *h = state;
    const plu_ldlt ldlt = {&h->micro, h->rule->hermitian, NULL};
    plu_diagonal tile = diagonal_of(d);
#pragma omp parallel for num_threads(plu_start_threads(threads_for(h, m / STRIP)))
    for (int32_t top = 0; top < m; top += STRIP) {
        int32_t rows = PLU_MIN(STRIP, m - top);
        PLU_NAME(ldlt_trsm)(&ldlt, &tile, rows, entry(x, top, 0), x.ld);
        for (int32_t first = 0; first < d->order; first += TURNED)
            for (int32_t i = top; i < top + rows; i++)
                for (int32_t k = first; k < PLU_MIN(first + TURNED, d->order); k++) *entry(u, k, i) = *entry(x, i, k);
        PLU_NAME(ldlt_divide)(ldlt.hermitian, &tile, rows, entry(x, top, 0), x.ld);
    }
}

static void trsm(void *state, const plu_pivot_tile *d, bool upper, bool transposed, int32_t m, plu_dense_tile x) {
    static const plu_triangle triangles[2][2] = {{PLU_BY_L, PLU_BY_L_TRANSPOSED}, {PLU_BY_U, PLU_BY_U_TRANSPOSED}};
    const host *h = state;
    plu_diagonal tile = diagonal_of(d);
#pragma omp parallel for num_threads(plu_start_threads(threads_for(h, m / STRIP)))
    for (int32_t i = 0; i < m; i += STRIP) PLU_NAME(dense_trsm)
    (&h->micro, &tile, triangles[upper][transposed], PLU_MIN(STRIP, m - i), entry(x, i, 0), x.ld);
}

static void trsm_left(void *state, const plu_pivot_tile *d, int32_t n, plu_dense_tile x) {
    const host *h = state;
    plu_diagonal tile = diagonal_of(d);
#pragma omp parallel for num_threads(plu_start_threads(threads_for(h, n / STRIP)))
    for (int32_t j = 0; j < n; j += STRIP)
        PLU_NAME(dense_trsm_left)(&h->micro, &tile, PLU_MIN(STRIP, n - j), entry(x, 0, j), x.ld);
}

static void subtract(void *state, int32_t m, int32_t n, int32_t k, plu_dense_tile a, plu_dense_tile b, bool transposed,
                     plu_dense_tile c) {
    const host *h = state;
    plu_view right = transposed ? plu_transposed(plu_columns(b.at, b.ld)) : plu_columns(b.at, b.ld);
    int32_t tall = h->context->threads > 1 ? STRIP : PRODUCT_ROWS;
    int64_t down = plu_ceil_div(m, tall), pieces = down * plu_ceil_div(n, PRODUCT_COLS);
#pragma omp parallel for schedule(dynamic)                                                                             \
    num_threads(plu_start_threads(threads_for(h, PLU_MIN(pieces, (int64_t)m *n *k / 100000))))
    for (int64_t piece = 0; piece < pieces; piece++) {
        int32_t i = (int32_t)(piece % down) * tall, j = (int32_t)(piece / down) * PRODUCT_COLS;
        plu_product p = {.m = PLU_MIN(tall, m - i),
                         .n = PLU_MIN(PRODUCT_COLS, n - j),
                         .k = k,
                         .a = entry(a, i, 0),
                         .lda = a.ld,
                         .b = plu_view_from(right, 0, j),
                         .c = entry(c, i, j),
                         .ldc = c.ld};
        PLU_NAME(dense_product)(&h->micro, &p);
    }
}

static inline void move_column(bool add, int32_t m, const plu_scalar *restrict from, const int32_t *from_rows,
                               plu_scalar *restrict to, const int32_t *to_rows) {
    for (int32_t i = 0; i < m; i++) {
        plu_scalar value = from[from_rows ? from_rows[i] : i], *place = &to[to_rows ? to_rows[i] : i];
        *place = add ? *place + value : value;
    }
}

/* The usual cases are named, so that each gets a loop without tests. */
static void move(void *state, bool add, int32_t m, int32_t n, plu_selection from, plu_selection to) {
#pragma omp parallel for num_threads(plu_start_threads(threads_for(state, (int64_t)m *n / 16384)))
    for (int32_t j = 0; j < n; j++) {
        const plu_scalar *source = entry(from.tile, 0, from.cols ? from.cols[j] : j);
        plu_scalar *target = entry(to.tile, 0, to.cols ? to.cols[j] : j);
        if (!add && !from.rows && !to.rows)
            memcpy(target, source, (size_t)m * sizeof *target);
        else if (!add && from.rows && !to.rows)
            move_column(false, m, source, from.rows, target, NULL);
        else if (add && !from.rows && to.rows)
            move_column(true, m, source, NULL, target, to.rows);
        else
            move_column(add, m, source, from.rows, target, to.rows);
    }
}

static void scatter(void *state, int64_t count, const int64_t *offsets, const void *values, void *to) {
    (void)state;
    for (int64_t k = 0; k < count; k++) ((plu_scalar *)to)[offsets[k]] = ((const plu_scalar *)values)[k];
}

const plu_tile_steps PLU_NAME(cpu_tile_steps) = {.open = open_steps,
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
