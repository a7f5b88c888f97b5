/* entries.h: the entries of A grouped by the front that takes them, so that a panel is filled just before its use. */
#pragma once
#include "analyze/plan.h"

typedef struct {
    int64_t *start; /* front_count + 1 */
    int64_t *index; /* into A's values */
} plu_front_entries;

/* Leaves nothing on failure. */
plu_status plu_front_entries_build(plu_context *context, const plu_plan *plan, const plu_csr *a,
                                   plu_front_entries *entries);
void plu_front_entries_free(plu_context *context, plu_front_entries *entries);
