/* weighted.h: the graphs that a dissection works on, and parallel loops over them.
 * Work is cut into chunks by the size of the graph alone, so that no result depends on the number of threads. */
#pragma once
#include "analyze/graph.h"
#include "analyze/order/scratch.h"
#include "base/scramble.h"

/* The neighbours of v are adjacent[start[v] + k] for k below degree[v]. Gaps between the lists let chunks write theirs
 * without waiting for an exact count. */
typedef struct {
    int32_t n, total_weight;
    int64_t edges; /* at least the sum of the degrees */
    int64_t *start;
    int32_t *degree, *adjacent;
    int32_t *weight; /* the rows that a vertex stands for */
    float *strength; /* beside `adjacent`: the edges that an edge stands for. NULL means 1. */
    bool unweighted; /* every weight is known to be 1 */
} plu_weighted;

static inline const int32_t *plu_neighbours(const plu_weighted *graph, int32_t v) {
    return graph->adjacent + graph->start[v];
}

enum { PLU_MAX_CHUNKS = 16, PLU_MAX_SLICES = 64 };

typedef struct {
    int index;
    int32_t begin, end;
} plu_chunk;

static inline int plu_chunk_count(int32_t n, int64_t edges) {
    int64_t worthwhile = PLU_MIN((edges + 4 * (int64_t)n) / 100000, n / 4096);
    return (int)PLU_MAX(1, PLU_MIN(worthwhile, PLU_MAX_CHUNKS));
}

/* Finer chunks, for work on the critical path whose result does not depend on them. */
static inline int plu_slice_count(int64_t edges) { return (int)PLU_MAX(1, PLU_MIN(edges / 25000, PLU_MAX_SLICES)); }

static inline plu_chunk plu_chunk_of(int32_t n, int chunks, int index) {
    return (plu_chunk){index, (int32_t)((int64_t)n * index / chunks), (int32_t)((int64_t)n * (index + 1) / chunks)};
}

/* Runs `body` on each chunk of [0, n), as tasks if there are several, and waits for them. */
static inline void plu_for_chunks(int32_t n, int chunks, void (*body)(void *job, plu_chunk chunk), void *job) {
    if (chunks == 1) {
        body(job, (plu_chunk){0, 0, n});
        return;
    }
#pragma omp taskgroup
    for (int index = 0; index < chunks; index++) {
#pragma omp task firstprivate(index)
        body(job, plu_chunk_of(n, chunks, index));
    }
}
