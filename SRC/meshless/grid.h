/* grid.h: a set of points, sorted into cells on demand, and the searches among them. */
#pragma once
#include "meshless/views.h"

typedef enum { PLU_STORAGE_AUTO, PLU_STORAGE_DENSE, PLU_STORAGE_SPARSE } plu_cell_storage;

typedef struct {
    plu_arena arena;
    plu_positions points;
    int64_t owned;      /* the points before the ghosts */
    int64_t first, end; /* the range */
    plu_box box;        /* with every axis fitted */
    plu_cell_storage storage;
    plu_cells cells;
    bool sorted;           /* the cells are those of these points */
    int nearest;           /* if not 0, they were made for finding so many nearest points... */
    double nearest_radius; /* ...which are most likely within this radius */
} plu_grid;

/* Takes checked points, in a checked box or NULL. A refusal leaves the grid as it was. */
plu_status plu_grid_set(plu_grid *grid, const char *name, const plu_points *points, unsigned dead, const plu_box *box);
/* The limits that wrap other points as the grid's own are wrapped. */
plu_wrap_job plu_grid_periods(const plu_grid *grid);
/* Makes the cells, unless it has them. Along x they are `slices` times narrower than `width`. */
plu_status plu_grid_sort(plu_grid *grid, double width, int slices);
static inline int64_t plu_cell_count(const plu_cells *cells) {
    return cells->divisions[0] * cells->divisions[1] * cells->divisions[2];
}
static inline int64_t plu_directory_size(const plu_cells *cells) { return (plu_cell_count(cells) >> cells->shift) + 2; }

/* A search and what it found. The arrays belong to the arena that is passed with it. */
typedef struct {
    plu_positions queries; /* without coordinates for the grid's own points */
    double radius;         /* with `radii`, a typical one */
    const double *radii;   /* may be NULL */
    int nearest;           /* 0 for a search by radius */
    bool half;
    bool want_reach;
    bool close_only; /* for one nearest point: a row with none close by gets an infinite reach, and no valid entry */

    int64_t rows, pairs, longest;
    int64_t *start;
    int32_t *neighbor;
    double *reach; /* of each row, the distance of the last of the nearest points */
} plu_search;

plu_status plu_grid_search(plu_grid *grid, plu_arena *arena, plu_search *search);
/* Makes the cells for finding so many nearest points, and sets `nearest_radius`. The range must not be empty. */
plu_status plu_grid_sort_for_nearest(plu_grid *grid, int nearest);
/* Only as far as the rows, pairs, longest and starts. */
plu_status plu_grid_count(plu_grid *grid, plu_arena *arena, plu_search *search);

static inline plu_lists plu_lists_of(const plu_search *search) {
    return (plu_lists){search->rows, search->pairs, search->start, search->neighbor};
}
