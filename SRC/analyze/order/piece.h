/* piece.h: the subgraphs of a dissection, and where they are kept.
 * There are two stores, each as large as the whole graph. A piece lies in one and owns the same ranges of the other,
 * where its two halves go; so the recursion allocates nothing, and pieces never share memory. */
#pragma once
#include "analyze/order/dissection.h"
#include "analyze/order/levels.h"

typedef struct {
    plu_weighted graph;
    int32_t *name;
} plu_piece_store;

typedef struct {
    const plu_reduced *reduced;
    const plu_coordinates *coordinates; /* may be NULL */
    plu_scratch_pool *pool;
    plu_piece_store store[2];
    int32_t *order; /* of the names */
    plu_dissection_report *report;
    int32_t whole; /* the vertices of the reduced graph, or of the one of which that is a subdomain */
    int32_t leaf_size;
    uint8_t *foreseen; /* by name: 4 times its half, plus its side in that. NULL if no cuts are made ahead */
} plu_dissection;

typedef struct {
    plu_weighted graph;
    int32_t *name;
    int store;
    int32_t first;      /* of its range of vertices in the stores, and of places in the order */
    int64_t first_edge; /* of its range of edges, which is graph.edges long */
    plu_levels levels;
    plu_record record;
    int half;      /* the side of its parent's cut */
    bool foreseen; /* it may have been cut ahead */
} plu_piece;

/* Pieces this small are left to minimum degree, and need only their names. */
static const int PLU_LEAF_SIZE = 128, PLU_RIBBON_LEAF_SIZE = 32;

/* The pieces with more than a 24th of the vertices hold most of the flops. */
static inline bool plu_piece_is_top(const plu_dissection *d, const plu_piece *piece) {
    return piece->graph.n > PLU_MAX(d->whole / 24, d->leaf_size);
}

/* Points a piece at its ranges. */
static inline void plu_piece_place(const plu_dissection *d, plu_piece *piece) {
    const plu_piece_store *store = &d->store[piece->store];
    piece->graph.start = store->graph.start + piece->first;
    piece->graph.degree = store->graph.degree + piece->first;
    piece->graph.weight = store->graph.weight + piece->first;
    piece->graph.adjacent = store->graph.adjacent;
    piece->name = store->name + piece->first;
}

/* choose.c: the best separator that is worth the search. Updates what the halves will inherit. */
plu_cut plu_piece_cut(plu_scratch *scratch, const plu_dissection *d, plu_piece *piece);

/* choose.c: tightens the thorough cut of a top piece, unless the quick one is out of its reach. If `hurried`, that of a
 * mesh is tightened only once. */
void plu_cut_polish(plu_scratch *scratch, const plu_weighted *graph, double quick_cost, bool tangled, bool hurried,
                    plu_cut *cut);

/* ahead.c: cuts the sides of a cut that will yet move a little, in the stores' ranges for the halves. */
void plu_cut_ahead(plu_scratch *scratch, const plu_dissection *d, const plu_piece *piece, const plu_cut *cut);
/* Makes a cut of a final half from that, unless too much has changed. */
bool plu_take_foreseen_cut(plu_scratch *scratch, const plu_dissection *d, const plu_piece *piece, plu_cut *cut);

/* split.c: makes the halves, and puts the separator at the end of the piece's part of the order. */
bool plu_piece_split(plu_scratch *scratch, const plu_dissection *d, const plu_piece *piece, const plu_cut *cut,
                     plu_piece half[2]);
