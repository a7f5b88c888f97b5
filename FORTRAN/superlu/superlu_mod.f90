! superlu_mod: reads and writes the fields behind handles, by keyword. The f_ subroutines are external.
! Each procedure lists its arguments in the order in which fields.c numbers them.
module superlu_mod
    use panellu_superlu_fields, only: get_grid, get_matrix, set_matrix, get_option, set_option
    use superlupara_mod
    implicit none
    private :: get_grid, get_matrix, set_matrix, get_option, set_option

contains

    subroutine get_GridInfo(grid, iam, nprow, npcol, npdep)
        integer(superlu_ptr), intent(in) :: grid
        integer, intent(out), optional :: iam, nprow, npcol, npdep
        call get_grid(grid, 0, iam)
        call get_grid(grid, 1, nprow)
        call get_grid(grid, 2, npcol)
        call get_grid(grid, 3, npdep)
    end subroutine get_GridInfo

    subroutine get_SuperMatrix(A, nrow, ncol)
        integer(superlu_ptr), intent(in) :: A
        integer, intent(out), optional :: nrow, ncol
        call get_matrix(A, 0, nrow)
        call get_matrix(A, 1, ncol)
    end subroutine get_SuperMatrix

    subroutine set_SuperMatrix(A, nrow, ncol)
        integer(superlu_ptr), intent(in) :: A
        integer, intent(in), optional :: nrow, ncol
        call set_matrix(A, 0, nrow)
        call set_matrix(A, 1, ncol)
    end subroutine set_SuperMatrix

    subroutine get_CompRowLoc_Matrix(A, nrow, ncol, nnz_loc, nrow_loc, fst_row)
        integer(superlu_ptr), intent(in) :: A
        integer, intent(out), optional :: nrow, ncol, nnz_loc, nrow_loc, fst_row
        call get_matrix(A, 0, nrow)
        call get_matrix(A, 1, ncol)
        call get_matrix(A, 2, nnz_loc)
        call get_matrix(A, 3, nrow_loc)
        call get_matrix(A, 4, fst_row)
    end subroutine get_CompRowLoc_Matrix

    subroutine set_CompRowLoc_Matrix(A, nrow, ncol, nnz_loc, nrow_loc, fst_row)
        integer(superlu_ptr), intent(in) :: A
        integer, intent(in), optional :: nrow, ncol, nnz_loc, nrow_loc, fst_row
        call set_matrix(A, 0, nrow)
        call set_matrix(A, 1, ncol)
        call set_matrix(A, 2, nnz_loc)
        call set_matrix(A, 3, nrow_loc)
        call set_matrix(A, 4, fst_row)
    end subroutine set_CompRowLoc_Matrix

    subroutine get_superlu_options(opt, Fact, Equil, ParSymbFact, ColPerm, &
                                   RowPerm, IterRefine, Trans, ReplaceTinyPivot, SolveInitialized, &
                                   RefineInitialized, PrintStat)
        integer(superlu_ptr), intent(in) :: opt
        integer, intent(out), optional :: Fact, Equil, ParSymbFact, ColPerm, RowPerm, IterRefine, Trans, &
            ReplaceTinyPivot, SolveInitialized, RefineInitialized, PrintStat
        call get_option(opt, 0, Fact)
        call get_option(opt, 1, Equil)
        call get_option(opt, 2, ParSymbFact)
        call get_option(opt, 3, ColPerm)
        call get_option(opt, 4, RowPerm)
        call get_option(opt, 5, IterRefine)
        call get_option(opt, 6, Trans)
        call get_option(opt, 7, ReplaceTinyPivot)
        call get_option(opt, 8, SolveInitialized)
        call get_option(opt, 9, RefineInitialized)
        call get_option(opt, 10, PrintStat)
    end subroutine get_superlu_options

    subroutine set_superlu_options(opt, Fact, Equil, ParSymbFact, ColPerm, &
                                   RowPerm, IterRefine, Trans, ReplaceTinyPivot, SolveInitialized, &
                                   RefineInitialized, PrintStat)
        integer(superlu_ptr), intent(in) :: opt
        integer, intent(in), optional :: Fact, Equil, ParSymbFact, ColPerm, RowPerm, IterRefine, Trans, &
            ReplaceTinyPivot, SolveInitialized, RefineInitialized, PrintStat
        call set_option(opt, 0, Fact)
        call set_option(opt, 1, Equil)
        call set_option(opt, 2, ParSymbFact)
        call set_option(opt, 3, ColPerm)
        call set_option(opt, 4, RowPerm)
        call set_option(opt, 5, IterRefine)
        call set_option(opt, 6, Trans)
        call set_option(opt, 7, ReplaceTinyPivot)
        call set_option(opt, 8, SolveInitialized)
        call set_option(opt, 9, RefineInitialized)
        call set_option(opt, 10, PrintStat)
    end subroutine set_superlu_options
end module superlu_mod
