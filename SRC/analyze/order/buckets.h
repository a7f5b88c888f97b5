/* buckets.h: a priority queue of vertices with small integer keys. Of those with the least key, the newest is first. */
#pragma once
#include "analyze/order/scratch.h"

#include <string.h>

typedef struct {
    int32_t next, previous, key;
} plu_bucket_link;

typedef struct {
    int32_t keys, least; /* no key in use is below `least` */
    int32_t *head;
    plu_bucket_link *link;
} plu_buckets;

/* For keys in [0, keys). Clear it before use. */
static inline plu_buckets plu_buckets_take(plu_scratch *scratch, int32_t vertices, int32_t keys) {
    plu_buckets queue = {.keys = keys};
    queue.head = PLU_TAKE(scratch, int32_t, keys);
    queue.link = PLU_TAKE(scratch, plu_bucket_link, vertices);
    return queue;
}

static inline void plu_buckets_clear(plu_buckets *queue) {
    memset(queue->head, -1, (size_t)queue->keys * sizeof *queue->head);
    queue->least = queue->keys;
}

static inline void plu_buckets_insert(plu_buckets *queue, int32_t v, int32_t key) {
    int32_t next = queue->head[key];
    queue->link[v] = (plu_bucket_link){next, -1, key};
    if (next >= 0) queue->link[next].previous = v;
    queue->head[key] = v;
    queue->least = PLU_MIN(queue->least, key);
}

static inline void plu_buckets_remove(plu_buckets *queue, int32_t v) {
    plu_bucket_link link = queue->link[v];
    if (link.next >= 0) queue->link[link.next].previous = link.previous;
    *(link.previous >= 0 ? &queue->link[link.previous].next : &queue->head[link.key]) = link.next;
}

/* -1 if the queue is empty. */
static inline int32_t plu_buckets_pop(plu_buckets *queue) {
    while (queue->least < queue->keys && queue->head[queue->least] < 0) queue->least++;
    if (queue->least == queue->keys) return -1;
    int32_t v = queue->head[queue->least];
    plu_buckets_remove(queue, v);
    return v;
}
