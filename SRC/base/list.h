/* list.h: arrays that grow. Readers use them so that no count in a header decides what is allocated. */
#pragma once
#include "base/context.h"

#include <string.h>

/* Starts zeroed. */
#define PLU_LIST(type)                                                                                                 \
    struct {                                                                                                           \
        type *item; /* NOLINT(bugprone-macro-parentheses) */                                                           \
        int64_t count, room;                                                                                           \
    }

/* `pointer` is the address of an array with room for `*room` items. A failure changes nothing. */
static inline plu_status plu_grow(plu_context *context, void *pointer, int64_t *room, int64_t needed, size_t size) {
    void *old = NULL;
    if (needed <= *room) return PLU_OK;
    void *block = plu_allocate(context, 2 * needed, size, false);
    if (!block) return PLU_ERR_NOMEM;
    memcpy(&old, pointer, sizeof old);
    if (old) memcpy(block, old, (size_t)*room * size);
    plu_free(context, old);
    memcpy(pointer, &block, sizeof block);
    *room = 2 * needed;
    return PLU_OK;
}

#define PLU_MAKE_ROOM(context, list, more)                                                                             \
    plu_grow((context), &(list).item, &(list).room, (list).count + (more), sizeof *(list).item)
/* Has a status as its value. */
#define PLU_APPEND(context, list, ...)                                                                                 \
    (PLU_MAKE_ROOM(context, list, 1) == PLU_OK ? ((list).item[(list).count] = (__VA_ARGS__), (list).count++, PLU_OK)   \
                                               : PLU_ERR_NOMEM)

typedef PLU_LIST(char) plu_bytes;
typedef PLU_LIST(double) plu_reals;
