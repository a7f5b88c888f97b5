/* counts.c: the column counts of the factor, in time nearly linear in the graph, after Gilbert, Ng and Peyton.
 *
 * Row i of L is the union of the paths from i's earlier neighbours up to i. Weigh each leaf of that union +1, the
 * common ancestor of each two successive leaves -1, and i itself -1: the weights in a node's subtree then sum to one
 * if the node is in the row, and to zero if not. Ancestors are found along heavy paths rather than with disjoint
 * sets, so that the rows are independent. */
#include "analyze/etree.h"
#include "analyze/sorted.h"

#include <omp.h>

enum { LAST_ROWS = 64 }; /* may be dense, so they go first and one by one */

typedef struct {
    plu_etree *tree;
    int32_t *path_end; /* the last of the consecutive nodes k, k + 1, ... that are each the parent of the one before */
} counter;

static void find_paths(void *data, int32_t begin, int32_t end, int thread) {
    (void)thread;
    const counter *c = data;
    for (int32_t k = end - 1; k >= begin; k--) {
        c->path_end[k] = c->tree->parent[k] == k + 1 ? c->path_end[k + 1] : k;
        c->tree->below[k] = 0;
    }
}

/* For a < b; -1 if they are in different trees, as the neighbours of an open node may be. Each turn at least doubles
 * the subtree. */
static inline int32_t common_ancestor(const counter *c, int32_t a, int32_t b) {
    while (a >= 0 && c->path_end[a] < b) a = c->tree->parent[c->path_end[a]];
    return a < 0 ? -1 : PLU_MAX(a, b);
}

/* Lists the nodes of a step's earlier neighbours, less some that lie above others: those would only lengthen the sort.
 */
static int32_t list_nodes(const plu_etree *tree, int32_t step, int32_t *list) {
    const int32_t *earlier = tree->earlier.steps + tree->earlier.start[step];
    int32_t count = 0, last = -1;
    for (int32_t p = 0, length = tree->earlier.length[step]; p < length; p++) {
        int32_t j = tree->node[earlier[p]];
        if (last < j && last >= tree->first[j]) continue;
        if (j < last && j >= tree->first[last]) count--;
        list[count++] = last = j;
    }
    return count;
}

static inline void add_weight(const counter *c, int32_t node, int32_t weight) {
    if (c->tree->waves.threads > 1)
        __atomic_fetch_add(&c->tree->below[node], weight, __ATOMIC_RELAXED);
    else
        c->tree->below[node] = (int32_t)((uint32_t)c->tree->below[node] + (uint32_t)weight);
}

/* Twins have the same leaves, so the first weighs them for all. The -1 at each row itself is left to sum_subtrees. */
static void weigh_row(const counter *c, int32_t step, int32_t *list) {
    const plu_etree *tree = c->tree;
    if (tree->earlier.length[step] == PLU_TWIN) return;
    int32_t count = list_nodes(tree, step, list), rows = 1;
    int32_t owing = -1; /* the latest common ancestor, which in a dense row is one for most leaves */
    uint32_t owed = 0;
    while (step + rows < tree->n && tree->earlier.length[step + rows] == PLU_TWIN) rows++;
    if (count == 0 && rows > 1) add_weight(c, tree->node[step], rows - 1);
    plu_sort_distinct(list, count);
    for (int32_t k = 0; k < count; k++) {
        if (k > 0 && list[k - 1] >= tree->first[list[k]]) continue;
        add_weight(c, list[k], rows);
        int32_t ancestor = k > 0 ? common_ancestor(c, list[k - 1], list[k]) : -1;
        if (ancestor != owing) {
            if (owing >= 0) add_weight(c, owing, (int32_t)-owed);
            owing = ancestor;
            owed = 0;
        }
        owed += (uint32_t)rows;
    }
    if (owing >= 0) add_weight(c, owing, (int32_t)-owed);
}

static void sum_subtrees(void *data, int32_t begin, int32_t end, int thread) {
    (void)thread;
    const plu_etree *tree = data;
    for (int32_t k = begin; k < end; k++) {
        int64_t sum = tree->below[k] - (tree->first[k] < k);
        for (int32_t child = k - 1; child >= tree->first[k]; child = tree->first[child] - 1) sum += tree->below[child];
        tree->below[k] = (int32_t)sum;
    }
}

plu_status plu_count_columns(plu_context *context, plu_etree *tree) {
    plu_status status = PLU_OK;
    counter c = {.tree = tree};
    PLU_TRY(PLU_NEW(context, &tree->below, tree->n));
    PLU_TRY(PLU_NEW(context, &c.path_end, tree->n));
    plu_waves_down(&tree->waves, find_paths, &c);
#pragma omp parallel num_threads(plu_start_threads(tree->waves.threads))
    {
        int32_t *list = plu_thread_list(&tree->earlier, omp_get_thread_num());
        const int32_t first_long = PLU_MAX(tree->n - LAST_ROWS, 0);
#pragma omp for schedule(dynamic) nowait
        for (int32_t step = first_long; step < tree->n; step++) weigh_row(&c, step, list);
#pragma omp for schedule(dynamic, 1024)
        for (int32_t step = 0; step < first_long; step++) weigh_row(&c, step, list);
    }
    plu_waves_up(&tree->waves, sum_subtrees, tree);
done:
    plu_earlier_free(context, &tree->earlier);
    plu_free(context, c.path_end);
    return status;
}
