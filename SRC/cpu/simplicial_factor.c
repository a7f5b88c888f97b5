/* simplicial_factor.c: Gilbert and Peierls's LU, by rows. Row k of A is l U + pivot u, for the rows of U before it, so
 * l comes from a sparse triangular solve, whose pattern is what a search through U reaches from the row's entries. */
#include "base/scalar.h"
#include "cpu/simplicial.h"

/* A pivot that was found is kept until it falls this far below the threshold. */
static const double TOLERATED = 2;

/* The positions still change during a search, so meanwhile the factors' indices are the columns of A. */
typedef struct {
    plu_simplicial *f;
    const plu_scaled *a;
    int32_t k, block_start;
    int32_t *seen; /* per column, the last position that reached it, from 1 */
    int32_t
        *reached; /* from its start, columns that are not eliminated yet; up to its end, the others in their order */
    int32_t candidates, top;
    int32_t *path;   /* of the depth-first search: columns */
    int64_t *next;   /* and the entry of each one's row of U that is to be followed */
    int64_t *pruned; /* per position, the end of the entries of U that the search needs; 0 if it needs all */
} searcher;

static inline plu_scalar scaled_entry(const plu_scaled *a, int32_t i, int64_t p) {
    return (plu_scalar)(((const plu_scalar *)a->a.values)[p] * a->row_scale[i] * a->col_scale[a->a.col[p]]);
}

/* Notes a column, and says whether it has a row of U to be followed. */
static inline bool visit(searcher *s, int32_t j) {
    if (s->seen[j] == s->k + 1) return false;
    s->seen[j] = s->k + 1;
    const int32_t position = s->f->col_position[j];
    if (position >= s->k) s->reached[s->candidates++] = j;
    if (position < s->block_start) s->reached[--s->top] = j;
    return position < s->k && position >= s->block_start;
}

/* A column is listed before all that it leads to. */
static void reach_from(searcher *s, int32_t root) {
    const plu_simplicial *f = s->f;
    s->path[0] = root;
    s->next[0] = f->diagonal[f->col_position[root]] + 1;
    for (int32_t depth = 0; depth >= 0;) {
        const int32_t position = f->col_position[s->path[depth]];
        const int64_t end = s->pruned[position] ? s->pruned[position] : f->start[position + 1];
        int64_t p = s->next[depth];
        while (p < end && !visit(s, f->index[p])) p++;
        if (p == end) {
            s->reached[--s->top] = s->path[depth--];
            continue;
        }
        s->next[depth++] = p + 1;
        s->path[depth] = f->index[p];
        s->next[depth] = f->diagonal[f->col_position[f->index[p]]] + 1;
    }
}

/* Scatters the row into the work vector, and finds its pattern. */
static void load_row(searcher *s) {
    const plu_csr *a = &s->a->a;
    const int32_t i = s->f->row_at[s->k];
    plu_scalar *x = s->f->work;
    s->candidates = 0;
    s->top = a->rows;
    for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
        x[a->col[p]] = scaled_entry(s->a, i, p);
        if (visit(s, a->col[p])) reach_from(s, a->col[p]);
    }
}

/* x -= l times the row of U at this position. */
static inline void subtract_row(const plu_simplicial *f, int32_t position, plu_scalar l, plu_scalar *restrict x) {
    const plu_scalar *restrict values = f->values;
    const int32_t *index = f->index;
    for (int64_t p = f->diagonal[position] + 1, end = f->start[position + 1]; p < end; p++)
        x[index[p]] -= l * values[p];
}

/* Moves an entry from the work vector to the factors. */
static inline plu_scalar store(const plu_simplicial *f, int64_t p, int32_t j, plu_scalar factor) {
    plu_scalar *x = f->work, entry = x[j] * factor;
    x[j] = 0;
    ((plu_scalar *)f->values)[p] = entry;
    return entry;
}

static void eliminate_left(const searcher *s) {
    plu_simplicial *f = s->f;
    int64_t p = f->start[s->k];
    for (int32_t t = s->top; t < f->n; t++, p++) {
        const int32_t j = f->index[p] = s->reached[t], position = f->col_position[j];
        const plu_scalar l = store(f, p, j, 1);
        if (position < s->block_start) continue;
        subtract_row(f, position, l, f->work);
        f->flops += 2 * (double)(f->start[position + 1] - f->diagonal[position] - 1);
    }
    f->diagonal[s->k] = p;
}

/* Returns the pivot's column, or -1. */
static int32_t choose_column(const searcher *s, double threshold, double tiny) {
    const plu_scalar *x = s->f->work;
    const int32_t own = s->f->col_at[s->k];
    int32_t best = -1;
    double largest = tiny;
    for (int32_t t = 0; t < s->candidates; t++) {
        const double size = plu_abs1(x[s->reached[t]]);
        if (!isfinite(size)) return -1;
        if (size <= largest) continue;
        largest = size;
        best = s->reached[t];
    }
    return plu_abs1(x[own]) > PLU_MAX(tiny, threshold * largest) ? own : best;
}

/* The row whose diagonal column is taken gets this row's. */
static void store_pivot_row(const searcher *s, int32_t column, plu_pivot_summary *summary) {
    plu_simplicial *f = s->f;
    const int32_t own = f->col_at[s->k];
    summary->interchanged += column != own;
    f->col_at[f->col_position[own] = f->col_position[column]] = own;
    f->col_at[f->col_position[column] = s->k] = column;
    int64_t p = f->diagonal[s->k];
    f->index[p] = column;
    const plu_scalar pivot = store(f, p++, column, 1), inverse = 1 / pivot;
    plu_note_pivot(summary, plu_abs1(pivot), s->k);
    for (int32_t t = 0; t < s->candidates; t++) {
        if (s->reached[t] == column) continue;
        f->index[p] = s->reached[t];
        const double size = plu_abs1(store(f, p++, s->reached[t], inverse));
        summary->largest_multiplier = PLU_MAX(summary->largest_multiplier, size);
    }
    f->start[s->k + 1] = p;
    f->flops += s->candidates - 1;
}

/* Eisenstat and Liu: if row j of U has been subtracted from row k and has k's column, a search that follows it will
 * find its later columns by way of row k. They go behind the others. */
static void prune_row(const searcher *s, int32_t position) {
    const plu_simplicial *f = s->f;
    plu_scalar *values = f->values;
    int64_t low = f->diagonal[position] + 1, high = f->start[position + 1], p = low;
    while (p < high && f->index[p] != f->col_at[s->k]) p++;
    if (p == high) return;
    while (low < high) {
        const int32_t j = f->index[low];
        if (f->col_position[j] <= s->k) {
            low++;
            continue;
        }
        const plu_scalar value = values[low];
        f->index[low] = f->index[--high];
        values[low] = values[high];
        f->index[high] = j;
        values[high] = value;
    }
    s->pruned[position] = high;
}

/* A block of one row is not computed with, so its pivot is exact however small it is. */
static double tiny_in(const plu_simplicial *f, int32_t block, const plu_pivot_rule *rule) {
    return f->block_start[block + 1] - f->block_start[block] > 1 ? rule->tiny : 0;
}

static plu_status search_rows(plu_context *context, searcher *s, const plu_pivot_rule *rule,
                              plu_pivot_summary *summary) {
    plu_simplicial *f = s->f;
    for (int32_t block = 0; s->k < f->n && f->flops <= f->most_flops; s->k++) {
        while (f->block_start[block + 1] <= s->k) block++;
        s->block_start = f->block_start[block];
        load_row(s);
        const int64_t used = f->start[s->k];
        PLU_CHECK(plu_simplicial_reserve(context, PLU_TYPE, used, used + s->candidates + (f->n - s->top), f));
        eliminate_left(s);
        const int32_t column = choose_column(s, rule->threshold, tiny_in(f, block, rule));
        if (column < 0) break;
        store_pivot_row(s, column, summary);
        for (int32_t t = s->top; t < f->n; t++) {
            const int32_t position = f->col_position[s->reached[t]];
            if (position >= s->block_start && !s->pruned[position]) prune_row(s, position);
        }
    }
    return PLU_OK;
}

static void rename_columns(const plu_simplicial *f, int32_t rows, const int32_t *name) {
    for (int64_t p = 0; p < f->start[rows]; p++) f->index[p] = name[f->index[p]];
}

static double flops_of_rows(const plu_simplicial *f, int32_t rows) {
    double flops = 0;
    for (int32_t k = 0, block = 0; k < rows; k++) {
        block += f->block_start[block + 1] == k;
        flops += (double)(f->start[k + 1] - f->diagonal[k] - 1);
        for (int64_t p = f->start[k]; p < f->diagonal[k]; p++)
            if (f->index[p] >= f->block_start[block])
                flops += 2 * (double)(f->start[f->index[p] + 1] - f->diagonal[f->index[p]] - 1);
    }
    return flops;
}

static plu_status search(plu_context *context, plu_simplicial *f, const plu_scaled *a, const plu_pivot_rule *rule,
                         int32_t first, plu_pivot_summary *summary, bool *found) {
    plu_status status = PLU_OK;
    searcher s = {.f = f, .a = a, .k = first};
    *found = false;
    PLU_TRY(PLU_NEW_ZERO(context, &s.seen, 3 * (int64_t)f->n));
    PLU_TRY(PLU_NEW_ZERO(context, &s.pruned, 2 * (int64_t)f->n));
    s.reached = s.seen + f->n;
    s.path = s.reached + f->n;
    s.next = s.pruned + f->n;
    f->flops = flops_of_rows(f, first);
    rename_columns(f, first, f->col_at);
    PLU_TRY(search_rows(context, &s, rule, summary));
    *found = s.k == f->n;
    if (*found) rename_columns(f, f->n, f->col_position);
done:
    plu_free(context, s.seen);
    plu_free(context, s.pruned);
    return status;
}

/* Says whether the row's pivot still holds, and notes it if so. */
static inline bool refactor_row(const plu_simplicial *f, const plu_scaled *a, int32_t k, int32_t block,
                                const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    plu_scalar *x = f->work;
    const int32_t i = f->row_at[k], block_start = f->block_start[block];
    for (int64_t p = a->a.start[i]; p < a->a.start[i + 1]; p++) x[f->col_position[a->a.col[p]]] = scaled_entry(a, i, p);
    int64_t p = f->start[k];
    for (; p < f->diagonal[k]; p++) {
        const plu_scalar l = store(f, p, f->index[p], 1);
        if (f->index[p] >= block_start) subtract_row(f, f->index[p], l, x);
    }
    const plu_scalar pivot = store(f, p++, k, 1), inverse = 1 / pivot;
    double largest = 0, size = plu_abs1(pivot);
    for (; p < f->start[k + 1]; p++) {
        const double multiplier = plu_abs1(store(f, p, f->index[p], inverse));
        largest = PLU_MAX(largest, multiplier);
    }
    if (!(size > tiny_in(f, block, rule) && isfinite(size) && largest * rule->threshold <= TOLERATED)) return false;
    plu_note_pivot(summary, size, k);
    summary->largest_multiplier = PLU_MAX(summary->largest_multiplier, largest);
    return true;
}

static int32_t refactor(const plu_simplicial *f, const plu_scaled *a, const plu_pivot_rule *rule,
                        plu_pivot_summary *summary) {
    for (int32_t block = 0, k = 0; block < f->blocks; block++)
        for (; k < f->block_start[block + 1]; k++)
            if (!refactor_row(f, a, k, block, rule, summary)) return k;
    return f->n;
}

const plu_simplicial_factoring PLU_NAME(simplicial_factoring) = {search, refactor};
