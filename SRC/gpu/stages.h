/* stages.h: when each front is factored, and where its contribution block lives meanwhile. Sizes and offsets are in
 * scalars. */
#pragma once
#include "analyze/plan.h"
#include "gpu/fused.h"
#include "gpu/tiles.h"

typedef struct {
    bool paged;             /* a front takes its panels from the gap of its stage */
    const plu_fused *fused; /* these fronts are in no stage; may be NULL */
} plu_stage_needs;

typedef struct {
    plu_stage_needs needs;
    int32_t count;
    int32_t *start; /* stage t is fronts[start[t]] to fronts[start[t + 1] - 1], which do not depend on each other */
    int32_t *fronts;
    int64_t *contribution;  /* for each front, its contribution block's offset in the arena */
    int64_t *gap, *gap_end; /* for each stage, the part of the arena that holds no contribution block */
    int64_t size;           /* of the arena */
    int64_t kept;           /* the roots' contribution blocks lie below this */
} plu_stages;

static inline int64_t plu_contribution_scalars(const plu_plan *plan, int32_t f) {
    const plu_front *front = &plan->tree.fronts[f];
    int32_t step = plu_device_contribution_step(plan->layout.symmetric, front->parent);
    return plu_round_up(plu_stairs_size(plan->layout.panels[f].upper_ld, step, front->u), 8);
}
static inline int64_t plu_panel_scalars(const plu_plan *plan, int32_t f) {
    return plan->layout.panels[f].end - plan->layout.panels[f].lower;
}

/* Makes the stages as wide as an arena of `budget` allows; the arena is larger only if one front at a time needs more.
 * Each stage's gap has room for its fronts' panels, if they are paged, rounded up to 8 each. */
plu_status plu_stages_build(plu_context *context, const plu_plan *plan, int64_t budget, plu_stage_needs needs,
                            plu_stages *stages);
void plu_stages_free(plu_context *context, plu_stages *stages); /* accepts zeroed stages, and leaves them so */
