/* scratch.h: stacks of temporary memory. A dissection needs millions of short-lived arrays; taking them from stacks
 * that tasks hand on to each other spares the heap's lock and the first touch of fresh pages. */
#pragma once
#include "base/context.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct plu_scratch_block plu_scratch_block;
typedef struct plu_scratch plu_scratch;

/* The stacks of one ordering. Once a request has been refused, the pool stays failed and all work on it winds down. */
typedef struct {
    plu_context *context;
    pthread_mutex_t lock;
    plu_scratch *idle;
    atomic_bool failed;
} plu_scratch_pool;

typedef struct {
    plu_scratch_block *block;
    size_t used;
} plu_scratch_mark;

/* Belongs to one task at a time. Assigning an earlier value to `top` gives back all that was taken since. */
struct plu_scratch {
    plu_scratch_pool *pool;
    plu_scratch_mark top;
    plu_scratch_block *blocks;
    plu_scratch *next_idle;
};

/* Runs a step on the calling thread with a pool of its own, in a team of the threads that `size` items are worth. Even
 * a team of one keeps the step's tasks out of one that the caller may be in. PLU_ERR_NOMEM if the pool has failed. */
plu_status plu_scratch_run(plu_context *context, int64_t size, void (*step)(plu_scratch *scratch, void *job),
                           void *job);

plu_scratch *plu_scratch_borrow(plu_scratch_pool *pool); /* an empty stack, or NULL */
void plu_scratch_return(plu_scratch *scratch);

/* Uninitialized memory, or NULL. Take all the arrays of a step, then ask plu_scratch_failed once. */
void *plu_scratch_take(plu_scratch *scratch, int64_t count, size_t size);
#define PLU_TAKE(scratch, type, count) ((type *)plu_scratch_take((scratch), (count), sizeof(type)))

static inline bool plu_scratch_failed(const plu_scratch *scratch) { return atomic_load(&scratch->pool->failed); }
