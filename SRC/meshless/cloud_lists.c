/* cloud_lists.c: neighbours that the caller names, as lists or by the elements of a mesh. They are checked and put in
 * order on the host. */
#include "meshless/cloud.h"

#include <stdlib.h>

static plu_status check_lists(plu_cloud *cloud, const plu_lists *lists, const char *row_name) {
    plu_executor *exec = &cloud->exec;
    if (!cloud->version) return plu_refuse(exec, "the cloud has no points yet");
    if (!lists || !lists->start || (lists->pairs > 0 && !lists->neighbor))
        return plu_refuse(exec, "the lists, or one of their arrays, are NULL");
    if (lists->rows < 0 || lists->start[0] != 0 || lists->start[lists->rows] != lists->pairs)
        return plu_refuse(exec, "the starts of %" PRId64 " lists must run from 0 to their %" PRId64 " entries",
                          lists->rows, lists->pairs);
    for (int64_t row = 0; row < lists->rows; row++) {
        if (lists->start[row + 1] < lists->start[row] || lists->start[row + 1] > lists->pairs)
            return plu_refuse(exec, "the list of %s %" PRId64 " ends before it starts, or after the last entry",
                              row_name, row);
        for (int64_t k = lists->start[row]; k < lists->start[row + 1]; k++)
            if (lists->neighbor[k] < 0 || lists->neighbor[k] >= cloud->grid.points.count)
                return plu_refuse(exec, "%s %" PRId64 " names point %d, and the points are 0 to %" PRId64, row_name,
                                  row, (int)lists->neighbor[k], cloud->grid.points.count - 1);
    }
    return PLU_OK;
}

static int ascending(const void *a, const void *b) {
    return (*(const int32_t *)a > *(const int32_t *)b) - (*(const int32_t *)a < *(const int32_t *)b);
}

/* Sorts each row where it is, drops its own point and repeats, and uploads what is left. */
static plu_status keep_lists(plu_arena *arena, int64_t rows, int64_t *start, int32_t *entry, plu_search *search) {
    int64_t kept = 0, longest = 0;
    for (int64_t row = 0; row < rows; row++) {
        int64_t first = start[row], end = start[row + 1];
        qsort(entry + first, (size_t)(end - first), sizeof *entry, ascending);
        start[row] = kept;
        for (int64_t k = first; k < end; k++)
            if (entry[k] != row && (kept == start[row] || entry[k] != entry[kept - 1])) entry[kept++] = entry[k];
        longest = PLU_MAX(longest, kept - start[row]);
    }
    start[rows] = kept;
    search->rows = 0;
    PLU_CHECK(PLU_RESERVE(arena, &search->start, rows + 1));
    PLU_CHECK(PLU_RESERVE(arena, &search->neighbor, kept));
    PLU_CHECK(PLU_UPLOAD(arena->exec, search->start, start, rows + 1));
    PLU_CHECK(PLU_UPLOAD(arena->exec, search->neighbor, entry, kept));
    search->rows = rows;
    search->pairs = kept;
    search->longest = longest;
    return PLU_OK;
}

plu_status plu_cloud_set_lists(plu_cloud *cloud, const plu_lists *lists) {
    if (!cloud) return PLU_ERR_ARG;
    plu_executor *exec = plu_cloud_begin(cloud);
    plu_support *support = NULL;
    int64_t *start = NULL;
    int32_t *entry = NULL;
    PLU_CHECK(check_lists(cloud, lists, "point"));
    if (lists->rows != cloud->grid.owned)
        return plu_refuse(exec, "there are %" PRId64 " lists, and %" PRId64 " owned points", lists->rows,
                          cloud->grid.owned);
    PLU_CHECK(PLU_BORROW_HOST(exec, &start, lists->rows + 1));
    PLU_CHECK(PLU_BORROW_HOST(exec, &entry, lists->pairs));
    memcpy(start, lists->start, (size_t)(lists->rows + 1) * sizeof *start);
    if (lists->pairs > 0) memcpy(entry, lists->neighbor, (size_t)lists->pairs * sizeof *entry);
    PLU_CHECK(plu_support_create(cloud, &support));
    support->origin = PLU_GIVEN;
    support->version = cloud->version;
    support->points = cloud->grid.points.count;
    plu_status status = keep_lists(&support->arena, lists->rows, start, entry, &support->search);
    plu_support_release(status == PLU_OK ? cloud->support : support);
    if (status == PLU_OK) cloud->support = support;
    return status;
}

plu_status plu_cloud_set_connectivity(plu_cloud *cloud, const plu_lists *elements) {
    if (!cloud) return PLU_ERR_ARG;
    plu_executor *exec = plu_cloud_begin(cloud);
    int64_t n = cloud->grid.points.count, *start = NULL;
    int32_t *entry = NULL;
    if (!elements) {
        cloud->mesh.rows = 0;
        return PLU_OK;
    }
    PLU_CHECK(check_lists(cloud, elements, "element"));
    PLU_CHECK(PLU_BORROW_HOST(exec, &start, n + 1));
    memset(start, 0, (size_t)(n + 1) * sizeof *start);
    /* Each node gets all nodes of its elements. The starts first mark the ends, and count down. */
    const int64_t *first = elements->start;
    for (int64_t e = 0; e < elements->rows; e++)
        for (int64_t k = first[e]; k < first[e + 1]; k++) start[elements->neighbor[k]] += first[e + 1] - first[e];
    for (int64_t p = 0; p < n; p++) start[p + 1] += start[p];
    PLU_CHECK(PLU_BORROW_HOST(exec, &entry, start[n]));
    for (int64_t e = 0; e < elements->rows; e++)
        for (int64_t k = first[e]; k < first[e + 1]; k++)
            for (int64_t j = first[e]; j < first[e + 1]; j++)
                entry[--start[elements->neighbor[k]]] = elements->neighbor[j];
    return keep_lists(&cloud->grid.arena, n, start, entry, &cloud->mesh);
}
