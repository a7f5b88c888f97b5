/* etree.c: the elimination tree by Liu's algorithm, renumbered in postorder. */
#include "analyze/etree.h"

enum { AHEAD = 6 };

/* The tree while it is numbered by the steps of the given order. */
typedef struct {
    const plu_graph *graph;
    const int32_t *order;
    int32_t *step;     /* of each vertex */
    int32_t *ancestor; /* a shortcut towards the root; the step itself at a root */
    int32_t *parent, *size;
    int32_t *offset; /* of the subtree within its parent's, and then within the whole postorder */
    plu_etree *tree;
} draft;

/* Finds the earliest neighbour of each step, and returns the largest degree. */
static int32_t find_reach(const draft *d, int threads, int32_t *reach) {
    const plu_graph *graph = d->graph;
    int32_t largest = 0;
#pragma omp parallel num_threads(plu_start_threads(threads)) reduction(max : largest)
    {
#pragma omp for schedule(static)
        for (int32_t k = 0; k < graph->n; k++) d->step[d->order[k]] = k;
#pragma omp for schedule(static)
        for (int32_t v = 0; v < graph->n; v++) {
            int32_t lowest = d->step[v];
            for (int64_t p = graph->start[v]; p < graph->start[v + 1]; p++)
                lowest = PLU_MIN(lowest, d->step[graph->adjacent[p]]);
            reach[d->step[v]] = lowest;
            largest = PLU_MAX(largest, (int32_t)(graph->start[v + 1] - graph->start[v]));
        }
    }
    return largest;
}

/* Points the path from j at k, and returns the root that it had. */
static inline int32_t redirect(int32_t *ancestor, int32_t j, int32_t k) {
    for (;;) {
        int32_t next = ancestor[j];
        if (next == k) return k;
        ancestor[j] = k;
        if (next == j) return j;
        j = next;
    }
}

/* The last child is the first of a pair, and otherwise the one with the largest subtree. */
static int32_t claim_to_be_last(const draft *d, int32_t child) {
    return d->tree->paired && d->tree->paired[d->order[child]] ? INT32_MAX : d->size[child];
}

/* Adopts the trees that step k touches, and lays them out. */
static void link_step(const draft *d, int32_t k) {
    const plu_graph *graph = d->graph;
    int32_t v = d->order[k], largest = -1, placed = 0;
    d->ancestor[k] = k;
    d->parent[k] = -1;
    int64_t end = k < graph->n - d->tree->open ? graph->start[v + 1] : 0;
    for (int64_t p = graph->start[v]; p < end; p++) {
        int32_t j = d->step[graph->adjacent[p]];
        int32_t child = j < k ? redirect(d->ancestor, j, k) : k;
        if (child == k) continue;
        d->parent[child] = k;
        if (largest < 0 || claim_to_be_last(d, child) >= claim_to_be_last(d, largest)) {
            int32_t smaller = largest;
            largest = child;
            child = smaller;
        }
        if (child >= 0) {
            d->offset[child] = placed;
            placed += d->size[child];
        }
    }
    if (largest >= 0) {
        d->offset[largest] = placed;
        placed += d->size[largest];
    }
    d->size[k] = placed + 1;
}

/* Other threads will come to these steps from above, and each link that they follow is a miss in their caches. So every
 * shortcut is left pointing at its root. */
static void link_steps(void *data, int32_t begin, int32_t end, int thread) {
    (void)thread;
    const draft *d = data;
    const plu_graph *graph = d->graph;
    for (int32_t k = begin; k < end; k++) {
        if (k + 2 * AHEAD < end) __builtin_prefetch(&graph->start[d->order[k + 2 * AHEAD]]);
        if (k + AHEAD < end) __builtin_prefetch(graph->adjacent + graph->start[d->order[k + AHEAD]]);
        link_step(d, k);
    }
    for (int32_t k = end - 1; k >= begin; k--) d->ancestor[k] = d->ancestor[d->ancestor[k]];
}

static void place_roots(const draft *d) {
    int32_t n = d->graph->n;
    for (int32_t k = n - 1, left = n; left > 0; k--)
        if (d->parent[k] < 0) d->offset[k] = left -= d->size[k];
}

static void renumber_steps(void *data, int32_t begin, int32_t end, int thread) {
    (void)thread;
    const draft *d = data;
    plu_etree *tree = d->tree;
    for (int32_t k = end - 1; k >= begin; k--) {
        int32_t parent = d->parent[k];
        if (parent >= 0) d->offset[k] += d->offset[parent];
        int32_t node = d->offset[k] + d->size[k] - 1;
        tree->first[node] = d->offset[k];
        tree->parent[node] = parent < 0 ? -1 : d->offset[parent] + d->size[parent] - 1;
        tree->vertex[node] = d->order[k];
        tree->node[d->order[k]] = node;
    }
}

plu_status plu_etree_build(plu_context *context, const plu_graph *graph, const plu_elimination *elimination,
                           plu_etree *tree) {
    plu_status status = PLU_OK;
    int32_t n = graph->n;
    int threads = plu_threads_for(context, (n + graph->start[n]) / 4);
    draft d = {.graph = graph, .order = elimination->order, .tree = tree};
    plu_waves steps = {0};
    *tree = (plu_etree){.n = n, .open = elimination->open, .paired = elimination->paired};
    PLU_TRY(PLU_NEW(context, &tree->vertex, n));
    PLU_TRY(PLU_NEW(context, &tree->node, n));
    PLU_TRY(PLU_NEW(context, &tree->parent, n));
    PLU_TRY(PLU_NEW(context, &tree->first, n));
    PLU_TRY(PLU_NEW(context, &d.parent, n));
    PLU_TRY(PLU_NEW(context, &d.size, n));
    PLU_TRY(PLU_NEW(context, &d.offset, n));
    d.step = tree->node;
    d.ancestor = tree->parent; /* borrowed until the renumbering, as is tree->first */
    tree->largest_degree = find_reach(&d, threads, tree->first);
    PLU_TRY(plu_waves_plan(context, threads, n, tree->first, &steps));
    plu_waves_up(&steps, link_steps, &d);
    place_roots(&d);
    plu_waves_down(&steps, renumber_steps, &d);
    PLU_TRY(plu_waves_plan(context, threads, n, tree->first, &tree->waves));
done:
    plu_waves_free(context, &steps);
    plu_free(context, d.parent);
    plu_free(context, d.size);
    plu_free(context, d.offset);
    return status;
}

void plu_etree_free(plu_context *context, plu_etree *tree) {
    plu_free(context, tree->vertex);
    plu_free(context, tree->node);
    plu_free(context, tree->parent);
    plu_free(context, tree->first);
    plu_free(context, tree->below);
    plu_waves_free(context, &tree->waves);
    *tree = (plu_etree){0};
}
