! fortran_mpi_poisson.f90: solves -u'' = 2 with u(0) = u(1) = 0. Each rank assembles and gets back its own rows.
program fortran_mpi_poisson
  use, intrinsic :: iso_fortran_env, only: real64, error_unit
  use mpi_f08
  use panellu
  implicit none
  integer, parameter :: n = 500
  real(real64), parameter :: h = 1.0_real64/(n + 1)
  type(plu_solver) :: solver
  integer, allocatable :: starts(:), cols(:)
  real(real64), allocatable :: values(:), u(:)
  real(real64) :: error
  integer :: rank, ranks, before, rows, i, j, k

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  before = n*rank/ranks
  rows = n*(rank + 1)/ranks - before

  allocate (starts(rows + 1), cols(3*rows), values(3*rows), u(rows))
  k = 1
  do i = 1, rows
    starts(i) = k
    do j = max(before + i - 1, 1), min(before + i + 1, n)
      cols(k) = j
      values(k) = merge(2, -1, j == before + i)/h**2
      k = k + 1
    end do
  end do
  starts(rows + 1) = k
  u = 2

  call check(plu_create_mpi(MPI_COMM_WORLD%mpi_val, solver))
  call check(plu_factor(solver, n, starts, cols, values, rows=rows))
  call check(plu_solve_in_place(solver, u))
  call plu_destroy(solver)

  error = maxval(abs(u - [(i*h*(1 - i*h), i=before + 1, before + rows)]))
  call MPI_Allreduce(MPI_IN_PLACE, error, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD)
  if (rank == 0) print '(a, es8.1)', 'error ', error
  call MPI_Finalize()
  if (.not. error < 1e-10_real64) error stop 1

contains

  ! All ranks get the same status, so all leave together.
  subroutine check(status)
    integer, intent(in) :: status
    if (status == PLU_OK) return
    if (rank == 0) write (error_unit, '(a)') plu_message(solver)
    call plu_destroy(solver)
    call MPI_Finalize()
    error stop 1
  end subroutine
end program
