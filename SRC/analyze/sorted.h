/* sorted.h: sorting and searching lists of indices. */
#pragma once
#include "base/anywhere.h"
#include "base/internal.h"

#include <stdint.h>

enum { PLU_LONG_LIST = 200 };
PLU_INTERNAL void plu_sort_long_list(int32_t *list, int64_t count);

/* Shell's method: in place, and plain insertion on the short lists that are the rule. */
static inline void plu_sort_indices(int32_t *list, int64_t count) {
    if (count >= PLU_LONG_LIST) {
        plu_sort_long_list(list, count);
        return;
    }
    int64_t gap = 1;
    while (gap < count / 16) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
        for (int64_t i = gap; i < count; i++) {
            int32_t item = list[i];
            int64_t j = i;
            for (; j >= gap && list[j - gap] > item; j -= gap) list[j] = list[j - gap];
            list[j] = item;
        }
    }
}

/* The same for distinct items. Those of a short list count the smaller ones, which takes no unforeseen branch. */
static inline void plu_sort_distinct(int32_t *list, int32_t count) {
    enum { LANES = 4, SHORT = 128 };
    typedef int32_t lanes __attribute__((vector_size(LANES * sizeof(int32_t))));
    int32_t item[SHORT + LANES];
    if (count < LANES || count > SHORT) {
        plu_sort_indices(list, count);
        return;
    }
    for (int32_t k = 0; k < count; k++) item[k] = list[k];
    for (int32_t k = 0; k < LANES; k++) item[count + k] = list[0];
    for (int32_t k = 0; k < count; k += LANES) {
        lanes own = {item[k], item[k + 1], item[k + 2], item[k + 3]}, rank = {0};
        for (int32_t j = 0; j < count; j++) rank -= own > item[j];
        for (int32_t j = 0; j < LANES; j++) list[rank[j]] = own[j];
    }
}

/* How many items of the ascending list are below `key`. */
PLU_ANYWHERE static inline int32_t plu_count_below(const int32_t *list, int32_t count, int32_t key) {
    if (count == 0) return 0;
    const int32_t *base = list;
    for (int32_t half; (half = count / 2) > 0; count -= half) base += base[half] < key ? half : 0;
    return (int32_t)(base - list) + (*base < key);
}

/* The same for distinct items, at no cost if the key is at index `guess`. */
static inline int32_t plu_search_from(const int32_t *list, int32_t count, int32_t key, int32_t guess) {
    return guess < count && list[guess] == key ? guess : plu_count_below(list, count, key);
}
