/* pivot_search.c: a multifrontal factorization along a plan, in which a front hands the rows and columns that it
 * cannot eliminate to its parent. Compiled for the two double-precision types, which serve the single ones too.
 * A front's indices are: what its children delayed, its own pivots, its later rows. All are named by position. */
#include "analyze/pivot_search.h"
#include "analyze/magnitude.h"
#include "analyze/sorted.h"
#include "analyze/threshold_lu.h"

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
    plu_dense_front *fronts; /* those whose parents are still to come */
    int32_t recorded;
    bool rook;
    double most_growth;
    plu_pivot_sequence *sequence;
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

/* Entries in open rows and columns have no say in the pivots, and go to a front past the last. */
static int32_t front_of(const searcher *s, int32_t i, int32_t j) {
    int32_t row = s->plan->row_position[i], col = s->plan->col_position[j];
    return PLU_MAX(row, col) < s->plan->n - s->plan->open ? s->front_at[PLU_MIN(row, col)] : s->plan->tree.front_count;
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

static void free_front(plu_context *context, plu_dense_front *front) {
    plu_free(context, front->rows);
    plu_free(context, front->cols);
    plu_free(context, front->values);
    *front = (plu_dense_front){0};
}

static int32_t delayed_by(const plu_dense_front *front) { return front->candidates - front->eliminated; }

static int32_t index_in(const plu_plan *plan, const plu_front *planned, int32_t position) {
    if (position < planned->first + planned->s) return position - planned->first;
    return planned->s + plu_count_below(plan->tree.rows + planned->rows, planned->u, position);
}

/* Adds a child's contribution block. Its delayed part goes to index `at` and on, and its relative indices count from
 * index `base`. */
static void extend_add(const plu_dense_front *child, const int32_t *relative, int32_t at, int32_t base,
                       const plu_dense_front *front) {
    int32_t skip = child->eliminated, delayed = delayed_by(child), size = child->order - skip;
    memcpy(front->rows + at, child->rows + skip, (size_t)delayed * sizeof *front->rows);
    memcpy(front->cols + at, child->cols + skip, (size_t)delayed * sizeof *front->cols);
    for (int32_t j = 0; j < size; j++) {
        const plu_scalar *from = child->values + (int64_t)(skip + j) * child->order + skip;
        plu_scalar *to = front->values + (int64_t)(j < delayed ? at + j : base + relative[j - delayed]) * front->order;
        for (int32_t i = 0; i < delayed; i++) to[at + i] += from[i];
        for (int32_t i = delayed; i < size; i++) to[base + relative[i - delayed]] += from[i];
    }
}

static plu_status assemble(const searcher *s, int32_t f) {
    const plu_plan *plan = s->plan;
    const plu_front *planned = &plan->tree.fronts[f];
    const int32_t *children = plan->tree.children + planned->child;
    plu_dense_front *front = &s->fronts[f];
    int32_t delayed = 0;
    for (int32_t c = 0; c < planned->children; c++) delayed += delayed_by(&s->fronts[children[c]]);
    front->rook = s->rook;
    front->candidates = delayed + planned->s;
    front->order = front->candidates + planned->u;
    PLU_CHECK(PLU_NEW(s->context, &front->rows, front->candidates));
    PLU_CHECK(PLU_NEW(s->context, &front->cols, front->candidates));
    PLU_CHECK(PLU_NEW_ZERO(s->context, &front->values, (int64_t)front->order * front->order));
    for (int32_t k = 0; k < planned->s; k++) front->rows[delayed + k] = front->cols[delayed + k] = planned->first + k;
    for (const entry *e = s->entries + s->start[f]; e < s->entries + s->start[f + 1]; e++) {
        int64_t row = delayed + index_in(plan, planned, e->row), col = delayed + index_in(plan, planned, e->col);
        front->values[col * front->order + row] = e->value;
    }
    for (int32_t c = 0, at = 0; c < planned->children; c++) {
        plu_dense_front *child = &s->fronts[children[c]];
        extend_add(child, plan->tree.relative + plan->tree.fronts[children[c]].rows, at, delayed, front);
        at += delayed_by(child);
        free_front(s->context, child);
    }
    return PLU_OK;
}

/* The first `stable` pivots are followed by the null ones, which in a root are all the rest. */
static void record_pivots(searcher *s, const plu_dense_front *front, int32_t stable, bool root) {
    plu_pivot_sequence *sequence = s->sequence;
    for (int32_t k = 0; k < (root ? front->candidates : front->eliminated); k++) {
        int32_t col = s->col_at[front->cols[k]];
        sequence->order[s->recorded++] = col;
        sequence->row_of_col[col] = s->row_at[front->rows[k]];
        if (k >= stable && sequence->lost_cols) sequence->lost_cols[sequence->lost] = col;
        sequence->lost += k >= stable;
    }
    if (!root) sequence->delayed += delayed_by(front);
}

/* The scaled entries start at 1 or less. Beyond this size, their rounding leaves too little to refine with. */
static bool has_grown(const plu_dense_front *front, double limit) {
    for (int64_t k = 0; k < (int64_t)front->order * front->order; k++)
        if (!(plu_abs1(front->values[k]) <= limit)) return true;
    return false;
}

static void free_fronts(const searcher *s) {
    for (int32_t f = 0; s->fronts && f < s->plan->tree.front_count; f++) free_front(s->context, &s->fronts[f]);
}

/* Stops and sets *grown if partial pivoting lets the entries grow. */
static plu_status factor_fronts(searcher *s, double tiny, bool *grown) {
    s->sequence->delayed = s->sequence->lost = s->recorded = 0;
    for (int32_t f = 0; f < s->plan->tree.front_count; f++) {
        bool root = s->plan->tree.fronts[f].parent < 0;
        PLU_CHECK(assemble(s, f));
        PLU_NAME(threshold_lu)(s->context, &s->micro, tiny, &s->fronts[f]);
        *grown = !s->rook && has_grown(&s->fronts[f], s->most_growth);
        if (*grown) return PLU_OK;
        int32_t stable = s->fronts[f].eliminated;
        PLU_NAME(retire_null_pivots)(tiny, &s->fronts[f]);
        record_pivots(s, &s->fronts[f], stable, root);
        if (root) free_front(s->context, &s->fronts[f]);
    }
    for (int32_t k = s->recorded; k < s->plan->n; k++) {
        s->sequence->order[k] = s->col_at[k];
        s->sequence->row_of_col[s->col_at[k]] = s->row_at[k];
    }
    return PLU_OK;
}

static plu_status find_pivots(searcher *s, double tiny) {
    bool grown = false;
    PLU_CHECK(factor_fronts(s, tiny, &grown));
    if (!grown) return PLU_OK;
    free_fronts(s);
    s->rook = true;
    return factor_fronts(s, tiny, &grown);
}

plu_status PLU_NAME(pivot_search)(plu_context *context, const plu_scaled *a, const plu_plan *plan, double tiny,
                                  plu_pivot_sequence *sequence) {
    plu_status status = PLU_OK;
    searcher s = {.context = context, .plan = plan, .micro = *plu_best_micro(), .sequence = sequence};
    s.most_growth = pow(plu_epsilon(a->a.type), -0.75);
    PLU_TRY(PLU_NEW(context, &s.micro.packing, (int64_t)context->threads * PLU_PACKING_BYTES));
    PLU_TRY(PLU_NEW(context, &s.row_at, plan->n));
    PLU_TRY(PLU_NEW(context, &s.col_at, plan->n));
    PLU_TRY(PLU_NEW(context, &s.front_at, plan->n));
    PLU_TRY(PLU_NEW_ZERO(context, &s.start, (int64_t)plan->tree.front_count + 1));
    PLU_TRY(PLU_NEW(context, &s.entries, a->a.nnz));
    PLU_TRY(PLU_NEW_ZERO(context, &s.fronts, plan->tree.front_count));
    invert_positions(&s);
    sort_entries(&s, a);
    status = find_pivots(&s, tiny);
done:
    free_fronts(&s);
    plu_free(context, s.micro.packing);
    plu_free(context, s.row_at);
    plu_free(context, s.col_at);
    plu_free(context, s.front_at);
    plu_free(context, s.start);
    plu_free(context, s.entries);
    plu_free(context, s.fronts);
    return status;
}
