! panellu_superlu_fields: the functions of fields.c, for superlu_mod alone.
module panellu_superlu_fields
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t
    implicit none

    ! An absent number reaches C as NULL, and is passed over. Nothing goes by value, since gfortran 12 forgets that
    ! attribute after the first call of a procedure that is declared in this way.
    abstract interface
        subroutine getter(handle, field, number) bind(c)
            import :: c_int, c_int64_t
            integer(c_int64_t), intent(in) :: handle
            integer(c_int), intent(in) :: field
            integer(c_int), intent(out), optional :: number
        end subroutine getter
        subroutine setter(handle, field, number) bind(c)
            import :: c_int, c_int64_t
            integer(c_int64_t), intent(in) :: handle
            integer(c_int), intent(in) :: field
            integer(c_int), intent(in), optional :: number
        end subroutine setter
    end interface
    procedure(getter), bind(c, name="plu_slu_get_grid") :: get_grid
    procedure(getter), bind(c, name="plu_slu_get_matrix") :: get_matrix
    procedure(setter), bind(c, name="plu_slu_set_matrix") :: set_matrix
    procedure(getter), bind(c, name="plu_slu_get_option") :: get_option
    procedure(setter), bind(c, name="plu_slu_set_option") :: set_option
end module panellu_superlu_fields
