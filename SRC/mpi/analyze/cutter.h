/* cutter.h: the top cuts of a dissection, on shells. No vertex moves: each has a label that names its piece, and all
 * pieces of a generation are cut at once. Only small quotients of a piece, a coarse graph and a band around the cut,
 * go to one rank, its leader, for the steps of analyze/order. All functions are collective. */
#pragma once
#include "analyze/order/dissection.h"
#include "analyze/order/steps.h"
#include "mpi/analyze/shells.h"
#include "mpi/analyze/temporaries.h"

/* Every rank knows every piece. */
typedef struct {
    int32_t weight;
    int32_t low[PLU_MAX_LANDMARKS], high[PLU_MAX_LANDMARKS]; /* bounds on its distances */
    plu_record record;
    int rank;    /* its leader while it is cut; in the end, the one whose subdomain it joins */
    bool whole;  /* it has no balanced cut */
    bool wanted; /* by the step at hand */
} plu_top_piece;

/* A vertex of a separator has a negative label, which is lower than those of the separators above it. */
enum { PLU_LAST_LABEL = -1 };
/* A step may make several attempts at each piece, which ranks that would be idle lead at the same time. */
enum { PLU_MOST_ATTEMPTS = 2 };

typedef struct {
    plu_peers *peers;
    plu_shells *shells;
    bool on_trial; /* the graph is declined unless its first cut is that of a solid; it stays set if so */
    plu_top_piece *pieces;
    int count;
    int32_t *label; /* of each own vertex */
    int32_t lowest_label;
    double share;   /* the weight for each rank */
    int leaders;    /* of the generation at hand */
    bool irregular; /* refinement has improved a level set */
    int last_rank;  /* that has led a piece; in the end, the one with the lightest subdomain */
    /* For each attempt: the cluster of each own vertex, and the weight of the piece that they were made for, or 0. */
    int32_t *cluster[PLU_MOST_ATTEMPTS], clustered_for[PLU_MOST_ATTEMPTS];
} plu_cutter;

/* A cut of each piece that is wanted. */
typedef struct {
    uint8_t *side;        /* of each own vertex, with room for the ghosts */
    uint8_t *in_band;     /* of each own vertex: whether refinement may move it */
    int32_t (*weight)[3]; /* of each piece */
} plu_top_cuts;

static inline bool plu_is_wanted(const plu_cutter *c, int32_t v) {
    return c->label[v] >= 0 && c->pieces[c->label[v]].wanted;
}

static inline int plu_leader_of(const plu_cutter *c, int piece, int attempt) {
    return (c->pieces[piece].rank + attempt * c->leaders) % c->shells->count;
}

/* cutter.c: given its first three members, cuts until the pieces can be dealt evenly, and deals them. */
plu_status plu_cut_top(plu_temporaries *w, plu_cutter *c);
/* level_cuts.c, coarse_cuts.c: the quick and the thorough search, unrefined, each with a band around it. */
plu_status plu_cut_at_levels(plu_temporaries *w, const plu_cutter *c, const plu_top_cuts *cuts);
plu_status plu_cut_coarsely(plu_temporaries *w, plu_cutter *c, int attempts, const plu_top_cuts *cuts);
/* bands.c: refines cuts. Given their quick rivals it polishes them too. */
plu_status plu_improve_cuts(plu_temporaries *w, const plu_cutter *c, const plu_top_cuts *rivals, int attempts,
                            const plu_top_cuts *cuts);

/* quotient.c: the graph of a piece's groups of vertices, on its leader. */
typedef struct {
    int attempt;
    int32_t count;  /* of this rank's groups */
    int32_t *group; /* of each own vertex, or -1 */
    plu_route route;
    plu_weighted graph;
} plu_quotient;

/* Given the first three members, makes the others; the route must be freed after a failure too. Without `side` every
 * wanted vertex has a group, and the edges have strengths. With it a group is one vertex, and the graph ends in an
 * anchor for the rest of each side, which has no weight yet. */
plu_status plu_quotient_gather(plu_temporaries *w, const plu_cutter *c, const uint8_t *side, plu_quotient *q);
/* Gives each vertex of a group the mark that the leader has for it. */
plu_status plu_quotient_project(plu_temporaries *w, const plu_cutter *c, const plu_quotient *q, const uint8_t *of_group,
                                uint8_t *of_vertex);
