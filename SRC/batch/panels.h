/* panels.h: the exact pattern of the factors for a fixed sequence of pivots, on the graph of A + A^T.
 * A panel is at most PLU_PANEL_WIDTH columns with the same rows below them, and a strip is a tile's width of one.
 *
 * Singletons come first. With no entry in its row or none in its column, such a pivot updates nothing. So it is left
 * out of the elimination tree, and is a panel whose rows are just its neighbours. */
#pragma once
#include "analyze/graph.h"
#include "batch/kernels/jobs.h"

typedef struct {
    int32_t first, width, below;
    int64_t rows;   /* where its `below` rows begin in the list of all */
    int64_t offset; /* in a triangle */
} plu_batch_panel;

typedef struct {
    int32_t n, count, singletons;
    plu_graph graph; /* on the columns */
    int32_t *col_at;
    int32_t *row_position, *col_position;
    int32_t *parent;   /* of each position in the elimination tree, which is in postorder; -1 at a root */
    int32_t *panel_at; /* each position */
    plu_batch_panel *panels;
    int32_t *rows;    /* ascending for each panel; NULL until plu_list_panel_rows */
    int64_t triangle; /* entries of one, with its zeros */
    int32_t height;   /* of the tree */
    double products;  /* in the factorization of one triangle */
} plu_batch_pattern;

/* The k-th pivot is entry (row_at[k], col_at[k]) of the host's A. Free *p on failure too. */
plu_status plu_find_panels(plu_context *context, const plu_csr *a, const int64_t *row_at, const int64_t *col_at,
                           plu_batch_pattern *p);
plu_status plu_list_panel_rows(plu_context *context, plu_batch_pattern *p);
void plu_batch_pattern_free(plu_context *context, plu_batch_pattern *pattern);

/* A panel's rows are counted from its first pivot's. Those of its pivots end before the diagonal. */
static inline int32_t plu_panel_row(const plu_batch_pattern *pattern, const plu_batch_panel *panel, int32_t r) {
    return r < panel->width ? panel->first + r : pattern->rows[panel->rows + r - panel->width];
}

static inline int64_t plu_row_offset(const plu_batch_panel *panel, int64_t r) {
    const int64_t w = panel->width;
    return panel->offset + (r < w ? r * (r - 1) / 2 : w * (w - 1) / 2 + (r - w) * w);
}

/* The offset of entry (i, j) of a triangle, for positions i > j; that of a zero if there is none. */
int32_t plu_triangle_entry(const plu_batch_pattern *pattern, int32_t i, int32_t j);
