/* export_simplicial.c: turns a simplicial LU into a unit L by columns, and a U by rows that has the pivots. */
#include "matrix/view.h"
#include "solver/local.h"

#include <complex.h>

/* Its arrays are the view's from the start, so that the caller frees them. */
typedef struct {
    int64_t *start, *index;
    void *values;
} triangle;

static plu_status open_triangle(plu_space *host, int64_t n, int64_t count, plu_format format, plu_type type,
                                triangle *t, plu_sparse *view) {
    plu_status status = PLU_NEW_ZERO(host->context, &t->start, n + 2);
    if (status == PLU_OK) status = PLU_NEW(host->context, &t->index, count);
    if (status == PLU_OK) status = plu_space_new(host, &t->values, count, plu_type_size(type));
    const bool by_rows = format == PLU_CSR;
    *view = (plu_sparse){n,         n,      count, by_rows ? t->start : t->index, by_rows ? t->index : t->start,
                         t->values, format, type,  .index_type = PLU_INT64};
    return status;
}

/* Line k is counted in start[k + 2] and filled from start[k + 1], which so becomes its end. */
static void accumulate(const triangle *t, int64_t n) {
    for (int64_t k = 0; k < n; k++) t->start[k + 2] += t->start[k + 1];
}

static void append(const triangle *t, plu_type type, int64_t line, int64_t index, double complex value) {
    t->index[t->start[line + 1]] = index;
    plu_value_put(t->values, type, t->start[line + 1]++, value);
}

/* Either triangle by columns, which sorts its entries. The diagonal goes with L. */
static void list_columns(const plu_simplicial *f, plu_type type, bool lower, const triangle *t) {
    for (int pass = 0; pass < 2; pass++) {
        for (int32_t k = 0; k < f->n; k++)
            for (int64_t p = lower ? f->start[k] : f->diagonal[k]; p < (lower ? f->diagonal[k] + 1 : f->start[k + 1]);
                 p++) {
                const int32_t j = f->index[p];
                if (pass == 0) {
                    t->start[j + 2]++;
                    continue;
                }
                const double complex value = plu_value_at(f->values, type, p),
                                     pivot = plu_value_at(f->values, type, f->diagonal[lower ? j : k]);
                append(t, type, j, k, j == k ? (lower ? 1 : pivot) : lower ? value / pivot : value * pivot);
            }
        if (pass == 0) accumulate(t, f->n);
    }
}

static void transpose(const triangle *from, int64_t n, plu_type type, const triangle *to) {
    for (int64_t p = 0; p < from->start[n]; p++) to->start[from->index[p] + 2]++;
    accumulate(to, n);
    for (int64_t j = 0; j < n; j++)
        for (int64_t p = from->start[j]; p < from->start[j + 1]; p++)
            append(to, type, from->index[p], j, plu_value_at(from->values, type, p));
}

plu_status plu_export_simplicial(plu_local *local, plu_factors *factors) {
    plu_status status = PLU_OK;
    plu_space *host = &local->engine.common->host;
    const plu_type type = local->engine.vectors.type;
    const int64_t n = local->engine.n;
    plu_simplicial f = {0};
    triangle l = {0}, u = {0}, by_columns = {0};
    int64_t *orders = NULL, in_l = 0;
    PLU_TRY(plu_local_unblock(local, &local->store.scaled, &f));
    PLU_TRY(PLU_NEW(host->context, &orders, 2 * n));
    factors->row_order = orders;
    factors->col_order = orders + n;
    for (int32_t k = 0; k < n; k++) {
        orders[k] = f.row_at[k];
        orders[n + k] = f.col_at[k];
        in_l += f.diagonal[k] + 1 - f.start[k];
    }
    const int64_t in_u = f.start[n] - in_l + n;
    PLU_TRY(open_triangle(host, n, in_l, PLU_CSC, type, &l, &factors->l));
    PLU_TRY(open_triangle(host, n, in_u, PLU_CSR, type, &u, &factors->u));
    PLU_TRY(open_triangle(host, n, in_u, PLU_CSC, type, &by_columns, &(plu_sparse){0}));
    list_columns(&f, type, true, &l);
    list_columns(&f, type, false, &by_columns);
    transpose(&by_columns, n, type, &u);
done:
    plu_free(host->context, by_columns.start);
    plu_free(host->context, by_columns.index);
    plu_free(host->context, by_columns.values);
    plu_simplicial_close(host->context, &f);
    return status;
}
