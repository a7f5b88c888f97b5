/* cover.c: places the patches of a partition of unity, so that every site is well inside one.
 *
 * Fitted patches come from halving groups of sites. A group becomes a patch once it fits, with a margin, into the ball
 * around its middle that holds the patch's number of nodes. So patches are small where nodes are dense, and there are
 * none where there are no sites. */
#include "meshless/map.h"

#include <stdlib.h>

static const double FILLED = 0.85; /* of its patch's radius, a group may take this share */
static const double AIMED = 0.8;   /* and cuts aim at this one, so that few groups just miss */

typedef struct {
    int32_t first, end; /* in the order */
    int axis, thick_axes;
    double low, high; /* along the longest axis */
    double extent;    /* from the middle to the farthest site */
} site_group;

typedef struct {
    plu_positions sites; /* on the host */
    int32_t *order;
    site_group *groups, *halves;
    int64_t count, patches;
    double *middle; /* of each group, by axis */
    double *balls;  /* of each patch, its centre and its radius */
    plu_arena arena;
    plu_search search;
} covering;

static void measure(const covering *c, int64_t g) {
    site_group *it = &c->groups[g];
    const plu_positions middles = {c->count, c->sites.dimension, c->middle};
    double length[PLU_MAX_DIMENSION], squared = 0;
    for (int a = 0; a < c->sites.dimension; a++) {
        const double *x = c->sites.x + a * c->sites.count;
        double low = INFINITY, high = -INFINITY;
        for (int32_t k = it->first; k < it->end; k++) {
            low = PLU_MIN(low, x[c->order[k]]);
            high = PLU_MAX(high, x[c->order[k]]);
        }
        c->middle[a * c->count + g] = (low + high) / 2;
        length[a] = high - low;
        if (a == 0 || length[a] > it->high - it->low) {
            it->axis = a;
            it->low = low;
            it->high = high;
        }
    }
    it->thick_axes = 0;
    for (int a = 0; a < c->sites.dimension; a++) it->thick_axes += 8 * length[a] >= it->high - it->low;
    for (int32_t k = it->first; k < it->end; k++)
        squared = fmax(squared, plu_squared_between(&middles, g, &c->sites, c->order[k]));
    it->extent = sqrt(squared);
}

/* Cuts the longest axis where both parts come to whole numbers of patches. Neither part is empty. */
static int32_t cut(const covering *c, const site_group *it, double reach) {
    const double *x = c->sites.x + it->axis * c->sites.count;
    double length = it->high - it->low,
           pieces = fmin(fmax(ceil(length * sqrt(it->thick_axes) / (2 * AIMED * reach)), 2), 1e9);
    double at = it->low + length * floor(pieces / 2) / pieces;
    if (at >= it->high) at = it->low;
    int32_t split = it->first;
    for (int32_t k = it->first; k < it->end; k++) {
        int32_t exec = c->order[k];
        c->order[k] = c->order[split];
        c->order[split] = exec;
        split += x[exec] <= at;
    }
    return split;
}

static plu_status find_reach(plu_map *map, covering *c, const double **reach) {
    plu_executor *exec = &map->exec;
    plu_positions *queries = &c->search.queries;
    int d = c->sites.dimension, axes = plu_stored_axes(d);
    PLU_CHECK(PLU_RESERVE_HOST(&c->arena, &c->middle, axes * c->count));
    memset(c->middle, 0, (size_t)(axes * c->count) * sizeof *c->middle);
#pragma omp parallel for schedule(guided) num_threads(plu_threads_for(&exec->handle.context, c->sites.count))
    for (int64_t g = 0; g < c->count; g++) measure(c, g);
    queries->count = c->count;
    queries->dimension = d;
    PLU_CHECK(PLU_RESERVE(&c->arena, &queries->x, axes * c->count));
    PLU_CHECK(PLU_UPLOAD(exec, queries->x, c->middle, axes * c->count));
    PLU_CHECK(plu_grid_search(map->nodes, &c->arena, &c->search));
    return PLU_ON_HOST(exec, reach, c->search.reach, c->count);
}

/* Makes a patch of each group that fits, and two groups of each other one. */
static plu_status settle_level(covering *c, const double *reach) {
    int d = c->sites.dimension;
    int64_t halves = 0;
    PLU_CHECK(PLU_RESERVE_HOST(&c->arena, &c->halves, 2 * c->count));
    PLU_CHECK(plu_arena_reserve(&c->arena, PLU_HOST, &c->balls, (c->patches + c->count) * (d + 1), c->patches * (d + 1),
                                sizeof *c->balls));
    for (int64_t g = 0; g < c->count; g++) {
        const site_group *it = &c->groups[g];
        if (it->extent <= FILLED * reach[g]) {
            double *ball = c->balls + c->patches++ * (d + 1);
            for (int a = 0; a < d; a++) ball[a] = c->middle[a * c->count + g];
            ball[d] = reach[g];
            continue;
        }
        int32_t split = cut(c, it, reach[g]);
        c->halves[halves++] = (site_group){.first = it->first, .end = split};
        c->halves[halves++] = (site_group){.first = split, .end = it->end};
    }
    site_group *spare = c->groups;
    c->groups = c->halves;
    c->halves = spare;
    c->count = halves;
    return PLU_OK;
}

/* Moves the host's centres and radii, which follow each other patch by patch, into the map. */
static plu_status keep_balls(plu_map *map, int64_t count, double *balls) {
    plu_executor *exec = &map->exec;
    plu_patch_set *set = &map->partition.set;
    int d = map->nodes->points.dimension;
    plu_points centers = {count, d, balls, .ld = d + 1};
    plu_positions read;
    plu_bounds bounds;
    double *radii = NULL;
    PLU_CHECK(plu_points_read(exec, "patches' centres", &centers, 0, NULL, &read, &bounds));
    PLU_CHECK(plu_positions_keep(&map->arena, &read, &set->centers));
    for (int64_t p = 0; p < count; p++) balls[p] = balls[p * (d + 1) + d];
    PLU_CHECK(PLU_RESERVE(&map->arena, &radii, count));
    set->radius = radii;
    return PLU_UPLOAD(exec, radii, balls, count);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static plu_status cover(plu_map *map, covering *c, double *typical) {
    plu_executor *exec = &map->exec;
    PLU_CHECK(PLU_ON_HOST(exec, &c->sites.x, map->sites->points.x, c->sites.count * c->sites.dimension));
    PLU_CHECK(PLU_RESERVE_HOST(&c->arena, &c->order, c->sites.count));
    PLU_CHECK(PLU_RESERVE_HOST(&c->arena, &c->groups, 1));
    for (int32_t k = 0; k < c->sites.count; k++) c->order[k] = k;
    c->groups[0] = (site_group){.end = (int32_t)c->sites.count};
    for (c->count = 1; c->count > 0;) {
        const double *reach = NULL;
        int64_t tickets = exec->tickets;
        PLU_CHECK(find_reach(map, c, &reach));
        PLU_CHECK(settle_level(c, reach));
        plu_return_since(exec, tickets);
    }
    PLU_CHECK(keep_balls(map, c->patches, c->balls));
    qsort(c->balls, (size_t)c->patches, sizeof *c->balls, ascending);
    *typical = c->balls[c->patches / 2];
    return PLU_OK;
}

plu_status plu_cover_sites(plu_map *map, int patch_size, double *typical) {
    covering c = {
        .sites = map->sites->points, .arena.exec = &map->exec, .search = {.nearest = patch_size, .want_reach = true}};
    plu_status status = cover(map, &c, typical);
    plu_arena_free(&c.arena);
    return status;
}

/* A lattice from the lower corner of all points until it has passed them. */
plu_status plu_cover_box(plu_map *map, double radius, double spacing) {
    const double most_patches = 1e8;
    int d = map->nodes->points.dimension;
    double lower[PLU_MAX_DIMENSION], steps[PLU_MAX_DIMENSION], count = 1, *balls = NULL;
    for (int a = 0; a < d; a++) {
        lower[a] = fmin(map->nodes->box.lower[a], map->sites->box.lower[a]);
        count *= steps[a] =
            1 + ceil((fmax(map->nodes->box.upper[a], map->sites->box.upper[a]) - lower[a]) / spacing - 1e-9);
    }
    if (count > most_patches)
        return plu_refuse(&map->exec, "patches %g apart would number %.3g; widen them, or leave patch_radius out",
                          spacing, count);
    PLU_CHECK(PLU_BORROW_HOST(&map->exec, &balls, (int64_t)count * (d + 1)));
    for (int64_t p = 0; p < (int64_t)count; p++) {
        for (int64_t a = 0, rest = p; a < d; rest /= (int64_t)steps[a++])
            balls[p * (d + 1) + a] = lower[a] + (double)(rest % (int64_t)steps[a]) * spacing;
        balls[p * (d + 1) + d] = radius;
    }
    return keep_balls(map, (int64_t)count, balls);
}
