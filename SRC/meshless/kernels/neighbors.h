/* neighbors.h: kernels that find the points within a radius of a query, or nearest to it. A thread takes a query; a
 * cloud's own points go in the order of their slots, so that threads side by side read the same cells. */
#pragma once
#include "meshless/kernels/cells.h"

typedef struct {
    plu_cells cells;
    plu_positions queries; /* without coordinates for the cloud's own points */
    bool plain;            /* at most three axes, none periodic */
    bool half;             /* only neighbours with a higher number */
    double radius;         /* for the nearest points, the first to try */
    const double *radii;   /* if not NULL, one for each query */
    int nearest;
    bool close_only;   /* try no second radius */
    int64_t *start;    /* receives the counts while `neighbor` is NULL */
    int32_t *neighbor; /* in no order */
    double *squared;   /* work for the nearest points, as long as `neighbor` */
    double *reach;     /* if not NULL, receives the distance of the last of them */
} plu_search_job;
typedef plu_search_job plu_count_within_job, plu_list_within_job, plu_list_nearest_job;

typedef struct {
    int64_t row;
    int32_t self, least; /* its own number or -1, and the lowest number of a neighbour */
    double place[3];
    const double *x; /* all coordinates, `step` apart */
    int64_t step;
} plu_query;

PLU_KERNEL plu_query plu_query_of(const plu_search_job *job, int64_t item) {
    plu_query query = {item, -1, 0, {0, 0, 0}, job->queries.x, job->queries.count};
    if (!job->queries.x) {
        item = job->cells.owned[item];
        query.row = query.self = job->cells.point[item];
        query.least = job->half ? query.self : 0;
        query.x = job->cells.coordinates;
        query.step = job->cells.count;
    }
    query.x += item;
    for (int a = 0; a < 3; a++) query.place[a] = query.x[a * query.step];
    return query;
}

/* The shortest offset between two wrapped coordinates. */
PLU_KERNEL double plu_offset(double to, double from, double period) {
    double t = to - from;
    return 2 * t > period ? t - period : 2 * t < -period ? t + period : t;
}

PLU_KERNEL double plu_squared_distance(const plu_cells *cells, const plu_query *query, int32_t slot, bool plain) {
    const double *x = cells->coordinates + slot;
    int64_t n = cells->count;
    if (plain)
        return plu_square(x[0] - query->place[0]) + plu_square(x[n] - query->place[1]) +
               plu_square(x[2 * n] - query->place[2]);
    double sum = 0;
    for (int a = 0; a < cells->dimension; a++)
        sum += plu_square(plu_offset(x[a * n], query->x[a * query->step], cells->period[a]));
    return sum;
}

PLU_KERNEL int32_t plu_is_neighbor(const plu_cells *cells, const plu_query *query, int32_t slot, double limit,
                                   bool plain) {
    int32_t q = cells->point[slot];
    return (plu_squared_distance(cells, query, slot, plain) < limit) & (q != query->self) & (q >= query->least);
}

PLU_KERNEL int32_t plu_count_run(const plu_cells *cells, const plu_query *query, int32_t begin, int32_t end,
                                 double limit, bool plain) {
    int32_t found = 0;
    PLU_SIMD_SUM(found)
    for (int32_t slot = begin; slot < end; slot++) found += plu_is_neighbor(cells, query, slot, limit, plain);
    return found;
}

/* Counts the neighbours, and writes them if there is a list, which has room for exactly `capacity`. */
PLU_KERNEL int32_t plu_visit_within(const plu_search_job *job, const plu_query *query, bool plain, int32_t *list,
                                    int32_t capacity) {
    const plu_cells *cells = &job->cells;
    double radius = job->radii ? job->radii[query->row] : job->radius, limit = plu_square(radius);
    plu_walk walk = plu_walk_around(cells, query->place, radius);
    int32_t found = 0, begin, end;
    while (plu_walk_next(cells, &walk, &begin, &end)) {
        if (!list) found += plu_count_run(cells, query, begin, end, limit, plain);
        for (int32_t slot = begin; list && slot < end; slot++) {
            int32_t hit = plu_is_neighbor(cells, query, slot, limit, plain);
#ifdef __cplusplus
            if (hit && found < capacity) list[found] = cells->point[slot];
#else /* a store that the next one overwrites costs the host less than a branch that it cannot predict */
            if (found < capacity) list[found] = cells->point[slot];
#endif
            found += hit;
        }
    }
    return found;
}

/* Slots that follow each other have rows all over the memory, so the host asks ahead for those to come. */
PLU_KERNEL void plu_fetch_ahead(const plu_search_job *job, int64_t item) {
#ifndef __cplusplus
    const plu_cells *cells = &job->cells;
    if (job->queries.x || item + 4 >= cells->owned_count) return;
    __builtin_prefetch(job->start + cells->point[cells->owned[item + 4]]);
    if (!job->neighbor) return;
    const int64_t *start = job->start + cells->point[cells->owned[item + 2]];
    for (int64_t k = start[0]; k < start[1] + 15 && k < start[0] + 64; k += 16)
        __builtin_prefetch(job->neighbor + (k < start[1] ? k : start[1]), 1);
#else
    (void)job;
    (void)item;
#endif
}

PLU_KERNEL void plu_count_within(const plu_search_job *job, int64_t item) {
    plu_query query = plu_query_of(job, item);
    plu_fetch_ahead(job, item);
    job->start[query.row] = job->nearest ? job->nearest
                            : job->plain ? plu_visit_within(job, &query, true, NULL, 0)
                                         : plu_visit_within(job, &query, false, NULL, 0);
}

PLU_KERNEL void plu_list_within(const plu_search_job *job, int64_t item) {
    plu_query query = plu_query_of(job, item);
    plu_fetch_ahead(job, item);
    int32_t *list = job->neighbor + job->start[query.row];
    int32_t capacity = (int32_t)(job->start[query.row + 1] - job->start[query.row]);
    if (job->plain)
        plu_visit_within(job, &query, true, list, capacity);
    else
        plu_visit_within(job, &query, false, list, capacity);
}

/* The nearest points so far, in a heap with the farthest on top. */
typedef struct {
    int size;
    double *squared;
    int32_t *point;
} plu_nearest_heap;

PLU_KERNEL bool plu_farther(const plu_nearest_heap *heap, int i, double squared, int32_t point) {
    return heap->squared[i] > squared || (heap->squared[i] == squared && heap->point[i] > point);
}

/* Puts a point in the place of entry i, and lets it sink. */
PLU_KERNEL void plu_heap_sink(const plu_nearest_heap *heap, int i, double squared, int32_t point) {
    for (int child = 2 * i + 1; child < heap->size; i = child, child = 2 * i + 1) {
        if (child + 1 < heap->size && plu_farther(heap, child + 1, heap->squared[child], heap->point[child])) child++;
        if (!plu_farther(heap, child, squared, point)) break;
        heap->squared[i] = heap->squared[child];
        heap->point[i] = heap->point[child];
    }
    heap->squared[i] = squared;
    heap->point[i] = point;
}

/* Whether the radius holds enough points to fill the heap. */
PLU_KERNEL bool plu_visit_nearest(const plu_search_job *job, const plu_query *query, double radius,
                                  const plu_nearest_heap *heap) {
    const plu_cells *cells = &job->cells;
    plu_walk walk = plu_walk_around(cells, query->place, radius);
    double limit = walk.everything ? INFINITY : plu_square(radius);
    int32_t found = 0, begin, end;
    while (plu_walk_next(cells, &walk, &begin, &end))
        for (int32_t slot = begin; slot < end; slot++) {
            double squared = plu_squared_distance(cells, query, slot, job->plain);
            int32_t q = cells->point[slot];
            if (squared > limit || q == query->self) continue;
            /* Filled from the back, so that each new entry is the root of two finished heaps. */
            if (found < heap->size)
                plu_heap_sink(heap, heap->size - ++found, squared, q);
            else if (plu_farther(heap, 0, squared, q))
                plu_heap_sink(heap, 0, squared, q);
            if (found == heap->size) limit = heap->squared[0];
            /* Equal points share a cell, where they are in order: a pile of them need not be read to its end. */
            if (found == heap->size && limit == 0 && job->plain) return true;
        }
    return found == heap->size;
}

/* The cloud has enough points, so some radius is large enough. */
PLU_KERNEL void plu_list_nearest(const plu_search_job *job, int64_t item) {
    plu_query query = plu_query_of(job, item);
    int64_t start = job->start[query.row];
    plu_nearest_heap heap = {job->nearest, job->squared + start, job->neighbor + start};
    double radius = job->radius;
    bool found;
    while (!(found = plu_visit_nearest(job, &query, radius, &heap)) && !job->close_only) radius *= 1.5;
    if (job->reach) job->reach[query.row] = found ? sqrt(heap.squared[0]) : INFINITY;
}
