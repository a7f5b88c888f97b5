! panellu_views.f90: the generic calls on views, which name their scalar type and may lie in device memory.
module panellu_views
  use panellu_handle
  implicit none

  interface plu_analyze
    module procedure analyze_view
  end interface
  interface plu_factor
    module procedure factor_view
  end interface
  interface plu_solve
    module procedure solve_view
  end interface
  interface plu_solve_in_place
    module procedure solve_in_place_view
  end interface
  interface plu_backward_error
    module procedure backward_error_view
  end interface
  interface plu_forward_error
    module procedure forward_error_view
  end interface
  interface plu_set_coordinates
    module procedure set_coordinates_view
  end interface
  interface plu_set_null_space
    module procedure set_null_space_view
  end interface
  interface plu_get_null_space
    module procedure get_null_space_view
  end interface
  interface plu_get_pivots
    module procedure get_pivots_view
  end interface
  interface plu_schur
    module procedure schur_view
  end interface
  interface plu_schur_forward
    module procedure schur_forward_view
  end interface
  interface plu_schur_backward
    module procedure schur_backward_view
  end interface

contains

  integer(c_int) function analyze_view(solver, a) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_sparse), intent(in) :: a
    status = c_analyze(solver%handle, a)
  end function

  integer(c_int) function factor_view(solver, a) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_sparse), intent(in) :: a
    status = c_factor(solver%handle, a)
  end function

  integer(c_int) function solve_view(solver, b, x, op) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_dense), intent(in) :: b, x
    integer(c_int), intent(in), optional :: op
    status = c_solve(solver%handle, given_or(op, PLU_NO_TRANSPOSE), b, x)
  end function

  integer(c_int) function solve_in_place_view(solver, x, op) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_dense), intent(in) :: x
    integer(c_int), intent(in), optional :: op
    status = solve_view(solver, x, x, op)
  end function

  integer(c_int) function backward_error_view(solver, b, x, errors, op) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_dense), intent(in) :: b, x
    real(c_double), allocatable, intent(out) :: errors(:)
    integer(c_int), intent(in), optional :: op
    allocate (errors(b%cols), source=huge(1.0_c_double))
    status = c_backward_error(solver%handle, given_or(op, PLU_NO_TRANSPOSE), b, x, errors)
  end function

  integer(c_int) function forward_error_view(solver, b, x, bounds, op) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_dense), intent(in) :: b, x
    real(c_double), allocatable, intent(out) :: bounds(:)
    integer(c_int), intent(in), optional :: op
    allocate (bounds(b%cols), source=huge(1.0_c_double))
    status = c_forward_error(solver%handle, given_or(op, PLU_NO_TRANSPOSE), b, x, bounds)
  end function

  type(c_ptr) function address_of(view)
    type(plu_dense), intent(in), target, optional :: view
    address_of = c_null_ptr
    if (present(view)) address_of = c_loc(view)
  end function

  integer(c_int) function set_coordinates_view(solver, coordinates) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_dense), intent(in), target, optional :: coordinates
    status = c_set_coordinates(solver%handle, address_of(coordinates))
  end function

  integer(c_int) function set_null_space_view(solver, right, left) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_dense), intent(in), target, optional :: right, left
    status = c_set_null_space(solver%handle, address_of(right), address_of(left))
  end function

  integer(c_int) function get_null_space_view(solver, basis, op) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_dense), intent(in) :: basis
    integer(c_int), intent(in), optional :: op
    status = c_get_null_space(solver%handle, given_or(op, PLU_NO_TRANSPOSE), basis)
  end function

  integer(c_int) function get_pivots_view(solver, pivots) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_dense), intent(in) :: pivots
    status = c_get_pivots(solver%handle, pivots)
  end function

  integer(c_int) function schur_view(solver, s) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_dense), intent(in) :: s
    status = c_schur(solver%handle, s)
  end function

  integer(c_int) function schur_forward_view(solver, b, g, op) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_dense), intent(in) :: b, g
    integer(c_int), intent(in), optional :: op
    status = c_schur_forward(solver%handle, given_or(op, PLU_NO_TRANSPOSE), b, g)
  end function

  integer(c_int) function schur_backward_view(solver, b, x2, x, op) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_dense), intent(in) :: b, x2, x
    integer(c_int), intent(in), optional :: op
    status = c_schur_backward(solver%handle, given_or(op, PLU_NO_TRANSPOSE), b, x2, x)
  end function
end module
