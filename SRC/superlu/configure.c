/* configure.c: makes the solver, and gives it the options that stand for the caller's.
 * Invariant: an option that PANELLU_OPTIONS names keeps that value. */
#include "../base/environment.h"
#include "job.h"
#include "panellu_mpi.h"
#include "parameters.h"

typedef enum { DEVICE, ORDERING, MATCHING, PIVOTING, CHECK, TOLERANCE, OPTIONS } option;
static const char *const names[OPTIONS] = {"device", "ordering", "matching", "pivoting", "check", "tolerance"};

static unsigned find_pinned(MPI_Comm comm) {
    unsigned pinned = 0;
    for (int k = 0; k < OPTIONS; k++)
        if (plu_environment_names(names[k])) pinned |= 1U << k;
    MPI_Allreduce(MPI_IN_PLACE, &pinned, 1, MPI_UNSIGNED, MPI_BOR, comm);
    return pinned;
}

void plu_slu_close_solver(plu_slu_factors *factors) {
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (factors->solver && !finalized) MPI_Group_free(&factors->group);
    plu_destroy(factors->solver);
    free(factors->given_order);
    free(factors->perm_r);
    free(factors->perm_c);
    plu_slu_exchange_free(factors->to_pivot_rows);
    plu_slu_exchange_free(factors->from_pivot_rows);
    *factors = (plu_slu_factors){0};
}

static bool serves(const plu_slu_factors *factors, MPI_Comm comm) {
    MPI_Group group;
    int likeness = MPI_UNEQUAL;
    MPI_Comm_group(comm, &group);
    if (factors->solver) MPI_Group_compare(group, factors->group, &likeness);
    MPI_Group_free(&group);
    return plu_slu_all(comm, likeness == MPI_IDENT);
}

int plu_slu_open_solver(plu_slu_job *job) {
    plu_slu_factors *factors = job->factors;
    if (serves(factors, job->comm)) return 0;
    if (job->options->Fact == FACTORED)
        return plu_slu_fail(job, PLU_SLU_BAD_GRID, "Fact is FACTORED, but the factors were made on another grid");
    plu_slu_close_solver(factors);
    plu_status status = plu_create_mpi(job->comm, &factors->solver);
    if (factors->solver) MPI_Comm_group(job->comm, &factors->group);
    factors->pinned = find_pinned(job->comm);
    int info = plu_slu_agree(job, plu_slu_info(job, status, PLU_SLU_BAD_OPTIONS));
    if (info != 0) plu_slu_close_solver(factors);
    return info;
}

static int set(plu_slu_job *job, option which, const char *value) {
    if (job->factors->pinned & 1U << which) return 0;
    return plu_slu_info(job, plu_set(job->factors->solver, names[which], value), PLU_SLU_BAD_OPTIONS);
}

/* Handing an ordering over, or taking one back, ends the analysis; so it is done only when there is a change. */
static int set_ordering(plu_slu_job *job, const int *perm_c) {
    plu_slu_factors *f = job->factors;
    size_t bytes = (size_t)job->n * sizeof *perm_c;
    bool same = perm_c ? f->given_order && f->given_length == job->n && memcmp(f->given_order, perm_c, bytes) == 0
                       : !f->given_order;
    if (plu_slu_all(job->comm, same)) return 0;
    int *order = NULL;
    int info = plu_slu_allocated(job, !perm_c || PLU_SLU_NEW(order, job->n));
    for (int j = 0; order && j < job->n; j++) order[perm_c[j]] = j;
    if (info == 0)
        info = plu_slu_info(job, plu_set_ordering(f->solver, job->n, order, PLU_INT32, 0), PLU_SLU_BAD_SCALE_PERM);
    if (order) memcpy(order, perm_c, bytes);
    free(info == 0 ? f->given_order : order);
    if (info == 0) {
        f->given_order = order;
        f->given_length = job->n;
    }
    return info;
}

int plu_slu_configure_factoring(plu_slu_job *job) {
    superlu_dist_options_t *o = job->options;
    bool offload = plu_slu_all(job->comm, sp_ienv_dist(PLU_SLU_OFFLOAD, o) != 0);
    PLU_SLU_CHECK(set(job, DEVICE, offload ? "auto" : "cpu"));
    PLU_SLU_CHECK(set(job, ORDERING, o->ColPerm == NATURAL ? "natural" : "auto"));
    PLU_SLU_CHECK(set(job, MATCHING, o->RowPerm == NOROWPERM || o->RowPerm == MY_PERMR ? "off" : "auto"));
    PLU_SLU_CHECK(set(job, PIVOTING, plu_slu_is_symmetric(job) ? "symmetric" : "auto"));
    return set_ordering(job, o->ColPerm == MY_PERMC ? job->scale_perm->perm_c : NULL);
}

/* Sound factors often miss the usual tolerance without refinement, and a caller who declines it has accepted that. */
int plu_slu_configure_checking(plu_slu_job *job, bool refine) {
    PLU_SLU_CHECK(set(job, CHECK, refine ? "on" : "report"));
    return set(job, TOLERANCE, refine ? "auto" : job->type == PLU_FLOAT ? "3e-4" : "1e-8");
}
