/* threshold_lu.c: right-looking LU in panels, with threshold partial pivoting among the fully summed rows. */
#include "analyze/dense_front.h"

/* A pivot's least share of its column. The row that came with the column is kept on easier terms than another is
 * taken, since each exchange makes the pattern less symmetric. */
static const double THRESHOLD = 0.25, OWN_ROW_THRESHOLD = 0.125;
/* With rook pivoting, its least share of its row. */
static const double ROOK_THRESHOLD = 1.0 / 32;

enum { PANEL = 32, TILE = 128 };

static plu_scalar *column(const plu_dense_front *front, int32_t j) { return front->values + (int64_t)j * front->order; }

static void swap_scalars(plu_scalar *a, plu_scalar *b) {
    plu_scalar kept = *a;
    *a = *b;
    *b = kept;
}

static void swap_names(int32_t *names, int32_t a, int32_t b) {
    int32_t kept = names[a];
    names[a] = names[b];
    names[b] = kept;
}

static void swap_columns(const plu_dense_front *front, int32_t a, int32_t b) {
    if (a == b) return;
    for (int32_t i = front->eliminated; i < front->order; i++) swap_scalars(column(front, a) + i, column(front, b) + i);
    swap_names(front->cols, a, b);
}

static bool suits_row(const plu_dense_front *front, int32_t k, int32_t i, int32_t j) {
    for (int32_t c = k; c < front->order; c++)
        if (plu_abs1(column(front, j)[i]) < ROOK_THRESHOLD * plu_abs1(column(front, c)[i])) return false;
    return true;
}

/* The row from k on in which column j has an acceptable pivot, or -1. */
static int32_t choose_row(const plu_dense_front *front, int32_t k, int32_t j, double tiny, bool rook) {
    const plu_scalar *x = column(front, j);
    int32_t best = k, own = -1;
    for (int32_t i = k; i < front->candidates; i++) {
        if (plu_abs1(x[i]) > plu_abs1(x[best])) best = i;
        if (front->rows[i] == front->cols[j]) own = i;
    }
    double largest = plu_abs1(x[best]);
    for (int32_t i = front->candidates; i < front->order; i++) largest = PLU_MAX(largest, plu_abs1(x[i]));
    if (own >= 0 && plu_abs1(x[own]) > PLU_MAX(OWN_ROW_THRESHOLD * largest, tiny) &&
        (!rook || suits_row(front, k, own, j)))
        return own;
    return plu_abs1(x[best]) > PLU_MAX(THRESHOLD * largest, tiny) && (!rook || suits_row(front, k, best, j)) ? best
                                                                                                             : -1;
}

/* Eliminates the pivot in row i of column k, within the panel that ends at column `end`. */
static void eliminate(const plu_dense_front *front, int32_t i, int32_t k, int32_t end) {
    for (int32_t j = front->eliminated; j < end; j++) swap_scalars(column(front, j) + i, column(front, j) + k);
    swap_names(front->rows, i, k);
    plu_scalar *l = column(front, k), pivot = l[k];
    for (int32_t r = k + 1; r < front->order; r++) l[r] /= pivot;
    for (int32_t j = k + 1; j < end; j++) {
        plu_scalar *x = column(front, j), u = x[k];
        if (u == 0) continue;
#pragma omp simd
        for (int32_t r = k + 1; r < front->order; r++) x[r] -= l[r] * u;
    }
}

/* Applies the panel's `count` pivots to the columns begin .. end-1. */
static void update_tile(const plu_micro *micro, const plu_dense_front *front, const int32_t *pivot_rows, int32_t count,
                        int32_t begin, int32_t end) {
    int32_t first = front->eliminated, rest = first + count;
    for (int32_t j = begin; j < end; j++) {
        plu_scalar *x = column(front, j);
        for (int32_t k = first; k < rest; k++) swap_scalars(x + k, x + pivot_rows[k - first]);
        for (int32_t k = first; k < rest; k++)
            for (int32_t r = k + 1; r < rest; r++) x[r] -= column(front, k)[r] * x[k];
    }
    const plu_product update = {.m = front->order - rest,
                                .n = end - begin,
                                .k = count,
                                .a = column(front, first) + rest,
                                .lda = front->order,
                                .b = plu_columns(column(front, begin) + first, front->order),
                                .c = column(front, begin) + rest,
                                .ldc = front->order};
    micro->packed_product(&update, plu_own_packing(micro));
}

/* Tries each column up to `end` once. Those that fail are left between the pivots and `end`. */
static void eliminate_panel(const plu_micro *micro, double tiny, bool rook, plu_dense_front *front, int32_t end) {
    int32_t pivot_rows[PANEL], count = 0;
    for (int32_t j = front->eliminated; j < end; j++) {
        int32_t k = front->eliminated + count, i = choose_row(front, k, j, tiny, rook);
        if (i < 0) continue;
        swap_columns(front, j, k);
        eliminate(front, i, k, end);
        pivot_rows[count++] = i;
    }
    if (count == 0) return;
    if (end < front->order) { /* LLVM's runtime never ends an empty taskloop of gcc's */
#pragma omp taskloop grainsize(1) shared(pivot_rows) if (front->order - end > 2 * TILE)
        for (int32_t j = end; j < front->order; j += TILE)
            update_tile(micro, front, pivot_rows, count, j, PLU_MIN(j + TILE, front->order));
    }
    front->eliminated += count;
}

static void swap_rows(const plu_dense_front *front, int32_t a, int32_t b) {
    for (int32_t j = front->eliminated; j < front->order; j++) swap_scalars(column(front, j) + a, column(front, j) + b);
    swap_names(front->rows, a, b);
}

/* The first candidate from `k` on whose row or column has nothing above `tiny`, or the end of the candidates. */
static int32_t find_null(const plu_dense_front *front, bool row, int32_t k, double tiny) {
    for (; k < front->candidates; k++) {
        int32_t at = front->eliminated;
        while (at < front->order && plu_abs1(row ? column(front, at)[k] : column(front, k)[at]) <= tiny) at++;
        if (at == front->order) break;
    }
    return k;
}

static void retire_null_pivots(double tiny, plu_dense_front *front) {
    for (int32_t i = front->eliminated, j = i;; i++, j++, front->eliminated++) {
        j = find_null(front, false, j, tiny);
        if (j < front->candidates) i = find_null(front, true, i, tiny);
        if (PLU_MAX(i, j) >= front->candidates) return;
        swap_rows(front, i, front->eliminated);
        swap_columns(front, j, front->eliminated);
    }
}

/* A column that fails may pass after later pivots, so the candidates are tried in rounds while any is taken. */
void PLU_NAME(threshold_lu)(const plu_micro *micro, double tiny, bool rook, plu_dense_front *front) {
    for (int32_t before = -1; before < front->eliminated;) {
        before = front->eliminated;
        for (int32_t untried_end = front->candidates; front->eliminated < untried_end;) {
            int32_t end = PLU_MIN(front->eliminated + (rook ? 1 : PANEL), untried_end);
            eliminate_panel(micro, tiny, rook, front, end);
            while (end > front->eliminated) swap_columns(front, --end, --untried_end);
        }
    }
    front->stable = front->eliminated;
    retire_null_pivots(tiny, front);
}
