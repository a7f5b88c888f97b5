/* partition.c: a map that blends small maps, one in each of many overlapping patches (meshless/kernels/patches.h). */
#include "meshless/map.h"

enum { LARGEST_AUTO_PATCH = 400, MOST_WEIGHTS_TO_GROW = 1 << 25 };

static plu_status place_patches(plu_map *map, int size) {
    const plu_map_settings *settings = &map->settings;
    plu_partition *partition = &map->partition;
    int d = map->nodes->points.dimension;
    double radius = settings->patch_radius;
    if (radius > 0) {
        PLU_CHECK(
            plu_cover_box(map, radius, settings->patch_spacing > 0 ? settings->patch_spacing : 1.7 * radius / sqrt(d)));
    } else {
        PLU_CHECK(plu_cover_sites(map, size, &radius));
    }
    partition->node_search = (plu_search){.queries = partition->set.centers, .radius = radius, .nearest = size};
    partition->site_search =
        (plu_search){.queries = partition->set.centers, .radius = radius, .radii = partition->set.radius};
    return PLU_OK;
}

static plu_status list_members(plu_map *map) {
    plu_partition *partition = &map->partition;
    plu_patch_set *set = &partition->set;
    PLU_CHECK(plu_grid_search(map->nodes, &map->arena, &partition->node_search));
    PLU_CHECK(plu_grid_search(map->sites, &map->arena, &partition->site_search));
    set->nodes = map->nodes->points;
    set->node_lists = plu_lists_of(&partition->node_search);
    set->sites = map->sites->points;
    set->site_lists = plu_lists_of(&partition->site_search);
    int64_t shares = PLU_MAX(set->node_lists.pairs, set->site_lists.pairs);
    if (partition->node_search.longest > PLU_MOST_PATCH)
        return plu_refuse(&map->exec, "a patch holds %" PRId64 " points, and can hold %d; lower patch_radius",
                          partition->node_search.longest, PLU_MOST_PATCH);
    if (shares > INT32_MAX)
        return plu_refuse(&map->exec, "the patches hold %" PRId64 " points in all, and can hold %d", shares, INT32_MAX);
    PLU_CHECK(PLU_RESERVE(&map->arena, &set->share, shares));
    PLU_CHECK(PLU_RESERVE(&map->arena, &set->offset, set->centers.count + 1));
    PLU_CHECK(plu_run_size_patch(&map->exec, set, set->centers.count));
    PLU_CHECK(plu_lengths_to_starts(&map->exec, set->offset, set->centers.count, &partition->weights, NULL));
    return PLU_RESERVE(&map->arena, &set->weight, partition->weights);
}

plu_status plu_invert_lists(plu_map *map, const plu_lists *lists, int64_t points, const double *share,
                            plu_add_shares_job *job) {
    plu_executor *exec = &map->exec;
    int64_t *key = NULL;
    int32_t *start = (int32_t *)job->start, *entry = (int32_t *)job->entry;
    PLU_CHECK(PLU_BORROW(exec, &key, lists->pairs));
    PLU_CHECK(PLU_RESERVE(&map->arena, &start, points + 1));
    PLU_CHECK(PLU_RESERVE(&map->arena, &entry, lists->pairs));
    *job = (plu_add_shares_job){start, entry, share, NULL, NULL};
    PLU_CHECK(plu_run_widen(exec, &(plu_widen_job){lists->neighbor, key, entry}, lists->pairs));
    PLU_CHECK(plu_sort_by_key(exec, lists->pairs, points, key, entry));
    return plu_run_directory(exec, &(plu_directory_job){key, (int32_t)lists->pairs, 0, start}, points + 1);
}

static plu_status sum_blends(plu_map *map, const double **sums) {
    plu_executor *exec = &map->exec;
    plu_add_shares_job job = map->partition.at_targets;
    uint64_t words[PLU_TALLY_WORDS];
    char place[PLU_PLACE_MAX];
    PLU_CHECK(PLU_BORROW(exec, &job.sum, map->sites->points.count));
    PLU_CHECK(plu_tally_start(exec, &job.first_zero));
    PLU_CHECK(plu_run_add_shares(exec, &job, map->sites->points.count));
    PLU_CHECK(plu_tally_read(exec, job.first_zero, words));
    *sums = job.sum;
    if (!words[0]) return PLU_OK;
    PLU_CHECK(plu_describe_place(exec, &map->sites->points, plu_tallied_first(words[0]), place));
    return plu_refuse(exec,
                      "%s point %" PRId64 " at %s is in no patch that holds a %s; widen patch_radius, or leave it out",
                      plu_site_name(map), plu_tallied_first(words[0]), place, plu_node_name(map));
}

static plu_status warn_of_flat_patch(plu_map *map, int64_t point) {
    char place[PLU_PLACE_MAX];
    PLU_CHECK(plu_describe_place(&map->exec, &map->sites->points, point, place));
    return plu_fail(&map->exec.handle.context, PLU_NEAR_SINGULAR,
                    "the %ss around %s point %" PRId64
                    " at %s lie on a line or plane that misses it, so the map is crude "
                    "there; raise patch_size, or name dead_axes",
                    plu_node_name(map), plu_site_name(map), point, place);
}

static plu_status solve_patches(plu_map *map, plu_solve_patch_job *job) {
    plu_executor *exec = &map->exec;
    int64_t longest = map->partition.node_search.longest;
    uint64_t words[PLU_TALLY_WORDS];
    char place[PLU_PLACE_MAX];
    PLU_CHECK(plu_tally_start(exec, &job->tally));
    PLU_CHECK(plu_run_solve_patch(exec, job, job->set.centers.count, longest,
                                  plu_patch_scratch(longest, job->set.nodes.dimension)));
    PLU_CHECK(plu_tally_read(exec, job->tally, words));
    map->partition.too_flat = !words[0] && !words[1] && words[2];
    if (!words[0] && !words[1]) return words[2] ? warn_of_flat_patch(map, plu_tallied_first(words[2])) : PLU_OK;
    PLU_CHECK(plu_describe_place(exec, &job->set.centers, plu_tallied_first(words[words[0] == 0]), place));
    return plu_map_explain(map, words[0] ? PLU_SINGULAR : PLU_NEAR_SINGULAR, place);
}

/* `size` is 0 for patches of a given radius. */
static plu_status factor_patches(plu_map *map, int size) {
    plu_partition *partition = &map->partition;
    PLU_CHECK(place_patches(map, size));
    PLU_CHECK(list_members(map));
    plu_solve_patch_job job = {partition->set, map->basis, map->relative_support, map->polynomial, NULL, NULL};
    PLU_CHECK(plu_invert_lists(map, &partition->set.site_lists, map->sites->points.count, partition->set.share,
                               &partition->at_targets));
    PLU_CHECK(sum_blends(map, &job.blend_sum));
    if (map->conservative)
        PLU_CHECK(plu_invert_lists(map, &partition->set.node_lists, map->nodes->points.count, partition->set.share,
                                   &partition->at_targets));
    return solve_patches(map, &job);
}

/* If all the nodes lie in one plane, no patch sees beyond it. */
static plu_status nodes_fill_space(plu_map *map, bool *fill) {
    plu_positions nodes = map->nodes->points;
    double *scratch = NULL;
    PLU_CHECK(PLU_ON_HOST(&map->exec, &nodes.x, map->nodes->points.x, nodes.count * nodes.dimension));
    PLU_CHECK(PLU_BORROW_HOST(&map->exec, &scratch, plu_linear_fit_scratch(nodes.count, nodes.dimension)));
    *fill = plu_fit_linear(&(plu_team){0, 1, 1, NULL}, &nodes, (int)nodes.count, NULL, scratch).rank > nodes.dimension;
    return PLU_OK;
}

/* Where nodes come in lines or slices, a small patch sees only one of them. Patches whose size was left to the map
 * then grow, while that is affordable. */
plu_status plu_partition_factor(plu_map *map) {
    const plu_map_settings *settings = &map->settings;
    if (settings->patch_radius > 0) return factor_patches(map, 0);
    if (settings->patch_size > 0) return factor_patches(map, settings->patch_size);
    for (int size = map->nodes->points.dimension == 1 ? 16 : 50;; size *= 2) {
        plu_status status = factor_patches(map, size);
        bool fill = false;
        if (!map->partition.too_flat || 2 * size > PLU_MIN(LARGEST_AUTO_PATCH, map->nodes->points.count) ||
            map->partition.weights > MOST_WEIGHTS_TO_GROW)
            return status;
        PLU_CHECK(nodes_fill_space(map, &fill));
        if (!fill) return status;
        plu_arena_free(&map->arena);
        map->partition = (plu_partition){0};
    }
}

plu_status plu_partition_apply(plu_map *map, int64_t fields, const double *in, double *out) {
    const plu_patch_set *set = &map->partition.set;
    plu_add_shares_job add = map->partition.at_targets;
    int64_t patches = set->centers.count,
            length = (map->conservative ? set->node_lists : set->site_lists).pairs / patches;
    for (int64_t f = 0; f < fields; f++) {
        plu_apply_patch_job job = {*set, map->conservative, in + f * map->sources.points.count};
        add.sum = out + f * map->targets.points.count;
        PLU_CHECK(plu_run_apply_patch(&map->exec, &job, patches, length, 0));
        PLU_CHECK(plu_run_add_shares(&map->exec, &add, map->targets.points.count));
    }
    return PLU_OK;
}
