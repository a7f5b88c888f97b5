/* job.c: turns failures into an info and a message. */
#include "job.h"

#include <stdarg.h>

int plu_slu_fail(plu_slu_job *job, int info, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(job->message, sizeof job->message, format, arguments);
    va_end(arguments);
    return info;
}

double plu_slu_result(const plu_slu_job *job, const char *key) {
    double value = 0;
    if (job->factors && job->factors->solver) (void)plu_get(job->factors->solver, key, &value);
    return value;
}

static int above_order(const plu_slu_job *job) {
    return (int)fmin((double)job->n + fmax(plu_slu_result(job, "factor_bytes"), 1), INT_MAX);
}

int plu_slu_no_memory(plu_slu_job *job) { return plu_slu_fail(job, above_order(job), "out of memory"); }

int plu_slu_agree(plu_slu_job *job, int info) {
    int culprit = info != 0 ? job->rank : job->ranks;
    MPI_Allreduce(MPI_IN_PLACE, &culprit, 1, MPI_INT, MPI_MIN, job->comm);
    if (culprit == job->ranks) return 0;
    MPI_Bcast(&info, 1, MPI_INT, culprit, job->comm);
    MPI_Bcast(job->message, sizeof job->message, MPI_CHAR, culprit, job->comm);
    return info;
}

/* A matrix that is singular by its pattern has no pivots to compare; there is none left for the last step. */
int plu_slu_weakest_pivot(plu_slu_job *job) {
    int64_t weakest = job->n - 1;
    const plu_dense pivots = {job->n, 1, plu_slu_allocate(job->n, plu_slu_size(job->type), false), .type = job->type};
    if (plu_slu_all(job->comm, pivots.values) && plu_get_pivots(job->factors->solver, &pivots) <= PLU_INACCURATE)
        for (int64_t k = job->n - 2; k >= 0; k--)
            if (cabs(plu_slu_get(pivots.values, job->type, k)) <= cabs(plu_slu_get(pivots.values, job->type, weakest)))
                weakest = k;
    free(pivots.values);
    return (int)weakest + 1;
}

int plu_slu_info(plu_slu_job *job, plu_status status, int argument) {
    if (status == PLU_OK) return 0;
    (void)plu_slu_fail(job, 0, "%s", plu_message(job->factors->solver));
    switch (status) {
    case PLU_NEAR_SINGULAR: return 0;
    case PLU_INACCURATE:
    case PLU_SINGULAR: return plu_slu_weakest_pivot(job);
    case PLU_ERR_ARG: return argument;
    default: return above_order(job);
    }
}
