/* numbering.h: numbers some of the ids 0 .. n-1 in ascending order, with two bits of memory for each id. */
#pragma once
#include "mpi/analyze/temporaries.h"

typedef struct {
    uint32_t marked;
    int32_t before; /* the marks in earlier words */
} plu_numbering;

static inline plu_status plu_numbering_open(plu_temporaries *w, int64_t n, plu_numbering **numbering) {
    return PLU_TEMP_ZERO(w, numbering, n / 32 + 1);
}

static inline void plu_numbering_mark(plu_numbering *numbering, int32_t id) {
    numbering[id >> 5].marked |= 1U << (id & 31);
}

static inline bool plu_has_number(const plu_numbering *numbering, int32_t id) {
    return numbering[id >> 5].marked >> (id & 31) & 1;
}

/* Without the instruction for it, __builtin_popcount is a call. */
static inline int32_t plu_count_bits(uint32_t x) {
    x -= x >> 1 & 0x55555555U;
    x = (x & 0x33333333U) + (x >> 2 & 0x33333333U);
    return (int32_t)(((x + (x >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24);
}

/* Ends the marking, and returns how many ids have a number. */
static inline int32_t plu_numbering_seal(plu_numbering *numbering, int64_t n) {
    int32_t count = 0;
    for (int64_t k = 0; k <= n / 32; k++) {
        numbering[k].before = count;
        count += plu_count_bits(numbering[k].marked);
    }
    return count;
}

static inline int32_t plu_number_of(const plu_numbering *numbering, int32_t id) {
    return numbering[id >> 5].before + plu_count_bits(numbering[id >> 5].marked & ((1U << (id & 31)) - 1));
}
