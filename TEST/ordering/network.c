/* network.c: the cuts that a maximum flow gives are separators, and as light as any that a full search finds. */
#include "analyze/order/network.h"
#include "analyze/order/separator.h"
#include "graphs.h"
#include "support/check.h"

enum { MOST = 12 };

/* Sets of vertices are masks. */
typedef struct {
    int32_t n, weight[MOST];
    unsigned neighbours[MOST], terminals[2];
} problem;

static unsigned reached_from(const problem *p, unsigned start, unsigned removed) {
    unsigned reached = start & ~removed;
    for (unsigned before = 0; before != reached;) {
        before = reached;
        for (int32_t v = 0; v < p->n; v++)
            if (reached >> v & 1) reached |= p->neighbours[v] & ~removed;
    }
    return reached;
}

static int32_t weight_of(const problem *p, unsigned set) {
    int32_t weight = 0;
    for (int32_t v = 0; v < p->n; v++) weight += set >> v & 1 ? p->weight[v] : 0;
    return weight;
}

static int32_t lightest_separator(const problem *p) {
    int32_t least = INT32_MAX;
    for (unsigned set = 0; set < 1U << p->n; set++)
        if (weight_of(p, set) < least && !(reached_from(p, p->terminals[0], set) & p->terminals[1]))
            least = weight_of(p, set);
    return least;
}

static void check_cuts(const problem *p, uint8_t *side[2]) {
    unsigned set[2][3] = {{0}};
    int32_t least = lightest_separator(p);
    for (int k = 0; k < 2; k++) {
        for (int32_t v = 0; v < p->n; v++) set[k][side[k][v]] |= 1U << v;
        PLU_EXPECT(weight_of(p, set[k][PLU_SEPARATOR]) == least);
        PLU_EXPECT(reached_from(p, set[k][PLU_LEFT_PART] | p->terminals[0], set[k][PLU_SEPARATOR]) ==
                   set[k][PLU_LEFT_PART]);
        PLU_EXPECT(!(set[k][PLU_LEFT_PART] & p->terminals[1]));
    }
    PLU_EXPECT(!(set[0][PLU_LEFT_PART] & ~set[1][PLU_LEFT_PART]));
}

static void test_random_network(plu_scratch *scratch, uint64_t *seed, int32_t n, int32_t heaviest) {
    edge_list list = {0};
    add_isolated(&list, n);
    for (int64_t k = plu_test_below(seed, 3 * n); k > 0; k--)
        add_edge(&list, (int32_t)plu_test_below(seed, n), (int32_t)plu_test_below(seed, n));
    plu_graph graph = finish_graph(&list);

    problem p = {.n = n};
    int32_t degree[MOST], terminal[2][MOST];
    plu_flow_network network = {{n, 0, graph.start[n], graph.start, degree, graph.adjacent, .weight = p.weight},
                                {terminal[0], terminal[1]},
                                {0, 0}};
    for (int32_t v = 0; v < n; v++) {
        degree[v] = (int32_t)(graph.start[v + 1] - graph.start[v]);
        network.graph.total_weight += p.weight[v] = 1 + (int32_t)plu_test_below(seed, heaviest);
        for (int64_t e = graph.start[v]; e < graph.start[v + 1]; e++) p.neighbours[v] |= 1U << graph.adjacent[e];
        for (int k = 0; k < 2; k++)
            if (plu_test_below(seed, 3) == 0) p.terminals[k] |= 1U << v, terminal[k][network.terminal_count[k]++] = v;
    }
    uint8_t near_sources[MOST], near_sinks[MOST], *side[2] = {near_sources, near_sinks};
    plu_scratch_mark mark = scratch->top;
    if (PLU_EXPECT(plu_network_cut(scratch, &network, side))) check_cuts(&p, side);
    scratch->top = mark;
    free_graph(&graph);
}

static void test_random_networks(plu_scratch *scratch, void *seed) {
    for (int round = 0; round < 3000; round++) test_random_network(scratch, seed, 1 + round % MOST, 1 + round % 7);
}

/* A strip is light along a line that lies left of the separator in one half, and right of it in the other. */
static void test_band(plu_scratch *scratch, void *job) {
    enum { LENGTH = 100, WIDTH = 12, N = LENGTH * WIDTH, MIDDLE = LENGTH / 2, HEAVY = 9 };
    static int32_t degree[N], weight[N];
    static uint8_t side[N];
    edge_list list = {0};
    (void)job;
    add_grid(&list, LENGTH, WIDTH, 1);
    plu_graph strip = finish_graph(&list);
    plu_weighted graph = {N, 0, strip.start[N], strip.start, degree, strip.adjacent, .weight = weight};
    plu_cut cut = {side, {0, 0, 0}};
    for (int32_t v = 0; v < N; v++) {
        const int32_t x = v % LENGTH, line = MIDDLE + PLU_MAX(-2, PLU_MIN(v / LENGTH - WIDTH / 2, 2));
        degree[v] = (int32_t)plu_degree(&strip, v);
        graph.total_weight += weight[v] = x == line ? 1 : HEAVY;
        side[v] = x < MIDDLE ? PLU_LEFT_PART : x > MIDDLE ? PLU_RIGHT_PART : PLU_SEPARATOR;
        cut.weight[side[v]] += weight[v];
    }
    plu_cut_tighten(scratch, &graph, &cut);
    PLU_EXPECT(cut.weight[PLU_SEPARATOR] == WIDTH);
    for (int32_t v = 0; v < N; v++) PLU_EXPECT((side[v] == PLU_SEPARATOR) == (weight[v] == 1));
    free_graph(&strip);
}

int main(void) {
    plu_context context;
    uint64_t seed = 1;
    plu_context_init(&context, NULL);
    PLU_EXPECT(plu_scratch_run(&context, 0, test_random_networks, &seed) == PLU_OK);
    PLU_EXPECT(plu_scratch_run(&context, 0, test_band, NULL) == PLU_OK);
    return plu_test_finish();
}
