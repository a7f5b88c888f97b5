/* collectors.h: a front adds its children one by one, so the GPU gives one with very many a tree of collectors: fronts
 * without pivots, whose contribution block is the sum of their children's. They store no factors and move no panel.
 * Invariant: a front still follows its children, but a subtree is no longer a range of fronts. */
#pragma once
#include "analyze/plan.h"

/* Its own are the tree, the layout's panels and `front_of`; the rest is the given plan's. */
typedef struct {
    plu_plan plan;
    int32_t *front_of; /* for each of the given fronts */
} plu_collected_plan;

/* A collector has up to `fan_in` children. Leaves `collected` zeroed if no front has more than twice as many; it must
 * be freed after a failure too. */
plu_status plu_add_collectors(plu_context *context, const plu_plan *plan, int32_t fan_in,
                              plu_collected_plan *collected);
void plu_collected_plan_free(plu_context *context, plu_collected_plan *collected);
