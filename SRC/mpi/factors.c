/* factors.c: see factors.h. From the outline every rank makes the same mapping, and cuts its own share. */
#include "mpi/factors.h"
#include "base/memory.h"
#include "cpu/cpu.h"
#include "gpu/gpu.h"
#include "solver/engine.h"

#include <math.h>

plu_status plu_dist_factors_open(plu_peers *peers, plu_space *space, plu_outline *outline, const plu_slab *rows,
                                 plu_dist_factors *factors) {
    plu_status status = PLU_OK;
    plu_group *group = NULL;
    *factors = (plu_dist_factors){.peers = peers, .space = space, .n = rows->n};
    PLU_TRY(plu_assign_groups(peers->context, &outline->plan.tree, peers->network.size, &group));
    PLU_TRY(plu_outline_deal_rows(peers, group, outline));
    PLU_TRY(plu_mapping_build(peers->context, &outline->plan.tree, group, space->memory, &factors->mapping));
    PLU_TRY(plu_share_build(peers->context, &outline->plan, &factors->mapping, peers->network.rank, &factors->share));
    plu_plan_free(peers->context, &outline->plan);
    PLU_TRY(plu_intake_open(factors, outline, rows));
    PLU_TRY(plu_scatter_maps_open(factors, outline, rows));
done:
    plu_free(peers->context, group);
    return status;
}

static void release(plu_dist_factors *factors) {
    if (!factors->backend) return;
    factors->backend->close(factors->state);
    plu_scatter_maps_release(factors);
    plu_intake_release(factors);
    plu_dist_free(&factors->dist);
    factors->backend = NULL;
    factors->state = NULL;
    factors->reserved = false;
}

/* What the space holds beside the back end: the distributed fronts, the entries, and one vector. */
static int64_t own_bytes(const plu_dist_factors *factors) {
    const plu_route *route = &factors->intake.route;
    int64_t size = (int64_t)plu_type_size(factors->dist.type), index = sizeof(int64_t);
    int64_t bytes =
        plu_dist_bytes(&factors->share, factors->dist.type, plu_most_needed(&factors->share, factors->space->memory)) +
        route->arriving * (size + index) + factors->share.part.plan.n * (2 * index + size);
    return factors->space->memory == PLU_DEVICE ? bytes : bytes + (route->leaving + route->arriving) * (size + index);
}

plu_status plu_dist_factors_prepare(plu_dist_factors *factors, plu_type factor_type) {
    bool on_gpu = factors->space->memory == PLU_DEVICE;
    if (factors->backend && factors->dist.type == factor_type) return PLU_OK;
    release(factors);
    factors->backend = (on_gpu ? plu_gpu_backend : plu_cpu_backend)(factor_type);
    factors->dist = (plu_dist_fronts){factors->peers, factors->space, &factors->share, factor_type,
                                      .steps = (on_gpu ? plu_gpu_tile_steps : plu_cpu_tile_steps)(factor_type)};
    factors->space->promised = own_bytes(factors);
    plu_status status =
        PLU_AGREE(factors->peers, factors->backend->open(factors->space, &factors->share.part.plan, &factors->state));
    if (status != PLU_OK) release(factors);
    return status;
}

void plu_dist_factors_close(plu_dist_factors *factors) {
    if (!factors->peers) return;
    release(factors);
    plu_scatter_maps_close(factors);
    plu_intake_close(factors);
    plu_share_free(factors->peers->context, &factors->share);
    plu_mapping_free(factors->peers->context, &factors->mapping);
    *factors = (plu_dist_factors){0};
}

int64_t plu_dist_factors_bytes(const plu_dist_factors *factors) {
    return factors->backend->bytes(factors->state) + own_bytes(factors);
}

static void fold_summaries(void *own, const void *other, size_t bytes) {
    (void)bytes;
    plu_merge_summaries(own, other);
}

/* The host's memory may be promised freely, and the process killed when it is touched. So it is counted first, with
 * each other rank of the machine at the least that any rank needs. */
static plu_status check_host_memory(const plu_dist_factors *factors) {
    const plu_network *network = &factors->peers->network;
    double own = (double)plu_dist_factors_bytes(factors), least_negated = -own;
    double available = plu_available_bytes();
    plu_combine(factors->peers, &least_negated, 1, sizeof least_negated, plu_fold_max_doubles);
    double needed = own - (network->neighbours - 1) * least_negated;
    if (needed <= available) return PLU_OK;
    return plu_fail(factors->peers->context, PLU_ERR_NOMEM,
                    "the factorization needs at least %.0f bytes of host memory on the machine of rank %d, which has "
                    "%.0f available",
                    needed, network->rank, available);
}

static plu_status reserve(plu_dist_factors *factors) {
    if (factors->reserved) return PLU_OK;
    if (factors->space->memory == PLU_HOST) PLU_CHECK(check_host_memory(factors));
    PLU_CHECK(plu_dist_reserve(&factors->dist, plu_most_needed(&factors->share, factors->space->memory)));
    return plu_intake_reserve(factors);
}

/* The caller's callback, and the share of the rank's work that its subtrees are. */
typedef struct {
    plu_progress progress;
    void *user;
    double share;
} listener;

static int relay(void *self, const char *phase, double share) {
    const listener *l = self;
    return l->progress(l->user, phase, l->share * share);
}

static plu_status run_backend(plu_dist_factors *factors, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    plu_context *context = factors->peers->context;
    listener l = {context->progress, context->progress_user, factors->dist.done / factors->dist.flops};
    if (l.progress) {
        context->progress = relay;
        context->progress_user = &l;
    }
    plu_status status = factors->backend->factor(factors->state, &factors->intake.matrix, rule, summary);
    context->progress = l.progress;
    context->progress_user = l.user;
    return status;
}

/* The ranks agree only where the back end may have allocated. Otherwise a group need not wait for those outside it. */
static plu_status factor_subtrees(plu_dist_factors *factors, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    const plu_share *share = &factors->share;
    plu_dist_fronts *dist = &factors->dist;
    *summary = (plu_pivot_summary){.smallest = INFINITY};
    dist->done = share->part.plan.layout.flops;
    dist->flops = dist->done + 1;
    for (int32_t t = 0; t < share->front_count; t++) dist->flops += plu_flops_from(&share->fronts[t], 0);
    if (dist->status == PLU_OK && share->part.plan.n > 0) dist->status = run_backend(factors, rule, summary);
    if (!factors->reserved || factors->space->memory == PLU_DEVICE) PLU_CHECK(PLU_AGREE(factors->peers, dist->status));
    factors->reserved = true;
    if (dist->status != PLU_OK) return PLU_OK;
    if (share->part.plan.n > 0) summary->smallest_position = share->part.whole_position[summary->smallest_position];
    if (summary->negative > 0) summary->first_negative = share->part.whole_position[summary->first_negative];
    for (int32_t k = 0; k < factors->mapping.count; k++) {
        int32_t root = share->index_of[k];
        if (root >= 0 && !plu_is_distributed(&factors->mapping.nodes[k]))
            dist->contributions[root] = factors->backend->contribution(factors->state, share->part.roots[root]);
    }
    return PLU_OK;
}

static void factor_dist_fronts(plu_dist_factors *factors, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    plu_dist_fronts *dist = &factors->dist;
    dist->steps->begin(dist->state, rule);
    for (int32_t t = 0; t < factors->share.front_count; t++) {
        plu_intake_fill(factors, t);
        plu_dist_extend_add(dist, &factors->share.fronts[t]);
        plu_dist_eliminate(dist, &factors->share.fronts[t]);
        dist->done += plu_flops_from(&factors->share.fronts[t], 0);
    }
    plu_dist_note(dist, dist->steps->end(dist->state, summary));
}

plu_status plu_dist_factors_compute(plu_dist_factors *factors, const plu_scaled *a, const plu_pivot_rule *rule,
                                    plu_pivot_summary *summary) {
    plu_pivot_summary shared = {0};
    PLU_CHECK(PLU_AGREE(factors->peers, reserve(factors)));
    factors->dist.status = PLU_OK;
    factors->dist.rule = *rule;
    plu_intake_send(factors, a);
    PLU_CHECK(factor_subtrees(factors, rule, summary));
    factor_dist_fronts(factors, rule, &shared);
    PLU_CHECK(PLU_AGREE(factors->peers, factors->dist.status));
    plu_merge_summaries(summary, &shared);
    plu_combine(factors->peers, summary, 1, sizeof *summary, fold_summaries);
    return plu_peers_health(factors->peers);
}
