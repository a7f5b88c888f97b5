/* diagonal.c: finds the weak diagonal entries of the distributed matrix. */
#include "analyze/postpone.h"
#include "mpi/engine.h"

static void shift_columns(const plu_csr *a, int32_t shift) {
    for (int64_t k = 0; k < a->nnz; k++) a->col[k] += shift;
}

/* With its columns counted from the rank's own, a block of rows has its diagonal where a whole matrix has. */
int32_t plu_mpi_find_weak(plu_mpi_engine *e, bool *weak) {
    const plu_scaled own = {e->slab.a, e->row_scale, e->col_scale + e->slab.own};
    shift_columns(&own.a, -e->slab.own);
    const int32_t count = plu_find_weak(e->peers.context, &own, PLU_WEAK_SHARE, weak);
    shift_columns(&own.a, e->slab.own);
    return count;
}

plu_status plu_mpi_has_strong_diagonal(plu_mpi_engine *e, bool *strong) {
    uint8_t objection = plu_mpi_find_weak(e, NULL) > 0;
    PLU_CHECK(PLU_AGREE(&e->peers, PLU_OK));
    plu_combine(&e->peers, &objection, 1, 1, plu_fold_or);
    *strong = !objection;
    return PLU_OK;
}
