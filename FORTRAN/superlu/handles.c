/* handles.c: the external subroutines that are the same for all scalar types. */
#include "handles.h"

#define F_DESTROYER(name)                                                                                              \
    F_EXTERNAL name(handle_t *handle) { free(behind(handle)), *handle = 0; }

F_CREATOR(f_create_gridinfo_handle_, fortran_grid)
F_CREATOR(f_create_gridinfo3d_handle_, fortran_grid)
F_CREATOR(f_create_options_handle_, superlu_dist_options_t)
F_CREATOR(f_create_supermatrix_handle_, SuperMatrix)
F_CREATOR(f_create_superlustat_handle_, SuperLUStat_t)
F_DESTROYER(f_destroy_gridinfo_handle_)
F_DESTROYER(f_destroy_options_handle_)
F_DESTROYER(f_destroy_supermatrix_handle_)
F_DESTROYER(f_destroy_superlustat_handle_)
F_DESTROYER(f_destroy_scaleperm_handle_)
F_DESTROYER(f_destroy_lustruct_handle_)
F_DESTROYER(f_destroy_solvestruct_handle_)

F_EXTERNAL f_superlu_gridinit_(const MPI_Fint *comm, const int *nprow, const int *npcol, const handle_t *grid) {
    superlu_gridinit(MPI_Comm_f2c(*comm), *nprow, *npcol, grid_behind(grid));
}

F_EXTERNAL f_superlu_gridmap_(const MPI_Fint *comm, const int *nprow, const int *npcol, int *usermap, const int *ldumap,
                              const handle_t *grid) {
    superlu_gridmap(MPI_Comm_f2c(*comm), *nprow, *npcol, usermap, *ldumap, grid_behind(grid));
}

F_EXTERNAL f_superlu_gridinit3d_(const MPI_Fint *comm, const int *nprow, const int *npcol, const int *npdep,
                                 const handle_t *grid) {
    fortran_grid *g = behind(grid);
    superlu_gridinit3d(MPI_Comm_f2c(*comm), *nprow, *npcol, *npdep, &g->layered);
    g->all = (gridinfo_t){g->layered.comm, .iam = g->layered.iam, .nprow = *nprow, .npcol = *npcol};
    g->npdep = SUPERLU_MAX(*npdep, 1);
}

F_EXTERNAL f_superlu_gridexit_(const handle_t *grid) {
    fortran_grid *g = behind(grid);
    if (g->npdep > 0) {
        superlu_gridexit3d(&g->layered);
        g->all.comm = MPI_COMM_NULL, g->npdep = 0;
    }
    superlu_gridexit(&g->all);
}

F_EXTERNAL f_set_default_options_(const handle_t *options) { set_default_options_dist(behind(options)); }
F_EXTERNAL f_pstatinit_(const handle_t *stat) { PStatInit(behind(stat)); }
F_EXTERNAL f_pstatfree_(const handle_t *stat) { PStatFree(behind(stat)); }
F_EXTERNAL f_destroy_comprowloc_mat_dist_(const handle_t *a) { Destroy_CompRowLoc_Matrix_dist(behind(a)); }
F_EXTERNAL f_destroy_supermat_store_dist_(const handle_t *a) { Destroy_SuperMatrix_Store_dist(behind(a)); }
