/* dissection.h: what the automatic choice, the ranks and the benchmark need beyond ordering.h. */
#pragma once
#include "analyze/ordering.h"

#include <math.h>

typedef struct {
    double reduce, copy, first_cut, rest; /* seconds */
    bool tangled;                         /* a search spreads through the graph faster than through any mesh */
    bool solid;                           /* but its first separator is that of a solid mesh */
} plu_dissection_report;

typedef enum {
    PLU_NO_HASTE,
    PLU_HASTY,       /* spends no more on the top cuts than on the others, and so is spared most of its serial work */
    PLU_HASTY_RIBBON /* and has smaller leaves, since minimum degree makes a chain of a ribbon's */
} plu_haste;

typedef struct {
    const plu_coordinates *coordinates; /* may be NULL */
    const plu_errand *errand;           /* likewise */
    plu_haste haste;
    bool for_gpu; /* flops cost little, and a little more work is worth it if many threads finish sooner */
} plu_dissection_options;

plu_status plu_dissect(plu_context *context, const plu_graph *graph, plu_dissection_options options, int32_t *order,
                       plu_dissection_report *report);

/* auto.c: whether the automatic choice may try other orderings on a graph that is tangled. */
PLU_INTERNAL bool plu_has_rivals(int32_t n, int64_t edges);

/* What the cuts of a piece's ancestors have shown. */
typedef struct {
    double ratio[2]; /* the cost of a quick cut over that of a thorough one, the last two times that both were tried */
    double cost;     /* the least of their cuts since then; 0 if there is no parent */
} plu_record;

/* choose.c: whether a top piece's quick cut spares the thorough search, and else whether it beats the thorough cut.
 * Both bring the record up to date for the halves. */
PLU_INTERNAL bool plu_quick_cut_will_do(plu_record *record, double quick_cost);
PLU_INTERNAL bool plu_quick_cut_wins(plu_record *record, double quick_cost, double thorough_cost);

/* A piece of a graph whose top cuts were made elsewhere, with what it inherits from them. */
typedef struct {
    plu_graph graph;
    int32_t inner; /* the vertices to order. The rest are its halo: the separators' vertices next to it */
    int32_t whole; /* the vertices of the whole graph, less twins */
    int fields;
    const int32_t *distance; /* `fields` for each inner vertex, from landmarks; negative in components that have none */
    plu_record record;
    bool tangled;
    bool of_box; /* then those distances give all its cuts */
} plu_subdomain;

PLU_INTERNAL plu_status plu_dissect_subdomain(plu_context *context, const plu_subdomain *subdomain, int32_t *order);
