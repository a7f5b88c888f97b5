/* solve_superlu.c: a program written for SuperLU_DIST, in C or C++. On one rank it solves 2 x = 6. */
#ifdef __cplusplus
extern "C" {
#endif
#include <superlu_ddefs.h>
#ifdef __cplusplus
}
#endif

int main(int argc, char **argv) {
    int_t rowptr[] = {0, 1}, colind = 0;
    double diagonal = 2, value = 6, berr;
    int info;
    gridinfo_t grid;
    superlu_dist_options_t options;
    SuperMatrix A;
    dScalePermstruct_t scale_perm;
    dLUstruct_t lu;
    dSOLVEstruct_t solve;
    SuperLUStat_t stat;
    MPI_Init(&argc, &argv);
    superlu_gridinit(MPI_COMM_SELF, 1, 1, &grid);
    set_default_options_dist(&options);
    dCreate_CompRowLoc_Matrix_dist(&A, 1, 1, 1, 1, 0, &diagonal, &colind, rowptr, SLU_NR_loc, SLU_D, SLU_GE);
    dScalePermstructInit(1, 1, &scale_perm);
    dLUstructInit(1, &lu);
    PStatInit(&stat);
    pdgssvx(&options, &A, &scale_perm, &value, 1, 1, &grid, &lu, &solve, &berr, &stat, &info);
    printf("%s: info %d, x = %g\n", argv[0], info, value);

    PStatFree(&stat);
    dLUstructFree(&lu);
    dScalePermstructFree(&scale_perm);
    dSolveFinalize(&options, &solve);
    Destroy_SuperMatrix_Store_dist(&A);
    superlu_gridexit(&grid);
    MPI_Finalize();
    return !(PANELLU_SUPERLU && info == 0 && fabs(value - 3) < 1e-14);
}
