/* ldlt_front.c: the L D L^* of one front. Its tiles are the steps in which the panel and the contribution block are
 * stored. The pivots' own rows are right-looking, and the strips of later rows left-looking. */
#include "base/symmetric_swap.h"
#include "cpu/front.h"
#include "cpu/ldlt.h"

#include <string.h>

_Static_assert((int)PLU_CPU_TILE == (int)PLU_PANEL_STEP, "a tile lies within one step");

enum { NARROW_ROWS = 16 };

static plu_scalar *entry(const plu_front_work *w, int i, int j) {
    return w->cpu->factors.panels + plu_panel_column(&w->cpu->plan->layout, w->at, j) + i;
}
static int64_t ld_at(const plu_front_work *w, int j) { return plu_stairs_ld((int32_t)w->at->ld, PLU_PANEL_STEP, j); }
static plu_scalar *strip(const plu_front_work *w, int row) { return entry(w, w->at->below + row, 0); }

/* Only inside a task, which keeps its thread. */
static plu_ldlt own_steps(const plu_front_work *w) {
    const plu_cpu *cpu = w->cpu;
    return (plu_ldlt){&cpu->micro, cpu->factors.rule.hermitian,
                      cpu->ldlt_workspace + omp_get_thread_num() * cpu->ldlt_scalars};
}

static void factor_tile(const plu_front_work *w, int k) {
    const plu_ldlt f = own_steps(w);
    plu_diagonal d = plu_diagonal_tile(w, k);
    if (plu_work_on(w, d.order, d.order, d.order / 3.0)) PLU_NAME(ldlt_factor)(&f, &d, plu_tile_pivoting(w, k));
}

/* Makes L of m rows of the panel, under the k-th diagonal tile. */
static void solve_tile(const plu_front_work *w, int row, int m, int k) {
    const plu_ldlt f = own_steps(w);
    plu_diagonal d = plu_diagonal_tile(w, k);
    if (!plu_work_on(w, m, d.order, d.order)) return;
    PLU_NAME(ldlt_trsm)(&f, &d, m, entry(w, row, k), d.ld);
    PLU_NAME(ldlt_divide)(f.hermitian, &d, m, entry(w, row, k), d.ld);
}

/* Takes from the C of a product what it owes the pivots of the k-th tile. Its first row and column are these rows of
 * the panel. */
static void update(const plu_front_work *w, plu_product p, int row, int column, int k) {
    const plu_ldlt f = own_steps(w);
    plu_diagonal d = plu_diagonal_tile(w, k);
    p.k = d.order;
    p.a = entry(w, row, k);
    p.lda = d.ld;
    p.b = plu_transposed(plu_columns(entry(w, column, k), d.ld));
    if (plu_work_on(w, 2 * p.m - (row == column ? p.n : 0), p.n, p.k)) PLU_NAME(ldlt_update)(&f, &d, &p, row == column);
}

static void update_tile(const plu_front_work *w, int row, int m, int j, int k) {
    update(w, (plu_product){.m = m, .n = plu_tile_side(w, j), .c = entry(w, row, j), .ldc = ld_at(w, j)}, row, j, k);
}

static plu_index_range strip_from(const plu_front *front, int row) {
    return (plu_index_range){row, PLU_MIN(row + plu_tallest_strip(front), front->u)};
}

static void solve_strip(const plu_front_work *w, plu_index_range rows, int k) {
    for (int earlier = 0; earlier < k; earlier += PLU_CPU_TILE)
        update_tile(w, w->at->below + rows.begin, rows.end - rows.begin, k, earlier);
    solve_tile(w, w->at->below + rows.begin, rows.end - rows.begin, k);
}

/* The products come first and the children after them, so that the tile need not be cleared. */
static void form_contribution(const plu_front_work *w, plu_index_range rows, int column) {
    const plu_front *front = w->front;
    const plu_index_range columns = {column, PLU_MIN(column + PLU_CPU_TILE, front->u)};
    const int32_t ld = (int32_t)plu_contribution_ld(front), step = plu_contribution_step(w->cpu->plan, front);
    rows.begin = PLU_MAX(rows.begin, column);
    plu_product p = {.m = rows.end - rows.begin,
                     .n = columns.end - column,
                     .c = plu_contribution_of(w->cpu, front, w->scratch) + plu_stairs_column(ld, step, column) +
                          rows.begin,
                     .ldc = plu_stairs_ld(ld, step, column)};
    for (int k = 0; k < front->s; k += PLU_CPU_TILE) {
        p.fresh = k == 0;
        update(w, p, w->at->below + rows.begin, w->at->below + column, k);
    }
    if (plu_work_on(w, 0, 0, 0)) PLU_NAME(cpu_assemble_contribution)(w->cpu, front, w->scratch, rows, columns);
}

/* U12 is made as by ldlt_trsm. */
static inline __attribute__((always_inline)) void factor_narrow_front(const plu_front_work *w, int s) {
    const plu_ldlt f = {&w->cpu->micro, w->cpu->factors.rule.hermitian, NULL};
    const int u = w->front->u;
    const plu_diagonal d = {s, w->cpu->factors.panels + w->at->lower, s + u,
                            w->cpu->factors.pivot_record + w->front->first};
    plu_scalar upper[PLU_NARROW_PIVOTS][NARROW_ROWS], *lower = d.lu + s,
                                                      *column = plu_contribution_of(w->cpu, w->front, w->scratch);
    PLU_NAME(ldlt_factor)(&f, &d, w->pivoting);
    for (int i = 0; i < u; i++) {
#pragma GCC unroll 3
        for (int k = 0; k < s; k++) {
            upper[k][i] = plu_mirror(f.hermitian, lower[i + d.pivot_record[k].row * d.ld]);
            for (int earlier = 0; earlier < k; earlier++) upper[k][i] -= d.lu[k + earlier * d.ld] * upper[earlier][i];
        }
#pragma GCC unroll 3
        for (int k = 0; k < s; k++) lower[i + k * d.ld] = upper[k][i];
    }
    PLU_NAME(ldlt_divide)(f.hermitian, &d, u, lower, d.ld);
    for (int j = 0; j < u; j++, column += u) {
#pragma omp simd
        for (int i = 0; i < u; i++) {
            plu_scalar sum = -lower[i] * upper[0][j];
#pragma GCC unroll 3
            for (int k = 1; k < s; k++) sum -= lower[i + k * d.ld] * upper[k][j];
            column[i] = sum;
        }
    }
    const plu_index_range later = {0, u};
    if (w->front->children > 0 && u > 0)
        PLU_NAME(cpu_assemble_contribution)(w->cpu, w->front, w->scratch, later, later);
}

static void factor_small_front(const plu_front_work *w) {
    const plu_index_range later = {0, w->front->u};
    factor_tile(w, 0);
    if (w->front->u == 0) return;
    solve_strip(w, later, 0);
    form_contribution(w, later, 0);
}

static void spawn_step(const plu_front_work *w, int k) {
    const int s = w->front->s;
#pragma omp task depend(inout : *entry(w, k, k))
    factor_tile(w, k);
    for (int i = k + PLU_CPU_TILE; i < s; i += PLU_CPU_TILE) {
#pragma omp task depend(in : *entry(w, k, k)) depend(inout : *entry(w, i, k))
        solve_tile(w, i, plu_tile_side(w, i), k);
    }
    for (int j = k + PLU_CPU_TILE; j < s; j += PLU_CPU_TILE) {
        for (int i = j; i < s; i += PLU_CPU_TILE) {
#pragma omp task depend(in : *entry(w, i, k), *entry(w, j, k)) depend(inout : *entry(w, i, j))
            update_tile(w, i, plu_tile_side(w, i), j, k);
        }
    }
    for (int row = 0; row < w->front->u; row += plu_tallest_strip(w->front)) {
#pragma omp task depend(in : *entry(w, k, k)) depend(inout : *strip(w, row))
        solve_strip(w, strip_from(w->front, row), k);
    }
}

static void factor_large_front(const plu_front_work *w) {
    const plu_front *front = w->front;
    const int height = plu_tallest_strip(front);
    for (int k = 0; k < front->s; k += PLU_CPU_TILE) spawn_step(w, k);
    for (int column = 0; column < front->u; column += PLU_CPU_TILE) {
        for (int top = column - column % height, row = top; row < front->u; row += height) {
#pragma omp task depend(in : *strip(w, row), *strip(w, top))
            form_contribution(w, strip_from(front, row), column);
        }
    }
#pragma omp taskwait
}

/* A root's contribution block is handed out as a square, which must not hold just anything. */
void PLU_NAME(cpu_ldlt_front)(const plu_front_work *w) {
    const plu_front *front = w->front;
    if (front->parent < 0 && front->u > 0)
        memset(plu_contribution_of(w->cpu, front, w->scratch), 0,
               (size_t)(plu_contribution_ld(front) * front->u) * sizeof(plu_scalar));
    if (front->s > PLU_NARROW_PIVOTS || front->u > NARROW_ROWS)
        (plu_is_small_front(front) ? factor_small_front : factor_large_front)(w);
    else if (front->s == 1)
        factor_narrow_front(w, 1);
    else if (front->s == 2)
        factor_narrow_front(w, 2);
    else
        factor_narrow_front(w, 3);
}
