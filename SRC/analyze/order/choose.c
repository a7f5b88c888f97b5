/* choose.c: decides which searches for a separator a piece is worth, and keeps the best result. */
#include "analyze/order/piece.h"

static const int TRUSTED_WINS = 2;
static const int TOP_SHARE = 40;
static const int TOP_TRIES = 16;
static const int LOW_TRIES = 4;

plu_cut plu_piece_cut(plu_scratch *scratch, const plu_dissection *d, plu_piece *piece) {
    const plu_weighted *graph = &piece->graph;
    plu_cut quick = {.side = PLU_TAKE(scratch, uint8_t, graph->n)};
    plu_cut thorough = {.side = PLU_TAKE(scratch, uint8_t, graph->n)};
    if (plu_scratch_failed(scratch)) return quick;
    if (piece->levels.count == 0) plu_levels_measure(scratch, graph, piece->name, &piece->levels);
    if (plu_scratch_failed(scratch)) return quick;
    plu_cut_at_level(scratch, graph, piece->name, &piece->levels, &quick);
    if (quick.weight[PLU_LEFT] > 0) plu_cut_refine(scratch, graph, &quick);
    double cost = plu_cut_cost(quick.weight);
    bool trusted = piece->quick_wins >= TRUSTED_WINS && cost < piece->quick_cost;
    piece->quick_cost = cost;
    if (trusted) return quick;
    plu_cut_multilevel(scratch, graph, graph->n > d->reduced->n / TOP_SHARE ? TOP_TRIES : LOW_TRIES, &thorough);
    piece->quick_wins = cost <= 1.02 * plu_cut_cost(thorough.weight) ? piece->quick_wins + 1 : 0;
    return cost <= plu_cut_cost(thorough.weight) ? quick : thorough;
}
