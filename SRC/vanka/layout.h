/* layout.h: the symbolic part of a Vanka set-up: the pattern of W, and the tables of vanka/kernels/jobs.h. */
#pragma once
#include "vanka/kernels/jobs.h"
#include "vanka/macros.h"

/* The macros of one class in one batch. */
typedef struct {
    int32_t first, count, largest;
} plu_macro_group;

/* Each field is where the batch begins; a further batch marks the ends. */
typedef struct {
    int64_t entry, visit;
    int32_t macro, group;
} plu_macro_batch;

typedef struct {
    int32_t macro_count, batch_count, mean_size, largest_size, longest_row;
    plu_macro_batch *batches; /* these two stay on the host */
    plu_macro_group *groups;

    plu_csr w;         /* without values */
    plu_macro *macros; /* by group */
    int32_t *unknowns, *source, *slot;
    int64_t *holder_start;
    plu_holder *holders;
    plu_row_visit *visits;
} plu_vanka_layout;

/* From the host's K, with arrays in `space`. A batch has at most `batch_entries` local entries, or one macro.
 * The layout must be freed after a failure too. */
plu_status plu_vanka_lay_out(plu_space *space, const plu_csr *k, const plu_index_lists *macros, int64_t batch_entries,
                             plu_vanka_layout *layout);
void plu_vanka_layout_free(plu_space *space, plu_vanka_layout *layout);
