/* system.c: makes a distributed system with a known solution from a file, which every rank reads.
 * The last rank takes the rows that are left over. After a failure m and n are -1, and A has no Store. */
#include "handles.h"
#include "superlu/typed.h"

#include <stdbool.h>

static void read_whole(const char *path, SuperMatrix *whole) {
    const char *suffix = strrchr(path, '.') ? strrchr(path, '.') : "";
    int_t m = -1, n = -1, nnz = 0, *rowind = NULL, *colptr = NULL;
    element *values = NULL;
    FILE *file = fopen(path, "rb");
    if (!file)
        perror(path);
    else if (strcmp(suffix, ".bin") == 0)
        (void)SLU_NAME(read_binary)(file, &m, &n, &nnz, &values, &rowind, &colptr);
    else
        (strcmp(suffix, ".dat") == 0     ? SLU_NAME(readtriple_dist)
         : strcmp(suffix, ".datnh") == 0 ? SLU_NAME(readtriple_noheader)
                                         : SLU_NAME(readMM_dist))(file, &m, &n, &nnz, &values, &rowind, &colptr);
    if (file) (void)fclose(file);
    SLU_NAME(Create_CompCol_Matrix_dist)(whole, m, n, nnz, values, rowind, colptr, SLU_NC, SLU_DTYPE, SLU_GE);
}

/* While the rows are being filled, rowptr[i + 1] is where the next entry of row i goes. */
static bool take_rows(const SuperMatrix *whole, NRformat_loc *rows) {
    const NCformat *a = whole->Store;
    int_t first = rows->fst_row, end = first + rows->m_loc;
    if (!(rows->rowptr = intCalloc_dist(rows->m_loc + 2))) return false;
    for (int_t k = 0; k < a->nnz; k++)
        if (a->rowind[k] >= first && a->rowind[k] < end) rows->rowptr[a->rowind[k] - first + 2]++, rows->nnz_loc++;
    for (int_t i = 0; i < rows->m_loc; i++) rows->rowptr[i + 2] += rows->rowptr[i + 1];
    rows->nzval = SLU_OF_ELEMENTS(Malloc_dist)(rows->nnz_loc), rows->colind = intMalloc_dist(rows->nnz_loc);
    if (!rows->nzval || !rows->colind) return false;
    for (int_t j = 0; j < whole->ncol; j++)
        for (int_t k = a->colptr[j]; k < a->colptr[j + 1]; k++) {
            if (a->rowind[k] < first || a->rowind[k] >= end) continue;
            int_t at = rows->rowptr[a->rowind[k] - first + 1]++;
            rows->colind[at] = j, scalars(rows->nzval)[at] = scalars(a->nzval)[k];
        }
    return true;
}

static bool take_vectors(SuperMatrix *whole, const NRformat_loc *rows, int nrhs, element *b, element *xtrue) {
    int_t n = whole->ncol;
    element *x = SLU_OF_ELEMENTS(Malloc_dist)(n), *product = SLU_OF_ELEMENTS(Malloc_dist)(n);
    bool allocated = x && product;
    if (allocated) {
        SLU_NAME(GenXtrue_dist)(n, 1, x, n);
        SLU_NAME(FillRHS_dist)("N", 1, x, n, whole, product, n);
        SLU_NAME(Copy_Dense_Matrix_dist)(rows->m_loc, nrhs, x + rows->fst_row, 0, xtrue, rows->m_loc);
        SLU_NAME(Copy_Dense_Matrix_dist)(rows->m_loc, nrhs, product + rows->fst_row, 0, b, rows->m_loc);
    }
    free(x);
    free(product);
    return allocated;
}

F_EXTERNAL SLU_AFFIX(f_, create_matrix_x_b_)(const char *path, const handle_t *a, int *m, int *n, int_t *nnz,
                                             const int *nrhs, element *b, int *ldb, element *xtrue, int *ldx,
                                             const handle_t *grid) {
    SuperMatrix whole, *own = behind(a);
    NRformat_loc *rows = calloc(1, sizeof *rows);
    int rank = grid_behind(grid)->iam, ranks = 1;
    if (rank >= 0) MPI_Comm_size(grid_behind(grid)->comm, &ranks);
    read_whole(path, &whole);
    *own = (SuperMatrix){SLU_NR_loc, SLU_DTYPE, SLU_GE, whole.nrow, whole.ncol, rows};
    bool made = rank >= 0 && rows && whole.Store && whole.nrow >= 0 && whole.nrow == whole.ncol;
    if (made) {
        rows->fst_row = whole.nrow / ranks * rank;
        rows->m_loc = rank == ranks - 1 ? whole.nrow - rows->fst_row : whole.nrow / ranks;
        made = take_rows(&whole, rows) && take_vectors(&whole, rows, *nrhs, b, xtrue);
    }
    *m = *n = made ? (int)whole.nrow : -1, *nnz = made ? ((NCformat *)whole.Store)->nnz : 0;
    *ldb = *ldx = made ? (int)rows->m_loc : 0;
    if (!made) Destroy_CompRowLoc_Matrix_dist(own);
    Destroy_CompCol_Matrix_dist(&whole);
}

F_EXTERNAL SLU_AFFIX(f_, create_matrix_x_b_3d_)(const char *path, const handle_t *a, int *m, int *n, int_t *nnz,
                                                const int *nrhs, element *b, int *ldb, element *xtrue, int *ldx,
                                                const handle_t *grid) {
    SLU_AFFIX(f_, create_matrix_x_b_)(path, a, m, n, nnz, nrhs, b, ldb, xtrue, ldx, grid);
}
