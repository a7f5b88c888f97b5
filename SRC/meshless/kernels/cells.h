/* cells.h: kernels that sort points into cells, and a walk over the cells near a place. */
#pragma once
#include "meshless/kernels/arrays.h"

/* Item: a point of the range. */
typedef struct {
    plu_cells cells;
    plu_positions points;
    int64_t first;
    int64_t *key;
    int32_t *point;
} plu_cell_keys_job;

PLU_KERNEL void plu_cell_keys(const plu_cell_keys_job *job, int64_t i) {
    const plu_cells *cells = &job->cells;
    const double *x = job->points.x + job->first + i;
    int64_t n = job->points.count;
    job->key[i] = plu_cell_number(cells, plu_cell_index(cells, 0, x[0]), plu_cell_index(cells, 1, x[n]),
                                  plu_cell_index(cells, 2, x[2 * n]));
    job->point[i] = (int32_t)(job->first + i);
}

/* Item: a slot. Inverts the order, and marks the owned points; once the marks are summed, lists them. */
typedef struct {
    const int32_t *point;
    int32_t *slot, *owned; /* `owned` is NULL the first time */
    int64_t *rank, owned_end;
} plu_cell_slots_job;

PLU_KERNEL void plu_cell_slots(const plu_cell_slots_job *job, int64_t s) {
    int32_t p = job->point[s];
    if (!job->owned) {
        job->slot[p] = (int32_t)s;
        job->rank[s] = p < job->owned_end;
    } else if (p < job->owned_end)
        job->owned[job->rank[s]] = (int32_t)s;
}

/* Item: a number, set to `value`. */
typedef struct {
    int32_t *to, value;
} plu_fill_job;

PLU_KERNEL void plu_fill(const plu_fill_job *job, int64_t i) { job->to[i] = job->value; }

/* Item: one of `samples` evenly spaced slots. Adds up how many points share their cells. */
typedef struct {
    plu_cells cells;
    int64_t samples;
    uint64_t *sum;
} plu_crowding_job;

PLU_KERNEL void plu_crowding(const plu_crowding_job *job, int64_t i) {
    int64_t cell = job->cells.cell[i * job->cells.count / job->samples];
    plu_atomic_add(job->sum, (uint64_t)(plu_cell_start(&job->cells, cell + 1) - plu_cell_start(&job->cells, cell)));
}

/* Cells first .. first + count - 1 of an axis. On a periodic one they continue from cell 0, and none comes twice. */
typedef struct {
    int64_t first, count;
} plu_stretch;

PLU_KERNEL plu_stretch plu_stretch_around(const plu_cells *cells, int axis, double x, double radius) {
    int64_t n = cells->divisions[axis];
    /* A little more than the radius, so that rounding cannot hide a neighbour's cell. */
    double reach = radius + 1e-15 * (radius + fabs(x) + fabs(cells->lower[axis]) + cells->period[axis]);
    plu_stretch stretch = {0, n};
    if (n > 1 && cells->period[axis] == 0) {
        stretch.first = plu_cell_index(cells, axis, x - reach);
        stretch.count = plu_cell_index(cells, axis, x + reach) - stretch.first + 1;
    } else if (n > 1) {
        double low = floor((x - reach - cells->lower[axis]) / cells->width[axis]);
        double count = floor((x + reach - cells->lower[axis]) / cells->width[axis]) - low + 1;
        if (count < (double)n) {
            stretch.first = ((int64_t)low + n) % n;
            stretch.count = (int64_t)count;
        }
    }
    return stretch;
}

/* Hands out, as runs of slots, all points within a radius of a place, and some more. Cells that follow each other
 * along x make one run. */
typedef struct {
    plu_stretch x, y, z;
    int64_t j, k;
    bool wrapped;    /* the next run is the part of a line that continues from cell 0 */
    bool everything; /* the lines of cells would cost more than one run of all points */
} plu_walk;

PLU_KERNEL plu_walk plu_walk_around(const plu_cells *cells, const double place[3], double radius) {
    plu_walk walk = {plu_stretch_around(cells, 0, place[0], radius),
                     plu_stretch_around(cells, 1, place[1], radius),
                     plu_stretch_around(cells, 2, place[2], radius),
                     0,
                     0,
                     false,
                     false};
    walk.everything = walk.y.count * walk.z.count > 32 + cells->count / 8;
    return walk;
}

PLU_KERNEL bool plu_walk_next(const plu_cells *cells, plu_walk *walk, int32_t *begin, int32_t *end) {
    if (walk->k == walk->z.count) return false;
    if (walk->everything) {
        *begin = 0;
        *end = (int32_t)cells->count;
        walk->k = walk->z.count;
        return true;
    }
    const int64_t *n = cells->divisions;
    int64_t j = walk->y.first + walk->j, k = walk->z.first + walk->k, last = walk->x.first + walk->x.count;
    int64_t line = plu_cell_number(cells, 0, j < n[1] ? j : j - n[1], k < n[2] ? k : k - n[2]);
    *begin = plu_cell_start(cells, line + (walk->wrapped ? 0 : walk->x.first));
    *end = plu_cell_start(cells, line + (walk->wrapped ? last - n[0] : last < n[0] ? last : n[0]));
    walk->wrapped = !walk->wrapped && last > n[0];
    if (!walk->wrapped && ++walk->j == walk->y.count) {
        walk->j = 0;
        walk->k++;
    }
    return true;
}
