/* export.c: turns the panels into a sparse L and U.
 * Symmetric factors G D G^* give L = G and U = D G^*, but that a pair's block of D is itself factored (pair.h). */
#include "matrix/view.h"
#include "solver/handle.h"
#include "solver/local.h"
#include "solver/pair.h"

/* A row of a front: where it ends up in the factors, and where it is in the panel. */
typedef struct {
    int32_t position, local;
} front_row;

typedef struct {
    plu_context *context;
    const plu_plan *plan;
    plu_type type;
    void *panels;
    plu_pair_rule pairs;
    plu_pivot *record;
    int32_t *row_at; /* by final position, before the rows of any pair are exchanged */
    int32_t *moved;  /* from a planned position to the final one, of the rows or of the columns */
    front_row *rows; /* of the front at hand, by final position */
} exporter;

/* L by columns or U by rows. Without arrays, entries are only counted. */
typedef struct {
    int64_t *start, *index, count;
    void *values;
} triangle;

static void emit(const exporter *x, triangle *t, int32_t index, double complex value) {
    if (value == 0) return;
    if (t->index) {
        t->index[t->count] = index;
        plu_value_put(t->values, x->type, t->count, value);
    }
    t->count++;
}

static double complex panel_at(const exporter *x, int64_t offset) { return plu_value_at(x->panels, x->type, offset); }

/* Interchanges move a row only within its window, so the rows are nearly in order already. */
static void sort_rows(const exporter *x, const plu_front *front) {
    for (int32_t k = 0; k < front->s + front->u; k++) {
        bool pivot = k < front->s;
        front_row row = {x->moved[pivot ? front->first + k : x->plan->tree.rows[front->rows + k - front->s]],
                         pivot ? k : plu_panels_of(x->plan, front)->below + k - front->s};
        int32_t at = k;
        for (; at > 0 && x->rows[at - 1].position > row.position; at--) x->rows[at] = x->rows[at - 1];
        x->rows[at] = row;
    }
}

/* Of the L panel. */
static double complex entry_at(const exporter *x, const plu_front *front, int32_t i, int32_t j) {
    return panel_at(x, plu_panel_column(&x->plan->layout, plu_panels_of(x->plan, front), j) + i);
}

static plu_pair_lu pair_from(const exporter *x, const plu_front *front, int32_t k) {
    return plu_factor_pair(entry_at(x, front, k, k), entry_at(x, front, k, k + 1), entry_at(x, front, k + 1, k + 1),
                           x->pairs);
}

/* The pivot whose row comes k-th in L. */
static int32_t row_in_l(const exporter *x, const plu_front *front, int32_t k) {
    int part = x->record[front->first + k].pair;
    if (part == PLU_SINGLE) return k;
    int32_t first = k - (part == PLU_SECOND_OF_PAIR);
    return pair_from(x, front, first).swapped ? 2 * first + 1 - k : k;
}

/* A sum of one or two columns of the panel's unit triangle. */
typedef struct {
    int count;
    int32_t column[2];
    double complex weight[2];
} line;

static line column_of_l(const exporter *x, const plu_front *front, int32_t k) {
    if (x->record[front->first + k].pair != PLU_FIRST_OF_PAIR) return (line){1, {row_in_l(x, front, k)}, {1}};
    return (line){2, {row_in_l(x, front, k), row_in_l(x, front, k + 1)}, {1, pair_from(x, front, k).multiplier}};
}

static line row_of_symmetric_u(const exporter *x, const plu_front *front, int32_t k) {
    int part = x->record[front->first + k].pair;
    if (part == PLU_SINGLE) return (line){1, {k}, {entry_at(x, front, k, k)}};
    if (part == PLU_SECOND_OF_PAIR) return (line){1, {k}, {pair_from(x, front, k - 1).second}};
    const plu_pair_lu pair = pair_from(x, front, k);
    return (line){2, {k, k + 1}, {pair.first, pair.beside}};
}

static double complex line_at(const exporter *x, const plu_front *front, const line *of, bool conjugate, int32_t i) {
    double complex sum = 0;
    for (int t = 0; t < of->count; t++) {
        double complex entry = i > of->column[t] ? entry_at(x, front, i, of->column[t]) : i == of->column[t];
        sum += of->weight[t] * (conjugate ? conj(entry) : entry);
    }
    return sum;
}

/* Within the pivot's own window the rows have been interchanged; below it they are where the plan put them. */
static void emit_line(const exporter *x, const plu_front *front, int32_t k, bool of_u, triangle *t) {
    const line own = (of_u ? row_of_symmetric_u : column_of_l)(x, front, k);
    const int32_t window_end = PLU_MIN((k / PLU_WINDOW + 1) * PLU_WINDOW, front->s);
    const bool conjugate = of_u && x->pairs.hermitian;
    for (int32_t i = k; i < window_end; i++)
        emit(x, t, front->first + i, line_at(x, front, &own, conjugate, of_u ? i : row_in_l(x, front, i)));
    for (int32_t i = window_end; i < front->s + front->u; i++)
        emit(x, t, x->rows[i].position, line_at(x, front, &own, conjugate, x->rows[i].local));
    t->start[front->first + k + 1] = t->count;
}

static void emit_row(const exporter *x, const plu_front *front, int32_t k, triangle *u) {
    const plu_panels *at = plu_panels_of(x->plan, front);
    int64_t row = at->upper + (int64_t)k * at->upper_ld;
    for (int32_t j = k; j < front->s; j++) emit(x, u, front->first + j, entry_at(x, front, k, j));
    for (int32_t j = 0; j < front->u; j++) emit(x, u, x->plan->tree.rows[front->rows + j], panel_at(x, row + j));
    u->start[front->first + k + 1] = u->count;
}

static void emit_all(const exporter *x, plu_format format, triangle *t) {
    t->count = 0;
    for (const plu_front *front = x->plan->tree.fronts; front < x->plan->tree.fronts + x->plan->tree.front_count;
         front++) {
        bool from_l_panel = format == PLU_CSC || x->plan->layout.symmetric;
        if (from_l_panel) sort_rows(x, front);
        for (int32_t k = 0; k < front->s; k++) {
            if (from_l_panel)
                emit_line(x, front, k, format == PLU_CSR, t);
            else
                emit_row(x, front, k, t);
        }
    }
}

static plu_status export_triangle(const exporter *x, plu_format format, const int64_t *order, plu_sparse *view) {
    plu_status status = PLU_OK;
    plu_space host = plu_host_space(x->context);
    triangle t = {0};
    for (int32_t k = 0; k < x->plan->n; k++) x->moved[x->plan->row_position[order[k]]] = k;
    PLU_TRY(PLU_NEW_ZERO(x->context, &t.start, (int64_t)x->plan->n + 1));
    emit_all(x, format, &t);
    PLU_TRY(PLU_NEW(x->context, &t.index, t.count));
    PLU_TRY(plu_space_new(&host, &t.values, t.count, plu_type_size(x->type)));
    emit_all(x, format, &t);
done:
    *view = (plu_sparse){x->plan->n,
                         x->plan->n,
                         t.count,
                         format == PLU_CSR ? t.start : t.index,
                         format == PLU_CSR ? t.index : t.start,
                         t.values,
                         format,
                         x->type,
                         .index_type = PLU_INT64};
    return status;
}

static plu_status export_orders(const exporter *x, plu_factors *factors) {
    int64_t *orders = NULL, n = x->plan->n;
    PLU_CHECK(PLU_NEW(x->context, &orders, 2 * n));
    for (const plu_front *front = x->plan->tree.fronts; front < x->plan->tree.fronts + x->plan->tree.front_count;
         front++)
        for (int32_t k = 0; k < front->s; k++)
            orders[front->first + k] = x->row_at[front->first + row_in_l(x, front, k)];
    for (int32_t j = 0; j < n; j++) {
        int32_t k = x->plan->col_position[j];
        orders[n + k] = x->plan->layout.symmetric ? x->row_at[k] : j;
    }
    factors->row_order = orders;
    factors->col_order = orders + n;
    return PLU_OK;
}

/* A row or column of zeros has no units. It gets the largest scale, which makes the least of its replaced pivot. */
static plu_status scale_zeros(const plu_store *store, double *scales) {
    plu_status status = PLU_OK;
    const int64_t n = store->scaled.a.rows;
    plu_scaled host = {0};
    const plu_csr *a = &host.a;
    double largest[2] = {0};
    bool *used = NULL;
    PLU_TRY(PLU_NEW_ZERO(store->space->context, &used, 2 * n));
    PLU_TRY(plu_store_borrow(store, &host));
    for (int64_t i = 0; i < n; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            if (plu_value_at(a->values, a->type, k) != 0) used[i] = used[n + a->col[k]] = true;
    for (int64_t k = 0; k < 2 * n; k++)
        if (used[k]) largest[k >= n] = fmax(largest[k >= n], scales[k]);
    for (int64_t k = 0; k < 2 * n; k++)
        if (!used[k] && largest[k >= n] > 0) scales[k] = largest[k >= n];
done:
    plu_store_give_back(store, &host);
    plu_free(store->space->context, used);
    return status;
}

static plu_status export_scales(const plu_store *store, plu_factors *factors) {
    plu_space *space = store->space;
    double *scales = NULL;
    size_t n = (size_t)store->scaled.a.rows;
    PLU_CHECK(PLU_NEW(space->context, &scales, 2 * (int64_t)n));
    factors->row_scale = scales;
    factors->col_scale = scales + n;
    PLU_CHECK(plu_space_copy(space, scales, PLU_HOST, store->scaled.row_scale, space->memory, n * sizeof *scales));
    PLU_CHECK(plu_space_copy(space, scales + n, PLU_HOST, store->scaled.col_scale, space->memory, n * sizeof *scales));
    return scale_zeros(store, scales);
}

static plu_status export_factors(plu_local *local, plu_factors *factors) {
    plu_status status = PLU_OK;
    plu_common *common = local->engine.common;
    exporter x = {.context = &common->context, .plan = &local->analysis.plan, .type = local->engine.vectors.type};
    PLU_TRY(plu_space_new(&common->host, &x.panels, x.plan->layout.size, plu_type_size(x.type)));
    PLU_TRY(PLU_NEW_ZERO(x.context, &x.row_at, x.plan->n));
    PLU_TRY(PLU_NEW_ZERO(x.context, &x.moved, x.plan->n));
    PLU_TRY(PLU_NEW_ZERO(x.context, &x.rows, x.plan->n));
    PLU_TRY(PLU_NEW_ZERO(x.context, &x.record, x.plan->n));
    x.pairs = (plu_pair_rule){local->rule.hermitian, plu_rows_stay(&local->engine), x.type};
    if (x.plan->n > 0) PLU_TRY(plu_local_read(local, x.panels, NULL, x.record, x.row_at));
    PLU_TRY(export_orders(&x, factors));
    PLU_TRY(export_triangle(&x, PLU_CSC, factors->row_order, &factors->l));
    PLU_TRY(export_triangle(&x, PLU_CSR, factors->col_order, &factors->u));
done:
    plu_free(x.context, x.panels);
    plu_free(x.context, x.record);
    plu_free(x.context, x.row_at);
    plu_free(x.context, x.moved);
    plu_free(x.context, x.rows);
    return status;
}

typedef struct {
    plu_solver *solver;
    double allowed, unscaled; /* see plu_measure_export */
} request;

static plu_status exports_scaled_a(void *self, bool *faithful) {
    request *q = self;
    plu_solver *s = q->solver;
    plu_local *local = plu_local_of(s->engine);
    double scaled = 0;
    plu_release_export(s);
    PLU_CHECK((s->engine->simplicial ? plu_export_simplicial : export_factors)(local, &s->exported));
    PLU_CHECK(export_scales(&local->store, &s->exported));
    if (s->engine->n > 0) PLU_CHECK(plu_measure_export(s, &scaled, &q->unscaled));
    *faithful = scaled <= q->allowed;
    return PLU_OK;
}

static plu_status exports_a(void *self, bool *faithful) {
    const request *q = self;
    PLU_CHECK(exports_scaled_a(self, faithful));
    *faithful &= q->unscaled <= q->allowed;
    return PLU_OK;
}

/* Callers multiply the factors out in their own units too, where the errors of rows and columns that were scaled down
 * are large again. */
static plu_status export_best(request *q) {
    bool met = false;
    PLU_CHECK(plu_make_exact(q->solver, exports_scaled_a, q));
    if (q->unscaled <= q->allowed) return PLU_OK;
    PLU_CHECK(plu_make_plainly_exact(q->solver, exports_a, q, &met));
    return met ? PLU_OK : plu_make_exact(q->solver, exports_scaled_a, q);
}

plu_status plu_get_factors(plu_solver *solver, const plu_factors **factors) {
    if (!solver) return PLU_ERR_ARG;
    PLU_CHECK(plu_require_local(solver->engine, "the export of the factors"));
    PLU_CHECK(plu_require_output(solver, "factors", (const void *)factors));
    *factors = NULL;
    PLU_CHECK(plu_require_factors(solver, false));
    request q = {solver, plu_exact_error(solver->engine->vectors.type), 0};
    const plu_status status = export_best(&q);
    if (status != PLU_OK) plu_release_export(solver);
    if (status != PLU_OK) return status;
    *factors = &solver->exported;
    if (q.unscaled <= q.allowed) return PLU_OK;
    return plu_fail(&solver->common.context, PLU_INACCURATE,
                    "L U is the scaled A, but without the scales it is off by %.1e of A's norm, and pivots that suit "
                    "A's own units would be inexact",
                    q.unscaled);
}
