/* part.c: checks that subtrees cut from an outline are a sound plan with the fronts of the whole. */
#include "analyze/part.h"
#include "plan_check.h"
#include "samples.h"
#include "support/check.h"

#include <stdlib.h>

enum { MOST = 900 };

static plu_context context;

typedef struct {
    plu_plan whole;
    int32_t roots[MOST], root_count;
    bool chosen[MOST]; /* per front */
} choice;

/* Takes each front outside the subtrees so far with a chance of one in `odds`. */
static void choose(uint64_t *seed, int odds, choice *c) {
    c->root_count = 0;
    for (int32_t f = c->whole.tree.front_count - 1; f >= 0; f--) {
        int32_t parent = c->whole.tree.fronts[f].parent;
        c->chosen[f] = (parent >= 0 && c->chosen[parent]) || plu_test_below(seed, odds) == 0;
    }
    for (int32_t f = 0; f < c->whole.tree.front_count; f++) {
        int32_t parent = c->whole.tree.fronts[f].parent;
        if (c->chosen[f] && (parent < 0 || !c->chosen[parent])) c->roots[c->root_count++] = f;
    }
}

static void check_fronts(const choice *c, const plu_part *part) {
    int32_t count = 0, roots = 0;
    for (int32_t f = 0; f < c->whole.tree.front_count; f++) {
        if (!c->chosen[f]) continue;
        const plu_front *from = &c->whole.tree.fronts[f], *to = &part->plan.tree.fronts[count++];
        PLU_REQUIRE(from->s == to->s && from->u == to->u && from->children == to->children);
        for (int32_t k = 0; k < to->s; k++) PLU_REQUIRE(part->whole_position[to->first + k] == from->first + k);
        for (int32_t k = 0; k < to->u; k++)
            PLU_REQUIRE(part->whole_position[part->plan.tree.rows[to->rows + k]] == c->whole.tree.rows[from->rows + k]);
        if (to->parent < 0) PLU_EXPECT(c->roots[roots] == f && part->roots[roots++] == count - 1);
    }
    PLU_EXPECT(count == part->plan.tree.front_count && roots == c->root_count);
}

/* The entries of A whose row and column both are in the part, in its numbering. */
static plu_csr own_entries(const plu_csr *a, const plu_plan *whole, const plu_part *part) {
    int32_t n = part->plan.n, found = 0;
    double *dense = sample_dense(n);
    for (int32_t i = 0; i < a->rows; i++) {
        int32_t row = plu_part_position(part, whole->row_position[i]);
        if (row < 0) continue;
        found += part->whole_position[row] == whole->row_position[i];
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
            int32_t col = plu_part_position(part, whole->col_position[a->col[p]]);
            if (col >= 0) dense[row * n + col] = 1;
        }
    }
    PLU_EXPECT(found == n);
    plu_csr own = sample_compress(n, dense);
    free(dense);
    return own;
}

static plu_status cut_and_free(plu_context *counted, void *data) {
    const choice *c = data;
    plu_part part;
    PLU_CHECK(plu_part_cut(counted, &c->whole, c->roots, c->root_count, NULL, 0, &part));
    plu_part_free(counted, &part);
    return PLU_OK;
}

static void check_cuts(uint64_t *seed, plu_csr a, const int32_t *order, int32_t open) {
    static choice c;
    plu_graph graph;
    PLU_REQUIRE(plu_graph_build(&context, &a, NULL, &graph) == PLU_OK);
    PLU_REQUIRE(plu_plan_outline(&context, &graph, &(plu_elimination){order, .open = open}, &c.whole) == PLU_OK &&
                !c.whole.layout.target);
    for (int odds = 1; odds < 1000; odds *= 3) {
        plu_part part;
        choose(seed, odds, &c);
        int32_t last = a.rows - 1, extra_count = open > 0;
        PLU_REQUIRE(plu_part_cut(&context, &c.whole, c.roots, c.root_count, &last, extra_count, &part) == PLU_OK);
        if (extra_count > 0) PLU_EXPECT(plu_part_position(&part, last) == part.plan.n - 1);
        check_fronts(&c, &part);
        plu_csr own = own_entries(&a, &c.whole, &part);
        PLU_REQUIRE(plu_plan_targets(&context, &own, &part.plan) == PLU_OK);
        check_plan(&own, NULL, &part.plan);
        plu_part_free(&context, &part);
        sample_free(&own);
        if (odds == 3) refuse_each_allocation(cut_and_free, &c);
    }
    plu_plan_free(&context, &c.whole);
    plu_graph_free(&context, &graph);
    sample_free(&a);
}

int main(void) {
    uint64_t seed = 8;
    plu_context_init(&context, NULL);
    for (int32_t m = 2; m * m <= MOST; m += 7) {
        int32_t *order = sample_grid_order(m);
        check_cuts(&seed, sample_grid(m), order, m % 2 ? m : 0);
        free(order);
    }
    for (int32_t n = 0; n < 300; n += 15) {
        double *dense = sample_random(&seed, n, 1);
        int32_t *order = sample_permutation(&seed, n);
        check_cuts(&seed, sample_compress(n, dense), order, n % 2 ? n / 10 : 0);
        free(dense);
        free(order);
    }
    return plu_test_finish();
}
