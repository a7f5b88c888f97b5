/* problem.h: the examples' system. Every rank reads the file and keeps a block of rows; the solution is all ones. */
#pragma once
#include "superlu_ddefs.h"

static inline FILE *open_matrix(const char *path) {
    FILE *file = path ? fopen(path, "r") : NULL;
    if (!file) ABORT("the argument has to name a Harwell-Boeing file");
    return file;
}

/* Takes this rank's rows from the columns that a reader gave, and frees those. A value has `size` bytes. */
static inline NRformat_loc keep_rows(int_t m, int_t n, NCformat whole, size_t size, const gridinfo_t *grid) {
    if (m < 0) ABORT("the file cannot be read");
    int_t ranks = grid->nprow * grid->npcol, *rowind = whole.rowind;
    int_t first = (int_t)((int64_t)m * grid->iam / ranks), end = (int_t)((int64_t)m * (grid->iam + 1) / ranks);
    NRformat_loc a = {.m_loc = end - first, .fst_row = first, .nzval = SUPERLU_MALLOC((size_t)whole.nnz * size)};
    a.rowptr = intCalloc_dist(a.m_loc + 2), a.colind = intMalloc_dist(whole.nnz);
    if (!a.rowptr || !a.colind || !a.nzval) ABORT("out of memory");
    for (int_t k = 0; k < whole.nnz; k++)
        if (rowind[k] >= first && rowind[k] < end) a.rowptr[rowind[k] - first + 2]++, a.nnz_loc++;
    for (int_t i = 0; i < a.m_loc; i++) a.rowptr[i + 2] += a.rowptr[i + 1];
    for (int_t j = 0; j < n; j++)
        for (int_t k = whole.colptr[j]; k < whole.colptr[j + 1]; k++) {
            if (rowind[k] < first || rowind[k] >= end) continue;
            int_t at = a.rowptr[rowind[k] - first + 1]++;
            a.colind[at] = j;
            memcpy((char *)a.nzval + (size_t)at * size, (char *)whole.nzval + (size_t)k * size, size);
        }
    SUPERLU_FREE(whole.nzval), SUPERLU_FREE(whole.rowind), SUPERLU_FREE(whole.colptr);
    return a;
}

static inline void read_rows(const char *path, const gridinfo_t *grid, SuperMatrix *A) {
    int_t m, n, nnz, *rowind, *colptr;
    double *values;
    FILE *file = open_matrix(path);
    dreadhb_dist(grid->iam, file, &m, &n, &nnz, &values, &rowind, &colptr);
    (void)fclose(file);
    NRformat_loc a = keep_rows(m, n, (NCformat){nnz, values, rowind, colptr}, sizeof *values, grid);
    dCreate_CompRowLoc_Matrix_dist(A, m, n, a.nnz_loc, a.m_loc, a.fst_row, a.nzval, a.colind, a.rowptr, SLU_NR_loc,
                                   SLU_D, SLU_GE);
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
