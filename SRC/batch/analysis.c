/* analysis.c: chooses a batch's reference member, its ordering and its device, and plans for them. */
#include "batch/state.h"
#include "gpu/gpu.h"
#include "matrix/view.h"

enum { MOST_CANDIDATES = 32 };

/* The most products in one triangle that a lane takes on, on the host and on the GPU. Dense fronts are faster from a
 * tenth of this on, but need an analysis for each member. */
static const double MOST_PRODUCTS[2] = {1e8, 3e8};
/* What an entry of a triangle costs in products, since it comes from memory; and a position on the longest path of the
 * tree, for which all the threads that a member has on a GPU wait, if it has a block to itself. */
static const double ENTRY_COST = 16, STEP_COST = 8000;

static const plu_batch_kernels *kernels_in(const plu_batch_state *s, const plu_space *space) {
    const plu_type type = plu_batch_type(s);
    if (space->memory == PLU_DEVICE) return &PLU_BY_TYPE(type, batch_gpu);
#ifdef __x86_64__
    if (s->narrowing < 1 && __builtin_cpu_supports("avx512f")) return &PLU_BY_TYPE(type, batch_avx512);
    if (s->narrowing < 2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &PLU_BY_TYPE(type, batch_avx2);
#endif
    return &PLU_BY_TYPE(type, batch_portable);
}

/* The first pending member from a place on that the golden ratio gives, so that neither a run nor a period of bad
 * members takes up all tries. It is no longer pending then. -1 if none is left. */
static int64_t take_candidate(plu_batch_state *s, int tries) {
    const int64_t first = (int64_t)(fmod(tries * 0.6180339887498949, 1) * (double)s->count);
    for (int64_t passed = 0; passed < s->count; passed++) {
        const int64_t k = (first + passed) % s->count;
        if (!s->pending[k]) continue;
        s->pending[k] = false;
        return k;
    }
    return -1;
}

static plu_status find_regular_member(plu_batch_state *s, const plu_sparse *a, int64_t stride, plu_reference *reference,
                                      bool *found) {
    plu_space *reach = NULL;
    PLU_CHECK(plu_reach(&s->common->handle, a->memory, &reach));
    for (int tries = 0; tries < MOST_CANDIDATES && !*found; tries++) {
        const int64_t k = take_candidate(s, tries);
        if (k < 0) break;
        plu_sparse member = *a;
        if (a->nnz > 0) member.values = (const char *)a->values + (size_t)(k * stride) * plu_type_size(a->type);
        PLU_CHECK(plu_report(&s->common->context, "analyze", 0));
        PLU_CHECK(plu_store_load(&s->store, reach, &member));
        plu_reference_free(&s->common->context, reference);
        PLU_CHECK(plu_find_reference(s, s->choices.analysis.ordering, reference, found));
    }
    return PLU_OK;
}

static double cost_of(const plu_batch_state *s, const plu_space *space, const plu_batch_pattern *pattern) {
    const double lanes = kernels_in(s, space)->lanes(space, s->count);
    return pattern->products + ENTRY_COST * (double)pattern->triangle +
           (space->memory == PLU_DEVICE ? STEP_COST / lanes * pattern->height : 0);
}

/* The solver's own choice was made for one matrix on the host, and may rest on a block triangular form, which lanes do
 * not know. Every member pays for the fill, so a second analysis is cheap. */
static plu_status try_dissection(plu_batch_state *s, const plu_space *space, plu_reference *best) {
    plu_reference rival = {0};
    bool found = false;
    if (s->choices.analysis.ordering != PLU_ORDERING_AUTO || s->common->hints.order || best->pattern.height <= 1 ||
        (best->pattern.products > MOST_PRODUCTS[space->memory] && best->results.fronts > 0))
        return PLU_OK;
    const plu_status status = plu_find_reference(s, PLU_ORDERING_DISSECTION, &rival, &found);
    if (found && cost_of(s, space, &rival.pattern) < cost_of(s, space, &best->pattern)) {
        const plu_reference loser = *best;
        *best = rival;
        rival = loser;
    }
    plu_reference_free(&s->common->context, &rival);
    return status;
}

static double flops_of(const plu_batch_state *s, const plu_batch_pattern *pattern, bool symmetric) {
    return (plu_is_complex(plu_batch_type(s)) ? 8 : 2) * (symmetric ? 1 : 2) * pattern->products;
}

static void describe_plan(plu_batch_state *s, const plu_reference *reference, const plu_space *chosen) {
    const plu_batch_pattern *pattern = &reference->pattern;
    plu_results *results = &s->common->results;
    const bool symmetric = s->plan.symmetric;
    results->device = chosen->memory == PLU_DEVICE ? "gpu" : "cpu";
    results->factorization = reference->results.factorization;
    results->ordering = reference->results.ordering;
    results->pivoting = reference->results.pivoting;
    results->precision = reference->results.precision;
    results->n = s->store.scaled.a.rows;
    results->nnz = (double)s->plan.nnz;
    results->factor_nnz = (double)((symmetric ? 1 : 2) * PLU_MAX(pattern->triangle - PLU_PANEL_WIDTH, 0) + pattern->n);
    results->factor_bytes = results->factor_nnz * (double)plu_type_size(plu_batch_type(s)) * (double)s->count;
    results->flops = flops_of(s, pattern, symmetric);
    results->analyses++;
}

/* Nothing is gained by sending the host's members to a GPU that cannot keep them, unless the caller has asked for it.
 */
static plu_status choose_space(plu_batch_state *s, plu_memory given_in, const plu_batch_pattern *pattern,
                               plu_space **space) {
    plu_common *common = s->common;
    const plu_context before = common->context;
    const double scalars = 2 * (double)(pattern->triangle + s->store.scaled.a.nnz) + 5.0 * pattern->n,
                 bytes = scalars * (double)plu_type_size(plu_batch_type(s)) * (double)s->count + 16 * pattern->products;
    PLU_CHECK(plu_choose_space(common, given_in, flops_of(s, pattern, false) * (double)s->count, space));
    if ((*space)->memory == PLU_HOST || given_in == PLU_DEVICE || s->choices.device != PLU_DEVICE_AUTO ||
        (*space)->limit > 0 || pattern->products > MOST_PRODUCTS[PLU_DEVICE] ||
        plu_gpu_require(*space, (int64_t)fmin(bytes, 1e18)) == PLU_OK)
        return PLU_OK;
    plu_explain_device(common, common->context.message);
    plu_set_message(&common->context, "%s", before.message);
    *space = &common->host;
    return PLU_OK;
}

static plu_status replace_plan(plu_batch_state *s, plu_memory given_in, plu_reference *reference, bool found) {
    plu_common *common = s->common;
    const plu_csr *a = &s->store.scaled.a;
    const plu_batch_pattern *pattern = &reference->pattern;
    plu_space *chosen = NULL;
    for (int64_t k = 0; k < s->count; k++) plu_forget_member(s, k);
    plu_drop_records(s);
    plu_batch_plan_free(s->space, &s->plan);
    s->analyzed = false;
    PLU_CHECK(choose_space(s, given_in, pattern, &chosen));
    if (found) PLU_CHECK(try_dissection(s, chosen, reference));
    s->large = found && (pattern->products > MOST_PRODUCTS[chosen->memory] || !plu_fits_plan(pattern, a->nnz));
    const bool has_lanes = found && !s->large;
    s->space = has_lanes ? chosen : &common->host;
    s->kernels = kernels_in(s, s->space);
    if (has_lanes) PLU_CHECK(plu_list_panel_rows(&common->context, &reference->pattern));
    PLU_CHECK(
        plu_batch_plan_make(s->space, a, &s->store.map, has_lanes ? reference : NULL, s->kernels->tile, &s->plan));
    describe_plan(s, reference, found ? chosen : s->space);
    s->analyzed = true;
    return plu_report(&common->context, "analyze", 1);
}

plu_status plu_analyze_batch(plu_batch_state *s, const plu_sparse *a, int64_t stride, bool *replaced) {
    plu_status status = PLU_OK;
    plu_reference reference = {0};
    double clock = plu_seconds();
    bool found = false;
    PLU_TRY(find_regular_member(s, a, stride, &reference, &found));
    *replaced = found || !s->analyzed;
    if (*replaced) PLU_TRY(replace_plan(s, a->memory, &reference, found));
    s->common->results.analyze_seconds = plu_seconds() - clock;
    s->common->results.factor_seconds -= s->common->results.analyze_seconds;
done:
    plu_reference_free(&s->common->context, &reference);
    return status;
}
