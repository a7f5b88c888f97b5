/* projection.c: gives a singular A's solver its own null vectors, so that solves project B onto the range.
 * This stands for ReplaceTinyPivot = YES, whose callers expect a moderate X whatever B is. */
#include "job.h"

enum { FEW_VECTORS = 32 };

void plu_slu_stop_projecting(plu_slu_factors *factors) {
    if (factors->null_vectors > 0) (void)plu_set_null_space(factors->solver, NULL, NULL);
    factors->null_vectors = 0;
}

static bool hand_over_bases(const plu_slu_job *job, int64_t count) {
    plu_solver *solver = job->factors->solver;
    size_t size = plu_slu_size(job->type);
    const plu_dense right = {job->rows, count, plu_slu_allocate(job->rows * count, size, false), .type = job->type};
    const plu_dense left = {job->rows, count, plu_slu_allocate(job->rows * count, size, false), .type = job->type};
    bool done = plu_slu_all(job->comm, right.values && left.values) &&
                plu_get_null_space(solver, PLU_NO_TRANSPOSE, &right) == PLU_OK &&
                plu_get_null_space(solver, PLU_CONJUGATE_TRANSPOSE, &left) == PLU_OK &&
                plu_set_null_space(solver, &right, &left) == PLU_OK;
    free(right.values);
    free(left.values);
    return done;
}

/* The bases are dense, so beyond a few vectors each may take no more memory than the factors. */
static bool start_projecting(const plu_slu_job *job) {
    int64_t count = 0;
    if (plu_rank_deficiency(job->factors->solver, &count) != PLU_OK || count == 0) return false;
    if ((double)(count - FEW_VECTORS) * (double)job->n > plu_slu_result(job, "factor_nnz")) return false;
    if (!hand_over_bases(job, count)) return false;
    job->factors->null_vectors = count;
    return true;
}

plu_status plu_slu_solve_or_project(const plu_slu_job *job, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    plu_slu_factors *f = job->factors;
    bool allowed = job->options->ReplaceTinyPivot != NO;
    if (!allowed) plu_slu_stop_projecting(f);
    if (f->null_vectors == 0) {
        plu_status status = plu_solve(f->solver, op, b, x);
        bool singular = status != PLU_OK && status <= PLU_SINGULAR && plu_slu_result(job, "rank_deficiency") > 0;
        if (!allowed || !singular) return status;
        if (!start_projecting(job)) return plu_solve(f->solver, op, b, x); /* for its message */
    }
    if (plu_solve(f->solver, op, b, x) == PLU_OK) return PLU_OK;
    plu_slu_stop_projecting(f);
    return plu_solve(f->solver, op, b, x);
}
