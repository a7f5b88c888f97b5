/* structures.c: sets up and takes down the structures that callers keep between calls.
 * Invariant: nothing here communicates, and what has been freed is NULL, so any order and repetition is safe. */
#include "job.h"
#include "typed.h"

void SLU_NAME(ScalePermstructInit)(int_t m, int_t n, scale_perm *ScalePermstruct) {
    *ScalePermstruct = (scale_perm){NOEQUIL, .perm_r = plu_slu_allocate(m, sizeof(int), true),
                                    .perm_c = plu_slu_allocate(n, sizeof(int), true)};
}

void SLU_NAME(ScalePermstructFree)(scale_perm *ScalePermstruct) {
    scale_perm *sp = ScalePermstruct;
    if (!sp) return;
    free(sp->perm_r);
    free(sp->perm_c);
    if (sp->DiagScale & ROW) free(sp->R);
    if (sp->DiagScale & COL) free(sp->C);
    *sp = (scale_perm){0};
}

void SLU_NAME(LUstructInit)(int_t n, lu_struct *LUstruct) {
    (void)n;
    *LUstruct = (lu_struct){.dt = "sdcz"[SLU_DTYPE]};
    if (PLU_SLU_NEW(LUstruct->Llu, 1)) LUstruct->Glu_persist = &LUstruct->Llu->supernodes;
}

void SLU_NAME(LUstructFree)(lu_struct *LUstruct) {
    if (!LUstruct) return;
    plu_slu_free_factors(LUstruct->Llu);
    *LUstruct = (lu_struct){0};
}

/* The analysis and its storage stay for the next matrix. */
static int forget_factors(const lu_struct *lu) {
    if (lu && lu->Llu) lu->Llu->factored = false;
    return 0;
}

void SLU_NAME(Destroy_LU)(int_t n, gridinfo_t *grid, lu_struct *LUstruct) {
    (void)n, (void)grid, (void)forget_factors(LUstruct);
}

void SLU_NAME(ZeroLblocks)(int iam, int n, gridinfo_t *grid, lu_struct *LUstruct) {
    (void)iam, (void)n, (void)grid, (void)forget_factors(LUstruct);
}

void SLU_NAME(ZeroUblocks)(int iam, int n, gridinfo_t *grid, lu_struct *LUstruct) {
    (void)iam, (void)n, (void)grid, (void)forget_factors(LUstruct);
}

int SLU_NAME(DeAllocLlu_3d)(int_t n, lu_struct *LUstruct, gridinfo3d_t *grid) {
    (void)n, (void)grid;
    return forget_factors(LUstruct);
}

int SLU_NAME(DeAllocGlu_3d)(lu_struct *LUstruct) { return forget_factors(LUstruct); }

void SLU_NAME(SolveFinalize)(superlu_dist_options_t *options, solve_struct *SOLVEstruct) {
    solve_struct *sv = SOLVEstruct;
    if (!options || options->SolveInitialized == NO) return;
    options->SolveInitialized = options->RefineInitialized = NO;
    if (!sv) return;
    plu_slu_free_tables(&(plu_slu_solve_tables){sv->row_to_proc, sv->inv_perm_c, sv->gstrs_comm});
    *sv = (solve_struct){0};
}

int_t SLU_NAME(QuerySpace_dist)(int_t n, lu_struct *LUstruct, gridinfo_t *grid, SuperLUStat_t *stat,
                                superlu_dist_mem_usage_t *usage) {
    (void)n, (void)grid, (void)stat;
    const plu_slu_job job = {.factors = LUstruct ? LUstruct->Llu : NULL};
    int ranks = 1;
    if (job.factors && job.factors->solver) MPI_Group_size(job.factors->group, &ranks);
    float bytes = (float)(plu_slu_result(&job, "factor_bytes") / ranks);
    int64_t entries = (int64_t)plu_slu_result(&job, "factor_nnz") / ranks;
    *usage = (superlu_dist_mem_usage_t){bytes, bytes, .nnzL = entries / 2, .nnzU = entries - entries / 2};
    return 0;
}

/* A is never gathered on one layer, so there is nothing to free; and SOLVEstruct may still be garbage. */
void SLU_NAME(Destroy_A3d_gathered_on_2d)(solve_struct *SOLVEstruct, gridinfo3d_t *grid) {
    (void)SOLVEstruct, (void)grid;
}

/* Any solve takes any nrhs, so there is nothing to prepare. */
int_t SLU_PNAME(gstrs_init)(int_t n, int_t m_loc, int_t nrhs, int_t fst_row, int perm_r[], int perm_c[],
                            gridinfo_t *grid, Glu_persist_t *Glu_persist, solve_struct *SOLVEstruct) {
    (void)n, (void)m_loc, (void)nrhs, (void)fst_row, (void)perm_r, (void)perm_c, (void)grid, (void)Glu_persist;
    (void)SOLVEstruct;
    return 0;
}
