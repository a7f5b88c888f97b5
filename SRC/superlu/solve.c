/* solve.c: solves on the factors at hand. Invariant: B is written last, when nothing can fail any more. */
#include "job.h"

/* A caller who scaled A before it was factored leaves R and C for the solves. NULL stands for ones. */
static const void *scale_of(const plu_slu_job *job, DiagScale_t side) {
    const plu_slu_scale_perm *sp = job->scale_perm;
    plu_type type = plu_slu_real_type(job->type);
    if (job->options->Fact != FACTORED || !(sp->DiagScale & side)) return NULL;
    const void *scale = plu_slu_offset(side == ROW ? sp->R : sp->C, type, job->first_row);
    for (int64_t i = 0; scale && i < job->rows; i++)
        if (plu_slu_get(scale, type, i) != 1) return scale;
    return NULL;
}

static void scale_rows(const void *scale, const plu_dense *x) {
    for (int64_t j = 0; scale && j < x->cols; j++)
        for (int64_t i = 0, k = j * x->rows; i < x->rows; i++, k++)
            plu_slu_put(x->values, x->type, k,
                        plu_slu_get(x->values, x->type, k) * creal(plu_slu_get(scale, plu_slu_real_type(x->type), i)));
}

static void move_rows(const plu_slu_job *job, plu_slu_exchange *move, const plu_dense *x) {
    for (int64_t j = 0; move && j < x->cols; j++) {
        void *column = plu_slu_offset(x->values, x->type, j * x->rows);
        plu_slu_exchange_run(move, job->comm, column);
        for (int64_t i = 0; i < x->rows; i++)
            plu_slu_put(column, x->type, i, plu_slu_get(move->received, x->type, move->slot[i]));
    }
}

/* A bound relative to the largest entry gives one for each entry, of which that for the smallest is the widest. */
static int bound_errors(plu_slu_job *job, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    plu_type real = plu_slu_real_type(job->type);
    double *bounds = NULL;
    int info = plu_slu_allocated(job, PLU_SLU_NEW(bounds, x->cols));
    if (info == 0) info = plu_slu_info(job, plu_forward_error(job->factors->solver, op, b, x, bounds), PLU_SLU_BAD_B);
    for (int64_t j = 0; info == 0 && j < x->cols; j++) {
        double extremes[] = {0, -HUGE_VAL};
        for (int64_t i = 0; i < x->rows; i++) {
            double size = cabs(plu_slu_get(x->values, x->type, i + j * x->rows));
            extremes[0] = fmax(extremes[0], size);
            extremes[1] = fmax(extremes[1], -size);
        }
        MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_DOUBLE, MPI_MAX, job->comm);
        plu_slu_put(job->error_bounds, real, j, bounds[j]);
        plu_slu_put(job->error_bounds, real, x->cols + j, bounds[j] > 0 ? bounds[j] * extremes[0] / -extremes[1] : 0);
    }
    free(bounds);
    return info;
}

/* The solver reports only its worst column, and that for the projected B. Its figure caps the others because, for a
 * singular A, it excuses the rows whose terms all vanish. */
static int measure_columns(plu_slu_job *job, plu_transpose op, const plu_dense *b, const plu_dense *x, double *errors) {
    const plu_slu_factors *f = job->factors;
    bool wanted = job->options->IterRefine != NOREFINE, projected = f->null_vectors > 0;
    double worst = plu_slu_result(job, "backward_error");
    errors[0] = worst;
    if (!projected && (!wanted || x->cols == 1)) return 0;
    PLU_SLU_CHECK(plu_slu_info(job, plu_backward_error(f->solver, op, b, x, errors), PLU_SLU_BAD_B));
    for (int64_t j = 0; j < x->cols; j++) {
        if (projected) worst = fmax(worst, errors[j]);
        errors[j] = fmin(worst, errors[j]);
    }
    if (!projected) return 0;
    return plu_slu_fail(job, 0,
                        "A is singular, with a rank deficiency of %" PRId64 ", so X solves for B projected onto the "
                        "range; for B as given the backward error is %.1e",
                        f->null_vectors, worst);
}

static void record(const plu_slu_job *job) {
    SuperLUStat_t *stat = job->stat;
    if (!stat || !stat->utime || !stat->ops) return;
    double per_entry = job->type == PLU_COMPLEX_DOUBLE ? 8 : 2;
    stat->utime[SOLVE] = plu_slu_result(job, "solve_seconds");
    stat->ops[SOLVE] = (flops_t)(per_entry * plu_slu_result(job, "factor_nnz") * job->nrhs / job->ranks);
    stat->RefineSteps = (int)(plu_slu_result(job, "refinement_steps") + plu_slu_result(job, "gmres_steps"));
    stat->TinyPivots = (int)plu_slu_result(job, "replaced_pivots");
}

/* The factors are those of Pr R A C, so a transposed solve meets the three in the opposite order. */
static int solve_into(plu_slu_job *job, const plu_dense *given, const plu_dense *b, const plu_dense *x,
                      double *errors) {
    plu_slu_factors *f = job->factors;
    plu_transpose op = plu_slu_transpose(job);
    bool plain = op == PLU_NO_TRANSPOSE;
    plu_slu_copy_columns(job->type, b->rows, b->cols, given->values, given->ld, b->values, b->rows);
    scale_rows(scale_of(job, plain ? ROW : COL), b);
    if (plain) move_rows(job, f->to_pivot_rows, b);
    plu_status status = plu_slu_solve_or_project(job, op, b, x);
    record(job);
    PLU_SLU_CHECK(plu_slu_info(job, status, PLU_SLU_BAD_B));
    PLU_SLU_CHECK(measure_columns(job, op, b, x, errors));
    if (job->error_bounds) PLU_SLU_CHECK(bound_errors(job, op, b, x));
    PLU_SLU_CHECK(plu_slu_publish_orders(job, false));
    if (!plain) move_rows(job, f->from_pivot_rows, x);
    scale_rows(scale_of(job, plain ? COL : ROW), x);

    plu_slu_copy_columns(job->type, x->rows, x->cols, x->values, x->rows, given->values, given->ld);
    for (int j = 0; job->backward_errors && job->options->IterRefine != NOREFINE && j < job->nrhs; j++)
        plu_slu_put(job->backward_errors, plu_slu_real_type(job->type), j, errors[j]);
    return 0;
}

int plu_slu_solve(plu_slu_job *job) {
    size_t size = plu_slu_size(job->type);
    int64_t count = job->rows * job->nrhs;
    const plu_dense given = {job->rows, job->nrhs, plu_slu_offset(job->b, job->type, job->whole ? job->first_row : 0),
                             job->ldb, .type = job->type};
    const plu_dense b = {job->rows, job->nrhs, plu_slu_allocate(count, size, false), .type = job->type};
    const plu_dense x = {job->rows, job->nrhs, plu_slu_allocate(count, size, false), .type = job->type};
    double *errors = NULL;
    int info = plu_slu_allocated(job, b.values && x.values && PLU_SLU_NEW(errors, job->nrhs));
    if (info == 0) info = solve_into(job, &given, &b, &x, errors);
    if (info == 0 && job->whole) plu_slu_share_solution(job);
    free(b.values);
    free(x.values);
    free(errors);
    return info;
}
