/* loop.h: a parallel loop for the paths that a tiny system takes, where even a region of one thread would cost more
 * than the work. */
#pragma once
#include "base/threads.h"

#include <omp.h>
#include <stdbool.h>
#include <stdint.h>

typedef void plu_loop_body(void *job, int64_t begin, int64_t end);

/* Gives each thread one range of 0 .. count-1. */
static inline void plu_loop(int threads, int64_t count, plu_loop_body *body, void *job) {
    if (threads == 1) {
        body(job, 0, count);
        return;
    }
#pragma omp parallel num_threads(plu_start_threads(threads))
    body(job, count * omp_get_thread_num() / omp_get_num_threads(),
         count * (omp_get_thread_num() + 1) / omp_get_num_threads());
}

/* For what the ranges find together. */
static inline void plu_lower_to(int64_t *least, int64_t value) {
    int64_t seen = __atomic_load_n(least, __ATOMIC_RELAXED);
    while (value < seen && !__atomic_compare_exchange_n(least, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}
