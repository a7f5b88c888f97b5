/* simplicial_search.c: Gilbert and Peierls's LU, by rows. Row k of A is l U + pivot u, for the rows of U before it, so
 * l comes from a sparse triangular solve, whose pattern is what a search through U reaches from the row's entries.
 * Interchanges move the columns, so meanwhile each is named by the position that it had when the search began. */
#include "cpu/simplicial_rows.h"

typedef struct {
    int32_t position;
    int32_t seen;             /* the last position that reached it, from 1 */
    int64_t begin;            /* of its row of U, once it is eliminated */
    int32_t length, followed; /* the entries there, and the first of them that the search needs */
    bool pruned;
} column;

typedef struct {
    int32_t name, left; /* a column, and the entries of its row of U that are still to be followed */
} step;

typedef struct {
    plu_simplicial *f;
    const plu_scaled *a;
    int32_t k, block_start;
    column *columns;
    int32_t *name_at; /* each position */
    /* From its start, columns that are not eliminated yet; up to its end, the others in their order. */
    int32_t *reached;
    int32_t candidates, top;
    step *path;
    bool moved;
} searcher;

/* Notes a column, and says whether it has a row of U to be followed. */
static inline bool visit(searcher *s, int32_t j) {
    column *c = &s->columns[j];
    if (c->seen == s->k + 1) return false;
    c->seen = s->k + 1;
    ((plu_scalar *)s->f->work)[j] = 0;
    if (c->position >= s->k)
        s->reached[s->candidates++] = j;
    else if (c->position < s->block_start)
        s->reached[--s->top] = j;
    else
        return true;
    return false;
}

/* Depth first. A column is listed before all that it leads to. */
static inline void reach_from(searcher *s, int32_t root) {
    step at = {root, s->columns[root].followed}, *path = s->path;
    for (;;) {
        const int32_t *row = s->f->index + s->columns[at.name].begin;
        while (at.left > 0 && !visit(s, row[at.left - 1])) at.left--;
        if (at.left > 0) {
            const int32_t next = row[--at.left];
            *path++ = at;
            at = (step){next, s->columns[next].followed};
            continue;
        }
        s->reached[--s->top] = at.name;
        if (path == s->path) return;
        at = *--path;
    }
}

static inline void find_pattern(searcher *s) {
    const int32_t i = s->f->row_at[s->k], *names = s->f->a_index;
    s->candidates = 0;
    s->top = s->f->n;
    for (int64_t p = s->a->a.start[i], end = s->a->a.start[i + 1]; p < end; p++)
        if (visit(s, names[p])) reach_from(s, names[p]);
}

static inline void eliminate_left(const searcher *s) {
    plu_simplicial *f = s->f;
    plu_scalar *x = f->work, *values = f->values;
    int64_t p = f->start[s->k], products = 0;
    for (int32_t t = s->top, n = f->n; t < n; t++, p++) {
        const int32_t j = f->index[p] = s->reached[t];
        const column *c = &s->columns[j];
        values[p] = x[j];
        if (c->position < s->block_start) continue;
        plu_subtract_row(f, c->begin, c->begin + c->length, x[j], x);
        products += c->length;
    }
    f->diagonal[s->k] = p;
    f->flops += (double)(2 * products + s->candidates - 1);
}

/* Returns the pivot's column, or -1. */
static inline int32_t choose_column(const searcher *s, double threshold, double tiny) {
    const plu_scalar *x = s->f->work;
    const int32_t own = s->name_at[s->k];
    double largest = tiny, sum = 0;
    for (int32_t t = 0; t < s->candidates; t++) {
        const double size = plu_abs1(x[s->reached[t]]);
        largest = PLU_MAX(largest, size);
        sum += size;
    }
    if (!isfinite(sum) || largest == tiny) return -1;
    if (s->columns[own].seen == s->k + 1 && plu_abs1(x[own]) > PLU_MAX(tiny, threshold * largest)) return own;
    int32_t t = 0;
    while (t < s->candidates - 1 && plu_abs1(x[s->reached[t]]) < largest) t++;
    return s->reached[t];
}

/* For a row that has vanished, the least change that gives it a pivot. Returns its column, or -1 after an overflow. */
static int32_t replace_pivot(searcher *s, double tiny, plu_pivot_summary *summary) {
    plu_scalar *x = s->f->work;
    const int32_t own = s->name_at[s->k];
    for (int32_t t = 0; t < s->candidates; t++)
        if (!(plu_abs1(x[s->reached[t]]) <= tiny)) return -1;
    (void)visit(s, own);
    plu_note_pivot(summary, plu_abs1(x[own]), s->k);
    x[own] = (plu_scalar)tiny;
    summary->lost++;
    return own;
}

/* The row whose diagonal column is taken gets this row's. */
static void interchange(searcher *s, int32_t taken) {
    const int32_t own = s->name_at[s->k];
    s->name_at[s->columns[own].position = s->columns[taken].position] = own;
    s->name_at[s->columns[taken].position = s->k] = taken;
    s->moved = true;
}

static inline void store_pivot_row(const searcher *s, int32_t taken, plu_pivot_summary *summary) {
    plu_simplicial *f = s->f;
    const plu_scalar *x = f->work, inverse = 1 / x[taken];
    plu_scalar *values = f->values;
    int64_t p = f->diagonal[s->k];
    double largest = summary->largest_multiplier;
    f->index[p] = taken;
    values[p++] = x[taken];
    s->columns[taken].begin = p;
    s->columns[taken].length = s->columns[taken].followed = s->candidates - 1;
    for (int32_t t = 0; t < s->candidates; t++) { /* the pivot is written too, and then overwritten */
        const int32_t j = f->index[p] = s->reached[t];
        const double size = plu_abs1(values[p] = x[j] * inverse);
        largest = PLU_MAX(largest, j == taken ? 0 : size);
        p += j != taken;
    }
    f->start[s->k + 1] = p;
    summary->largest_multiplier = largest;
    plu_note_pivot(summary, plu_abs1(x[taken]), s->k);
}

/* Eisenstat and Liu: if row j of U has been subtracted from row k and has k's column, a search that follows it will
 * find its later columns by way of row k. They go behind the others. */
static void prune_row(const searcher *s, column *c) {
    int32_t *row = s->f->index + c->begin, p = 0;
    plu_scalar *values = (plu_scalar *)s->f->values + c->begin;
    while (p < c->length && row[p] != s->name_at[s->k]) p++;
    if (p == c->length) return;
    c->pruned = true;
    c->followed = 0;
    for (p = 0; p < c->length; p++) {
        const int32_t j = row[p];
        const plu_scalar value = values[p];
        if (s->columns[j].position > s->k) continue;
        row[p] = row[c->followed];
        values[p] = values[c->followed];
        row[c->followed] = j;
        values[c->followed++] = value;
    }
}

static plu_status take_single_row(plu_context *context, const searcher *s, plu_pivot_summary *summary, bool *taken) {
    plu_simplicial *f = s->f;
    const int64_t *start = s->a->a.start + f->row_at[s->k], end = f->start[s->k] + start[1] - start[0];
    if (end > f->capacity) PLU_CHECK(plu_simplicial_reserve(context, PLU_TYPE, f->start[s->k], end, f));
    f->diagonal[s->k] = end - 1;
    f->start[s->k + 1] = end;
    *taken = plu_accept_pivot(plu_copy_single_row(f, s->a, s->k, true), 0, s->k, summary);
    return PLU_OK;
}

/* Rows get dearer towards the end. So where interchanges spoil the order, the first may not take more than their share.
 */
static inline bool is_affordable(const plu_simplicial *f, int32_t k, const plu_pivot_summary *summary) {
    return f->flops <= f->most_flops * (plu_is_unruly(f->n, summary) ? (k + 1.0) / f->n : 1);
}

static plu_status search_rows(plu_context *context, searcher *state, const plu_pivot_rule *rule,
                              plu_pivot_summary *summary) {
    searcher s = *state; /* which the compiler can keep in registers */
    plu_simplicial *f = s.f;
    for (int32_t block = 0; s.k < f->n && is_affordable(f, s.k, summary); s.k++) {
        while (f->block_start[block + 1] <= s.k) block++;
        s.block_start = f->block_start[block];
        plu_prefetch_rows(f, s.a, s.k);
        if (plu_is_single_row(f, block)) {
            bool taken = false;
            PLU_CHECK(take_single_row(context, &s, summary, &taken));
            if (taken) continue;
            break;
        }
        find_pattern(&s);
        plu_scatter_row(f, s.a, s.k, f->work);
        const int64_t used = f->start[s.k], wanted = used + s.candidates + (f->n - s.top) + 2;
        if (wanted > f->capacity) PLU_CHECK(plu_simplicial_reserve(context, PLU_TYPE, used, wanted, f));
        eliminate_left(&s);
        int32_t taken = choose_column(&s, rule->threshold, rule->tiny);
        if (taken < 0 && f->unrivalled && rule->tiny > 0) taken = replace_pivot(&s, rule->tiny, summary);
        if (taken < 0) break;
        if (taken != s.name_at[s.k]) {
            interchange(&s, taken);
            summary->interchanged++;
        }
        store_pivot_row(&s, taken, summary);
        for (int32_t t = s.top; t < f->n && s.k > s.block_start; t++) {
            column *c = &s.columns[s.reached[t]];
            if (!c->pruned && c->position >= s.block_start) prune_row(&s, c);
        }
    }
    *state = s;
    return PLU_OK;
}

/* The rows before the search's first stay as they are. */
static void name_columns(const searcher *s) {
    plu_simplicial *f = s->f;
    f->flops = 0;
    for (int32_t k = 0; k < f->n; k++) s->columns[s->name_at[k] = k] = (column){.position = k};
    for (int32_t k = 0, block = 0; k < s->k; k++) {
        column *c = &s->columns[k];
        block += f->block_start[block + 1] == k;
        c->begin = f->diagonal[k] + 1;
        c->length = c->followed = (int32_t)(f->start[k + 1] - c->begin);
        f->flops += c->length;
        for (int64_t p = f->start[k]; p < f->diagonal[k]; p++)
            if (f->index[p] >= f->block_start[block]) f->flops += 2.0 * s->columns[f->index[p]].length;
    }
}

static void rename_columns(const plu_context *context, const searcher *s) {
    plu_simplicial *f = s->f;
    int32_t *position = s->reached;
    for (int32_t j = 0; j < f->n; j++) position[j] = s->columns[j].position;
    for (int32_t j = 0; j < f->n; j++) f->col_at[f->col_position[j] = position[f->col_position[j]]] = j;
    for (int64_t p = 0; p < f->start[f->n]; p++) f->index[p] = position[f->index[p]];
    plu_simplicial_index_entries(context, &s->a->a, f);
}

plu_status PLU_NAME(simplicial_search)(plu_context *context, plu_simplicial *f, const plu_scaled *a,
                                       const plu_pivot_rule *rule, int32_t first, plu_pivot_summary *summary,
                                       bool *found) {
    plu_status status = PLU_OK;
    searcher s = {.f = f, .a = a, .k = first};
    *found = false;
    PLU_TRY(PLU_NEW(context, &s.columns, f->n));
    PLU_TRY(PLU_NEW(context, &s.name_at, 2 * (int64_t)f->n));
    PLU_TRY(PLU_NEW(context, &s.path, f->n));
    s.reached = s.name_at + f->n;
    name_columns(&s);
    plu_simplicial_take_scales(context, a, f);
    PLU_TRY(search_rows(context, &s, rule, summary));
    if (s.k < f->n) goto done;
    if (s.moved) rename_columns(context, &s);
    PLU_TRY(plu_simplicial_plan_waves(context, s.reached, f));
    *found = true;
done:
    plu_free(context, s.columns);
    plu_free(context, s.name_at);
    plu_free(context, s.path);
    return status;
}
