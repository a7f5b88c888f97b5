/* bisect.c: cuts a coarse graph by its edges, with the sweeps of refine.c.
 * A separator of coarse vertices pays for a whole group wherever one fine edge crosses. Where stray edges are many,
 * that hides every good cut; the strength of the edges cut still tells them apart. */
#include "analyze/order/buckets.h"
#include "analyze/order/separator.h"

enum { KEYS = 256, MAX_SWEEPS = 10 };
/* A sweep ends after moves without a new best: the least patience and half the vertices along the cut, at most. */
static const int LEAST_PATIENCE = 10;
static const int MOST_PATIENCE = 400;

typedef struct {
    const plu_weighted *graph;
    plu_cut *cut;
    float *across, *all; /* the strength of a vertex's edges to the other side, and to both */
    uint64_t *met;       /* a bit for each vertex that has had an edge across */
    float keys_per_strength;
    double severed;
    int32_t *moved, move_count;
    plu_buckets queue;
} bisector;

static void meet(const bisector *b, int32_t v) { b->met[v / 64] |= (uint64_t)1 << v % 64; }

static double cost_of(const bisector *b) {
    int32_t weight[3] = {b->cut->weight[PLU_LEFT_PART], b->cut->weight[PLU_RIGHT_PART], 0};
    return (b->severed + 0.5) * plu_cut_cost(weight);
}

typedef struct {
    const bisector *b;
    double across[PLU_MAX_CHUNKS], all[PLU_MAX_CHUNKS];
} survey;

/* A chunk is of the words of `met`. */
static void survey_vertices(void *job, plu_chunk words) {
    survey *s = job;
    const plu_weighted *graph = s->b->graph;
    const uint8_t *side = s->b->cut->side;
    double across_sum = 0, all_sum = 0;
    memset(s->b->met + words.begin, 0, (size_t)(words.end - words.begin) * sizeof *s->b->met);
    for (int32_t v = 64 * words.begin, end = (int32_t)PLU_MIN(64 * (int64_t)words.end, graph->n); v < end; v++) {
        const int32_t *neighbour = plu_neighbours(graph, v);
        const float *strength = graph->strength + graph->start[v];
        float across = 0, all = 0;
        for (int32_t k = 0; k < graph->degree[v]; k++) {
            all += strength[k];
            across += strength[k] * (float)(side[neighbour[k]] != side[v]);
        }
        across_sum += s->b->across[v] = across;
        all_sum += s->b->all[v] = all;
        if (across > 0) meet(s->b, v);
    }
    s->across[words.index] = across_sum;
    s->all[words.index] = all_sum;
}

static bool open_bisector(plu_scratch *scratch, const plu_weighted *graph, plu_cut *cut, bisector *b) {
    const int32_t words = (int32_t)plu_ceil_div(graph->n, 64);
    const int chunks = plu_chunk_count(graph->n, graph->edges);
    *b = (bisector){.graph = graph, .cut = cut};
    b->across = PLU_TAKE(scratch, float, graph->n);
    b->all = PLU_TAKE(scratch, float, graph->n);
    b->met = PLU_TAKE(scratch, uint64_t, words);
    b->moved = PLU_TAKE(scratch, int32_t, graph->n);
    b->queue = plu_buckets_take(scratch, graph->n, KEYS);
    if (plu_scratch_failed(scratch)) return false;
    survey s = {.b = b};
    double sum = 1;
    plu_for_chunks(words, chunks, survey_vertices, &s);
    for (int k = 0; k < chunks; k++) {
        b->severed += s.across[k] / 2;
        sum += s.all[k];
    }
    b->keys_per_strength = (float)(KEYS / 4.0 * graph->n / sum);
    return true;
}

static void enqueue(bisector *b, int32_t v) {
    float key = KEYS / 2.0F + (b->all[v] - 2 * b->across[v]) * b->keys_per_strength;
    plu_buckets_insert(&b->queue, v, (int32_t)PLU_MAX(0, PLU_MIN(key, KEYS - 1)));
}

/* While `queued`, the queue holds the vertices of v's old side that have an edge across. */
static void flip(bisector *b, int32_t v, bool queued) {
    const int32_t *neighbour = plu_neighbours(b->graph, v);
    const float *strength = b->graph->strength + b->graph->start[v];
    uint8_t *side = b->cut->side, from = side[v];
    side[v] = from == PLU_LEFT_PART ? PLU_RIGHT_PART : PLU_LEFT_PART;
    b->cut->weight[from] -= b->graph->weight[v];
    b->cut->weight[side[v]] += b->graph->weight[v];
    b->severed = fmax(0, b->severed + b->all[v] - 2 * b->across[v]);
    b->across[v] = b->all[v] - b->across[v];
    meet(b, v);
    for (int32_t k = 0; k < b->graph->degree[v]; k++) {
        int32_t u = neighbour[k];
        bool left_behind = side[u] == from;
        if (queued && left_behind && b->across[u] > 0) plu_buckets_remove(&b->queue, u);
        b->across[u] = left_behind ? PLU_MAX(b->across[u], 0) + strength[k] : b->across[u] - strength[k];
        if (queued && left_behind) enqueue(b, u);
        meet(b, u);
    }
}

static void undo_after(bisector *b, int32_t moves) {
    while (b->move_count > moves) flip(b, b->moved[--b->move_count], false);
}

/* Returns whether the cut is better for it. */
static bool sweep(bisector *b, uint8_t from) {
    int32_t along = 0, kept = b->move_count = 0;
    double least = cost_of(b);
    plu_buckets_clear(&b->queue);
    for (int32_t word = 0; word < plu_ceil_div(b->graph->n, 64); word++)
        for (uint64_t bits = b->met[word]; bits; bits &= bits - 1) {
            const int32_t v = 64 * word + __builtin_ctzll(bits);
            if (b->across[v] <= 0 || b->cut->side[v] != from) continue;
            enqueue(b, v);
            along++;
        }
    int32_t patience = PLU_MIN(LEAST_PATIENCE + along / 2, MOST_PATIENCE);
    for (int32_t v; b->move_count - kept < patience && (v = plu_buckets_pop(&b->queue)) >= 0;) {
        flip(b, b->moved[b->move_count++] = v, true);
        double cost = cost_of(b);
        if (cost < least) {
            least = cost;
            kept = b->move_count;
        }
    }
    undo_after(b, kept);
    return kept > 0;
}

static double sweep_until_settled(bisector *b) {
    uint8_t from = b->cut->weight[PLU_LEFT_PART] > b->cut->weight[PLU_RIGHT_PART] ? PLU_LEFT_PART : PLU_RIGHT_PART;
    for (int sweeps = 0; sweeps < MAX_SWEEPS && (sweep(b, from) || sweeps == 0); sweeps++)
        from = from == PLU_LEFT_PART ? PLU_RIGHT_PART : PLU_LEFT_PART;
    return cost_of(b);
}

double plu_bisection_refine(plu_scratch *scratch, const plu_weighted *graph, plu_cut *cut) {
    plu_scratch_mark mark = scratch->top;
    bisector b;
    double cost = open_bisector(scratch, graph, cut, &b) ? sweep_until_settled(&b) : INFINITY;
    scratch->top = mark;
    return cost;
}

double plu_bisection_grow(plu_scratch *scratch, const plu_weighted *graph, int32_t seed, plu_cut *cut) {
    plu_scratch_mark mark = scratch->top;
    bisector b;
    memset(cut->side, PLU_RIGHT_PART, (size_t)graph->n);
    *cut = (plu_cut){cut->side, {0, graph->total_weight, 0}};
    if (!open_bisector(scratch, graph, cut, &b)) return INFINITY;
    double least = INFINITY;
    int32_t kept = 0;
    plu_buckets_clear(&b.queue);
    while (cut->weight[PLU_RIGHT_PART] > graph->total_weight / 4) {
        int32_t v = plu_buckets_pop(&b.queue);
        while (v < 0 && cut->side[seed] != PLU_RIGHT_PART) seed = (seed + 1) % graph->n;
        flip(&b, b.moved[b.move_count++] = v < 0 ? seed : v, true);
        double cost = cost_of(&b);
        if (cost < least) {
            least = cost;
            kept = b.move_count;
        }
    }
    undo_after(&b, kept);
    least = sweep_until_settled(&b);
    scratch->top = mark;
    return least;
}

static bool touches(const plu_weighted *graph, const uint8_t *side, int32_t v, uint8_t wanted) {
    const int32_t *neighbour = plu_neighbours(graph, v);
    for (int32_t k = 0; k < graph->degree[v]; k++)
        if (side[neighbour[k]] == wanted) return true;
    return false;
}

/* Each edge across loses its end on the larger side. Only the groups along the cut need their edges read. */
void plu_bisection_to_separator(const plu_weighted *coarse, plu_cut *bisection, const plu_weighted *fine,
                                const int32_t *group, plu_cut *cut) {
    uint8_t larger =
        bisection->weight[PLU_LEFT_PART] > bisection->weight[PLU_RIGHT_PART] ? PLU_LEFT_PART : PLU_RIGHT_PART;
    uint8_t smaller = larger == PLU_LEFT_PART ? PLU_RIGHT_PART : PLU_LEFT_PART, *side = cut->side,
            *end = side + fine->n;
    for (int32_t g = 0; g < coarse->n; g++)
        if (bisection->side[g] == larger && touches(coarse, bisection->side, g, smaller))
            bisection->side[g] = PLU_SEPARATOR;
    plu_cut_project(bisection, group, fine->n, cut);
    for (uint8_t *at = side; (at = memchr(at, PLU_SEPARATOR, (size_t)(end - at))); at++) {
        int32_t v = (int32_t)(at - side);
        if (touches(fine, side, v, smaller)) {
            cut->weight[larger] -= fine->weight[v];
            cut->weight[PLU_SEPARATOR] += fine->weight[v];
        } else {
            *at = larger;
        }
    }
}
