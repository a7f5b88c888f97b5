/* cloud.c: the cloud's handle: its settings, points and searches. */
#include "meshless/cloud.h"

static const plu_option options[] = {
    PLU_PLACEMENT_OPTIONS(offsetof(plu_cloud_settings, placement), PLU_EXECUTOR_DEVICE_HELP),
    {"cells", PLU_OPTION_WORD, offsetof(plu_cloud_settings, storage), "auto|dense|sparse", 0, 0, "auto",
     "whether empty cells take memory; auto is sparse when cells far outnumber points"},
    {"lists", PLU_OPTION_WORD, offsetof(plu_cloud_settings, half), "full|half", 0, 0, "full",
     "half lists each pair of the cloud's points within a radius once, under its lower number"},
    {0}};

plu_status plu_cloud_create_with(const plu_heap *heap, plu_cloud **cloud) {
    if (!cloud) return PLU_ERR_ARG;
    plu_cloud *made = *cloud = plu_executor_new(heap, sizeof *made);
    if (!made) return PLU_ERR_NOMEM;
    plu_options_reset(options, &made->settings);
    made->settings.placement = made->exec.handle.environment;
    made->holders = 1;
    made->grid.arena.exec = &made->exec;
    return PLU_OK;
}

plu_status plu_cloud_create(plu_cloud **cloud) { return plu_cloud_create_with(NULL, cloud); }

void plu_cloud_destroy(plu_cloud *cloud) {
    if (!cloud || --cloud->holders > 0) return;
    plu_support_release(cloud->support);
    plu_arena_free(&cloud->grid.arena);
    plu_executor_delete(&cloud->exec);
}

const char *plu_cloud_message(const plu_cloud *cloud) {
    return cloud ? cloud->exec.handle.context.message : "there is no cloud";
}

const char *plu_cloud_option_at(int index, const char **default_value, const char **help) {
    return plu_options_at(options, index, default_value, help);
}

plu_status plu_cloud_set(plu_cloud *cloud, const char *option, const char *value) {
    if (!cloud) return PLU_ERR_ARG;
    PLU_CHECK(plu_options_set(&plu_cloud_begin(cloud)->handle.context, options, &cloud->settings, option, value));
    cloud->grid.storage = (plu_cell_storage)cloud->settings.storage;
    return PLU_OK;
}

plu_status plu_cloud_set_stream(plu_cloud *cloud, void *stream) {
    return cloud ? plu_handle_set_stream(&plu_cloud_begin(cloud)->handle, stream) : PLU_ERR_ARG;
}

plu_status plu_cloud_get(plu_cloud *cloud, const char *key, double *value) {
    if (!cloud) return PLU_ERR_ARG;
    const plu_grid *grid = &cloud->grid;
    plu_search last =
        cloud->support && cloud->support->version == cloud->version ? cloud->support->search : (plu_search){0};
    const plu_figure figures[] = {{"points", (double)grid->points.count},
                                  {"dimension", grid->points.dimension},
                                  {"on_gpu", plu_on_gpu(&cloud->exec)},
                                  {"device_bytes", (double)cloud->exec.space->bytes},
                                  {"stamp", (double)grid->cells.stamp},
                                  {"cells", grid->sorted ? (double)plu_cell_count(&grid->cells) : 0},
                                  {"sparse_cells", grid->sorted && grid->cells.shift > 0},
                                  {"pairs", (double)last.pairs},
                                  {"most_neighbors", (double)last.longest},
                                  {NULL, 0}};
    return plu_find_figure(&cloud->exec.handle, figures, key, value);
}

static plu_status check_box(plu_executor *exec, const plu_box *box) {
    enum { MOST_DIVISIONS = 1 << 20, MOST_PADDING = 1 << 16 };
    for (int a = 0; a < PLU_MAX_DIMENSION; a++) {
        if (!(box->lower[a] <= box->upper[a] && fmax(-box->lower[a], box->upper[a]) <= PLU_LARGEST_COORDINATE))
            return plu_refuse(exec, "axis %d of the box cannot run from %g to %g", a, box->lower[a], box->upper[a]);
        if (box->periodic[a] && box->lower[a] == box->upper[a])
            return plu_refuse(exec, "axis %d of the box is periodic, and has no length", a);
        if (a < 3 && (box->divisions[a] < 0 || box->divisions[a] > MOST_DIVISIONS))
            return plu_refuse(exec, "axis %d of the box has %" PRId64 " divisions; from 0 to %d can be used", a,
                              box->divisions[a], MOST_DIVISIONS);
    }
    if (box->padding < 0 || box->padding > MOST_PADDING)
        return plu_refuse(exec, "the box has a padding of %d; from 0 to %d can be used", box->padding, MOST_PADDING);
    return PLU_OK;
}

plu_status plu_cloud_set_box(plu_cloud *cloud, const plu_box *box) {
    if (!cloud) return PLU_ERR_ARG;
    if (box) PLU_CHECK(check_box(plu_cloud_begin(cloud), box));
    cloud->box = box ? *box : (plu_box){.padding = 0};
    return PLU_OK;
}

static void note_change(plu_cloud *cloud) {
    cloud->version++;
    cloud->grid.cells.stamp++;
    cloud->grid.sorted = false;
    cloud->slot_width = 0;
}

static plu_status take_points(plu_cloud *cloud, const plu_points *points, const plu_box *box) {
    PLU_CHECK(plu_check_points(&cloud->exec, "points", points));
    PLU_CHECK(plu_executor_settle(&cloud->exec, &cloud->settings.placement, points->count, points->memory));
    PLU_CHECK(plu_grid_set(&cloud->grid, "points", points, 0, box));
    cloud->type = points->type;
    if (points->count != cloud->mesh.rows) cloud->mesh.rows = 0;
    note_change(cloud);
    return PLU_OK;
}

plu_status plu_cloud_set_points(plu_cloud *cloud, const plu_points *points) {
    if (!cloud) return PLU_ERR_ARG;
    plu_cloud_begin(cloud);
    return take_points(cloud, points, &cloud->box);
}

plu_status plu_cloud_set_range(plu_cloud *cloud, int64_t first, int64_t end) {
    if (!cloud) return PLU_ERR_ARG;
    plu_executor *exec = plu_cloud_begin(cloud);
    if (!cloud->version) return plu_refuse(exec, "the cloud has no points yet");
    if (first < 0 || first > end || end > cloud->grid.points.count)
        return plu_refuse(exec, "%" PRId64 " to %" PRId64 " is no range of %" PRId64 " points", first, end,
                          cloud->grid.points.count);
    cloud->grid.first = first;
    cloud->grid.end = end;
    note_change(cloud);
    return PLU_OK;
}

plu_status plu_cloud_copy(const plu_cloud *from, plu_cloud *to) {
    if (!to) return PLU_ERR_ARG;
    plu_executor *exec = plu_cloud_begin(to);
    if (!from) return plu_refuse(exec, "the cloud to copy is NULL");
    if (from == to) return PLU_OK;
    const plu_grid *grid = &from->grid;
    int device = exec->settled ? to->settings.placement.device : from->settings.placement.device;
    to->settings = from->settings;
    to->settings.placement.device = device;
    to->box = from->box;
    to->grid.storage = grid->storage;
    to->mesh.rows = 0;
    if (!from->version)
        return to->version ? take_points(to, &(plu_points){.dimension = to->grid.points.dimension}, NULL) : PLU_OK;

    /* By way of the host, since the two may be on different devices or streams. */
    plu_space space = *from->exec.space;
    double *x = NULL;
    int64_t n = grid->points.count, d = grid->points.dimension;
    space.context = &exec->handle.context;
    PLU_CHECK(plu_executor_settle(exec, &to->settings.placement, 0, space.memory));
    PLU_CHECK(PLU_BORROW_HOST(exec, &x, n * d));
    PLU_CHECK(plu_space_copy(&space, x, PLU_HOST, grid->points.x, space.memory, (size_t)(n * d) * sizeof *x));
    PLU_CHECK(take_points(to, &(plu_points){n, (int)d, x, PLU_BY_AXIS, .ghosts = n - grid->owned}, NULL));
    to->type = from->type;
    to->grid.box = grid->box;
    to->grid.first = grid->first;
    to->grid.end = grid->end;
    return PLU_OK;
}

plu_status plu_support_create(plu_cloud *cloud, plu_support **support) {
    PLU_CHECK(PLU_NEW(&cloud->exec.handle.context, support, 1));
    **support = (plu_support){.arena = {.exec = &cloud->exec}, .holders = 1};
    return PLU_OK;
}

void plu_support_release(plu_support *support) {
    if (!support || --support->holders > 0) return;
    plu_arena_free(&support->arena);
    plu_free(&support->arena.exec->handle.context, support);
}

plu_status plu_support_refresh(plu_cloud *cloud, plu_support *support) {
    if (support->version == cloud->version || support->origin == PLU_UNLISTED) return PLU_OK;
    if (support->origin == PLU_GIVEN) {
        if (support->search.rows != cloud->grid.owned || support->points != cloud->grid.points.count)
            return plu_refuse(&cloud->exec, "the number of points has changed since the lists were given");
        support->version = cloud->version;
        return PLU_OK;
    }
    plu_wrap_job wrap = plu_grid_periods(&cloud->grid);
    plu_bounds bounds;
    wrap.points = support->search.queries;
    if (wrap.points.x) PLU_CHECK(plu_wrap_and_bound(&cloud->exec, "queries", &wrap, &bounds));
    PLU_CHECK(plu_grid_search(&cloud->grid, &support->arena, &support->search));
    support->version = cloud->version;
    return PLU_OK;
}

/* Makes the cloud's support one that no operator holds, and that has queries only if they are wanted. */
static plu_status own_support(plu_cloud *cloud, bool queries) {
    plu_support *fresh = NULL;
    if (cloud->support && cloud->support->holders == 1 && (queries || !cloud->support->search.queries.x)) return PLU_OK;
    PLU_CHECK(plu_support_create(cloud, &fresh));
    plu_support_release(cloud->support);
    cloud->support = fresh;
    return PLU_OK;
}

static plu_status find(plu_cloud *cloud, double radius, int nearest, const plu_points *queries) {
    plu_executor *exec = &cloud->exec;
    const plu_search *last = cloud->support ? &cloud->support->search : NULL;
    bool half = cloud->settings.half && !queries && !nearest;
    if (!cloud->version) return plu_refuse(exec, "the cloud has no points yet");
    if (last && !queries && !last->queries.x && last->radius == radius && last->nearest == nearest &&
        last->half == half)
        return plu_support_refresh(cloud, cloud->support);

    plu_positions read = {0};
    if (queries) {
        plu_bounds bounds;
        PLU_CHECK(plu_check_points(exec, "queries", queries));
        PLU_CHECK(plu_points_read(exec, "queries", queries, 0, NULL, &read, &bounds));
    }
    PLU_CHECK(own_support(cloud, queries != NULL));
    plu_search *search = &cloud->support->search;
    cloud->support->origin = PLU_FOUND;
    cloud->support->version = 0;
    search->radius = radius;
    search->nearest = nearest;
    search->half = half;
    plu_status status = PLU_OK;
    if (queries) PLU_TRY(plu_positions_keep(&cloud->support->arena, &read, &search->queries));
    PLU_TRY(plu_support_refresh(cloud, cloud->support));
    return PLU_OK;
done:
    plu_support_release(cloud->support);
    cloud->support = NULL;
    return status;
}

plu_status plu_cloud_find_within(plu_cloud *cloud, double radius, const plu_points *queries) {
    if (!cloud) return PLU_ERR_ARG;
    plu_executor *exec = plu_cloud_begin(cloud);
    if (!(radius >= 1e-150 && radius <= 1e150))
        return plu_refuse(exec, "the radius is %g, and must be from 1e-150 to 1e150", radius);
    return find(cloud, radius, 0, queries);
}

plu_status plu_cloud_find_nearest(plu_cloud *cloud, int count, const plu_points *queries) {
    if (!cloud) return PLU_ERR_ARG;
    plu_executor *exec = plu_cloud_begin(cloud);
    if (count < 1) return plu_refuse(exec, "the number of nearest points is %d, and must be positive", count);
    return find(cloud, 0, count, queries);
}

plu_status plu_expose_lists(plu_arena *arena, void *mirrors[2], const plu_search *search, plu_memory memory,
                            plu_lists *lists) {
    *lists = plu_lists_of(search);
    PLU_CHECK(plu_expose(arena->exec, arena, &mirrors[0], memory, &lists->start, search->start, search->rows + 1,
                         sizeof(int64_t)));
    return plu_expose(arena->exec, arena, &mirrors[1], memory, &lists->neighbor, search->neighbor, search->pairs,
                      sizeof(int32_t));
}

plu_status plu_cloud_lists(plu_cloud *cloud, plu_memory memory, plu_lists *lists) {
    if (!cloud) return PLU_ERR_ARG;
    plu_executor *exec = plu_cloud_begin(cloud);
    if (!lists) return plu_refuse(exec, "the place for the lists is NULL");
    if (!cloud->support)
        return plu_refuse(exec, "there has been no search; call plu_cloud_find_within or plu_cloud_find_nearest");
    PLU_CHECK(plu_support_refresh(cloud, cloud->support));
    return plu_expose_lists(&cloud->grid.arena, cloud->list_mirrors, &cloud->support->search, memory, lists);
}
