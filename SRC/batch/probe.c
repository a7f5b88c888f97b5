/* probe.c: tries the factors in a lane on a right-hand side that a singular A does not have in its range.
 * It takes a checked solve, so it waits until a pivot or a solution raises a doubt, or no check is going to follow. */
#include "batch/state.h"

enum { PROBE_STEPS = 20 };
/* The share is about eps times Skeel's condition number, and at least 0.7 for a singular A. */
static const double REGULAR_SHARE = 0.125;

plu_status plu_run_solve(plu_batch_state *s, plu_solve_job *job, plu_solve_report **reports) {
    const int64_t jobs = job->part.count * job->cols;
    const int64_t members = s->space->memory == PLU_HOST ? (int64_t)s->common->context.threads * s->lanes
                                                         : plu_round_up(job->part.count, s->lanes) * job->cols;
    PLU_CHECK(plu_reserve_buffer(s, &s->workspace, members * plu_solve_workspace(s), plu_type_size(plu_batch_type(s))));
    PLU_CHECK(plu_reserve_buffer(s, &s->reports, jobs, sizeof **reports));
    job->workspace = s->workspace.block;
    job->reports = s->reports.block;
    if (job->checked) PLU_CHECK(PLU_NEW(&s->common->context, reports, jobs));
    PLU_CHECK(s->kernels->solve(s->space, job));
    if (!job->checked) return PLU_OK;
    return plu_space_copy(s->space, *reports, PLU_HOST, job->reports, s->space->memory,
                          (size_t)jobs * sizeof **reports);
}

static plu_status probe_part(plu_batch_state *s, const plu_batch_part *part, int64_t first, const void *request) {
    const double tolerance = plu_default_tolerance(plu_batch_type(s));
    plu_solve_job job = {*part, .cols = 1, .checked = true, .most_steps = PROBE_STEPS,
                         .target = PLU_MARGIN * tolerance};
    plu_solve_report *reports = NULL;
    (void)request;
    const plu_status status = plu_run_solve(s, &job, &reports);
    for (int64_t k = 0; status == PLU_OK && k < part->count; k++) {
        plu_member *member = &s->members[first + k];
        if (!s->pending[first + k]) continue;
        member->probed = true;
        member->converges = reports[k].error <= tolerance;
        member->regular = member->converges && reports[k].share <= REGULAR_SHARE;
        member->exact = reports[k].first_error <= plu_exact_error(plu_batch_type(s));
        if (member->regular) member->sound_pivot = member->pivot;
    }
    plu_free(&s->common->context, reports);
    return status;
}

plu_status plu_probe_members(plu_batch_state *s) {
    bool any = false;
    for (int64_t k = 0; k < s->count; k++) {
        const plu_member *member = &s->members[k];
        s->pending[k] = s->pending[k] && member->loaded && !member->alone && !member->probed;
        any |= s->pending[k];
    }
    return any ? plu_each_part(s, "solve", probe_part, NULL) : PLU_OK;
}
