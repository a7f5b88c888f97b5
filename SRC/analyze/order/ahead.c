/* ahead.c: cuts the halves of a top piece while one or two threads are still tightening its own separator.
 * Tightening moves few vertices, so the final halves need only extend these cuts to the vertices that they gain. */
#include "analyze/order/piece.h"

#include <string.h>

enum { UNKNOWN = PLU_SEPARATOR + 1, QUEUED };

typedef struct {
    const plu_dissection *d;
    plu_piece half[2];
} forecast;

static void cut_half(plu_scratch *scratch, void *job, plu_chunk side) {
    const forecast *f = job;
    const plu_piece *half = &f->half[side.index];
    if (!plu_piece_is_top(f->d, half)) return;
    plu_cut cut = {.side = PLU_TAKE(scratch, uint8_t, half->graph.n)};
    if (!cut.side) return;
    plu_cut_multilevel(scratch, &half->graph, PLU_MAX_TRIES, &cut);
    if (plu_scratch_failed(scratch)) return;
    for (int32_t v = 0; v < half->graph.n; v++)
        f->d->foreseen[half->name[v]] = (uint8_t)(half->half << 2 | cut.side[v]);
}

void plu_cut_ahead(plu_scratch *scratch, const plu_dissection *d, const plu_piece *piece, const plu_cut *cut) {
    const plu_piece plain = {piece->graph, piece->name, piece->store, piece->first, .first_edge = piece->first_edge};
    forecast f = {.d = d};
    for (int32_t v = 0; v < piece->graph.n; v++) d->foreseen[piece->name[v]] = UINT8_MAX;
    if (plu_piece_split(scratch, d, &plain, cut, f.half)) plu_for_chunks_with_scratch(scratch, 2, 2, cut_half, &f);
}

/* A bit for each side that v has a neighbour on. */
static unsigned sides_beside(const plu_weighted *graph, const uint8_t *side, int32_t v) {
    const int32_t *neighbour = plu_neighbours(graph, v);
    unsigned sides = 0;
    for (int32_t k = 0; k < graph->degree[v]; k++) sides |= 1U << side[neighbour[k]];
    return sides & (1U << PLU_LEFT_PART | 1U << PLU_RIGHT_PART);
}

/* Breadth first, so that both sides grow at one pace, and the separator goes on where they meet. */
static void extend(const plu_weighted *graph, const int32_t *gained, int32_t count, int32_t *queue, plu_cut *cut) {
    uint8_t *side = cut->side;
    int32_t tail = 0;
    for (int32_t k = 0; k < count; k++)
        if (sides_beside(graph, side, gained[k])) side[queue[tail++] = gained[k]] = QUEUED;
    for (int32_t head = 0; head < tail; head++) {
        const int32_t v = queue[head], *neighbour = plu_neighbours(graph, v);
        side[v] = (uint8_t)(sides_beside(graph, side, v) - 1);
        for (int32_t k = 0; side[v] != PLU_SEPARATOR && k < graph->degree[v]; k++)
            if (side[neighbour[k]] == UNKNOWN) side[queue[tail++] = neighbour[k]] = QUEUED;
    }
    for (int32_t k = 0; k < count; k++) {
        if (side[gained[k]] == UNKNOWN) side[gained[k]] = PLU_LEFT_PART;
        cut->weight[side[gained[k]]] += graph->weight[gained[k]];
    }
}

bool plu_take_foreseen_cut(plu_scratch *scratch, const plu_dissection *d, const plu_piece *piece, plu_cut *cut) {
    const plu_scratch_mark mark = scratch->top;
    const plu_weighted *graph = &piece->graph;
    int32_t *gained = PLU_TAKE(scratch, int32_t, graph->n), *queue = PLU_TAKE(scratch, int32_t, graph->n);
    int32_t count = 0, weight[UNKNOWN + 1] = {0};
    if (plu_scratch_failed(scratch)) return false;
    for (int32_t v = 0; v < graph->n; v++) {
        const uint8_t foreseen = d->foreseen[piece->name[v]];
        cut->side[v] = foreseen >> 2 == piece->half ? foreseen & 3 : UNKNOWN;
        weight[cut->side[v]] += graph->weight[v];
        if (cut->side[v] == UNKNOWN) gained[count++] = v;
    }
    memcpy(cut->weight, weight, sizeof cut->weight);
    const bool fits = count < graph->n / 4 && plu_cut_is_balanced(weight);
    if (fits) extend(graph, gained, count, queue, cut);
    scratch->top = mark;
    return fits;
}
