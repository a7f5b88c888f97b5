/* complex.c: solves with pzgssvx. The file's matrix may be complex or real. */
#include "problem.h"
#include "superlu_zdefs.h"

static void read_complex_rows(const char *path, const gridinfo_t *grid, SuperMatrix *A) {
    int_t m, n, nnz, *rowind, *colptr;
    doublecomplex *values;
    FILE *file = open_matrix(path);
    zreadhb_dist(grid->iam, file, &m, &n, &nnz, &values, &rowind, &colptr);
    (void)fclose(file);
    NRformat_loc a = keep_rows(m, n, (NCformat){nnz, values, rowind, colptr}, sizeof *values, grid);
    zCreate_CompRowLoc_Matrix_dist(A, m, n, a.nnz_loc, a.m_loc, a.fst_row, a.nzval, a.colind, a.rowptr, SLU_NR_loc,
                                   SLU_Z, SLU_GE);
}

/* This rank's part of A times a vector of 1 + i. */
static doublecomplex *right_hand_side(const SuperMatrix *A) {
    const NRformat_loc *a = A->Store;
    const doublecomplex *values = a->nzval;
    doublecomplex *b = doublecomplexCalloc_dist(a->m_loc);
    if (!b) ABORT("out of memory");
    for (int_t i = 0; i < a->m_loc; i++)
        for (int_t k = a->rowptr[i]; k < a->rowptr[i + 1]; k++)
            b[i].r += values[k].r - values[k].i, b[i].i += values[k].r + values[k].i;
    return b;
}

static int run(const char *path, gridinfo_t *grid) {
    SuperMatrix A;
    read_complex_rows(path, grid, &A);
    doublecomplex *b = right_hand_side(&A);
    superlu_dist_options_t options;
    zScalePermstruct_t scale_perm;
    zLUstruct_t lu;
    zSOLVEstruct_t solve;
    SuperLUStat_t stat;
    set_default_options_dist(&options);
    zScalePermstructInit(A.nrow, A.ncol, &scale_perm);
    zLUstructInit(A.ncol, &lu);
    PStatInit(&stat);

    int rows = (int)((NRformat_loc *)A.Store)->m_loc, info;
    double berr;
    pzgssvx(&options, &A, &scale_perm, b, rows, 1, grid, &lu, &solve, &berr, &stat, &info);
    int status = report("complex", info, (double *)b, 2 * rows, grid);

    SUPERLU_FREE(b);
    zDestroy_LU(A.ncol, grid, &lu);
    zLUstructFree(&lu);
    zScalePermstructFree(&scale_perm);
    zSolveFinalize(&options, &solve);
    PStatFree(&stat);
    Destroy_CompRowLoc_Matrix_dist(&A);
    return status;
}

int main(int argc, char **argv) {
    gridinfo_t grid;
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    superlu_gridinit(MPI_COMM_WORLD, 1, ranks, &grid);
    int status = run(argv[1], &grid);
    superlu_gridexit(&grid);
    MPI_Finalize();
    return status;
}
