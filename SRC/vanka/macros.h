/* macros.h: the lists of unknowns that make the macros: as the caller gave them, or deduced from the matrix. */
#pragma once
#include "vanka/blocks.h"

/* Keeps a macro's local entries and scratch memory within reason. */
enum { PLU_LARGEST_MACRO = 4096 };

/* On the host, and from 0. */
typedef struct {
    int32_t count;
    int64_t *start;
    int32_t *index;
    int base; /* of the numbers in messages */
} plu_index_lists;

static inline int32_t plu_list_size(const plu_index_lists *lists, int32_t m) {
    return (int32_t)(lists->start[m + 1] - lists->start[m]);
}

static inline void plu_index_lists_free(plu_context *context, plu_index_lists *lists) {
    plu_free(context, lists->start);
    plu_free(context, lists->index);
    *lists = (plu_index_lists){0};
}

/* Each of these fills zeroed lists, which the caller frees after a failure too. */

/* Checks all that can be checked without the matrix. */
plu_status plu_copy_macros(plu_handle *handle, const plu_macros *view, plu_index_lists *lists);
/* From one or two given lists, of equal counts, to the unknowns of the whole matrix. */
plu_status plu_join_macros(plu_context *context, int list_count, const plu_index_lists *given,
                           const plu_block_shape *shape, plu_index_lists *macros);
/* Each pressure of the host's K with the velocities in its row. The pressures are the unknowns from `first_pressure`
 * on, or if there are none, those whose diagonal is zero or absent. */
plu_status plu_deduce_macros(plu_context *context, const plu_csr *k, int32_t first_pressure, plu_index_lists *macros);
