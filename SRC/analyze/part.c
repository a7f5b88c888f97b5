/* part.c: cuts subtrees out of a plan. A root's rows are its ancestors' pivots, and so lie in no chosen subtree; but
 * they may lie between two, and are therefore moved behind them all. */
#include "analyze/part.h"
#include "analyze/sorted.h"

#include <string.h>

static int32_t first_of_subtree(const plu_assembly_tree *tree, int32_t f) {
    while (tree->fronts[f].children > 0) f = tree->children[tree->fronts[f].child];
    return f;
}

/* Counts fronts, rows and pivots, and returns the sum of the roots' u. */
static int64_t measure(const plu_assembly_tree *whole, const int32_t *roots, int32_t root_count, plu_plan *plan) {
    int64_t root_rows = 0;
    for (int32_t r = 0; r < root_count; r++) {
        const plu_front *root = &whole->fronts[roots[r]], *first = &whole->fronts[first_of_subtree(whole, roots[r])];
        plan->tree.front_count += (int32_t)(root - first) + 1;
        plan->tree.row_count += root->rows + root->u - first->rows;
        plan->n += root->first + root->s - first->first;
        root_rows += root->u;
    }
    return root_rows;
}

/* Adds the roots' rows to the `count` items of the list, and makes all ascend, once each. Returns how many they are. */
static int32_t list_open(const plu_assembly_tree *whole, const int32_t *roots, int32_t root_count, int32_t *list,
                         int64_t count) {
    int32_t distinct = 0;
    for (int32_t r = 0; r < root_count; r++) {
        const plu_front *root = &whole->fronts[roots[r]];
        memcpy(list + count, whole->rows + root->rows, (size_t)root->u * sizeof *list);
        count += root->u;
    }
    plu_sort_indices(list, count);
    for (int64_t k = 0; k < count; k++)
        if (distinct == 0 || list[k] != list[distinct - 1]) list[distinct++] = list[k];
    return distinct;
}

/* Where the next subtree goes. */
typedef struct {
    int32_t front, position;
    int64_t rows;
} cursor;

static void copy_subtree(const plu_assembly_tree *whole, int32_t root, const plu_part *part, cursor *at) {
    const plu_plan *plan = &part->plan;
    int32_t first = first_of_subtree(whole, root), closed = plan->n - plan->open;
    int32_t shift = at->position - whole->fronts[first].first, end = whole->fronts[root].first + whole->fronts[root].s;
    for (int32_t f = first; f <= root; f++, at->front++) {
        const plu_front *from = &whole->fronts[f];
        int32_t parent = f == root ? -1 : at->front + (from->parent - f);
        plan->tree.fronts[at->front] =
            (plu_front){.first = at->position, .s = from->s, .u = from->u, .parent = parent, .rows = at->rows};
        for (int32_t k = 0; k < from->s; k++) part->whole_position[at->position++] = from->first + k;
        for (int32_t k = 0, index = -1; k < from->u; k++) {
            int32_t row = whole->rows[from->rows + k];
            if (row >= end) index = plu_search_from(part->whole_position + closed, plan->open, row, index + 1);
            plan->tree.rows[at->rows++] = row < end ? row + shift : closed + index;
        }
    }
}

plu_status plu_part_cut(plu_context *context, const plu_plan *whole_plan, const int32_t *roots, int32_t root_count,
                        const int32_t *extra, int32_t extra_count, plu_part *part) {
    plu_status status = PLU_OK;
    const plu_assembly_tree *whole = &whole_plan->tree;
    plu_plan *plan = &part->plan;
    cursor at = {0};
    *part = (plu_part){0};
    int64_t root_rows = measure(whole, roots, root_count, plan);
    PLU_TRY(PLU_NEW(context, &part->whole_position, plan->n + root_rows + extra_count));
    for (int32_t k = 0; k < extra_count; k++) part->whole_position[plan->n + k] = extra[k];
    plan->open = list_open(whole, roots, root_count, part->whole_position + plan->n, extra_count);
    plan->n += plan->open;
    PLU_TRY(PLU_NEW(context, &part->roots, root_count));
    PLU_TRY(PLU_NEW(context, &plan->tree.fronts, plan->tree.front_count));
    PLU_TRY(PLU_NEW(context, &plan->tree.rows, plan->tree.row_count));
    PLU_TRY(PLU_NEW(context, &plan->row_position, plan->n));
    PLU_TRY(PLU_NEW(context, &plan->col_position, plan->n));
    for (int32_t k = 0; k < plan->n; k++) plan->row_position[k] = plan->col_position[k] = k;
    for (int32_t r = 0; r < root_count; r++) {
        copy_subtree(whole, roots[r], part, &at);
        part->roots[r] = at.front - 1;
    }
    if (whole_plan->paired) PLU_TRY(PLU_NEW_ZERO(context, &plan->paired, plan->n));
    for (int32_t k = 0; whole_plan->paired && k < plan->n - plan->open; k++)
        plan->paired[k] = whole_plan->paired[part->whole_position[k]];
    PLU_TRY(plu_list_children(context, &plan->tree));
    PLU_TRY(plu_find_relative_indices(context, plan->n - plan->open, &plan->tree));
    PLU_TRY(plu_lay_out(context, &plan->tree, whole_plan->layout.symmetric, &plan->layout));
done:
    if (status != PLU_OK) plu_part_free(context, part);
    return status;
}

static int32_t find(const int32_t *list, int32_t count, int32_t key) {
    int32_t index = plu_count_below(list, count, key);
    return index < count && list[index] == key ? index : -1;
}

int32_t plu_part_position(const plu_part *part, int32_t whole_position) {
    int32_t closed = part->plan.n - part->plan.open;
    int32_t index = find(part->whole_position + closed, part->plan.open, whole_position);
    return index >= 0 ? closed + index : find(part->whole_position, closed, whole_position);
}

void plu_part_free(plu_context *context, plu_part *part) {
    plu_plan_free(context, &part->plan);
    plu_free(context, part->whole_position);
    plu_free(context, part->roots);
    *part = (plu_part){0};
}
