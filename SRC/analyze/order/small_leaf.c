/* small_leaf.c: orders a leaf greedily on its filled graph, which is small enough to keep as rows of bits. The rule is
 * that of min_degree.c, but with exact degrees.
 * Invariant: the row of a vertex that remains holds itself and its neighbours that remain. */
#include "analyze/order/min_degree.h"

#include <string.h>

typedef uint64_t bits __attribute__((vector_size(16), may_alias)); /* the first of a row holds all inner vertices */

enum { WIDTH = 128, WIDEST = 15, GONE = INT32_MAX }; /* a byte can count 16 bits from each of the widest row's parts */

typedef struct {
    int32_t inner, width; /* of a row, in `bits` */
    bits *rows;
    int32_t size[WIDTH]; /* of each row */
    int32_t key[WIDTH];  /* the fill that a vertex would cause, above its number */
    int32_t *order, ordered;
} filled_graph;

static inline bits *row_of(const filled_graph *g, int32_t v) { return g->rows + (int64_t)v * g->width; }
static inline void flip(bits *row, int32_t v) { ((uint64_t *)row)[v >> 6] ^= (uint64_t)1 << (v & 63); }

/* Adds a clique to a row, and returns how much that has grown. The x86-64 baseline has no instruction to count bits. */
static inline int32_t absorb(bits *restrict row, const bits *restrict clique, int32_t width) {
    bits sum = {0, 0};
    for (int32_t k = 0; k < width; k++) {
        bits x = clique[k] & ~row[k];
        row[k] |= x;
        x -= x >> 1 & 0x5555555555555555U;
        x = (x & 0x3333333333333333U) + (x >> 2 & 0x3333333333333333U);
        sum += (x + (x >> 4)) & 0x0f0f0f0f0f0f0f0fU;
    }
    const uint64_t bytes = sum[0] + sum[1], pairs = (bytes & 0x00ff00ff00ff00ffU) + (bytes >> 8 & 0x00ff00ff00ff00ffU);
    return (int32_t)(pairs * 0x0001000100010001U >> 48);
}

static inline void set_key(filled_graph *g, int32_t v, int32_t joined) {
    g->key[v] = (g->size[v] * (g->size[v] - 1) - joined * (joined - 1)) * WIDTH + v;
}

static int32_t choose_pivot(const filled_graph *g) {
    int32_t least = GONE;
#pragma omp simd reduction(min : least)
    for (int32_t v = 0; v < g->inner; v++) least = PLU_MIN(least, g->key[v]);
    return least % WIDTH;
}

/* A neighbour with nothing outside the pivot's clique goes at once, as that adds no fill. */
static void eliminate(filled_graph *g, int32_t pivot) {
    const bits *clique = row_of(g, pivot);
    const int32_t first = g->ordered;
    int32_t staying[WIDTH], count = 0;
    bits gone = {0, 0}, others = *clique;
    flip(&others, g->order[g->ordered++] = pivot);
    for (int half = 0; half < 2; half++)
        for (uint64_t rest = others[half]; rest; rest &= rest - 1) {
            const int32_t v = 64 * half + __builtin_ctzll(rest);
            if (v >= g->inner) break;
            g->size[v] += absorb(row_of(g, v), clique, g->width);
            if (g->size[v] == g->size[pivot])
                g->order[g->ordered++] = v;
            else
                staying[count++] = v;
        }
    for (int32_t k = first; k < g->ordered; k++) {
        flip(&gone, g->order[k]);
        g->key[g->order[k]] = GONE;
    }
    for (int32_t k = 0; k < count; k++) {
        *row_of(g, staying[k]) &= ~gone;
        g->size[staying[k]] -= g->ordered - first;
        set_key(g, staying[k], g->size[pivot] - (g->ordered - first));
    }
}

/* Bits tell no weights, so these must be equal. */
bool plu_is_small_leaf(const plu_weighted *graph, int32_t inner) {
    bool small = inner <= WIDTH && graph->n <= WIDEST * WIDTH;
    for (int32_t v = 1; small && v < graph->n; v++) small = graph->weight[v] == graph->weight[0];
    return small;
}

void plu_order_small_leaf(plu_scratch *scratch, const plu_weighted *graph, int32_t inner, int32_t *order) {
    filled_graph g = {.inner = inner, .width = (int32_t)plu_ceil_div(graph->n, WIDTH), .order = order};
    g.rows = PLU_TAKE(scratch, bits, (int64_t)inner * g.width);
    if (!g.rows) return;
    memset(g.rows, 0, (size_t)inner * (size_t)g.width * sizeof(bits));
    for (int32_t v = 0; v < inner; v++) {
        const int32_t *neighbour = plu_neighbours(graph, v);
        flip(row_of(&g, v), v);
        for (int32_t k = 0; k < graph->degree[v]; k++) flip(row_of(&g, v), neighbour[k]);
        g.size[v] = graph->degree[v] + 1;
        set_key(&g, v, 0);
    }
    while (g.ordered < inner) eliminate(&g, choose_pivot(&g));
}
