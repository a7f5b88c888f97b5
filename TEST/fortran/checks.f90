! checks.f90: expectations for the Fortran tests.
module checks
  use, intrinsic :: iso_fortran_env, only: error_unit
  use panellu
  implicit none
  private
  public :: expect, ok, refused, finish
  integer :: failures = 0

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    failures = failures + 1
    write (error_unit, '(2a)') 'failed: ', what
  end subroutine

  subroutine ok(solver, status)
    type(plu_solver), intent(in) :: solver
    integer, intent(in) :: status
    call expect(status == PLU_OK, plu_status_name(status)//': '//plu_message(solver))
  end subroutine

  subroutine refused(solver, status, words)
    type(plu_solver), intent(in) :: solver
    integer, intent(in) :: status
    character(*), intent(in) :: words
    character(:), allocatable :: message
    message = plu_message(solver)
    call expect(status == PLU_ERR_ARG .and. index(message, words) > 0, 'a refusal with "'//words//'": '//message)
  end subroutine

  subroutine finish()
    if (failures > 0) error stop 1
  end subroutine
end module
