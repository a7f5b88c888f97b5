/* jobs.h: what the kernels of a batch are given, on the host and on the GPU. Shared by C and CUDA code.
 *
 * Members come in groups, with a lane for each. An entry of a group is `lanes` real parts, then as many imaginary ones
 * if the type has them, and a group's record is a run of entries:
 *
 *     U^T | L | the pivots' inverses | the sizes of unfinished pivots | A
 *
 * L has a unit diagonal. Both triangles have one pattern and one layout, which begins with PLU_PANEL_WIDTH zeros and
 * keeps each row of a panel together. A symmetric plan has no L, since that is conj(U^T) D^-1.
 * No lane ever reads another, and the order of every sum follows from the plan alone. */
#pragma once
#include "base/anywhere.h"
#include "base/space.h"
#include "base/type.h"

enum { PLU_PANEL_WIDTH = 16, PLU_LARGEST_TILE = 4 };

enum {
    PLU_TASK_OPENS = 1,    /* the tile's first task, which takes its entries from A */
    PLU_TASK_CLOSES = 2,   /* its last one, which applies the pivots */
    PLU_TASK_DIAGONAL = 4, /* the tile holds the pivots */
    PLU_TASK_LOWER = 8     /* it is one of L, and not of U^T */
};

/* Subtracts some terms from a tile of a triangle, or from `cols` entries of a vector.
 *
 * A term is a head, which is PLU_PANEL_WIDTH * position + width - 1, and offsets in a triangle. In a factorization and
 * a forward sweep it stands for `width` columns from that position on: it has the offsets of the tile's rows in them,
 * and then, off the diagonal, those of the pivots' rows. A row that they lack has the offset of the zeros.
 * In a backward sweep it stands for the row at that position, and has its offset in the task's columns. */
typedef struct {
    int32_t term, steps; /* where the first term begins, and the columns or rows of all */
    int32_t pivot;       /* the position of the tile's first column */
    uint8_t rows, cols, flags;
    uint8_t skipped; /* columns of the first term that an earlier task has taken */
    /* The offsets of the tile's rows in its columns. A diagonal tile needs none, and has the entry of its sizes. */
    int32_t target[PLU_LARGEST_TILE];
    int32_t own[PLU_LARGEST_TILE]; /* those of the pivots' rows */
} plu_tile_task;

/* The tasks of a level need only those of earlier levels. On the host there is one level, which runs in order. */
typedef struct {
    int32_t levels, count;
    int32_t *start;
    plu_tile_task *tasks;
} plu_task_list;

/* The rows of A or of A^T. */
typedef struct {
    int32_t *start, *entry; /* `entry` counts from A's first, and is NULL if it would be 0, 1, ... */
    int32_t *unknown;       /* the position of each entry's column */
    int32_t *position;      /* of each row */
    double *unit;           /* of the unknown at each position: its scale in the reference member */
} plu_batch_rows;

/* Two entries of the record that have to be each other's mirror image, to rounding of themselves or of the lesser of
 * their diagonal entries. That is never laxer than plu_breaks_symmetry, and needs no scales. */
typedef struct {
    int32_t entry, image, diagonal[2];
} plu_mirror_pair;

/* A block of a Hermitian D. One of order 2 is factored as an LU with its rows exchanged. */
typedef struct {
    int32_t first, second; /* positions; -1 if there is no second */
    int32_t multiplier;    /* the entry of the record between them */
} plu_sign_block;

/* All arrays are in one space. Without factors, as for members too large for lanes, only `entries`, `values`, `nnz`
 * and the map are set. */
typedef struct {
    bool factored, symmetric, hermitian; /* the last says what A is, whether or not the plan is symmetric */
    int32_t n, lower, pivots, sizes;     /* the order, and where the parts of a record begin */
    int64_t values, nnz, entries;        /* where A begins, its length and the record's */
    int64_t *map_start, *map_term;       /* a plu_value_map from the caller's values */
    int32_t *source;                     /* for each entry before `sizes`, the one of A that it starts as, or a zero */
    int32_t *terms, term_words;
    plu_task_list factor, forward, backward;
    plu_batch_rows rows[2];
    plu_mirror_pair *mirrors;
    plu_sign_block *signs;
    int32_t mirror_count, sign_count;
} plu_batch_plan;

/* Consecutive members, from the first of a group on. */
typedef struct {
    plu_batch_plan plan;
    void *records;
    int lanes;
    int64_t count;
    const uint8_t *chosen; /* NULL for all */
} plu_batch_part;

/* NaN or infinite if a value or a pivot's inverse is. */
typedef struct {
    double cancellation; /* the largest (|L||U|)_kk / |u_kk|, which no scaling of A changes */
    double asymmetry;    /* the largest difference in a mirror pair, as a share of its size */
    double negative;     /* eigenvalues */
} plu_factor_report;

typedef struct {
    plu_batch_part part;
    const void *values;
    int64_t stride;
    plu_factor_report *reports;
} plu_factor_job;

typedef struct {
    double error, first_error; /* the backward error, and what it was before refinement */
    double share;              /* of b that the residual is, or that rounding may hide; rows count by their sizes */
    double steps;
} plu_solve_report;

/* Columns of each member. */
typedef struct {
    void *values;
    int64_t ld, stride;
} plu_member_columns;

/* A solve's workspace holds x, the residual, and a byte for each row of a probe's b. */
PLU_ANYWHERE static inline int64_t plu_solve_entries(int64_t n, size_t scalar_size) {
    return 2 * n + n / (int64_t)scalar_size + 1;
}

typedef struct {
    plu_batch_part part;
    plu_transpose op;
    plu_member_columns b, x; /* without values, b is that of a probe and x is dropped */
    int cols;
    bool checked;
    int most_steps;
    double target;             /* the backward error at which refinement stops */
    void *workspace;           /* plu_solve_entries for each host thread, or for each group and column */
    plu_solve_report *reports; /* if checked: those of all members for the first column, and so on */
} plu_solve_job;

typedef struct {
    int tile; /* the order of the largest that fits the registers */
    int (*lanes)(const plu_space *space, int64_t count);
    plu_status (*factor)(plu_space *space, const plu_factor_job *job);
    plu_status (*solve)(plu_space *space, const plu_solve_job *job);
} plu_batch_kernels;

#define PLU_DECLARE_BATCH_KERNELS(t)                                                                                   \
    extern const plu_batch_kernels plu_##t##batch_portable, plu_##t##batch_avx2, plu_##t##batch_avx512,                \
        plu_##t##batch_gpu;
PLU_EACH_TYPE(PLU_DECLARE_BATCH_KERNELS)
