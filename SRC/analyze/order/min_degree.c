/* min_degree.c: approximate minimum degree on a quotient graph, after Amestoy, Davis and Duff, with a halo, and with
 * the degree discounted for the clique that a vertex is already in, after Rothberg and Eisenstat.
 * An eliminated vertex becomes a clique of its neighbours, and absorbs the cliques that it was in.
 * Invariants: a vertex's list holds its cliques, then its plain neighbours, and never grows; the live cliques
 * together never need more room than the graph's edges. */
#include "analyze/order/min_degree.h"
#include "analyze/order/buckets.h"
#include "analyze/order/dense.h"

#include <math.h>

typedef struct {
    int32_t *list;
    int32_t cliques, length;
    int32_t weight; /* 0 once eliminated or merged */
    int32_t degree; /* a bound on the weight of its neighbours */
    int32_t seen;   /* the last pivot next to it */
    uint32_t checksum;
} vertex;

typedef struct {
    int32_t *members;
    int32_t count;
    int32_t weight;  /* 0 once absorbed */
    int32_t outside; /* the weight of its members that are not next to the pivot `seen` */
    int32_t seen;    /* in the end, the pivot that absorbed it, or -1 */
} clique;

typedef struct {
    int32_t inner, remaining_weight;
    vertex *vertices;
    clique *cliques;
    int32_t *pool, *pool_top, *pool_end; /* the members of the cliques, in the order of their making */
    int32_t *next_merged, *last_merged;  /* the vertices merged into one, as a list */
    int32_t *bin, *next_in_bin;          /* the pivot's neighbours by checksum; bins are -1 between pivots */
    uint32_t bin_mask;
    int64_t *compared, comparisons; /* marks on the entries of one list */
    plu_buckets queue;
    int32_t *order, ordered;
} quotient_graph;

static void emit(quotient_graph *x, int32_t v) {
    x->remaining_weight -= x->vertices[v].weight;
    x->vertices[v].weight = 0;
    for (; v >= 0; v = x->next_merged[v]) x->order[x->ordered++] = v;
}

static void compact_pool(quotient_graph *x) {
    x->pool_top = x->pool;
    for (int32_t k = 0; k < x->ordered; k++) {
        clique *c = &x->cliques[x->order[k]];
        if (c->weight == 0) continue;
        memmove(x->pool_top, c->members, (size_t)c->count * sizeof *c->members);
        c->members = x->pool_top;
        x->pool_top += c->count;
    }
}

static void add_members(quotient_graph *x, int32_t pivot, const int32_t *list, int32_t count) {
    clique *c = &x->cliques[pivot];
    int32_t members = c->count, weight = c->weight;
    for (int32_t k = 0; k < count; k++) {
        vertex *v = &x->vertices[list[k]];
        int32_t fresh = (v->weight != 0) & (v->seen != pivot);
        v->seen = pivot;
        c->members[members] = list[k];
        members += fresh;
        weight += v->weight & -fresh;
    }
    c->count = members;
    c->weight = weight;
}

static void form_clique(quotient_graph *x, int32_t pivot) {
    const vertex *p = &x->vertices[pivot];
    if (x->pool_end - x->pool_top <= p->degree) compact_pool(x);
    x->cliques[pivot] = (clique){.members = x->pool_top, .seen = -1};
    for (int32_t k = 0; k < p->cliques; k++) {
        clique *absorbed = &x->cliques[p->list[k]];
        if (absorbed->weight > 0) add_members(x, pivot, absorbed->members, absorbed->count);
        absorbed->weight = absorbed->outside = 0;
        absorbed->seen = pivot;
    }
    add_members(x, pivot, p->list + p->cliques, p->length - p->cliques);
}

/* An absorbed clique ends with a negative weight outside. */
static void measure_overlaps(quotient_graph *x, int32_t pivot) {
    const clique *made = &x->cliques[pivot];
    for (int32_t m = 0; m < made->count; m++) {
        const vertex *v = &x->vertices[made->members[m]];
        for (int32_t k = 0; k < v->cliques; k++) {
            clique *c = &x->cliques[v->list[k]];
            c->outside = (c->seen == pivot ? c->outside : c->weight) - v->weight;
            c->seen = pivot;
        }
    }
}

/* Drops from a list what the pivot's clique covers, and adds that. Returns a bound on the weight of the rest. */
static int64_t prune_list(quotient_graph *x, int32_t pivot, vertex *v) {
    int32_t *list = v->list, kept = 0;
    int64_t outside = 0;
    uint32_t checksum = 0;
    for (int32_t k = 0; k < v->cliques; k++) {
        int32_t name = list[k];
        clique *c = &x->cliques[name];
        int32_t keep = -(c->outside > 0);
        c->weight &= keep;
        list[kept] = name;
        kept -= keep;
        outside += c->outside & keep;
        checksum += (uint32_t)(name & keep);
    }
    int32_t cliques = kept;
    for (int32_t k = v->cliques; k < v->length; k++) {
        int32_t name = list[k];
        const vertex *u = &x->vertices[name];
        int32_t keep = -((u->weight != 0) & (u->seen != pivot));
        list[kept] = name;
        kept -= keep;
        outside += u->weight & keep;
        checksum += (uint32_t)(name & keep);
    }
    list[kept] = list[cliques];
    list[cliques] = pivot;
    v->cliques = cliques + 1;
    v->length = kept + 1;
    v->checksum = checksum;
    return outside;
}

/* A neighbour with nothing outside the new clique is eliminated at once, as that adds no fill. */
static void update_neighbours(quotient_graph *x, int32_t pivot) {
    clique *made = &x->cliques[pivot];
    for (int32_t m = 0; m < made->count; m++) {
        int32_t name = made->members[m];
        vertex *v = &x->vertices[name];
        int64_t outside = prune_list(x, pivot, v);
        if (name >= x->inner) continue;
        plu_buckets_remove(&x->queue, name);
        if (outside == 0) {
            made->weight -= v->weight;
            emit(x, name);
            continue;
        }
        v->degree = (int32_t)PLU_MIN(v->degree, outside);
        x->next_in_bin[name] = x->bin[v->checksum & x->bin_mask];
        x->bin[v->checksum & x->bin_mask] = name;
    }
}

static bool have_same_list(quotient_graph *x, const vertex *a, const vertex *b) {
    if (a->checksum != b->checksum || a->length != b->length) return false;
    x->comparisons++;
    for (int32_t k = 0; k < a->length; k++) x->compared[a->list[k]] = x->comparisons;
    for (int32_t k = 0; k < b->length; k++)
        if (x->compared[b->list[k]] != x->comparisons) return false;
    return true;
}

static void merge_twins_in_bin(quotient_graph *x, int32_t *bin) {
    for (int32_t a = *bin; a >= 0; a = x->next_in_bin[a]) {
        for (int32_t *link = &x->next_in_bin[a]; *link >= 0;) {
            int32_t b = *link;
            if (!have_same_list(x, &x->vertices[a], &x->vertices[b])) {
                link = &x->next_in_bin[b];
                continue;
            }
            x->vertices[a].weight += x->vertices[b].weight;
            x->vertices[b].weight = 0;
            x->next_merged[x->last_merged[a]] = b;
            x->last_merged[a] = x->last_merged[b];
            *link = x->next_in_bin[b];
        }
    }
    *bin = -1;
}

/* The root of twice the fill for each row eliminated, if `joined` of its neighbours' weight is a clique already. */
static int32_t key_of(const quotient_graph *x, const vertex *v, int32_t joined) {
    float degree = (float)v->degree, known = (float)joined;
    float key = 2 * sqrtf((degree - known) * (degree + known) / (float)v->weight);
    return key < (float)(x->queue.keys - 1) ? (int32_t)key : x->queue.keys - 1;
}

static void requeue_neighbours(quotient_graph *x, int32_t pivot) {
    clique *made = &x->cliques[pivot];
    int32_t kept = 0;
    for (int32_t m = 0; m < made->count; m++) {
        int32_t name = made->members[m];
        vertex *v = &x->vertices[name];
        if (name < x->inner && v->weight > 0) merge_twins_in_bin(x, &x->bin[v->checksum & x->bin_mask]);
        if (v->weight == 0) continue;
        made->members[kept++] = name;
        if (name >= x->inner) continue;
        v->degree = (int32_t)PLU_MIN((int64_t)v->degree + made->weight, x->remaining_weight) - v->weight;
        plu_buckets_insert(&x->queue, name, key_of(x, v, made->weight - v->weight));
    }
    made->count = kept;
    x->pool_top += kept;
}

static void start(quotient_graph *x, const plu_weighted *graph) {
    plu_buckets_clear(&x->queue);
    memset(x->bin, -1, ((size_t)x->bin_mask + 1) * sizeof *x->bin);
    memset(x->compared, 0, (size_t)graph->n * sizeof *x->compared);
    for (int32_t name = graph->n - 1; name >= 0; name--) {
        vertex *v = &x->vertices[name];
        *v = (vertex){.list = graph->adjacent + graph->start[name], .weight = graph->weight[name], .seen = -1};
        if (name >= x->inner) continue;
        v->length = graph->degree[name];
        for (int32_t k = 0; k < v->length; k++) v->degree += graph->weight[v->list[k]];
        x->cliques[name] = (clique){0};
        x->next_merged[name] = -1;
        x->last_merged[name] = name;
        plu_buckets_insert(&x->queue, name, key_of(x, v, 0));
    }
}

/* Puts the cliques that a pivot absorbed right before it, and the vertices that went with it right after, so that
 * subtrees lie together. That costs no fill. A vertex that was no pivot has no members. Until it is placed, a clique's
 * weight is that of its subtree, and then where its next child is to end. */
static void postorder(const quotient_graph *x) {
    int32_t *sorted = x->next_in_bin;
    for (int32_t k = 0, end = 0; k < x->inner; k = end) {
        clique *c = &x->cliques[x->order[k]];
        for (end = k + 1; end < x->inner && !x->cliques[x->order[end]].members;) end++;
        c->weight += c->count = end - k;
        if (c->seen >= 0) x->cliques[c->seen].weight += c->weight;
    }
    for (int32_t k = x->inner - 1, roots_end = x->inner; k >= 0; k--) {
        clique *c = &x->cliques[x->order[k]];
        if (!c->members) continue;
        int32_t *end = c->seen >= 0 ? &x->cliques[c->seen].weight : &roots_end;
        const int32_t first = *end - c->count;
        *end -= c->weight;
        c->weight = first;
        for (int32_t j = 0; j < c->count; j++) sorted[first + j] = x->order[k + j];
    }
    memcpy(x->order, sorted, (size_t)x->inner * sizeof *sorted);
}

/* For a whole graph `cost` is counted, as if each pivot also had `dense` rows below it; otherwise it is NULL. */
static void eliminate_all(plu_scratch *scratch, plu_weighted *graph, int32_t inner, int32_t *order, int32_t dense,
                          plu_cost *cost) {
    plu_scratch_mark mark = scratch->top;
    quotient_graph x = {.inner = inner, .remaining_weight = graph->total_weight, .order = order};
    int64_t room = graph->edges + graph->edges / 2 + graph->total_weight + 1;
    while (x.bin_mask < (uint32_t)inner / 2) x.bin_mask = 2 * x.bin_mask + 1;
    x.vertices = PLU_TAKE(scratch, vertex, graph->n);
    x.cliques = PLU_TAKE(scratch, clique, inner);
    x.pool = x.pool_top = PLU_TAKE(scratch, int32_t, room);
    x.next_merged = PLU_TAKE(scratch, int32_t, inner);
    x.last_merged = PLU_TAKE(scratch, int32_t, inner);
    x.bin = PLU_TAKE(scratch, int32_t, (int64_t)x.bin_mask + 1);
    x.next_in_bin = PLU_TAKE(scratch, int32_t, inner);
    x.compared = PLU_TAKE(scratch, int64_t, graph->n);
    x.queue = plu_buckets_take(scratch, inner, 2 * PLU_MIN(graph->total_weight, 1 << 20));
    if (plu_scratch_failed(scratch)) return;
    x.pool_end = x.pool + room;
    start(&x, graph);
    while (x.ordered < inner) {
        const int32_t pivot = plu_buckets_pop(&x.queue), before = x.remaining_weight;
        emit(&x, pivot);
        form_clique(&x, pivot);
        measure_overlaps(&x, pivot);
        update_neighbours(&x, pivot);
        requeue_neighbours(&x, pivot);
        for (int32_t k = 0; cost && k < before - x.remaining_weight; k++)
            plu_add_pivot_cost(x.cliques[pivot].weight + dense + k, cost);
    }
    if (cost) postorder(&x);
    scratch->top = mark;
}

void plu_min_degree(plu_scratch *scratch, plu_weighted *graph, int32_t inner, int32_t *order) {
    eliminate_all(scratch, graph, inner, order, 0, NULL);
}

typedef struct {
    const plu_graph *graph;
    int32_t *order;
    plu_cost *cost;
} request;

static void order_whole(plu_scratch *scratch, void *job) {
    const request *r = job;
    const plu_graph *graph = r->graph;
    plu_reduced reduced;
    if (!plu_reduce(scratch, graph, plu_dense_degree(graph), &reduced)) return;
    plu_weighted named = {.n = reduced.n, .total_weight = graph->n - reduced.dense_count, .edges = reduced.edges};
    named.start = PLU_TAKE(scratch, int64_t, reduced.n);
    named.degree = PLU_TAKE(scratch, int32_t, reduced.n);
    named.weight = PLU_TAKE(scratch, int32_t, reduced.n);
    named.adjacent = PLU_TAKE(scratch, int32_t, reduced.edges);
    if (plu_scratch_failed(scratch)) return;
    int32_t *names = reduced.depth; /* which is not needed */
    plu_reduced_copy(&reduced, &named);
    if (reduced.n > 0) eliminate_all(scratch, &named, reduced.n, names, reduced.dense_count, r->cost);
    for (int32_t k = 0; k < reduced.dense_count; k++) plu_add_pivot_cost(k, r->cost);
    if (!plu_scratch_failed(scratch)) plu_reduced_expand(&reduced, names, r->order);
}

plu_status plu_min_degree_whole(plu_context *context, const plu_graph *graph, int32_t *order, plu_cost *cost) {
    *cost = (plu_cost){0};
    return graph->n == 0 ? PLU_OK : plu_scratch_run(context, 0, order_whole, &(request){graph, order, cost});
}
