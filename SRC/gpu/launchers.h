/* launchers.h: the launchers of the factorization's and the solve's kernels, in tables per scalar type.
 * `source` is the type of the caller's matrix or vectors: the factors' own, or its double counterpart. */
#pragma once
#include "base/type.h"
#include "gpu/tiles.h"
#include "matrix/csr.h"

#include <cuda_runtime_api.h>

/* For making the scatter map of analyze/layout.h. */
typedef struct {
    const int32_t *row_position, *col_position;
    int32_t *front_at; /* a workspace: the front of each position */
    int64_t *target;
    int32_t front_count, first_open;
} plu_entry_map;

typedef struct {
    cudaError_t (*map)(const plu_device_lu *lu, const plu_csr *a, const plu_entry_map *map, cudaStream_t stream);
    /* Scatters the scaled matrix into zeroed panels. */
    cudaError_t (*load)(const plu_scaled *a, const int64_t *target, void *panels, cudaStream_t stream);
    cudaError_t (*fused)(const plu_device_lu *lu, const plu_task *subtrees, int32_t count, cudaStream_t stream);
    /* The whole factorization of fronts of one window. For `early` see plu_launch_early. */
    cudaError_t (*small)(const plu_device_lu *lu, const plu_task *tasks, int32_t count, int threads, int32_t scalars,
                         bool early, cudaStream_t stream);
    /* Tiles come after those they wait for. Unless it `factors`, they are only assembled. */
    cudaError_t (*tiles)(const plu_device_lu *lu, const plu_task *tasks, int32_t count, bool factors, bool early,
                         cudaStream_t stream);
    /* Tests the pivots and multipliers of a front that was factored without interchanges. */
    cudaError_t (*inspect)(const plu_device_lu *lu, int32_t front, int32_t s, cudaStream_t stream);
    cudaError_t (*diagonal)(const plu_device_lu *lu, int32_t front_count, void *pivots, cudaStream_t stream);
    cudaError_t (*scatter)(int64_t count, const void *values, const int64_t *target, void *panels, cudaStream_t stream);
    cudaError_t (*move)(int64_t count, const plu_copy_piece *pieces, const void *from, void *to, cudaStream_t stream);
} plu_factor_launchers;

enum { PLU_NARROW_SOLVE = 8 };

/* The vectors of one pass of a solve, stored by rows. */
typedef struct {
    void *x; /* a row for each position */
    void *contributions;
    const int64_t *first_row; /* of each front's contribution */
    void *posted[2]; /* of one column: copies of x for the backward and the forward sweep; see solve_vector.cuh */
    int64_t awaited; /* so many scalars from `contributions` on are absent at first */
    int32_t pitch;   /* 1, or the number of columns rounded up to 4 */
    bool narrow;     /* all passes together have at most PLU_NARROW_SOLVE columns */
    bool transposed;
    int *counters; /* for each front, its arrivals, its forward and its backward progress */
    int32_t front_count, first_open;
    const plu_gate *gates;
} plu_sweep;

/* The way between the caller's vectors and the sweep's. */
typedef struct {
    plu_block vectors;
    plu_type source;
    const int32_t *position; /* NULL, and `scale` too, for vectors that are the sweep's but for their layout */
    const double *scale;
    bool conjugate;
} plu_passage;

typedef struct {
    cudaError_t (*enter)(const plu_sweep *sweep, const plu_passage *b, cudaStream_t stream); /* zeroes the counters */
    cudaError_t (*leave)(const plu_sweep *sweep, const plu_passage *x, cudaStream_t stream);
    cudaError_t (*leaves)(const plu_device_lu *lu, const plu_sweep *sweep, bool forward,
                          const plu_leaf_subtree *subtrees, const int32_t *fronts, int32_t count, cudaStream_t stream);
    /* Tasks come after those they wait for. */
    cudaError_t (*blocks)(const plu_device_lu *lu, const plu_sweep *sweep, bool forward, const plu_solve_task *tasks,
                          int32_t count, cudaStream_t stream);
    /* Applies D^-1 to the first `count` rows, and conjugates them if the factors are Hermitian. */
    cudaError_t (*divide)(const plu_device_lu *lu, const plu_sweep *sweep, int32_t count, cudaStream_t stream);
    /* Fills the tree's inverses, for these tasks of the backward sweep. */
    cudaError_t (*invert)(const plu_device_lu *lu, const plu_solve_task *tasks, int32_t count, cudaStream_t stream);
    /* Adds the contributions of these roots to the open rows. */
    cudaError_t (*deliver)(const plu_device_lu *lu, const plu_sweep *sweep, const int32_t *roots, int32_t count,
                           cudaStream_t stream);
} plu_solve_launchers;

#define PLU_DECLARE(t)                                                                                                 \
    extern const plu_factor_launchers plu_##t##factor_launchers;                                                       \
    extern const plu_solve_launchers plu_##t##solve_launchers;
PLU_EACH_TYPE(PLU_DECLARE)
#undef PLU_DECLARE
