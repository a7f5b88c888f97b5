/* slab.c: see slab.h. */
#include "mpi/slab.h"

int plu_row_owner(const plu_peers *peers, const int64_t *first_row, int32_t row) {
    int rank = 0;
    for (int count = peers->network.size, half; (half = count / 2) > 0; count -= half)
        rank += first_row[rank + half] <= row ? half : 0;
    return rank;
}

static int32_t ghost_count(const plu_slab *slab) { return slab->a.cols - slab->a.rows; }
static int64_t ghost_column(const plu_slab *slab, int64_t k) { return k < slab->own ? k : k + slab->a.rows; }

static plu_status renumber(plu_context *context, plu_slab *slab) {
    plu_csr *a = &slab->a;
    int32_t *local = NULL, count = 0;
    PLU_CHECK(PLU_NEW_ZERO(context, &local, slab->n));
    for (int64_t k = 0; k < a->nnz; k++) local[a->col[k]] = 1;
    for (int32_t i = 0; i < a->rows; i++) local[slab->first + i] = 1;
    for (int32_t j = 0; j < slab->n; j++) {
        count += local[j];
        slab->own += j < slab->first ? local[j] : 0;
    }
    plu_status status = PLU_NEW(context, &slab->column, count);
    if (status == PLU_OK) {
        for (int32_t j = 0, k = 0; j < slab->n; j++)
            if (local[j]) {
                slab->column[k] = j;
                local[j] = k++;
            }
        for (int64_t k = 0; k < a->nnz; k++) a->col[k] = local[a->col[k]];
        a->cols = count;
    }
    plu_free(context, local);
    return status;
}

plu_status plu_slab_localize(plu_peers *peers, const int64_t *first_row, plu_slab *slab) {
    plu_status status = PLU_OK;
    int32_t *ghosts = NULL;
    slab->n = (int32_t)first_row[peers->network.size];
    slab->first = (int32_t)first_row[peers->network.rank];
    PLU_TRY(renumber(peers->context, slab));
    int32_t count = ghost_count(slab);
    PLU_TRY(PLU_NEW(peers->context, &ghosts, 2 * (int64_t)count));
    for (int32_t k = 0; k < count; k++) {
        ghosts[k] = slab->column[ghost_column(slab, k)];
        ghosts[count + k] = plu_row_owner(peers, first_row, ghosts[k]);
    }
    PLU_TRY(plu_route_build(peers, count, ghosts + count, &slab->halo));
    PLU_TRY(plu_route_deliver(peers, &slab->halo, sizeof *ghosts, ghosts, &slab->wanted));
    for (int64_t k = 0; k < slab->halo.arriving; k++) slab->wanted[k] -= slab->first;
done:
    plu_free(peers->context, ghosts);
    return status;
}

void plu_slab_free(plu_context *context, plu_slab *slab) {
    plu_space host = plu_host_space(context);
    plu_csr_free(&host, &slab->a);
    plu_route_free(context, &slab->halo);
    plu_free(context, slab->column);
    plu_free(context, slab->wanted);
    plu_free(context, slab->buffer);
    *slab = (plu_slab){0};
}

/* The ghosts come first in the buffer, and then what the other ranks want. */
static plu_status reserve(plu_context *context, plu_slab *slab, size_t item_bytes) {
    if (item_bytes <= slab->item_bytes) return PLU_OK;
    plu_free(context, slab->buffer);
    slab->buffer = plu_allocate(context, slab->halo.leaving + slab->halo.arriving, item_bytes, false);
    slab->item_bytes = slab->buffer ? item_bytes : 0;
    return slab->buffer ? PLU_OK : PLU_ERR_NOMEM;
}

plu_status plu_slab_fetch(plu_peers *peers, plu_slab *slab, size_t size, const plu_block *x) {
    PLU_CHECK(PLU_AGREE(peers, reserve(peers->context, slab, size * (size_t)x->cols)));
    char *ghosts = slab->buffer, *wanted = ghosts + (size_t)(slab->halo.leaving * x->cols) * size, *values = x->values;
    for (int64_t k = 0; k < slab->halo.arriving; k++)
        for (int64_t j = 0; j < x->cols; j++)
            plu_copy_item(wanted + (size_t)(k * x->cols + j) * size,
                          values + (size_t)(slab->own + slab->wanted[k] + j * x->ld) * size, size);
    plu_route_back(peers, &slab->halo, size * (size_t)x->cols, wanted, ghosts);
    for (int64_t k = 0; k < slab->halo.leaving; k++)
        for (int64_t j = 0; j < x->cols && slab->halo.place[k] >= 0; j++)
            plu_copy_item(values + (size_t)(ghost_column(slab, k) + j * x->ld) * size,
                          ghosts + (size_t)(slab->halo.place[k] * x->cols + j) * size, size);
    return plu_peers_health(peers);
}

plu_status plu_slab_least(plu_peers *peers, plu_slab *slab, double *x) {
    PLU_CHECK(PLU_AGREE(peers, reserve(peers->context, slab, sizeof *x)));
    double *ghosts = (double *)slab->buffer, *offers = ghosts + slab->halo.leaving, *own = x + slab->own;
    for (int64_t k = 0; k < slab->halo.leaving; k++) ghosts[k] = x[ghost_column(slab, k)];
    plu_route_forth(peers, &slab->halo, sizeof *x, ghosts, offers);
    for (int64_t k = 0; k < slab->halo.arriving; k++) own[slab->wanted[k]] = PLU_MIN(own[slab->wanted[k]], offers[k]);
    return plu_slab_fetch(peers, slab, sizeof *x, &(plu_block){x, slab->a.cols, 1, slab->a.cols});
}
