/* whole.c: serves the drivers whose A and B are whole on every rank, by giving each rank an even block of the rows. */
#include "job.h"

static int check_columns(plu_slu_job *job, const NCformat *a) {
    if (!a->colptr || a->colptr[0] != 0 || a->colptr[job->n] > a->nnz || (a->nnz > 0 && (!a->rowind || !a->nzval)))
        return plu_slu_fail(job, PLU_SLU_BAD_A, "an array of A is NULL, or colptr does not run from 0 to at most nnz");
    for (int64_t j = 0; j < job->n; j++)
        if (a->colptr[j] > a->colptr[j + 1])
            return plu_slu_fail(job, PLU_SLU_BAD_A, "colptr falls after column %" PRId64, j);
    for (int64_t k = 0; k < a->colptr[job->n]; k++)
        if (a->rowind[k] < 0 || a->rowind[k] >= job->n)
            return plu_slu_fail(job, PLU_SLU_BAD_A, "rowind[%" PRId64 "] is " IFMT ", outside 0 to %" PRId64, k,
                                a->rowind[k], job->n - 1);
    return 0;
}

static bool owns(const NRformat_loc *rows, int_t row) {
    return row >= rows->fst_row && row - rows->fst_row < rows->m_loc;
}

/* While the rows are being filled, rowptr[i + 1] is where the next entry of row i goes. */
static int extract(plu_slu_job *job, const NCformat *a, NRformat_loc *rows) {
    PLU_SLU_CHECK(check_columns(job, a));
    if (!PLU_SLU_NEW(rows->rowptr, job->rows + 2)) return plu_slu_no_memory(job);
    for (int_t k = 0; k < a->colptr[job->n]; k++)
        if (owns(rows, a->rowind[k])) {
            rows->rowptr[a->rowind[k] - rows->fst_row + 2]++;
            rows->nnz_loc++;
        }
    for (int_t i = 0; i < rows->m_loc; i++) rows->rowptr[i + 2] += rows->rowptr[i + 1];
    rows->nzval = plu_slu_allocate(rows->nnz_loc, plu_slu_size(job->type), false);
    if (!rows->nzval || !PLU_SLU_NEW(rows->colind, rows->nnz_loc)) return plu_slu_no_memory(job);
    for (int_t j = 0; j < job->n; j++)
        for (int_t k = a->colptr[j]; k < a->colptr[j + 1]; k++) {
            if (!owns(rows, a->rowind[k])) continue;
            int_t at = rows->rowptr[a->rowind[k] - rows->fst_row + 1]++;
            rows->colind[at] = j;
            plu_slu_put(rows->nzval, job->type, at, plu_slu_get(a->nzval, job->type, k));
        }
    return 0;
}

int plu_slu_own_rows(plu_slu_job *job, NRformat_loc *rows) {
    *rows = (NRformat_loc){.m_loc = (int_t)job->rows, .fst_row = (int_t)job->first_row};
    return plu_slu_agree(job, extract(job, job->a->Store, rows));
}

void plu_slu_share_solution(const plu_slu_job *job) {
    for (int64_t j = 0; j < job->nrhs; j++)
        for (int r = 0; r < job->ranks; r++)
            MPI_Bcast(plu_slu_offset(job->b, job->type, j * job->ldb + job->first[r]),
                      job->first[r + 1] - job->first[r], plu_slu_mpi_type(job->type), r, job->comm);
}
