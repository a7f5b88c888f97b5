/* pairs.c: keeps each planned 2 x 2 pivot inside one window. Windows are counted from a front's first pivot, so a front
 * in which a pair would straddle two is cut before that pair, into a chain, unless its pivots may change places. */
#include "analyze/supernodes.h"

#include <string.h>

/* The pivots of the piece that begins at position `first`, in a front that ends at `end`. */
static int32_t piece_length(const bool *paired, int32_t first, int32_t end) {
    for (int32_t last = first + PLU_WINDOW - 1; last < end; last += PLU_WINDOW)
        if (paired[last]) return last - first;
    return end - first;
}

/* Appends the front's pieces, or only counts them if there are no arrays. A piece's rows are the front's remaining
 * pivots and then its rows. The last piece keeps the front's parent, in the old numbering. */
static void append_pieces(const plu_plan *plan, const plu_front *front, plu_assembly_tree *cut) {
    int32_t end = front->first + front->s;
    for (int32_t first = front->first, s = 0; first < end; first += s) {
        s = piece_length(plan->paired, first, end);
        int32_t remaining = end - first - s;
        if (cut->fronts) {
            int32_t *rows = cut->rows + cut->row_count;
            for (int32_t k = 0; k < remaining; k++) rows[k] = first + s + k;
            memcpy(rows + remaining, plan->tree.rows + front->rows, (size_t)front->u * sizeof *rows);
            cut->fronts[cut->front_count] = (plu_front){.first = first,
                                                        .s = s,
                                                        .u = remaining + front->u,
                                                        .parent = cut->front_count + 1,
                                                        .rows = cut->row_count};
        }
        cut->front_count++;
        cut->row_count += remaining + front->u;
    }
}

/* If a pair straddles, an odd number of single pivots precede it in its window. The last of them goes behind it. */
void plu_let_pairs_lead(const bool *paired, const plu_supernodes *supernodes, plu_plan *plan) {
    int32_t *vertex_at = supernodes->vertex_at;
    for (const plu_front *front = plan->tree.fronts; front < plan->tree.fronts + plan->tree.front_count; front++)
        for (int32_t last = front->first + PLU_WINDOW - 1; last < front->first + front->s; last += PLU_WINDOW) {
            if (!paired[vertex_at[last]]) continue;
            int32_t k = last - 1;
            while (k > last + 1 - PLU_WINDOW && paired[vertex_at[k - 1]]) k -= 2;
            for (const int32_t single = vertex_at[k]; k <= last + 1; k++) {
                vertex_at[k] = k <= last ? vertex_at[k + 1] : single;
                plan->col_position[vertex_at[k]] = k;
                supernodes->adds_rows[k] = true;
            }
        }
}

static plu_status cut_fronts(plu_context *context, plu_plan *plan) {
    plu_status status = PLU_OK;
    const plu_assembly_tree *tree = &plan->tree;
    plu_assembly_tree counts = {0}, cut = {0};
    int32_t *first_piece = NULL;
    PLU_TRY(PLU_NEW(context, &first_piece, tree->front_count));
    for (int32_t f = 0; f < tree->front_count; f++) {
        first_piece[f] = counts.front_count;
        append_pieces(plan, &tree->fronts[f], &counts);
    }
    if (counts.front_count == tree->front_count) goto done;
    PLU_TRY(PLU_NEW(context, &cut.fronts, counts.front_count));
    PLU_TRY(PLU_NEW(context, &cut.rows, counts.row_count));
    for (const plu_front *front = tree->fronts; front < tree->fronts + tree->front_count; front++) {
        append_pieces(plan, front, &cut);
        cut.fronts[cut.front_count - 1].parent = front->parent < 0 ? -1 : first_piece[front->parent];
    }
    PLU_TRY(plu_list_children(context, &cut));
    plu_assembly_tree_free(context, &plan->tree);
    plan->tree = cut;
    cut = (plu_assembly_tree){0};
done:
    plu_assembly_tree_free(context, &cut);
    plu_free(context, first_piece);
    return status;
}

plu_status plu_place_pairs(plu_context *context, const bool *paired, plu_plan *plan) {
    PLU_CHECK(PLU_NEW(context, &plan->paired, plan->n));
    for (int32_t j = 0; j < plan->n; j++) plan->paired[plan->col_position[j]] = paired[j];
    return cut_fronts(context, plan);
}
