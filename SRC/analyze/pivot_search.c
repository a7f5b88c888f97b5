/* pivot_search.c: a multifrontal factorization along a plan, in which a front hands the rows and columns that it
 * cannot eliminate to its parent. Compiled for the two double-precision types, which serve the single ones too.
 * A front's indices are: what its children delayed, its own pivots, its later rows. All are named by position.
 * They keep their sequence in the parent, so a lower triangle is added to a lower triangle. */
#include "analyze/pivot_search.h"
#include "analyze/dense_front.h"
#include "analyze/magnitude.h"
#include "analyze/sorted.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    int32_t row, col;
    plu_scalar value;
} entry;

typedef struct {
    plu_context *context;
    const plu_plan *plan;
    plu_micro micro;
    int32_t *row_at, *col_at, *front_at; /* per position */
    int64_t *start;                      /* per front, its range of the entries */
    entry *entries;
    plu_dense_front *fronts; /* each keeps its values until its parent has them */
    atomic_int *awaited;     /* per front, the children that are not done */
    bool hermitian, rook;
    double tiny, most_growth;
    atomic_bool failed, grown; /* either stops all threads */
} searcher;

static plu_scalar scaled_value(const plu_scaled *a, int32_t i, int64_t p) {
#if PLU_COMPLEX
    plu_scalar value = plu_real_at(&a->a, 2 * p) + plu_real_at(&a->a, 2 * p + 1) * (plu_scalar)I;
#else
    plu_scalar value = plu_real_at(&a->a, p);
#endif
    return value * a->row_scale[i] * a->col_scale[a->a.col[p]];
}

static void invert_positions(const searcher *s) {
    const plu_plan *plan = s->plan;
    for (int32_t k = 0; k < plan->n; k++) s->row_at[plan->row_position[k]] = s->col_at[plan->col_position[k]] = k;
    for (int32_t f = 0; f < plan->tree.front_count; f++)
        for (int32_t k = 0; k < plan->tree.fronts[f].s; k++) s->front_at[plan->tree.fronts[f].first + k] = f;
}

/* Entries in open rows and columns have no say in the pivots, nor has the upper triangle of a symmetric A. They go to
 * a front past the last. */
static int32_t front_of(const searcher *s, int32_t i, int32_t j) {
    int32_t row = s->plan->row_position[i], col = s->plan->col_position[j];
    bool ignored = PLU_MAX(row, col) >= s->plan->n - s->plan->open || (s->plan->layout.symmetric && row < col);
    return ignored ? s->plan->tree.front_count : s->front_at[PLU_MIN(row, col)];
}

static void sort_entries(const searcher *s, const plu_scaled *a) {
    const plu_plan *plan = s->plan;
    const int32_t *col = a->a.col;
    for (int32_t i = 0; i < plan->n; i++)
        for (int64_t p = a->a.start[i]; p < a->a.start[i + 1]; p++) s->start[front_of(s, i, col[p])]++;
    for (int32_t f = 0; f < plan->tree.front_count; f++) s->start[f + 1] += s->start[f];
    for (int32_t i = 0; i < plan->n; i++)
        for (int64_t p = a->a.start[i]; p < a->a.start[i + 1]; p++)
            s->entries[--s->start[front_of(s, i, col[p])]] =
                (entry){plan->row_position[i], plan->col_position[col[p]], scaled_value(a, i, p)};
}

static void free_values(plu_context *context, plu_dense_front *front) {
    plu_free(context, front->values);
    front->values = NULL;
}

static void free_fronts(const searcher *s) {
    for (int32_t f = 0; s->fronts && f < s->plan->tree.front_count; f++) {
        plu_free(s->context, s->fronts[f].rows);
        plu_free(s->context, s->fronts[f].values);
        s->fronts[f] = (plu_dense_front){0};
    }
}

static int32_t delayed_by(const plu_dense_front *front) { return front->candidates - front->eliminated; }

static int32_t index_in(const plu_plan *plan, const plu_front *planned, int32_t position) {
    if (position < planned->first + planned->s) return position - planned->first;
    return planned->s + plu_count_below(plan->tree.rows + planned->rows, planned->u, position);
}

/* Adds a child's contribution block. Its delayed part goes to index `at` and on, and its relative indices count from
 * index `base`. */
static void extend_add(const plu_dense_front *child, const int32_t *relative, int32_t at, int32_t base, bool lower,
                       const plu_dense_front *front) {
    int32_t skip = child->eliminated, delayed = delayed_by(child), size = child->order - skip;
    memcpy(front->rows + at, child->rows + skip, (size_t)delayed * sizeof *front->rows);
    memcpy(front->cols + at, child->cols + skip, (size_t)delayed * sizeof *front->cols);
    for (int32_t j = 0; j < size; j++) {
        const plu_scalar *from = child->values + (int64_t)(skip + j) * child->order + skip;
        plu_scalar *to = front->values + (int64_t)(j < delayed ? at + j : base + relative[j - delayed]) * front->order;
        int32_t top = lower ? j : 0;
        for (int32_t i = top; i < delayed; i++) to[at + i] += from[i];
        for (int32_t i = PLU_MAX(top, delayed); i < size; i++) to[base + relative[i - delayed]] += from[i];
    }
}

/* The lists are one block. */
static plu_status allocate_front(const searcher *s, plu_dense_front *front) {
    int64_t columns = front->order + (s->plan->layout.symmetric ? plu_ldlt_workspace(front->candidates) : 0);
    front->rows = plu_allocate(s->context, front->candidates, 2 * sizeof(int32_t) + sizeof(bool), true);
    if (!front->rows) return PLU_ERR_NOMEM;
    front->cols = front->rows + front->candidates;
    front->paired = (bool *)(front->cols + front->candidates);
    return PLU_NEW_ZERO(s->context, &front->values, front->order * columns);
}

static plu_status assemble(const searcher *s, int32_t f) {
    const plu_plan *plan = s->plan;
    const plu_front *planned = &plan->tree.fronts[f];
    const int32_t *children = plan->tree.children + planned->child;
    plu_dense_front *front = &s->fronts[f];
    int32_t delayed = 0;
    for (int32_t c = 0; c < planned->children; c++) delayed += delayed_by(&s->fronts[children[c]]);
    front->candidates = delayed + planned->s;
    front->order = front->candidates + planned->u;
    PLU_CHECK(allocate_front(s, front));
    for (int32_t k = 0; k < planned->s; k++) front->rows[delayed + k] = front->cols[delayed + k] = planned->first + k;
    for (const entry *e = s->entries + s->start[f]; e < s->entries + s->start[f + 1]; e++) {
        int64_t row = delayed + index_in(plan, planned, e->row), col = delayed + index_in(plan, planned, e->col);
        front->values[col * front->order + row] = e->value;
    }
    for (int32_t c = 0, at = 0; c < planned->children; c++) {
        plu_dense_front *child = &s->fronts[children[c]];
        extend_add(child, plan->tree.relative + plan->tree.fronts[children[c]].rows, at, delayed,
                   plan->layout.symmetric, front);
        at += delayed_by(child);
        free_values(s->context, child);
    }
    return PLU_OK;
}

/* The scaled entries start at 1 or less. Beyond this size, their rounding leaves too little to refine with. */
static bool has_grown(const plu_dense_front *front, double limit) {
    for (int64_t k = 0; k < (int64_t)front->order * front->order; k++)
        if (!(plu_abs1(front->values[k]) <= limit)) return true;
    return false;
}

static void factor_front(searcher *s, int32_t f) {
    plu_dense_front *front = &s->fronts[f];
    if (assemble(s, f) != PLU_OK) {
        s->failed = true;
    } else if (s->plan->layout.symmetric) {
        PLU_NAME(threshold_ldlt)(&s->micro, s->tiny, s->hermitian, front);
    } else {
        PLU_NAME(threshold_lu)(&s->micro, s->tiny, s->rook, front);
        if (!s->rook && has_grown(front, s->most_growth)) s->grown = true;
    }
    if (s->plan->tree.fronts[f].parent < 0) free_values(s->context, front);
}

/* The thread that finishes a front's last child goes on with the front. */
static void climb_from(searcher *s, int32_t f) {
    while (!s->failed && !s->grown) {
        factor_front(s, f);
        f = s->plan->tree.fronts[f].parent;
        if (f < 0 || --s->awaited[f] > 0) return;
    }
}

/* Threads take runs of leaves, and once those are gone, the tasks of the large fronts. */
static void factor_fronts(searcher *s) {
    const plu_assembly_tree *tree = &s->plan->tree;
    for (int32_t f = 0; f < tree->front_count; f++) s->awaited[f] = tree->fronts[f].children;
#pragma omp parallel for schedule(dynamic, tree->front_count / (64 * s->context->threads) + 1)                         \
    num_threads(plu_threads_for(s->context, s->plan->layout.size))
    for (int32_t f = 0; f < tree->front_count; f++)
        if (tree->fronts[f].children == 0) climb_from(s, f);
}

/* What a root has left over counts as null pivots. */
static void record_pivots(const searcher *s, plu_pivot_sequence *sequence) {
    const plu_plan *plan = s->plan;
    int32_t count = 0;
    sequence->delayed = sequence->lost = 0;
    for (int32_t f = 0; f < plan->tree.front_count; f++) {
        const plu_dense_front *front = &s->fronts[f];
        int32_t taken = plan->tree.fronts[f].parent < 0 ? front->candidates : front->eliminated;
        for (int32_t k = 0; k < taken; k++) {
            int32_t col = s->col_at[front->cols[k]];
            sequence->order[count++] = col;
            sequence->row_of_col[col] = s->row_at[front->rows[k]];
            if (plan->layout.symmetric) sequence->paired[col] = front->paired[k];
            if (k >= front->stable && sequence->lost_cols) sequence->lost_cols[sequence->lost] = col;
            sequence->lost += k >= front->stable;
        }
        sequence->delayed += front->candidates - taken;
    }
    for (int32_t k = count; k < plan->n; k++) {
        sequence->order[k] = s->col_at[k];
        sequence->row_of_col[s->col_at[k]] = s->row_at[k];
        if (plan->layout.symmetric) sequence->paired[s->col_at[k]] = false;
    }
}

static plu_status find_pivots(searcher *s, plu_pivot_sequence *sequence) {
    factor_fronts(s);
    if (s->grown && !s->failed) {
        free_fronts(s);
        s->grown = false;
        s->rook = true;
        factor_fronts(s);
    }
    if (s->failed) return PLU_ERR_NOMEM;
    record_pivots(s, sequence);
    return PLU_OK;
}

plu_status PLU_NAME(pivot_search)(plu_context *context, const plu_scaled *a, const plu_plan *plan, bool hermitian,
                                  double tiny, plu_pivot_sequence *sequence) {
    plu_status status = PLU_OK;
    searcher s = {.context = context, .plan = plan, .micro = *plu_best_micro(), .hermitian = hermitian, .tiny = tiny};
    s.most_growth = pow(plu_epsilon(a->a.type), -0.75);
    PLU_TRY(PLU_NEW(context, &s.micro.packing, (int64_t)context->threads * PLU_PACKING_BYTES));
    PLU_TRY(PLU_NEW(context, &s.row_at, plan->n));
    PLU_TRY(PLU_NEW(context, &s.col_at, plan->n));
    PLU_TRY(PLU_NEW(context, &s.front_at, plan->n));
    PLU_TRY(PLU_NEW_ZERO(context, &s.start, (int64_t)plan->tree.front_count + 1));
    PLU_TRY(PLU_NEW(context, &s.entries, a->a.nnz));
    PLU_TRY(PLU_NEW_ZERO(context, &s.fronts, plan->tree.front_count));
    PLU_TRY(PLU_NEW(context, &s.awaited, plan->tree.front_count));
    invert_positions(&s);
    sort_entries(&s, a);
    status = find_pivots(&s, sequence);
done:
    free_fronts(&s);
    plu_free(context, s.micro.packing);
    plu_free(context, s.row_at);
    plu_free(context, s.col_at);
    plu_free(context, s.front_at);
    plu_free(context, s.start);
    plu_free(context, s.entries);
    plu_free(context, s.fronts);
    plu_free(context, s.awaited);
    return status;
}
