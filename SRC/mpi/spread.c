/* spread.c: see spread.h. Rank 0 sends the outline of its plan, from which every rank makes the same mapping and cuts
 * its own share; the outline is dropped before the factors are allocated. */
#include "mpi/spread.h"
#include "base/memory.h"
#include "cpu/cpu.h"
#include "gpu/gpu.h"
#include "solver/engine.h"

#include <math.h>

#define DECLARE(t) extern const plu_tile_steps plu_##t##host_tile_steps;
PLU_EACH_TYPE(DECLARE)

const plu_tile_steps *plu_host_tile_steps(plu_type type) { return &PLU_BY_TYPE(type, host_tile_steps); }

static plu_status make_room(plu_context *context, plu_plan *plan) {
    *plan = (plu_plan){.n = plan->n, .front_count = plan->front_count, .row_count = plan->row_count};
    PLU_CHECK(PLU_NEW(context, &plan->row_position, plan->n));
    PLU_CHECK(PLU_NEW(context, &plan->col_position, plan->n));
    PLU_CHECK(PLU_NEW(context, &plan->fronts, plan->front_count));
    PLU_CHECK(PLU_NEW(context, &plan->children, plan->front_count));
    return PLU_NEW(context, &plan->rows, plan->row_count);
}

/* Rank 0 brings its plan. The others get a copy, which they must free after a failure too. */
static plu_status broadcast_outline(plu_peers *peers, plu_plan *plan) {
    plu_group all = plu_everyone(peers);
    int64_t sizes[] = {plan->n, plan->front_count, plan->row_count};
    plu_broadcast(peers, all, sizes, sizeof sizes);
    plan->n = (int32_t)sizes[0], plan->front_count = (int32_t)sizes[1], plan->row_count = sizes[2];
    PLU_CHECK(PLU_AGREE(peers, peers->network.rank == 0 ? PLU_OK : make_room(peers->context, plan)));
    plu_broadcast(peers, all, plan->row_position, (size_t)plan->n * sizeof *plan->row_position);
    plu_broadcast(peers, all, plan->col_position, (size_t)plan->n * sizeof *plan->col_position);
    plu_broadcast(peers, all, plan->fronts, (size_t)plan->front_count * sizeof *plan->fronts);
    plu_broadcast(peers, all, plan->children, (size_t)plan->front_count * sizeof *plan->children);
    plu_broadcast(peers, all, plan->rows, (size_t)plan->row_count * sizeof *plan->rows);
    return plu_peers_health(peers);
}

plu_status plu_spread_open(plu_peers *peers, plu_space *space, const plu_plan *whole, const plu_slab *rows,
                           plu_spread *spread) {
    plu_status status = PLU_OK;
    plu_plan outline = whole ? *whole : (plu_plan){0};
    *spread = (plu_spread){.peers = peers, .space = space, .n = rows->n};
    PLU_TRY(PLU_AGREE(peers, PLU_OK));
    PLU_TRY(broadcast_outline(peers, &outline));
    PLU_TRY(plu_mapping_build(peers->context, &outline, peers->network.size, space->memory, &spread->mapping));
    PLU_TRY(plu_share_build(peers->context, &outline, &spread->mapping, peers->network.rank, &spread->share));
    PLU_TRY(plu_intake_open(spread, &outline, rows));
    PLU_TRY(plu_ways_open(spread, &outline, rows));
done:
    if (!whole) plu_plan_free(peers->context, &outline);
    return status;
}

static void release(plu_spread *spread) {
    if (!spread->backend) return;
    spread->backend->close(spread->state);
    plu_ways_release(spread);
    plu_intake_release(spread);
    plu_upper_free(&spread->upper);
    spread->backend = NULL, spread->state = NULL, spread->reserved = false;
}

/* What the space holds beside the back end: the shared fronts, the entries, and one vector. */
static int64_t own_bytes(const plu_spread *spread) {
    const plu_route *route = &spread->intake.route;
    int64_t size = (int64_t)plu_type_size(spread->upper.type), index = sizeof(int64_t);
    int64_t bytes = plu_upper_bytes(&spread->share, spread->upper.type, spread->space->memory) +
                    route->arriving * (size + index) + spread->share.part.plan.n * (2 * index + size);
    return spread->space->memory == PLU_DEVICE ? bytes : bytes + (route->leaving + route->arriving) * (size + index);
}

plu_status plu_spread_prepare(plu_spread *spread, plu_type factor_type) {
    bool on_gpu = spread->space->memory == PLU_DEVICE;
    if (spread->backend && spread->upper.type == factor_type) return PLU_OK;
    release(spread);
    spread->backend = (on_gpu ? plu_gpu_backend : plu_cpu_backend)(factor_type);
    spread->upper = (plu_upper){spread->peers, spread->space, &spread->share, factor_type,
                                .steps = (on_gpu ? plu_gpu_tile_steps : plu_host_tile_steps)(factor_type)};
    spread->space->promised = own_bytes(spread);
    plu_status status =
        PLU_AGREE(spread->peers, spread->backend->open(spread->space, &spread->share.part.plan, &spread->state));
    if (status != PLU_OK) release(spread);
    return status;
}

void plu_spread_close(plu_spread *spread) {
    if (!spread->peers) return;
    release(spread);
    plu_ways_close(spread);
    plu_intake_close(spread);
    plu_share_free(spread->peers->context, &spread->share);
    plu_mapping_free(spread->peers->context, &spread->mapping);
    *spread = (plu_spread){0};
}

int64_t plu_spread_bytes(const plu_spread *spread) { return spread->backend->bytes(spread->state) + own_bytes(spread); }

static void fold_summaries(void *own, const void *other, size_t bytes) {
    (void)bytes;
    plu_merge_summaries(own, other);
}

/* The host's memory may be promised freely, and the process killed when it is touched. So it is counted first, with
 * each other rank of the machine at the least that any rank needs. */
static plu_status check_host_memory(const plu_spread *spread) {
    const plu_network *network = &spread->peers->network;
    double own = (double)plu_spread_bytes(spread), least_negated = -own;
    double available = plu_available_bytes();
    plu_combine(spread->peers, &least_negated, 1, sizeof least_negated, plu_fold_max_doubles);
    double needed = own - (network->neighbours - 1) * least_negated;
    if (needed <= available) return PLU_OK;
    return plu_fail(spread->peers->context, PLU_ERR_NOMEM,
                    "the factorization needs at least %.0f bytes of host memory on the machine of rank %d, which has "
                    "%.0f available",
                    needed, network->rank, available);
}

static plu_status reserve(plu_spread *spread) {
    if (spread->reserved) return PLU_OK;
    if (spread->space->memory == PLU_HOST) PLU_CHECK(check_host_memory(spread));
    PLU_CHECK(plu_upper_reserve(&spread->upper));
    return plu_intake_reserve(spread);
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

static plu_status run_backend(plu_spread *spread, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    plu_context *context = spread->peers->context;
    listener l = {context->progress, context->progress_user, spread->upper.done / spread->upper.flops};
    if (l.progress) context->progress = relay, context->progress_user = &l;
    plu_status status = spread->backend->factor(spread->state, &spread->intake.matrix, rule, summary);
    context->progress = l.progress, context->progress_user = l.user;
    return status;
}

/* The ranks agree only where the back end may have allocated. Otherwise a group need not wait for those outside it. */
static plu_status factor_subtrees(plu_spread *spread, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    const plu_share *share = &spread->share;
    plu_upper *upper = &spread->upper;
    *summary = (plu_pivot_summary){.smallest = INFINITY};
    upper->done = share->part.plan.flops, upper->flops = upper->done + 1;
    for (int32_t t = 0; t < share->front_count; t++) upper->flops += plu_flops_from(share->fronts[t].node, 0);
    if (upper->status == PLU_OK && share->part.plan.n > 0) upper->status = run_backend(spread, rule, summary);
    if (!spread->reserved || spread->space->memory == PLU_DEVICE) PLU_CHECK(PLU_AGREE(spread->peers, upper->status));
    spread->reserved = true;
    if (upper->status != PLU_OK) return PLU_OK;
    if (share->part.plan.n > 0) summary->smallest_position = share->part.whole_position[summary->smallest_position];
    for (int32_t k = 0; k < spread->mapping.count; k++) {
        int32_t root = share->index_of[k];
        if (root >= 0 && !plu_is_shared(&spread->mapping.nodes[k]))
            upper->updates[root] = spread->backend->update(spread->state, share->part.roots[root]);
    }
    return PLU_OK;
}

static void factor_shared_fronts(plu_spread *spread, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    plu_upper *upper = &spread->upper;
    upper->steps->begin(upper->state, rule);
    for (int32_t t = 0; t < spread->share.front_count; t++) {
        plu_intake_fill(spread, t);
        plu_upper_assemble(upper, &spread->share.fronts[t]);
        plu_upper_eliminate(upper, &spread->share.fronts[t]);
        upper->done += plu_flops_from(spread->share.fronts[t].node, 0);
    }
    plu_upper_note(upper, upper->steps->end(upper->state, summary));
}

plu_status plu_spread_factor(plu_spread *spread, const plu_scaled *a, const plu_pivot_rule *rule,
                             plu_pivot_summary *summary) {
    plu_pivot_summary shared = {0};
    PLU_CHECK(PLU_AGREE(spread->peers, reserve(spread)));
    spread->upper.status = PLU_OK;
    plu_intake_send(spread, a);
    PLU_CHECK(factor_subtrees(spread, rule, summary));
    factor_shared_fronts(spread, rule, &shared);
    PLU_CHECK(PLU_AGREE(spread->peers, spread->upper.status));
    plu_merge_summaries(summary, &shared);
    plu_combine(spread->peers, summary, 1, sizeof *summary, fold_summaries);
    return plu_peers_health(spread->peers);
}
