! Solves through superlu_mod on two ranks: the matrix of a file, then one in the program's own arrays, transposed.
#include "superlu_dist_config.fh"
program test_superlu_mod
    use mpi
    use superlu_mod
    implicit none
#ifdef _LONGINT
    integer, parameter :: int_t = selected_int_kind(18)
#else
    integer, parameter :: int_t = kind(0)
#endif
    integer(superlu_ptr) :: grid, options, a, sp, lu, sv, stat
    integer(int_t) :: nnz, colind(2) = [0, 1], rowptr(2) = [0, 2]
    integer :: rank, m, n, ldb, ldx, rows, info, flag, columns
    double precision :: b(10000), x(10000), berr(2), values(2)
    character(4096) :: path

    call mpi_init(info)
    call f_create_gridinfo_handle(grid)
    call f_create_options_handle(options)
    call f_create_SuperMatrix_handle(a)
    call f_create_SuperLUStat_handle(stat)
    call f_dcreate_ScalePerm_handle(sp)
    call f_dcreate_LUstruct_handle(lu)
    call f_dcreate_SOLVEstruct_handle(sv)
    call f_superlu_gridinit(MPI_COMM_WORLD, 1, 2, grid)
    call get_GridInfo(grid, iam=rank, npcol=columns)
    call f_set_default_options(options)
    call f_PStatInit(stat)

    call get_command_argument(1, path)
    path = trim(path)//char(0)
    call f_dcreate_matrix_x_b(path, a, m, n, nnz, 2, b, ldb, x, ldx, grid)
    call get_CompRowLoc_Matrix(a, nrow_loc=rows)
    if (columns /= 2 .or. rows /= ldb .or. rows < 1) error stop "wrong sizes"
    call solve(2)
    if (.not. all(abs(b(:2*rows) - x(:2*rows)) < 1d-10)) error stop "wrong solution for the file"
    call f_Destroy_CompRowLoc_Mat_dist(a)

    n = 2
    ldb = 1
    values = [2*rank + 1, 2*rank + 2]
    b(1) = 7 + 3*rank
    call f_dCreate_CompRowLoc_Mat_dist(a, n, n, 2, 1, rank, values, colind, rowptr, SLU_NR_loc, SLU_D, SLU_GE)
    call set_superlu_options(options, Trans=TRANS, ColPerm=NATURAL)
    call solve(1)
    if (.not. abs(b(1) - (rank + 1)) < 1d-13) error stop "wrong transposed solution"
    call f_Destroy_SuperMat_Store_dist(a)

    call f_PStatFree(stat)
    call f_superlu_gridexit(grid)
    call f_destroy_gridinfo_handle(grid)
    call f_destroy_options_handle(options)
    call f_destroy_SuperMatrix_handle(a)
    call f_destroy_SuperLUStat_handle(stat)
    call f_destroy_ScalePerm_handle(sp)
    call f_destroy_LUstruct_handle(lu)
    call f_destroy_SOLVEstruct_handle(sv)
    call mpi_finalize(info)

contains

    subroutine solve(nrhs)
        integer, intent(in) :: nrhs
        call f_dScalePermstructInit(n, n, sp)
        call f_dLUstructInit(n, n, lu)
        call f_pdgssvx(options, a, sp, b, ldb, nrhs, grid, lu, sv, berr, stat, info)
        call get_superlu_options(options, SolveInitialized=flag)
        if (info /= 0 .or. flag /= YES .or. .not. all(berr(:nrhs) < 1d-14)) error stop "the solve failed"
        call f_dScalePermstructFree(sp)
        call f_dDestroy_LU_SOLVE_struct(options, n, grid, lu, sv)
    end subroutine solve
end program test_superlu_mod
