/* index_set.h: gathers indices, with repeats, into an ascending list. Each has a bit, and only the words in use need
 * sorting. */
#pragma once
#include "analyze/sorted.h"
#include "base/context.h"

typedef struct {
    uint64_t *bits;
    int32_t *used; /* the words that are not zero */
    int32_t used_count;
} plu_index_set;

/* An empty set for each thread. */
typedef struct {
    int64_t words;
    uint64_t *bits;
    int32_t *used;
} plu_index_sets;

/* For indices below n. Free the sets after a failure too. */
static inline plu_status plu_index_sets_make(plu_context *context, int threads, int32_t n, plu_index_sets *sets) {
    *sets = (plu_index_sets){.words = plu_round_up(n / 64 + 2, 16)};
    PLU_CHECK(PLU_NEW_ZERO(context, &sets->bits, sets->words * threads));
    return PLU_NEW(context, &sets->used, sets->words * threads);
}

static inline void plu_index_sets_free(plu_context *context, const plu_index_sets *sets) {
    plu_free(context, sets->bits);
    plu_free(context, sets->used);
}

static inline plu_index_set plu_index_set_of(const plu_index_sets *sets, int thread) {
    return (plu_index_set){sets->bits + thread * sets->words, sets->used + thread * sets->words, 0};
}

static inline void plu_index_set_insert(plu_index_set *set, int32_t index) {
    int32_t word = index >> 6;
    set->used[set->used_count] = word;
    set->used_count += set->bits[word] == 0;
    set->bits[word] |= (uint64_t)1 << (index & 63);
}

/* Empties the set into the list, and returns its length. */
static inline int32_t plu_index_set_drain(plu_index_set *set, int32_t *list) {
    int32_t count = 0;
    plu_sort_distinct(set->used, set->used_count);
    for (int32_t k = 0; k < set->used_count; k++) {
        int32_t word = set->used[k];
        for (uint64_t bits = set->bits[word]; bits; bits &= bits - 1) list[count++] = 64 * word + __builtin_ctzll(bits);
        set->bits[word] = 0;
    }
    set->used_count = 0;
    return count;
}
