/* factor.c: factors the members in their lanes, and decides which of them have to be alone. */
#include "batch/state.h"

#include <string.h>

/* A pivot that cancellation has brought down to so many eps of its terms, or to n eps, may be all rounding error.
 * In float that bound would take in ordinary pivots, and so has a limit. These only decide when to probe. */
static const double SUSPECT_PIVOT = 65536, NEVER_SUSPECT = 1e-2;

/* The analysis is done again if more than a quarter of the members are alone, and enough of them to pay for it. */
enum { LONE_SHARE = 4, FEWEST_ALONE = 4 };

/* A pivot about as small as one that the member has had, and that proved sound, is taken for the same one. */
static bool is_doubtful(const plu_batch_state *s, const plu_member *member) {
    const double epsilon = plu_epsilon(plu_batch_type(s)), pivot = member->pivot, sound = member->sound_pivot;
    if (sound > 0 && pivot > sound / 4 && pivot > 64 * epsilon) return false;
    return pivot < NEVER_SUSPECT && pivot < PLU_MAX(SUSPECT_PIVOT, s->plan.n) * epsilon;
}

static void judge(plu_batch_state *s, int64_t k, const plu_factor_report *report) {
    const double epsilon = plu_epsilon(plu_batch_type(s)), pivot = 1 / report->cancellation;
    const double asymmetry = plu_most_asymmetry(plu_batch_type(s));
    const bool refused = s->choices.analysis.factorization == PLU_FACTORIZATION_CHOLESKY && report->negative > 0;
    plu_member *member = &s->members[k];
    member->loaded = true;
    member->negative = (int32_t)report->negative;
    member->alone = !s->plan.factored || refused || report->asymmetry > asymmetry || pivot < 4 * epsilon;
    member->pivot = (float)pivot;
    s->pending[k] = s->common->settings.check == PLU_CHECK_OFF || is_doubtful(s, member);
    if (!member->alone && member->negative > 0) s->common->results.factorization = "ldlt";
}

/* Leaves pending the members whose pivots are doubtful, or all if no solve is going to check them. */
static plu_status factor_part(plu_batch_state *s, const plu_batch_part *part, int64_t first, const void *request) {
    plu_status status = PLU_OK;
    plu_batch_columns values = plu_columns_from(request, first, 0, 1);
    plu_factor_report *reports = NULL;
    if (values.first.memory != s->space->memory) {
        plu_batch_columns staged = {values.first, values.first.rows};
        PLU_CHECK(plu_reserve_buffer(s, &s->staging, part->count * staged.stride, plu_type_size(staged.first.type)));
        staged.first.values = s->staging.block;
        staged.first.memory = s->space->memory;
        PLU_CHECK(plu_copy_members(s, &values, &staged, s->pending + first, part->count));
        values = staged;
    }
    PLU_CHECK(plu_reserve_buffer(s, &s->reports, part->count, sizeof *reports));
    PLU_TRY(PLU_NEW(&s->common->context, &reports, part->count));
    PLU_TRY(
        s->kernels->factor(s->space, &(plu_factor_job){*part, values.first.values, values.stride, s->reports.block}));
    PLU_TRY(plu_space_copy(s->space, reports, PLU_HOST, s->reports.block, s->space->memory,
                           (size_t)part->count * sizeof *reports));
    for (int64_t k = 0; k < part->count; k++)
        if (s->pending[first + k]) judge(s, first + k, &reports[k]);
done:
    plu_free(&s->common->context, reports);
    return status;
}

static plu_status factor_in_lanes(plu_batch_state *s, const plu_batch *batch, const plu_sparse *a, int64_t stride) {
    const plu_batch_columns values = {{a->nnz, 1, (void *)a->values, a->nnz, a->type, a->memory}, stride};
    if (!s->records) PLU_CHECK(plu_allocate_records(s, a->memory));
    for (int64_t k = 0; k < s->count; k++) {
        s->pending[k] = plu_is_chosen(batch, k);
        if (!s->pending[k]) continue;
        const float sound_pivot = s->members[k].sound_pivot;
        if (s->members[k].solver && !s->large) plu_forget_member(s, k);
        s->members[k] = (plu_member){.sound_pivot = sound_pivot, .solver = s->members[k].solver};
    }
    PLU_CHECK(plu_each_part(s, "factor", factor_part, &values));
    PLU_CHECK(plu_probe_members(s));
    for (int64_t k = 0; k < s->count; k++) {
        plu_member *member = &s->members[k];
        const bool sound = member->regular && (member->exact || s->common->settings.check != PLU_CHECK_OFF);
        if (plu_is_chosen(batch, k) && member->probed && !sound) member->alone = true;
    }
    return PLU_OK;
}

/* Marks the members that are alone, and says whether they are many. */
static bool many_are_alone(plu_batch_state *s) {
    int64_t alone = 0;
    for (int64_t k = 0; k < s->count; k++) alone += s->pending[k] = s->members[k].alone;
    return !s->large && alone >= FEWEST_ALONE && alone > s->count / LONE_SHARE;
}

static bool takes_all(const plu_batch *batch) {
    return !batch->chosen || !memchr(batch->chosen, 0, (size_t)batch->count);
}

/* Members that a solve has sent away show it only now, before they are factored again. Another analysis drops all
 * factors, so it needs new values for all. */
plu_status plu_factor_members(plu_batch_state *s, const plu_batch *batch, const plu_sparse *a, int64_t stride) {
    const bool all = takes_all(batch), unplanned = !s->analyzed || (all && !s->plan.factored && !s->large);
    bool replaced = false;
    for (int64_t k = 0; unplanned && k < s->count; k++) s->pending[k] = plu_is_chosen(batch, k);
    if (unplanned || (all && many_are_alone(s))) PLU_CHECK(plu_analyze_batch(s, a, stride, &replaced));
    PLU_CHECK(factor_in_lanes(s, batch, a, stride));
    if (all && s->plan.factored && many_are_alone(s)) {
        PLU_CHECK(plu_analyze_batch(s, a, stride, &replaced));
        if (replaced) PLU_CHECK(factor_in_lanes(s, batch, a, stride));
    }
    return plu_serve_alone(s, batch, &(plu_lone_request){0});
}
