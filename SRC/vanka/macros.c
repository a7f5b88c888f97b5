/* macros.c: see macros.h. Messages number macros and indices as the caller does. */
#include "vanka/macros.h"
#include "analyze/magnitude.h"
#include "analyze/sorted.h"
#include "matrix/view.h"

static plu_status check_view(plu_context *context, const plu_macros *view) {
    if (view->count < 0 || view->count >= INT32_MAX)
        return plu_fail(context, PLU_ERR_ARG, "the macros have count = %" PRId64 ", outside 0 to 2^31 - 2",
                        view->count);
    if ((unsigned)view->index_type > PLU_INT64 || (unsigned)view->memory > PLU_DEVICE || (unsigned)view->base > 1)
        return plu_fail(context, PLU_ERR_ARG,
                        "the macros have index_type = %d, memory = %d and base = %d; each must be 0 or 1",
                        (int)view->index_type, (int)view->memory, view->base);
    if (!view->start && view->count > 0 && (view->size < 1 || view->size > PLU_LARGEST_MACRO))
        return plu_fail(context, PLU_ERR_ARG, "the macros have no starts, and size = %" PRId64 " is outside 1 to %d",
                        view->size, PLU_LARGEST_MACRO);
    return PLU_OK;
}

/* A copy on the host of one of the view's arrays. */
static plu_status fetch(plu_handle *handle, const plu_macros *view, const void *array, int64_t count, void **copy) {
    size_t size = plu_index_size(view->index_type);
    PLU_CHECK(plu_space_new(&handle->host, copy, count, size));
    return plu_copy_bytes(handle, *copy, PLU_HOST, array, view->memory, (size_t)count * size);
}

static plu_status read_starts(plu_context *context, const plu_macros *view, const void *given, int64_t *start) {
    if (given && plu_index_at(given, view->index_type, 0) != view->base)
        return plu_fail(context, PLU_ERR_ARG, "the first macro starts at %" PRId64 ", not at the base %d",
                        plu_index_at(given, view->index_type, 0), view->base);
    for (int64_t m = 0; m < view->count; m++) {
        int64_t first = start[m] + view->base,
                end = given ? plu_index_at(given, view->index_type, m + 1) : first + view->size;
        if (end < first || end > first + PLU_LARGEST_MACRO)
            return plu_fail(context, PLU_ERR_ARG,
                            "macro %" PRId64 " starts at %" PRId64 " and ends at %" PRId64
                            "; it may have 0 to %d indices",
                            m + view->base, first, end, PLU_LARGEST_MACRO);
        start[m + 1] = end - view->base;
    }
    return PLU_OK;
}

static plu_status read_indices(plu_context *context, const plu_macros *view, const void *given,
                               plu_index_lists *lists) {
    for (int32_t m = 0; m < lists->count; m++)
        for (int64_t p = lists->start[m]; p < lists->start[m + 1]; p++) {
            int64_t index = plu_index_at(given, view->index_type, p);
            if (index < view->base || index >= INT32_MAX)
                return plu_fail(context, PLU_ERR_ARG,
                                "macro %d has the index %" PRId64 ", outside any matrix with base %d", m + view->base,
                                index, view->base);
            lists->index[p] = (int32_t)(index - view->base);
        }
    return PLU_OK;
}

plu_status plu_copy_macros(plu_handle *handle, const plu_macros *view, plu_index_lists *lists) {
    plu_status status = PLU_OK;
    plu_context *context = &handle->context;
    void *start = NULL, *index = NULL;
    PLU_CHECK(check_view(context, view));
    lists->count = (int32_t)view->count;
    lists->base = view->base;
    PLU_TRY(PLU_NEW_ZERO(context, &lists->start, view->count + 1));
    if (view->start) PLU_TRY(fetch(handle, view, view->start, view->count + 1, &start));
    PLU_TRY(read_starts(context, view, start, lists->start));
    int64_t listed = lists->start[lists->count];
    if (listed > 0 && !view->index) PLU_TRY(plu_fail(context, PLU_ERR_ARG, "the macros' index array is NULL"));
    PLU_TRY(PLU_NEW(context, &lists->index, listed));
    PLU_TRY(fetch(handle, view, view->index, listed, &index));
    status = read_indices(context, view, index, lists);
done:
    plu_free(context, start);
    plu_free(context, index);
    return status;
}

/* A given list, and the unknowns that its indices name. */
typedef struct {
    const plu_index_lists *lists;
    const char *where;
    int32_t first, tile, tiles;
} macro_source;

/* Appends the source's share of macro m. `holder` has the latest macro of each unknown, plus one. */
static plu_status append_share(plu_context *context, const macro_source *s, int32_t m, int32_t *holder,
                               plu_index_lists *macros) {
    int base = s->lists->base;
    for (int64_t p = s->lists->start[m]; p < s->lists->start[m + 1]; p++) {
        int32_t index = s->lists->index[p];
        if (index >= s->tiles)
            return plu_fail(context, PLU_ERR_ARG, "macro %d has the index %d%s, outside %d to %d", m + base,
                            index + base, s->where, base, s->tiles - 1 + base);
        int32_t unknown = s->first + index * s->tile;
        if (holder[unknown] == m + 1)
            return plu_fail(context, PLU_ERR_ARG, "macro %d has the index %d twice%s", m + base, index + base,
                            s->where);
        holder[unknown] = m + 1;
        for (int32_t k = 0; k < s->tile; k++) macros->index[macros->start[m + 1]++] = unknown + k;
    }
    return PLU_OK;
}

static plu_status check_size(plu_context *context, const plu_index_lists *macros, int32_t m) {
    if (plu_list_size(macros, m) <= PLU_LARGEST_MACRO) return PLU_OK;
    return plu_fail(context, PLU_ERR_ARG, "macro %d has %d unknowns; the most is %d", m + macros->base,
                    plu_list_size(macros, m), PLU_LARGEST_MACRO);
}

plu_status plu_join_macros(plu_context *context, int list_count, const plu_index_lists *given,
                           const plu_block_shape *shape, plu_index_lists *macros) {
    plu_status status = PLU_OK;
    int32_t n = (int32_t)(shape->rows[0] + shape->rows[1]), *holder = NULL;
    macro_source sources[2] = {{given, "", 0, 1, n}};
    int64_t listed = 0;
    if (list_count > shape->side)
        return plu_fail(context, PLU_ERR_ARG, "there are two lists of macros, but K is one block");
    for (int l = 0; l < list_count; l++) {
        const char *where = list_count == 1 ? "" : l == 0 ? " in block 0" : " in block 1";
        if (list_count == shape->side)
            sources[l] = (macro_source){&given[l], where, (int32_t)(l * shape->rows[0]), shape->tile[l],
                                        (int32_t)(shape->rows[l] / shape->tile[l])};
        listed += given[l].start[given->count] * sources[l].tile;
    }
    macros->count = given->count;
    macros->base = given->base;
    PLU_TRY(PLU_NEW_ZERO(context, &macros->start, (int64_t)macros->count + 1));
    PLU_TRY(PLU_NEW(context, &macros->index, listed));
    PLU_TRY(PLU_NEW_ZERO(context, &holder, n));
    for (int32_t m = 0; m < macros->count; m++) {
        macros->start[m + 1] = macros->start[m];
        for (int l = 0; l < list_count; l++) PLU_TRY(append_share(context, &sources[l], m, holder, macros));
        PLU_TRY(check_size(context, macros, m));
    }
done:
    plu_free(context, holder);
    return status;
}

static bool lacks_diagonal(const plu_csr *k, int32_t i) {
    int64_t p = k->start[i] + plu_count_below(k->col + k->start[i], (int32_t)(k->start[i + 1] - k->start[i]), i);
    return p == k->start[i + 1] || k->col[p] != i || plu_magnitude(k, p) == 0;
}

plu_status plu_deduce_macros(plu_context *context, const plu_csr *k, int32_t first_pressure, plu_index_lists *macros) {
    plu_status status = PLU_OK;
    bool *pressure = NULL;
    int64_t capacity = 0;
    PLU_TRY(PLU_NEW(context, &pressure, k->rows));
    for (int32_t i = 0; i < k->rows; i++) {
        pressure[i] = first_pressure < k->rows ? i >= first_pressure : lacks_diagonal(k, i);
        if (pressure[i]) {
            macros->count++;
            capacity += k->start[i + 1] - k->start[i] + 1;
        }
    }
    if (macros->count == 0 && k->rows > 0)
        PLU_TRY(plu_fail(context, PLU_ERR_ARG,
                         "K has no zero on its diagonal to tell the pressures by: give the macros, "
                         "K in 2 x 2 blocks, or the option \"pressures\""));
    PLU_TRY(PLU_NEW_ZERO(context, &macros->start, (int64_t)macros->count + 1));
    PLU_TRY(PLU_NEW(context, &macros->index, capacity));
    for (int32_t i = 0, m = 0; i < k->rows; i++) {
        if (!pressure[i]) continue;
        int64_t end = macros->start[m];
        for (int64_t p = k->start[i]; p < k->start[i + 1]; p++)
            if (!pressure[k->col[p]]) macros->index[end++] = k->col[p];
        macros->index[end] = i;
        macros->start[m + 1] = end + 1;
        PLU_TRY(check_size(context, macros, m++));
    }
done:
    plu_free(context, pressure);
    return status;
}
