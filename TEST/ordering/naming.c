/* naming.c: any number of runners name the rows as a plain breadth-first search does. */
#include "analyze/order/reduce.h"
#include "graphs.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const uint8_t *wanted;
    int32_t corner;
    plu_reduced reduced;
} naming;

static naming naming_of(const plu_graph *graph, const uint8_t *wanted, int32_t corner) {
    naming s = {wanted, corner, {graph, .edges = graph->start[graph->n]}};
    s.reduced.row = calloc((size_t)graph->n + 1, sizeof(int32_t));
    s.reduced.depth = calloc((size_t)graph->n, sizeof(int32_t));
    PLU_REQUIRE(s.reduced.row && s.reduced.depth);
    return s;
}

static void name_plainly(naming *s) {
    plu_reduced *r = &s->reduced;
    const plu_graph *graph = r->original;
    bool *seen = calloc((size_t)graph->n, sizeof *seen);
    PLU_REQUIRE(seen);
    for (int32_t k = -1, head = 0; k < graph->n; k++) {
        const int32_t source = k < 0 ? s->corner : k;
        if (source < 0 || seen[source] || !s->wanted[source]) continue;
        r->components++;
        for (seen[r->row[r->n++] = source] = true; head < r->n; head++) {
            for (int64_t p = graph->start[r->row[head]]; p < graph->start[r->row[head] + 1]; p++) {
                const int32_t v = graph->adjacent[p];
                if (seen[v] || !s->wanted[v]) continue;
                r->depth[r->n] = r->depth[head] + 1;
                seen[r->row[r->n++] = v] = true;
            }
        }
    }
    for (int32_t k = 1, width = 0; k < r->n; k++) {
        width = r->depth[k] > 0 && r->depth[k] == r->depth[k - 1] ? width + 1 : 0;
        r->widest = PLU_MAX(r->widest, width);
    }
    free(seen);
}

static void name_by_runners(plu_scratch *scratch, void *job) {
    naming *s = job;
    PLU_EXPECT(plu_name_by_search(scratch, s->wanted, s->corner, &s->reduced));
}

/* With more threads than processors, posts are late. Every 50th row is left out. */
static void check(edge_list *list, int32_t corner) {
    plu_graph graph = finish_graph(list);
    uint8_t *wanted = calloc((size_t)graph.n, 1);
    PLU_REQUIRE(wanted && graph.start[graph.n] > 800000); /* worth all the runners */
    for (int32_t v = 0; v < graph.n; v++) wanted[v] = v % 50 != 49;
    naming expected = naming_of(&graph, wanted, corner);
    name_plainly(&expected);
    for (int threads = 1; threads <= 9; threads++) {
        naming got = naming_of(&graph, wanted, corner);
        const plu_reduced *a = &got.reduced, *b = &expected.reduced;
        plu_context context;
        plu_context_init(&context, NULL);
        context.threads = threads;
        PLU_REQUIRE(plu_scratch_run(&context, INT32_MAX, name_by_runners, &got) == PLU_OK);
        PLU_EXPECT(a->n == b->n && a->components == b->components && a->widest == b->widest);
        PLU_EXPECT_THAT(!memcmp(a->row, b->row, (size_t)b->n * sizeof *a->row) &&
                            !memcmp(a->depth, b->depth, (size_t)b->n * sizeof *a->depth),
                        "%d threads name %d rows otherwise", threads, graph.n);
        free(a->row), free(a->depth);
    }
    free(expected.reduced.row), free(expected.reduced.depth), free(wanted);
    free_graph(&graph);
}

int main(void) {
    static double x[3 * 30000];
    edge_list list = {0};
    uint64_t seed = 3;
    add_grid(&list, 60, 50, 50);
    check(&list, 7);

    add_path(&list, 3000);
    add_cloud(&list, 30000, 3, 25, &seed, x);
    add_isolated(&list, 500);
    add_cloud(&list, 20000, 2, 20, &seed, x);
    shuffle_rows(&list, &seed);
    check(&list, -1);

    add_hubs(&list, 100000, 4, &seed); /* and one whose list exceeds a filter's room */
    for (int32_t v = 0, hub = add_isolated(&list, 1); v < hub; v += 2) add_edge(&list, v, hub);
    check(&list, 99998);
    return plu_test_finish();
}
