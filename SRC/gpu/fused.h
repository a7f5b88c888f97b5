/* fused.h: the subtrees of tiny fronts that one launch factors before the first stage, a warp for each. Their
 * contribution blocks stay on a stack in shared memory; only the roots' take a part of the arena, which no stage uses.
 */
#pragma once
#include "analyze/plan.h"
#include "gpu/factors.h"

typedef struct {
    plu_task *subtrees; /* `front` is the root, and `index` the first front */
    int64_t *offset;    /* of each front's contribution block on the stack, or of a root's in that part; else -1 */
    int32_t count, fronts;
    int64_t scalars; /* of the roots' contribution blocks */
} plu_fused;

static inline bool plu_is_fused(const plu_fused *fused, int32_t front) { return fused && fused->offset[front] >= 0; }

/* A subtree has at most one in `parts` of the fronts that could be fused, or a few. With fewer than two of those for
 * each part there are no subtrees: the device would not be full, and a warp's turns take longer than stages do. */
plu_status plu_fuse_subtrees(plu_context *context, const plu_plan *plan, int32_t parts, plu_fused *fused);
void plu_fused_free(plu_context *context, plu_fused *fused); /* accepts a zeroed one, and leaves it so */
