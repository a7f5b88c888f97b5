/* chunks.c: see chunks.h. */
#include "analyze/order/chunks.h"

typedef struct {
    plu_scratch *callers;
    void (*body)(plu_scratch *scratch, void *job, plu_chunk chunk);
    void *job;
} loop;

static void run_with_scratch(void *job, plu_chunk chunk) {
    const loop *l = job;
    plu_scratch *scratch = chunk.index == 0 ? l->callers : plu_scratch_borrow(l->callers->pool);
    if (!scratch) return;
    l->body(scratch, l->job, chunk);
    if (chunk.index > 0) plu_scratch_return(scratch);
}

void plu_for_chunks_with_scratch(plu_scratch *scratch, int32_t n, int chunks,
                                 void (*body)(plu_scratch *scratch, void *job, plu_chunk chunk), void *job) {
    const plu_scratch_mark mark = scratch->top;
    plu_for_chunks(n, chunks, run_with_scratch, &(loop){scratch, body, job});
    scratch->top = mark;
}
