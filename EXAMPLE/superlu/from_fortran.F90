! Solves -u'' = 2 on (0, 1) with u = 0 at both ends through superlu_mod. The solution is x (1 - x).
! Each rank owns a block of rows. The indices count from 0, as in C.
#include "superlu_dist_config.fh"
program from_fortran
    use mpi
    use superlu_mod
    implicit none
#ifdef _LONGINT
    integer, parameter :: int_t = selected_int_kind(18)
#else
    integer, parameter :: int_t = kind(0)
#endif
    integer, parameter :: rows = 50
    integer(superlu_ptr) :: grid, options, a, scale_perm, lu, solve, stat
    integer(int_t) :: rowptr(0:rows), colind(3*rows)
    double precision :: values(3*rows), b(rows), x(rows), berr(1), h, error
    integer :: rank, ranks, n, first, nnz, i, j, info, ierr

    call mpi_init(ierr)
    call mpi_comm_size(MPI_COMM_WORLD, ranks, ierr)
    call f_create_gridinfo_handle(grid)
    call f_create_options_handle(options)
    call f_create_SuperMatrix_handle(a)
    call f_create_SuperLUStat_handle(stat)
    call f_dcreate_ScalePerm_handle(scale_perm)
    call f_dcreate_LUstruct_handle(lu)
    call f_dcreate_SOLVEstruct_handle(solve)
    call f_superlu_gridinit(MPI_COMM_WORLD, 1, ranks, grid)
    call get_GridInfo(grid, iam=rank)

    n = rows*ranks
    first = rows*rank
    h = 1d0/(n + 1)
    nnz = 0
    rowptr(0) = 0
    do i = first, first + rows - 1
        do j = max(i - 1, 0), min(i + 1, n - 1)
            nnz = nnz + 1
            colind(nnz) = j
            values(nnz) = merge(2, -1, i == j)/h**2
        end do
        rowptr(i - first + 1) = nnz
        x(i - first + 1) = (i + 1)*h
    end do
    b = 2

    ! A keeps these three arrays, so they have to last as long as it does.
    call f_dCreate_CompRowLoc_Mat_dist(a, n, n, nnz, rows, first, values, colind, rowptr, SLU_NR_loc, SLU_D, SLU_GE)
    call f_set_default_options(options)
    call f_dScalePermstructInit(n, n, scale_perm)
    call f_dLUstructInit(n, n, lu)
    call f_PStatInit(stat)
    call f_pdgssvx(options, a, scale_perm, b, rows, 1, grid, lu, solve, berr, stat, info)
    error = sum(abs(b - x*(1 - x)))/rows
    print '("rank ", i0, ": info ", i0, ", mean error ", es7.1)', rank, info, error

    call f_PStatFree(stat)
    call f_Destroy_SuperMat_Store_dist(a)
    call f_dScalePermstructFree(scale_perm)
    call f_dDestroy_LU_SOLVE_struct(options, n, grid, lu, solve)
    call f_superlu_gridexit(grid)
    call f_destroy_gridinfo_handle(grid)
    call f_destroy_options_handle(options)
    call f_destroy_SuperMatrix_handle(a)
    call f_destroy_SuperLUStat_handle(stat)
    call f_destroy_ScalePerm_handle(scale_perm)
    call f_destroy_LUstruct_handle(lu)
    call f_destroy_SOLVEstruct_handle(solve)
    call mpi_finalize(ierr)
    if (info /= 0 .or. .not. error < 1d-10) error stop 1
end program from_fortran
