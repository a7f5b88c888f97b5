/* part.h: some subtrees of a plan, cut out as a plan of their own that stops short.
 * Its fronts keep their sequence, and so do the rows of each: a root's contribution block is that front's contribution
 * block in the whole. */
#pragma once
#include "analyze/plan.h"

typedef struct {
    /* An outline whose row_position and col_position are the identity: give plu_plan_targets a matrix that is numbered
     * by the part's positions. Its open positions are the rows of its roots, and the extra ones. */
    plu_plan plan;
    int32_t *whole_position; /* of each of its positions; the pivots ascend, and so do the open ones */
    int32_t *roots;          /* its front for each root that was named */
} plu_part;

/* `roots` are ascending fronts of `whole`, none inside another's subtree; there may be none. `extra` lists positions
 * outside the subtrees that are to be open even if no root has them. `whole` may be freed
 * afterwards. Time and memory follow the part's size. Frees what it made on failure. */
PLU_INTERNAL plu_status plu_part_cut(plu_context *context, const plu_plan *whole, const int32_t *roots,
                                     int32_t root_count, const int32_t *extra, int32_t extra_count, plu_part *part);
/* The part's number for a position of the whole, or -1. */
PLU_INTERNAL int32_t plu_part_position(const plu_part *part, int32_t whole_position);
PLU_INTERNAL void plu_part_free(plu_context *context, plu_part *part); /* accepts a zeroed part, and leaves one */
