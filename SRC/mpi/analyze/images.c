/* images.c: makes graphs from the mirror images of a slab's entries: that of A + A^T, and a contracted one. */
#include "mpi/analyze/temporaries.h"
#include "mpi/engine.h"

#include <string.h>

/* An entry, or with its indices exchanged its mirror image. */
typedef struct {
    int32_t row, col;
} entry;

/* Sends the mirror image of each of the rank's entries to the owner of its row. `id` renames the local columns. */
static plu_status send_images(plu_temporaries *w, plu_peers *peers, const plu_slab *rows, const int32_t *id,
                              const int64_t *first_row, plu_route *route, entry **arrived) {
    int32_t *owner = NULL;
    int64_t *next = NULL;
    entry *leaving = NULL;
    PLU_CHECK(PLU_TEMP(w, &owner, rows->a.cols));
    PLU_CHECK(PLU_TEMP(w, &next, peers->network.size));
    PLU_CHECK(PLU_TEMP(w, &leaving, rows->a.nnz));
    PLU_CHECK(plu_route_open(peers, route));
    for (int32_t j = 0; j < rows->a.cols; j++) owner[j] = plu_row_owner(peers, first_row, id[j]);
    for (int64_t k = 0; k < rows->a.nnz; k++) route->leaving_start[owner[rows->a.col[k]] + 1]++;
    PLU_CHECK(plu_route_announce(peers, route));
    memcpy(next, route->leaving_start, (size_t)peers->network.size * sizeof *next);
    for (int32_t i = 0; i < rows->a.rows; i++)
        for (int64_t k = rows->a.start[i]; k < rows->a.start[i + 1]; k++)
            leaving[next[owner[rows->a.col[k]]]++] = (entry){id[rows->a.col[k]], id[rows->own + i]};
    PLU_CHECK(PLU_AGREE(peers, PLU_NEW(w->context, arrived, route->arriving)));
    plu_route_forth(peers, route, sizeof *leaving, leaving, *arrived);
    return plu_peers_health(peers);
}

/* The images come by ascending column, so each row takes its own entries as it passes them. */
static plu_status merge_images(plu_temporaries *w, const plu_slab *rows, const entry *images, int64_t count,
                               plu_csr *sum) {
    const plu_csr *a = &rows->a;
    int64_t *next = NULL, *end = NULL; /* of each row: its next own entry, and its end in the sum */
    *sum = (plu_csr){a->rows, rows->n, .type = a->type};
    PLU_CHECK(PLU_TEMP(w, &next, a->rows));
    PLU_CHECK(PLU_TEMP(w, &end, a->rows));
    PLU_CHECK(PLU_NEW_ZERO(w->context, &sum->start, a->rows + 1));
    PLU_CHECK(PLU_NEW(w->context, &sum->col, a->nnz + count));
    for (int64_t k = 0; k < count; k++) sum->start[images[k].row - rows->first + 1]++;
    for (int32_t i = 0; i < a->rows; i++) {
        next[i] = a->start[i];
        end[i] = sum->start[i];
        sum->start[i + 1] += end[i] + (a->start[i + 1] - a->start[i]);
    }
    for (const entry *image = images; image < images + count; image++) {
        const int32_t i = image->row - rows->first;
        for (; next[i] < a->start[i + 1] && rows->column[a->col[next[i]]] <= image->col; next[i]++)
            if (rows->column[a->col[next[i]]] < image->col) sum->col[end[i]++] = rows->column[a->col[next[i]]];
        sum->col[end[i]++] = image->col;
    }
    for (int32_t i = 0; i < a->rows; i++) {
        const int64_t length = end[i] - sum->start[i];
        memmove(sum->col + sum->nnz, sum->col + sum->start[i], (size_t)length * sizeof *sum->col);
        sum->start[i] = sum->nnz;
        sum->nnz += length;
        for (int64_t k = next[i]; k < a->start[i + 1]; k++) sum->col[sum->nnz++] = rows->column[a->col[k]];
    }
    sum->start[a->rows] = sum->nnz;
    return PLU_OK;
}

plu_status plu_mpi_find_graph(plu_mpi_engine *e, plu_slab *sum, plu_slab **graph) {
    plu_temporaries w = {.context = e->peers.context};
    plu_route route = {0};
    entry *images = NULL;
    bool symmetric = false;
    PLU_CHECK(plu_mpi_has_symmetric_pattern(e, &symmetric));
    *graph = symmetric ? &e->slab : sum;
    if (symmetric) return PLU_OK;
    plu_status status =
        plu_temporaries_close(&w, send_images(&w, &e->peers, &e->slab, e->slab.column, e->first_row, &route, &images));
    if (status == PLU_OK)
        status = plu_temporaries_close(&w, merge_images(&w, &e->slab, images, route.arriving, &sum->a));
    plu_route_free(w.context, &route);
    plu_free(w.context, images);
    PLU_CHECK(status);
    return plu_slab_localize(&e->peers, e->first_row, sum);
}

static plu_status sort_images(plu_context *context, const entry *images, int64_t count, int64_t first_row, plu_csr *a) {
    PLU_CHECK(PLU_NEW_ZERO(context, &a->start, (int64_t)a->rows + 2));
    PLU_CHECK(PLU_NEW(context, &a->col, count));
    for (int64_t k = 0; k < count; k++) a->start[images[k].row - first_row + 2]++;
    for (int32_t i = 0; i < a->rows; i++) a->start[i + 2] += a->start[i + 1];
    for (int64_t k = 0; k < count; k++) a->col[a->start[images[k].row - first_row + 1]++] = images[k].col;
    plu_tidy_lists(a->rows, a->start, a->col);
    a->nnz = a->start[a->rows];
    return PLU_OK;
}

plu_status plu_contract_slab(plu_peers *peers, const plu_slab *graph, const int32_t *vertex,
                             const int64_t *first_vertex, plu_slab *contracted) {
    plu_temporaries w = {.context = peers->context};
    const int64_t *own = first_vertex + peers->network.rank;
    plu_route route = {0};
    entry *images = NULL;
    contracted->a = (plu_csr){(int32_t)(own[1] - own[0]), .cols = (int32_t)first_vertex[peers->network.size]};
    plu_status status = plu_temporaries_close(&w, send_images(&w, peers, graph, vertex, first_vertex, &route, &images));
    if (status == PLU_OK) status = sort_images(w.context, images, route.arriving, own[0], &contracted->a);
    plu_route_free(w.context, &route);
    plu_free(w.context, images);
    PLU_CHECK(status);
    return plu_slab_localize(peers, first_vertex, contracted);
}
