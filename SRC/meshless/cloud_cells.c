/* cloud_cells.c: a cloud's cells for the caller's own loops. */
#include "meshless/cloud.h"

plu_status plu_cloud_cells(plu_cloud *cloud, double width, plu_memory memory, plu_cells *cells) {
    if (!cloud) return PLU_ERR_ARG;
    plu_executor *exec = plu_cloud_begin(cloud);
    if (!cells) return plu_refuse(exec, "the place for the cells is NULL");
    if (!cloud->version) return plu_refuse(exec, "the cloud has no points yet");
    if (!(width > 0 && width < INFINITY))
        return plu_refuse(exec, "the cells' width is %g, and must be positive and finite", width);
    PLU_CHECK(plu_grid_sort(&cloud->grid, width, 1));
    *cells = cloud->grid.cells;
    cloud->slot_width = width;
    void **mirror = cloud->cell_mirrors;
#define EXPOSE(array, count)                                                                                           \
    plu_expose(exec, &cloud->grid.arena, mirror++, memory, &cells->array, cells->array, (count), sizeof *cells->array)
    PLU_CHECK(EXPOSE(directory, plu_directory_size(cells)));
    PLU_CHECK(EXPOSE(cell, cells->count));
    PLU_CHECK(EXPOSE(point, cells->count));
    PLU_CHECK(EXPOSE(slot, cloud->grid.points.count));
    PLU_CHECK(EXPOSE(owned, cells->owned_count));
    return EXPOSE(coordinates, plu_stored_axes(cells->dimension) * cells->count);
}

plu_status plu_cloud_reorder(plu_cloud *cloud, plu_direction direction, const plu_dense *from, const plu_dense *to) {
    if (!cloud) return PLU_ERR_ARG;
    plu_executor *exec = plu_cloud_begin(cloud);
    const plu_cells *cells = &cloud->grid.cells;
    bool forward = direction == PLU_TO_SLOTS;
    if (!forward && direction != PLU_FROM_SLOTS) return plu_refuse(exec, "%d is no direction", (int)direction);
    if (cloud->slot_width == 0) return plu_refuse(exec, "these points have no cells yet; call plu_cloud_cells");
    PLU_CHECK(plu_grid_sort(&cloud->grid, cloud->slot_width, 1)); /* a search may have made other cells since */
    int64_t points = cloud->grid.points.count, rows = forward ? cells->count : points;
    PLU_CHECK(plu_check_field(exec, "the field to read", from, forward ? points : cells->count, PLU_ANY));
    PLU_CHECK(plu_check_field(exec, "the field to write", to, rows, from->cols));

    double *moved = NULL;
    PLU_CHECK(PLU_BORROW(exec, &moved, rows * to->cols));
    plu_copy_reals_job job = {.to = plu_by_columns(moved, rows), .cols = to->cols};
    if (rows > cells->count) { /* points outside the range keep their values */
        PLU_CHECK(plu_field_view(exec, to, &job.from));
        PLU_CHECK(plu_run_copy_reals(exec, &job, rows));
    }
    job.gather = forward ? cells->point : cells->slot;
    PLU_CHECK(plu_field_view(exec, from, &job.from));
    PLU_CHECK(plu_run_copy_reals(exec, &job, rows));
    return plu_field_write(exec, job.to, to);
}

/* The steps along one axis run from *low to *high. */
static void step_range(const plu_cells *cells, int a, int rings, double radius, int *low, int *high) {
    int64_t n = cells->divisions[a];
    double reach = fmin(rings > 0 ? rings : ceil(radius / cells->width[a]), (double)(n - 1));
    *low = -(int)reach;
    *high = (int)reach;
    if (cells->period[a] > 0 && 2 * reach + 1 > (double)n) {
        *low = -(int)((n - 1) / 2);
        *high = (int)(n / 2);
    }
}

/* Of a step and its opposite, the one whose last deciding entry is positive is kept. Half a period is its own opposite.
 */
static bool in_half(const plu_cells *cells, const int step[3]) {
    for (int a = 2; a >= 0; a--)
        if (step[a] != 0 && !(cells->period[a] > 0 && 2 * (int64_t)step[a] == cells->divisions[a])) return step[a] > 0;
    return true;
}

static bool in_reach(const plu_cells *cells, const int step[3], double radius) {
    double gap = 0;
    for (int a = 0; a < 3; a++) gap += plu_square(fmax(fabs((double)step[a]) - 1, 0) * cells->width[a]);
    return gap < radius * radius;
}

int64_t plu_cell_steps(const plu_cells *cells, int rings, double radius, int half, int64_t capacity, int (*steps)[3]) {
    int low[3], high[3], step[3];
    int64_t count = 0;
    if (!cells || rings < 0 || (rings == 0 && !(radius > 0))) return 0;
    for (int a = 0; a < 3; a++) step_range(cells, a, rings, radius, &low[a], &high[a]);
    for (step[2] = low[2]; step[2] <= high[2]; step[2]++)
        for (step[1] = low[1]; step[1] <= high[1]; step[1]++)
            for (step[0] = low[0]; step[0] <= high[0]; step[0]++) {
                if ((half && !in_half(cells, step)) || (rings == 0 && !in_reach(cells, step, radius))) continue;
                if (steps && count < capacity) memcpy(steps[count], step, sizeof step);
                count++;
            }
    return count;
}
