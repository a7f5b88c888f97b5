/* prefetch.h: GCC takes a function that only prefetches for one without effect, and drops its calls unless they are
 * inlined first. */
#pragma once

#define PLU_PREFETCHER __attribute__((always_inline)) static inline void
