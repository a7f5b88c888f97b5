/* store.c: see store.h. */
#include "matrix/store.h"
#include "base/loop.h"
#include "matrix/import.h"
#include "matrix/view.h"

#include <string.h>

plu_status plu_signature_of(plu_space *reach, const plu_sparse *view, plu_signature *signature) {
    int64_t words = (int64_t)plu_index_size(view->index_type) / 4;
    signature->view = *view;
    signature->view.row = signature->view.col = signature->view.values = NULL;
    return reach->ops->fingerprint(reach, view->row, words * plu_row_array_length(view), view->col,
                                   words * plu_col_array_length(view), signature->print);
}

bool plu_same_signature(const plu_signature *a, const plu_signature *b) {
    const plu_sparse *v = &a->view, *w = &b->view;
    return v->rows == w->rows && v->cols == w->cols && v->nnz == w->nnz && v->format == w->format &&
           v->type == w->type && v->symmetry == w->symmetry && v->index_type == w->index_type && v->base == w->base &&
           a->print[0] == b->print[0] && a->print[1] == b->print[1];
}

typedef struct {
    plu_csr a;
    const plu_sparse *view;
    bool differs;
} comparison;

/* The view's own starts are not followed, as they may be wrong. Stored indices plus the base fit the view's type. */
static void compare_rows(void *job, int64_t begin, int64_t end) {
    comparison *c = job;
    const plu_csr a = c->a;
    const int32_t *start = c->view->row, *col = c->view->col, base = c->view->base;
    int32_t differences = 0;
#pragma omp simd reduction(| : differences)
    for (int64_t i = begin; i <= end; i++) differences |= start[i] ^ ((int32_t)a.start[i] + base);
#pragma omp simd reduction(| : differences)
    for (int64_t p = a.start[begin]; p < a.start[end]; p++) differences |= col[p] ^ (a.col[p] + base);
    if (differences) __atomic_store_n(&c->differs, true, __ATOMIC_RELAXED);
}

bool plu_store_has_pattern_of(const plu_store *store, const plu_sparse *view) {
    const plu_signature other = {*view, {store->signature.print[0], store->signature.print[1]}};
    if (!store->space || store->map.term || !plu_same_signature(&store->signature, &other)) return false;
    if (view->memory != PLU_HOST || view->format != PLU_CSR || view->index_type != PLU_INT32 || view->nnz == 0)
        return false;
    comparison c = {plu_store_pattern(store), view, false};
    plu_loop(plu_threads_for(store->space->context, view->nnz / 8), view->rows, compare_rows, &c);
    return !c.differs;
}

bool plu_store_has_values_of(const plu_store *store, const plu_sparse *view) {
    return store->loaded && store->space->memory == PLU_HOST && view->memory == PLU_HOST && !store->map.term &&
           view->values &&
           memcmp(store->scaled.a.values, view->values, (size_t)view->nnz * plu_type_size(view->type)) == 0;
}

static plu_status import_from(plu_space *reach, const plu_sparse *view, plu_store *store) {
    plu_status status = PLU_OK;
    plu_sparse on_host = *view;
    void *row = NULL, *col = NULL;
    if (view->memory == PLU_DEVICE) {
        size_t size = plu_index_size(view->index_type);
        if (view->row) PLU_TRY(plu_space_download(reach, &row, view->row, plu_row_array_length(view), size));
        if (view->col) PLU_TRY(plu_space_download(reach, &col, view->col, plu_col_array_length(view), size));
        on_host.row = row;
        on_host.col = col;
    }
    status = plu_import_pattern(reach->context, "A", &on_host, &store->scaled.a, &store->map);
done:
    plu_free(reach->context, row);
    plu_free(reach->context, col);
    return status;
}

plu_status plu_scaled_allocate(plu_space *space, plu_scaled *s) {
    PLU_CHECK(plu_space_new(space, &s->a.values, s->a.nnz, plu_type_size(s->a.type)));
    PLU_CHECK(plu_space_new(space, &s->row_scale, s->a.rows, sizeof(double)));
    return plu_space_new(space, &s->col_scale, s->a.cols, sizeof(double));
}

static void free_scaled(plu_space *space, plu_scaled *s) {
    plu_csr_free(space, &s->a);
    plu_space_free(space, s->row_scale);
    plu_space_free(space, s->col_scale);
}

plu_status plu_store_open(plu_space *host, plu_space *reach, const plu_sparse *view, const plu_signature *signature,
                          plu_store *store) {
    *store = (plu_store){.space = host, .kernels = plu_host_kernels(view->type), .signature = *signature};
    PLU_CHECK(import_from(reach, view, store));
    store->terms = store->map.start ? store->map.start[store->map.count] : store->map.count;
    return plu_scaled_allocate(host, &store->scaled);
}

plu_status plu_store_adopt(plu_space *device, const plu_kernels *kernels, const plu_csr *pattern,
                           const plu_signature *signature, plu_store *store) {
    plu_csr *left = &store->left_behind;
    *store = (plu_store){
        device, kernels, *signature, .scaled.a = *pattern, .map.count = pattern->nnz, .terms = pattern->nnz};
    *left = (plu_csr){pattern->rows, pattern->cols, pattern->nnz, .type = pattern->type};
    PLU_CHECK(plu_space_download(device, &left->start, pattern->start, (int64_t)left->rows + 1, sizeof *left->start));
    PLU_CHECK(plu_space_download(device, &left->col, pattern->col, left->nnz, sizeof *left->col));
    return plu_scaled_allocate(device, &store->scaled);
}

static plu_status upload_pattern(plu_space *space, const plu_csr *a, const plu_value_map *map, int64_t terms,
                                 plu_csr *to_a, plu_value_map *to_map) {
    *to_a = (plu_csr){.rows = a->rows, .cols = a->cols, .nnz = a->nnz, .type = a->type};
    *to_map = (plu_value_map){.count = map->count};
    PLU_CHECK(plu_space_upload(space, &to_a->start, a->start, (int64_t)a->rows + 1, sizeof *a->start));
    PLU_CHECK(plu_space_upload(space, &to_a->col, a->col, a->nnz, sizeof *a->col));
    if (map->start) PLU_CHECK(plu_space_upload(space, &to_map->start, map->start, map->count + 1, sizeof *map->start));
    if (map->term) PLU_CHECK(plu_space_upload(space, &to_map->term, map->term, terms, sizeof *map->term));
    return PLU_OK;
}

static plu_status upload_values(const plu_scaled *from, plu_space *device, const plu_scaled *to) {
    const plu_csr *a = &from->a;
    PLU_CHECK(
        plu_space_copy(device, to->a.values, PLU_DEVICE, a->values, PLU_HOST, (size_t)a->nnz * plu_type_size(a->type)));
    PLU_CHECK(
        plu_space_copy(device, to->row_scale, PLU_DEVICE, from->row_scale, PLU_HOST, (size_t)a->rows * sizeof(double)));
    return plu_space_copy(device, to->col_scale, PLU_DEVICE, from->col_scale, PLU_HOST,
                          (size_t)a->cols * sizeof(double));
}

plu_status plu_store_move(plu_store *store, plu_space *device, const plu_kernels *kernels) {
    plu_status status = PLU_OK;
    plu_store moved = {device, kernels, store->signature, .loaded = store->loaded, .terms = store->terms};
    PLU_TRY(upload_pattern(device, &store->scaled.a, &store->map, store->terms, &moved.scaled.a, &moved.map));
    PLU_TRY(plu_scaled_allocate(device, &moved.scaled));
    if (store->loaded) PLU_TRY(upload_values(&store->scaled, device, &moved.scaled));
    moved.left_behind = plu_store_pattern(store);
    store->scaled.a.start = NULL;
    store->scaled.a.col = NULL;
done:
    plu_store_close(status == PLU_OK ? store : &moved);
    if (status == PLU_OK) *store = moved;
    return status;
}

plu_csr plu_store_pattern(const plu_store *store) {
    plu_csr pattern = store->space->memory == PLU_HOST ? store->scaled.a : store->left_behind;
    pattern.values = NULL;
    return pattern;
}

plu_status plu_store_load(plu_store *store, plu_space *reach, const plu_sparse *view) {
    plu_space *space = store->space, *mover = space->memory == PLU_DEVICE ? space : reach;
    size_t size = plu_type_size(view->type), bytes = (size_t)view->nnz * size;
    void *values = store->scaled.a.values;
    store->transpose_current = false;
    store->loaded = true;
    if (view->nnz == 0) return PLU_OK;
    if (!store->map.term) return plu_space_copy(mover, values, space->memory, view->values, view->memory, bytes);
    if (view->memory == space->memory) return store->kernels->gather_values(space, &store->map, view->values, values);
    if (!store->staged) PLU_CHECK(plu_space_new(space, &store->staged, view->nnz, size));
    PLU_CHECK(plu_space_copy(mover, store->staged, space->memory, view->values, view->memory, bytes));
    return store->kernels->gather_values(space, &store->map, store->staged, values);
}

int64_t plu_store_load_bytes(const plu_store *store, const plu_sparse *view) {
    bool stages = store->map.term && view->memory != store->space->memory && !store->staged;
    return stages ? view->nnz * (int64_t)plu_type_size(view->type) : 0;
}

static plu_status make_transpose(plu_store *store) {
    plu_status status = PLU_OK;
    plu_space *space = store->space, host = plu_host_space(space->context);
    const plu_csr a = plu_store_pattern(store);
    plu_csr pattern = {0};
    plu_value_map map = {0};
    PLU_TRY(plu_transpose_pattern(space->context, &a, &pattern, &map));
    PLU_TRY(upload_pattern(space, &pattern, &map, map.count, &store->transpose, &store->transpose_map));
    PLU_TRY(plu_space_new(space, &store->transpose.values, a.nnz, plu_type_size(a.type)));
done:
    plu_csr_free(&host, &pattern);
    plu_value_map_free(&host, &map);
    if (status != PLU_OK) {
        plu_csr_free(space, &store->transpose);
        plu_value_map_free(space, &store->transpose_map);
    }
    return status;
}

plu_status plu_store_transpose(plu_store *store, const plu_csr **transpose) {
    if (!store->transpose.values) PLU_CHECK(make_transpose(store));
    if (!store->transpose_current)
        PLU_CHECK(store->kernels->gather_values(store->space, &store->transpose_map, store->scaled.a.values,
                                                store->transpose.values));
    store->transpose_current = true;
    *transpose = &store->transpose;
    return PLU_OK;
}

void plu_store_close(plu_store *store) {
    plu_space *space = store->space;
    if (!space) return;
    plu_space host = plu_host_space(space->context);
    plu_csr_free(&host, &store->left_behind);
    free_scaled(space, &store->scaled);
    plu_value_map_free(space, &store->map);
    plu_space_free(space, store->staged);
    plu_csr_free(space, &store->transpose);
    plu_value_map_free(space, &store->transpose_map);
    *store = (plu_store){0};
}

plu_status plu_store_borrow(const plu_store *store, plu_scaled *host) {
    plu_space *space = store->space;
    const plu_scaled *s = &store->scaled;
    *host = *s;
    if (space->memory == PLU_HOST) return PLU_OK;
    *host = (plu_scaled){.a = store->left_behind};
    PLU_CHECK(plu_space_download(space, &host->a.values, s->a.values, s->a.nnz, plu_type_size(s->a.type)));
    PLU_CHECK(plu_space_download(space, &host->row_scale, s->row_scale, s->a.rows, sizeof(double)));
    return plu_space_download(space, &host->col_scale, s->col_scale, s->a.cols, sizeof(double));
}

void plu_store_give_back(const plu_store *store, plu_scaled *host) {
    plu_space host_space = plu_host_space(store->space->context);
    host->a.start = NULL;
    host->a.col = NULL;
    if (store->space->memory != PLU_HOST) free_scaled(&host_space, host);
    *host = (plu_scaled){0};
}
