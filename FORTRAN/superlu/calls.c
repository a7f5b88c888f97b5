/* calls.c: the external subroutines that exist for each scalar type. */
#include "handles.h"
#include "superlu/typed.h"

#define F_NAME(name) SLU_AFFIX(f_, name##_)

F_CREATOR(F_NAME(create_scaleperm_handle), scale_perm)
F_CREATOR(F_NAME(create_lustruct_handle), lu_struct)
F_CREATOR(F_NAME(create_solvestruct_handle), solve_struct)

F_EXTERNAL F_NAME(scalepermstructinit)(const int *m, const int *n, const handle_t *sp) {
    SLU_NAME(ScalePermstructInit)(*m, *n, behind(sp));
}

F_EXTERNAL F_NAME(lustructinit)(const int *m, const int *n, const handle_t *lu) {
    (void)m, SLU_NAME(LUstructInit)(*n, behind(lu));
}

F_EXTERNAL F_NAME(scalepermstructfree)(const handle_t *sp) { SLU_NAME(ScalePermstructFree)(behind(sp)); }
F_EXTERNAL F_NAME(lustructfree)(const handle_t *lu) { SLU_NAME(LUstructFree)(behind(lu)); }

F_EXTERNAL F_NAME(solvefinalize)(const handle_t *options, const handle_t *sv) {
    SLU_NAME(SolveFinalize)(behind(options), behind(sv));
}

F_EXTERNAL F_NAME(destroy_lu_solve_struct)(const handle_t *options, const int *n, const handle_t *grid,
                                           const handle_t *lu, const handle_t *sv) {
    (void)n, (void)grid;
    F_NAME(lustructfree)(lu);
    F_NAME(solvefinalize)(options, sv);
}

F_EXTERNAL F_NAME(destroy_lu_solve_struct_3d)(const handle_t *options, const int *n, const handle_t *grid,
                                              const handle_t *lu, const handle_t *sv) {
    F_NAME(destroy_lu_solve_struct)(options, n, grid, lu, sv);
}

F_EXTERNAL F_NAME(destroy_a3d_gathered_on_2d)(const handle_t *sv, const handle_t *grid) {
    SLU_NAME(Destroy_A3d_gathered_on_2d)(behind(sv), &((fortran_grid *)behind(grid))->layered);
}

F_EXTERNAL F_NAME(create_comprowloc_mat_dist)(const handle_t *a, const int *m, const int *n, const int *nnz_loc,
                                              const int *m_loc, const int *fst_row, element *nzval, int_t *colind,
                                              int_t *rowptr, const int *stype, const int *dtype, const int *mtype) {
    SLU_NAME(Create_CompRowLoc_Matrix_dist)
    (behind(a), *m, *n, *nnz_loc, *m_loc, *fst_row, nzval, colind, rowptr, (Stype_t)*stype, (Dtype_t)*dtype,
     (Mtype_t)*mtype);
}

F_EXTERNAL SLU_AFFIX(f_p, gssvx_)(const handle_t *options, const handle_t *a, const handle_t *sp, element *b,
                                  const int *ldb, const int *nrhs, const handle_t *grid, const handle_t *lu,
                                  const handle_t *sv, real *berr, const handle_t *stat, int *info) {
    SLU_PNAME(gssvx)
    (behind(options), behind(a), behind(sp), b, *ldb, *nrhs, grid_behind(grid), behind(lu), behind(sv), berr,
     behind(stat), info);
    PStatPrint(behind(options), behind(stat), grid_behind(grid));
}

F_EXTERNAL SLU_AFFIX(f_p, gssvx3d_)(const handle_t *options, const handle_t *a, const handle_t *sp, element *b,
                                    const int *ldb, const int *nrhs, const handle_t *grid, const handle_t *lu,
                                    const handle_t *sv, real *berr, const handle_t *stat, int *info) {
    SLU_AFFIX(f_p, gssvx_)(options, a, sp, b, ldb, nrhs, grid, lu, sv, berr, stat, info);
}
