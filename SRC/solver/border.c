/* border.c: cuts the border out of a matrix, and plans around it. */
#include "solver/border.h"
#include "matrix/view.h"

static plu_status index_unknowns(plu_context *context, const plu_hints *hints, int32_t n, int base,
                                 plu_border *border) {
    PLU_CHECK(PLU_NEW(context, &border->unknowns, border->count));
    PLU_CHECK(PLU_NEW(context, &border->index_of, n));
    for (int32_t i = 0; i < n; i++) border->index_of[i] = -1;
    for (int32_t k = 0; k < border->count; k++) {
        int32_t i = border->unknowns[k] = hints->border[k];
        if (i >= n)
            return plu_fail(context, PLU_ERR_ARG, "the Schur complement has the unknown %d, but A has only %d",
                            i + base, n);
        border->index_of[i] = k;
    }
    return PLU_OK;
}

/* The stand-in's pattern, and the map to it from A's values. */
static plu_status cut_border(const plu_border *border, plu_csr *to, plu_value_map *map) {
    plu_context *context = border->whole.space->context;
    const plu_csr *a = &border->whole.scaled.a;
    *to = (plu_csr){.rows = a->rows, .cols = a->cols, .type = a->type};
    PLU_CHECK(PLU_NEW_ZERO(context, &to->start, (int64_t)a->rows + 1));
    PLU_CHECK(PLU_NEW(context, &to->col, a->nnz + border->count));
    PLU_CHECK(PLU_NEW(context, &map->term, a->nnz + border->count));
    for (int32_t i = 0; i < a->rows; i++) {
        if (border->index_of[i] >= 0) {
            to->col[to->nnz] = i;
            map->term[to->nnz++] = 4 * a->nnz;
        }
        for (int64_t k = a->start[i]; border->index_of[i] < 0 && k < a->start[i + 1]; k++)
            if (border->index_of[a->col[k]] < 0) {
                to->col[to->nnz] = a->col[k];
                map->term[to->nnz++] = 4 * k;
            }
        to->start[i + 1] = map->count = to->nnz;
    }
    return PLU_OK;
}

static plu_status append_one(plu_store *whole) {
    plu_csr *a = &whole->scaled.a;
    size_t size = plu_type_size(a->type);
    double _Complex one = 0;
    plu_value_put(&one, a->type, 0, 1);
    plu_space *space = whole->space;
    void *old = a->values;
    PLU_CHECK(plu_space_new(space, &a->values, a->nnz + 1, size));
    plu_status status =
        plu_space_copy(space, a->values, space->memory, old, space->memory, whole->loaded ? (size_t)a->nnz * size : 0);
    plu_space_free(space, old);
    PLU_CHECK(status);
    return plu_space_copy(space, (char *)a->values + (size_t)a->nnz * size, space->memory, &one, PLU_HOST, size);
}

plu_status plu_border_open(const plu_hints *hints, plu_store *store, plu_border *border) {
    *border = (plu_border){.count = (int32_t)hints->border_length, .whole = *store};
    const plu_store *whole = &border->whole;
    *store = (plu_store){.space = whole->space, .kernels = whole->kernels, .signature = whole->signature};
    PLU_CHECK(index_unknowns(whole->space->context, hints, whole->scaled.a.rows, whole->signature.view.base, border));
    PLU_CHECK(cut_border(border, &store->scaled.a, &store->map));
    store->terms = store->map.count;
    PLU_CHECK(plu_scaled_allocate(store->space, &store->scaled));
    return append_one(&border->whole);
}

plu_status plu_border_move(plu_border *border, plu_space *device, const plu_kernels *kernels) {
    PLU_CHECK(plu_store_move(&border->whole, device, kernels));
    return append_one(&border->whole);
}

plu_status plu_border_load(plu_border *border, plu_store *stand_in) {
    const plu_csr *a = &border->whole.scaled.a;
    const plu_sparse values = {
        .nnz = a->nnz + 1, .values = a->values, .type = a->type, .memory = stand_in->space->memory};
    return plu_store_load(stand_in, stand_in->space, &values);
}

/* The plan's pivots without those of the border, which come last and in the caller's order. `at` is scratch. */
static void read_pivots(const plu_border *border, const plu_plan *plan, int32_t *at, int32_t *row_of_col,
                        int32_t *order) {
    int32_t count = 0;
    for (int32_t i = 0; i < plan->n; i++) at[plan->row_position[i]] = i;
    for (int32_t j = 0; j < plan->n; j++) row_of_col[j] = at[plan->col_position[j]];
    for (int32_t j = 0; j < plan->n; j++) at[plan->col_position[j]] = j;
    for (int32_t k = 0; k < plan->n; k++)
        if (border->index_of[at[k]] < 0) order[count++] = at[k];
    for (int32_t k = 0; k < border->count; k++) order[count++] = border->unknowns[k];
}

plu_status plu_border_plan(plu_border *border, plu_plan *plan) {
    plu_status status = PLU_OK;
    plu_context *context = border->whole.space->context;
    const plu_csr a = plu_store_pattern(&border->whole);
    plu_graph graph = {0};
    int32_t *lists = NULL, n = plan->n;
    bool *paired = NULL;
    PLU_TRY(PLU_NEW_ZERO(context, &lists, 3 * (int64_t)n));
    int32_t *row_of_col = lists + n, *order = row_of_col + n;
    read_pivots(border, plan, lists, row_of_col, order);
    if (plan->paired) PLU_TRY(PLU_NEW(context, &paired, n));
    for (int32_t j = 0; paired && j < n; j++) paired[j] = plan->paired[plan->col_position[j]];
    const plu_elimination pivots = {order, row_of_col, border->count, plan->layout.symmetric, .paired = paired};
    plu_plan_free(context, plan);
    PLU_TRY(plu_graph_build(context, &a, row_of_col, &graph));
    PLU_TRY(plu_plan_outline(context, &graph, &pivots, plan));
done:
    plu_graph_free(context, &graph);
    plu_free(context, lists);
    plu_free(context, paired);
    return status;
}

void plu_border_close(plu_border *border) {
    if (!border->whole.space) return;
    plu_border_unprepare(border);
    plu_free(border->whole.space->context, border->unknowns);
    plu_free(border->whole.space->context, border->index_of);
    plu_store_close(&border->whole);
    *border = (plu_border){0};
}
