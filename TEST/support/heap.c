/* heap.c: see heap.h. */
#include "support/heap.h"

#include <stdlib.h>
#include <string.h>

static void *allocate(void *self, size_t bytes) {
    plu_test_heap *heap = self;
    void *block = NULL;
    if (heap->requests++ == heap->fail_at) {
        heap->failed = true;
        return NULL;
    }
    if (posix_memalign(&block, 64, bytes) != 0) return NULL;
    memset(block, 0xff, PLU_MIN(bytes, (size_t)1 << 24)); /* NaNs and -1s, so that a read before a write shows */
    heap->live++;
    return block;
}

static void release(void *self, void *block) {
    plu_test_heap *heap = self;
    heap->live--;
    free(block);
}

plu_heap plu_test_heap_of(plu_test_heap *heap) { return (plu_heap){allocate, release, heap}; }
