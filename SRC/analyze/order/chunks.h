/* chunks.h: the parallel loops of a dissection, which are tasks of its team.
 * Work is cut into chunks by the size of the graph alone, so that no result depends on the number of threads. */
#pragma once
#include "analyze/order/scratch.h"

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

/* Runs `body` on each chunk of [0, n), and waits for them. The calling thread takes the first at once. */
static inline void plu_for_chunks(int32_t n, int chunks, void (*body)(void *job, plu_chunk chunk), void *job) {
    if (chunks <= 1) {
        body(job, (plu_chunk){0, 0, n});
        return;
    }
#pragma omp taskgroup
    {
        for (int index = 1; index < chunks; index++) {
#pragma omp task firstprivate(index)
            body(job, plu_chunk_of(n, chunks, index));
        }
        body(job, plu_chunk_of(n, chunks, 0));
    }
}

/* The same with a stack for each chunk, the caller's for the first. What `body` takes from it is given back. A chunk is
 * left out if the pool fails. */
void plu_for_chunks_with_scratch(plu_scratch *scratch, int32_t n, int chunks,
                                 void (*body)(plu_scratch *scratch, void *job, plu_chunk chunk), void *job);
