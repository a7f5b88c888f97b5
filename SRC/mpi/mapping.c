/* mapping.c: see mapping.h. A group of ranks is halved, and its subtrees are dealt to the halves. Where they cannot be
 * dealt evenly the costliest one is split: the group shares its root, and its children are dealt in its place. */
#include "mpi/mapping.h"
#include "analyze/sorted.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The price of sharing a front, in flops: a part of its own cost, the entries that travel, and the wait for messages.
 * The wait counts for no more than a small part of the whole, so that small systems are spread out too. */
static const double SHARING_LOSS = 0.1, ENTRY_COST = 60, WAIT_COST = 1e6, WAIT_SHARE = 0.004;

typedef struct {
    double cost;
    int32_t front;
} subtree;

typedef struct {
    plu_context *context;
    const plu_assembly_tree *tree;
    double *cost; /* of each front's subtree */
    double wait;
    plu_group *group; /* of each front; empty inside a subtree */
} mapper;

static int by_cost(const void *left, const void *right) {
    const subtree *a = left, *b = right;
    return a->cost != b->cost ? (a->cost < b->cost ? -1 : 1) : b->front - a->front;
}

/* Replaces the last subtree of an ascending list by its children, and returns the new length. */
static int32_t split_costliest(const mapper *m, subtree *list, int32_t count) {
    const plu_front *front = &m->tree->fronts[list[--count].front];
    bool many = front->children > 16;
    for (int32_t c = front->child; c < front->child + front->children; c++) {
        subtree child = {m->cost[m->tree->children[c]], m->tree->children[c]};
        int32_t at = count++;
        for (; !many && at > 0 && by_cost(&list[at - 1], &child) > 0; at--) list[at] = list[at - 1];
        list[at] = child;
    }
    if (many) qsort(list, (size_t)count, sizeof *list, by_cost);
    return count;
}

static plu_group half_of(plu_group group, int which) {
    int lower = group.size / 2;
    return which ? (plu_group){group.first + lower, group.size - lower} : (plu_group){group.first, lower};
}

/* Gives each subtree, costliest first, to the half that would end it sooner. Returns the time lost to the imbalance. */
static double deal(const mapper *m, const subtree *list, int32_t count, plu_group group, bool record) {
    double load[2] = {0, 0}, size[2] = {half_of(group, 0).size, half_of(group, 1).size};
    for (int32_t k = count - 1; k >= 0; k--) {
        int which = (load[1] + list[k].cost) * size[0] <= (load[0] + list[k].cost) * size[1];
        load[which] += list[k].cost;
        if (record) m->group[list[k].front] = half_of(group, which);
    }
    return fmax(load[0] / size[0], load[1] / size[1]) - (load[0] + load[1]) / group.size;
}

/* The number of splits that loses the least time. Changes the list. */
static int32_t best_splits(const mapper *m, subtree *list, int32_t count, plu_group group) {
    double least = INFINITY, price = 0;
    int32_t best = 0;
    for (int32_t splits = 0; price < least; splits++) {
        double loss = price + deal(m, list, count, group, false);
        if (loss < least) {
            least = loss;
            best = splits;
        }
        if (count == 0) break;
        const plu_front *front = &m->tree->fronts[list[count - 1].front];
        double order = front->s + front->u;
        price += (SHARING_LOSS * plu_front_cost(front) + ENTRY_COST * order * order) / group.size + m->wait;
        count = split_costliest(m, list, count);
    }
    return best;
}

/* `list` ascends, and has room after it for every front below its subtrees. `spare` is as large. */
static void map_group(const mapper *m, subtree *list, int32_t count, plu_group group, subtree *spare) {
    if (group.size == 1 || count == 0) return;
    memcpy(spare, list, (size_t)count * sizeof *list);
    for (int32_t splits = best_splits(m, spare, count, group); splits > 0; splits--) {
        m->group[list[count - 1].front] = group;
        count = split_costliest(m, list, count);
    }
    deal(m, list, count, group, true);
    int32_t upper = 0, lower = 0;
    for (int32_t k = 0; k < count; k++) {
        if (m->group[list[k].front].first == group.first)
            spare[lower++] = list[k];
        else
            list[upper++] = list[k];
    }
    memcpy(list + upper, spare, (size_t)lower * sizeof *list);
    map_group(m, list + upper, lower, half_of(group, 0), spare);
    map_group(m, list, upper, half_of(group, 1), spare);
}

static plu_status assign_groups(mapper *m, int ranks) {
    const plu_assembly_tree *tree = m->tree;
    subtree *list = NULL;
    int32_t roots = 0;
    double total = 0;
    PLU_CHECK(PLU_NEW(m->context, &list, 2 * (int64_t)tree->front_count));
    for (int32_t f = 0; f < tree->front_count; f++) {
        m->cost[f] += plu_front_cost(&tree->fronts[f]);
        *(tree->fronts[f].parent < 0 ? &total : &m->cost[tree->fronts[f].parent]) += m->cost[f];
        if (tree->fronts[f].parent < 0) {
            list[roots++] = (subtree){m->cost[f], f};
            m->group[f] = (plu_group){0, 1};
        }
    }
    m->wait = fmin(WAIT_COST, WAIT_SHARE * total / ranks);
    qsort(list, (size_t)roots, sizeof *list, by_cost);
    map_group(m, list, roots, (plu_group){0, ranks}, list + tree->front_count);
    plu_free(m->context, list);
    return PLU_OK;
}

plu_status plu_assign_groups(plu_context *context, const plu_assembly_tree *tree, int ranks, plu_group **group) {
    PLU_CHECK(PLU_NEW_ZERO(context, group, tree->front_count));
    mapper m = {.context = context, .tree = tree, .group = *group};
    PLU_CHECK(PLU_NEW_ZERO(context, &m.cost, tree->front_count));
    plu_status status = assign_groups(&m, ranks);
    plu_free(context, m.cost);
    return status;
}

/* The grid is as square as can be. Products want wide tiles, and balance wants several for each rank. */
static void choose_grid(plu_node *node, plu_memory memory) {
    int32_t rows = (int32_t)sqrt(node->group.size);
    while (node->group.size % rows) rows--;
    node->extent[PLU_ROWS] = rows;
    node->extent[PLU_COLS] = node->group.size / rows;
    int64_t widest = memory == PLU_DEVICE ? 1024 : 256, per_rank = memory == PLU_DEVICE ? 4 : 6;
    int64_t wanted = plu_round_up(((int64_t)node->s + node->u) / (per_rank * node->extent[PLU_COLS]) + 1, PLU_WINDOW);
    int64_t tiles = plu_ceil_div(node->s, PLU_MIN(wanted, widest));
    node->tile[PLU_PIVOTS] = (int32_t)plu_round_up(plu_ceil_div(node->s, tiles), PLU_WINDOW);
    node->tile[PLU_LATER] = PLU_WINDOW;
}

static void link_nodes(const plu_assembly_tree *tree, plu_mapping *mapping) {
    for (int32_t k = mapping->count - 1; k >= 0; k--) {
        plu_node *node = &mapping->nodes[k];
        int32_t front = tree->fronts[node->front].parent;
        if (front < 0) continue;
        node->parent = (int32_t)(plu_node_at(mapping, tree->fronts[front].first) - mapping->nodes);
        plu_node *parent = &mapping->nodes[node->parent];
        node->sibling = parent->child;
        parent->child = k;
        for (int32_t i = 0, later = 0; i < node->u; i++) {
            const int32_t pivot = node->rows[i] - parent->first;
            while (pivot >= parent->s && parent->rows[later] < node->rows[i]) later++;
            node->relative[i] = pivot < parent->s ? pivot : parent->s + later;
        }
    }
}

plu_status plu_mapping_build(plu_context *context, const plu_assembly_tree *tree, const plu_group *group,
                             plu_memory memory, plu_mapping *mapping) {
    *mapping = (plu_mapping){0};
    int64_t row_count = 0;
    for (int32_t f = 0; f < tree->front_count; f++)
        if (group[f].size) {
            mapping->count++;
            row_count += tree->fronts[f].u;
        }
    PLU_CHECK(PLU_NEW(context, &mapping->nodes, mapping->count));
    PLU_CHECK(PLU_NEW(context, &mapping->indices, 2 * row_count));
    int32_t *rows = mapping->indices, begin = 0;
    for (int32_t f = 0, k = 0; k < mapping->count; f++) {
        const plu_front *front = &tree->fronts[f];
        if (!group[f].size) continue;
        plu_node *node = &mapping->nodes[k++];
        *node = (plu_node){f, begin, front->first, front->s, front->u, -1, -1, -1, group[f], .rows = rows};
        node->relative = rows + row_count;
        memcpy(rows, tree->rows + front->rows, (size_t)front->u * sizeof *rows);
        choose_grid(node, memory);
        rows += front->u;
        begin = front->first + front->s;
    }
    link_nodes(tree, mapping);
    return PLU_OK;
}

void plu_mapping_free(plu_context *context, plu_mapping *mapping) {
    plu_free(context, mapping->nodes);
    plu_free(context, mapping->indices);
    *mapping = (plu_mapping){0};
}

const plu_node *plu_node_at(const plu_mapping *mapping, int32_t position) {
    const plu_node *node = mapping->nodes;
    for (int32_t count = mapping->count, half; (half = count / 2) > 0; count -= half)
        node += node[half].begin <= position ? half : 0;
    return node;
}

int32_t plu_node_index(const plu_node *node, int32_t position) {
    if (position < node->first + node->s) return position - node->first;
    return node->s + plu_count_below(node->rows, node->u, position);
}

int plu_owner(const plu_mapping *mapping, int32_t row, int32_t col) {
    const plu_node *node = plu_node_at(mapping, PLU_MIN(row, col));
    if (!plu_is_distributed(node)) return node->group.first;
    return plu_rank_at(node, PLU_ROWS, plu_seat_of(node, PLU_ROWS, plu_node_index(node, row)).coordinate,
                       plu_seat_of(node, PLU_COLS, plu_node_index(node, col)).coordinate);
}
