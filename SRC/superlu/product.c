/* product.c: multiplies a distributed matrix by a vector that is spread like its rows. A is left as it is. */
#include "exchange.h"
#include "typed.h"

void SLU_PNAME(gsmv_init)(SuperMatrix *A, int_t *row_to_proc, gridinfo_t *grid, product_struct *comm) {
    (void)row_to_proc; /* the blocks say the same, and exist before any solve */
    const NRformat_loc *a = A->Store;
    int *first = NULL;
    comm->exchange = NULL;
    if (plu_slu_blocks(grid->comm, A->ncol, a->fst_row, a->m_loc, &first) == PLU_OK)
        comm->exchange = plu_slu_exchange_new(grid->comm, first, SLU_TYPE, plu_slu_entries(a), a->colind);
    free(first);
}

static scalar row_product(const NRformat_loc *a, const plu_slu_exchange *e, int_t i) {
    scalar sum = 0;
    for (int_t k = a->rowptr[i]; k < a->rowptr[i + 1]; k++)
        sum += scalars(a->nzval)[k] * scalars(e->received)[e->slot[k]];
    return sum;
}

static real row_magnitude(const NRformat_loc *a, const plu_slu_exchange *e, int_t i) {
    real sum = 0;
    for (int_t k = a->rowptr[i]; k < a->rowptr[i + 1]; k++)
        sum += SLU_ABS(scalars(a->nzval)[k]) * SLU_ABS(scalars(e->received)[e->slot[k]]);
    return sum;
}

void SLU_PNAME(gsmv)(int_t absolute, SuperMatrix *A, gridinfo_t *grid, product_struct *comm, element x[], element y[]) {
    const NRformat_loc *a = A->Store;
    plu_slu_exchange *e = comm->exchange;
    if (e) plu_slu_exchange_run(e, grid->comm, x);
    for (int_t i = 0; i < a->m_loc; i++) {
        if (absolute)
            ((real *)y)[i] = e ? row_magnitude(a, e, i) : (real)NAN;
        else
            scalars(y)[i] = e ? row_product(a, e, i) : (real)NAN;
    }
}

void SLU_PNAME(gsmv_finalize)(product_struct *comm) {
    if (!comm) return;
    plu_slu_exchange_free(comm->exchange);
    comm->exchange = NULL;
}
