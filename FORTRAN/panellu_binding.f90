! panellu_binding.f90: panellu.h, panellu_batch.h and panellu_mpi.h, declared for Fortran. Programs use the module
! panellu instead.
module panellu_binding
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: PLU_OK = 0, PLU_NEAR_SINGULAR = 1, PLU_INACCURATE = 2, PLU_SINGULAR = 3, &
    PLU_ERR_ARG = 4, PLU_ERR_FILE = 5, PLU_ERR_NOMEM = 6, PLU_ERR_DEVICE = 7, PLU_CANCELLED = 8
  integer(c_int), parameter :: PLU_DOUBLE = 0, PLU_FLOAT = 1, PLU_COMPLEX_DOUBLE = 2, PLU_COMPLEX_FLOAT = 3
  integer(c_int), parameter :: PLU_CSR = 0, PLU_CSC = 1, PLU_TRIPLETS = 2
  integer(c_int), parameter :: PLU_GENERAL = 0, PLU_SYMMETRIC = 1, PLU_HERMITIAN = 2, PLU_SKEW_SYMMETRIC = 3
  integer(c_int), parameter :: PLU_INT32 = 0, PLU_INT64 = 1
  integer(c_int), parameter :: PLU_HOST = 0, PLU_DEVICE = 1
  integer(c_int), parameter :: PLU_NO_TRANSPOSE = 0, PLU_TRANSPOSE = 1, PLU_CONJUGATE_TRANSPOSE = 2

  type, bind(c) :: plu_sparse
    integer(c_int64_t) :: rows = 0, cols = 0, nnz = 0
    type(c_ptr) :: row = c_null_ptr, col = c_null_ptr, values = c_null_ptr
    integer(c_int) :: format = PLU_CSR, type = PLU_DOUBLE, symmetry = PLU_GENERAL, index_type = PLU_INT32
    integer(c_int) :: base = 1, memory = PLU_HOST
  end type

  type, bind(c) :: plu_dense
    integer(c_int64_t) :: rows = 0, cols = 1
    type(c_ptr) :: values = c_null_ptr
    integer(c_int64_t) :: ld = 0
    integer(c_int) :: type = PLU_DOUBLE, memory = PLU_HOST
  end type

  type, bind(c) :: c_batch
    integer(c_int64_t) :: count = 0
    type(c_ptr) :: chosen = c_null_ptr, statuses = c_null_ptr, backward_errors = c_null_ptr
  end type

  type, bind(c) :: c_factors
    type(plu_sparse) :: l, u
    type(c_ptr) :: row_order, col_order, row_scale, col_scale
  end type

  ! The handle comes first, so that C can take the address of a plu_solver as that of its own pointer.
  type, bind(c) :: plu_solver
    type(c_ptr) :: handle = c_null_ptr
    type(c_ptr) :: listener = c_null_ptr
  end type

  interface
    integer(c_int) function c_create(solver) bind(c, name='plu_create')
      import
      type(plu_solver), intent(inout) :: solver
    end function
    ! Bound directly, so that only the programs that call it need MPI and libpanellu_mpi.
    integer(c_int) function plu_create_mpi(comm, solver) bind(c, name='plu_create_mpi_fortran')
      import
      integer(c_int), value :: comm
      type(plu_solver), intent(inout) :: solver
    end function
    subroutine c_destroy(s) bind(c, name='plu_destroy')
      import
      type(c_ptr), value :: s
    end subroutine
    type(c_ptr) function c_message(s) bind(c, name='plu_message')
      import
      type(c_ptr), value :: s
    end function
    integer(c_int) function c_set(s, option, value) bind(c, name='plu_set')
      import
      type(c_ptr), value :: s, value
      character(kind=c_char), intent(in) :: option(*)
    end function
    integer(c_int) function c_set_stream(s, stream) bind(c, name='plu_set_stream')
      import
      type(c_ptr), value :: s, stream
    end function
    subroutine c_warm_up(s) bind(c, name='plu_warm_up')
      import
      type(c_ptr), value :: s
    end subroutine
    integer(c_int) function c_set_ordering(s, n, order, type, base) bind(c, name='plu_set_ordering')
      import
      type(c_ptr), value :: s, order
      integer(c_int64_t), value :: n
      integer(c_int), value :: type, base
    end function
    integer(c_int) function c_set_coordinates(s, coordinates) bind(c, name='plu_set_coordinates')
      import
      type(c_ptr), value :: s, coordinates
    end function
    integer(c_int) function c_set_null_space(s, right, left) bind(c, name='plu_set_null_space')
      import
      type(c_ptr), value :: s, right, left
    end function
    integer(c_int) function c_set_schur(s, count, unknowns, type, base) bind(c, name='plu_set_schur')
      import
      type(c_ptr), value :: s, unknowns
      integer(c_int64_t), value :: count
      integer(c_int), value :: type, base
    end function
    integer(c_int) function c_set_progress(s, progress, user) bind(c, name='plu_set_progress')
      import
      type(c_ptr), value :: s, user
      type(c_funptr), value :: progress
    end function
    integer(c_int) function c_analyze(s, a) bind(c, name='plu_analyze')
      import
      type(c_ptr), value :: s
      type(plu_sparse), intent(in) :: a
    end function
    integer(c_int) function c_factor(s, a) bind(c, name='plu_factor')
      import
      type(c_ptr), value :: s
      type(plu_sparse), intent(in) :: a
    end function
    integer(c_int) function c_solve(s, op, b, x) bind(c, name='plu_solve')
      import
      type(c_ptr), value :: s
      integer(c_int), value :: op
      type(plu_dense), intent(in) :: b, x
    end function
    integer(c_int) function c_factor_batch(s, batch, a, stride) bind(c, name='plu_factor_batch')
      import
      type(c_ptr), value :: s
      type(c_batch), intent(in) :: batch
      type(plu_sparse), intent(in) :: a
      integer(c_int64_t), value :: stride
    end function
    integer(c_int) function c_solve_batch(s, batch, op, b, b_stride, x, x_stride) bind(c, name='plu_solve_batch')
      import
      type(c_ptr), value :: s
      type(c_batch), intent(in) :: batch
      integer(c_int), value :: op
      type(plu_dense), intent(in) :: b, x
      integer(c_int64_t), value :: b_stride, x_stride
    end function
    integer(c_int) function c_inertia_batch(s, batch, positive, negative, zero) bind(c, name='plu_inertia_batch')
      import
      type(c_ptr), value :: s
      type(c_batch), intent(in) :: batch
      integer(c_int64_t), intent(inout) :: positive(*), negative(*), zero(*)
    end function
    integer(c_int) function c_condition(s, estimate) bind(c, name='plu_condition')
      import
      type(c_ptr), value :: s
      real(c_double), intent(inout) :: estimate
    end function
    integer(c_int) function c_backward_error(s, op, b, x, errors) bind(c, name='plu_backward_error')
      import
      type(c_ptr), value :: s
      integer(c_int), value :: op
      type(plu_dense), intent(in) :: b, x
      real(c_double), intent(inout) :: errors(*)
    end function
    integer(c_int) function c_forward_error(s, op, b, x, bounds) bind(c, name='plu_forward_error')
      import
      type(c_ptr), value :: s
      integer(c_int), value :: op
      type(plu_dense), intent(in) :: b, x
      real(c_double), intent(inout) :: bounds(*)
    end function
    integer(c_int) function c_determinant(s, mantissa, exponent) bind(c, name='plu_determinant')
      import
      type(c_ptr), value :: s
      real(c_double), intent(inout) :: mantissa(2)
      integer(c_int64_t), intent(inout) :: exponent
    end function
    integer(c_int) function c_inertia(s, positive, negative, zero) bind(c, name='plu_inertia')
      import
      type(c_ptr), value :: s
      integer(c_int64_t), intent(inout) :: positive, negative, zero
    end function
    integer(c_int) function c_rank_deficiency(s, deficiency) bind(c, name='plu_rank_deficiency')
      import
      type(c_ptr), value :: s
      integer(c_int64_t), intent(inout) :: deficiency
    end function
    integer(c_int) function c_get_null_space(s, op, basis) bind(c, name='plu_get_null_space')
      import
      type(c_ptr), value :: s
      integer(c_int), value :: op
      type(plu_dense), intent(in) :: basis
    end function
    integer(c_int) function c_get_pivots(s, pivots) bind(c, name='plu_get_pivots')
      import
      type(c_ptr), value :: s
      type(plu_dense), intent(in) :: pivots
    end function
    integer(c_int) function c_get_orders(s, row_order, col_order) bind(c, name='plu_get_orders')
      import
      type(c_ptr), value :: s
      integer(c_int64_t), intent(inout) :: row_order(*), col_order(*)
    end function
    integer(c_int) function c_get_factors(s, factors) bind(c, name='plu_get_factors')
      import
      type(c_ptr), value :: s
      type(c_ptr), intent(inout) :: factors
    end function
    integer(c_int) function c_get_density(s, size, shares) bind(c, name='plu_get_density')
      import
      type(c_ptr), value :: s
      integer(c_int), value :: size
      real(c_double), intent(inout) :: shares(*)
    end function
    integer(c_int) function c_schur(s, complement) bind(c, name='plu_schur')
      import
      type(c_ptr), value :: s
      type(plu_dense), intent(in) :: complement
    end function
    integer(c_int) function c_schur_forward(s, op, b, g) bind(c, name='plu_schur_forward')
      import
      type(c_ptr), value :: s
      integer(c_int), value :: op
      type(plu_dense), intent(in) :: b, g
    end function
    integer(c_int) function c_schur_backward(s, op, b, x2, x) bind(c, name='plu_schur_backward')
      import
      type(c_ptr), value :: s
      integer(c_int), value :: op
      type(plu_dense), intent(in) :: b, x2, x
    end function
    integer(c_int) function c_get(s, key, value) bind(c, name='plu_get')
      import
      type(c_ptr), value :: s
      character(kind=c_char), intent(in) :: key(*)
      real(c_double), intent(inout) :: value
    end function
    integer(c_int) function c_get_text(s, key, text) bind(c, name='plu_get_text')
      import
      type(c_ptr), value :: s
      character(kind=c_char), intent(in) :: key(*)
      type(c_ptr), intent(inout) :: text
    end function
    type(c_ptr) function c_option_at(index, default_value, help) bind(c, name='plu_option_at')
      import
      integer(c_int), value :: index
      type(c_ptr), intent(inout) :: default_value, help
    end function
    type(c_ptr) function c_result_at(index, is_text, help) bind(c, name='plu_result_at')
      import
      integer(c_int), value :: index
      integer(c_int), intent(inout) :: is_text
      type(c_ptr), intent(inout) :: help
    end function
    type(c_ptr) function c_status_name(status) bind(c, name='plu_status_name')
      import
      integer(c_int), value :: status
    end function
    type(c_ptr) function c_version() bind(c, name='plu_version')
      import
    end function
    integer(c_int) function c_gpu_available() bind(c, name='plu_gpu_available')
      import
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
  end interface
end module
