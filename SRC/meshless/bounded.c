/* bounded.c: maps that make no new extremes (meshless/kernels/bounded.h). A consistent one clamps what the basis gives.
 * That would change a sum, so a conservative one has weights of its own, none of them negative. */
#include "meshless/map.h"

/* Enough to surround a site: 6, 12 and 24 nodes in one to three dimensions. */
static plu_status find_nearest(plu_map *map) {
    const plu_positions *nodes = &map->nodes->points;
    map->bounds.nearest = (plu_search){.queries = map->sites->points,
                                       .nearest = (int)PLU_MIN(3 << PLU_MIN(nodes->dimension, 4), nodes->count),
                                       .want_reach = map->conservative};
    return plu_grid_search(map->nodes, &map->arena, &map->bounds.nearest);
}

plu_status plu_bounds_factor(plu_map *map) {
    plu_map_bounds *bounds = &map->bounds;
    PLU_CHECK(find_nearest(map));
    if (!map->conservative) return PLU_OK;
    const plu_lists nearest = plu_lists_of(&bounds->nearest);
    if (nearest.pairs > INT32_MAX)
        return plu_refuse(&map->exec, "the map needs %" PRId64 " weights, and can hold %d", nearest.pairs, INT32_MAX);
    PLU_CHECK(PLU_RESERVE(&map->arena, &bounds->weight, nearest.pairs));
    PLU_CHECK(PLU_RESERVE(&map->arena, &bounds->share, nearest.pairs));
    const plu_entropy_weights_job job = {map->nodes->points, map->sites->points, nearest, bounds->nearest.reach,
                                         bounds->weight};
    PLU_CHECK(plu_run_entropy_weights(&map->exec, &job, nearest.rows));
    return plu_invert_lists(map, &nearest, map->nodes->points.count, bounds->share, &bounds->at_targets);
}

plu_status plu_bounds_apply(plu_map *map, int64_t fields, const double *in, double *out) {
    const plu_map_bounds *bounds = &map->bounds;
    const plu_lists nearest = plu_lists_of(&bounds->nearest);
    plu_add_shares_job add = bounds->at_targets;
    for (int64_t f = 0; f < fields; f++) {
        const double *from = in + f * map->sources.points.count;
        add.sum = out + f * map->targets.points.count;
        if (map->conservative) {
            PLU_CHECK(plu_run_share_out(&map->exec, &(plu_share_out_job){nearest, bounds->weight, from, bounds->share},
                                        nearest.rows));
            PLU_CHECK(plu_run_add_shares(&map->exec, &add, map->targets.points.count));
        } else {
            PLU_CHECK(plu_run_clamp(&map->exec, &(plu_clamp_job){nearest, from, add.sum}, nearest.rows));
        }
    }
    return PLU_OK;
}
