/* stages.h: when each front is factored, and where its update lives meanwhile. Sizes and offsets are in scalars. */
#pragma once
#include "analyze/plan.h"

typedef struct {
    int32_t count;
    int32_t *start; /* stage t is fronts[start[t]] to fronts[start[t + 1] - 1], which do not depend on each other */
    int32_t *fronts;
    int64_t *update;        /* for each front, its update's offset in the arena */
    int64_t *gap, *gap_end; /* for each stage, the part of the arena that holds no update */
    int64_t size;           /* of the arena */
    int64_t kept;           /* the roots' updates lie below this */
} plu_stages;

static inline int64_t plu_update_scalars(const plu_front *f) {
    return plu_round_up((int64_t)PLU_UPPER_LD(f) * f->u, 8);
}
static inline int64_t plu_panel_scalars(const plu_front *f) { return (int64_t)(f->ld + PLU_UPPER_LD(f)) * f->s; }

/* Makes the stages as wide as an arena of `budget` allows; the arena is larger only if one front at a time needs more.
 * With `paged`, each stage's gap has room for its panels, rounded up to 8 each. */
plu_status plu_stages_build(plu_context *context, const plu_plan *plan, int64_t budget, bool paged, plu_stages *stages);
void plu_stages_free(plu_context *context, plu_stages *stages); /* accepts zeroed stages, and leaves them so */
