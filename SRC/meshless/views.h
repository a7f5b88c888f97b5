/* views.h: brings the caller's points and fields into the executor, and results out of it. `name` is for messages. */
#pragma once
#include "meshless/run.h"

enum { PLU_ANY = -1 };

static inline plu_strided plu_by_columns(double *values, int64_t ld) { return (plu_strided){values, 1, ld, false}; }
static inline int plu_stored_axes(int dimension) { return PLU_MAX(dimension, 3); }

/* Refuses a field that is not real, or has another shape. */
plu_status plu_check_field(plu_executor *exec, const char *name, const plu_dense *field, int64_t rows, int64_t cols);
/* A checked field as the kernels can read it: itself, or a borrowed copy. */
plu_status plu_field_view(plu_executor *exec, const plu_dense *field, plu_strided *view);
/* Copies a checked field into columns of doubles, `ld` apart. Refuses what is not finite. */
plu_status plu_field_read(plu_executor *exec, const char *name, const plu_dense *field, double *to, int64_t ld);
plu_status plu_field_write(plu_executor *exec, plu_strided from, const plu_dense *field);

/* The least and greatest coordinates of some points; all 0 if there are none. */
typedef struct {
    double low[PLU_MAX_DIMENSION], high[PLU_MAX_DIMENSION];
} plu_bounds;

plu_status plu_check_points(plu_executor *exec, const char *name, const plu_points *points);
/* A borrowed copy of checked points, without the axes whose bits are set in `dead`. It is wrapped by the periods of
 * `limits`, and refused if it passes them. NULL sets no limits. */
plu_status plu_points_read(plu_executor *exec, const char *name, const plu_points *points, unsigned dead,
                           const plu_wrap_job *limits, plu_positions *positions, plu_bounds *bounds);
/* The second half of that, for the points of the job. */
plu_status plu_wrap_and_bound(plu_executor *exec, const char *name, plu_wrap_job *job, plu_bounds *bounds);
/* Gives `to`, which is zeroed or the arena's, a copy of `from`. */
plu_status plu_positions_keep(plu_arena *arena, const plu_positions *from, plu_positions *to);

/* Writes "(x, y)" for a message. */
enum { PLU_PLACE_MAX = 16 * PLU_MAX_DIMENSION + 8 };
plu_status plu_describe_place(plu_executor *exec, const plu_positions *points, int64_t i, char text[PLU_PLACE_MAX]);

/* What a view of a CSR matrix needs kept. */
typedef struct {
    void *narrow, *wide, *mirrors[3];
} plu_sparse_view;
/* Completes a view whose shape and type are set, with 32-bit indices if they suffice. */
plu_status plu_expose_sparse(plu_arena *arena, plu_sparse_view *kept, const plu_lists *lists, const void *values,
                             plu_memory memory, plu_sparse *a);
