/* driver.c: the steps of pdgssvx and its relatives. The three ways of factoring that Fact names are one here, since
 * the solver sees for itself whether the pattern is the last one. */
#include "job.h"

void plu_slu_free_factors(plu_slu_factors *factors) {
    if (factors) plu_slu_close_solver(factors);
    free(factors);
}

void plu_slu_free_tables(plu_slu_solve_tables *tables) {
    free(tables->row_to_proc);
    free(tables->inv_perm_c);
    free(tables->gstrs_comm);
    *tables = (plu_slu_solve_tables){0};
}

static bool make_tables(const plu_slu_job *job, plu_slu_solve_tables *t) {
    if (!PLU_SLU_NEW(t->row_to_proc, job->n) || !PLU_SLU_NEW(t->inv_perm_c, job->n) || !PLU_SLU_NEW(t->gstrs_comm, 1))
        return false;
    for (int r = 0; r < job->ranks; r++)
        for (int i = job->first[r]; i < job->first[r + 1]; i++) t->row_to_proc[i] = r;
    const int *perm_c = job->factors->given_order ? job->factors->given_order : job->factors->perm_c;
    for (int j = 0; j < job->n; j++) t->inv_perm_c[perm_c[j]] = j;
    return true;
}

/* Only callers read the tables. They appear with the first solve, and follow each factorization from then on. */
static int update_tables(plu_slu_job *job) {
    superlu_dist_options_t *o = job->options;
    plu_slu_solve_tables fresh = {0};
    bool due = job->tables && (o->SolveInitialized == NO ? job->nrhs > 0 : o->Fact != FACTORED);
    int info = plu_slu_allocated(job, !due || make_tables(job, &fresh));
    if (info != 0) plu_slu_free_tables(&fresh);
    if (info != 0 || !job->tables) return info;
    if (due) {
        plu_slu_free_tables(job->tables);
        *job->tables = fresh;
        o->SolveInitialized = YES;
    }
    if (job->nrhs > 0 && o->IterRefine != NOREFINE) o->RefineInitialized = YES;
    return 0;
}

static int run(plu_slu_job *job) {
    PLU_SLU_CHECK(plu_slu_check(job));
    PLU_SLU_CHECK(plu_slu_open_solver(job));
    PLU_SLU_CHECK(plu_slu_configure_checking(job, job->options->IterRefine != NOREFINE));
    if (job->options->Fact != FACTORED) PLU_SLU_CHECK(plu_slu_factor(job));
    PLU_SLU_CHECK(update_tables(job));
    return job->nrhs > 0 ? plu_slu_solve(job) : 0;
}

static void record(const plu_slu_job *job, SuperLUStat_t *stat) {
    const char *device = "";
    if (job->factors && job->factors->solver) (void)plu_get_text(job->factors->solver, "device", &device);
    memcpy(stat->panellu.message, job->message, sizeof job->message);
    (void)snprintf(stat->panellu.device, sizeof stat->panellu.device, "%s", device);
    stat->panellu.analyses = (int)plu_slu_result(job, "analyses");
    stat->panellu.rank = job->rank;
    stat->panellu.ranks = job->ranks;
}

int plu_slu_drive(plu_slu_job *job) {
    int info = run(job);
    free(job->first);
    if (job->stat) record(job, job->stat);
    if (*job->message && job->rank == 0 && job->options && job->options->PrintStat != NO)
        (void)fprintf(stderr, "PanelLU: info = %d: %s\n", info, job->message);
    return info;
}
