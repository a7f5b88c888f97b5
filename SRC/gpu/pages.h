/* pages.h: where panels pass through the device when the factors' buffer is on the host. Each stage's panels form a
 * page in the arena's gap, which is filled, factored and sent home. */
#pragma once
#include "gpu/factors.h"
#include "gpu/stages.h"

typedef struct {
    int64_t offset, size;       /* in the arena */
    int64_t entry, entry_count; /* a range of A's entries, sorted by stage */
    int64_t piece, piece_count;
    bool displaces; /* the stage writes where the page before it lies */
} plu_page;

typedef struct {
    plu_page *pages;
    int64_t *panel;         /* for each front, its offset in the arena */
    int64_t *slot;          /* for each entry of A, its index when sorted by stage, or -1 */
    int64_t *target;        /* for each of those indices, an offset in the arena */
    plu_copy_piece *pieces; /* from the arena to the factors' buffer */
    int64_t piece_count;
} plu_pages;

plu_status plu_pages_build(plu_context *context, const plu_plan *plan, const plu_stages *stages, plu_pages *pages);
void plu_pages_free(plu_context *context, plu_pages *pages); /* accepts zeroed pages, and leaves them so */
/* An upper bound on the pieces. */
int64_t plu_pages_most_pieces(const plu_plan *plan);
