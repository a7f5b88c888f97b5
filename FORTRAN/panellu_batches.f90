! panellu_batches.f90: the calls on batches, as far as they do not depend on the scalar type.
module panellu_batches
  use panellu_views
  implicit none

  interface plu_factor_batch
    module procedure factor_batch_view
  end interface
  interface plu_solve_batch
    module procedure solve_batch_view
  end interface

contains

  ! C's list of the members, or a refusal if an array has not one item for each. It lasts as long as the arrays do.
  integer(c_int) function list_members(solver, count, batch, marks, statuses, chosen, errors) result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int64_t), intent(in) :: count
    type(c_batch), intent(out) :: batch
    integer(c_int8_t), allocatable, intent(out), target :: marks(:)
    integer(c_int), intent(inout), contiguous, target, optional :: statuses(:)
    logical, intent(in), optional :: chosen(:)
    real(c_double), intent(inout), contiguous, target, optional :: errors(:)
    logical :: fits
    fits = count /= ODD_COUNTS
    if (present(statuses)) fits = fits .and. size(statuses, kind=c_int64_t) == count
    if (present(chosen)) fits = fits .and. size(chosen, kind=c_int64_t) == count
    if (present(errors)) fits = fits .and. size(errors, kind=c_int64_t) == count
    batch%count = count
    status = PLU_OK
    if (.not. fits) status = refuse(solver, ODD_COUNTS)
    if (.not. fits .and. present(statuses)) statuses = status
    if (.not. fits .or. count == 0) return
    if (present(statuses)) batch%statuses = c_loc(statuses)
    if (present(errors)) batch%backward_errors = c_loc(errors)
    if (.not. present(chosen)) return
    marks = merge(1_c_int8_t, 0_c_int8_t, chosen)
    batch%chosen = c_loc(marks)
  end function

  integer(c_int) function factor_batch_view(solver, count, a, stride, statuses, chosen) result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int64_t), intent(in) :: count, stride
    type(plu_sparse), intent(in) :: a
    integer(c_int), intent(inout), contiguous, target, optional :: statuses(:)
    logical, intent(in), optional :: chosen(:)
    integer(c_int8_t), allocatable, target :: marks(:)
    type(c_batch) :: batch
    status = list_members(solver, count, batch, marks, statuses, chosen)
    if (status == PLU_OK) status = c_factor_batch(solver%handle, batch, a, stride)
  end function

  ! `values` has a column for each member.
  integer(c_int) function factor_members(solver, pattern, values, statuses, chosen) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_sparse), intent(in) :: pattern
    type(plu_dense), intent(in) :: values
    integer(c_int), intent(inout), contiguous, target, optional :: statuses(:)
    logical, intent(in), optional :: chosen(:)
    type(plu_sparse) :: a
    a = pattern
    a%values = values%values
    a%type = values%type
    status = factor_batch_view(solver, values%cols, a, values%rows, statuses, chosen)
  end function

  integer(c_int) function solve_batch_view(solver, count, b, b_stride, x, x_stride, op, statuses, chosen, errors) &
    result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int64_t), intent(in) :: count, b_stride, x_stride
    type(plu_dense), intent(in) :: b, x
    integer(c_int), intent(in), optional :: op
    integer(c_int), intent(inout), contiguous, target, optional :: statuses(:)
    logical, intent(in), optional :: chosen(:)
    real(c_double), intent(inout), contiguous, target, optional :: errors(:)
    integer(c_int8_t), allocatable, target :: marks(:)
    type(c_batch) :: batch
    status = list_members(solver, count, batch, marks, statuses, chosen, errors)
    if (status /= PLU_OK) return
    status = c_solve_batch(solver%handle, batch, given_or(op, PLU_NO_TRANSPOSE), b, b_stride, x, x_stride)
  end function

  ! Two counts that have to be one.
  integer(c_int64_t) function agreed(first, second)
    integer(c_int64_t), intent(in) :: first, second
    agreed = merge(first, ODD_COUNTS, first == second)
  end function

  integer(c_int) function plu_inertia_batch(solver, positive, negative, zero, statuses, chosen) result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int64_t), intent(inout), contiguous :: positive(:), negative(:), zero(:)
    integer(c_int), intent(inout), contiguous, target, optional :: statuses(:)
    logical, intent(in), optional :: chosen(:)
    integer(c_int8_t), allocatable, target :: marks(:)
    type(c_batch) :: batch
    integer(c_int64_t) :: count
    count = agreed(agreed(size(positive, kind=c_int64_t), size(negative, kind=c_int64_t)), size(zero, kind=c_int64_t))
    status = list_members(solver, count, batch, marks, statuses, chosen)
    if (status == PLU_OK) status = c_inertia_batch(solver%handle, batch, positive, negative, zero)
  end function
end module
