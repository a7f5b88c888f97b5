/* grid.c: takes in a grid's points, and sorts them into cells. */
#include "meshless/grid.h"

enum { DENSE_CELLS_PER_POINT = 8, DENSE_ANYWAY = 4096 };

static int64_t padding_of(const plu_box *box, int a) {
    return a < 3 && box->divisions[a] && !box->periodic[a] ? box->padding : 0;
}

static plu_wrap_job limits_of(const plu_box *box, bool periodic_only) {
    plu_wrap_job job = {0};
    for (int a = 0; a < PLU_MAX_DIMENSION; a++) {
        double length = box->upper[a] - box->lower[a];
        double margin = padding_of(box, a) ? length / (double)box->divisions[a] * box->padding : 0;
        if (length == 0 || (periodic_only && !box->periodic[a])) margin = INFINITY;
        job.lower[a] = box->lower[a] - margin;
        job.upper[a] = box->upper[a] + margin;
        job.period[a] = box->periodic[a] ? length : 0;
    }
    return job;
}

plu_wrap_job plu_grid_periods(const plu_grid *grid) { return limits_of(&grid->box, true); }

plu_status plu_grid_set(plu_grid *grid, const char *name, const plu_points *points, unsigned dead, const plu_box *box) {
    plu_box fitted = box ? *box : (plu_box){.padding = 0};
    plu_wrap_job limits = limits_of(&fitted, false);
    plu_positions read;
    plu_bounds bounds;
    int64_t tickets = grid->arena.exec->tickets;
    PLU_CHECK(plu_points_read(grid->arena.exec, name, points, dead, &limits, &read, &bounds));
    PLU_CHECK(plu_positions_keep(&grid->arena, &read, &grid->points));
    plu_return_since(grid->arena.exec, tickets);
    for (int a = 0; a < PLU_MAX_DIMENSION; a++) {
        if (a >= read.dimension) fitted.periodic[a] = 0;
        if (a >= read.dimension || fitted.lower[a] == fitted.upper[a]) {
            fitted.lower[a] = bounds.low[a];
            fitted.upper[a] = bounds.high[a];
        }
    }
    grid->box = fitted;
    grid->owned = points->count - points->ghosts;
    grid->first = 0;
    grid->end = points->count;
    grid->sorted = false;
    return PLU_OK;
}

/* Cell numbers must fit in 62 bits, so cells may come out wider than was asked. */
static void lay_out_cells(const plu_grid *grid, double width, int slices, plu_cells *cells) {
    const plu_box *box = &grid->box;
    int axes = 0;
    for (int a = 0; a < 3; a++) axes += box->upper[a] > box->lower[a];
    for (int a = 0; a < 3; a++) {
        double length = box->upper[a] - box->lower[a], most = axes == 3 ? 0x1p20 : 0x1p30;
        double divisions =
            box->divisions[a] ? (double)box->divisions[a] : floor(length / width) * (a == 0 ? slices : 1);
        bool flat = !(length > 1e-280);
        divisions = flat ? 1 : fmin(fmax(divisions, 1), most);
        cells->lower[a] = box->lower[a];
        cells->width[a] = flat ? width : length / divisions;
        cells->padding[a] = flat ? 0 : padding_of(box, a);
        cells->divisions[a] = (int64_t)divisions + 2 * cells->padding[a];
    }
    for (int a = 0; a < PLU_MAX_DIMENSION; a++) cells->period[a] = box->periodic[a] ? box->upper[a] - box->lower[a] : 0;
    cells->dimension = grid->points.dimension;
    cells->count = grid->end - grid->first;
    cells->owned_count = PLU_MAX(PLU_MIN(grid->end, grid->owned) - grid->first, 0);
}

static int directory_shift(const plu_grid *grid, const plu_cells *cells) {
    int64_t count = plu_cell_count(cells);
    bool few = count <= DENSE_CELLS_PER_POINT * cells->count + DENSE_ANYWAY;
    if (grid->storage == PLU_STORAGE_DENSE || (grid->storage == PLU_STORAGE_AUTO && few)) return 0;
    int shift = 1;
    while (count >> shift > cells->count) shift++;
    return shift;
}

static plu_status reserve_cells(plu_grid *grid) {
    plu_cells *cells = &grid->cells;
    PLU_CHECK(PLU_RESERVE(&grid->arena, &cells->directory, plu_directory_size(cells)));
    PLU_CHECK(PLU_RESERVE(&grid->arena, &cells->cell, cells->count));
    PLU_CHECK(PLU_RESERVE(&grid->arena, &cells->point, cells->count));
    PLU_CHECK(PLU_RESERVE(&grid->arena, &cells->slot, grid->points.count));
    PLU_CHECK(PLU_RESERVE(&grid->arena, &cells->owned, cells->owned_count));
    return PLU_RESERVE(&grid->arena, &cells->coordinates, plu_stored_axes(cells->dimension) * cells->count);
}

static plu_status sort_points(plu_executor *exec, const plu_grid *grid) {
    const plu_cells *cells = &grid->cells;
    plu_cell_keys_job keys = {*cells, grid->points, grid->first, (int64_t *)cells->cell, (int32_t *)cells->point};
    PLU_CHECK(plu_run_cell_keys(exec, &keys, cells->count));
    PLU_CHECK(plu_sort_by_key(exec, cells->count, plu_cell_count(cells), keys.key, keys.point));
    plu_directory_job directory = {cells->cell, (int32_t)cells->count, cells->shift, (int32_t *)cells->directory};
    PLU_CHECK(plu_run_directory(exec, &directory, plu_directory_size(cells)));
    plu_copy_reals_job gather = {plu_by_columns(grid->points.x, grid->points.count),
                                 plu_by_columns((double *)cells->coordinates, cells->count),
                                 plu_stored_axes(cells->dimension), cells->point, NULL};
    return plu_run_copy_reals(exec, &gather, cells->count);
}

static plu_status number_slots(plu_executor *exec, const plu_grid *grid) {
    const plu_cells *cells = &grid->cells;
    plu_cell_slots_job job = {.point = cells->point, .slot = (int32_t *)cells->slot, .owned_end = grid->owned};
    if (cells->count < grid->points.count)
        PLU_CHECK(plu_run_fill(exec, &(plu_fill_job){job.slot, -1}, grid->points.count));
    PLU_CHECK(PLU_BORROW(exec, &job.rank, cells->count + 1));
    PLU_CHECK(plu_run_cell_slots(exec, &job, cells->count));
    PLU_CHECK(plu_lengths_to_starts(exec, job.rank, cells->count, NULL, NULL));
    job.owned = (int32_t *)cells->owned;
    return plu_run_cell_slots(exec, &job, cells->count);
}

plu_status plu_grid_sort(plu_grid *grid, double width, int slices) {
    plu_executor *exec = grid->arena.exec;
    plu_cells wanted = grid->cells;
    int64_t tickets = exec->tickets;
    lay_out_cells(grid, width, slices, &wanted);
    wanted.shift = directory_shift(grid, &wanted);
    bool same = grid->sorted && wanted.shift == grid->cells.shift &&
                memcmp(wanted.divisions, grid->cells.divisions, sizeof wanted.divisions) == 0;
    grid->cells = wanted;
    if (same) return PLU_OK;
    grid->sorted = false;
    grid->nearest = 0;
    grid->cells.stamp++;
    PLU_CHECK(reserve_cells(grid));
    PLU_CHECK(sort_points(exec, grid));
    PLU_CHECK(number_slots(exec, grid));
    plu_return_since(exec, tickets);
    grid->sorted = true;
    return PLU_OK;
}
