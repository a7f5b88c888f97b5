/* transit.c: see transit.h. */
#include "mpi/transit.h"
#include "base/type.h"
#include "matrix/compress.h"
#include "matrix/import.h"
#include "mpi/slab.h"

typedef struct {
    int64_t count;
    int32_t *row, *col, *owner;
    int64_t *term;
} entries;

static void add_entry(entries *e, int32_t row, int32_t col, int64_t term) {
    e->row[e->count] = row;
    e->col[e->count] = col;
    e->term[e->count++] = term;
}

static plu_status list_entries(plu_peers *peers, const int64_t *first_row, const plu_transit_source *s, entries *e) {
    const plu_csr *a = s->a;
    int64_t most = s->symmetry == PLU_GENERAL ? a->nnz : 2 * a->nnz;
    int mirror = s->symmetry == PLU_HERMITIAN        ? PLU_TERM_CONJUGATE
                 : s->symmetry == PLU_SKEW_SYMMETRIC ? PLU_TERM_NEGATE
                                                     : 0;
    PLU_CHECK(PLU_NEW(peers->context, &e->row, 3 * most));
    PLU_CHECK(PLU_NEW(peers->context, &e->term, most));
    e->col = e->row + most;
    e->owner = e->col + most;
    for (int32_t i = 0; i < a->rows; i++) {
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            int32_t row = s->first_row + i, col = s->column ? s->column[a->col[k]] : a->col[k];
            if (!s->transposed) add_entry(e, row, col, 4 * k);
            if (s->transposed || (s->symmetry != PLU_GENERAL && row != col)) add_entry(e, col, row, 4 * k + mirror);
        }
    }
    for (int64_t k = 0; k < e->count; k++) e->owner[k] = plu_row_owner(peers, first_row, e->row[k]);
    return PLU_OK;
}

static plu_status make_buffers(plu_context *context, const entries *e, plu_transit *transit, plu_csr *block) {
    plu_space host = plu_host_space(context);
    size_t size = plu_type_size(block->type);
    transit->leaving.count = e->count;
    PLU_CHECK(PLU_NEW(context, &transit->leaving.term, e->count));
    for (int64_t k = 0; k < e->count; k++) transit->leaving.term[transit->route.place[k]] = e->term[k];
    PLU_CHECK(plu_space_new(&host, &transit->outbox, transit->route.leaving, size));
    PLU_CHECK(plu_space_new(&host, &transit->inbox, transit->route.arriving, size));
    return plu_space_new(&host, &block->values, block->nnz, size);
}

plu_status plu_transit_build(plu_peers *peers, const int64_t *first_row, const plu_transit_source *source,
                             plu_transit *transit, plu_csr *block) {
    plu_status status = PLU_OK;
    const int64_t *own = first_row + peers->network.rank;
    entries e = {0};
    int32_t *row = NULL, *col = NULL;
    *block = (plu_csr){(int32_t)(own[1] - own[0]), (int32_t)first_row[peers->network.size], .type = source->a->type};
    PLU_TRY(list_entries(peers, first_row, source, &e));
    PLU_TRY(plu_route_build(peers, e.count, e.owner, &transit->route));
    PLU_TRY(plu_route_deliver(peers, &transit->route, sizeof *row, e.row, &row));
    PLU_TRY(plu_route_deliver(peers, &transit->route, sizeof *col, e.col, &col));
    for (int64_t k = 0; k < transit->route.arriving; k++) row[k] -= (int32_t)own[0];
    const plu_triplets arrived = {transit->route.arriving, row, col, PLU_GENERAL};
    PLU_TRY(plu_compress(peers->context, &arrived, block, &transit->arriving));
    status = make_buffers(peers->context, &e, transit, block);
done:
    plu_free(peers->context, e.row);
    plu_free(peers->context, e.term);
    plu_free(peers->context, row);
    plu_free(peers->context, col);
    return status;
}

plu_status plu_transit_run(plu_peers *peers, const plu_transit *transit, const void *values, const plu_csr *block) {
    plu_space host = plu_host_space(peers->context);
    const plu_kernels *kernels = plu_host_kernels(block->type);
    PLU_CHECK(PLU_AGREE(peers, kernels->gather_values(&host, &transit->leaving, values, transit->outbox)));
    plu_route_forth(peers, &transit->route, plu_type_size(block->type), transit->outbox, transit->inbox);
    return kernels->gather_values(&host, &transit->arriving, transit->inbox, block->values);
}

void plu_transit_free(plu_context *context, plu_transit *transit) {
    plu_space host = plu_host_space(context);
    plu_route_free(context, &transit->route);
    plu_value_map_free(&host, &transit->leaving);
    plu_value_map_free(&host, &transit->arriving);
    plu_free(context, transit->outbox);
    plu_free(context, transit->inbox);
    *transit = (plu_transit){0};
}
