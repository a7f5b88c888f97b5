/* temporaries.h: temporary arrays that are freed together, newest first. Unlike the dissection's scratch memory they go
 * back to the heap at once, since the factors are allocated next. */
#pragma once
#include "base/context.h"

typedef struct plu_temporaries_block {
    _Alignas(64) struct plu_temporaries_block *older;
} plu_temporaries_block;

typedef struct {
    plu_context *context;
    plu_temporaries_block *top;
} plu_temporaries;

static inline void *plu_temporaries_take(plu_temporaries *w, int64_t count, size_t size, bool zero) {
    const int64_t header = plu_ceil_div(sizeof *w->top, (int64_t)size);
    plu_temporaries_block *block = plu_allocate(w->context, header + count, size, zero);
    if (!block) return NULL;
    block->older = w->top;
    w->top = block;
    return block + 1;
}

/* PLU_CHECK(PLU_TEMP(w, &array, n)) */
#define PLU_TEMP(w, pointer, count)                                                                                    \
    ((*(pointer) = plu_temporaries_take((w), (count), sizeof **(pointer), false)) ? PLU_OK : PLU_ERR_NOMEM)
#define PLU_TEMP_ZERO(w, pointer, count)                                                                               \
    ((*(pointer) = plu_temporaries_take((w), (count), sizeof **(pointer), true)) ? PLU_OK : PLU_ERR_NOMEM)

/* Frees the arrays, and passes a status on. */
static inline plu_status plu_temporaries_close(plu_temporaries *w, plu_status status) {
    for (plu_temporaries_block *block; (block = w->top);) {
        w->top = block->older;
        plu_free(w->context, block);
    }
    return status;
}
