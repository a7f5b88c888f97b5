/* heap.h: a heap that counts its blocks and can refuse one. Each device block has a record on the host's heap, so
 * device memory is counted and refused through it too. */
#pragma once
#include "base/context.h"

#include <stdatomic.h>

typedef struct {
    long fail_at; /* the request to refuse, from 0; -1 for none */
    atomic_long requests, live;
    atomic_bool failed;
} plu_test_heap;

plu_heap plu_test_heap_of(plu_test_heap *heap);
