/* blocks.c: the blocks are the strong components of the graph in which a column leads to those of its diagonal row.
 * Tarjan's search closes a component after all that it leads to, which is the order of a lower triangle. */
#include "analyze/blocks.h"
#include "analyze/ordering.h"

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
} tarjan;

static int32_t row_of(const tarjan *t, int32_t j) { return t->row_of_col ? t->row_of_col[j] : j; }

static void enter(tarjan *t, int32_t v) {
    t->stack[t->height++] = v;
    t->state[v] = t->height;
    t->path[t->depth++] = (visit){v, t->height, t->a->start[row_of(t, v)]};
}

/* An entry that starts a deeper visit is looked at again after it, to learn where that led. */
static void search_from(tarjan *t, int32_t root) {
    for (enter(t, root); t->depth > 0;) {
        visit *at = &t->path[t->depth - 1];
        const int64_t end = t->a->start[row_of(t, at->vertex) + 1];
        int32_t lowest = t->state[at->vertex], seen = 0;
        for (; at->next < end && (seen = t->state[t->a->col[at->next]]) != 0; at->next++)
            if (seen > 0 && seen < lowest) lowest = seen;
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

/* The columns of the blocks that have more than one, and the pattern among them. */
typedef struct {
    int32_t *columns;
    plu_csr pattern;
} cycles;

/* `sizes` is by blocks. */
static plu_status find_cycles(plu_context *context, const tarjan *t, const int32_t *sizes, cycles *c) {
    const plu_csr *a = t->a;
    plu_csr *inside = &c->pattern;
    int32_t *number = t->stack; /* borrowed */
    PLU_CHECK(PLU_NEW(context, &c->columns, a->rows));
    for (int32_t j = 0; j < a->rows; j++) {
        number[j] = inside->rows;
        if (sizes[~t->state[j]] > 1) c->columns[inside->rows++] = j;
    }
    inside->cols = inside->rows;
    PLU_CHECK(PLU_NEW(context, &inside->start, (int64_t)inside->rows + 1));
    PLU_CHECK(PLU_NEW(context, &inside->col, a->nnz));
    inside->start[0] = 0;
    for (int32_t k = 0; k < inside->rows; k++) {
        const int32_t j = c->columns[k], i = row_of(t, j);
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
            inside->col[inside->nnz] = number[a->col[p]];
            inside->nnz += t->state[a->col[p]] == t->state[j];
        }
        inside->start[k + 1] = inside->nnz;
    }
    return PLU_OK;
}

/* Counts the blocks' sizes in `start`, which then has their ends; filled from the back, it is left with their starts.
 * The blocks do not touch in the graph, so one order of it serves them all. */
static plu_status order_blocks(plu_context *context, const tarjan *t, plu_blocks *blocks) {
    plu_status status = PLU_OK;
    const int32_t n = t->a->rows;
    int32_t *start = blocks->start, *order = t->stack;
    cycles c = {0};
    plu_graph graph = {0};
    for (int32_t j = 0; j < n; j++) start[~t->state[j]]++;
    PLU_TRY(find_cycles(context, t, start, &c));
    if (c.pattern.rows > 0) {
        PLU_TRY(plu_graph_build(context, &c.pattern, NULL, &graph));
        PLU_TRY(plu_order_min_degree(context, &graph, order));
        PLU_TRY(plu_postorder(context, &graph, order, &blocks->cost));
    }
    blocks->cost.entries += t->a->nnz - c.pattern.nnz;
    blocks->below = t->a->nnz - c.pattern.nnz - (n - c.pattern.rows);
    for (int32_t b = 0; b < t->count; b++) start[b + 1] += start[b];
    for (int32_t k = c.pattern.rows - 1; k >= 0; k--)
        blocks->order[--start[~t->state[c.columns[order[k]]]]] = c.columns[order[k]];
    for (int32_t j = 0, k = 0; j < n; j++) {
        if (k < c.pattern.rows && c.columns[k] == j)
            k++;
        else
            blocks->order[--start[~t->state[j]]] = j;
    }
done:
    plu_free(context, c.columns);
    plu_free(context, c.pattern.start);
    plu_free(context, c.pattern.col);
    plu_graph_free(context, &graph);
    return status;
}

plu_status plu_find_blocks(plu_context *context, const plu_csr *a, const int32_t *row_of_col, plu_blocks *blocks) {
    plu_status status = PLU_OK;
    tarjan t = {.a = a, .row_of_col = row_of_col};
    *blocks = (plu_blocks){0};
    PLU_TRY(PLU_NEW_ZERO(context, &t.state, a->rows));
    PLU_TRY(PLU_NEW(context, &t.stack, a->rows));
    PLU_TRY(PLU_NEW(context, &t.path, a->rows));
    for (int32_t j = 0; j < a->rows; j++)
        if (t.state[j] == 0) search_from(&t, j);
    blocks->count = t.count;
    PLU_TRY(PLU_NEW_ZERO(context, &blocks->start, (int64_t)t.count + 1));
    PLU_TRY(PLU_NEW(context, &blocks->order, a->rows));
    PLU_TRY(order_blocks(context, &t, blocks));
done:
    plu_free(context, t.state);
    plu_free(context, t.stack);
    plu_free(context, t.path);
    if (status != PLU_OK) plu_blocks_free(context, blocks);
    return status;
}

void plu_blocks_free(plu_context *context, plu_blocks *blocks) {
    plu_free(context, blocks->start);
    plu_free(context, blocks->order);
    *blocks = (plu_blocks){0};
}
