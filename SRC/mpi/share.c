/* share.c: see share.h. */
#include "mpi/share.h"
#include "cpu/placement.h"

#include <stdlib.h>

enum {
    ALIGNMENT = 16,   /* scalars */
    MOST_LENDERS = 64 /* placing takes quadratic time, and small contribution blocks are of no use */
};

static plu_status cut_subtrees(plu_context *context, const plu_plan *whole, plu_share *share) {
    int32_t *roots = NULL, count = 0;
    PLU_CHECK(PLU_NEW(context, &roots, share->mapping->count));
    for (int32_t k = 0; k < share->mapping->count; k++) {
        const plu_node *node = &share->mapping->nodes[k];
        bool own = !plu_is_distributed(node) && node->group.first == share->rank;
        share->index_of[k] = own ? count : -1;
        if (own) roots[count++] = node->front;
    }
    plu_status status = plu_part_cut(context, whole, roots, count, NULL, 0, &share->part);
    plu_free(context, roots);
    return status;
}

static int by_turn(const void *left, const void *right) {
    const plu_node *a = ((const plu_dist_front *)left)->node, *b = ((const plu_dist_front *)right)->node;
    return a->group.size != b->group.size ? a->group.size - b->group.size : a->front - b->front;
}

static plu_dist_front describe_front(const plu_node *node, int rank) {
    plu_dist_front front = {.node = node};
    for (int axis = 0; axis < 2; axis++) {
        front.coordinate[axis] = plu_coordinate(node, axis, rank);
        front.count[axis][PLU_PIVOTS] = plu_seats_among(node, axis, front.coordinate[axis], PLU_PIVOTS, node->s);
        front.count[axis][PLU_LATER] = plu_seats_among(node, axis, front.coordinate[axis], PLU_LATER, node->u);
    }
    return front;
}

static plu_status list_fronts(plu_context *context, plu_share *share) {
    const plu_node *nodes = share->mapping->nodes, *end = nodes + share->mapping->count;
    int32_t count = 0;
    for (const plu_node *node = nodes; node < end; node++)
        count += plu_is_distributed(node) && plu_takes_part(node, share->rank);
    PLU_CHECK(PLU_NEW(context, &share->fronts, count));
    for (const plu_node *node = nodes; node < end; node++)
        if (plu_is_distributed(node) && plu_takes_part(node, share->rank))
            share->fronts[share->front_count++] = describe_front(node, share->rank);
    qsort(share->fronts, (size_t)count, sizeof *share->fronts, by_turn);
    for (int32_t t = 0; t < share->front_count; t++) {
        share->index_of[share->fronts[t].node - nodes] = t;
        share->fronts[t].position = share->dist_count;
        share->dist_count += share->fronts[t].node->s;
    }
    return PLU_OK;
}

static plu_status take_kind(plu_context *context, const plu_plan *whole, plu_share *share) {
    PLU_CHECK(PLU_NEW(context, &share->planned_record, share->dist_count));
    for (plu_dist_front *front = share->fronts; front < share->fronts + share->front_count; front++) {
        front->symmetric = whole->layout.symmetric;
        plu_start_pivot_record(whole, front->node->first, front->node->s, share->planned_record + front->position);
    }
    return PLU_OK;
}

/* The subtrees' contribution blocks lie end to end in one range of addresses, which the rank's own buffer continues. */
typedef struct {
    int32_t count, root[MOST_LENDERS];
    int64_t start[MOST_LENDERS + 1];
} lenders;

/* Each lender has two leases: its contribution block, until the parent has it, and a fence that no block may cross. */
static void lease_contributions(const plu_share *share, lenders *l, plu_lease *leases) {
    const plu_mapping *mapping = share->mapping;
    int32_t largest = 0;
    for (int32_t k = 0; k < mapping->count; k++)
        if (!plu_is_distributed(&mapping->nodes[k]) && share->index_of[k] >= 0)
            largest = PLU_MAX(largest, mapping->nodes[k].u);
    for (int32_t k = 0; k < mapping->count && l->count < MOST_LENDERS; k++) {
        const plu_node *node = &mapping->nodes[k];
        if (plu_is_distributed(node) || share->index_of[k] < 0 || node->u <= largest / 8) continue;
        int64_t start = l->start[l->count], size = (int64_t)node->u * node->u;
        *leases++ = (plu_lease){size, start, 0, share->index_of[node->parent]};
        *leases++ = (plu_lease){1, start + size, 0, INT32_MAX};
        l->root[l->count++] = share->index_of[k];
        l->start[l->count] = plu_round_up(start + size + 1, ALIGNMENT);
    }
}

/* A whole and odd number of cache lines, where that wastes little. */
static int64_t leading_dimension(int32_t rows) { return rows < 128 ? PLU_MAX(rows, 1) : plu_round_up(rows, 8) | 8; }

static void lease_blocks(plu_share *share, plu_lease *leases) {
    for (int32_t t = 0; t < share->front_count; t++) {
        plu_dist_front *front = &share->fronts[t];
        for (int k = 0; k < 4; k++) {
            int32_t rows = front->count[PLU_ROWS][k / 2], cols = rows ? front->count[PLU_COLS][k % 2] : 0;
            int64_t ld = front->home[k / 2][k % 2].ld = leading_dimension(rows);
            bool is_contribution = k == 3 && front->node->parent >= 0;
            leases[4 * t + k] =
                (plu_lease){ld * cols, -1, t, is_contribution ? share->index_of[front->node->parent] : INT32_MAX};
        }
    }
}

static plu_status place_blocks(plu_context *context, plu_share *share) {
    int32_t blocks = 4 * share->front_count;
    plu_lease *leases = NULL;
    lenders l = {0};
    PLU_CHECK(PLU_NEW(context, &leases, blocks + 2 * MOST_LENDERS));
    lease_blocks(share, leases);
    lease_contributions(share, &l, leases + blocks);
    plu_status status = plu_place(context, leases, blocks + 2 * l.count, ALIGNMENT, &share->size);
    share->size = PLU_MAX(0, share->size - l.start[l.count]);
    for (int32_t k = 0; k < blocks && status == PLU_OK; k++) {
        plu_home *home = &share->fronts[k / 4].home[k / 2 % 2][k % 2];
        int32_t lender = l.count;
        while (lender > 0 && leases[k].offset < l.start[lender]) lender--;
        home->lender = lender < l.count ? l.root[lender] : -1;
        home->offset = leases[k].offset - l.start[lender];
    }
    plu_free(context, leases);
    return status;
}

plu_status plu_share_build(plu_context *context, const plu_plan *whole, const plu_mapping *mapping, int rank,
                           plu_share *share) {
    *share = (plu_share){.rank = rank, .mapping = mapping};
    PLU_CHECK(PLU_NEW(context, &share->index_of, mapping->count));
    PLU_CHECK(cut_subtrees(context, whole, share));
    PLU_CHECK(list_fronts(context, share));
    PLU_CHECK(take_kind(context, whole, share));
    PLU_CHECK(place_blocks(context, share));
    return plu_list_messages(context, share);
}

void plu_share_free(plu_context *context, plu_share *share) {
    for (int32_t t = 0; t < share->front_count; t++) {
        plu_free(context, share->fronts[t].leaving.items);
        plu_free(context, share->fronts[t].arriving.items);
    }
    plu_part_free(context, &share->part);
    plu_free(context, share->index_of);
    plu_free(context, share->fronts);
    plu_free(context, share->planned_record);
    plu_free(context, share->lists);
    *share = (plu_share){0};
}
