/* layout.h: where the factors of an assembly tree lie in one buffer, and what they cost.
 * Invariant: panels are in the order of the fronts, so a subtree is a range of the buffer.
 *
 *     F11 = L11 U11      L21 = F21 U11^-1      U12 = L11^-1 F12      contribution block = F22 - L21 U12
 *
 * In an LU a front has two panels of s columns each, stored by columns, one after the other:
 *     the L panel: L11 and U11 in rows 0 .. s-1, zeros, L21 from row `below`;
 *     the U panel: the transpose of U12, so that it has the shape of L21.
 * In a symmetric front U = D L^*, so there is only the L panel, with D for U11 and stored as stairs (base/stairs.h). */
#pragma once
#include "analyze/assembly_tree.h"
#include "base/stairs.h"
#include "matrix/csr.h"

/* In a large front, `lower`, `below` and `upper_ld` are rounded up to multiples of 8. */
typedef struct {
    int64_t lower, upper, end; /* where the panels begin and end, in scalars */
    int64_t ld;                /* the length of the L panel's columns: below + upper_ld */
    int32_t below;             /* s */
    int32_t upper_ld;          /* u: the length of the U panel's columns */
} plu_panels;

typedef struct {
    bool symmetric;
    plu_panels *panels; /* of each front */
    int64_t size;       /* scalars in the buffer, padding included */
    double flops;       /* of one factorization in a real type */

    /* The scatter map of A, which plu_plan_targets sets. The GPU can do without, if it is lent A's pattern on the host.
     */
    plu_csr pattern;
    int64_t nnz;
    int64_t *target; /* for each entry, its offset in the buffer; -1 if it is open, or the mirror image of another */
} plu_factor_layout;

static inline int32_t plu_panel_step(const plu_factor_layout *layout) { return layout->symmetric ? PLU_PANEL_STEP : 0; }

/* Entry (i, j) of an L panel lies at this offset in the buffer, plus i. */
static inline int64_t plu_panel_column(const plu_factor_layout *layout, const plu_panels *panels, int32_t j) {
    return panels->lower + plu_stairs_column(panels->ld, plu_panel_step(layout), j);
}

/* A pivot with m rows below it costs m divisions and 2 m^2 flops, or m (m + 1) for one triangle; this is the sum for
 * m = u .. u + s - 1. */
static inline double plu_front_flops(bool symmetric, double s, double u) {
    double sum = s * u + s * (s - 1) / 2, squares = s * u * (u + s - 1) + s * (s - 1) * (2 * s - 1) / 6;
    return symmetric ? 2 * sum + squares : sum + 2 * squares;
}

/* A front's time on a core, in flops. The lesser terms stand for the passes over memory and the calls. */
static inline double plu_front_cost(const plu_front *front) {
    double s = front->s, u = front->u;
    return 2 * s * (s * s / 3 + s * u + u * u) + 30 * (s + u) * (s + u) + 4000;
}

/* Sets all but the scatter map, in a zeroed layout. */
PLU_INTERNAL plu_status plu_lay_out(plu_context *context, const plu_assembly_tree *tree, bool symmetric,
                                    plu_factor_layout *layout);
void plu_factor_layout_free(plu_context *context, plu_factor_layout *layout); /* accepts a zeroed one, and leaves one */
