/* recycler.h: for a while, hands a context's large blocks from one step on to the next. The system would take their
 * pages back, and clear others for the next step, which costs an analysis as much as several of its passes. */
#pragma once
#include "base/context.h"

#include <pthread.h>

enum { PLU_RECYCLED_BLOCKS = 256 };

typedef struct {
    plu_context *context;
    plu_heap heap; /* the context's own, to which every block belongs */
    pthread_mutex_t lock;
    int count;
    struct {
        void *address;
        size_t bytes;
        bool idle;
    } blocks[PLU_RECYCLED_BLOCKS];
    size_t held, peak; /* bytes. Idle blocks never raise the second */
} plu_recycler;

/* Until it stops, no copy of the context's heap may be kept. */
void plu_start_recycling(plu_context *context, plu_recycler *recycler);
/* Frees the idle blocks. The others live on. */
void plu_stop_recycling(plu_recycler *recycler);
