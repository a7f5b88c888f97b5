/* scratch.c: see scratch.h. A stack is a list of blocks, which it keeps until the pool closes. */
#include "analyze/order/scratch.h"

#include <omp.h>

enum { LINE = 64, FIRST_BLOCK = 256 << 10, AMPLE_BLOCK = 8 << 20 };

/* Apart from its memory, whose first touch is slow and is left to the threads that fill it. */
struct plu_scratch_block {
    plu_scratch_block *next;
    char *memory;
    size_t size;
};

/* The stacks have all been returned. */
static void close_pool(plu_scratch_pool *pool) {
    while (pool->idle) {
        plu_scratch *scratch = pool->idle;
        pool->idle = scratch->next_idle;
        while (scratch->blocks) {
            plu_scratch_block *block = scratch->blocks;
            scratch->blocks = block->next;
            plu_free(pool->context, block->memory);
            plu_free(pool->context, block);
        }
        plu_free(pool->context, scratch);
    }
    pthread_mutex_destroy(&pool->lock);
}

plu_status plu_scratch_run(plu_context *context, int64_t size, void (*step)(plu_scratch *scratch, void *job),
                           void *job) {
    plu_scratch_pool pool = {.context = context, .lock = PTHREAD_MUTEX_INITIALIZER};
    plu_scratch *scratch = plu_scratch_borrow(&pool);
    if (scratch) {
#pragma omp parallel num_threads(plu_threads_for(context, size))
        if (omp_get_thread_num() == 0) step(scratch, job);
        plu_scratch_return(scratch);
    }
    close_pool(&pool);
    return atomic_load(&pool.failed) ? PLU_ERR_NOMEM : PLU_OK;
}

static void *allocate(plu_scratch_pool *pool, size_t bytes) {
    void *block = plu_allocate(pool->context, 1, bytes, false);
    if (!block) atomic_store(&pool->failed, true);
    return block;
}

plu_scratch *plu_scratch_borrow(plu_scratch_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    plu_scratch *scratch = pool->idle;
    if (scratch) pool->idle = scratch->next_idle;
    pthread_mutex_unlock(&pool->lock);
    if (scratch) return scratch;
    scratch = allocate(pool, sizeof *scratch);
    if (scratch) *scratch = (plu_scratch){.pool = pool};
    return scratch;
}

void plu_scratch_return(plu_scratch *scratch) {
    plu_scratch_pool *pool = scratch->pool;
    scratch->top = (plu_scratch_mark){0};
    pthread_mutex_lock(&pool->lock);
    scratch->next_idle = pool->idle;
    pool->idle = scratch;
    pthread_mutex_unlock(&pool->lock);
}

/* Moves the first unused block with enough room, or else a new one, to just after the top. */
static bool advance(plu_scratch *scratch, size_t bytes) {
    plu_scratch_block *top = scratch->top.block;
    plu_scratch_block **unused = top ? &top->next : &scratch->blocks, **link = unused;
    while (*link && (*link)->size < bytes) link = &(*link)->next;
    plu_scratch_block *block = *link;
    if (block) {
        *link = block->next;
    } else {
        size_t size = PLU_MAX(bytes, top ? PLU_MIN(2 * top->size, (size_t)AMPLE_BLOCK) : (size_t)FIRST_BLOCK);
        block = allocate(scratch->pool, sizeof *block);
        if (!block) return false;
        *block = (plu_scratch_block){.memory = allocate(scratch->pool, size), .size = size};
        if (!block->memory) {
            plu_free(scratch->pool->context, block);
            return false;
        }
    }
    block->next = *unused;
    *unused = block;
    scratch->top = (plu_scratch_mark){block, 0};
    return true;
}

void *plu_scratch_take(plu_scratch *scratch, int64_t count, size_t size) {
    size_t bytes = ((size_t)count * size + LINE - 1) / LINE * LINE;
    plu_scratch_mark *top = &scratch->top;
    if ((!top->block || top->used + bytes > top->block->size) && !advance(scratch, bytes)) return NULL;
    top->used += bytes;
    return top->block->memory + top->used - bytes;
}
