/* load.c: see load.h. The factors are in double precision. */
#include "mpi/load.h"
#include "analyze/ordering.h"
#include "cpu/cpu.h"
#include "matrix/gallery.h"
#include "mpi/front_steps.h"
#include "support/check.h"

void plan_gallery(plu_context *context, const char *name, plu_plan *plan) {
    plu_space host = plu_host_space(context);
    plu_csr a;
    plu_graph graph;
    int32_t *order = NULL;
    const char *method = NULL;
    PLU_REQUIRE(plu_gallery(context, name, &a) == PLU_OK && plu_graph_build(context, &a, NULL, &graph) == PLU_OK);
    plu_csr_free(&host, &a);
    PLU_REQUIRE(PLU_NEW(context, &order, graph.n) == PLU_OK);
    PLU_REQUIRE(plu_order_auto(context, &graph, NULL, order, &method) == PLU_OK);
    PLU_REQUIRE(plu_plan_outline(context, &graph, &(plu_elimination){order}, plan) == PLU_OK);
    plu_graph_free(context, &graph);
    plu_free(context, order);
}

void map_plan(plu_context *context, const plu_plan *plan, int ranks, plu_mapping *mapping) {
    plu_group *group = NULL;
    PLU_REQUIRE(ranks > 0 && plu_assign_groups(context, &plan->tree, ranks, &group) == PLU_OK);
    PLU_REQUIRE(plu_mapping_build(context, &plan->tree, group, PLU_HOST, mapping) == PLU_OK);
    plu_free(context, group);
}

static double bytes_of(const plu_block_messages *messages) {
    double entries = 0;
    for (const plu_block_message *p = messages->items; p < messages->items + messages->count; p++)
        entries += p->round ? (double)p->count[PLU_ROWS] * p->count[PLU_COLS] : 0;
    return entries * sizeof(double);
}

static void add_tile(const plu_dist_front *front, int32_t k, load *l) {
    const int32_t *extent = front->node->extent;
    double order = plu_tile_order(front->node, k), rest[2], diagonal = order * (order + 1) * sizeof(double);
    bool solves[2];
    for (int axis = 0; axis < 2; axis++) {
        rest[axis] = plu_held(front, axis) - plu_held_tiles(front, axis, k, k + 1).end;
        solves[axis] = plu_holds_tile(front, !axis, k);
        double panel = order * rest[axis] * sizeof(double);
        if (solves[axis]) {
            l->shared_flops += rest[axis] * order * (order - axis);
            l->entries += rest[axis] * order;
        }
        *(solves[axis] ? &l->sent : &l->received) += solves[axis] ? panel * (extent[!axis] - 1) : panel;
    }
    l->shared_flops += 2 * order * rest[PLU_ROWS] * rest[PLU_COLS];
    if (solves[PLU_ROWS] != solves[PLU_COLS]) l->received += diagonal;
    if (!solves[PLU_ROWS] || !solves[PLU_COLS]) return;
    l->shared_flops += order * (order - 1) * (4 * order + 1) / 6;
    l->entries += order * order;
    l->sent += diagonal * (extent[PLU_ROWS] + extent[PLU_COLS] - 2);
}

load predict_load(plu_context *context, const plu_plan *whole, const plu_mapping *mapping, int rank) {
    plu_space host = plu_host_space(context);
    const plu_backend *backend = plu_cpu_backend(PLU_DOUBLE);
    plu_share share;
    void *state = NULL;
    load l = {0};
    PLU_REQUIRE(plu_share_build(context, whole, mapping, rank, &share) == PLU_OK);
    const plu_plan *part = &share.part.plan;
    PLU_REQUIRE(backend->open(&host, part, &state) == PLU_OK);
    l.bytes = (double)(backend->bytes(state) + plu_dist_bytes(&share, PLU_DOUBLE, plu_most_needed(&share, PLU_HOST)));
    for (const plu_front *f = part->tree.fronts; f < part->tree.fronts + part->tree.front_count; f++)
        l.entries += f->s * (f->s + 2.0 * f->u);
    for (const plu_dist_front *front = share.fronts; front < share.fronts + share.front_count; front++) {
        l.sent += bytes_of(&front->leaving);
        l.received += bytes_of(&front->arriving);
        for (int32_t k = 0; k < plu_tile_count(front->node); k++) add_tile(front, k, &l);
    }
    l.flops = part->layout.flops + l.shared_flops;
    backend->close(state);
    plu_share_free(context, &share);
    return l;
}
