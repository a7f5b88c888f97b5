/* panels.c: see panels.h. */
#include "batch/panels.h"
#include "analyze/etree.h"
#include "analyze/sorted.h"
#include "matrix/import.h"

/* The matrix in which each pivot's row has the number of its column, and what is left of it. */
typedef struct {
    const plu_csr *a;
    const int32_t *row_of_col;
    plu_csr transpose;
    int32_t *col_of_row;
    int32_t *left; /* for each pivot, the entries off the diagonal in its row, and in its column */
} peeler;

/* Adds `change` to the counts of the pivots that have an entry in pivot j's column or row. Lists those that are
 * singletons now. */
static void count_entries(const peeler *peel, int32_t j, int32_t change, plu_batch_pattern *p) {
    for (int in_row = 0; in_row < 2; in_row++) {
        const plu_csr *lines = in_row ? peel->a : &peel->transpose;
        const int32_t line = in_row ? peel->row_of_col[j] : j;
        for (int64_t k = lines->start[line]; k < lines->start[line + 1]; k++) {
            const int32_t other = in_row ? lines->col[k] : peel->col_of_row[lines->col[k]];
            int32_t *left = peel->left + 2 * (int64_t)other;
            if (other == j || (change < 0 && (left[0] == 0 || left[1] == 0))) continue;
            left[in_row] += change;
            if (left[in_row] == 0) p->col_at[p->singletons++] = other;
        }
    }
}

static plu_status peel_singletons(plu_context *context, const plu_csr *a, const int32_t *row_of_col,
                                  plu_batch_pattern *p) {
    plu_status status = PLU_OK;
    plu_space host = plu_host_space(context);
    plu_value_map map = {0};
    peeler peel = {a, .row_of_col = row_of_col};
    PLU_TRY(plu_transpose_pattern(context, a, &peel.transpose, &map));
    PLU_TRY(PLU_NEW_ZERO(context, &peel.col_of_row, p->n));
    PLU_TRY(PLU_NEW_ZERO(context, &peel.left, 2 * (int64_t)p->n));
    for (int32_t j = 0; j < p->n; j++) peel.col_of_row[row_of_col[j]] = j;
    for (int32_t j = 0; j < p->n; j++) count_entries(&peel, j, 1, p);
    for (int64_t j = 0; j < p->n; j++)
        if (peel.left[2 * j] == 0 || peel.left[2 * j + 1] == 0) p->col_at[p->singletons++] = (int32_t)j;
    for (int32_t k = 0; k < p->singletons; k++) count_entries(&peel, p->col_at[k], -1, p);
done:
    plu_csr_free(&host, &peel.transpose);
    plu_value_map_free(&host, &map);
    plu_free(context, peel.col_of_row);
    plu_free(context, peel.left);
    return status;
}

/* The tree of the graph without the singletons' edges, whose nodes thus are roots and may go anywhere. */
static plu_status build_tree(plu_context *context, const plu_batch_pattern *p, const int32_t *order, plu_etree *tree) {
    plu_status status = PLU_OK;
    plu_graph rest = {.n = p->n};
    PLU_TRY(PLU_NEW_ZERO(context, &rest.start, (int64_t)p->n + 1));
    PLU_TRY(PLU_NEW(context, &rest.adjacent, p->graph.start[p->n]));
    for (int32_t j = 0; j < p->n; j++) {
        rest.start[j + 1] = rest.start[j];
        for (int64_t k = p->graph.start[j]; p->col_position[j] < 0 && k < p->graph.start[j + 1]; k++)
            if (p->col_position[p->graph.adjacent[k]] < 0) rest.adjacent[rest.start[j + 1]++] = p->graph.adjacent[k];
    }
    PLU_TRY(plu_etree_build(context, &rest, &(plu_elimination){.order = order}, tree));
    PLU_TRY(plu_count_columns(context, tree));
done:
    plu_graph_free(context, &rest);
    return status;
}

static int32_t rows_below(const plu_batch_pattern *p, const plu_etree *tree, int32_t node, int32_t k) {
    const int32_t j = p->col_at[k];
    int32_t below = tree->below[node];
    for (int64_t q = p->graph.start[j]; k < p->singletons && q < p->graph.start[j + 1]; q++)
        below += p->col_position[p->graph.adjacent[q]] > k;
    return below;
}

static plu_status cut_panels(plu_context *context, const plu_etree *tree, int32_t *node_at, plu_batch_pattern *p) {
    for (int32_t node = 0; node < p->n; node++) node_at[p->col_position[tree->vertex[node]]] = node;
    PLU_CHECK(PLU_NEW(context, &p->panel_at, p->n));
    PLU_CHECK(PLU_NEW_ZERO(context, &p->panels, (int64_t)p->n + 1));
    for (int32_t k = 0; k < p->n; k++) {
        const int32_t below = rows_below(p, tree, node_at[k], k), parent = tree->parent[node_at[k]];
        const bool joins = k > 0 && p->parent[k - 1] == k && p->panels[p->count - 1].below == below + 1 &&
                           p->panels[p->count - 1].width < PLU_PANEL_WIDTH;
        if (!joins) p->panels[p->count++].first = k;
        p->parent[k] = parent < 0 ? -1 : p->col_position[tree->vertex[parent]];
        p->panel_at[k] = p->count - 1;
        p->panels[p->count - 1].width++;
        p->panels[p->count - 1].below = below;
        p->products += k < p->singletons ? below : (double)below * (below + 1) / 2;
    }
    p->panels[0].offset = PLU_PANEL_WIDTH;
    for (plu_batch_panel *panel = p->panels; panel < p->panels + p->count; panel++) {
        panel[1].rows = panel->rows + panel->below;
        panel[1].offset = plu_row_offset(panel, panel->width + panel->below);
    }
    p->triangle = p->panels[p->count].offset;
    return PLU_OK;
}

static int32_t height_of(const plu_etree *tree, int32_t *depth) {
    int32_t height = 0;
    for (int32_t k = tree->n - 1; k >= 0; k--) {
        depth[k] = tree->parent[k] < 0 ? 1 : depth[tree->parent[k]] + 1;
        height = PLU_MAX(height, depth[k]);
    }
    return height;
}

plu_status plu_find_panels(plu_context *context, const plu_csr *a, const int64_t *row_at, const int64_t *col_at,
                           plu_batch_pattern *p) {
    plu_status status = PLU_OK;
    const int32_t n = a->rows;
    int32_t *order = NULL, *row_of_col = NULL;
    plu_etree tree = {0};
    *p = (plu_batch_pattern){.n = n};
    int32_t **arrays[] = {&order, &row_of_col, &p->col_at, &p->row_position, &p->col_position, &p->parent};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) PLU_TRY(PLU_NEW_ZERO(context, arrays[k], n));
    for (int32_t k = 0; k < n; k++) {
        order[k] = (int32_t)col_at[k];
        row_of_col[col_at[k]] = (int32_t)row_at[k];
        p->col_position[k] = -1;
    }
    PLU_TRY(plu_graph_build(context, a, row_of_col, &p->graph));
    PLU_TRY(peel_singletons(context, a, row_of_col, p));
    for (int32_t k = 0; k < p->singletons; k++) p->col_position[p->col_at[k]] = k;
    PLU_TRY(build_tree(context, p, order, &tree));
    for (int32_t node = 0, k = p->singletons; node < n; node++) {
        const int32_t j = tree.vertex[node];
        if (p->col_position[j] < 0) p->col_position[j] = k++;
        p->col_at[p->col_position[j]] = j;
        p->row_position[row_of_col[j]] = p->col_position[j];
    }
    p->height = height_of(&tree, order);
    PLU_TRY(cut_panels(context, &tree, order, p));
done:
    plu_free(context, order);
    plu_free(context, row_of_col);
    plu_etree_free(context, &tree);
    return status;
}

/* Row i is in the panels on the way up from each of its earlier neighbours. Rows come in order, so a panel that has
 * this one has it last. */
static void add_row(plu_batch_pattern *p, int32_t i, int32_t neighbour, int32_t *listed) {
    for (int32_t k = neighbour; k >= 0 && p->panel_at[k] < p->panel_at[i];) {
        const plu_batch_panel *panel = &p->panels[p->panel_at[k]];
        int32_t *count = &listed[p->panel_at[k]];
        if (*count > 0 && p->rows[panel->rows + *count - 1] == i) return;
        p->rows[panel->rows + (*count)++] = i;
        k = p->parent[panel->first + panel->width - 1];
    }
}

plu_status plu_list_panel_rows(plu_context *context, plu_batch_pattern *p) {
    int32_t *listed = NULL;
    PLU_CHECK(PLU_NEW(context, &p->rows, p->panels[p->count].rows));
    PLU_CHECK(PLU_NEW_ZERO(context, &listed, p->count));
    for (int32_t i = 0; i < p->n; i++)
        for (int64_t k = p->graph.start[p->col_at[i]]; k < p->graph.start[p->col_at[i] + 1]; k++)
            add_row(p, i, p->col_position[p->graph.adjacent[k]], listed);
    plu_free(context, listed);
    return PLU_OK;
}

int32_t plu_triangle_entry(const plu_batch_pattern *pattern, int32_t i, int32_t j) {
    const plu_batch_panel *panel = &pattern->panels[pattern->panel_at[j]];
    int32_t r = i - panel->first;
    if (r >= panel->width) r = panel->width + plu_count_below(pattern->rows + panel->rows, panel->below, i);
    if (r == panel->width + panel->below || plu_panel_row(pattern, panel, r) != i) return 0;
    return (int32_t)plu_row_offset(panel, r) + j - panel->first;
}

void plu_batch_pattern_free(plu_context *context, plu_batch_pattern *pattern) {
    plu_graph_free(context, &pattern->graph);
    plu_free(context, pattern->col_at);
    plu_free(context, pattern->row_position);
    plu_free(context, pattern->col_position);
    plu_free(context, pattern->parent);
    plu_free(context, pattern->panel_at);
    plu_free(context, pattern->panels);
    plu_free(context, pattern->rows);
    *pattern = (plu_batch_pattern){0};
}
