/* etree.c: the elimination tree by Liu's algorithm, renumbered in postorder. */
#include "analyze/etree.h"
#include "analyze/sorted.h"

/* The tree while it is numbered by the steps of the given order. */
typedef struct {
    const int32_t *order;
    int32_t *ancestor; /* a shortcut towards the root; the step itself at a root */
    int32_t *parent, *size;
    int32_t *offset; /* of the subtree within its parent's, and then within the whole postorder */
    plu_etree *tree;
} draft;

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

static void place_children(const draft *d, int32_t k, int32_t *children, int32_t count) {
    int32_t last = 0, placed = 0;
    plu_sort_indices(children, count);
    for (int32_t c = 1; c < count; c++)
        if (claim_to_be_last(d, children[c]) >= claim_to_be_last(d, children[last])) last = c;
    for (int32_t c = 0; c < count; c++) {
        const int32_t child = children[c < last ? c : c + 1 < count ? c + 1 : last];
        d->offset[child] = placed;
        placed += d->size[child];
    }
    d->size[k] = placed + 1;
}

/* Adopts the trees that step k touches. */
static void link_step(const draft *d, int32_t k, int32_t *children) {
    const plu_earlier *earlier = &d->tree->earlier;
    const int32_t before = k - 1, *list = earlier->steps + earlier->start[k];
    int32_t length = k < d->tree->n - d->tree->open ? earlier->length[k] : 0, count = 0;
    if (length == PLU_TWIN) {
        list = &before;
        length = 1;
    }
    d->ancestor[k] = k;
    d->parent[k] = -1;
    for (int32_t p = 0; p < length; p++) {
        const int32_t child = redirect(d->ancestor, list[p], k);
        if (child != k) d->parent[children[count++] = child] = k;
    }
    place_children(d, k, children, count);
}

/* Other threads will come to these steps from above, and each link that they follow is a miss in their caches. So every
 * shortcut is left pointing at its root. */
static void link_steps(void *data, int32_t begin, int32_t end, int thread) {
    const draft *d = data;
    for (int32_t k = begin; k < end; k++) link_step(d, k, plu_thread_list(&d->tree->earlier, thread));
    for (int32_t k = end - 1; k >= begin; k--) d->ancestor[k] = d->ancestor[d->ancestor[k]];
}

static void place_roots(const draft *d) {
    int32_t n = d->tree->n;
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
        tree->node[k] = node;
    }
}

plu_status plu_etree_build(plu_context *context, const plu_graph *graph, const plu_elimination *elimination,
                           plu_etree *tree) {
    plu_status status = PLU_OK;
    int32_t n = graph->n;
    int threads = plu_threads_for(context, (n + graph->start[n]) / 2);
    draft d = {.order = elimination->order, .tree = tree};
    plu_waves steps = {0};
    *tree = (plu_etree){.n = n, .open = elimination->open, .paired = elimination->paired};
    PLU_TRY(PLU_NEW(context, &tree->vertex, n));
    PLU_TRY(PLU_NEW(context, &tree->node, n));
    PLU_TRY(PLU_NEW(context, &tree->parent, n));
    PLU_TRY(PLU_NEW(context, &tree->first, n));
    PLU_TRY(PLU_NEW(context, &d.parent, n));
    PLU_TRY(PLU_NEW(context, &d.size, n));
    PLU_TRY(PLU_NEW(context, &d.offset, n));
    d.ancestor = tree->parent; /* borrowed until the renumbering, as are tree->node and tree->first */
    PLU_TRY(plu_list_earlier(context, threads, graph, d.order, tree->open, tree->node, tree->first, &tree->earlier));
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
    plu_earlier_free(context, &tree->earlier);
    plu_waves_free(context, &tree->waves);
    *tree = (plu_etree){0};
}
