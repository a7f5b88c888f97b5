/* assembly_tree.c: links the fronts to each other: their children, and their rows' indices in the parent. */
#include "analyze/assembly_tree.h"
#include "analyze/sorted.h"

plu_status plu_list_children(plu_context *context, plu_assembly_tree *tree) {
    plu_front *fronts = tree->fronts;
    PLU_CHECK(PLU_NEW_ZERO(context, &tree->children, tree->front_count));
    for (int32_t f = 0, total = 0; f < tree->front_count; f++) {
        fronts[f].child = total += fronts[f].children; /* the range's end, until it is filled from the back */
        if (fronts[f].parent >= 0) fronts[fronts[f].parent].children++;
    }
    for (int32_t f = tree->front_count - 1; f >= 0; f--)
        if (fronts[f].parent >= 0) tree->children[--fronts[fronts[f].parent].child] = f;
    return PLU_OK;
}

static void find_in_parent(const plu_assembly_tree *tree, const plu_front *front) {
    const plu_front *parent = &tree->fronts[front->parent];
    const int32_t *rows = tree->rows + front->rows, *parent_rows = tree->rows + parent->rows;
    int32_t *relative = tree->relative + front->rows;
    int32_t k = 0;
    for (; k < front->u && rows[k] < parent->first + parent->s; k++) relative[k] = rows[k] - parent->first;
    for (int32_t index = -1; k < front->u; k++) {
        index = plu_search_from(parent_rows, parent->u, rows[k], index + 1);
        relative[k] = parent->s + index;
    }
}

static void find_among_open(const plu_assembly_tree *tree, int32_t first_open, const plu_front *root) {
    for (int64_t k = root->rows; k < root->rows + root->u; k++) tree->relative[k] = tree->rows[k] - first_open;
}

plu_status plu_find_relative_indices(plu_context *context, int32_t first_open, plu_assembly_tree *tree) {
    PLU_CHECK(PLU_NEW(context, &tree->relative, tree->row_count));
#pragma omp parallel for schedule(guided, 64) num_threads(plu_threads_for(context, tree->row_count))
    for (int32_t f = 0; f < tree->front_count; f++) {
        if (tree->fronts[f].parent >= 0)
            find_in_parent(tree, &tree->fronts[f]);
        else
            find_among_open(tree, first_open, &tree->fronts[f]);
    }
    return PLU_OK;
}

void plu_assembly_tree_free(plu_context *context, plu_assembly_tree *tree) {
    plu_free(context, tree->fronts);
    plu_free(context, tree->children);
    plu_free(context, tree->rows);
    plu_free(context, tree->relative);
    *tree = (plu_assembly_tree){0};
}
