/* dense.c: see dense.h. Triangles are halved down to single windows, so that nearly all the work is in products. */
#include "cpu/dense.h"

#include <string.h>

enum {
    PACKED_VOLUME = 1 << 20, /* fewer multiplications do not repay packing the operands */
    DEPTH = 64               /* of one pass of a product in place, whose operands must stay in the first cache */
};

/* A row of C that is contiguous is a vector, and B is then read once, along its columns. */
static void vector_product(const plu_micro *micro, const plu_product *p) {
    if (p->fresh) memset(p->c, 0, (size_t)p->n * sizeof *p->c);
    if (p->b.down == 1)
        micro->subtract_dots(p->k, p->n, p->b.at, p->b.across, p->a, p->c);
    else
        micro->subtract_columns(p->n, p->k, p->b.at, p->b.down, p->a, p->c);
}

static void product_in_place(const plu_micro *micro, const plu_product *p) {
    plu_product pass = *p;
    for (int l = 0; l < p->k; l += DEPTH) {
        pass.k = PLU_MIN(DEPTH, p->k - l);
        pass.a = p->a + l * p->lda;
        pass.b = plu_view_from(p->b, l, 0);
        micro->product(&pass);
        pass.fresh = false;
    }
}

void PLU_NAME(dense_product)(const plu_micro *micro, const plu_product *p) {
    if (p->m == 1 && p->lda == 1 && p->ldc == 1)
        vector_product(micro, p);
    else if (PLU_MIN(p->m, PLU_MIN(p->n, p->k)) >= PLU_PACKED_SIDE && (int64_t)p->m * p->n * p->k >= PACKED_VOLUME)
        micro->packed_product(p, plu_own_packing(micro));
    else
        product_in_place(micro, p);
}

static void permute_columns(const plu_diagonal *window, bool undo, int m, plu_scalar *x, int64_t ldx) {
    if (!plu_has_interchanges(window)) return;
    for (int i = 0; i < m; i++) plu_permute_row(window, undo, x + i, ldx);
}

static void trsm_window(const plu_micro *micro, const plu_diagonal *window, plu_triangle by, int m, plu_scalar *x,
                        int64_t ldx) {
    int last = window->order - 1;
    bool unit = by == PLU_BY_L || by == PLU_BY_L_TRANSPOSED;
    plu_view t = plu_triangle_view(window, by);
    if (by == PLU_BY_L_TRANSPOSED) permute_columns(window, false, m, x, ldx);
    if (plu_is_upper(by)) {
        micro->trsm(m, window->order, &t, unit, x, ldx);
    } else { /* a lower triangle, read from its end, is an upper one */
        plu_view reversed = {plu_view_from(t, last, last).at, -t.down, -t.across};
        micro->trsm(m, window->order, &reversed, unit, x + last * ldx, -ldx);
    }
    if (by == PLU_BY_L) permute_columns(window, true, m, x, ldx);
}

/* With T upper, [X1 X2] [T11 T12; 0 T22] = [B1 B2] gives X1 = B1 T11^-1, and then X2 = (B2 - X1 T12) T22^-1.
 * With T lower the halves change places. */
void PLU_NAME(dense_trsm)(const plu_micro *micro, const plu_diagonal *d, plu_triangle by, int m, plu_scalar *x,
                          int64_t ldx) {
    if (m == 1 && ldx == 1) {
        micro->substitute(d, by, x);
        return;
    }
    if (d->order <= PLU_WINDOW) {
        trsm_window(micro, d, by, m, x, ldx);
        return;
    }
    plu_halves h = plu_halve(d, by);
    plu_scalar *x_early = x + h.early_at * ldx, *x_late = x + h.late_at * ldx;
    plu_product rest = {m, h.late.order, h.early.order, x_early, ldx, h.between, x_late, ldx, false};
    PLU_NAME(dense_trsm)(micro, &h.early, by, m, x_early, ldx);
    PLU_NAME(dense_product)(micro, &rest);
    PLU_NAME(dense_trsm)(micro, &h.late, by, m, x_late, ldx);
}

/* Our loops run down columns, so X is turned over in pieces. The interchanges are made on the way. */
static void trsm_left_window(const plu_micro *micro, const plu_diagonal *window, int n, plu_scalar *x, int64_t ldx) {
    _Alignas(64) plu_scalar turned[PLU_WINDOW][PLU_WINDOW];
    plu_view t = plu_triangle_view(window, PLU_BY_L_TRANSPOSED);
    for (int first = 0; first < n; first += PLU_WINDOW) {
        int width = PLU_MIN(PLU_WINDOW, n - first);
        plu_scalar *piece = x + first * ldx;
        for (int j = 0; j < width; j++)
            for (int i = 0; i < window->order; i++) turned[i][j] = piece[window->pivot_record[i].row + j * ldx];
        micro->trsm(width, window->order, &t, true, turned[0], PLU_WINDOW);
        for (int j = 0; j < width; j++)
            for (int i = 0; i < window->order; i++) piece[i + j * ldx] = turned[i][j];
    }
}

void PLU_NAME(dense_trsm_left)(const plu_micro *micro, const plu_diagonal *d, int n, plu_scalar *x, int64_t ldx) {
    if (d->order <= PLU_WINDOW) {
        trsm_left_window(micro, d, n, x, ldx);
        return;
    }
    plu_halves h = plu_halve(d, PLU_BY_U);
    int half = h.late_at;
    plu_product rest = {h.late.order, n, half, d->lu + half, d->ld, plu_columns(x, ldx), x + half, ldx, false};
    PLU_NAME(dense_trsm_left)(micro, &h.early, n, x, ldx);
    PLU_NAME(dense_product)(micro, &rest);
    PLU_NAME(dense_trsm_left)(micro, &h.late, n, x + half, ldx);
}

static int choose_pivot_row(const plu_scalar *column, int j, int order, const plu_pivot_rule *rule) {
    double largest = 0;
    for (int i = j; i < order; i++) largest = plu_abs1(column[i]) > largest ? plu_abs1(column[i]) : largest;
    if (!(plu_abs1(column[j]) < rule->threshold * largest) || largest < rule->tiny) return j;
    int row = j;
    while (row < order - 1 && plu_abs1(column[row]) != largest) row++;
    return row;
}

static void interchange(const plu_diagonal *window, int i, int other) {
    for (int j = 0; j < window->order; j++) {
        plu_scalar *column = window->lu + j * window->ld, held = column[i];
        column[i] = column[other];
        column[other] = held;
    }
    plu_pivot moved = window->pivot_record[i];
    window->pivot_record[i] = window->pivot_record[other];
    window->pivot_record[other] = moved;
}

plu_scalar PLU_NAME(admit_pivot)(plu_scalar pivot, int j, const plu_pivoting *pivoting) {
    plu_pivot_summary *summary = pivoting->summary;
    double size = plu_abs1(pivot);
    plu_note_pivot(summary, isfinite(size) ? size : 0, pivoting->position + j);
    if (!(size < pivoting->rule->tiny)) return pivot;
    ++*(pivoting->ends_root ? &summary->lost : &summary->replaced);
    plu_wide direction = size > 0 && !pivoting->rule->positive ? (plu_wide)pivot / size : 1;
    return (plu_scalar)(direction *
                        (pivoting->ends_root ? pivoting->rule->last_replacement : pivoting->rule->replacement));
}

static void factor_window(const plu_micro *micro, const plu_diagonal *window, const plu_pivoting *pivoting) {
    for (int j = 0; j < window->order; j++) window->pivot_record[j].row = (uint8_t)j;
    for (int j = 0; j < window->order; j++) {
        plu_scalar *column = window->lu + j * window->ld;
        int row = choose_pivot_row(column, j, window->order, pivoting->rule);
        if (row != j) {
            interchange(window, j, row);
            pivoting->summary->interchanged++;
        }
        column[j] = PLU_NAME(admit_pivot)(column[j], j, pivoting);
        if (j + 1 < window->order) micro->eliminate(window->order - j, column + j, window->ld);
    }
}

/* Recursive LU: A11 = L11 U11, L21 = A21 U11^-1, U12 = L11^-1 A12, and then A22 - L21 U12 = L22 U22. */
void PLU_NAME(dense_factor)(const plu_micro *micro, const plu_diagonal *d, plu_pivoting pivoting) {
    if (d->order <= PLU_WINDOW) {
        factor_window(micro, d, &pivoting);
        return;
    }
    plu_halves h = plu_halve(d, PLU_BY_U);
    int half = h.late_at, rest = h.late.order;
    plu_scalar *below = d->lu + half, *right = d->lu + half * d->ld;
    plu_product trailing = {rest, rest, half, below, d->ld, plu_columns(right, d->ld), h.late.lu, d->ld, false};
    PLU_NAME(dense_factor)(micro, &h.early, (plu_pivoting){pivoting.rule, pivoting.summary, pivoting.position, false});
    PLU_NAME(dense_trsm)(micro, &h.early, PLU_BY_U, rest, below, d->ld);
    PLU_NAME(dense_trsm_left)(micro, &h.early, rest, right, d->ld);
    PLU_NAME(dense_product)(micro, &trailing);
    pivoting.position += half;
    PLU_NAME(dense_factor)(micro, &h.late, pivoting);
}
