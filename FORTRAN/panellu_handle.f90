! panellu_handle.f90: the calls that pass no arrays of scalars: a solver's life, its options and its results.
module panellu_handle
  use panellu_binding
  implicit none

  ! Faults that only Fortran can see. Each is handed to the library as a size, which it refuses on all ranks and quotes
  ! in its message; plu_message then puts the cause in its place.
  integer(c_int64_t), parameter :: MISFIT = -987654321, WRONG_TYPE = -987654322, SHORT_ORDERS = -987654323, &
                                   NO_FORMAT = -987654324, ODD_COUNTS = -987654325

  abstract interface
    ! Hears that a share of the phase is done. Returning true cancels the call.
    logical function plu_progress(phase, share)
      import
      character(*), intent(in) :: phase
      real(c_double), intent(in) :: share
    end function
  end interface

  type :: progress_listener
    procedure(plu_progress), pointer, nopass :: hear => null()
  end type

contains

  subroutine copy_text(address, text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    text = ''
    if (.not. c_associated(address)) return
    call c_f_pointer(address, letters, [c_strlen(address)])
    text = transfer(letters, repeat(' ', size(letters)))
  end subroutine

  integer(c_int) function given_or(value, fallback)
    integer(c_int), intent(in), optional :: value
    integer(c_int), intent(in) :: fallback
    given_or = fallback
    if (present(value)) given_or = value
  end function

  integer(c_int) function plu_create(solver) result(status)
    type(plu_solver), intent(out) :: solver
    status = c_create(solver)
  end function

  subroutine forget_listener(solver)
    type(plu_solver), intent(inout) :: solver
    type(progress_listener), pointer :: listener
    if (.not. c_associated(solver%listener)) return
    call c_f_pointer(solver%listener, listener)
    deallocate (listener)
    solver%listener = c_null_ptr
  end subroutine

  subroutine plu_destroy(solver)
    type(plu_solver), intent(inout) :: solver
    call c_destroy(solver%handle)
    call forget_listener(solver)
    solver%handle = c_null_ptr
  end subroutine

  function plu_message(solver) result(message)
    type(plu_solver), intent(in) :: solver
    character(:), allocatable :: message
    call copy_text(c_message(solver%handle), message)
    if (quotes(message, MISFIT)) message = 'the lengths of row, col and values do not fit each other, n and rows'
    if (quotes(message, NO_FORMAT)) message = 'row and col look like triplets: pass format=PLU_TRIPLETS, or PLU_CSR'
    if (quotes(message, ODD_COUNTS)) message = 'the arrays of a batch differ in their numbers of members'
    if (quotes(message, WRONG_TYPE)) message = 'l and u have to be of the scalar type of A'
    if (quotes(message, SHORT_ORDERS)) message = 'row_order and col_order need an entry for each row of A'
  end function

  pure logical function quotes(message, fault)
    character(*), intent(in) :: message
    integer(c_int64_t), intent(in) :: fault
    character(32) :: mark
    write (mark, '(a, i0)') '= ', fault
    quotes = index(message, trim(mark)) > 0
  end function

  ! Coordinates that are refused change nothing but the message.
  integer(c_int) function refuse(solver, fault) result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int64_t), intent(in) :: fault
    type(plu_dense), target :: view
    view%rows = fault
    status = c_set_coordinates(solver%handle, c_loc(view))
  end function

  integer(c_int) function plu_set(solver, option, value) result(status)
    type(plu_solver), intent(in) :: solver
    character(*), intent(in) :: option
    character(*), intent(in), optional :: value
    character(kind=c_char), allocatable, target :: letters(:)
    type(c_ptr) :: address
    address = c_null_ptr
    if (present(value)) then
      letters = transfer(trim(adjustl(value))//c_null_char, [c_null_char])
      address = c_loc(letters)
    end if
    status = c_set(solver%handle, trim(option)//c_null_char, address)
  end function

  integer(c_int) function plu_set_stream(solver, stream) result(status)
    type(plu_solver), intent(in) :: solver
    type(c_ptr), intent(in) :: stream
    status = c_set_stream(solver%handle, stream)
  end function

  subroutine plu_warm_up(solver)
    type(plu_solver), intent(in) :: solver
    call c_warm_up(solver%handle)
  end subroutine

  integer(c_int) function relay(user, phase, share) bind(c, name='')
    type(c_ptr), value :: user, phase
    real(c_double), value :: share
    type(progress_listener), pointer :: listener
    character(:), allocatable :: name
    call c_f_pointer(user, listener)
    call copy_text(phase, name)
    relay = 0
    if (listener%hear(name, share)) relay = 1
  end function

  integer(c_int) function plu_set_progress(solver, progress) result(status)
    type(plu_solver), intent(inout) :: solver
    procedure(plu_progress), optional :: progress
    type(progress_listener), pointer :: listener
    status = c_set_progress(solver%handle, c_null_funptr, c_null_ptr)
    call forget_listener(solver)
    if (status /= PLU_OK .or. .not. present(progress)) return
    allocate (listener)
    listener%hear => progress
    solver%listener = c_loc(listener)
    status = c_set_progress(solver%handle, c_funloc(relay), solver%listener)
  end function

  integer(c_int) function plu_condition(solver, estimate) result(status)
    type(plu_solver), intent(in) :: solver
    real(c_double), intent(out) :: estimate
    estimate = 0
    status = c_condition(solver%handle, estimate)
  end function

  integer(c_int) function plu_determinant(solver, mantissa, exponent) result(status)
    type(plu_solver), intent(in) :: solver
    complex(c_double_complex), intent(out) :: mantissa
    integer(c_int64_t), intent(out) :: exponent
    real(c_double) :: parts(2)
    parts = 0
    exponent = 0
    status = c_determinant(solver%handle, parts, exponent)
    mantissa = cmplx(parts(1), parts(2), c_double_complex)
  end function

  integer(c_int) function plu_inertia(solver, positive, negative, zero) result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int64_t), intent(out) :: positive, negative, zero
    positive = 0
    negative = 0
    zero = 0
    status = c_inertia(solver%handle, positive, negative, zero)
  end function

  integer(c_int) function plu_rank_deficiency(solver, deficiency) result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int64_t), intent(out) :: deficiency
    deficiency = 0
    status = c_rank_deficiency(solver%handle, deficiency)
  end function

  integer(c_int) function plu_get_orders(solver, row_order, col_order) result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int64_t), intent(inout), contiguous :: row_order(:), col_order(:)
    real(c_double) :: n
    status = plu_get(solver, 'n', n)
    if (status /= PLU_OK) return
    if (min(size(row_order), size(col_order)) < n) status = refuse(solver, SHORT_ORDERS)
    if (status == PLU_OK) status = c_get_orders(solver%handle, row_order, col_order)
    if (status /= PLU_OK) return
    row_order(:int(n)) = row_order(:int(n)) + 1
    col_order(:int(n)) = col_order(:int(n)) + 1
  end function

  integer(c_int) function plu_get_density(solver, cells, shares) result(status)
    type(plu_solver), intent(in) :: solver
    integer(c_int), intent(in) :: cells
    real(c_double), intent(inout) :: shares(cells, cells)
    status = c_get_density(solver%handle, cells, shares)
    if (status == PLU_OK) shares = transpose(shares)
  end function

  integer(c_int) function plu_get(solver, key, value) result(status)
    type(plu_solver), intent(in) :: solver
    character(*), intent(in) :: key
    real(c_double), intent(out) :: value
    value = 0
    status = c_get(solver%handle, trim(key)//c_null_char, value)
  end function

  integer(c_int) function plu_get_text(solver, key, text) result(status)
    type(plu_solver), intent(in) :: solver
    character(*), intent(in) :: key
    character(:), allocatable, intent(out) :: text
    type(c_ptr) :: address
    address = c_null_ptr
    status = c_get_text(solver%handle, trim(key)//c_null_char, address)
    call copy_text(address, text)
  end function

  ! Counts from 1, and is false past the last option.
  logical function plu_option_at(index, name, default_value, help) result(found)
    integer(c_int), intent(in) :: index
    character(:), allocatable, intent(out) :: name
    character(:), allocatable, intent(out), optional :: default_value, help
    type(c_ptr) :: default_address, help_address
    default_address = c_null_ptr
    help_address = c_null_ptr
    call copy_text(c_option_at(max(index, 0) - 1, default_address, help_address), name)
    if (present(default_value)) call copy_text(default_address, default_value)
    if (present(help)) call copy_text(help_address, help)
    found = len(name) > 0
  end function

  logical function plu_result_at(index, name, is_text, help) result(found)
    integer(c_int), intent(in) :: index
    character(:), allocatable, intent(out) :: name
    logical, intent(out), optional :: is_text
    character(:), allocatable, intent(out), optional :: help
    type(c_ptr) :: help_address
    integer(c_int) :: flag
    flag = 0
    help_address = c_null_ptr
    call copy_text(c_result_at(max(index, 0) - 1, flag, help_address), name)
    if (present(is_text)) is_text = flag /= 0
    if (present(help)) call copy_text(help_address, help)
    found = len(name) > 0
  end function

  function plu_status_name(status) result(name)
    integer(c_int), intent(in) :: status
    character(:), allocatable :: name
    call copy_text(c_status_name(status), name)
  end function

  function plu_version() result(version)
    character(:), allocatable :: version
    call copy_text(c_version(), version)
  end function

  logical function plu_gpu_available()
    plu_gpu_available = c_gpu_available() /= 0
  end function
end module
