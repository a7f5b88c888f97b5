/* layout.c: lays the fronts' panels end to end. */
#include "analyze/layout.h"

/* The library routines that factor fronts from this size on run faster on aligned columns. */
enum { LARGE_PIVOTS = 64, LARGE_ORDER = 512, ALIGNMENT = 8 };

static plu_panels place_panels(const plu_factor_layout *layout, const plu_front *front) {
    int64_t offset = layout->size;
    plu_panels panels = {.lower = offset, .below = front->s, .upper_ld = front->u};
    if (front->s >= LARGE_PIVOTS && front->s + front->u >= LARGE_ORDER) {
        panels.lower = plu_round_up(offset, ALIGNMENT);
        panels.below = (int32_t)plu_round_up(front->s, ALIGNMENT);
        panels.upper_ld = (int32_t)plu_round_up(front->u, ALIGNMENT);
    }
    panels.ld = panels.below + panels.upper_ld;
    panels.upper = panels.lower + plu_stairs_size(panels.ld, plu_panel_step(layout), front->s);
    panels.end = panels.upper + (layout->symmetric ? 0 : (int64_t)panels.upper_ld * front->s);
    return panels;
}

plu_status plu_lay_out(plu_context *context, const plu_assembly_tree *tree, bool symmetric, plu_factor_layout *layout) {
    layout->symmetric = symmetric;
    PLU_CHECK(PLU_NEW(context, &layout->panels, tree->front_count));
    for (int32_t f = 0; f < tree->front_count; f++) {
        const plu_front *front = &tree->fronts[f];
        layout->panels[f] = place_panels(layout, front);
        layout->size = layout->panels[f].end;
        layout->flops += plu_front_flops(symmetric, front->s, front->u);
    }
    return PLU_OK;
}

void plu_factor_layout_free(plu_context *context, plu_factor_layout *layout) {
    plu_free(context, layout->panels);
    plu_free(context, layout->target);
    *layout = (plu_factor_layout){0};
}
