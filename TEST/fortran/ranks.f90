! ranks.f90: a complex system on three ranks, of which the second has no rows.
program ranks
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi
  use panellu
  use checks
  implicit none
  integer, parameter :: n = 30, bounds(0:3) = [0, 12, 12, n]
  complex(real64), parameter :: diagonal = (4, 1), corner = (1, -2)
  type(plu_solver) :: s
  integer, allocatable :: mine(:), next(:)
  complex(real64), allocatable :: values(:), x(:)
  integer :: rank, rows, i, error

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  mine = [(i, i=bounds(rank) + 1, bounds(rank + 1))]
  rows = size(mine)
  next = mod(mine, n) + 1
  values = [spread(diagonal, 1, rows), spread(corner, 1, rows)]

  call expect(plu_create_mpi(MPI_COMM_NULL, s) == PLU_ERR_ARG, 'a null communicator')
  call ok(s, plu_create_mpi(MPI_COMM_WORLD, s))
  call refused(s, plu_factor(s, n, [mine, mine], [mine, next], values(:2*rows - rank/2), PLU_TRIPLETS, rows=rows), &
               'lengths')
  call ok(s, plu_factor(s, n, [mine, mine], [mine, next], values, PLU_TRIPLETS, rows=rows))
  x = diagonal*mine + corner*next
  call ok(s, plu_solve_in_place(s, x))
  call expect(all(abs(x - mine) < 1e-12), 'triplets')

  call ok(s, plu_factor(s, n, [(2*i + 1, i=0, rows)], [(mine(i), next(i), i=1, rows)], &
                        [(diagonal, corner, i=1, rows)], rows=rows))
  x = conjg(diagonal)*mine + conjg(corner)*(modulo(mine - 2, n) + 1)
  call ok(s, plu_solve_in_place(s, x, PLU_CONJUGATE_TRANSPOSE))
  call expect(all(abs(x - mine) < 1e-12), 'CSR, conjugated')
  call plu_destroy(s)
  call MPI_Finalize(error)
  call finish()
end program
