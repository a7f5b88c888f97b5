/* sample.c: tells a very sparse matrix by what a few balls of its graph cost to factor. */
#include "analyze/blocks.h"
#include "analyze/sorted.h"

enum {
    BALLS = 3,
    BALL = PLU_SAMPLE / BALLS,
    SHORT_ROW = 16,
    LONGEST_ROW = 64, /* a longer one would make its ball a star, so its entries are left out */
    SLOTS = 4096
};
/* Flops for each entry of the sample's factors. A five-point grid, the sparsest of meshes, takes 10. */
static const double MOST_WORK = 7.5;
static const double FEWER_THAN_A_MESH = 4.5; /* entries a row */

typedef struct {
    const plu_csr *a;
    int32_t count, diagonals;
    int32_t row[PLU_SAMPLE];
    int16_t slot[SLOTS]; /* a hash table of the rows' numbers in the sample, from 1 */
    int64_t start[PLU_SAMPLE + 1];
} sample;

static int16_t *slot_of(sample *s, int32_t row) {
    uint32_t at = (uint32_t)row * 0x9e3779b1U >> 20;
    while (s->slot[at] && s->row[s->slot[at] - 1] != row) at = (at + 1) % SLOTS;
    return &s->slot[at];
}

static void add_row(sample *s, int32_t row) {
    int16_t *slot = slot_of(s, row);
    if (*slot) return;
    s->row[s->count++] = row;
    *slot = (int16_t)s->count;
}

static int64_t end_of_row(const plu_csr *a, int32_t i) {
    return a->start[i + (a->start[i + 1] - a->start[i] <= LONGEST_ROW)];
}

/* Breadth first. Where the search runs out, it goes on from the next row. */
static void add_ball(sample *s, int32_t seed) {
    const int32_t full = s->count + BALL;
    for (int32_t next = s->count; s->count < full; next++) {
        for (; next == s->count; seed = (seed + 1) % s->a->rows) add_row(s, seed);
        const int32_t i = s->row[next];
        for (int64_t p = s->a->start[i]; p < end_of_row(s->a, i) && s->count < full; p++) add_row(s, s->a->col[p]);
    }
}

static void list_entries(sample *s, plu_csr *part) {
    for (int32_t k = 0; k < PLU_SAMPLE; k++) {
        const int32_t i = s->row[k];
        part->col[part->nnz++] = k;
        for (int64_t p = s->a->start[i]; p < end_of_row(s->a, i); p++) {
            int32_t j = *slot_of(s, s->a->col[p]) - 1;
            s->diagonals += j == k;
            if (j >= 0 && j != k) part->col[part->nnz++] = j;
        }
        plu_sort_indices(part->col + part->start[k], (int32_t)(part->nnz - part->start[k]));
        part->start[k + 1] = part->nnz;
    }
}

plu_status plu_is_very_sparse(plu_context *context, const plu_csr *a, bool symmetric, bool *very_sparse) {
    plu_status status = PLU_OK;
    sample *s = NULL;
    plu_csr part = {.rows = PLU_SAMPLE, .cols = PLU_SAMPLE};
    plu_blocks blocks = {0};
    *very_sparse = a->nnz <= (int64_t)a->rows * LONGEST_ROW;
    if (a->rows <= 2 * PLU_SAMPLE || !*very_sparse || (double)a->nnz <= FEWER_THAN_A_MESH * a->rows) return PLU_OK;
    PLU_TRY(PLU_NEW_ZERO(context, &s, 1));
    PLU_TRY(PLU_NEW(context, &part.col, (int64_t)PLU_SAMPLE * (LONGEST_ROW + 1)));
    s->a = a;
    part.start = s->start;
    for (int ball = 0; ball < BALLS; ball++) add_ball(s, (int32_t)((0.19 + 0.29 * ball) * a->rows));
    list_entries(s, &part);
    if (!symmetric && s->diagonals < PLU_SAMPLE / 4) { /* the graph is not the one that a matching will leave */
        *very_sparse = a->nnz <= (int64_t)a->rows * SHORT_ROW;
        goto done;
    }
    PLU_TRY(plu_find_blocks(context, &part, &blocks));
    PLU_TRY(plu_order_blocks(context, &part, &blocks));
    *very_sparse = blocks.cost.flops <= MOST_WORK * (double)blocks.cost.entries;
done:
    plu_blocks_free(context, &blocks);
    plu_free(context, part.col);
    plu_free(context, s);
    return status;
}
