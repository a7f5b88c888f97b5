/* fused.c: see fused.h. */
#include "gpu/fused.h"

enum { FEW_FRONTS = 6 };

typedef struct {
    int32_t fronts; /* of its subtree; 0 if that cannot be fused */
    int32_t peak;   /* of the stack, until the front has been assembled */
} measure;

static int32_t block_scalars(const plu_front *front) { return front->u * front->u; }

static measure measure_subtree(const plu_assembly_tree *tree, const measure *measures, const plu_front *front) {
    measure total = {1, 0};
    if (front->parent < 0 || front->s == 0 || front->s > PLU_FUSED_PIVOTS || front->s + front->u > PLU_WINDOW ||
        front->children > PLU_WINDOW)
        return (measure){0, 0};
    for (int32_t k = front->child, height = 0; k < front->child + front->children; k++) {
        const measure child = measures[tree->children[k]];
        const int32_t block = block_scalars(&tree->fronts[tree->children[k]]);
        total.fronts += child.fronts;
        total.peak = PLU_MAX(total.peak, height + PLU_MAX(child.peak, block));
        height += block;
        if (child.fronts == 0 || total.peak > PLU_FUSED_STACK) return (measure){0, 0};
    }
    return total;
}

/* A block takes the place of its first child's. */
static void stack_children(const plu_assembly_tree *tree, const plu_front *front, int64_t height, plu_fused *fused) {
    for (int32_t k = front->child; k < front->child + front->children; k++) {
        fused->offset[tree->children[k]] = height;
        height += block_scalars(&tree->fronts[tree->children[k]]);
    }
}

static void choose_subtrees(const plu_assembly_tree *tree, const measure *measures, int32_t most, plu_fused *fused) {
    for (int32_t root = tree->front_count - 1; root >= 0;) {
        const int32_t fronts = measures[root].fronts;
        if (fronts == 0 || fronts > most) {
            fused->offset[root--] = -1;
            continue;
        }
        fused->subtrees[fused->count++] = (plu_task){root, root - fronts + 1};
        fused->fronts += fronts;
        fused->offset[root] = fused->scalars;
        fused->scalars += block_scalars(&tree->fronts[root]);
        for (int32_t f = root; f > root - fronts; f--)
            stack_children(tree, &tree->fronts[f], f == root ? 0 : fused->offset[f], fused);
        root -= fronts;
    }
}

plu_status plu_fuse_subtrees(plu_context *context, const plu_plan *plan, int32_t parts, plu_fused *fused) {
    plu_status status = PLU_OK;
    const plu_assembly_tree *tree = &plan->tree;
    measure *measures = NULL;
    int32_t able = 0;
    *fused = (plu_fused){0};
    PLU_TRY(PLU_NEW(context, &measures, tree->front_count));
    PLU_TRY(PLU_NEW(context, &fused->offset, tree->front_count));
    for (int32_t f = 0; f < tree->front_count; f++) {
        measures[f] = measure_subtree(tree, measures, &tree->fronts[f]);
        able += measures[f].fronts > 0;
    }
    PLU_TRY(PLU_NEW(context, &fused->subtrees, able));
    choose_subtrees(tree, measures, able >= 2 * (int64_t)parts ? PLU_MAX(able / parts, FEW_FRONTS) : 0, fused);
done:
    plu_free(context, measures);
    return status;
}

void plu_fused_free(plu_context *context, plu_fused *fused) {
    plu_free(context, fused->subtrees);
    plu_free(context, fused->offset);
    *fused = (plu_fused){0};
}
