/* blocks.c: the blocks are the strong components of the graph in which a column leads to those of its diagonal row.
 * Tarjan's search closes a component after all that it leads to, which is the order of a lower triangle. */
#include "analyze/blocks.h"
#include "analyze/ordering.h"

#include <string.h>

typedef struct {
    int32_t vertex;
    int32_t height; /* its place on the stack, from 1 */
    int64_t next;   /* the entry to be followed */
} visit;

typedef struct {
    const plu_csr *a;
    const int32_t *row_of_col;
    /* Per vertex: 0 until it is reached; then the lowest place on the stack that it leads to; at last ~ its block. */
    int32_t *state;
    int32_t *stack, height;
    visit *path;
    int32_t depth, count;
    int64_t below;
} tarjan;

static void enter(tarjan *t, int32_t v) {
    t->stack[t->height++] = v;
    t->state[v] = t->height;
    t->path[t->depth++] = (visit){v, t->height, t->a->start[plu_row_of(t->row_of_col, v)]};
}

/* An entry that starts a deeper visit is looked at again after it, to learn where that led. */
static void search_from(tarjan *t, int32_t root) {
    for (enter(t, root); t->depth > 0;) {
        visit *at = &t->path[t->depth - 1];
        const int64_t end = t->a->start[plu_row_of(t->row_of_col, at->vertex) + 1];
        int32_t lowest = t->state[at->vertex], seen = 0;
        for (; at->next < end && (seen = t->state[t->a->col[at->next]]) != 0; at->next++) {
            lowest = seen > 0 && seen < lowest ? seen : lowest;
            t->below += seen < 0;
        }
        t->state[at->vertex] = lowest;
        if (at->next < end) {
            enter(t, t->a->col[at->next]);
            continue;
        }
        t->depth--;
        if (lowest < at->height) continue;
        while (t->height >= at->height) t->state[t->stack[--t->height]] = ~t->count;
        t->count++;
    }
}

plu_status plu_find_blocks(plu_context *context, const plu_csr *a, plu_blocks *blocks) {
    plu_status status = PLU_OK;
    tarjan t = {.a = a, .row_of_col = blocks->row_of_col};
    PLU_TRY(PLU_NEW_ZERO(context, &blocks->block_of, a->rows));
    PLU_TRY(PLU_NEW(context, &t.stack, a->rows));
    PLU_TRY(PLU_NEW(context, &t.path, a->rows));
    t.state = blocks->block_of;
    for (int32_t j = 0; j < a->rows; j++)
        if (t.state[j] == 0) search_from(&t, j);
    blocks->count = t.count;
    blocks->below = t.below;
    PLU_TRY(PLU_NEW_ZERO(context, &blocks->start, (int64_t)t.count + 1));
    for (int32_t j = 0; j < a->rows; j++) blocks->start[(t.state[j] = ~t.state[j]) + 1]++;
    for (int32_t b = 0; b < t.count; b++) blocks->start[b + 1] += blocks->start[b];
done:
    plu_free(context, t.stack);
    plu_free(context, t.path);
    return status;
}

plu_status plu_make_one_block(plu_context *context, int32_t n, plu_blocks *blocks) {
    PLU_CHECK(PLU_NEW_ZERO(context, &blocks->block_of, n));
    PLU_CHECK(PLU_NEW_ZERO(context, &blocks->start, 2));
    blocks->count = 1;
    blocks->start[1] = n;
    return PLU_OK;
}

plu_status plu_sort_into_blocks(plu_context *context, int32_t n, const int32_t *sequence, plu_blocks *blocks) {
    int32_t *start = blocks->start;
    PLU_CHECK(PLU_NEW(context, &blocks->order, n));
    for (int32_t k = 0; k < n; k++) blocks->order[start[blocks->block_of[sequence[k]]]++] = sequence[k];
    memmove(start + 1, start, (size_t)blocks->count * sizeof *start);
    start[0] = 0;
    return PLU_OK;
}

double plu_one_way_share(const plu_csr *a, const plu_graph *graph) {
    const double edges = (double)graph->start[graph->n], entries = (double)(a->nnz - a->rows);
    return edges > 0 ? 2 * (edges - entries) / edges : 0;
}

/* The pattern among the columns of the blocks that have more than one. `columns` gets those, and then the others. */
static plu_status find_cycles(plu_context *context, const plu_csr *a, const plu_blocks *blocks, int32_t *number,
                              int32_t *columns, plu_csr *inside) {
    for (int32_t j = 0, end = a->rows; j < a->rows; j++) {
        number[j] = inside->rows;
        columns[plu_is_own_block(blocks, j) ? --end : inside->rows++] = j;
    }
    inside->cols = inside->rows;
    PLU_CHECK(PLU_NEW(context, &inside->start, (int64_t)inside->rows + 1));
    PLU_CHECK(PLU_NEW(context, &inside->col, a->nnz - blocks->below + 1));
    inside->start[0] = 0;
    for (int32_t k = 0; k < inside->rows; k++) {
        const int32_t j = columns[k], i = plu_row_of(blocks->row_of_col, j);
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
            inside->col[inside->nnz] = number[a->col[p]];
            inside->nnz += blocks->block_of[a->col[p]] == blocks->block_of[j];
        }
        inside->start[k + 1] = inside->nnz;
    }
    return PLU_OK;
}

/* The blocks do not touch in the graph, so one order of it serves them all. */
plu_status plu_order_blocks(plu_context *context, const plu_csr *a, plu_blocks *blocks) {
    plu_status status = PLU_OK;
    int32_t *columns = NULL, *order = NULL;
    plu_csr inside = {0};
    plu_graph graph = {0};
    PLU_TRY(PLU_NEW(context, &columns, a->rows));
    PLU_TRY(PLU_NEW(context, &order, a->rows));
    PLU_TRY(find_cycles(context, a, blocks, order, columns, &inside));
    if (inside.rows > 0) {
        PLU_TRY(plu_graph_build(context, &inside, NULL, &graph));
        PLU_TRY(plu_order_min_degree(context, &graph, order, &blocks->cost));
        blocks->one_way = plu_one_way_share(&inside, &graph);
    }
    blocks->cost.entries += a->nnz - inside.nnz;
    for (int32_t k = 0; k < a->rows; k++) order[k] = columns[k < inside.rows ? order[k] : k];
    PLU_TRY(plu_sort_into_blocks(context, a->rows, order, blocks));
done:
    plu_free(context, columns);
    plu_free(context, order);
    plu_free(context, inside.start);
    plu_free(context, inside.col);
    plu_graph_free(context, &graph);
    return status;
}

void plu_blocks_free(plu_context *context, plu_blocks *blocks) {
    int32_t *const arrays[] = {blocks->block_of, blocks->start, blocks->order, blocks->row_of_col};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) plu_free(context, arrays[k]);
    *blocks = (plu_blocks){0};
}
