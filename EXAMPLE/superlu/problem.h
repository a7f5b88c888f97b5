/* problem.h: the examples' system. Every rank reads the file and keeps a block of rows; the solution is all ones. */
#pragma once
#include "superlu_ddefs.h"

static inline void read_rows(const char *path, const gridinfo_t *grid, SuperMatrix *A) {
    int_t m, n, nnz, *rowind, *colptr, count = 0, ranks = grid->nprow * grid->npcol;
    double *values;
    FILE *file = path ? fopen(path, "r") : NULL;
    if (!file) ABORT("the argument has to name a Harwell-Boeing file");
    dreadhb_dist(grid->iam, file, &m, &n, &nnz, &values, &rowind, &colptr);
    (void)fclose(file);
    if (m < 0) ABORT("the file cannot be read");

    int_t first = (int_t)((int64_t)m * grid->iam / ranks), end = (int_t)((int64_t)m * (grid->iam + 1) / ranks);
    int_t *rowptr = intCalloc_dist(end - first + 2), *colind = intMalloc_dist(nnz);
    double *nzval = doubleMalloc_dist(nnz);
    if (!rowptr || !colind || !nzval) ABORT("out of memory");
    for (int_t k = 0; k < nnz; k++)
        if (rowind[k] >= first && rowind[k] < end) rowptr[rowind[k] - first + 2]++, count++;
    for (int_t i = 0; i < end - first; i++) rowptr[i + 2] += rowptr[i + 1];
    for (int_t j = 0; j < n; j++)
        for (int_t k = colptr[j]; k < colptr[j + 1]; k++) {
            if (rowind[k] < first || rowind[k] >= end) continue;
            int_t at = rowptr[rowind[k] - first + 1]++;
            colind[at] = j, nzval[at] = values[k];
        }
    dCreate_CompRowLoc_Matrix_dist(A, m, n, count, end - first, first, nzval, colind, rowptr, SLU_NR_loc, SLU_D,
                                   SLU_GE);
    SUPERLU_FREE(values), SUPERLU_FREE(rowind), SUPERLU_FREE(colptr);
}

/* This rank's part of A times ones, nrhs times over. */
static inline double *row_sums(const SuperMatrix *A, int nrhs) {
    const NRformat_loc *a = A->Store;
    double *b = doubleCalloc_dist(a->m_loc * nrhs);
    if (!b) ABORT("out of memory");
    for (int_t i = 0; i < a->m_loc * nrhs; i++)
        for (int_t k = a->rowptr[i % a->m_loc]; k < a->rowptr[i % a->m_loc + 1]; k++) b[i] += ((double *)a->nzval)[k];
    return b;
}

/* Prints how far x is from ones, and returns an exit status. */
static inline int report(const char *what, int info, const double *x, int count, const gridinfo_t *grid) {
    double error = 0;
    for (int i = 0; i < count; i++) error = isnan(x[i]) ? HUGE_VAL : fmax(error, fabs(x[i] - 1));
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, grid->comm);
    if (grid->iam == 0) printf("%s: info %d, error %.1e\n", what, info, error);
    return info == 0 && error < 1e-8 ? EXIT_SUCCESS : EXIT_FAILURE;
}
