! panellu_indices.inc: the body of a module for the calls on arrays of indices, whose kind is INDEX_KIND.
  use panellu_views
  implicit none
  private
  public :: plu_analyze, plu_set_ordering, plu_set_schur, pattern_of

  integer, parameter :: ik = INDEX_KIND
  integer(c_int), parameter :: index_type = merge(PLU_INT64, PLU_INT32, ik == c_int64_t)
  integer(c_int64_t), parameter :: NO_VALUES = huge(1_c_int64_t)

  interface plu_analyze
    module procedure analyze_pattern
  end interface
  interface plu_set_ordering
    module procedure set_ordering
  end interface
  interface plu_set_schur
    module procedure set_schur
  end interface
  interface pattern_of
    module procedure pattern
  end interface

contains

  ! An empty array has no address, and the library would take NULL for no array at all.
  type(c_ptr) function start_of(indices)
    integer(ik), intent(in), contiguous, target :: indices(:)
    integer(ik), save, target :: nothing = 0
    start_of = c_loc(nothing)
    if (size(indices, kind=c_int64_t) > 0) start_of = c_loc(indices)
  end function

  ! The entries that `lines` compressed rows or columns claim, if the arrays have room for them.
  integer(c_int64_t) function compressed_count(starts, lines, base, room) result(nnz)
    integer(ik), intent(in) :: starts(:)
    integer(c_int64_t), intent(in) :: lines, room
    integer(c_int), intent(in) :: base
    nnz = MISFIT
    if (lines < 0 .or. lines >= size(starts, kind=c_int64_t)) return
    nnz = max(int(starts(lines + 1), c_int64_t), int(base, c_int64_t)) - base
    if (nnz > room) nnz = MISFIT
  end function

  ! A view without values, which will have `room` scalars. It lasts as long as the caller's row and col.
  type(plu_sparse) function pattern(n, row, col, room, format, symmetry, base, rows) result(a)
    integer(ik), intent(in) :: n
    integer(ik), intent(in), contiguous, target :: row(:), col(:)
    integer(c_int64_t), intent(in) :: room
    integer(c_int), intent(in), optional :: format, symmetry, base
    integer(ik), intent(in), optional :: rows
    integer(c_int64_t) :: row_length, col_length
    row_length = size(row, kind=c_int64_t)
    col_length = size(col, kind=c_int64_t)
    a = plu_sparse(rows=n, cols=n, row=start_of(row), col=start_of(col), format=given_or(format, PLU_CSR), &
                   symmetry=given_or(symmetry, PLU_GENERAL), index_type=index_type, base=given_or(base, 1))
    if (present(rows)) a%rows = rows
    select case (a%format)
    case (PLU_CSR)
      a%nnz = compressed_count(row, a%rows, a%base, min(col_length, room))
      ! Read as starts, the row indices of triplets count fewer entries than rows, and A would be called singular.
      if (.not. present(format) .and. row_length == col_length .and. a%nnz >= 0 .and. a%nnz < a%rows) a%nnz = NO_FORMAT
    case (PLU_CSC)
      a%nnz = compressed_count(col, a%cols, a%base, min(row_length, room))
    case default
      a%nnz = row_length
      if (col_length /= a%nnz .or. (room /= a%nnz .and. room /= NO_VALUES)) a%nnz = MISFIT
    end select
  end function

  integer(c_int) function analyze_pattern(solver, n, row, col, format, symmetry, base, rows, type) result(status)
    type(plu_solver), intent(in) :: solver
    integer(ik), intent(in) :: n
    integer(ik), intent(in), contiguous, target :: row(:), col(:)
    integer(c_int), intent(in), optional :: format, symmetry, base, type
    integer(ik), intent(in), optional :: rows
    type(plu_sparse) :: a
    a = pattern(n, row, col, NO_VALUES, format, symmetry, base, rows)
    a%type = given_or(type, PLU_DOUBLE)
    status = plu_analyze(solver, a)
  end function

  ! An empty list takes the setting back.
  type(c_ptr) function list_of(indices)
    integer(ik), intent(in), contiguous, target :: indices(:)
    list_of = merge(start_of(indices), c_null_ptr, size(indices, kind=c_int64_t) > 0)
  end function

  integer(c_int) function set_ordering(solver, order, base) result(status)
    type(plu_solver), intent(in) :: solver
    integer(ik), intent(in), contiguous, target :: order(:)
    integer(c_int), intent(in), optional :: base
    status = c_set_ordering(solver%handle, size(order, kind=c_int64_t), list_of(order), index_type, given_or(base, 1))
  end function

  integer(c_int) function set_schur(solver, unknowns, base) result(status)
    type(plu_solver), intent(in) :: solver
    integer(ik), intent(in), contiguous, target :: unknowns(:)
    integer(c_int), intent(in), optional :: base
    status = c_set_schur(solver%handle, size(unknowns, kind=c_int64_t), list_of(unknowns), index_type, &
                         given_or(base, 1))
  end function
