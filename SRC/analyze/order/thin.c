/* thin.c: see thin.h. Each round eliminates the vertices whose key, the degree first, is less than their neighbours'.
 * These do not touch, so every other vertex can find its new neighbours by itself. A key depends only on the closed
 * neighbourhood, so identical rows have the same one and go together. */
#include "analyze/order/thin.h"
#include "analyze/order/weighted.h"
#include "analyze/ordering.h"
#include "analyze/sorted.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* The highest degree that may go. Minimum degree takes less time for a vertex of degree 5 and stores a little less, but
 * not on a large graph, where it misses the cache and threads pay. The dissection takes more than either. */
enum { SMALL_LIMIT = 4, LARGE_LIMIT = 8, SHALLOW_LIMIT = 12, LARGE_GRAPH = 1 << 16, SMALLEST_CORE = 1200 };
/* A round copies the graph, so this share of the vertices has to be low enough, and a sixteenth has to go. */
static const double OPEN_SHARE = 0.35;
enum { AHEAD = 4, GLANCED = 127, PASSES = 2, HASH_BITS = 26, CHUNKS = 64, LEAST_CHUNK_BITS = 8 };
static const uint32_t NO_KEY = UINT32_MAX;

/* The neighbours of v are adjacent[begin[v] .. end[v] - 1], in any order. */
typedef struct {
    int32_t n;
    int64_t *begin, *end;
    int32_t *adjacent;
    int32_t *vertex; /* NULL in the given graph */
    int64_t room;    /* in `adjacent` */
} lists;

typedef struct {
    int32_t gone, first_name;
    int64_t kept, first_edge; /* the lengths of the lists that stay */
    int64_t made;             /* and theirs with the fill */
    int64_t sent[CHUNKS];     /* a bound on the fill in each chunk */
    int32_t with_degree[SHALLOW_LIMIT + 2];
    plu_cost cost;
} chunk;

typedef struct {
    plu_context *context;
    lists now, next;
    int64_t edges; /* the lengths of the first one's lists */
    bool shallow;
    bool tangled;           /* the given graph has been found to be */
    int32_t limit, highest; /* the degrees that may go at all, and in this round; the latter is 0 after a rake */
    int chunk_bits, threads;
    bool scattered; /* most neighbours have distant numbers */
    uint32_t *key;
    int32_t *name;        /* in the next graph, or -1 */
    bool *gone, *touched; /* the latter, if a neighbour is gone and leaves fill */
    uint8_t *listed;      /* for each thread, a flag for each name from -1 on; only that of -1 is set between lists */
    int64_t flags;
    chunk *chunks;
    int32_t *order, ordered;
    plu_core *core;
} thinning;

typedef void step(thinning *t, chunk *c, int32_t begin, int32_t end);

static int32_t degree_of(const lists *g, int32_t v) { return (int32_t)(g->end[v] - g->begin[v]); }
static int32_t vertex_of(const lists *g, int32_t v) { return g->vertex ? g->vertex[v] : v; }
static int chunk_count(const thinning *t) { return ((t->now.n - 1) >> t->chunk_bits) + 1; }

static void run(thinning *t, step *body) {
    const int count = chunk_count(t);
#pragma omp parallel for schedule(dynamic) num_threads(count > 4 ? plu_start_threads(t->threads) : 1)
    for (int c = 0; c < count; c++)
        body(t, &t->chunks[c], c << t->chunk_bits, (int32_t)PLU_MIN((int64_t)(c + 1) << t->chunk_bits, t->now.n));
}

static void start_round(thinning *t) {
    for (t->chunk_bits = LEAST_CHUNK_BITS; chunk_count(t) > CHUNKS;) t->chunk_bits++;
    memset(t->chunks, 0, (size_t)chunk_count(t) * sizeof *t->chunks);
    t->touched = t->gone + t->now.n;
    memset(t->gone, 0, 2 * (size_t)t->now.n * sizeof *t->gone);
}

static void count_degrees(thinning *t, chunk *c, int32_t begin, int32_t end) {
    for (int32_t v = begin; v < end; v++) c->with_degree[PLU_MIN(degree_of(&t->now, v), SHALLOW_LIMIT + 1)]++;
}

/* The least degree that enough vertices do not exceed, or 0. */
static int32_t choose_degree(thinning *t) {
    int32_t count = 0;
    run(t, count_degrees);
    for (int32_t degree = 0; degree <= t->limit; degree++) {
        for (int c = 0; c < chunk_count(t); c++) count += t->chunks[c].with_degree[degree];
        if (count >= OPEN_SHARE * t->now.n) return PLU_MAX(degree, 1);
    }
    return 0;
}

static void set_keys(thinning *t, chunk *c, int32_t begin, int32_t end) {
    const lists g = t->now;
    (void)c;
    for (int32_t v = begin; v < end; v++) {
        t->key[v] = NO_KEY;
        if (degree_of(&g, v) > t->highest) continue;
        uint32_t hash = plu_scramble((uint32_t)v);
        for (int64_t p = g.begin[v]; p < g.end[v]; p++) hash += plu_scramble((uint32_t)g.adjacent[p]);
        t->key[v] = (uint32_t)degree_of(&g, v) << HASH_BITS | hash >> (32 - HASH_BITS);
    }
}

/* Decides by the keys alone, which do not change meanwhile. Of identical rows, the earlier ones have the later below.
 */
static void choose_vertices(thinning *t, chunk *c, int32_t begin, int32_t end) {
    const lists g = t->now;
    const uint32_t *key = t->key;
    for (int32_t v = begin; v < end; v++) {
        if (key[v] == NO_KEY) continue;
        int64_t p = g.begin[v], below = degree_of(&g, v);
        while (p < g.end[v] && key[g.adjacent[p]] >= key[v]) p++;
        if (p < g.end[v]) continue;
        t->gone[v] = true;
        for (p = g.begin[v]; p < g.end[v]; p++) {
            const int32_t w = g.adjacent[p];
            below -= key[w] == key[v] && w < v;
            __atomic_store_n(&t->touched[w], true, __ATOMIC_RELAXED);
            c->sent[w >> t->chunk_bits] += degree_of(&g, v);
        }
        plu_add_pivot_cost(below, &c->cost);
    }
}

static void withdraw_keys(thinning *t, chunk *c, int32_t begin, int32_t end) {
    (void)c;
    for (int32_t v = begin; v < end; v++) t->key[v] |= t->gone[v] | t->touched[v] ? NO_KEY : 0;
}

static void count_gone(thinning *t, chunk *c, int32_t begin, int32_t end) {
    for (int32_t v = begin; v < end; v++) {
        c->gone += t->gone[v];
        c->kept += t->gone[v] ? 0 : degree_of(&t->now, v);
    }
}

static void record_vertex(const thinning *t, int32_t v, int32_t place) {
    plu_round *round = t->core->last;
    int32_t *list = round->neighbours + (int64_t)(place - round->first) * round->width;
    const int32_t *own = t->now.adjacent + t->now.begin[v], degree = degree_of(&t->now, v);
    t->order[place] = vertex_of(&t->now, v);
    for (int32_t k = 0; k < degree; k++) list[k] = vertex_of(&t->now, own[k]);
    if (degree < round->width) list[degree] = -1;
}

static void name_vertices(thinning *t, chunk *c, int32_t begin, int32_t end) {
    int32_t name = c->first_name, place = t->ordered + (begin - name);
    for (int32_t v = begin; v < end; v++) {
        t->name[v] = t->gone[v] ? -1 : name;
        if (!t->gone[v])
            t->next.vertex[name++] = vertex_of(&t->now, v);
        else if (t->highest > 0)
            record_vertex(t, v, place++);
    }
}

/* Appends the names of v's neighbours that are not flagged yet. May write one item beyond them. */
static inline int32_t *append_new(const lists *g, const int32_t *name, int32_t v, uint8_t *listed, int32_t *to) {
    for (int64_t p = g->begin[v], end = g->end[v]; p < end; p++) {
        const int32_t w = *to = name[g->adjacent[p]];
        to += !listed[w];
        listed[w] = 1;
    }
    return to;
}

/* In a scattered graph each gone neighbour costs three misses in a row. */
PLU_PREFETCHER prefetch_lists(const thinning *t, const lists *g, int32_t v) {
    const int32_t far = v + 2 * AHEAD, near = v + AHEAD;
    for (int64_t p = g->begin[far], end = t->name[far] < 0 ? p : g->end[far]; p < end; p++) {
        __builtin_prefetch(t->name + g->adjacent[p]);
        __builtin_prefetch(g->begin + g->adjacent[p]);
        __builtin_prefetch(g->end + g->adjacent[p]);
    }
    for (int64_t p = g->begin[near], end = t->name[near] < 0 ? p : g->end[near]; p < end; p++)
        __builtin_prefetch(g->adjacent + (t->name[g->adjacent[p]] < 0 ? g->begin[g->adjacent[p]] : p));
}

static bool is_scattered(const lists *g) {
    int32_t far = 0;
    if (g->n <= LARGE_GRAPH) return false;
    for (int32_t k = 0, v = 0; k < GLANCED; k++, v += g->n / GLANCED)
        far += degree_of(g, v) > 1 && abs(g->adjacent[g->begin[v] + degree_of(g, v) / 2] - v) > LARGE_GRAPH / 8;
    return far > GLANCED / 2;
}

static void make_lists(thinning *t, chunk *c, int32_t begin, int32_t end) {
    const lists g = t->now, next = t->next;
    const int32_t *name = t->name;
    uint8_t *listed = t->listed + omp_get_thread_num() * t->flags + 1;
    int32_t *to = next.adjacent + c->first_edge;
    for (int32_t v = begin; v < end; v++) {
        if (t->scattered && v + 2 * AHEAD < g.n) prefetch_lists(t, &g, v);
        if (name[v] < 0) continue;
        const int32_t *first = to;
        if (!t->touched[v]) {
            for (int64_t p = g.begin[v], stop = g.end[v]; p < stop; p++) to += (*to = name[g.adjacent[p]]) >= 0;
        } else {
            listed[name[v]] = 1;
            to = append_new(&g, name, v, listed, to);
            for (int64_t p = g.begin[v]; p < g.end[v]; p++)
                if (name[g.adjacent[p]] < 0) to = append_new(&g, name, g.adjacent[p], listed, to);
            listed[name[v]] = 0;
            for (const int32_t *w = first; w < to; w++) listed[*w] = 0;
        }
        next.begin[name[v]] = first - next.adjacent;
        next.end[name[v]] = to - next.adjacent;
    }
    c->made = to - next.adjacent - c->first_edge;
}

/* Graphs shrink, so the arrays by vertices are taken once. */
static plu_status reserve(plu_context *context, int32_t n, int64_t edges, lists *g) {
    if (!g->vertex) {
        *g = (lists){0};
        PLU_CHECK(PLU_NEW(context, &g->vertex, n));
        PLU_CHECK(PLU_NEW(context, &g->begin, 2 * (int64_t)n));
        g->end = g->begin + n;
    }
    g->n = n;
    if (edges <= g->room) return PLU_OK;
    plu_free(context, g->adjacent);
    g->room = edges;
    return PLU_NEW(context, &g->adjacent, edges);
}

static void release(plu_context *context, const lists *g) {
    if (!g->vertex) return;
    plu_free(context, g->vertex);
    plu_free(context, g->begin);
    plu_free(context, g->adjacent);
}

static plu_status add_round(thinning *t, int32_t count, int32_t width) {
    plu_round *round =
        plu_allocate(t->context, 1, sizeof *round + (size_t)count * (size_t)width * sizeof(int32_t), false);
    if (!round) return PLU_ERR_NOMEM;
    *round = (plu_round){t->core->last, t->ordered, count, width};
    t->core->last = round;
    return PLU_OK;
}

/* Makes the graph without the vertices that are gone, and records them. */
static plu_status make_next(thinning *t) {
    int32_t gone = 0;
    int64_t edges = 0;
    run(t, count_gone);
    for (int c = 0; c < chunk_count(t); c++) {
        chunk *own = &t->chunks[c];
        own->first_name = (c << t->chunk_bits) - gone;
        own->first_edge = edges;
        gone += own->gone;
        edges += own->kept + 1;
        for (int from = 0; from < chunk_count(t); from++) edges += t->chunks[from].sent[c];
    }
    PLU_CHECK(reserve(t->context, t->now.n - gone, edges, &t->next));
    PLU_CHECK(add_round(t, gone, PLU_MAX(t->highest, 1)));
    if (t->highest == 0) memcpy(t->core->last->neighbours, t->key, (size_t)gone * sizeof(int32_t));
    run(t, name_vertices);
    t->scattered = is_scattered(&t->now);
    run(t, make_lists);
    return PLU_OK;
}

static void drop_round(plu_context *context, plu_core *core) {
    plu_round *round = core->last;
    core->last = round->before;
    plu_free(context, round);
}

/* A round that adds more edges than it removes has come to a mesh, unless the graph is tangled. Such a graph is
 * dissected better and sooner with the fill. */
static plu_status look_for_mesh(thinning *t, int64_t edges) {
    if (edges <= t->edges || t->tangled) return PLU_OK;
    PLU_CHECK(plu_graph_is_tangled(t->context, &t->core->graph, &t->tangled));
    t->core->is_mesh = !t->tangled;
    return PLU_OK;
}

/* Goes on to that graph. But fill would thicken a mesh's separators, so there the round is dropped if a dissection is
 * to follow. */
static plu_status eliminate(thinning *t) {
    int64_t edges = 0;
    PLU_CHECK(make_next(t));
    for (int c = 0; c < chunk_count(t); c++) edges += t->chunks[c].made;
    if (t->shallow) PLU_CHECK(look_for_mesh(t, edges));
    if (t->core->is_mesh) {
        drop_round(t->context, t->core);
        return PLU_OK;
    }
    for (int c = 0; c < chunk_count(t); c++) {
        t->core->cost.entries += t->chunks[c].cost.entries;
        t->core->cost.flops += t->chunks[c].cost.flops;
    }
    const lists old = t->now;
    t->now = t->next;
    t->next = old;
    t->edges = edges;
    t->ordered += t->core->last->count;
    return PLU_OK;
}

/* Orders leaves, and the vertices that become leaves, and leaves their neighbours in `key`. Says whether they were
 * enough for a round. */
static bool rake(thinning *t) {
    const lists g = t->now;
    int32_t *degree = t->name, count = 0;
    for (int32_t v = 0; v < g.n; v++) degree[v] = degree_of(&g, v);
    for (int32_t first = 0; first < g.n; first++) {
        for (int32_t v = first; v >= 0 && degree[v] <= 1 && !t->gone[v];) {
            int64_t p = g.begin[v];
            plu_add_pivot_cost(degree[v], &t->chunks->cost);
            t->gone[v] = true;
            t->order[count] = v;
            while (p < g.end[v] && t->gone[g.adjacent[p]]) p++;
            v = p < g.end[v] ? g.adjacent[p] : -1;
            t->key[count++] = (uint32_t)v;
            if (v >= 0) degree[v]--;
        }
    }
    return count > g.n / 16;
}

static plu_status run_rounds(thinning *t) {
    start_round(t);
    if (!t->shallow && rake(t)) PLU_CHECK(eliminate(t));
    for (int32_t before = INT32_MAX; t->now.n > SMALLEST_CORE && before - t->now.n > t->now.n / 16;) {
        before = t->now.n;
        start_round(t);
        t->highest = choose_degree(t);
        if (t->highest == 0) break;
        run(t, set_keys);
        for (int pass = 0; pass < PASSES; pass++) {
            if (pass > 0) run(t, withdraw_keys);
            run(t, choose_vertices);
        }
        PLU_CHECK(eliminate(t));
    }
    return PLU_OK;
}

static plu_status make_core(plu_context *context, const lists *g, plu_core *core) {
    plu_graph *graph = &core->graph;
    *graph = (plu_graph){.n = g->n};
    PLU_CHECK(PLU_NEW(context, &core->vertex, g->n));
    PLU_CHECK(PLU_NEW_ZERO(context, &graph->start, (int64_t)g->n + 1));
    memcpy(core->vertex, g->vertex, (size_t)g->n * sizeof *g->vertex);
    for (int32_t v = 0; v < g->n; v++) graph->start[v + 1] = graph->start[v] + degree_of(g, v);
    PLU_CHECK(PLU_NEW(context, &graph->adjacent, graph->start[g->n]));
#pragma omp parallel for schedule(dynamic, 64) num_threads(plu_threads_for(context, graph->start[g->n]))
    for (int32_t v = 0; v < g->n; v++) {
        memcpy(graph->adjacent + graph->start[v], g->adjacent + g->begin[v], (size_t)degree_of(g, v) * sizeof(int32_t));
        plu_sort_distinct(graph->adjacent + graph->start[v], degree_of(g, v));
    }
    return PLU_OK;
}

plu_status plu_thin(plu_context *context, const plu_graph *graph, bool shallow, int32_t *order, plu_core *core) {
    plu_status status = PLU_OK;
    const int32_t n = graph->n;
    thinning t = {
        context, {n, graph->start, graph->start + 1, .adjacent = graph->adjacent}, .order = order, .core = core};
    *core = (plu_core){.graph = *graph};
    if (n <= SMALLEST_CORE) return PLU_OK;
    t.edges = graph->start[n];
    t.shallow = shallow;
    t.limit = shallow ? SHALLOW_LIMIT : n > LARGE_GRAPH ? LARGE_LIMIT : SMALL_LIMIT;
    t.threads = plu_threads_for(context, graph->start[n]);
    t.flags = plu_round_up((int64_t)n + 1, 64);
    PLU_TRY(PLU_NEW(context, &t.key, n));
    PLU_TRY(PLU_NEW(context, &t.name, n));
    PLU_TRY(PLU_NEW(context, &t.gone, 2 * (int64_t)n));
    PLU_TRY(PLU_NEW_ZERO(context, &t.listed, t.threads * t.flags));
    PLU_TRY(PLU_NEW(context, &t.chunks, CHUNKS));
    for (int k = 0; k < t.threads; k++) t.listed[k * t.flags] = 1;
    PLU_TRY(run_rounds(&t));
    if (t.now.vertex) PLU_TRY(make_core(context, &t.now, core));
done:
    release(context, &t.now);
    release(context, &t.next);
    plu_free(context, t.key);
    plu_free(context, t.name);
    plu_free(context, t.gone);
    plu_free(context, t.listed);
    plu_free(context, t.chunks);
    return status;
}

void plu_core_free(plu_context *context, plu_core *core) {
    if (core->vertex) plu_graph_free(context, &core->graph);
    plu_free(context, core->vertex);
    while (core->last) drop_round(context, core);
    *core = (plu_core){0};
}
