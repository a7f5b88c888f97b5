/* solve_file.h: the calls that one solve with pdgssvx takes. */
#pragma once
#include "problem.h"

static inline int solve_file(const char *path, gridinfo_t *grid) {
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

    int rows = (int)((NRformat_loc *)A.Store)->m_loc, info;
    double *b = row_sums(&A, 1), berr;
    pdgssvx(&options, &A, &scale_perm, b, rows, 1, grid, &lu, &solve, &berr, &stat, &info);
    int status = report(path, info, b, rows, grid);
    PStatPrint(&options, &stat, grid);

    SUPERLU_FREE(b);
    dDestroy_LU(A.ncol, grid, &lu);
    dLUstructFree(&lu);
    dScalePermstructFree(&scale_perm);
    dSolveFinalize(&options, &solve);
    PStatFree(&stat);
    Destroy_CompRowLoc_Matrix_dist(&A);
    return status;
}
