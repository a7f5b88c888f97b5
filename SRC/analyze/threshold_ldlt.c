/* threshold_ldlt.c: L D L^* with Duff and Reid's threshold test for pivots of order 1 and 2.
 *
 * A panel is left-looking, as in LAPACK's lasyf, so that a partner may come from anywhere among the candidates: a
 * column is brought up to date only when it is looked at. With W the transpose of D L^*, an entry (i, j) still owes the
 * sum of L(i, p) W(j, p) over the panel's pivots p. */
#include "analyze/dense_front.h"
#include "analyze/pivot_search.h"
#include "base/symmetric_swap.h"

enum { TILE = 128 };

typedef struct {
    const plu_micro *micro;
    plu_dense_front *front;
    double tiny;
    bool hermitian;
    int32_t first; /* the panel's first pivot */
} panel;

static plu_scalar *column(const panel *p, int32_t j) { return p->front->values + (int64_t)j * p->front->order; }
/* The column of W for the pivot at k. Before that is taken, it holds a candidate's column. */
static plu_scalar *w_column(const panel *p, int32_t k) { return column(p, p->front->order + k - p->first); }

static void load_column(const panel *p, int32_t j, plu_scalar *x) {
    const int32_t k = p->front->eliminated, order = p->front->order;
    plu_scalar weights[plu_ldlt_workspace(order)];
    for (int32_t i = k; i < j; i++) x[i] = plu_mirror(p->hermitian, column(p, i)[j]);
    for (int32_t i = j; i < order; i++) x[i] = column(p, j)[i];
    for (int32_t q = p->first; q < k; q++) weights[q - p->first] = w_column(p, q)[j];
    p->micro->subtract_columns(order - k, k - p->first, column(p, p->first) + k, order, weights, x + k);
    if (p->hermitian) x[j] = plu_real_part(x[j]);
}

/* The largest entry of a loaded column in the rows before `end`, but for two. Sets *where unless it is NULL. */
static double largest_but(const panel *p, const plu_scalar *x, int32_t end, int32_t one, int32_t other,
                          int32_t *where) {
    double largest = 0;
    for (int32_t i = p->front->eliminated; i < end; i++) {
        if (!(plu_abs1(x[i]) > largest) || i == one || i == other) continue;
        largest = plu_abs1(x[i]);
        if (where) *where = i;
    }
    return largest;
}

/* Exchanges the unknowns k <= j, in the lower triangle, the panel and the loaded columns. */
static void interchange(const panel *p, int32_t k, int32_t j) {
    plu_dense_front *front = p->front;
    if (k == j) return;
    plu_swap_unknowns(p->hermitian, front->order, front->values, front->order, p->first, k, j);
    for (int32_t q = p->first; q < front->eliminated + 2; q++) plu_swap_scalars(w_column(p, q) + k, w_column(p, q) + j);
    int32_t name = front->cols[j];
    front->rows[j] = front->cols[j] = front->cols[k];
    front->rows[k] = front->cols[k] = name;
}

/* Takes unknown j, whose column has been loaded into x. A null pivot's multipliers are zero. */
static void take_single(const panel *p, int32_t j, const plu_scalar *x) {
    const int32_t k = p->front->eliminated;
    interchange(p, k, j);
    const plu_scalar inverse = plu_abs1(x[k]) > p->tiny ? 1 / x[k] : 0;
    plu_scalar *l = column(p, k), *w = w_column(p, k);
    for (int32_t i = k + 1; i < p->front->order; i++) {
        l[i] = x[i] * inverse;
        w[i] = plu_mirror(p->hermitian, x[i]);
    }
    p->front->eliminated++;
}

/* Takes the unknowns j and r, whose columns have been loaded. A row of L is (x_i, y_i) times the inverse of the block.
 */
static void take_pair(const panel *p, int32_t j, int32_t r) {
    const int32_t k = p->front->eliminated;
    plu_scalar *x = w_column(p, k), *y = w_column(p, k + 1);
    interchange(p, k, j);
    interchange(p, k + 1, r == k ? j : r);
    const plu_scalar inverse = 1 / (x[k] * y[k + 1] - x[k + 1] * y[k]);
    for (int32_t i = k + 2; i < p->front->order; i++) {
        column(p, k)[i] = (x[i] * y[k + 1] - y[i] * x[k + 1]) * inverse;
        column(p, k + 1)[i] = (y[i] * x[k] - x[i] * y[k]) * inverse;
        x[i] = plu_mirror(p->hermitian, x[i]);
        y[i] = plu_mirror(p->hermitian, y[i]);
    }
    p->front->paired[k] = true;
    p->front->eliminated += 2;
}

static bool stands_alone(const panel *p, const plu_scalar *x, int32_t j) {
    double largest = largest_but(p, x, p->front->order, j, j, NULL);
    return largest <= p->tiny || plu_abs1(x[j]) > PLU_MAX(PLU_LDLT_THRESHOLD * largest, p->tiny);
}

/* The multipliers are at most |D^-1| times the largest other entries of the two columns. A block whose diagonal is not
 * clearly the smaller is left out, so that every pair is one that the back ends keep. */
static bool stand_together(const panel *p, const plu_scalar *x, const plu_scalar *y, int32_t j, int32_t r) {
    double a = plu_abs1(x[j]), b = plu_abs1(x[r]), c = plu_abs1(y[r]);
    double in_x = largest_but(p, x, p->front->order, j, r, NULL), in_y = largest_but(p, y, p->front->order, j, r, NULL);
    double allowed = plu_abs1(x[j] * y[r] - x[r] * y[j]) / PLU_LDLT_THRESHOLD;
    return b > p->tiny && a * c < b * b / 4 && c * in_x + b * in_y <= allowed && b * in_x + a * in_y <= allowed;
}

/* Takes candidate j, or its largest partner, or both, or neither. */
static void try_candidate(const panel *p, int32_t j) {
    plu_scalar *x = w_column(p, p->front->eliminated), *y = w_column(p, p->front->eliminated + 1);
    int32_t r = -1;
    load_column(p, j, x);
    if (stands_alone(p, x, j)) {
        take_single(p, j, x);
        return;
    }
    if (!(largest_but(p, x, p->front->candidates, j, j, &r) > p->tiny)) return;
    load_column(p, r, y);
    if (stands_alone(p, y, r))
        take_single(p, r, y);
    else if (stand_together(p, x, y, j, r))
        take_pair(p, j, r);
}

/* Settles what the columns from j on, up to a tile of them, owe the panel. */
static void update_tile(const panel *p, int32_t j) {
    const int32_t order = p->front->order;
    const plu_product update = {.m = order - j,
                                .n = PLU_MIN(TILE, order - j),
                                .k = p->front->eliminated - p->first,
                                .a = column(p, p->first) + j,
                                .lda = order,
                                .b = plu_transposed(plu_columns(w_column(p, p->first) + j, order)),
                                .c = column(p, j) + j,
                                .ldc = order};
    if (update.m > TILE)
        p->micro->packed_product(&update, plu_own_packing(p->micro));
    else
        p->micro->product(&update);
}

static void close_panel(panel *p) {
    const int32_t k = p->front->eliminated, order = p->front->order;
    if (k == p->first) return;
    if (order - k > 2 * TILE) {
#pragma omp taskloop grainsize(1)
        for (int32_t j = k; j < order; j += TILE) update_tile(p, j);
    } else {
        for (int32_t j = k; j < order; j += TILE) update_tile(p, j);
    }
    p->first = k;
}

/* A candidate that fails may pass after later pivots, so they are tried in rounds while any is taken. */
void PLU_NAME(threshold_ldlt)(const plu_micro *micro, double tiny, bool hermitian, plu_dense_front *front) {
    panel p = {micro, front, tiny, hermitian, 0};
    for (int32_t before = -1; before < front->eliminated;) {
        before = front->eliminated;
        for (int32_t j = before; j < front->candidates; j = PLU_MAX(j + 1, front->eliminated)) {
            if (front->eliminated - p.first + 2 > plu_ldlt_workspace(front->candidates)) close_panel(&p);
            try_candidate(&p, j);
        }
    }
    close_panel(&p);
    front->stable = front->eliminated;
}
