/* search.c: neighbour lists from a grid's cells: count, sum, fill, sort. */
#include "meshless/grid.h"

enum { SLICES = 4 }; /* cells along x cost a search nothing, and narrow ones let it skip more points */

/* The width at which a cell would hold `occupancy` points if they filled their box. A thin axis counts for nothing. */
static double even_width(const plu_grid *grid, double occupancy, int *axes) {
    double width = 0, cells = fmax((double)(grid->end - grid->first) / occupancy, 1);
    for (int round = 0; round < 3; round++) {
        double log_volume = 0;
        int thick = 0;
        for (int a = 0; a < 3; a++) {
            double length = grid->box.upper[a] - grid->box.lower[a];
            if (length > width) {
                log_volume += log(length);
                thick++;
            }
        }
        if (thick == 0) break;
        width = exp((log_volume - log(cells)) / thick);
        *axes = thick;
    }
    return width > 1e-150 ? width : 1;
}

/* How many points a typical point finds in its cell. */
static plu_status measure_crowding(plu_grid *grid, double *crowding) {
    plu_executor *exec = grid->arena.exec;
    uint64_t words[PLU_TALLY_WORDS];
    plu_crowding_job job = {grid->cells, PLU_MIN(grid->cells.count, 1024), NULL};
    PLU_CHECK(plu_tally_start(exec, &job.sum));
    PLU_CHECK(plu_run_crowding(exec, &job, job.samples));
    PLU_CHECK(plu_tally_read(exec, job.sum, words));
    *crowding = (double)words[0] / (double)job.samples;
    return PLU_OK;
}

/* Points on a surface, or in clusters, need narrower cells than their box suggests. */
plu_status plu_grid_sort_for_nearest(plu_grid *grid, int nearest) {
    static const double ball_volume[] = {0, 2, 3.14, 4.19};
    if (grid->sorted && grid->nearest == nearest) return PLU_OK;
    int axes = 1;
    double occupancy = fmax(2, nearest / 6.0), width = even_width(grid, occupancy, &axes), crowding = 0;
    for (int round = 0;; round++) {
        PLU_CHECK(plu_grid_sort(grid, width, 1));
        PLU_CHECK(measure_crowding(grid, &crowding));
        if (round == 5 || crowding <= 3 * occupancy) break;
        width *= pow(occupancy / crowding, 1.0 / axes);
    }
    grid->nearest = nearest;
    grid->nearest_radius =
        width * pow((1.3 * nearest + 2) / (fmin(crowding, occupancy) * ball_volume[axes]), 1.0 / axes);
    return PLU_OK;
}

static plu_status check_search(const plu_grid *grid, const plu_search *search) {
    plu_executor *exec = grid->arena.exec;
    int64_t others = grid->end - grid->first - !search->queries.x;
    if (search->queries.x && search->queries.dimension != grid->points.dimension)
        return plu_refuse(exec, "the queries have dimension %d, and the points %d", search->queries.dimension,
                          grid->points.dimension);
    if (search->nearest > 0 && search->nearest > others && search->rows > 0)
        return plu_refuse(exec, "%d nearest points were asked for, but there are only %" PRId64, search->nearest,
                          PLU_MAX(others, 0));
    for (int a = 0; a < grid->points.dimension && !search->nearest; a++)
        if (grid->box.periodic[a] && 2 * search->radius > grid->box.upper[a] - grid->box.lower[a])
            return plu_refuse(exec, "the radius %g is more than half the period %g of axis %d", search->radius,
                              grid->box.upper[a] - grid->box.lower[a], a);
    return PLU_OK;
}

static plu_search_job job_of(const plu_grid *grid, const plu_search *search) {
    plu_search_job job = {.cells = grid->cells,
                          .queries = search->queries,
                          .plain = grid->points.dimension <= 3,
                          .half = search->half,
                          .close_only = search->close_only,
                          .radius = search->nearest ? grid->nearest_radius : search->radius,
                          .radii = search->radii,
                          .nearest = search->nearest,
                          .start = search->start};
    for (int a = 0; a < grid->points.dimension; a++) job.plain &= !grid->box.periodic[a];
    return job;
}

static int64_t items_of(const plu_grid *grid, const plu_search *search) {
    return search->queries.x ? search->rows : grid->cells.owned_count;
}

plu_status plu_grid_count(plu_grid *grid, plu_arena *arena, plu_search *search) {
    plu_executor *exec = arena->exec;
    search->rows = search->queries.x ? search->queries.count : grid->owned;
    PLU_CHECK(check_search(grid, search));
    PLU_CHECK(!search->nearest          ? plu_grid_sort(grid, search->radius, SLICES)
              : grid->end > grid->first ? plu_grid_sort_for_nearest(grid, search->nearest)
                                        : plu_grid_sort(grid, 1, 1));
    PLU_CHECK(PLU_RESERVE(arena, &search->start, search->rows + 1));
    PLU_CHECK(PLU_ZERO(exec, search->start, search->rows));
    plu_search_job job = job_of(grid, search);
    PLU_CHECK(plu_run_count_within(exec, &job, items_of(grid, search)));
    return plu_lengths_to_starts(exec, search->start, search->rows, &search->pairs, &search->longest);
}

plu_status plu_grid_search(plu_grid *grid, plu_arena *arena, plu_search *search) {
    plu_executor *exec = arena->exec;
    int64_t tickets = exec->tickets;
    PLU_CHECK(plu_grid_count(grid, arena, search));
    PLU_CHECK(PLU_RESERVE(arena, &search->neighbor, search->pairs));
    if (search->want_reach) PLU_CHECK(PLU_RESERVE(arena, &search->reach, search->rows));
    plu_search_job job = job_of(grid, search);
    job.neighbor = search->neighbor;
    job.reach = search->reach;
    if (search->nearest) PLU_CHECK(PLU_BORROW(exec, &job.squared, search->pairs));
    PLU_CHECK((search->nearest ? plu_run_list_nearest : plu_run_list_within)(exec, &job, items_of(grid, search)));
    plu_return_since(exec, tickets);
    if (search->longest < 2) return PLU_OK;
    return plu_run_sort_list(exec, &(plu_sort_list_job){search->start, search->neighbor}, search->rows,
                             search->pairs / search->rows, PLU_SHORT_LIST / 2);
}
