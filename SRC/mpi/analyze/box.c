/* box.c: the shells of a plain grid (analyze/order/box.h). Its cuts read no edge, so every row stays where it is. */
#include "analyze/order/box.h"
#include "mpi/analyze/shells.h"

#include <string.h>

/* Gives a row's neighbours by their global numbers, and returns their count; or -1 if a grid has fewer. */
static int32_t list_neighbours(const plu_slab *rows, int32_t i, int32_t neighbour[2 * PLU_BOX_AXES]) {
    int32_t degree = 0;
    for (int64_t k = rows->a.start[i]; k < rows->a.start[i + 1]; k++) {
        if (rows->a.col[k] == rows->own + i) continue;
        if (degree == 2 * PLU_BOX_AXES) return -1;
        neighbour[degree++] = rows->column[rows->a.col[k]];
    }
    return degree;
}

static plu_box guess_box(plu_peers *peers, const plu_slab *rows) {
    int32_t neighbour[2 * PLU_BOX_AXES];
    plu_box box = {0};
    if (rows->first == 0 && rows->a.rows > 0) {
        const int32_t degree = list_neighbours(rows, 0, neighbour);
        box = plu_box_of_corner(rows->n, neighbour, degree);
    }
    plu_combine(peers, &box, 1, sizeof box, plu_fold_sum_ints);
    return box;
}

/* Whether the rank's rows are those of the grid. */
static bool measure_rows(const plu_box *box, const plu_slab *rows, int32_t *distance) {
    enum { BATCH = 256 };
    int32_t adjacent[BATCH][2 * PLU_BOX_AXES], degree[BATCH], *level[PLU_BOX_FIELDS];
    int64_t start[BATCH];
    const plu_weighted lists = {.start = start, .degree = degree, .adjacent = *adjacent};
    for (int64_t first = 0; first < rows->a.rows; first += BATCH) {
        const int32_t count = (int32_t)PLU_MIN(BATCH, rows->a.rows - first);
        for (int32_t v = 0; v < count; v++) {
            start[v] = (int64_t)v * 2 * PLU_BOX_AXES;
            if ((degree[v] = list_neighbours(rows, (int32_t)first + v, adjacent[v])) < 0) return false;
        }
        for (int64_t k = 0; k < box->fields; k++) level[k] = distance + k * rows->a.rows + first;
        if (!plu_box_measure(box, &lists, rows->first + (int32_t)first, plu_chunk_of(count, 1, 0), level)) return false;
    }
    return true;
}

static plu_status keep_rows(plu_peers *peers, const plu_slab *rows, plu_shells *shells) {
    const int32_t count = rows->a.rows;
    PLU_CHECK(PLU_NEW(peers->context, &shells->vertex, count));
    PLU_CHECK(PLU_NEW(peers->context, &shells->weight, count));
    memcpy(shells->depth + rows->own, shells->distance, (size_t)count * sizeof *shells->depth);
    for (int32_t v = 0; v < count; v++) shells->vertex[v] = peers->network.rank;
    PLU_CHECK(plu_route_build(peers, count, shells->vertex, &shells->route));
    for (int32_t v = 0; v < count; v++) {
        shells->vertex[v] = v;
        shells->weight[v] = 1;
    }
    shells->graph.a.rows = shells->graph.a.cols = count;
    return PLU_OK;
}

plu_status plu_shells_of_box(plu_peers *peers, const plu_slab *rows, int32_t most_levels, plu_shells *shells) {
    const plu_box box = guess_box(peers, rows);
    PLU_CHECK(plu_peers_health(peers));
    if (box.fields == 0 || box.height >= most_levels) return PLU_OK;
    PLU_CHECK(PLU_AGREE(peers, PLU_NEW(peers->context, &shells->distance, (int64_t)box.fields * rows->a.rows)));
    bool differs = !measure_rows(&box, rows, shells->distance);
    plu_combine(peers, &differs, 1, sizeof differs, plu_fold_or);
    PLU_CHECK(plu_peers_health(peers));
    if (differs) {
        plu_free(peers->context, shells->distance);
        shells->distance = NULL;
        return PLU_OK;
    }
    shells->of_box = true;
    shells->components = 1;
    shells->first_level[1] = box.height + 1;
    shells->whole = rows->n;
    shells->fields = box.fields;
    return keep_rows(peers, rows, shells);
}
