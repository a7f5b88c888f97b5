! panellu_scalars.inc: the body of a module for the calls on arrays of SCALAR, which C knows as SCALAR_TYPE.
! Invariant: arrays are contiguous targets from the public call down, so a view of one lasts until that call returns.
  use panellu_views
  use panellu_batches
  use panellu_factors
  use panellu_int32
  use panellu_int64
  implicit none
  private
  public :: plu_analyze, plu_factor, plu_solve, plu_solve_in_place, plu_forward_error, plu_set_coordinates, &
    plu_set_null_space, plu_get_null_space, plu_get_pivots, plu_get_factors, plu_schur, &
    plu_schur_forward, plu_schur_backward, plu_backward_error, plu_factor_batch, plu_solve_batch

  ! Stands in for an empty array, which has no address.
  SCALAR, save, target :: nothing = 0

  interface plu_analyze
    module procedure analyze_32, analyze_64
  end interface
  interface plu_factor
    module procedure factor_32, factor_64
  end interface
  interface plu_solve
    module procedure solve_vector, solve_matrix
  end interface
  interface plu_factor_batch
    module procedure factor_batch_32, factor_batch_64
  end interface
  interface plu_solve_batch
    module procedure solve_batch_vectors, solve_batch_matrices
  end interface
  interface plu_solve_in_place
    module procedure solve_vector_in_place, solve_matrix_in_place
  end interface
  interface plu_backward_error
    module procedure backward_error_vector, backward_error_matrix
  end interface
  interface plu_forward_error
    module procedure forward_error_vector, forward_error_matrix
  end interface
  interface plu_set_coordinates
    module procedure set_coordinates
  end interface
  interface plu_set_null_space
    module procedure set_null_vector, set_null_matrix
  end interface
  interface plu_get_null_space
    module procedure get_null_space
  end interface
  interface plu_get_pivots
    module procedure get_pivots
  end interface
  interface plu_get_factors
    module procedure get_factors
  end interface
  interface plu_schur
    module procedure schur
  end interface
  interface plu_schur_forward
    module procedure schur_forward_vector, schur_forward_matrix
  end interface
  interface plu_schur_backward
    module procedure schur_backward_vector, schur_backward_matrix
  end interface
  interface view
    module procedure vector_view, matrix_view
  end interface

contains

  integer(c_int64_t) function length(x)
    SCALAR, intent(in) :: x(:)
    length = size(x, kind=c_int64_t)
  end function

  type(plu_dense) function vector_view(x) result(v)
    SCALAR, intent(in), contiguous, target :: x(:)
    v = plu_dense(rows=length(x), values=c_loc(nothing), type=SCALAR_TYPE)
    if (v%rows > 0) v%values = c_loc(x)
  end function

  type(plu_dense) function matrix_view(x) result(v)
    SCALAR, intent(in), contiguous, target :: x(:, :)
    v = plu_dense(size(x, 1, c_int64_t), size(x, 2, c_int64_t), c_loc(nothing), type=SCALAR_TYPE)
    if (v%rows > 0 .and. v%cols > 0) v%values = c_loc(x)
  end function

  type(plu_sparse) function filled(pattern, values) result(a)
    type(plu_sparse), intent(in) :: pattern
    SCALAR, intent(in), contiguous, target :: values(:)
    type(plu_dense) :: v
    v = view(values)
    a = pattern
    a%values = v%values
    a%type = v%type
  end function

  integer(c_int) function copy_values(a, values) result(status)
    type(plu_sparse), intent(in) :: a
    SCALAR, allocatable, intent(out) :: values(:)
    SCALAR, pointer, contiguous :: theirs(:)
    integer :: failed
    allocate (values(a%nnz), stat=failed)
    status = merge(PLU_OK, PLU_ERR_NOMEM, failed == 0)
    if (status /= PLU_OK .or. a%nnz == 0) return
    call c_f_pointer(a%values, theirs, [a%nnz])
    values(:) = theirs
  end function

  integer(c_int) function analyze_32(solver, n, row, col, values, format, symmetry, base, rows) result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int32_t), intent(in) :: n
    integer(c_int32_t), intent(in), contiguous, target :: row(:), col(:)
    SCALAR, intent(in), contiguous, target :: values(:)
    integer(c_int), intent(in), optional :: format, symmetry, base
    integer(c_int32_t), intent(in), optional :: rows
    status = plu_analyze(solver, filled(pattern_of(n, row, col, length(values), format, symmetry, base, rows), values))
  end function

  integer(c_int) function analyze_64(solver, n, row, col, values, format, symmetry, base, rows) result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int64_t), intent(in) :: n
    integer(c_int64_t), intent(in), contiguous, target :: row(:), col(:)
    SCALAR, intent(in), contiguous, target :: values(:)
    integer(c_int), intent(in), optional :: format, symmetry, base
    integer(c_int64_t), intent(in), optional :: rows
    status = plu_analyze(solver, filled(pattern_of(n, row, col, length(values), format, symmetry, base, rows), values))
  end function

  integer(c_int) function factor_32(solver, n, row, col, values, format, symmetry, base, rows) result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int32_t), intent(in) :: n
    integer(c_int32_t), intent(in), contiguous, target :: row(:), col(:)
    SCALAR, intent(in), contiguous, target :: values(:)
    integer(c_int), intent(in), optional :: format, symmetry, base
    integer(c_int32_t), intent(in), optional :: rows
    status = plu_factor(solver, filled(pattern_of(n, row, col, length(values), format, symmetry, base, rows), values))
  end function

  integer(c_int) function factor_64(solver, n, row, col, values, format, symmetry, base, rows) result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int64_t), intent(in) :: n
    integer(c_int64_t), intent(in), contiguous, target :: row(:), col(:)
    SCALAR, intent(in), contiguous, target :: values(:)
    integer(c_int), intent(in), optional :: format, symmetry, base
    integer(c_int64_t), intent(in), optional :: rows
    status = plu_factor(solver, filled(pattern_of(n, row, col, length(values), format, symmetry, base, rows), values))
  end function

  integer(c_int) function factor_batch_32(solver, n, row, col, values, format, symmetry, base, statuses, chosen) &
    result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int32_t), intent(in) :: n
    integer(c_int32_t), intent(in), contiguous, target :: row(:), col(:)
    SCALAR, intent(in), contiguous, target :: values(:, :)
    integer(c_int), intent(in), optional :: format, symmetry, base
    integer(c_int), intent(inout), contiguous, target, optional :: statuses(:)
    logical, intent(in), optional :: chosen(:)
    status = factor_members(solver, pattern_of(n, row, col, size(values, 1, c_int64_t), format, symmetry, base), &
                            view(values), statuses, chosen)
  end function

  integer(c_int) function factor_batch_64(solver, n, row, col, values, format, symmetry, base, statuses, chosen) &
    result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int64_t), intent(in) :: n
    integer(c_int64_t), intent(in), contiguous, target :: row(:), col(:)
    SCALAR, intent(in), contiguous, target :: values(:, :)
    integer(c_int), intent(in), optional :: format, symmetry, base
    integer(c_int), intent(inout), contiguous, target, optional :: statuses(:)
    logical, intent(in), optional :: chosen(:)
    status = factor_members(solver, pattern_of(n, row, col, size(values, 1, c_int64_t), format, symmetry, base), &
                            view(values), statuses, chosen)
  end function

  integer(c_int) function solve_batch_vectors(solver, b, x, op, statuses, chosen, errors) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: b(:, :)
    SCALAR, intent(inout), contiguous, target :: x(:, :)
    integer(c_int), intent(in), optional :: op
    integer(c_int), intent(inout), contiguous, target, optional :: statuses(:)
    logical, intent(in), optional :: chosen(:)
    real(c_double), intent(inout), contiguous, target, optional :: errors(:)
    type(plu_dense) :: given, wanted
    integer(c_int64_t) :: count
    given = view(b)
    wanted = view(x)
    count = agreed(given%cols, wanted%cols)
    given%cols = 1
    wanted%cols = 1
    status = plu_solve_batch(solver, count, given, given%rows, wanted, wanted%rows, op, statuses, chosen, errors)
  end function

  type(plu_dense) function first_member(x) result(v)
    SCALAR, intent(in), contiguous, target :: x(:, :, :)
    v = plu_dense(size(x, 1, c_int64_t), size(x, 2, c_int64_t), c_loc(nothing), type=SCALAR_TYPE)
    if (size(x, kind=c_int64_t) > 0) v%values = c_loc(x)
  end function

  integer(c_int) function solve_batch_matrices(solver, b, x, op, statuses, chosen, errors) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: b(:, :, :)
    SCALAR, intent(inout), contiguous, target :: x(:, :, :)
    integer(c_int), intent(in), optional :: op
    integer(c_int), intent(inout), contiguous, target, optional :: statuses(:)
    logical, intent(in), optional :: chosen(:)
    real(c_double), intent(inout), contiguous, target, optional :: errors(:)
    type(plu_dense) :: given, wanted
    given = first_member(b)
    wanted = first_member(x)
    status = plu_solve_batch(solver, agreed(size(b, 3, c_int64_t), size(x, 3, c_int64_t)), given, &
                             given%rows*given%cols, wanted, wanted%rows*wanted%cols, op, statuses, chosen, errors)
  end function

  integer(c_int) function solve_vector(solver, b, x, op) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: b(:)
    SCALAR, intent(inout), contiguous, target :: x(:)
    integer(c_int), intent(in), optional :: op
    status = plu_solve(solver, view(b), view(x), op)
  end function

  integer(c_int) function solve_matrix(solver, b, x, op) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: b(:, :)
    SCALAR, intent(inout), contiguous, target :: x(:, :)
    integer(c_int), intent(in), optional :: op
    status = plu_solve(solver, view(b), view(x), op)
  end function

  integer(c_int) function solve_vector_in_place(solver, x, op) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(inout), contiguous, target :: x(:)
    integer(c_int), intent(in), optional :: op
    status = plu_solve_in_place(solver, view(x), op)
  end function

  integer(c_int) function solve_matrix_in_place(solver, x, op) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(inout), contiguous, target :: x(:, :)
    integer(c_int), intent(in), optional :: op
    status = plu_solve_in_place(solver, view(x), op)
  end function

  integer(c_int) function backward_error_vector(solver, b, x, error, op) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: b(:), x(:)
    real(c_double), intent(out) :: error
    integer(c_int), intent(in), optional :: op
    real(c_double), allocatable :: errors(:)
    status = plu_backward_error(solver, view(b), view(x), errors, op)
    error = errors(1)
  end function

  integer(c_int) function forward_error_vector(solver, b, x, bound, op) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: b(:), x(:)
    real(c_double), intent(out) :: bound
    integer(c_int), intent(in), optional :: op
    real(c_double), allocatable :: bounds(:)
    status = plu_forward_error(solver, view(b), view(x), bounds, op)
    bound = bounds(1)
  end function

  integer(c_int) function backward_error_matrix(solver, b, x, errors, op) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: b(:, :), x(:, :)
    real(c_double), allocatable, intent(out) :: errors(:)
    integer(c_int), intent(in), optional :: op
    status = plu_backward_error(solver, view(b), view(x), errors, op)
  end function

  integer(c_int) function forward_error_matrix(solver, b, x, bounds, op) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: b(:, :), x(:, :)
    real(c_double), allocatable, intent(out) :: bounds(:)
    integer(c_int), intent(in), optional :: op
    status = plu_forward_error(solver, view(b), view(x), bounds, op)
  end function

  integer(c_int) function set_coordinates(solver, coordinates) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: coordinates(:, :)
    status = plu_set_coordinates(solver, view(coordinates))
  end function

  integer(c_int) function set_null_vector(solver, right, left) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: right(:)
    SCALAR, intent(in), contiguous, target, optional :: left(:)
    if (present(left)) then
      status = plu_set_null_space(solver, view(right), view(left))
    else
      status = plu_set_null_space(solver, view(right))
    end if
  end function

  integer(c_int) function set_null_matrix(solver, right, left) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: right(:, :)
    SCALAR, intent(in), contiguous, target, optional :: left(:, :)
    if (present(left)) then
      status = plu_set_null_space(solver, view(right), view(left))
    else
      status = plu_set_null_space(solver, view(right))
    end if
  end function

  integer(c_int) function get_null_space(solver, basis, op) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(inout), contiguous, target :: basis(:, :)
    integer(c_int), intent(in), optional :: op
    status = plu_get_null_space(solver, view(basis), op)
  end function

  integer(c_int) function get_pivots(solver, pivots) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(inout), contiguous, target :: pivots(:)
    status = plu_get_pivots(solver, view(pivots))
  end function

  integer(c_int) function get_factors(solver, factors, l, u) result(status)
    type(plu_solver), intent(in) :: solver
    type(plu_factors), intent(out) :: factors
    SCALAR, allocatable, intent(out) :: l(:), u(:)
    type(c_factors), pointer :: exported
    type(c_ptr) :: address
    address = c_null_ptr
    status = c_get_factors(solver%handle, address)
    if (status /= PLU_OK) return
    call c_f_pointer(address, exported)
    if (exported%l%type /= SCALAR_TYPE) status = refuse(solver, WRONG_TYPE)
    if (status == PLU_OK) status = copy_structure(exported, factors)
    if (status == PLU_OK) status = copy_values(exported%l, l)
    if (status == PLU_OK) status = copy_values(exported%u, u)
  end function

  integer(c_int) function schur(solver, s) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(inout), contiguous, target :: s(:, :)
    status = plu_schur(solver, view(s))
  end function

  integer(c_int) function schur_forward_vector(solver, b, g, op) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: b(:)
    SCALAR, intent(inout), contiguous, target :: g(:)
    integer(c_int), intent(in), optional :: op
    status = plu_schur_forward(solver, view(b), view(g), op)
  end function

  integer(c_int) function schur_forward_matrix(solver, b, g, op) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: b(:, :)
    SCALAR, intent(inout), contiguous, target :: g(:, :)
    integer(c_int), intent(in), optional :: op
    status = plu_schur_forward(solver, view(b), view(g), op)
  end function

  integer(c_int) function schur_backward_vector(solver, b, x2, x, op) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: b(:), x2(:)
    SCALAR, intent(inout), contiguous, target :: x(:)
    integer(c_int), intent(in), optional :: op
    status = plu_schur_backward(solver, view(b), view(x2), view(x), op)
  end function

  integer(c_int) function schur_backward_matrix(solver, b, x2, x, op) result(status)
    type(plu_solver), intent(in) :: solver
    SCALAR, intent(in), contiguous, target :: b(:, :), x2(:, :)
    SCALAR, intent(inout), contiguous, target :: x(:, :)
    integer(c_int), intent(in), optional :: op
    status = plu_schur_backward(solver, view(b), view(x2), view(x), op)
  end function
