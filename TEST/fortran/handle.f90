! handle.f90: options, results, callbacks, views and refusals through the module panellu.
module listening
  use, intrinsic :: iso_c_binding
  implicit none
  integer :: calls = 0
contains
  logical function cancel_factoring(phase, share)
    character(*), intent(in) :: phase
    real(c_double), intent(in) :: share
    calls = calls + 1
    cancel_factoring = phase == 'factor' .and. len(phase) == 6 .and. share >= 0
  end function
end module

program handle
  use listening
  use panellu
  use checks
  implicit none
  type(plu_solver) :: s
  ! [2 1; 0 4]
  integer, target :: starts(3) = [1, 3, 4], cols(3) = [1, 2, 2]
  real(c_double), target :: values(3) = [2, 1, 4], b(2) = [4, 8], x(2)

  call refused(s, plu_factor(s, 2, starts, cols, values), 'no solver')
  call ok(s, plu_create(s))
  call test_options()
  call test_tables()
  call test_views()
  call test_refusals()
  call test_progress()
  call plu_destroy(s)
  call plu_destroy(s)
  call finish()

contains

  subroutine test_options()
    character(20) :: option = 'ordering', value = '  natural'
    character(:), allocatable :: text
    real(c_double) :: number, shares(2, 2)
    call ok(s, plu_set(s, option, value))
    call ok(s, plu_set_stream(s, c_null_ptr))
    call plu_warm_up(s)
    call ok(s, plu_factor(s, 2, starts, cols, values))
    call ok(s, plu_get_text(s, option, text))
    call ok(s, plu_get(s, 'nnz  ', number))
    call expect(text == 'natural' .and. nint(number) == 3, 'results')
    call ok(s, plu_condition(s, number))
    call expect(abs(number - 2.5) < 1e-6, 'the condition number')
    shares = -1
    call ok(s, plu_get_density(s, 2, shares))
    call expect(all(shares >= 0 .and. shares <= 1) .and. shares(1, 2) > 0, 'density')
    call ok(s, plu_set(s, option))
    call ok(s, plu_set_ordering(s, [2, 1]))
    call ok(s, plu_set_coordinates(s, reshape([0.0, 1.0], [2, 1])))
    call ok(s, plu_factor(s, 2, starts, cols, values))
    call ok(s, plu_get_text(s, option, text))
    call expect(text == 'given', 'an ordering of our own')
    call ok(s, plu_set_coordinates(s))
  end subroutine

  subroutine test_tables()
    character(:), allocatable :: name, text, help
    real(c_double) :: number
    logical :: is_text
    integer :: k
    k = 0
    do while (plu_option_at(k + 1, name, text, help))
      call ok(s, plu_set(s, name, text))
      call expect(len(help) > 0, 'help for '//name)
      k = k + 1
    end do
    call expect(k > 5, 'the options are listed')
    call expect(.not. plu_option_at(0, name), 'options count from 1')
    k = 0
    do while (plu_result_at(k + 1, name, is_text))
      if (is_text) call ok(s, plu_get_text(s, name, text))
      if (.not. is_text) call ok(s, plu_get(s, name, number))
      k = k + 1
    end do
    call expect(k > 5, 'the results are listed')
    call expect(plu_status_name(PLU_NEAR_SINGULAR) == 'near_singular', 'the name of a status')
    call expect(index(plu_version(), '.') > 1, 'the version')
    if (plu_gpu_available()) return
    call ok(s, plu_set(s, 'device', 'gpu'))
    call expect(plu_factor(s, 2, starts, cols, values) == PLU_ERR_DEVICE, 'there is no GPU')
    call ok(s, plu_set(s, 'device'))
  end subroutine

  subroutine test_views()
    x = 0
    call ok(s, plu_factor(s, plu_sparse(2, 2, 3, c_loc(starts), c_loc(cols), c_loc(values))))
    call ok(s, plu_solve(s, plu_dense(2, 1, c_loc(b)), plu_dense(rows=2, values=c_loc(x))))
    call expect(all(abs(x - [1, 2]) < 1e-14), 'views')
  end subroutine

  subroutine test_refusals()
    type(plu_factors) :: factors
    complex(c_double), allocatable :: l(:), u(:)
    real(c_float) :: single(2) = 1
    x = 7
    call refused(s, plu_solve(s, b(:1), x), '1 rows')
    call expect(all(x == 7), 'a refused solve leaves x')
    call refused(s, plu_solve_in_place(s, single), 'float')
    call refused(s, plu_get_factors(s, factors, l, u), 'scalar type of A')
    call refused(s, plu_set(s, 'ordering', 'sideways'), 'sideways')
    call refused(s, plu_set_ordering(s, [0, 1]), 'entry 1')
    call refused(s, plu_factor(s, 2, starts(:2), cols, values), 'lengths')
    call refused(s, plu_factor(s, 2, starts, cols(:2), values), 'lengths')
    call refused(s, plu_factor(s, 2, starts, cols, values(:2)), 'lengths')
    call refused(s, plu_factor(s, 2, cols, starts(:2), values, PLU_CSC), 'lengths')
    call refused(s, plu_factor(s, 2, cols, cols(:2), values, PLU_TRIPLETS), 'lengths')
    call refused(s, plu_factor(s, 2, cols(:2), cols(:2), values, PLU_TRIPLETS), 'lengths')
    call refused(s, plu_factor(s, 2, [1, 1, 2], cols, values), 'PLU_TRIPLETS')
    call expect(plu_factor(s, 2, [1, 1, 2], cols, values, PLU_CSR) == PLU_SINGULAR, 'CSR with an empty row')
    call refused(s, plu_factor(s, 2, starts, [1, 2, 9], values), '9')
  end subroutine

  subroutine test_progress()
    call ok(s, plu_set_progress(s, cancel_factoring))
    call expect(plu_factor(s, 2, starts, cols, values) == PLU_CANCELLED, 'cancelling')
    call expect(calls > 0, 'the callback is heard')
    call ok(s, plu_set_progress(s))
    call ok(s, plu_factor(s, 2, starts, cols, values))
    call ok(s, plu_set_progress(s, cancel_factoring))
  end subroutine
end program
