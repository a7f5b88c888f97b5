/* inertia.c: finds out whether the signs of the pivots are A's inertia.
 * Without interchanges, a small pivot can leave the factors of a matrix M that is far from A. If refinement with M
 * converges, no matrix between the two is singular, so they have the same inertia. */
#include "job.h"

#include <float.h>

static bool has_small_pivot(const plu_slu_job *job) {
    double epsilon = job->type == PLU_FLOAT ? (double)FLT_EPSILON : DBL_EPSILON;
    return plu_slu_result(job, "replaced_pivots") > 0 || plu_slu_result(job, "smallest_pivot") < pow(epsilon, 0.25);
}

/* Scattered over -1 to 1, so that every eigenvector has a share, and the same however the rows are spread. */
static double scattered(int64_t row) {
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t bits = ((uint64_t)row + 1) * odd;
    return ldexp((double)((bits ^ bits >> 32) * odd), -63) - 1;
}

/* A singular A says nothing against its factors. GMRES does: it converges for an M of any inertia. */
static int try_refinement(plu_slu_job *job, const plu_dense *x, bool *converges) {
    for (int64_t i = 0; i < x->rows; i++) plu_slu_put(x->values, x->type, i, scattered(job->first_row + i));
    PLU_SLU_CHECK(plu_slu_configure_checking(job, true));
    plu_status status = plu_solve(job->factors->solver, PLU_NO_TRANSPOSE, x, x);
    if (status > PLU_SINGULAR) return plu_slu_info(job, status, PLU_SLU_BAD_A);
    *converges = status == PLU_OK ? plu_slu_result(job, "gmres_steps") == 0 : status != PLU_INACCURATE;
    return plu_slu_configure_checking(job, job->options->IterRefine != NOREFINE);
}

int plu_slu_check_inertia(plu_slu_job *job, bool *sound) {
    *sound = true;
    if (!plu_slu_is_symmetric(job) || !has_small_pivot(job)) return 0;
    const plu_dense x = {job->rows, 1, plu_slu_allocate(job->rows, plu_slu_size(job->type), false), .type = job->type};
    int info = plu_slu_allocated(job, x.values != NULL);
    if (info == 0) info = try_refinement(job, &x, sound);
    free(x.values);
    return info;
}
