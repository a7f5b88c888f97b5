/* reuse.c: a first solve; new right-hand sides; new values on the same pattern; and on the same row order too. */
#include "problem.h"

static const struct {
    const char *name;
    fact_t fact;
    int nrhs;
} steps[] = {{"first solve", DOFACT, 1},
             {"new right-hand sides", FACTORED, 3},
             {"same pattern", SamePattern, 1},
             {"same pattern and row order", SamePattern_SameRowPerm, 1}};

static int run(const char *path, gridinfo_t *grid) {
    SuperMatrix A;
    read_rows(path, grid, &A);
    superlu_dist_options_t options;
    dScalePermstruct_t scale_perm;
    dLUstruct_t lu;
    dSOLVEstruct_t solve;
    SuperLUStat_t stat;
    set_default_options_dist(&options);
    dScalePermstructInit(A.nrow, A.ncol, &scale_perm);
    dLUstructInit(A.ncol, &lu);
    PStatInit(&stat);

    NRformat_loc *a = A.Store;
    int rows = (int)a->m_loc, info, status = EXIT_SUCCESS;
    for (size_t s = 0; s < sizeof steps / sizeof *steps; s++) {
        options.Fact = steps[s].fact;
        if (options.Fact == SamePattern) dDestroy_LU(A.ncol, grid, &lu);
        for (int_t k = 0; options.Fact != FACTORED && k < a->nnz_loc; k++)
            ((double *)a->nzval)[k] *= 1 + 1e-3 * (double)(k % 3);
        double *b = row_sums(&A, steps[s].nrhs), berr[3];
        pdgssvx(&options, &A, &scale_perm, b, rows, steps[s].nrhs, grid, &lu, &solve, berr, &stat, &info);
        status |= report(steps[s].name, info, b, rows * steps[s].nrhs, grid);
        SUPERLU_FREE(b);
    }

    dDestroy_LU(A.ncol, grid, &lu);
    dLUstructFree(&lu);
    dScalePermstructFree(&scale_perm);
    dSolveFinalize(&options, &solve);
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
