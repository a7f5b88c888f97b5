/* arguments.c: checks a driver's arguments on each rank, then that the ranks fit together.
 * The solver checks the entries of A and B. */
#include "job.h"

static int check_options(plu_slu_job *job) {
    const superlu_dist_options_t *o = job->options;
    if (!o) return plu_slu_fail(job, PLU_SLU_BAD_OPTIONS, "the options are NULL");
    const struct {
        const char *name;
        int value, last;
    } fields[] = {{"Fact", (int)o->Fact, FACTORED},
                  {"RowPerm", (int)o->RowPerm, MY_PERMR},
                  {"ColPerm", (int)o->ColPerm, MY_PERMC},
                  {"Trans", (int)o->Trans, CONJ},
                  {"IterRefine", (int)o->IterRefine, job->error_bounds ? SLU_EXTRA : SLU_DOUBLE}};
    for (size_t k = 0; k < sizeof fields / sizeof *fields; k++)
        if (fields[k].value < 0 || fields[k].value > fields[k].last)
            return plu_slu_fail(job, PLU_SLU_BAD_OPTIONS, "%s is %d, but has to be from 0 to %d", fields[k].name,
                                fields[k].value, fields[k].last);
    if (o->SolveOnly != NO)
        return plu_slu_fail(job, PLU_SLU_BAD_OPTIONS, "SolveOnly is YES, but PanelLU cannot take L and U from A");
    if (o->ILU_level != SLU_EMPTY)
        return plu_slu_fail(job, PLU_SLU_BAD_OPTIONS,
                            "ILU_level is %d, but PanelLU has no incomplete factors; set it to SLU_EMPTY",
                            o->ILU_level);
    return 0;
}

static int check_matrix(plu_slu_job *job) {
    const SuperMatrix *a = job->a;
    Stype_t storage = job->whole ? SLU_NC : SLU_NR_loc;
    Dtype_t type = job->type == PLU_FLOAT ? SLU_S : job->type == PLU_DOUBLE ? SLU_D : SLU_Z;
    if (!a || !a->Store) return plu_slu_fail(job, PLU_SLU_BAD_A, "A or its Store is NULL");
    if (a->nrow != a->ncol || a->nrow < 0 || a->nrow > INT_MAX - 1)
        return plu_slu_fail(job, PLU_SLU_BAD_A, "A is " IFMT " x " IFMT ", but has to be square, of order 0 to %d",
                            a->nrow, a->ncol, INT_MAX - 1);
    if (a->Stype != storage || a->Dtype != type || a->Mtype != SLU_GE)
        return plu_slu_fail(job, PLU_SLU_BAD_A, "A has Stype %d, Dtype %d and Mtype %d, but needs %d, %d and %d",
                            a->Stype, a->Dtype, a->Mtype, storage, type, SLU_GE);
    job->n = a->nrow;
    if (job->whole) {
        job->first_row = job->n * job->rank / job->ranks;
        job->rows = job->n * (job->rank + 1) / job->ranks - job->first_row;
    } else {
        const NRformat_loc *store = a->Store;
        job->first_row = store->fst_row;
        job->rows = store->m_loc;
    }
    return 0;
}

static int check_right_hand_sides(plu_slu_job *job) {
    int64_t rows = job->whole ? job->n : job->rows;
    if (job->ldb < rows)
        return plu_slu_fail(job, PLU_SLU_BAD_LDB, "ldb is %d on rank %d, which has %" PRId64 " rows", job->ldb,
                            job->rank, rows);
    if (job->nrhs < 0) return plu_slu_fail(job, PLU_SLU_BAD_NRHS, "nrhs is %d", job->nrhs);
    if (job->nrhs > 0 && rows > 0 && !job->b)
        return plu_slu_fail(job, PLU_SLU_BAD_B, "B is NULL on rank %d", job->rank);
    return 0;
}

static int check_permutation(plu_slu_job *job, const char *name, const int *perm) {
    bool *seen = NULL;
    int64_t k = 0;
    if (!PLU_SLU_NEW(seen, job->n)) return plu_slu_no_memory(job);
    for (; k < job->n && perm[k] >= 0 && perm[k] < job->n && !seen[perm[k]]; k++) seen[perm[k]] = true;
    free(seen);
    if (k == job->n) return 0;
    return plu_slu_fail(job, PLU_SLU_BAD_SCALE_PERM, "%s[%" PRId64 "] is %d, so it is no permutation of 0 to %" PRId64,
                        name, k, perm[k], job->n - 1);
}

static int check_scale_perm(plu_slu_job *job) {
    const plu_slu_scale_perm *sp = job->scale_perm;
    if (!sp || !sp->perm_r || !sp->perm_c)
        return plu_slu_fail(job, PLU_SLU_BAD_SCALE_PERM, "ScalePermstruct is not initialized");
    if ((unsigned)sp->DiagScale > BOTH || (sp->DiagScale & ROW && !sp->R) || (sp->DiagScale & COL && !sp->C))
        return plu_slu_fail(job, PLU_SLU_BAD_SCALE_PERM,
                            "DiagScale is %d, which is invalid or needs an R or C that is NULL", sp->DiagScale);
    if (job->options->Fact == FACTORED) return 0;
    if (job->options->RowPerm == MY_PERMR) PLU_SLU_CHECK(check_permutation(job, "perm_r", sp->perm_r));
    return job->options->ColPerm == MY_PERMC ? check_permutation(job, "perm_c", sp->perm_c) : 0;
}

static int check_factors(plu_slu_job *job) {
    const plu_slu_factors *factors = job->factors;
    if (!factors) return plu_slu_fail(job, PLU_SLU_BAD_LU, "LUstruct is not initialized");
    if (job->options->Fact != FACTORED) return 0;
    if (!factors->factored)
        return plu_slu_fail(job, PLU_SLU_BAD_OPTIONS,
                            "Fact is FACTORED, but the factors were never made, have failed or were destroyed");
    if (factors->n == job->n && factors->rows == job->rows) return 0;
    return plu_slu_fail(job, PLU_SLU_BAD_A, "Fact is FACTORED, but the factors are of another order or distribution");
}

static int check_own(plu_slu_job *job) {
    PLU_SLU_CHECK(check_options(job));
    PLU_SLU_CHECK(check_matrix(job));
    PLU_SLU_CHECK(check_right_hand_sides(job));
    PLU_SLU_CHECK(check_scale_perm(job));
    PLU_SLU_CHECK(check_factors(job));
    if (job->whole || job->tables || job->nrhs == 0) return 0;
    return plu_slu_fail(job, PLU_SLU_BAD_SOLVE, "SOLVEstruct is NULL");
}

/* Ranks that differed in one of these would take different steps, and wait for each other. */
static int check_alike(plu_slu_job *job) {
    const superlu_dist_options_t *o = job->options;
    const struct {
        const char *name;
        int value, info;
    } fields[] = {{"Fact", o->Fact == FACTORED, PLU_SLU_BAD_OPTIONS},
                  {"RowPerm", (int)o->RowPerm, PLU_SLU_BAD_OPTIONS},
                  {"ColPerm", (int)o->ColPerm, PLU_SLU_BAD_OPTIONS},
                  {"Trans", (int)o->Trans, PLU_SLU_BAD_OPTIONS},
                  {"IterRefine", o->IterRefine == NOREFINE, PLU_SLU_BAD_OPTIONS},
                  {"SymPattern", o->SymPattern != NO, PLU_SLU_BAD_OPTIONS},
                  {"ReplaceTinyPivot", o->ReplaceTinyPivot != NO, PLU_SLU_BAD_OPTIONS},
                  {"the order of A", (int)job->n, PLU_SLU_BAD_A},
                  {"nrhs", job->nrhs, PLU_SLU_BAD_NRHS}};
    enum { COUNT = sizeof fields / sizeof *fields };
    int bounds[COUNT][2];
    for (int k = 0; k < COUNT; k++) {
        bounds[k][0] = fields[k].value;
        bounds[k][1] = -fields[k].value;
    }
    MPI_Allreduce(MPI_IN_PLACE, bounds, 2 * COUNT, MPI_INT, MPI_MAX, job->comm);
    for (int k = 0; k < COUNT; k++)
        if (bounds[k][0] != -bounds[k][1])
            return plu_slu_fail(job, fields[k].info, "the ranks differ in %s", fields[k].name);
    return 0;
}

int plu_slu_check(plu_slu_job *job) {
    if (job->comm == MPI_COMM_NULL || job->comm == (MPI_Comm)0)
        return plu_slu_fail(job, PLU_SLU_BAD_GRID, "this rank is not in the grid");
    MPI_Comm_rank(job->comm, &job->rank);
    MPI_Comm_size(job->comm, &job->ranks);
    PLU_SLU_CHECK(plu_slu_agree(job, check_own(job)));
    PLU_SLU_CHECK(check_alike(job));
    plu_status status = plu_slu_blocks(job->comm, job->n, job->first_row, job->rows, &job->first);
    if (status == PLU_OK) return 0;
    if (status == PLU_ERR_NOMEM) return plu_slu_no_memory(job);
    return plu_slu_fail(job, PLU_SLU_BAD_A,
                        "fst_row and m_loc have to ascend with the rank in the grid, and cover all %" PRId64 " rows",
                        job->n);
}
