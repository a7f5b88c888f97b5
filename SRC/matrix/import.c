/* import.c: see import.h. Each check runs in parallel, and names the first fault in the caller's numbering. */
#include "matrix/import.h"
#include "matrix/compress.h"
#include "matrix/view.h"

typedef struct {
    plu_context *context;
    const char *name;
    const plu_sparse *view;
} source;

/* A view's rows or its columns. */
typedef struct {
    const char *word;
    const void *array;
    int64_t size;
} axis;

static const char *base_hint(const plu_sparse *view) {
    return view->base ? "; the numbers fit base = 0" : "; the numbers fit base = 1";
}

static plu_status read_starts(const source *s, axis major, int64_t **starts) {
    const plu_sparse *view = s->view;
    if (!major.array) return PLU_NEW_ZERO(s->context, starts, major.size + 1);
    PLU_CHECK(PLU_NEW(s->context, starts, major.size + 1));
    int64_t first = plu_index_at(major.array, view->index_type, 0), fault = major.size;
    int64_t last = plu_index_at(major.array, view->index_type, major.size), *start = *starts;
    start[0] = 0;
    if (first != view->base)
        return plu_fail(s->context, PLU_ERR_ARG, "the first %s of %s starts at %" PRId64 ", not at %d%s", major.word,
                        s->name, first, view->base,
                        first == 1 - view->base && last == first + view->nnz ? base_hint(view) : "");
#pragma omp parallel for reduction(min : fault) num_threads(plu_threads_for(s->context, major.size))
    for (int64_t i = 0; i < major.size; i++) {
        int64_t end = plu_index_at(major.array, view->index_type, i + 1);
        if (end < first || end < plu_index_at(major.array, view->index_type, i))
            fault = PLU_MIN(fault, i);
        else
            start[i + 1] = end - first;
    }
    if (fault < major.size)
        return plu_fail(s->context, PLU_ERR_ARG,
                        "the starts of %s decrease: %s %" PRId64 " starts at %" PRId64 " and ends at %" PRId64, s->name,
                        major.word, fault + view->base, plu_index_at(major.array, view->index_type, fault),
                        plu_index_at(major.array, view->index_type, fault + 1));
    if (last != first + view->nnz)
        return plu_fail(s->context, PLU_ERR_ARG, "the %s starts of %s count %" PRId64 " entries, but nnz is %" PRId64,
                        major.word, s->name, last - first, view->nnz);
    return PLU_OK;
}

static bool fits_other_base(const plu_sparse *view, axis along) {
    for (int64_t k = 0; k < view->nnz; k++) {
        int64_t index = plu_index_at(along.array, view->index_type, k);
        if (index < 1 - view->base || index >= along.size + 1 - view->base) return false;
    }
    return true;
}

static plu_status read_indices(const source *s, axis along, int32_t **indices) {
    const plu_sparse view = *s->view;
    PLU_CHECK(PLU_NEW(s->context, indices, view.nnz));
    int32_t *to = *indices;
    int64_t fault = view.nnz;
#pragma omp parallel for reduction(min : fault) num_threads(plu_threads_for(s->context, view.nnz / 4))
    for (int64_t k = 0; k < view.nnz; k++) {
        uint64_t index = (uint64_t)plu_index_at(along.array, view.index_type, k) - (uint64_t)view.base;
        if (index >= (uint64_t)along.size) fault = PLU_MIN(fault, k);
        to[k] = (int32_t)index;
    }
    if (fault == view.nnz) return PLU_OK;
    return plu_fail(s->context, PLU_ERR_ARG,
                    "entry %" PRId64 " of %s has the %s index %" PRId64 ", outside %d to %" PRId64 "%s",
                    fault + view.base, s->name, along.word, plu_index_at(along.array, view.index_type, fault),
                    view.base, along.size - 1 + view.base, fits_other_base(&view, along) ? base_hint(&view) : "");
}

static bool rows_ascend(const plu_context *context, int64_t rows, const int64_t *start, const int32_t *col) {
    int disorder = 0;
#pragma omp parallel for reduction(| : disorder) num_threads(plu_threads_for(context, start[rows] / 4))
    for (int64_t i = 0; i < rows; i++)
        for (int64_t k = start[i] + 1; k < start[i + 1]; k++) disorder |= col[k] <= col[k - 1];
    return !disorder;
}

static plu_status expand_starts(plu_context *context, int64_t size, const int64_t *start, int32_t **indices) {
    PLU_CHECK(PLU_NEW(context, indices, start[size]));
    int32_t *to = *indices;
#pragma omp parallel for num_threads(plu_threads_for(context, start[size] / 4))
    for (int64_t i = 0; i < size; i++)
        for (int64_t k = start[i]; k < start[i + 1]; k++) to[k] = (int32_t)i;
    return PLU_OK;
}

/* Mirroring a matrix that has both triangles would double its entries without a word. */
static plu_status check_one_triangle(const source *s, const plu_triplets *t) {
    int64_t lower = t->count, upper = t->count;
#pragma omp parallel for reduction(min : lower, upper) num_threads(plu_threads_for(s->context, t->count / 4))
    for (int64_t k = 0; k < t->count; k++) {
        if (t->row[k] > t->col[k]) lower = PLU_MIN(lower, k);
        if (t->row[k] < t->col[k]) upper = PLU_MIN(upper, k);
    }
    if (lower == t->count || upper == t->count) return PLU_OK;
    int base = s->view->base;
    return plu_fail(s->context, PLU_ERR_ARG,
                    "%s is said to be stored as one triangle, but has entries at (%d, %d) and (%d, %d)", s->name,
                    t->row[lower] + base, t->col[lower] + base, t->row[upper] + base, t->col[upper] + base);
}

static void discard(plu_context *context, plu_csr *a, plu_value_map *map) {
    plu_space host = plu_host_space(context);
    plu_csr_free(&host, a);
    plu_value_map_free(&host, map);
}

plu_status plu_import_pattern(plu_context *context, const char *name, const plu_sparse *view, plu_csr *a,
                              plu_value_map *map) {
    plu_status status = PLU_OK;
    const source s = {context, name, view};
    const axis rows = {"row", view->row, view->rows}, cols = {"column", view->col, view->cols};
    int64_t *start = NULL;
    int32_t *row = NULL, *col = NULL;
    *a = (plu_csr){.rows = (int32_t)view->rows, .cols = (int32_t)view->cols, .nnz = view->nnz, .type = view->type};
    *map = (plu_value_map){.count = view->nnz};

    if (view->format != PLU_TRIPLETS) PLU_TRY(read_starts(&s, view->format == PLU_CSR ? rows : cols, &start));
    PLU_TRY(view->format == PLU_CSC ? expand_starts(context, cols.size, start, &col) : read_indices(&s, cols, &col));
    if (view->format == PLU_CSR && view->symmetry == PLU_GENERAL && rows_ascend(context, rows.size, start, col)) {
        a->start = start;
        a->col = col;
        return PLU_OK;
    }
    PLU_TRY(view->format == PLU_CSR ? expand_starts(context, rows.size, start, &row) : read_indices(&s, rows, &row));
    const plu_triplets triplets = {view->nnz, row, col, view->symmetry};
    if (view->symmetry != PLU_GENERAL) PLU_TRY(check_one_triangle(&s, &triplets));
    PLU_TRY(plu_compress(context, &triplets, a, map));
done:
    plu_free(context, start);
    plu_free(context, row);
    plu_free(context, col);
    if (status != PLU_OK) discard(context, a, map);
    return status;
}

plu_status plu_transpose_pattern(plu_context *context, const plu_csr *a, plu_csr *transpose, plu_value_map *map) {
    plu_status status = PLU_OK;
    int32_t *row = NULL;
    *transpose = (plu_csr){.rows = a->cols, .cols = a->rows, .type = a->type};
    *map = (plu_value_map){0};
    PLU_TRY(expand_starts(context, a->rows, a->start, &row));
    PLU_TRY(plu_compress(context, &(plu_triplets){a->nnz, a->col, row, PLU_GENERAL}, transpose, map));
done:
    plu_free(context, row);
    if (status != PLU_OK) discard(context, transpose, map);
    return status;
}
