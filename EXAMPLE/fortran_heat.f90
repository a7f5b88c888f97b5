! fortran_heat.f90: implicit steps of the heat equation on a rod. The matrix is factored once and used for every step.
program fortran_heat
  use, intrinsic :: iso_fortran_env, only: real64, error_unit
  use panellu
  implicit none
  integer, parameter :: n = 200, steps = 50
  real(real64), parameter :: pi = acos(-1.0_real64), h = 1.0_real64/(n + 1), dt = 1e-3_real64, r = dt/h**2
  type(plu_solver) :: solver
  real(real64) :: u(n), start(n), error
  integer :: i

  ! The lower triangle of I - dt u_xx, as triplets: the diagonal, then the entries below it.
  call check(plu_create(solver))
  call check(plu_factor(solver, n, [(i, i=1, n), (i, i=2, n)], [(i, i=1, n), (i, i=1, n - 1)], &
                        [(1 + 2*r, i=1, n), (-r, i=2, n)], format=PLU_TRIPLETS, symmetry=PLU_SYMMETRIC))

  start = [(sin(pi*i*h), i=1, n)]
  u = start
  do i = 1, steps
    call check(plu_solve_in_place(solver, u))
  end do
  call plu_destroy(solver)

  ! The start is an eigenvector, so each step only scales it.
  error = maxval(abs(u - start/(1 + 4*r*sin(pi*h/2)**2)**steps))
  print '(a, f8.6, a, es8.1)', 'peak ', maxval(u), ', error ', error
  if (.not. error < 1e-10_real64) error stop 1

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status == PLU_OK) return
    write (error_unit, '(a)') plu_message(solver)
    error stop 1
  end subroutine
end program
