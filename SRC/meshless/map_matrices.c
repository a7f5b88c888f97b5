/* map_matrices.c: a map's matrices on their own. A factored map stays as it is. */
#include "base/type.h"
#include "meshless/map.h"

typedef struct {
    plu_grid rows, cols;
    plu_basis_matrix matrix;
} point_sets;

/* Close the sets even if this fails. */
static plu_status open_sets(plu_map *map, const plu_points *rows, const plu_points *cols, point_sets *sets) {
    plu_executor *exec = plu_map_begin(map);
    *sets = (point_sets){.rows.arena.exec = exec, .cols.arena.exec = exec};
    PLU_CHECK(plu_map_read_points(map, (const char *[]){"rows' points", "columns' points"},
                                  (const plu_points *[]){rows, cols}, (plu_grid *[]){&sets->rows, &sets->cols}));
    sets->matrix.rows = sets->rows.points;
    sets->matrix.cols = sets->cols.points;
    PLU_CHECK(plu_map_basis(map, &sets->matrix.basis));
    return sets->matrix.basis.support > 0 ? PLU_OK
                                          : plu_refuse(exec, "the matrix of a compact basis needs the option radius");
}

static plu_status close_sets(point_sets *sets, plu_status status) {
    plu_arena_free(&sets->rows.arena);
    plu_arena_free(&sets->cols.arena);
    return status;
}

static plu_status fill_dense(plu_executor *exec, const plu_basis_matrix *matrix, const plu_dense *a) {
    int64_t m = matrix->rows.count, n = matrix->cols.count;
    double *values = NULL;
    PLU_CHECK(plu_check_field(exec, "the matrix", a, PLU_ANY, PLU_ANY));
    if (a->rows < m || a->cols < n)
        return plu_refuse(exec, "the matrix is %" PRId64 " by %" PRId64 ", and needs room for %" PRId64 " by %" PRId64,
                          a->rows, a->cols, m, n);
    plu_dense corner = {m, n, a->values, a->ld ? a->ld : a->rows, a->type, a->memory};
    plu_dense_basis_job job = {*matrix, NULL, m, {a->values, 1, corner.ld, a->type == PLU_FLOAT}, NULL};
    if (a->memory == exec->space->memory) return plu_run_dense_basis(exec, &job, m * n);
    PLU_CHECK(PLU_BORROW(exec, &values, m * n));
    job.to = plu_by_columns(values, m);
    PLU_CHECK(plu_run_dense_basis(exec, &job, m * n));
    return plu_field_write(exec, job.to, &corner);
}

plu_status plu_map_dense_basis(plu_map *map, const plu_points *rows, const plu_points *cols, const plu_dense *a) {
    point_sets sets;
    if (!map) return PLU_ERR_ARG;
    plu_status status = open_sets(map, rows, cols, &sets);
    return close_sets(&sets, status == PLU_OK ? fill_dense(&map->exec, &sets.matrix, a) : status);
}

static plu_status fill_sparse(plu_map *map, point_sets *sets, plu_type type, plu_memory memory, plu_sparse *a) {
    plu_search *search = &map->view_lists;
    if (!a) return plu_refuse(&map->exec, "the place for the matrix is NULL");
    if (!plu_is_compact(&sets->matrix.basis))
        return plu_refuse(&map->exec, "a global basis has no sparse matrix; call plu_map_dense_basis");
    search->queries = sets->rows.points;
    search->radius = sets->matrix.basis.support;
    PLU_CHECK(plu_grid_search(&sets->cols, &map->views, search));
    PLU_CHECK(plu_arena_reserve(&map->views, PLU_DEVICE, &map->view_values, search->pairs, 0, plu_type_size(type)));
    plu_sparse_basis_job job = {sets->matrix, {map->view_values, 1, 0, type == PLU_FLOAT}};
    job.matrix.start = search->start;
    job.matrix.neighbor = search->neighbor;
    PLU_CHECK(plu_run_sparse_basis(&map->exec, &job, search->rows));
    plu_lists lists = plu_lists_of(search);
    *a = (plu_sparse){.cols = sets->cols.points.count, .type = type};
    return plu_expose_sparse(&map->views, &map->view, &lists, map->view_values, memory, a);
}

plu_status plu_map_sparse_basis(plu_map *map, const plu_points *rows, const plu_points *cols, plu_memory memory,
                                plu_sparse *a) {
    point_sets sets;
    if (!map) return PLU_ERR_ARG;
    plu_status status = open_sets(map, rows, cols, &sets);
    return close_sets(&sets, status == PLU_OK ? fill_sparse(map, &sets, rows->type, memory, a) : status);
}

plu_status plu_map_polynomial(plu_map *map, const plu_points *points, const plu_dense *q) {
    if (!map) return PLU_ERR_ARG;
    plu_executor *exec = plu_map_begin(map);
    const double one = 1;
    double *values = NULL;
    plu_positions live;
    plu_bounds bounds;
    PLU_CHECK(plu_check_points(exec, "points", points));
    PLU_CHECK(plu_executor_settle(exec, &map->settings.placement, points->count, points->memory));
    PLU_CHECK(plu_points_read(exec, "points", points, plu_dead_axes(map), NULL, &live, &bounds));
    PLU_CHECK(plu_check_field(exec, "the polynomial matrix", q, live.count, live.dimension + 1));
    PLU_CHECK(PLU_BORROW(exec, &values, q->rows * q->cols + 1));
    double *spare = values + q->rows * q->cols;
    PLU_CHECK(PLU_UPLOAD(exec, spare, &one, 1));
    PLU_CHECK(plu_run_copy_reals(
        exec, &(plu_copy_reals_job){.from = {spare, 0, 0, false}, .to = plu_by_columns(values, q->rows), .cols = 1},
        q->rows));
    PLU_CHECK(PLU_COPY(exec, values + q->rows, live.x, live.count * live.dimension));
    return plu_field_write(exec, plu_by_columns(values, q->rows), q);
}
