/* simplicial_refactor.c: new values on the pattern and the pivots that a search has found. A row takes the same steps
 * whichever thread it falls to. */
#include "analyze/sorted.h"
#include "cpu/simplicial_rows.h"

#include <pthread.h>

/* A pivot that was found is kept until it falls this far below the threshold. */
static const double TOLERATED = 2;

typedef struct {
    const plu_simplicial *f;
    const plu_scaled *a;
    const plu_pivot_rule *rule;
    plu_pivot_summary summary;
    int32_t first_failure;
    pthread_mutex_t turn;
} refactoring;

/* Says whether the row's pivot still holds, and notes it if so. */
static inline bool refactor_row(const refactoring *r, int32_t k, int32_t block, plu_scalar *restrict x,
                                plu_pivot_summary *summary) {
    const plu_simplicial *f = r->f;
    if (plu_is_single_row(f, block)) return plu_accept_pivot(plu_copy_single_row(f, r->a, k, false), 0, k, summary);
    const int32_t *index = f->index, block_start = f->block_start[block];
    const int64_t diagonal = f->diagonal[k], end = f->start[k + 1];
    plu_scalar *values = f->values;
    for (int64_t p = f->start[k]; p < end; p++) x[index[p]] = 0;
    plu_scatter_row(f, r->a, k, x);
    for (int64_t p = f->start[k]; p < diagonal; p++) {
        const int32_t j = index[p];
        values[p] = x[j];
        if (j >= block_start) plu_subtract_row(f, f->diagonal[j] + 1, f->start[j + 1], x[j], x);
    }
    const plu_scalar inverse = 1 / (values[diagonal] = x[k]);
    double largest = 0, size = plu_abs1(x[k]);
    for (int64_t p = diagonal + 1; p < end; p++) {
        const double multiplier = plu_abs1(values[p] = x[index[p]] * inverse);
        largest = PLU_MAX(largest, multiplier);
    }
    if (!(largest * r->rule->threshold <= TOLERATED) || !plu_accept_pivot(size, r->rule->tiny, k, summary))
        return false;
    summary->largest_multiplier = PLU_MAX(summary->largest_multiplier, largest);
    return true;
}

static void refactor_rows(void *data, int32_t begin, int32_t end, int thread) {
    refactoring *r = data;
    const plu_simplicial *f = r->f;
    plu_scalar *x = (plu_scalar *)f->work + (int64_t)thread * f->n;
    plu_pivot_summary summary = {.smallest = HUGE_VAL};
    int32_t k = begin;
    for (int32_t block = plu_count_below(f->block_start + 1, f->blocks, k + 1); k < end; k++) {
        block += f->block_start[block + 1] == k;
        plu_prefetch_rows(f, r->a, k);
        if (!refactor_row(r, k, block, x, &summary)) break;
    }
    pthread_mutex_lock(&r->turn);
    if (k < end) r->first_failure = PLU_MIN(r->first_failure, k);
    plu_merge_summaries(&r->summary, &summary);
    r->summary.largest_multiplier = PLU_MAX(r->summary.largest_multiplier, summary.largest_multiplier);
    pthread_mutex_unlock(&r->turn);
}

int32_t PLU_NAME(simplicial_refactor)(const plu_context *context, const plu_simplicial *f, const plu_scaled *a,
                                      const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    const plu_waves waves = plu_simplicial_waves(context, f);
    refactoring r = {f, a, rule, {.smallest = HUGE_VAL}, f->n, PTHREAD_MUTEX_INITIALIZER};
    plu_simplicial_take_scales(context, a, f);
    plu_waves_up(&waves, refactor_rows, &r);
    if (r.first_failure < f->n && waves.count > 1) { /* the summary has to be that of the rows before it alone */
        r.summary = (plu_pivot_summary){.smallest = HUGE_VAL};
        refactor_rows(&r, 0, r.first_failure, 0);
    }
    *summary = r.summary;
    return r.first_failure;
}
