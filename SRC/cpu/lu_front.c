/* lu_front.c: the LU of one front. */
#include "cpu/front.h"

static plu_scalar *tile_at(const plu_front_work *w, int i, int j) {
    return w->cpu->factors.panels + w->at->lower + i + j * w->at->ld;
}
static plu_scalar *lower_strip(const plu_front_work *w, int row) { return tile_at(w, w->at->below + row, 0); }
static plu_scalar *upper_strip(const plu_front_work *w, int row) { return w->cpu->factors.panels + w->at->upper + row; }

static void factor_tile(const plu_front_work *w, int k) {
    plu_diagonal d = plu_diagonal_tile(w, k);
    if (plu_work_on(w, d.order, d.order, 2.0 / 3 * d.order))
        PLU_NAME(dense_factor)(&w->cpu->micro, &d, plu_tile_pivoting(w, k));
}

static void trsm_tile_below(const plu_front_work *w, int i, int k) {
    plu_diagonal d = plu_diagonal_tile(w, k);
    if (!plu_work_on(w, plu_tile_side(w, i), d.order, d.order)) return;
    PLU_NAME(dense_trsm)(&w->cpu->micro, &d, PLU_BY_U, plu_tile_side(w, i), tile_at(w, i, k), d.ld);
}

static void trsm_tile_beside(const plu_front_work *w, int k, int j) {
    plu_diagonal d = plu_diagonal_tile(w, k);
    if (!plu_work_on(w, plu_tile_side(w, j), d.order, d.order)) return;
    PLU_NAME(dense_trsm_left)(&w->cpu->micro, &d, plu_tile_side(w, j), tile_at(w, k, j), d.ld);
}

static void update_trailing_tile(const plu_front_work *w, int i, int j, int k) {
    int64_t ld = w->at->ld;
    plu_product p = {plu_tile_side(w, i),
                     plu_tile_side(w, j),
                     PLU_CPU_TILE,
                     tile_at(w, i, k),
                     ld,
                     plu_columns(tile_at(w, k, j), ld),
                     tile_at(w, i, j),
                     ld,
                     false};
    if (plu_work_on(w, p.m, p.n, 2 * p.k)) PLU_NAME(dense_product)(&w->cpu->micro, &p);
}

/* Finishes the columns of a strip that lie under the k-th diagonal tile, given those before. */
static void trsm_strip(const plu_front_work *w, plu_triangle by, plu_index_range rows, int k) {
    plu_diagonal d = plu_diagonal_tile(w, k);
    plu_scalar *x = by == PLU_BY_U ? lower_strip(w, rows.begin) : upper_strip(w, rows.begin);
    int64_t ld = by == PLU_BY_U ? w->at->ld : w->at->upper_ld;
    int m = rows.end - rows.begin;
    if (!plu_work_on(w, m, d.order, 2.0 * k + d.order)) return;
    if (k > 0) {
        plu_diagonal f11 = plu_front_diagonal(w->cpu, w->front, 0, w->front->s);
        plu_view above = plu_view_from(plu_triangle_view(&f11, by), 0, k);
        PLU_NAME(dense_product)(&w->cpu->micro, &(plu_product){m, d.order, k, x, ld, above, x + k * ld, ld, false});
    }
    PLU_NAME(dense_trsm)(&w->cpu->micro, &d, by, m, x + k * ld, ld);
}

/* The product comes first and the children after it, so that the tile need not be cleared. */
static void form_contribution(const plu_front_work *w, plu_index_range rows, plu_index_range columns) {
    const plu_front *front = w->front;
    int64_t ld = plu_contribution_ld(front);
    plu_product p = {.m = rows.end - rows.begin,
                     .n = columns.end - columns.begin,
                     .k = front->s,
                     .a = lower_strip(w, rows.begin),
                     .lda = w->at->ld,
                     .b = plu_transposed(plu_columns(upper_strip(w, columns.begin), w->at->upper_ld)),
                     .c = plu_contribution_of(w->cpu, front, w->scratch) + rows.begin + columns.begin * ld,
                     .ldc = ld,
                     .fresh = true};
    if (!plu_work_on(w, p.m, p.n, 2.0 * p.k)) return;
    PLU_NAME(dense_product)(&w->cpu->micro, &p);
    PLU_NAME(cpu_assemble_contribution)(w->cpu, front, w->scratch, rows, columns);
}

static void factor_small_front(const plu_front_work *w) {
    plu_index_range later = {0, w->front->u};
    factor_tile(w, 0);
    if (w->front->u == 0) return;
    trsm_strip(w, PLU_BY_U, later, 0);
    trsm_strip(w, PLU_BY_L_TRANSPOSED, later, 0);
    form_contribution(w, later, later);
}

/* Strips are of equal height. Two of them make a tile of the contribution block. */
static int strip_height(const plu_front *front) {
    int64_t strips = plu_ceil_div(front->u, plu_tallest_strip(front));
    return strips ? (int)plu_round_up(plu_ceil_div(front->u, strips), 32) : 1;
}

static plu_index_range strip_from(const plu_front *front, int row) {
    return (plu_index_range){row, PLU_MIN(row + strip_height(front), front->u)};
}

static void spawn_pivot_step(const plu_front_work *w, int k) {
    int s = w->front->s;
#pragma omp task depend(inout : *tile_at(w, k, k))
    factor_tile(w, k);
    for (int i = k + PLU_CPU_TILE; i < s; i += PLU_CPU_TILE) {
#pragma omp task depend(in : *tile_at(w, k, k)) depend(inout : *tile_at(w, i, k))
        trsm_tile_below(w, i, k);
#pragma omp task depend(in : *tile_at(w, k, k)) depend(inout : *tile_at(w, k, i))
        trsm_tile_beside(w, k, i);
    }
    for (int j = k + PLU_CPU_TILE; j < s; j += PLU_CPU_TILE) {
        for (int i = k + PLU_CPU_TILE; i < s; i += PLU_CPU_TILE) {
#pragma omp task depend(in : *tile_at(w, i, k), *tile_at(w, k, j)) depend(inout : *tile_at(w, i, j))
            update_trailing_tile(w, i, j, k);
        }
    }
}

static void spawn_strip_step(const plu_front_work *w, int k) {
    for (int row = 0; row < w->front->u; row += strip_height(w->front)) {
#pragma omp task depend(in : *tile_at(w, k, k)) depend(inout : *lower_strip(w, row))
        trsm_strip(w, PLU_BY_U, strip_from(w->front, row), k);
#pragma omp task depend(in : *tile_at(w, k, k)) depend(inout : *upper_strip(w, row))
        trsm_strip(w, PLU_BY_L_TRANSPOSED, strip_from(w->front, row), k);
    }
}

static void factor_large_front(const plu_front_work *w) {
    const plu_front *front = w->front;
    for (int k = 0; k < front->s; k += PLU_CPU_TILE) {
        spawn_pivot_step(w, k);
        spawn_strip_step(w, k);
    }
    for (int column = 0; column < front->u; column += strip_height(front)) {
        for (int row = 0; row < front->u; row += strip_height(front)) {
#pragma omp task depend(in : *lower_strip(w, row), *upper_strip(w, column))
            form_contribution(w, strip_from(front, row), strip_from(front, column));
        }
    }
#pragma omp taskwait
}

void PLU_NAME(cpu_lu_front)(const plu_front_work *w) {
    (plu_is_small_front(w->front) ? factor_small_front : factor_large_front)(w);
}
