/* collectors.c: see collectors.h. Neighbouring siblings tend to share rows, so each collector takes a run of them. */
#include "gpu/collectors.h"
#include "base/list.h"

#include "analyze/sorted.h"

#include <string.h>

/* Entries that the contribution blocks of one front's collectors may hold at a time. */
static const double MOST_HELD = 0x1p26;

typedef struct {
    plu_context *context;
    const plu_plan *given;
    int32_t fan_in;
    plu_assembly_tree *tree;
    plu_panels *panels;
    int32_t *front_of;
    int64_t row_capacity;
    int32_t *subtree;  /* fronts in each given front's */
    int32_t *siblings; /* the fronts that the current parent is to add */
    bool *listed;      /* by position; false between collectors */
} builder;

static double block_entries(const plu_front *front) { return (double)front->u * front->u; }

/* Its empty panels lie where those of the given front `parent` begin, which keeps all panels in order. */
static plu_status append_collector(builder *b, int32_t parent, const int32_t *members, int32_t count) {
    plu_assembly_tree *tree = b->tree;
    const plu_front *above = &b->given->tree.fronts[parent];
    PLU_CHECK(
        plu_grow(b->context, &tree->rows, &b->row_capacity, tree->row_count + above->s + above->u, sizeof *tree->rows));
    int32_t *rows = tree->rows + tree->row_count, u = 0;
    for (int32_t k = 0; k < count; k++) {
        plu_front *member = &tree->fronts[members[k]];
        member->parent = tree->front_count;
        for (int64_t p = member->rows; p < member->rows + member->u; p++) {
            if (!b->listed[tree->rows[p]]) rows[u++] = tree->rows[p];
            b->listed[tree->rows[p]] = true;
        }
    }
    for (int32_t k = 0; k < u; k++) b->listed[rows[k]] = false;
    plu_sort_indices(rows, u);
    const int64_t offset = b->given->layout.panels[parent].lower;
    b->panels[tree->front_count] = (plu_panels){offset, offset, offset, .ld = u, .upper_ld = u};
    tree->fronts[tree->front_count++] = (plu_front){.u = u, .rows = tree->row_count};
    tree->row_count += u;
    return PLU_OK;
}

/* Siblings with few rows in common make a block far larger than theirs. The stages need keep only `fan_in` blocks of
 * each level at a time, so that is harmless under a parent of moderate order. */
static bool is_affordable(const builder *b, const plu_front *parent, double entries_before, double entries) {
    const double order = (double)parent->s + parent->u;
    return b->fan_in * order * order <= MOST_HELD || entries <= PLU_MAX(entries_before, MOST_HELD);
}

/* Replaces the list by its collectors, level after level, until it is short. */
static plu_status collect(builder *b, int32_t parent, int32_t *list, int32_t *count) {
    plu_assembly_tree *tree = b->tree;
    while (*count > 2 * b->fan_in) {
        const int32_t first = tree->front_count, groups = (int32_t)plu_ceil_div(*count, b->fan_in);
        double entries_before = 0, entries = 0;
        for (int32_t k = 0; k < *count; k++) entries_before += block_entries(&tree->fronts[list[k]]);
        for (int64_t g = 0; g < groups; g++) {
            const int64_t begin = g * *count / groups, end = (g + 1) * *count / groups;
            PLU_CHECK(append_collector(b, parent, list + begin, (int32_t)(end - begin)));
            entries += block_entries(&tree->fronts[first + g]);
        }
        if (!is_affordable(b, &b->given->tree.fronts[parent], entries_before, entries)) {
            tree->row_count = tree->fronts[first].rows;
            tree->front_count = first;
            break;
        }
        for (*count = 0; *count < groups; ++*count) list[*count] = first + *count;
    }
    return PLU_OK;
}

/* Lists first the few children with a large share of the subtree or of the blocks' entries, and counts them. Under a
 * collector they would lengthen the tree's longest path, or have a large block copied. */
static int32_t list_siblings(builder *b, int32_t parent) {
    const plu_assembly_tree *given = &b->given->tree;
    const int32_t *children = given->children + given->fronts[parent].child, count = given->fronts[parent].children;
    double entries = 0;
    b->subtree[parent] = 1;
    for (int32_t k = 0; k < count; k++) {
        b->subtree[parent] += b->subtree[children[k]];
        entries += block_entries(&given->fronts[children[k]]);
    }
    int32_t major = 0;
    for (int32_t k = count - 1, minor = count; k >= 0; k--) {
        const int32_t c = children[k];
        const bool large =
            b->subtree[c] > b->subtree[parent] / b->fan_in || block_entries(&given->fronts[c]) > entries / b->fan_in;
        b->siblings[large ? major++ : --minor] = b->front_of[c];
    }
    return major;
}

static plu_status append_front(builder *b, int32_t f) {
    plu_assembly_tree *tree = b->tree;
    const plu_front *front = &b->given->tree.fronts[f];
    const int32_t major = list_siblings(b, f);
    int32_t minor = front->children - major;
    PLU_CHECK(collect(b, f, b->siblings + major, &minor));
    const int32_t own = b->front_of[f] = tree->front_count++;
    for (int32_t k = 0; k < major + minor; k++) tree->fronts[b->siblings[k]].parent = own;
    tree->fronts[own] =
        (plu_front){.first = front->first, .s = front->s, .u = front->u, .parent = -1, .rows = front->rows};
    b->panels[own] = b->given->layout.panels[f];
    return PLU_OK;
}

plu_status plu_add_collectors(plu_context *context, const plu_plan *plan, int32_t fan_in,
                              plu_collected_plan *collected) {
    plu_status status = PLU_OK;
    const plu_assembly_tree *given = &plan->tree;
    plu_assembly_tree *tree = &collected->plan.tree;
    builder b = {context, plan, PLU_MAX(fan_in, 2), tree, .row_capacity = given->row_count};
    int32_t widest = 0;
    *collected = (plu_collected_plan){0};
    for (int32_t f = 0; f < given->front_count; f++) widest = PLU_MAX(widest, given->fronts[f].children);
    if (widest <= 2 * (int64_t)b.fan_in) return PLU_OK;
    /* Each level has at most half as many fronts as the one below, rounded up. */
    const int64_t most_fronts = 3 * (int64_t)given->front_count;
    collected->plan = *plan;
    *tree = (plu_assembly_tree){.row_count = given->row_count};
    PLU_TRY(PLU_NEW(context, &collected->plan.layout.panels, most_fronts));
    PLU_TRY(PLU_NEW(context, &collected->front_of, given->front_count));
    PLU_TRY(PLU_NEW(context, &tree->fronts, most_fronts));
    PLU_TRY(PLU_NEW(context, &tree->rows, given->row_count));
    PLU_TRY(PLU_NEW(context, &b.subtree, given->front_count));
    PLU_TRY(PLU_NEW(context, &b.siblings, widest));
    PLU_TRY(PLU_NEW_ZERO(context, &b.listed, plan->n));
    b.panels = collected->plan.layout.panels;
    b.front_of = collected->front_of;
    memcpy(tree->rows, given->rows, (size_t)given->row_count * sizeof *tree->rows);
    for (int32_t f = 0; f < given->front_count; f++) PLU_TRY(append_front(&b, f));
    PLU_TRY(plu_list_children(context, tree));
    PLU_TRY(plu_find_relative_indices(context, plan->n - plan->open, tree));
done:
    plu_free(context, b.subtree);
    plu_free(context, b.siblings);
    plu_free(context, b.listed);
    return status;
}

void plu_collected_plan_free(plu_context *context, plu_collected_plan *collected) {
    plu_assembly_tree_free(context, &collected->plan.tree);
    plu_free(context, collected->plan.layout.panels);
    plu_free(context, collected->front_of);
    *collected = (plu_collected_plan){0};
}
