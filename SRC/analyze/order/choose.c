/* choose.c: decides which searches for a separator a piece is worth, and keeps the best result.
 * The quick search takes a level set; the thorough one is multilevel. A piece runs both until its ancestors have shown
 * that one will do. The top pieces hold most of the flops, so they get more effort and less benefit of the doubt. */
#include "analyze/order/piece.h"

#include <string.h>

static const int LOW_TRIES = 2;
static const int POLISH_ROUNDS = 3;
static const double POLISHED = 0.95; /* a round that leaves this much of the cost is the last */

/* Bounds on the cost of a quick cut over that of a thorough one. */
static const double CLEAR_WIN = 0.92;     /* once is enough to trust the quick search */
static const double NARROW_WIN = 0.98;    /* the thorough cut is not worth polishing */
static const double TOP_TOLERANCE = 1.02; /* twice running is enough for a top piece */
static const double LOW_TOLERANCE = 1.35; /* and this for the others */
static const double UNDECIDED = 1.05;     /* what is assumed before the first trial; tolerated with planes */
/* A trusted quick cut is put to the test again if it costs more than its ancestors'; below the top, this much more. */
static const double SLACK = 1.15;

typedef struct {
    plu_scratch *scratch;
    const plu_dissection *d;
    plu_piece *piece;
    bool top;
    bool first;    /* of its component */
    bool foreseen; /* its parent has cut it ahead */
    bool eager;    /* the thorough cut is polished without waiting for the quick one, which is slow or likely to lose */
    plu_cut quick, thorough;
    plu_cut draft;  /* the thorough one before its polish, while the halves are being cut ahead by it */
    bool cut_ahead; /* they have been */
} contest;

static void search_quickly(plu_scratch *scratch, contest *c) {
    plu_piece *piece = c->piece;
    if (piece->levels.count == 0) plu_levels_measure(scratch, &piece->graph, piece->name[0], &piece->levels);
    if (plu_scratch_failed(scratch)) return;
    plu_cut_at_level(scratch, &piece->graph, piece->name, &piece->levels, &c->quick);
    if (c->quick.weight[PLU_LEFT_PART] > 0) plu_cut_refine(scratch, &piece->graph, &c->quick);
}

static void polish(plu_scratch *scratch, contest *c) {
    plu_cut_polish(scratch, &c->piece->graph, INFINITY, c->d->report->tangled, true, &c->thorough);
}

/* The search comes first, since the contest's own stack has grown large enough for one. */
static void cut_ahead_or_polish(plu_scratch *scratch, void *job, plu_chunk which) {
    contest *c = job;
    if (which.index == 0)
        plu_cut_ahead(scratch, c->d, c->piece, &c->draft);
    else
        polish(scratch, c);
}

/* Only a separator as large as a solid's takes as long as the next search, and only at the top are threads idle. */
static void polish_eagerly(plu_scratch *scratch, contest *c) {
    const plu_weighted *graph = &c->piece->graph;
    if (plu_scratch_failed(scratch)) return;
    if (!c->d->foreseen || !plu_cut_is_of_solid(graph, &c->thorough) || graph->n <= c->d->whole / 4) {
        polish(scratch, c);
        return;
    }
    c->draft = c->thorough;
    c->draft.side = PLU_TAKE(scratch, uint8_t, graph->n);
    if (!c->draft.side) return;
    memcpy(c->draft.side, c->thorough.side, (size_t)graph->n);
    plu_for_chunks_with_scratch(scratch, 2, 2, cut_ahead_or_polish, c);
    c->cut_ahead = true;
}

static void search_thoroughly(plu_scratch *scratch, contest *c) {
    if (!c->foreseen || !plu_take_foreseen_cut(scratch, c->d, c->piece, &c->thorough))
        plu_cut_multilevel(scratch, &c->piece->graph, c->top ? PLU_MAX_TRIES : LOW_TRIES, &c->thorough);
    if (!plu_scratch_failed(scratch)) plu_cut_refine(scratch, &c->piece->graph, &c->thorough);
    if (c->eager) polish_eagerly(scratch, c);
}

static void search_both_ways(plu_scratch *scratch, void *job, plu_chunk ways) {
    if (ways.begin == 0) search_thoroughly(scratch, job);
    if (ways.end == 2) search_quickly(scratch, job);
}

static double quick_over_thorough(const contest *c) {
    double quick = plu_cut_cost(c->quick.weight);
    return isfinite(quick) ? quick / plu_cut_cost(c->thorough.weight) : INFINITY;
}

static bool has_planes(const plu_levels *levels) { return levels->count > 0 && levels->field[levels->count - 1].reach; }

/* Distances follow the stencil, and leave pieces of a better shape than planes do, even when their cut costs a little
 * more. So planes join them only if they are clearly cheaper. */
static void try_coordinates(contest *c) {
    plu_piece *piece = c->piece;
    if (plu_scratch_failed(c->scratch) || has_planes(&piece->levels)) return;
    const plu_levels distances = piece->levels;
    const plu_cut by_distance = c->quick;
    uint8_t *side = PLU_TAKE(c->scratch, uint8_t, piece->graph.n);
    if (!side) return;
    c->quick = (plu_cut){.side = side};
    plu_levels_project(&piece->graph, piece->name[0], c->d->reduced, c->d->coordinates, &piece->levels);
    search_quickly(c->scratch, c);
    if (plu_cut_cost(c->quick.weight) < CLEAR_WIN * plu_cut_cost(by_distance.weight)) return;
    piece->levels = distances;
    c->quick = by_distance;
}

void plu_cut_polish(plu_scratch *scratch, const plu_weighted *graph, double quick_cost, bool tangled, bool hurried,
                    plu_cut *cut) {
    if (!plu_cut_is_balanced(cut->weight) || (quick_cost < NARROW_WIN * plu_cut_cost(cut->weight) && !tangled)) return;
    for (int round = 0; round < POLISH_ROUNDS; round++) {
        double before = plu_cut_cost(cut->weight);
        plu_cut_tighten(scratch, graph, cut);
        plu_cut_refine(scratch, graph, cut);
        if (plu_cut_cost(cut->weight) > POLISHED * before || (hurried && (!tangled || plu_cut_is_of_solid(graph, cut))))
            break;
    }
}

static bool is_trusted(const plu_record *record, double tolerance) {
    return record->cost > 0 && (record->ratio[0] < CLEAR_WIN || fmax(record->ratio[0], record->ratio[1]) <= tolerance);
}

static bool quick_may_do(const contest *c) {
    double tolerance = !c->top ? LOW_TOLERANCE : has_planes(&c->piece->levels) ? UNDECIDED : TOP_TOLERANCE;
    return is_trusted(&c->piece->record, tolerance);
}

static bool keeps_trust(plu_record *record, double quick_cost, double slack) {
    if (quick_cost >= slack * record->cost) return false;
    record->cost = fmin(record->cost, quick_cost);
    return true;
}

bool plu_quick_cut_will_do(plu_record *record, double quick_cost) {
    return is_trusted(record, TOP_TOLERANCE) && keeps_trust(record, quick_cost, 1);
}

bool plu_quick_cut_wins(plu_record *record, double quick_cost, double thorough_cost) {
    double ratio = isfinite(quick_cost) ? quick_cost / thorough_cost : INFINITY;
    *record = (plu_record){{ratio, record->cost > 0 ? record->ratio[0] : UNDECIDED}, fmin(quick_cost, thorough_cost)};
    return ratio <= 1;
}

/* A straight cut through n points in a square, each with d neighbours, takes sqrt(n d / pi) of them. No search would do
 * much better, so a quick cut that is within sqrt(pi) of that will do. */
static bool cut_plane_quickly(contest *c) {
    const plu_weighted *graph = &c->piece->graph;
    search_quickly(c->scratch, c);
    if (c->first) try_coordinates(c);
    if (plu_scratch_failed(c->scratch) || !plu_cut_is_balanced(c->quick.weight)) return false;
    double vertices = (double)c->quick.weight[PLU_SEPARATOR] * graph->n / graph->total_weight;
    return vertices * vertices <= (double)graph->edges;
}

plu_cut plu_piece_cut(plu_scratch *scratch, const plu_dissection *d, plu_piece *piece) {
    contest c = {.scratch = scratch, .d = d, .piece = piece, .top = plu_piece_is_top(d, piece)};
    c.quick.side = PLU_TAKE(scratch, uint8_t, piece->graph.n);
    c.thorough.side = PLU_TAKE(scratch, uint8_t, piece->graph.n);
    if (plu_scratch_failed(scratch)) return c.quick;
    plu_record *record = &piece->record;
    c.first = record->cost == 0;
    c.foreseen = piece->foreseen;
    c.eager = c.top && (c.first || c.foreseen);
    piece->foreseen = false;
    if (piece->levels.suffice || (c.first && plu_levels_of_box(&piece->graph, piece->name[0], &piece->levels))) {
        plu_cut_at_level(scratch, &piece->graph, piece->name, &piece->levels, &c.quick);
        return c.quick;
    }
    if (d->coordinates && d->coordinates->dimensions == 2 && cut_plane_quickly(&c)) {
        *record = (plu_record){{UNDECIDED, UNDECIDED}, plu_cut_cost(c.quick.weight)};
        return c.quick;
    }
    if (quick_may_do(&c)) {
        search_quickly(scratch, &c);
        if (keeps_trust(record, plu_cut_cost(c.quick.weight), c.top ? 1 : SLACK)) return c.quick;
        search_thoroughly(scratch, &c);
    } else {
        plu_for_chunks_with_scratch(scratch, 2, piece->graph.edges > 10000 ? 2 : 1, search_both_ways, &c);
    }
    if (d->coordinates && c.first && quick_over_thorough(&c) >= NARROW_WIN) try_coordinates(&c);
    double quick_cost = plu_cut_cost(c.quick.weight);
    if (c.top && !c.eager) plu_cut_polish(scratch, &piece->graph, quick_cost, d->report->tangled, true, &c.thorough);
    if (plu_quick_cut_wins(record, quick_cost, plu_cut_cost(c.thorough.weight))) return c.quick;
    piece->foreseen = c.cut_ahead;
    return c.thorough;
}
