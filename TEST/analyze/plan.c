/* plan.c: checks graphs, costs and plans against symbolic elimination on a dense pattern. */
#include "analyze/cost.h"
#include "samples.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

static plu_context context;

/* The pattern of B + B^T without its diagonal. */
static bool *dense_graph(const plu_csr *a, const int32_t *row_of_col) {
    int32_t n = a->rows;
    bool *edge = calloc((size_t)n * n + 1, sizeof *edge);
    PLU_REQUIRE(edge != NULL);
    for (int32_t v = 0; v < n; v++) {
        int32_t i = row_of_col ? row_of_col[v] : v;
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++)
            edge[v * n + a->col[p]] = edge[a->col[p] * n + v] = a->col[p] != v;
    }
    return edge;
}

static void check_graph(const plu_graph *graph, const bool *edge) {
    int64_t p = 0;
    for (int32_t v = 0; v < graph->n; v++) {
        PLU_REQUIRE(graph->start[v] == p);
        for (int32_t w = 0; w < graph->n; w++)
            if (edge[v * graph->n + w]) PLU_REQUIRE(graph->adjacent[p++] == w);
    }
    PLU_EXPECT(graph->start[graph->n] == p);
}

/* Afterwards edge[v][w] says that w is in the column of v, and so must come later. */
static plu_cost eliminate(int32_t n, const int32_t *order, bool *edge) {
    plu_cost cost = {0};
    for (int32_t k = 0; k < n; k++) {
        const bool *column = &edge[(int64_t)order[k] * n];
        int64_t below = 0;
        for (int32_t w = 0; w < n; w++) {
            if (!column[w]) continue;
            below++;
            for (int32_t x = 0; x < n; x++) edge[w * n + x] |= column[x];
            edge[w * n + w] = edge[w * n + order[k]] = false;
        }
        cost.entries += 2 * below + 1;
        cost.flops += (double)(below + 2 * below * below);
    }
    return cost;
}

static int32_t position_in(const plu_plan *plan, const plu_front *front, int32_t index) {
    return index < front->s ? front->first + index : plan->rows[front->rows + index - front->s];
}

static const plu_front *front_at(const plu_plan *plan, int32_t position) {
    int32_t low = 0, high = plan->front_count - 1;
    while (low < high) {
        int32_t middle = (low + high + 1) / 2;
        if (plan->fronts[middle].first <= position)
            low = middle;
        else
            high = middle - 1;
    }
    return &plan->fronts[low];
}

/* The offset of an entry of LU by the layout of front.h, or -1. */
static int64_t offset_of(const plu_plan *plan, int32_t row, int32_t col) {
    const plu_front *front = front_at(plan, PLU_MIN(row, col));
    int64_t pivot = PLU_MIN(row, col) - front->first;
    if (PLU_MAX(row, col) < front->first + front->s)
        return front->panel + (int64_t)(col - front->first) * front->ld + row - front->first;
    for (int32_t k = 0; k < front->u; k++) {
        if (plan->rows[front->rows + k] == row) return front->panel + pivot * front->ld + front->below + k;
        if (plan->rows[front->rows + k] == col) return PLU_UPPER_PANEL(front) + pivot * PLU_UPPER_LD(front) + k;
    }
    return -1;
}

static void check_rows(const plu_plan *plan, const plu_front *front) {
    PLU_REQUIRE((front->parent < 0) == (front->u == 0));
    for (int32_t k = 0; k < front->u; k++) {
        const plu_front *parent = &plan->fronts[front->parent];
        int32_t row = plan->rows[front->rows + k], slot = plan->slots[front->rows + k];
        PLU_REQUIRE(row > position_in(plan, front, front->s + k - 1));
        PLU_REQUIRE(slot >= 0 && slot < parent->s + parent->u && position_in(plan, parent, slot) == row);
    }
}

/* In a postorder, a front's children are the latest finished subtrees. */
static void check_postorder(const plu_plan *plan) {
    int32_t *stack = sample_permutation(NULL, plan->front_count), top = 0;
    for (int32_t f = 0; f < plan->front_count; f++) {
        const plu_front *front = &plan->fronts[f];
        for (int32_t c = front->children - 1; c >= 0; c--)
            PLU_REQUIRE(top > 0 && stack[--top] == plan->children[front->child + c] &&
                        plan->fronts[stack[top]].parent == f);
        stack[top++] = f;
    }
    while (top > 0) PLU_EXPECT(plan->fronts[stack[--top]].parent == -1);
    free(stack);
}

static void check_layout(const plu_plan *plan) {
    int64_t position = 0, rows = 0, end = 0;
    double flops = 0;
    for (int32_t f = 0; f < plan->front_count; f++) {
        const plu_front *front = &plan->fronts[f];
        int unit = front->s >= 64 && front->s + front->u >= 512 ? 8 : 1;
        PLU_REQUIRE(front->s >= 1 && front->first == position && front->rows == rows);
        PLU_EXPECT(front->below == plu_round_up(front->s, unit) && PLU_UPPER_LD(front) == plu_round_up(front->u, unit));
        PLU_EXPECT(front->panel == plu_round_up(end, unit));
        check_rows(plan, front);
        position += front->s, rows += front->u;
        end = PLU_UPPER_PANEL(front) + (int64_t)PLU_UPPER_LD(front) * front->s;
        for (int64_t m = front->u; m < front->u + front->s; m++) flops += (double)(m + 2 * m * m);
    }
    PLU_EXPECT(position == plan->n && rows == plan->row_count && end == plan->panel_size && flops == plan->flops);
}

static void check_plan(const plu_csr *a, const int32_t *row_of_col, const plu_plan *plan) {
    PLU_REQUIRE(is_permutation(plan->n, plan->col_position));
    check_layout(plan);
    check_postorder(plan);
    for (int32_t j = 0; j < plan->n; j++)
        PLU_REQUIRE(plan->row_position[row_of_col ? row_of_col[j] : j] == plan->col_position[j]);
    for (int32_t i = 0; i < plan->n; i++)
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++)
            PLU_REQUIRE(plan->target[p] == offset_of(plan, plan->row_position[i], plan->col_position[a->col[p]]));
}

static void check_against_elimination(const plu_csr *a, const int32_t *row_of_col, const int32_t *order) {
    int32_t n = a->rows;
    plu_graph graph;
    plu_plan plan;
    plu_cost cost;
    bool *edge = dense_graph(a, row_of_col);
    PLU_REQUIRE(plu_graph_build(&context, a, row_of_col, &graph) == PLU_OK);
    check_graph(&graph, edge);
    plu_cost exact = eliminate(n, order, edge);
    PLU_REQUIRE(plu_order_cost(&context, &graph, order, &cost) == PLU_OK);
    PLU_EXPECT(cost.entries == exact.entries && cost.flops == exact.flops);
    PLU_REQUIRE(plu_plan_build(&context, a, row_of_col, &graph, order, &plan) == PLU_OK);
    check_plan(a, row_of_col, &plan);
    for (int32_t k = 0; k < n * n; k++) {
        int32_t col = plan.col_position[k / n], row = plan.col_position[k % n];
        if (edge[k]) PLU_REQUIRE(col < row && offset_of(&plan, row, col) >= 0);
    }
    plu_plan_free(&context, &plan);
    plu_graph_free(&context, &graph);
    free(edge);
}

/* Every third has a few dense rows at the end of the order, under which siblings are merged. */
static void test_random_patterns(void) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 300; trial++) {
        int32_t n = trial < 4 ? trial : (int32_t)plu_test_below(&seed, 200);
        bool hubs = trial % 3 == 0;
        double *dense = sample_random(&seed, n, hubs ? 0.2 : 2 + 2 * plu_test_uniform(&seed));
        for (int32_t k = 0; hubs && k < PLU_MIN(n, 1 + trial % 5) * n; k++)
            if (plu_test_below(&seed, 3) > 0) dense[n * n - 1 - k] = 1;
        plu_csr a = sample_compress(n, dense);
        int32_t *order = sample_permutation(hubs ? NULL : &seed, n), *rows = sample_permutation(&seed, n);
        check_against_elimination(&a, trial % 2 && !hubs ? rows : NULL, order);
        sample_free(&a), free(dense), free(order), free(rows);
    }
}

static bool same_plan(const plu_plan *a, const plu_plan *b) {
    return a->front_count == b->front_count && a->row_count == b->row_count &&
           !memcmp(a->col_position, b->col_position, (size_t)a->n * sizeof *a->col_position) &&
           !memcmp(a->fronts, b->fronts, (size_t)a->front_count * sizeof *a->fronts) &&
           !memcmp(a->rows, b->rows, (size_t)a->row_count * sizeof *a->rows) &&
           !memcmp(a->slots, b->slots, (size_t)a->row_count * sizeof *a->slots) &&
           !memcmp(a->target, b->target, (size_t)a->nnz * sizeof *a->target);
}

/* Returns the plan, which is checked and the same at several thread counts. */
static plu_plan plan_on_threads(const plu_csr *a, const int32_t *row_of_col, const int32_t *order) {
    plu_context threaded = context;
    plu_plan serial, parallel;
    threaded.threads = 1;
    PLU_REQUIRE(plan_matrix(&threaded, a, row_of_col, order, &serial) == PLU_OK);
    check_plan(a, row_of_col, &serial);
    for (threaded.threads = 2; threaded.threads < 20; threaded.threads += 7) {
        PLU_REQUIRE(plan_matrix(&threaded, a, row_of_col, order, &parallel) == PLU_OK);
        PLU_EXPECT(same_plan(&serial, &parallel));
        plu_plan_free(&context, &parallel);
    }
    return serial;
}

/* Relaxation gives far fewer fronts than unknowns, for few more flops, in a dissection and in a band alike. */
static void test_grid(int32_t m, bool dissected, double most_entries, double most_flops) {
    plu_csr a = sample_grid(m);
    int32_t *order = dissected ? sample_grid_order(m) : sample_permutation(NULL, m * m);
    plu_graph graph;
    plu_cost cost;
    plu_plan plan = plan_on_threads(&a, NULL, order);
    PLU_REQUIRE(plu_graph_build(&context, &a, NULL, &graph) == PLU_OK);
    PLU_REQUIRE(plu_order_cost(&context, &graph, order, &cost) == PLU_OK);
    PLU_EXPECT((double)plan.panel_size < most_entries * (double)cost.entries && plan.flops < most_flops * cost.flops);
    PLU_EXPECT(plan.front_count < plan.n / 5);
    plu_plan_free(&context, &plan);
    plu_graph_free(&context, &graph);
    sample_free(&a), free(order);
}

static void test_unsymmetric_on_threads(void) {
    int32_t m = 150, *order = sample_grid_order(m), *rows = sample_permutation(NULL, m * m);
    plu_csr a = sample_grid(m);
    for (int32_t v = 0; v + 1 < m * m; v += 7) rows[v] = v + 1, rows[v + 1] = v;
    plu_plan plan = plan_on_threads(&a, rows, order);
    plu_plan_free(&context, &plan);
    sample_free(&a), free(order), free(rows);
}

static void test_arrow(void) {
    int32_t n = 50000, *order = sample_permutation(NULL, n);
    plu_csr a = sample_arrow(n);
    plu_plan plan = plan_on_threads(&a, NULL, order);
    PLU_EXPECT(plan.front_count == 1 && plan.panel_size == (int64_t)n * n);
    plu_plan_free(&context, &plan);
    order[0] = n - 1, order[n - 1] = 0;
    plan = plan_on_threads(&a, NULL, order);
    PLU_EXPECT(plan.front_count < n / 15 && plan.panel_size < (int64_t)n * (PLU_WINDOW + 3));
    plu_plan_free(&context, &plan);
    sample_free(&a), free(order);
}

static plu_status plan_and_free(plu_context *counted, void *a) {
    plu_plan plan;
    int32_t *order = sample_grid_order(9);
    plu_status status = plan_matrix(counted, a, NULL, order, &plan);
    if (status == PLU_OK) plu_plan_free(counted, &plan);
    free(order);
    return status;
}

int main(void) {
    plu_context_init(&context, NULL);
    test_random_patterns();
    test_grid(400, true, 1.25, 1.1);
    test_grid(150, false, 1.15, 1.3);
    test_unsymmetric_on_threads();
    test_arrow();
    plu_csr a = sample_grid(9);
    refuse_each_allocation(plan_and_free, &a);
    sample_free(&a);
    return plu_test_finish();
}
