/* drivers.c: the drivers' entry points, which put their typed arguments into a job. */
#include "job.h"
#include "typed.h"

static int drive(plu_slu_job job, scale_perm *sp, const lu_struct *lu, solve_struct *sv) {
    plu_slu_scale_perm scales = {0};
    plu_slu_solve_tables tables = {0};
    if (sp) scales = (plu_slu_scale_perm){sp->DiagScale, sp->R, sp->C, sp->perm_r, sp->perm_c};
    if (sv && job.options && job.options->SolveInitialized != NO)
        tables = (plu_slu_solve_tables){sv->row_to_proc, sv->inv_perm_c, sv->gstrs_comm};
    job.type = SLU_TYPE;
    job.scale_perm = &scales;
    job.factors = lu ? lu->Llu : NULL;
    job.tables = sv ? &tables : NULL;
    int info = plu_slu_drive(&job);
    if (sp) {
        sp->DiagScale = scales.DiagScale;
        sp->R = scales.R;
        sp->C = scales.C;
    }
    if (sv && tables.row_to_proc)
        *sv = (solve_struct){tables.row_to_proc, tables.inv_perm_c, .gstrs_comm = tables.gstrs_comm};
    return info;
}

static plu_slu_job job_of(superlu_dist_options_t *options, const SuperMatrix *a, element *b, int ldb, int nrhs,
                          MPI_Comm comm, real *berr, SuperLUStat_t *stat) {
    return (plu_slu_job){.options = options,
                         .a = a,
                         .b = b,
                         .ldb = ldb,
                         .nrhs = nrhs,
                         .comm = comm,
                         .backward_errors = berr,
                         .stat = stat};
}

void SLU_PNAME(gssvx)(superlu_dist_options_t *options, SuperMatrix *A, scale_perm *ScalePermstruct, element B[],
                      int ldb, int nrhs, gridinfo_t *grid, lu_struct *LUstruct, solve_struct *SOLVEstruct, real *berr,
                      SuperLUStat_t *stat, int *info) {
    plu_slu_job job = job_of(options, A, B, ldb, nrhs, grid ? grid->comm : MPI_COMM_NULL, berr, stat);
    *info = drive(job, ScalePermstruct, LUstruct, SOLVEstruct);
}

void SLU_PNAME(gssvx3d)(superlu_dist_options_t *options, SuperMatrix *A, scale_perm *ScalePermstruct, element B[],
                        int ldb, int nrhs, gridinfo3d_t *grid, lu_struct *LUstruct, solve_struct *SOLVEstruct,
                        real *berr, SuperLUStat_t *stat, int *info) {
    plu_slu_job job = job_of(options, A, B, ldb, nrhs, grid ? grid->comm : MPI_COMM_NULL, berr, stat);
    *info = drive(job, ScalePermstruct, LUstruct, SOLVEstruct);
}

void SLU_PNAME(gssvx_ABglobal)(superlu_dist_options_t *options, SuperMatrix *A, scale_perm *ScalePermstruct,
                               element B[], int ldb, int nrhs, gridinfo_t *grid, lu_struct *LUstruct, real *berr,
                               SuperLUStat_t *stat, int *info) {
    plu_slu_job job = job_of(options, A, B, ldb, nrhs, grid ? grid->comm : MPI_COMM_NULL, berr, stat);
    job.whole = true;
    *info = drive(job, ScalePermstruct, LUstruct, NULL);
}

#if defined(PLU_SCALAR_S)
void psgssvx_d2(superlu_dist_options_t *options, SuperMatrix *A, scale_perm *ScalePermstruct, float B[], int ldb,
                int nrhs, gridinfo_t *grid, lu_struct *LUstruct, solve_struct *SOLVEstruct, float *err_bounds,
                SuperLUStat_t *stat, int *info, double *xtrue) {
    (void)xtrue;
    float *berr = err_bounds && nrhs > 0 ? err_bounds + 2 * nrhs : NULL;
    plu_slu_job job = job_of(options, A, B, ldb, nrhs, grid ? grid->comm : MPI_COMM_NULL, berr, stat);
    job.error_bounds = err_bounds;
    *info = drive(job, ScalePermstruct, LUstruct, SOLVEstruct);
}
#endif

int SLU_PNAME(gssvx3d_csc_batch)(superlu_dist_options_t *options, int count, int m, int n, int nnz, int nrhs,
                                 handle_t *As, element **B, int *ldB, real **R, real **C, int **perm_r, int **perm_c,
                                 DiagScale_t *DiagScale, handle_t *F, element **X, int *ldX, real **berr,
                                 gridinfo3d_t *grid, SuperLUStat_t *stat, int *info) {
    (void)nnz, (void)F;
    plu_slu_member *members = NULL;
    lu_struct lu;
    SLU_NAME(LUstructInit)(n, &lu);
    *info = count < 0 || m != n ? PLU_SLU_BAD_A : PLU_SLU_NEW(members, count) ? 0 : INT_MAX;
    for (int k = 0; members && k < count; k++) {
        const SuperMatrix *a = (const SuperMatrix *)(intptr_t)As[k];
        const int ld = SUPERLU_MIN(ldB[k], ldX[k]) < n ? -1 : ldX[k];
        members[k] =
            (plu_slu_member){a && a->nrow == n ? a : NULL, nrhs > 0 && B[k] ? X[k] : NULL, berr ? berr[k] : NULL, ld,
                             .scale_perm = {DiagScale[k], DiagScale[k] & ROW ? R[k] : NULL,
                                            DiagScale[k] & COL ? C[k] : NULL, perm_r[k], perm_c[k]}};
        if (ld >= 0) plu_slu_copy_columns(SLU_TYPE, n, nrhs, B[k], ldB[k], X[k], ld);
    }
    const plu_slu_job shared = {.type = SLU_TYPE,
                                .options = options,
                                .whole = true,
                                .nrhs = nrhs,
                                .comm = MPI_COMM_SELF,
                                .factors = lu.Llu,
                                .stat = stat};
    if (members) *info = plu_slu_drive_batch(&shared, members, count);
    for (int k = 0; members && k < count; k++) {
        DiagScale[k] = members[k].scale_perm.DiagScale;
        R[k] = members[k].scale_perm.R;
        C[k] = members[k].scale_perm.C;
    }
    free(members);
    SLU_NAME(LUstructFree)(&lu);
    if (!grid || grid->comm == MPI_COMM_NULL) return *info;
    plu_slu_job all = {.comm = grid->comm, .rank = grid->iam, .ranks = (int)(grid->nprow * grid->npcol * grid->npdep)};
    if (stat) memcpy(all.message, stat->panellu.message, sizeof all.message);
    *info = plu_slu_agree(&all, *info);
    if (stat) memcpy(stat->panellu.message, all.message, sizeof all.message);
    return *info;
}

void SLU_PNAME(GetDiagU)(int_t n, lu_struct *LUstruct, gridinfo_t *grid, element *diagU) {
    (void)grid;
    const plu_slu_factors *factors = LUstruct ? LUstruct->Llu : NULL;
    const plu_dense pivots = {n, 1, diagU, .type = SLU_TYPE};
    if (factors && factors->solver && plu_get_pivots(factors->solver, &pivots) <= PLU_INACCURATE && factors->factored)
        return;
    for (int_t k = 0; k < n; k++) scalars(diagU)[k] = (real)NAN;
}
