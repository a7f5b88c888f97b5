/* simplicial.c: see simplicial.h. */
#include "solver/simplicial.h"
#include "matrix/view.h"

#include <math.h>

static void describe(plu_type type, int64_t entries, double flops, plu_results *results) {
    results->fronts = results->largest_front = 0;
    results->factor_nnz = (double)entries;
    results->flops = (plu_is_complex(type) ? 4 : 1) * flops;
}

plu_status plu_simplicial_plan(plu_common *common, const plu_csr *a, const plu_blocks *blocks, plu_simplicial *f) {
    describe(a->type, blocks->cost.entries, blocks->cost.flops, &common->results);
    return plu_simplicial_open(&common->context, a, blocks, f);
}

/* Rows are not interchanged within windows here, but for good, and each interchange spoils the ordering. */
plu_status plu_simplicial_factor(plu_common *common, const plu_scaled *a, plu_simplicial *f,
                                 plu_pivot_summary *summary) {
    const plu_type type = a->a.type;
    const double threshold = common->settings.pivot_threshold;
    const plu_pivot_rule rule = {.threshold = threshold * threshold * threshold, .tiny = plu_epsilon(type)};
    plu_status status = PLU_OK;
    int32_t first = 0;
    *summary = (plu_pivot_summary){.smallest = HUGE_VAL};
    if (f->waves.pieces) first = PLU_BY_TYPE(type, simplicial_refactor)(&common->context, f, a, &rule, summary);
    bool found = f->n > 0 && first == f->n;
    if (first < f->n)
        status = PLU_BY_TYPE(type, simplicial_search)(&common->context, f, a, &rule, first, summary, &found);
    if (found)
        describe(type, f->start[f->n], f->flops, &common->results);
    else
        plu_simplicial_close(&common->context, f);
    summary->abandoned = !found;
    return status;
}

plu_status plu_simplicial_solve(plu_common *common, plu_simplicial *f, const plu_scaled *a, plu_transpose op,
                                const plu_block *b, const plu_block *x) {
    return PLU_BY_TYPE(a->a.type, simplicial_solve)(&common->context, f, a, op, b, x);
}

void plu_simplicial_pivots(const plu_simplicial *f, const plu_scaled *a, bool scaled, double _Complex *values,
                           int64_t *const orders[2]) {
    for (int32_t k = 0; k < f->n; k++) {
        orders[0][k] = f->row_at[k];
        orders[1][k] = f->col_at[k];
        values[k] = plu_value_at(f->values, a->a.type, f->diagonal[k]);
        if (!scaled) values[k] = values[k] / a->row_scale[f->row_at[k]] / a->col_scale[f->col_at[k]];
    }
}
