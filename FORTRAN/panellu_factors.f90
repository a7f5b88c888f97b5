! panellu_factors.f90: the caller's own copy of exported factors, without their values, counting from 1.
module panellu_factors
  use panellu_binding
  implicit none

  ! (diag(row_scale) A diag(col_scale))(row_order(i), col_order(j)) = (L U)(i, j). L is CSC and U is CSR.
  type :: plu_factors
    integer(c_int64_t), allocatable :: l_starts(:), l_rows(:), u_starts(:), u_cols(:), row_order(:), col_order(:)
    real(c_double), allocatable :: row_scale(:), col_scale(:)
  end type

contains

  subroutine copy_indices(address, indices)
    type(c_ptr), intent(in) :: address
    integer(c_int64_t), intent(out) :: indices(:)
    integer(c_int64_t), pointer, contiguous :: theirs(:)
    if (size(indices, kind=c_int64_t) == 0) return
    call c_f_pointer(address, theirs, shape(indices, c_int64_t))
    indices = theirs + 1
  end subroutine

  subroutine copy_scale(address, scale)
    type(c_ptr), intent(in) :: address
    real(c_double), intent(out) :: scale(:)
    real(c_double), pointer, contiguous :: theirs(:)
    if (size(scale) == 0) return
    call c_f_pointer(address, theirs, shape(scale))
    scale = theirs
  end subroutine

  integer(c_int) function copy_structure(from, to) result(status)
    type(c_factors), intent(in) :: from
    type(plu_factors), intent(out) :: to
    integer :: failed
    associate (n => from%l%rows)
      allocate (to%l_starts(n + 1), to%l_rows(from%l%nnz), to%u_starts(n + 1), to%u_cols(from%u%nnz), &
                to%row_order(n), to%col_order(n), to%row_scale(n), to%col_scale(n), stat=failed)
    end associate
    status = merge(PLU_OK, PLU_ERR_NOMEM, failed == 0)
    if (status /= PLU_OK) return
    call copy_indices(from%l%col, to%l_starts)
    call copy_indices(from%l%row, to%l_rows)
    call copy_indices(from%u%row, to%u_starts)
    call copy_indices(from%u%col, to%u_cols)
    call copy_indices(from%row_order, to%row_order)
    call copy_indices(from%col_order, to%col_order)
    call copy_scale(from%row_scale, to%row_scale)
    call copy_scale(from%col_scale, to%col_scale)
  end function
end module
