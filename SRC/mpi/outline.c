/* outline.c: see outline.h. */
#include "mpi/outline.h"
#include "mpi/analyze/temporaries.h"

#include <string.h>

static plu_status allocate_copy(plu_context *context, bool has_pairs, plu_plan *plan) {
    if (has_pairs) PLU_CHECK(PLU_NEW(context, &plan->paired, plan->n));
    PLU_CHECK(PLU_NEW(context, &plan->tree.fronts, plan->tree.front_count));
    return PLU_NEW(context, &plan->tree.children, plan->tree.front_count);
}

plu_status plu_outline_of_plan(plu_peers *peers, const int64_t *first_row, plu_slab *rows, plu_plan *whole,
                               plu_outline *outline) {
    plu_plan *plan = &outline->plan;
    *outline = (plu_outline){.plan = *whole};
    *whole = (plu_plan){0};
    int64_t sizes[] = {plan->tree.front_count, plan->layout.symmetric, plan->paired != NULL};
    PLU_CHECK(PLU_AGREE(peers, PLU_OK));
    plu_broadcast(peers, sizes, sizeof sizes);
    plan->n = rows->n;
    plan->tree.front_count = (int32_t)sizes[0];
    plan->layout.symmetric = sizes[1];
    PLU_CHECK(PLU_NEW_ZERO(peers->context, &outline->holder, plan->tree.front_count));
    PLU_CHECK(PLU_NEW(peers->context, &outline->position[PLU_ROWS], rows->a.rows));
    PLU_CHECK(PLU_NEW(peers->context, &outline->position[PLU_COLS], rows->a.cols));
    PLU_CHECK(PLU_AGREE(peers, peers->network.rank == 0 ? PLU_OK : allocate_copy(peers->context, sizes[2], plan)));
    if (plan->paired) plu_broadcast(peers, plan->paired, (size_t)plan->n * sizeof *plan->paired);
    plu_broadcast(peers, plan->tree.fronts, (size_t)plan->tree.front_count * sizeof *plan->tree.fronts);
    plu_broadcast(peers, plan->tree.children, (size_t)plan->tree.front_count * sizeof *plan->tree.children);
    plu_scatter(peers, first_row, sizeof(int32_t), plan->row_position, outline->position[PLU_ROWS]);
    plu_scatter(peers, first_row, sizeof(int32_t), plan->col_position, outline->position[PLU_COLS] + rows->own);
    return PLU_FETCH(peers, rows, outline->position[PLU_COLS]);
}

enum { EVERYONE = -1 };

typedef struct {
    plu_peers *peers;
    plu_outline *outline;
    int32_t *reader; /* of each front's rows: a rank, or everyone */
    plu_route route; /* of the rows that one rank reads */
    int64_t *start;  /* of each holder's among those that everyone reads */
    int32_t *private_rows, *public_rows;
} dealer;

static plu_status count_rows(plu_temporaries *w, const plu_group *group, dealer *d) {
    const plu_assembly_tree *tree = &d->outline->plan.tree;
    const int me = d->peers->network.rank, size = d->peers->network.size;
    PLU_CHECK(PLU_TEMP(w, &d->reader, tree->front_count));
    PLU_CHECK(PLU_TEMP_ZERO(w, &d->start, size + 1));
    PLU_CHECK(plu_route_open(d->peers, &d->route));
    for (int32_t f = tree->front_count - 1; f >= 0; f--) {
        const int32_t parent = tree->fronts[f].parent, holder = d->outline->holder[f], u = tree->fronts[f].u;
        d->reader[f] = group[f].size ? EVERYONE : group[parent].size ? group[parent].first : d->reader[parent];
        if (d->reader[f] == EVERYONE) d->start[holder + 1] += u;
        if (d->reader[f] == me) d->route.arriving_start[holder + 1] += u;
        if (d->reader[f] != EVERYONE && holder == me) d->route.leaving_start[d->reader[f] + 1] += u;
    }
    for (int r = 0; r < size; r++) d->start[r + 1] += d->start[r];
    plu_route_tally(d->peers, &d->route);
    PLU_CHECK(PLU_TEMP(w, &d->private_rows, d->route.arriving));
    return PLU_TEMP(w, &d->public_rows, d->start[size]);
}

static plu_status send_rows(plu_temporaries *w, const dealer *d) {
    const plu_assembly_tree *tree = &d->outline->plan.tree;
    const int me = d->peers->network.rank, size = d->peers->network.size;
    int32_t *leaving = NULL, **next = NULL; /* for everyone, and for each rank */
    PLU_CHECK(PLU_TEMP(w, &leaving, d->route.leaving));
    PLU_CHECK(PLU_AGREE(d->peers, PLU_TEMP(w, &next, size + 1)));
    next[0] = d->public_rows + d->start[me];
    for (int r = 0; r < size; r++) next[r + 1] = leaving + d->route.leaving_start[r];
    for (int32_t f = 0; f < tree->front_count; f++) {
        if (d->outline->holder[f] != me) continue;
        memcpy(next[d->reader[f] + 1], tree->rows + tree->fronts[f].rows, (size_t)tree->fronts[f].u * sizeof *leaving);
        next[d->reader[f] + 1] += tree->fronts[f].u;
    }
    plu_route_forth(d->peers, &d->route, sizeof *leaving, leaving, d->private_rows);
    plu_gather_to_all(d->peers, d->start, sizeof *leaving, d->public_rows);
    return plu_peers_health(d->peers);
}

static plu_status deal_rows(plu_temporaries *w, const plu_group *group, dealer *d) {
    plu_assembly_tree *tree = &d->outline->plan.tree;
    PLU_CHECK(count_rows(w, group, d));
    PLU_CHECK(send_rows(w, d));
    plu_free(w->context, tree->rows);
    PLU_CHECK(PLU_NEW(w->context, &tree->rows, d->route.arriving + d->start[d->peers->network.size]));
    tree->row_count = 0;
    for (int32_t f = 0; f < tree->front_count; f++) {
        plu_front *front = &tree->fronts[f];
        const bool everyone = d->reader[f] == EVERYONE;
        front->rows = tree->row_count;
        if (!everyone && d->reader[f] != d->peers->network.rank) continue;
        int64_t *next = (everyone ? d->start : d->route.arriving_start) + d->outline->holder[f];
        memcpy(tree->rows + front->rows, (everyone ? d->public_rows : d->private_rows) + *next,
               (size_t)front->u * sizeof *tree->rows);
        *next += front->u;
        tree->row_count += front->u;
    }
    return PLU_OK;
}

plu_status plu_outline_deal_rows(plu_peers *peers, const plu_group *group, plu_outline *outline) {
    plu_temporaries w = {.context = peers->context};
    dealer d = {peers, .outline = outline};
    plu_status status = plu_temporaries_close(&w, deal_rows(&w, group, &d));
    plu_route_free(peers->context, &d.route);
    return status;
}

void plu_outline_free(plu_context *context, plu_outline *outline) {
    plu_plan_free(context, &outline->plan);
    plu_free(context, outline->holder);
    for (int axis = 0; axis < 2; axis++) plu_free(context, outline->position[axis]);
    *outline = (plu_outline){0};
}
