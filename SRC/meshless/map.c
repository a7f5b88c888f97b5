/* map.c: the map's handle: its options, the choice of a method, and the checks of its points. */
#include "meshless/map.h"

#define FIELD(name) offsetof(plu_map_settings, name)
#define BASES                                                                                                          \
    "thin_plate|multiquadric|inverse_multiquadric|volume_spline|gaussian|compact_thin_plate|compact_c0|compact_c2|"    \
    "compact_c4|compact_c6|compact_c8"

static const plu_option options[] = {
    PLU_PLACEMENT_OPTIONS(offsetof(plu_map_settings, placement), PLU_EXECUTOR_DEVICE_HELP),
    {"basis", PLU_OPTION_WORD, FIELD(basis), "auto|" BASES, 0, 0, "auto", "the radial function; auto is compact_c2"},
    {"radius", PLU_OPTION_REAL, FIELD(radius), "auto", 1e-150, 1e150, "auto",
     "the support of a compact basis; auto is 16 times the radius of each patch"},
    {"shape", PLU_OPTION_REAL, FIELD(shape), "none", 0, 1e150, "none", "c of a multiquadric, or s of a Gaussian"},
    {"polynomial", PLU_OPTION_WORD, FIELD(polynomial), "separate|off|on", 0, 0, "separate",
     "a linear function is fitted first, left out, or solved for with the rest"},
    {"constraint", PLU_OPTION_WORD, FIELD(conservative), "consistent|conservative", 0, 0, "consistent",
     "whether values or sums are kept"},
    {"bounded", PLU_OPTION_WORD, FIELD(bounded), "off|on", 0, 0, "off",
     "on keeps values within the range of the nearest sources or, in a conservative map, keeps their sign"},
    {"dead_axes", PLU_OPTION_INTEGER, FIELD(dead_axes), "none|x|y|xy|z|xz|yz", 0, 255, "none",
     "the axes to ignore, by name or as bits"},
    {"method", PLU_OPTION_WORD, FIELD(method), "auto|global|partition", 0, 0, "auto",
     "one system for all points, or a partition of unity"},
    {"patch_size", PLU_OPTION_INTEGER, FIELD(patch_size), "auto", 2, PLU_MOST_PATCH, "auto",
     "the points in each patch; auto is 50, 16 in one dimension, and up to 400 where the points come in slices"},
    {"patch_radius", PLU_OPTION_REAL, FIELD(patch_radius), "auto", 1e-150, 1e150, "auto",
     "one radius for all patches, which then lie on a lattice; auto fits them to the points"},
    {"patch_spacing", PLU_OPTION_REAL, FIELD(patch_spacing), "auto", 1e-150, 1e150, "auto",
     "the spacing of that lattice; auto is 1.7 radii over the root of the dimension"},
    {0}};

static const double GAUSSIAN_REACH = 4.552281388155439; /* sqrt(ln 1e9) */
static const double RELATIVE_SUPPORT = 16;
enum { FEWEST_FOR_PATCHES = 100, MOST_FOR_GLOBAL = 2000, MOST_SPARSE_ROW = 200 };

plu_status plu_map_create_with(const plu_heap *heap, plu_map **map) {
    if (!map) return PLU_ERR_ARG;
    plu_map *made = *map = plu_executor_new(heap, sizeof *made);
    if (!made) return PLU_ERR_NOMEM;
    plu_options_reset(options, &made->settings);
    made->settings.placement = made->exec.handle.environment;
    made->arena.exec = &made->exec;
    made->views.exec = &made->exec;
    made->sources.arena.exec = &made->exec;
    made->targets.arena.exec = &made->exec;
    return PLU_OK;
}

plu_status plu_map_create(plu_map **map) { return plu_map_create_with(NULL, map); }

static void forget_factors(plu_map *map) {
    plu_destroy(map->global.solver);
    plu_arena_free(&map->arena);
    map->global = (plu_global_map){0};
    map->partition = (plu_partition){0};
    map->bounds = (plu_map_bounds){0};
    map->factored = false;
}

void plu_map_destroy(plu_map *map) {
    if (!map) return;
    forget_factors(map);
    plu_arena_free(&map->views);
    plu_arena_free(&map->sources.arena);
    plu_arena_free(&map->targets.arena);
    plu_executor_delete(&map->exec);
}

const char *plu_map_message(const plu_map *map) { return map ? map->exec.handle.context.message : "there is no map"; }

const char *plu_map_option_at(int index, const char **default_value, const char **help) {
    return plu_options_at(options, index, default_value, help);
}

plu_status plu_map_set(plu_map *map, const char *option, const char *value) {
    return map ? plu_options_set(&plu_map_begin(map)->handle.context, options, &map->settings, option, value)
               : PLU_ERR_ARG;
}

plu_status plu_map_set_stream(plu_map *map, void *stream) {
    if (!map) return PLU_ERR_ARG;
    plu_solver *solver = map->global.solver;
    PLU_CHECK(plu_handle_set_stream(&plu_map_begin(map)->handle, stream));
    return solver ? plu_relay(&map->exec, solver, plu_set_stream(solver, stream)) : PLU_OK;
}

plu_status plu_map_get(plu_map *map, const char *key, double *value) {
    if (!map) return PLU_ERR_ARG;
    const plu_figure figures[] = {
        {"on_gpu", plu_on_gpu(&map->exec)},
        {"patches", (double)map->partition.set.centers.count},
        {"nnz", (double)(map->global.nnz + map->partition.weights + map->bounds.nearest.pairs)},
        {NULL, 0}};
    return plu_find_figure(&map->exec.handle, figures, key, value);
}

plu_status plu_map_get_text(plu_map *map, const char *key, const char **text) {
    if (!map) return PLU_ERR_ARG;
    if (!key || !text) return plu_refuse(&map->exec, "the %s is NULL", key ? "place for the result" : "key");
    if (!map->factored) return plu_refuse(&map->exec, "the map is not factored; call plu_map_factor");
    if (strcmp(key, "basis") == 0)
        *text = map->method == PLU_MAP_ENTROPY ? "none" : plu_basis_names[map->basis.kind];
    else if (strcmp(key, "method") == 0)
        *text = (const char *[]){"auto", "global", "partition", "entropy"}[map->method];
    else
        return plu_refuse(&map->exec, "there is no text \"%.60s\"; the texts are basis, method", key);
    return PLU_OK;
}

static plu_status shape_gaussian(plu_executor *exec, double radius, plu_basis *basis) {
    if (basis->shape == 0 || (basis->shape < 0 && radius < 0))
        return plu_refuse(exec, "the basis gaussian needs a positive shape, a radius or both");
    if (basis->shape < 0) {
        basis->shape = GAUSSIAN_REACH / radius;
        return PLU_OK;
    }
    double reach = GAUSSIAN_REACH / basis->shape;
    if (radius > 0 && radius <= reach)
        basis->shift = exp(-plu_square(basis->shape * radius));
    else
        basis->support = fmin(reach, 1e150);
    return PLU_OK;
}

plu_status plu_map_basis(plu_map *map, plu_basis *basis) {
    const plu_map_settings *settings = &map->settings;
    plu_basis_kind kind = settings->basis ? (plu_basis_kind)(settings->basis - 1) : PLU_COMPACT_C2;
    bool shaped = kind == PLU_MULTIQUADRIC || kind == PLU_INVERSE_MULTIQUADRIC;
    *basis = (plu_basis){kind, kind < PLU_GAUSSIAN ? INFINITY : fmax(settings->radius, 0), settings->shape, 0};
    if (kind == PLU_GAUSSIAN) return shape_gaussian(&map->exec, settings->radius, basis);
    if (kind < PLU_GAUSSIAN && settings->radius > 0)
        return plu_refuse(&map->exec, "the basis %s is global, and takes no radius", plu_basis_names[kind]);
    if (!shaped && settings->shape >= 0)
        return plu_refuse(&map->exec, "the basis %s takes no shape", plu_basis_names[kind]);
    if (shaped && (settings->shape < 0 || (settings->shape == 0 && kind == PLU_INVERSE_MULTIQUADRIC)))
        return plu_refuse(&map->exec,
                          "the basis %s needs a positive shape, about the distance between neighbouring points",
                          plu_basis_names[kind]);
    return PLU_OK;
}

unsigned plu_dead_axes(const plu_map *map) {
    int axes = map->settings.dead_axes;
    return (unsigned)(axes < 0 ? -1 - axes : axes);
}

plu_status plu_map_read_points(plu_map *map, const char *const names[2], const plu_points *const points[2],
                               plu_grid *const grids[2]) {
    plu_executor *exec = &map->exec;
    for (int k = 0; k < 2; k++) {
        PLU_CHECK(plu_check_points(exec, names[k], points[k]));
        if (points[k]->ghosts) return plu_refuse(exec, "the %s of a map can have no ghosts", names[k]);
    }
    if (points[0]->dimension != points[1]->dimension)
        return plu_refuse(exec, "the %s have dimension %d, and the %s %d", names[0], points[0]->dimension, names[1],
                          points[1]->dimension);
    PLU_CHECK(plu_executor_settle(exec, &map->settings.placement, PLU_MAX(points[0]->count, points[1]->count),
                                  PLU_MAX(points[0]->memory, points[1]->memory)));
    for (int k = 0; k < 2; k++) PLU_CHECK(plu_grid_set(grids[k], names[k], points[k], plu_dead_axes(map), NULL));
    return PLU_OK;
}

/* Finds the two closest nodes, and refuses them if they are equal. */
static plu_status check_distinct(plu_map *map, plu_arena *work) {
    plu_node_pair *pair = &map->closest;
    plu_executor *exec = &map->exec;
    plu_search search = {.nearest = 1, .want_reach = true, .close_only = true};
    const double *reach = NULL;
    char place[PLU_PLACE_MAX];
    *pair = (plu_node_pair){0, 0, INFINITY};
    if (map->nodes->points.count < 2) return PLU_OK;
    PLU_CHECK(plu_grid_search(map->nodes, work, &search));
    PLU_CHECK(PLU_ON_HOST(exec, &reach, search.reach, search.rows));
    for (int32_t p = 0; p < search.rows; p++)
        if (reach[p] < pair->distance) {
            pair->first = p;
            pair->distance = reach[p];
        }
    if (pair->distance < INFINITY) PLU_CHECK(PLU_DOWNLOAD(exec, &pair->second, search.neighbor + pair->first, 1));
    if (pair->distance > 0) return PLU_OK;
    PLU_CHECK(plu_describe_place(exec, &map->nodes->points, pair->first, place));
    return plu_refuse(exec, "%s points %d and %d are both at %s%s; remove one of them", plu_node_name(map), pair->first,
                      pair->second, place, plu_dead_axes(map) ? " on the live axes" : "");
}

/* A basis that the caller chose is solved for globally while that is cheap: for few nodes, or a narrow support. */
static plu_status choose_method(plu_map *map, plu_arena *work) {
    const plu_map_settings *settings = &map->settings;
    int64_t n = map->nodes->points.count;
    bool patches_given = settings->patch_size > 0 || settings->patch_radius > 0;
    if (settings->patch_spacing > 0 && settings->patch_radius < 0)
        return plu_refuse(&map->exec, "patch_spacing needs patch_radius");
    map->method = settings->method ? (plu_map_method)settings->method : PLU_MAP_PARTITION;
    if (settings->patch_radius < 0 && n < (settings->patch_size > 0 ? settings->patch_size + 1 : FEWEST_FOR_PATCHES))
        map->method = PLU_MAP_GLOBAL;
    if (settings->method || patches_given || map->basis.support == 0) return PLU_OK;
    if (n <= MOST_FOR_GLOBAL) map->method = PLU_MAP_GLOBAL;
    if (n <= MOST_FOR_GLOBAL || !plu_is_compact(&map->basis)) return PLU_OK;

    enum { PROBES = 256 };
    plu_search probes = {.queries = {PROBES, map->nodes->points.dimension, NULL}, .radius = map->basis.support};
    int axes = plu_stored_axes(probes.queries.dimension);
    PLU_CHECK(PLU_RESERVE(work, &probes.queries.x, axes * PROBES));
    plu_copy_reals_job sample = {
        {map->nodes->points.x, n / PROBES, n, false}, plu_by_columns(probes.queries.x, PROBES), axes, NULL, NULL};
    PLU_CHECK(plu_run_copy_reals(&map->exec, &sample, PROBES));
    PLU_CHECK(plu_grid_count(map->nodes, work, &probes));
    if (probes.pairs <= PROBES * MOST_SPARSE_ROW) map->method = PLU_MAP_GLOBAL;
    return PLU_OK;
}

static plu_status factor_nodes(plu_map *map, plu_arena *work) {
    PLU_CHECK(check_distinct(map, work));
    if (map->method == PLU_MAP_ENTROPY) return plu_bounds_factor(map);
    PLU_CHECK(choose_method(map, work));
    map->relative_support = map->basis.support == 0 ? RELATIVE_SUPPORT : 0;
    if (map->relative_support > 0) map->basis.support = RELATIVE_SUPPORT * plu_half_diagonal(&map->nodes->box);
    plu_status status =
        map->method == PLU_MAP_GLOBAL ? plu_map_explain(map, plu_global_factor(map), NULL) : plu_partition_factor(map);
    if (map->bounded && status <= PLU_NEAR_SINGULAR) PLU_CHECK(plu_bounds_factor(map));
    return status;
}

plu_status plu_map_factor(plu_map *map, const plu_points *sources, const plu_points *targets) {
    if (!map) return PLU_ERR_ARG;
    plu_executor *exec = plu_map_begin(map);
    plu_arena work = {.exec = exec};
    forget_factors(map);
    map->conservative = map->settings.conservative;
    map->polynomial = (plu_polynomial_use)map->settings.polynomial;
    map->nodes = map->conservative ? &map->targets : &map->sources;
    map->sites = map->conservative ? &map->sources : &map->targets;
    map->bounded = map->settings.bounded;
    map->method = map->bounded && map->conservative ? PLU_MAP_ENTROPY : PLU_MAP_GLOBAL;
    PLU_CHECK(plu_map_basis(map, &map->basis));
    PLU_CHECK(plu_map_read_points(map, (const char *[]){"sources", "targets"}, (const plu_points *[]){sources, targets},
                                  (plu_grid *[]){&map->sources, &map->targets}));
    if (sources->count == 0) return plu_refuse(exec, "there are no source points to map from");
    plu_status status = targets->count > 0 ? factor_nodes(map, &work) : PLU_OK;
    plu_arena_free(&work);
    plu_arena_free(&exec->loans);
    if (status > PLU_NEAR_SINGULAR) forget_factors(map);
    map->factored = status <= PLU_NEAR_SINGULAR;
    return status;
}

plu_status plu_map_apply(plu_map *map, const plu_dense *in, const plu_dense *out) {
    if (!map) return PLU_ERR_ARG;
    plu_executor *exec = plu_map_begin(map);
    double *from = NULL, *to = NULL;
    if (!map->factored) return plu_refuse(exec, "the map is not factored; call plu_map_factor");
    PLU_CHECK(plu_check_field(exec, "the input field", in, map->sources.points.count, PLU_ANY));
    PLU_CHECK(plu_check_field(exec, "the output field", out, map->targets.points.count, in->cols));
    if (out->rows == 0 || out->cols == 0) return PLU_OK;
    PLU_CHECK(PLU_BORROW(exec, &from, in->rows * in->cols));
    PLU_CHECK(PLU_BORROW(exec, &to, out->rows * out->cols));
    PLU_CHECK(plu_field_read(exec, "the input field", in, from, in->rows));
    plu_status status = PLU_OK;
    if (map->method == PLU_MAP_GLOBAL) status = plu_global_apply(map, in->cols, from, to);
    if (map->method == PLU_MAP_PARTITION) status = plu_partition_apply(map, in->cols, from, to);
    if (status <= PLU_INACCURATE && map->bounded) PLU_CHECK(plu_bounds_apply(map, in->cols, from, to));
    if (status <= PLU_INACCURATE) PLU_CHECK(plu_field_write(exec, plu_by_columns(to, out->rows), out));
    return plu_map_explain(map, status, NULL);
}
