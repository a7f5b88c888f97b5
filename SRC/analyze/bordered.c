/* bordered.c: a few dense rows and columns, as of constraints, tie all the blocks of a triangle into one. The
 * triangle's own order, with them last, still fills only them. */
#include "analyze/blocks.h"

#include <math.h>

enum { MOST_DENSE = 32, GLANCED_ROWS = 127, GLANCED_ENTRIES = 64 };
enum { HUB_ROWS = 8 }; /* a hub has more entries than so many mean rows */

static bool seems_one_way(const plu_csr *a, const int32_t *row_of_col) {
    int64_t one_way = 0, rows = 0;
    for (int64_t j = 0; j < a->rows; j += a->rows / GLANCED_ROWS + 1, rows++) {
        const int64_t *start = a->start + plu_row_of(row_of_col, (int32_t)j);
        for (int64_t p = start[0]; p < PLU_MIN(start[1], start[0] + GLANCED_ENTRIES); p++)
            one_way += plu_find_entry(a, plu_row_of(row_of_col, a->col[p]), (int32_t)j) < 0;
    }
    return one_way * a->rows > rows * plu_many_below(a->rows, a->nnz);
}

/* Of each unknown's row or column, whichever is longer. The array starts zeroed. */
static void measure_lengths(const plu_csr *a, const int32_t *row_of_col, int32_t *length) {
    for (int64_t p = 0; p < a->nnz; p++) length[a->col[p]]++;
    for (int32_t j = 0; j < a->rows; j++) {
        const int64_t *start = a->start + plu_row_of(row_of_col, j);
        length[j] = PLU_MAX(length[j], (int32_t)(start[1] - start[0]));
    }
}

static int32_t count_longer(int32_t n, const int32_t *length, int64_t most) {
    int32_t count = 0;
    for (int32_t j = 0; j < n; j++) count += length[j] > most;
    return count;
}

/* Marks the border's unknowns in a zeroed array, and returns how many they are: 0 if too many are dense. */
static int32_t find_border(const plu_csr *a, const plu_blocks *blocks, plu_border_kind kind, int32_t *dense) {
    int64_t most = kind == PLU_DENSE_BORDER ? (int64_t)(10 * sqrt(a->rows)) : HUB_ROWS * a->nnz / a->rows;
    measure_lengths(a, blocks->row_of_col, dense);
    for (int32_t j = 0; kind == PLU_HUB_BORDER && j < a->rows; j++)
        if (plu_is_own_block(blocks, j)) dense[j] = 0; /* it ties nothing */
    while (kind == PLU_HUB_BORDER && count_longer(a->rows, dense, most) > PLU_MOST_HUBS) most += most / 4;
    const int32_t count = count_longer(a->rows, dense, most);
    for (int32_t j = 0; j < a->rows; j++) dense[j] = dense[j] > most;
    return kind == PLU_DENSE_BORDER && count > MOST_DENSE ? 0 : count;
}

/* With its rows on their diagonal. A dense unknown keeps only that. */
static plu_status strip(plu_context *context, const plu_csr *a, const int32_t *row_of_col, const int32_t *dense,
                        plu_csr *inner) {
    PLU_CHECK(PLU_NEW_ZERO(context, &inner->start, (int64_t)a->rows + 1));
    PLU_CHECK(PLU_NEW(context, &inner->col, a->nnz));
    for (int32_t j = 0; j < a->rows; j++) {
        const int64_t *start = a->start + plu_row_of(row_of_col, j);
        for (int64_t p = start[0]; p < start[1]; p++)
            if (a->col[p] == j || !(dense[j] || dense[a->col[p]])) inner->col[inner->nnz++] = a->col[p];
        inner->start[j + 1] = inner->nnz;
    }
    return PLU_OK;
}

/* An entry below the inner blocks now meets a row of U, which is no longer than its block and the border. */
static void merge_blocks(int32_t n, const int32_t *dense, int32_t border, plu_blocks *blocks) {
    int32_t kept = 0;
    const double upper = (double)(blocks->cost.entries - blocks->below - n) / (2.0 * n);
    for (int32_t k = 0; k < n; k++)
        if (!dense[blocks->order[k]]) blocks->order[kept++] = blocks->order[k];
    for (int32_t j = 0; j < n; j++)
        if (dense[j]) blocks->order[kept++] = j;
    blocks->cost.entries += (int64_t)(upper * (double)blocks->below) + 2 * (int64_t)border * n;
    blocks->cost.flops += 2 * (border + upper) * (double)blocks->cost.entries;
    blocks->count = 1;
    blocks->start[1] = n;
}

plu_status plu_order_bordered(plu_context *context, const plu_csr *a, plu_border_kind kind, plu_blocks *blocks,
                              bool *found) {
    plu_status status = PLU_OK;
    plu_csr inner = {.rows = a->rows, .cols = a->cols};
    plu_blocks own = {0};
    int32_t *dense = NULL;
    *found = false;
    if (!seems_one_way(a, blocks->row_of_col)) return PLU_OK;
    PLU_TRY(PLU_NEW_ZERO(context, &dense, a->rows));
    const int32_t border = find_border(a, blocks, kind, dense);
    if (border == 0) goto done;
    PLU_TRY(strip(context, a, blocks->row_of_col, dense, &inner));
    PLU_TRY(plu_find_blocks(context, &inner, &own));
    if (own.below <= plu_many_below(a->rows, inner.nnz) || own.count < a->rows / 64) goto done;
    if (kind == PLU_HUB_BORDER && !plu_is_reducible(inner.nnz, &own)) goto done;
    PLU_TRY(plu_order_blocks(context, &inner, &own));
    merge_blocks(a->rows, dense, border, &own);
    const plu_blocks whole = *blocks;
    *blocks = own;
    blocks->row_of_col = whole.row_of_col;
    own = whole;
    own.row_of_col = NULL;
    *found = true;
done:
    plu_blocks_free(context, &own);
    plu_free(context, dense);
    plu_free(context, inner.start);
    plu_free(context, inner.col);
    return status;
}
