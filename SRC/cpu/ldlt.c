/* ldlt.c: see ldlt.h. */
#include "cpu/ldlt.h"
#include "base/symmetric_pivot.h"
#include "base/symmetric_swap.h"

enum { WHOLE_SQUARE = 24 }; /* a triangle of this order is not worth telling from its square */

static plu_scalar *entry(const plu_diagonal *d, int i, int j) { return d->lu + i + j * d->ld; }

/* A matrix of order 2. */
typedef struct {
    plu_scalar at[2][2];
} pair;

static pair pair_at(bool hermitian, const plu_diagonal *d, int k) {
    plu_scalar upper = *entry(d, k, k + 1);
    return (pair){{{*entry(d, k, k), upper}, {plu_mirror(hermitian, upper), *entry(d, k + 1, k + 1)}}};
}

static plu_scalar determinant(pair b) { return b.at[0][0] * b.at[1][1] - b.at[0][1] * b.at[1][0]; }

static pair inverse_of(pair b) {
    plu_scalar scale = 1 / determinant(b);
    return (pair){{{b.at[1][1] * scale, -b.at[0][1] * scale}, {-b.at[1][0] * scale, b.at[0][0] * scale}}};
}

/* Each of m rows of Y becomes D, or its inverse, times that of X. The mirroring comes first, or with the inverse last.
 */
static inline void apply_d(bool hermitian, bool inverse, const plu_diagonal *d, int m, const plu_scalar *x, int64_t ldx,
                           plu_scalar *y, int64_t ldy) {
    const bool before = hermitian && !inverse, after = hermitian && inverse;
    for (int k = 0; k < d->order; k++) {
        const plu_scalar *from = x + k * ldx;
        plu_scalar *to = y + k * ldy;
        if (d->pivot_record[k].pair == PLU_SINGLE) {
            const plu_scalar factor = inverse ? 1 / *entry(d, k, k) : *entry(d, k, k);
#pragma omp simd
            for (int i = 0; i < m; i++) to[i] = plu_mirror(after, factor * plu_mirror(before, from[i]));
        } else if (d->pivot_record[k].pair == PLU_FIRST_OF_PAIR) {
            const pair b = inverse ? inverse_of(pair_at(hermitian, d, k)) : pair_at(hermitian, d, k);
#pragma omp simd
            for (int i = 0; i < m; i++) {
                plu_scalar first = plu_mirror(before, from[i]), second = plu_mirror(before, from[i + ldx]);
                to[i] = plu_mirror(after, b.at[0][0] * first + b.at[0][1] * second);
                to[i + ldy] = plu_mirror(after, b.at[1][0] * first + b.at[1][1] * second);
            }
        }
    }
}

void PLU_NAME(ldlt_divide)(bool hermitian, const plu_diagonal *d, int m, plu_scalar *x, int64_t ldx) {
    apply_d(hermitian, true, d, m, x, ldx, x, ldx);
}

/* U12 = L11^-1 F12, and the transpose of F12 is the mirrored F21. */
void PLU_NAME(ldlt_trsm)(const plu_ldlt *f, const plu_diagonal *d, int m, plu_scalar *x, int64_t ldx) {
    for (int k = 0; PLU_COMPLEX && f->hermitian && k < d->order; k++)
        for (int i = 0; i < m; i++) x[i + k * ldx] = plu_mirror(true, x[i + k * ldx]);
    PLU_NAME(dense_trsm)(f->micro, d, PLU_BY_L_TRANSPOSED, m, x, ldx);
}

/* A lower trapezoid is a triangle, the rectangle under that, and a smaller trapezoid. */
static void lower_product(const plu_micro *micro, const plu_product *p) {
    if (p->n <= WHOLE_SQUARE) {
        PLU_NAME(dense_product)(micro, p);
        return;
    }
    int half = p->m > p->n ? p->n : (int)plu_round_up(p->n / 2, 8);
    plu_product top = *p, below = *p;
    top.m = top.n = below.n = half;
    below.m -= half;
    below.a += half;
    below.c += half;
    plu_product rest = below;
    rest.n = p->n - half;
    lower_product(micro, &top);
    PLU_NAME(dense_product)(micro, &below);
    if (rest.n == 0) return;
    rest.b = plu_view_from(p->b, 0, half);
    rest.c += half * p->ldc;
    lower_product(micro, &rest);
}

void PLU_NAME(ldlt_update)(const plu_ldlt *f, const plu_diagonal *d, const plu_product *p, bool lower) {
    int64_t ld = plu_round_up(p->n, 8) | 8; /* an odd number of cache lines */
    plu_product by_u = *p;
    apply_d(f->hermitian, false, d, p->n, p->b.at, p->b.down, f->workspace, ld);
    by_u.b = plu_transposed(plu_columns(f->workspace, ld));
    (lower ? lower_product : PLU_NAME(dense_product))(f->micro, &by_u);
}

/* A window on its way. From the pivot at hand on, only its lower triangle is kept. */
typedef struct {
    const plu_ldlt *f;
    const plu_diagonal *d;
    const plu_pivoting *pivoting;
} window;

static double size_at(const window *w, int i, int j) { return plu_abs1(*entry(w->d, PLU_MAX(i, j), PLU_MIN(i, j))); }

/* The first row from k on that has the largest entry of column j, the diagonal aside. */
static int largest_row(const window *w, int k, int j) {
    int best = j == k ? k + 1 : k;
    for (int i = best + 1; i < w->d->order; i++)
        if (i != j && size_at(w, i, j) > size_at(w, best, j)) best = i;
    return best;
}

static void mirror_column(const window *w, int j) {
    for (int i = j + 1; i < w->d->order; i++) *entry(w->d, j, i) = plu_mirror(w->f->hermitian, *entry(w->d, i, j));
}

/* Exchanges the unknowns a <= b. */
static void interchange(const window *w, int a, int b) {
    if (a == b) return;
    plu_pivot *record = w->d->pivot_record;
    plu_swap_unknowns(w->f->hermitian, w->d->order, w->d->lu, w->d->ld, 0, a, b);
    uint8_t row = record[a].row;
    record[a].row = record[b].row;
    record[b].row = row;
    w->pivoting->summary->interchanged++;
}

static bool keeps_planned_pair(const window *w, int k) {
    const plu_pivot *record = w->d->pivot_record;
    if (!record[k].planned || record[k].row != k || record[k + 1].row != k + 1) return false;
    return plu_keeps_pair(w->pivoting->rule, size_at(w, k, k), size_at(w, k + 1, k), size_at(w, k + 1, k + 1),
                          size_at(w, largest_row(w, k, k), k));
}

static bool pivot_stands(const window *w, int k) {
    const plu_scalar *column = entry(w->d, 0, k);
    for (int i = k + 1; i < w->d->order; i++)
        if (!plu_lets_pivot_stand(w->pivoting->rule, plu_abs1(column[k]), plu_abs1(column[i]), size_at(w, i, i)))
            return false;
    return true;
}

/* Brings the k-th pivot into place, and says whether it is a pair. */
static bool choose_pivot(const window *w, int k) {
    if (k + 1 == w->d->order) return false;
    if (keeps_planned_pair(w, k)) return true;
    if (pivot_stands(w, k)) return false;
    int r = largest_row(w, k, k);
    plu_pivot_choice choice =
        plu_bunch_kaufman(size_at(w, k, k), size_at(w, r, k), size_at(w, r, r), size_at(w, largest_row(w, k, r), r));
    if (choice != PLU_TAKE_OWN) interchange(w, choice == PLU_TAKE_BOTH ? k + 1 : k, r);
    return choice == PLU_TAKE_BOTH;
}

static void make_real(const window *w, int k) {
    if (w->f->hermitian) *entry(w->d, k, k) = (plu_real)plu_real_part(*entry(w->d, k, k));
}

/* With its row filled in, a pivot of order 1 is a step of an LU. */
static void eliminate_single(const window *w, int k) {
    plu_scalar *pivot = entry(w->d, k, k);
    make_real(w, k);
    *pivot = PLU_NAME(admit_pivot)(*pivot, k, w->pivoting);
    w->d->pivot_record[k].pair = PLU_SINGLE;
    plu_note_negative(w->pivoting->summary, w->f->hermitian && plu_real_part(*pivot) < 0, w->pivoting->position + k);
    mirror_column(w, k);
    if (k + 1 < w->d->order) w->f->micro->eliminate(w->d->order - k, pivot, w->d->ld);
}

/* A pair's size is about that of its smaller singular value. */
static void record_pair(const window *w, int k) {
    plu_pivot_summary *summary = w->pivoting->summary;
    double largest = fmax(size_at(w, k + 1, k), fmax(size_at(w, k, k), size_at(w, k + 1, k + 1)));
    double size = plu_abs1(determinant(pair_at(w->f->hermitian, w->d, k))) / largest;
    plu_note_pivot(summary, isfinite(size) ? size : 0, w->pivoting->position + k);
    plu_note_negative(summary, w->f->hermitian, w->pivoting->position + k);
    summary->pairs++;
    w->d->pivot_record[k].pair = PLU_FIRST_OF_PAIR;
    w->d->pivot_record[k + 1].pair = PLU_SECOND_OF_PAIR;
}

/* The pair's rows of U are its mirrored columns, and its columns of L are those times D^-1 from the right. */
static void eliminate_pair(const window *w, int k) {
    const plu_diagonal *d = w->d;
    int rest = d->order - k - 2;
    for (int j = k; j < k + 2; j++) {
        make_real(w, j);
        mirror_column(w, j);
    }
    record_pair(w, k);
    *entry(d, k + 1, k) = 0;
    const pair inverse = inverse_of(pair_at(w->f->hermitian, d, k));
    for (int i = k + 2; i < d->order; i++) {
        plu_scalar first = *entry(d, i, k), second = *entry(d, i, k + 1);
        for (int j = 0; j < 2; j++) *entry(d, i, k + j) = first * inverse.at[0][j] + second * inverse.at[1][j];
    }
    if (rest == 0) return;
    w->f->micro->product(&(plu_product){rest, rest, 2, entry(d, k + 2, k), d->ld,
                                        plu_columns(entry(d, k, k + 2), d->ld), entry(d, k + 2, k + 2), d->ld, false});
}

static void factor_window(const window *w) {
    for (int k = 0; k < w->d->order; k++) w->d->pivot_record[k].row = (uint8_t)k;
    for (int k = 0; k < w->d->order; k++) {
        if (choose_pivot(w, k))
            eliminate_pair(w, k++);
        else
            eliminate_single(w, k);
    }
}

/* F11 = L11 D1 L11^*, L21 = F21 L11^-* D1^-1, and then F22 - L21 D1 L21^* = L22 D2 L22^*. */
void PLU_NAME(ldlt_factor)(const plu_ldlt *f, const plu_diagonal *d, plu_pivoting pivoting) {
    if (d->order <= PLU_WINDOW) {
        factor_window(&(window){f, d, &pivoting});
        return;
    }
    plu_halves h = plu_halve(d, PLU_BY_U);
    int half = h.late_at, rest = h.late.order;
    plu_scalar *below = d->lu + half;
    plu_product trailing = {rest,      rest,  half, below, d->ld, plu_transposed(plu_columns(below, d->ld)),
                            h.late.lu, d->ld, false};
    PLU_NAME(ldlt_factor)(f, &h.early, (plu_pivoting){pivoting.rule, pivoting.summary, pivoting.position, false});
    PLU_NAME(ldlt_trsm)(f, &h.early, rest, below, d->ld);
    PLU_NAME(ldlt_divide)(f->hermitian, &h.early, rest, below, d->ld);
    PLU_NAME(ldlt_update)(f, &h.early, &trailing, true);
    pivoting.position += half;
    PLU_NAME(ldlt_factor)(f, &h.late, pivoting);
}
