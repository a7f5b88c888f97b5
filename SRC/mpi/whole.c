/* whole.c: gathers all of A on rank 0. */
#include "base/type.h"
#include "mpi/engine.h"

void plu_mpi_drop_whole(plu_mpi_engine *e) {
    plu_space *host = &e->engine.common->host;
    plu_csr_free(host, &e->whole.scaled.a);
    plu_space_free(host, e->whole.scaled.row_scale);
    plu_space_free(host, e->whole.scaled.col_scale);
    plu_space_free(host, e->whole.first_entry);
    plu_space_free(host, e->whole.vector);
    e->whole = (plu_mpi_whole){0};
}

static plu_status make_room(plu_mpi_engine *e, plu_csr *a) {
    *a = (plu_csr){e->slab.n, e->slab.n, (int64_t)e->engine.common->results.nnz, .type = e->slab.a.type};
    PLU_CHECK(PLU_NEW_ZERO(e->peers.context, &a->start, a->rows + 1));
    return PLU_NEW(e->peers.context, &a->col, a->nnz);
}

plu_status plu_mpi_gather_pattern(plu_mpi_engine *e) {
    plu_status status = PLU_OK;
    plu_peers *peers = &e->peers;
    const plu_csr *a = &e->slab.a;
    plu_csr *whole = &e->whole.scaled.a;
    int64_t *ends = NULL;
    int32_t *col = NULL;
    PLU_TRY(PLU_NEW_ZERO(peers->context, &e->whole.first_entry, peers->network.size + 1));
    PLU_TRY(PLU_NEW(peers->context, &ends, a->rows));
    PLU_TRY(PLU_NEW(peers->context, &col, a->nnz));
    PLU_TRY(plu_mpi_leads(e) ? make_room(e, whole) : PLU_OK);
    PLU_TRY(plu_line_up(peers, a->nnz, e->whole.first_entry));
    for (int32_t i = 0; i < a->rows; i++) ends[i] = e->whole.first_entry[peers->network.rank] + a->start[i + 1];
    for (int64_t k = 0; k < a->nnz; k++) col[k] = e->slab.column[a->col[k]];
    plu_gather(peers, e->first_row, sizeof *ends, ends, plu_mpi_leads(e) ? whole->start + 1 : NULL);
    plu_gather(peers, e->whole.first_entry, sizeof *col, col, whole->col);
    status = plu_peers_health(peers);
done:
    plu_free(peers->context, ends);
    plu_free(peers->context, col);
    return status;
}

static plu_status reserve_values(plu_space *host, plu_scaled *whole) {
    if (!whole->row_scale) PLU_CHECK(PLU_NEW(host->context, &whole->row_scale, whole->a.rows));
    if (!whole->col_scale) PLU_CHECK(PLU_NEW(host->context, &whole->col_scale, whole->a.rows));
    return whole->a.values ? PLU_OK : plu_space_new(host, &whole->a.values, whole->a.nnz, plu_type_size(whole->a.type));
}

plu_status plu_mpi_gather_values(plu_mpi_engine *e) {
    plu_peers *peers = &e->peers;
    plu_scaled *whole = &e->whole.scaled;
    PLU_CHECK(PLU_AGREE(peers, plu_mpi_leads(e) ? reserve_values(&e->engine.common->host, whole) : PLU_OK));
    plu_gather(peers, e->whole.first_entry, plu_type_size(e->slab.a.type), e->slab.a.values, whole->a.values);
    plu_gather(peers, e->first_row, sizeof(double), e->row_scale, whole->row_scale);
    plu_gather(peers, e->first_row, sizeof(double), e->col_scale + e->slab.own, whole->col_scale);
    return plu_peers_health(peers);
}
