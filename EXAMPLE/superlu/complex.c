/* complex.c: solves with A + iI, where the file holds A and stores its diagonal, as in a damped wave problem. */
#include "problem.h"
#include "superlu_zdefs.h"

/* Makes A complex, and returns this rank's part of its product with a vector of 1 + i. */
static doublecomplex *damp(SuperMatrix *A) {
    NRformat_loc *a = A->Store;
    doublecomplex *values = doublecomplexMalloc_dist(a->nnz_loc), *b = doublecomplexCalloc_dist(a->m_loc);
    if (!values || !b) ABORT("out of memory");
    for (int_t i = 0; i < a->m_loc; i++)
        for (int_t k = a->rowptr[i]; k < a->rowptr[i + 1]; k++) {
            values[k] = (doublecomplex){((double *)a->nzval)[k], a->colind[k] == a->fst_row + i};
            b[i].r += values[k].r - values[k].i, b[i].i += values[k].r + values[k].i;
        }
    SUPERLU_FREE(a->nzval);
    a->nzval = values, A->Dtype = SLU_Z;
    return b;
}

static int run(const char *path, gridinfo_t *grid) {
    SuperMatrix A;
    read_rows(path, grid, &A);
    doublecomplex *b = damp(&A);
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
