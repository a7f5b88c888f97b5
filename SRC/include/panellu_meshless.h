/* panellu_meshless.h: neighbour search, differential operators and field mapping on point clouds, on the GPU or the
 * CPU. The rules of panellu.h hold here too.
 *
 * Input arrays are copied. Points are numbered from 0. A field is a real plu_dense with a row for each point, in
 * either precision, on the host or on the handle's device. A view that a function fills in belongs to the handle,
 * and lasts until the next call that changes the handle or asks for the same kind of view. */
#ifndef PANELLU_MESHLESS_H
#define PANELLU_MESHLESS_H

#include "panellu.h"

#include <math.h>

#ifdef __CUDACC__
#define PLU_INLINE static inline __host__ __device__
#else
#define PLU_INLINE static inline
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum { PLU_MAX_DIMENSION = 8 };

typedef enum { PLU_BY_POINT = 0, PLU_BY_AXIS = 1 } plu_layout; /* x y x y ..., or x x ... y y ... */

/* A view of the caller's points. */
typedef struct {
    int64_t count;
    int dimension;
    const void *coordinates;
    plu_layout layout;
    int64_t ld;     /* scalars from one point (or axis) to the next; 0 means no gaps */
    int64_t ghosts; /* in a cloud, this many points at the end are neighbours only; the others are "owned" */
    plu_type type;  /* PLU_DOUBLE or PLU_FLOAT */
    plu_memory memory;
} plu_points;

/* ---- Clouds: points, their cells and their neighbours ---- */

typedef struct plu_cloud plu_cloud;

/* An axis with lower == upper is fitted to the points. Along the others, points beyond the padding are refused, or
 * wrapped if the axis is periodic. */
typedef struct {
    double lower[PLU_MAX_DIMENSION], upper[PLU_MAX_DIMENSION];
    int periodic[PLU_MAX_DIMENSION];
    int64_t divisions[3]; /* cells from lower to upper; 0 leaves them to the search */
    int padding;          /* further cells at both ends of each axis that has divisions and no period */
} plu_box;

/* The neighbours of row r are neighbor[start[r]] .. neighbor[start[r + 1] - 1], ascending. */
typedef struct {
    int64_t rows, pairs;
    const int64_t *start;
    const int32_t *neighbor;
} plu_lists;

/* A cell list, to be passed by value to the caller's loops and kernels. Cells divide the first three axes, and are
 * numbered with x fastest. The points fill `count` slots, sorted by cell and then by number. */
typedef struct {
    int64_t count, owned_count;
    int64_t stamp; /* current while it equals the cloud's result "stamp" */
    int dimension;
    int shift;                        /* 0 for dense storage; see plu_cell_start */
    double lower[3], width[3];        /* the corner of the box, and the size of a cell */
    int64_t divisions[3], padding[3]; /* divisions include the padding */
    double period[PLU_MAX_DIMENSION]; /* 0 where there is none */
    const int32_t *directory;         /* entry k is the first slot whose cell is at least k << shift */
    const int64_t *cell;              /* of each slot */
    const int32_t *point;             /* of each slot */
    const int32_t *slot;              /* of each point; -1 outside the range */
    const int32_t *owned;             /* the slots of the owned points, ascending */
    const double *coordinates;        /* axis a of slot s is at a * count + s */
} plu_cells;

typedef enum { PLU_TO_SLOTS = 0, PLU_FROM_SLOTS = 1 } plu_direction;

PLU_API plu_status plu_cloud_create(plu_cloud **cloud);
PLU_API void plu_cloud_destroy(plu_cloud *cloud); /* accepts NULL; its operators stay usable */
PLU_API const char *plu_cloud_message(const plu_cloud *cloud);
PLU_API plu_status plu_cloud_set(plu_cloud *cloud, const char *option, const char *value);
PLU_API plu_status plu_cloud_set_stream(plu_cloud *cloud, void *stream);
PLU_API plu_status plu_cloud_get(plu_cloud *cloud, const char *key, double *value);
PLU_API const char *plu_cloud_option_at(int index, const char **default_value, const char **help);

/* Takes effect with the next points. NULL takes the box back. */
PLU_API plu_status plu_cloud_set_box(plu_cloud *cloud, const plu_box *box);
/* Sets or moves the points; a count of 0 clears them. The first call settles the device. */
PLU_API plu_status plu_cloud_set_points(plu_cloud *cloud, const plu_points *points);
/* Until the next points, only points first .. end - 1 enter the cells, are neighbours and have neighbours. */
PLU_API plu_status plu_cloud_set_range(plu_cloud *cloud, int64_t first, int64_t end);
/* Gives `to` the options, box, points and range of `from`. The message is left in `to`. */
PLU_API plu_status plu_cloud_copy(const plu_cloud *from, plu_cloud *to);

/* Searches. Without queries there is a row for each owned point, and no point is its own neighbour.
 * Neighbours are strictly closer than the radius; among equally near points the lower number wins. */
PLU_API plu_status plu_cloud_find_within(plu_cloud *cloud, double radius, const plu_points *queries);
PLU_API plu_status plu_cloud_find_nearest(plu_cloud *cloud, int count, const plu_points *queries);
/* In place of a search: the caller's lists, on the host, with a row for each owned point and entries in any order. They
 * hold while the number of points stays the same. */
PLU_API plu_status plu_cloud_set_lists(plu_cloud *cloud, const plu_lists *lists);
/* A mesh on the points: a row for each element, of any shape, with its nodes, on the host. Operators that find their
 * own stencils then follow its elements. It holds while the number of points stays the same; NULL takes it back. */
PLU_API plu_status plu_cloud_set_connectivity(plu_cloud *cloud, const plu_lists *elements);
/* The lists of the last search, which is repeated if the points have changed since. */
PLU_API plu_status plu_cloud_lists(plu_cloud *cloud, plu_memory memory, plu_lists *lists);

/* Sorts the points into cells at least `width` wide, or as the box divides them, unless that has been done already.
 * A later search makes cells of its own, and changes the stamp. */
PLU_API plu_status plu_cloud_cells(plu_cloud *cloud, double width, plu_memory memory, plu_cells *cells);
/* Copies a field between the order of the points and the slots of the last plu_cloud_cells, whatever searches have
 * come since. `to` may be `from`. */
PLU_API plu_status plu_cloud_reorder(plu_cloud *cloud, plu_direction direction, const plu_dense *from,
                                     const plu_dense *to);
/* The steps from a cell to those within `rings` rings of it or, for rings = 0, to those that can hold a point within
 * `radius` of one of its own; itself included. With `half`, one of each opposite pair. On a periodic axis no two
 * steps lead to the same cell. Writes at most `capacity` of them, and returns how many there are. */
PLU_API int64_t plu_cell_steps(const plu_cells *cells, int rings, double radius, int half, int64_t capacity,
                               int (*steps)[3]);

/* The index along an axis of the cell at x; that of the nearest cell, for an x outside the box. */
PLU_INLINE int64_t plu_cell_index(const plu_cells *cells, int axis, double x) {
    double index = floor((x - cells->lower[axis]) / cells->width[axis]) + (double)cells->padding[axis];
    return index >= (double)cells->divisions[axis] ? cells->divisions[axis] - 1 : index > 0 ? (int64_t)index : 0;
}

PLU_INLINE int64_t plu_cell_number(const plu_cells *cells, int64_t i, int64_t j, int64_t k) {
    return i + cells->divisions[0] * (j + cells->divisions[1] * k);
}

/* Cells a .. b hold the slots from plu_cell_start(cells, a) up to, but without, plu_cell_start(cells, b + 1). */
PLU_INLINE int32_t plu_cell_start(const plu_cells *cells, int64_t cell) {
    int32_t low = cells->directory[cell >> cells->shift];
    int32_t high = cells->shift ? cells->directory[(cell >> cells->shift) + 1] : low;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (cells->cell[middle] < cell)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* ---- Operators: derivatives by DC-PSE or RBF-FD, and the linear systems made of them ---- */

typedef struct plu_operator plu_operator;

/* Kinds with several inputs or outputs use consecutive components, from the term's own on. */
typedef enum {
    PLU_DERIVATIVE = 0, /* by the term's counts; all zeros give the identity or, at queries, interpolation */
    PLU_LAPLACIAN = 1,
    PLU_GRADIENT = 2,   /* d outputs */
    PLU_DIVERGENCE = 3, /* d inputs */
    PLU_CURL = 4,       /* 2 inputs and 1 output, or 3 and 3 */
    PLU_ADVECTION = 5,  /* v . grad, where v is the coefficient, with d columns */
    PLU_HESSIAN = 6     /* d (d + 1) / 2 outputs: xx, xy, xz, yy, yz, zz */
} plu_term_kind;

typedef struct {
    plu_term_kind kind;
    int derivative[PLU_MAX_DIMENSION]; /* how often to differentiate along each axis */
    const plu_dense *coefficient;      /* a factor for each row; NULL for ones */
    int output, input;                 /* components, below 16 */
} plu_term;

typedef enum { PLU_INTERIOR = 0, PLU_DIRICHLET = 1, PLU_NEUMANN = 2, PLU_ROBIN = 3 } plu_boundary_kind;

/* Replaces the rows of one component by u, du/dn or alpha u + beta du/dn. */
typedef struct {
    int64_t count;                 /* the operator's rows */
    const int32_t *kind;           /* a plu_boundary_kind for each */
    plu_memory memory;             /* of `kind` */
    const plu_dense *normal;       /* outward and of length 1, d columns; NULL if no row needs one */
    const plu_dense *alpha, *beta; /* NULL for ones */
    int component;
} plu_boundary;

/* The share of one input in one output: at row r, diagonal[r] f[r] + the sum of weight[k] f[neighbor[k]]. */
typedef struct {
    plu_lists lists;
    const double *weight, *diagonal;
    const double *scale; /* of each row: the length by which its offsets were divided */
} plu_stencils;

/* The operator keeps the cloud's last search or lists, if there are any, and shares them with other operators. It finds
 * stencils of its own if there are none, and by default in place of a search's if it has a boundary.
 * It counts as part of the cloud: they have one message, and serve one thread at a time. */
PLU_API plu_status plu_operator_create(plu_cloud *cloud, plu_operator **op);
PLU_API void plu_operator_destroy(plu_operator *op); /* accepts NULL */
PLU_API const char *plu_operator_message(const plu_operator *op);
PLU_API plu_status plu_operator_set(plu_operator *op, const char *option, const char *value);
PLU_API plu_status plu_operator_get(plu_operator *op, const char *key, double *value);
PLU_API const char *plu_operator_option_at(int index, const char **default_value, const char **help);

PLU_API plu_status plu_operator_add(plu_operator *op, double factor, const plu_term *term);
PLU_API plu_status plu_operator_set_boundary(plu_operator *op, const plu_boundary *boundary);
/* Adds a term of up to first derivatives to the flux of its output, which replaces du/dn in the Neumann and Robin rows
 * of that component until its boundary is set again. The term may take any input. */
PLU_API plu_status plu_operator_add_flux(plu_operator *op, double factor, const plu_term *term);
/* Linear elasticity with Lame's constants, on components 0 .. d - 1; plane strain in 2D. The first adds -div sigma. The
 * second, called after their boundaries are set, makes their fluxes the traction sigma n. */
PLU_API plu_status plu_operator_add_elasticity(plu_operator *op, double lambda, double mu);
PLU_API plu_status plu_operator_set_traction(plu_operator *op, double lambda, double mu);
/* The points lie on a surface, or in 2D on a curve, with these normals of either sign: d columns. All derivatives are
 * then along it. The normals of its boundary are tangent to it. */
PLU_API plu_status plu_operator_set_surface(plu_operator *op, const plu_dense *normal);
/* The source term at Neumann and Robin points, for the right sides to come, in the shape of their `given`. By default,
 * and after NULL, it is extrapolated from the interior points. If the equation has terms without a derivative, a change
 * from one way to the other changes the matrix, which must then be factored again. */
PLU_API plu_status plu_operator_set_source(plu_operator *op, const plu_dense *source);
/* Sets the mean of this component to 0, by one more row, and a multiplier that is added to its interior equations. */
PLU_API plu_status plu_operator_fix_mean(plu_operator *op, int component);
/* Drops the terms, boundaries and means, and keeps the memory. */
PLU_API void plu_operator_clear(plu_operator *op);

/* Computes the weights; again, after the points have moved. Until then the functions below refuse the operator. */
PLU_API plu_status plu_operator_build(plu_operator *op);
/* The rows for which the last build found no stencil: writes at most `capacity`, and counts all. */
PLU_API plu_status plu_operator_failures(plu_operator *op, int64_t capacity, int32_t *rows, int64_t *count);

/* `in` has a column for each input component and `out` for each output, or both have k times as many, for k fields.
 * `out` may be `in`. */
PLU_API plu_status plu_operator_apply(plu_operator *op, const plu_dense *in, const plu_dense *out);
/* The same at one row, into the host's `values`. */
PLU_API plu_status plu_operator_apply_at(plu_operator *op, int64_t row, const plu_dense *in, double *values);

/* Assembles the system, and hands it, the coordinates and the cloud's stream to the solver. By default a
 * system that turns out unstable is built again with other stencils. */
PLU_API plu_status plu_operator_factor(plu_operator *op, plu_solver *solver);
/* `given` holds the source term at interior points and the boundary value at the others. `u` may be `given`.
 * PLU_INACCURATE also says that the estimated discretization error is above the option error_tolerance.
 * A solver holds one system: once it has taken another matrix, this call is refused. */
PLU_API plu_status plu_operator_solve(plu_operator *op, plu_solver *solver, const plu_dense *given, const plu_dense *u);
/* The same system for another use: CSR in the points' precision, each row scaled to a largest entry of 1. With c
 * components, component i of point p is unknown c p + i; the unknowns of ghost points follow, and the multipliers of
 * the means come last. */
PLU_API plu_status plu_operator_matrix(plu_operator *op, plu_memory memory, plu_sparse *a);
/* Its right side: a column of `b` for each field of `given`. */
PLU_API plu_status plu_operator_right_side(plu_operator *op, const plu_dense *given, const plu_dense *b);

PLU_API plu_status plu_operator_stencils(plu_operator *op, int output, int input, plu_memory memory,
                                         plu_stencils *stencils);
/* One stencil as a field: its weights in the first column and, if there is a second, ones on its support. */
PLU_API plu_status plu_operator_stencil_field(plu_operator *op, int output, int input, int64_t row,
                                              const plu_dense *field);
/* The least and the greatest, over the rows, of the stencil applied to (x - x_row)^power / power!. Within the order of
 * accuracy both are the factor of that derivative in the operator. */
PLU_API plu_status plu_operator_moment(plu_operator *op, int output, int input, const int *power, double *least,
                                       double *greatest);

/* A built operator, whole. Loading needs a cloud with the same points, on either device. */
PLU_API plu_status plu_operator_save(plu_operator *op, const char *path);
PLU_API plu_status plu_operator_load(plu_cloud *cloud, const char *path, plu_operator **op);

/* ---- Maps: fields from one cloud to another, by radial basis functions ---- */

typedef struct plu_map plu_map;

PLU_API plu_status plu_map_create(plu_map **map);
PLU_API void plu_map_destroy(plu_map *map); /* accepts NULL */
PLU_API const char *plu_map_message(const plu_map *map);
PLU_API plu_status plu_map_set(plu_map *map, const char *option, const char *value);
PLU_API plu_status plu_map_set_stream(plu_map *map, void *stream);
PLU_API plu_status plu_map_get(plu_map *map, const char *key, double *value);
PLU_API plu_status plu_map_get_text(plu_map *map, const char *key, const char **text);
PLU_API const char *plu_map_option_at(int index, const char **default_value, const char **help);

/* Factors once; plu_map_apply then takes any number of columns from the sources to the targets. */
PLU_API plu_status plu_map_factor(plu_map *map, const plu_points *sources, const plu_points *targets);
PLU_API plu_status plu_map_apply(plu_map *map, const plu_dense *in, const plu_dense *out);

/* The matrices alone, by the handle's options. phi(|row - col|) fills the top left of a dense matrix, whose other
 * entries are left for a border, or is CSR without the entries beyond a compact support. */
PLU_API plu_status plu_map_dense_basis(plu_map *map, const plu_points *rows, const plu_points *cols,
                                       const plu_dense *a);
PLU_API plu_status plu_map_sparse_basis(plu_map *map, const plu_points *rows, const plu_points *cols, plu_memory memory,
                                        plu_sparse *a);
/* A column of ones, then one for each live axis. */
PLU_API plu_status plu_map_polynomial(plu_map *map, const plu_points *points, const plu_dense *q);

#ifdef __cplusplus
}
#endif
#endif
