/* recycler.c: see recycler.h. */
#include "base/recycler.h"

enum { LEAST_BYTES = 1 << 20 };

/* The smallest idle block with `least` to `most` bytes, or -1. */
static int find_idle(const plu_recycler *r, size_t least, size_t most) {
    int best = -1;
    for (int k = 0; k < r->count; k++) {
        if (!r->blocks[k].idle || r->blocks[k].bytes < least || r->blocks[k].bytes > most) continue;
        most = r->blocks[best = k].bytes;
    }
    return best;
}

/* Frees idle blocks until at most so many bytes are held. The largest go first, since they fit the fewest requests. */
static void shrink(plu_recycler *r, size_t held) {
    while (r->held > held) {
        int largest = -1;
        for (int k = 0; k < r->count; k++)
            if (r->blocks[k].idle && (largest < 0 || r->blocks[k].bytes > r->blocks[largest].bytes)) largest = k;
        if (largest < 0) return;
        r->heap.release(r->heap.self, r->blocks[largest].address);
        r->held -= r->blocks[largest].bytes;
        r->blocks[largest] = r->blocks[--r->count];
    }
}

static void *take_new(plu_recycler *r, size_t bytes) {
    shrink(r, r->peak > bytes ? r->peak - bytes : 0);
    void *address = r->heap.allocate(r->heap.self, bytes);
    if (!address || r->count == PLU_RECYCLED_BLOCKS) return address;
    r->blocks[r->count].address = address;
    r->blocks[r->count].bytes = bytes;
    r->blocks[r->count++].idle = false;
    r->held += bytes;
    r->peak = PLU_MAX(r->peak, r->held);
    return address;
}

static void *allocate(void *self, size_t bytes) {
    plu_recycler *r = self;
    if (bytes < LEAST_BYTES) return r->heap.allocate(r->heap.self, bytes);
    pthread_mutex_lock(&r->lock);
    const int k = find_idle(r, bytes, 2 * PLU_MIN(bytes, SIZE_MAX / 2));
    if (k >= 0) r->blocks[k].idle = false;
    void *address = k >= 0 ? r->blocks[k].address : take_new(r, bytes);
    pthread_mutex_unlock(&r->lock);
    return address;
}

static void release(void *self, void *address) {
    plu_recycler *r = self;
    bool kept = false;
    pthread_mutex_lock(&r->lock);
    for (int k = 0; k < r->count && !kept; k++)
        if (r->blocks[k].address == address) kept = r->blocks[k].idle = true;
    pthread_mutex_unlock(&r->lock);
    if (!kept) r->heap.release(r->heap.self, address);
}

void plu_start_recycling(plu_context *context, plu_recycler *recycler) {
    *recycler = (plu_recycler){context, context->heap, .lock = PTHREAD_MUTEX_INITIALIZER};
    context->heap = (plu_heap){allocate, release, recycler};
}

void plu_stop_recycling(plu_recycler *recycler) {
    shrink(recycler, 0);
    recycler->context->heap = recycler->heap;
    pthread_mutex_destroy(&recycler->lock);
}
