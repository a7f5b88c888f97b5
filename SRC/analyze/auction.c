/* auction.c: Bertsekas's auction, as a quick start for an assignment that need not be the very best.
 *
 * A column's price is minus its dual. Each unmatched row bids for the column that is cheapest to it, as much more as
 * keeps it within `slack` of the second cheapest. All bid at once, and the highest offer wins whichever thread makes it
 * first, so the result does not depend on the threads. */
#include "analyze/assignment.h"

/* Rows that cannot all be matched would outbid each other for ever. */
enum { MOST_IDLE_ROUNDS = 64, MOST_PASSES = 64 };

typedef struct {
    const plu_assignment *m;
    uint64_t *offer;  /* per column, the highest rise of its price above the bidder's number; 0 between rounds */
    int32_t *bidders; /* the unmatched rows */
    int32_t *wanted;  /* per bidder, its column */
    int32_t count;
} auction;

typedef struct {
    int64_t first, second; /* the two least of cost plus price */
    int32_t col;
} cheapest;

static cheapest cheapest_of(const plu_assignment *m, int32_t i) {
    cheapest c = {INT64_MAX, INT64_MAX, -1};
    for (int64_t p = m->pattern->start[i]; p < m->pattern->start[i + 1]; p++) {
        if (m->cost[p] == PLU_NO_EDGE) continue;
        int64_t total = m->cost[p] - m->col_dual[m->pattern->col[p]];
        c.second = PLU_MIN(c.second, PLU_MAX(total, c.first));
        if (total < c.first) c.col = m->pattern->col[p];
        c.first = PLU_MIN(c.first, total);
    }
    return c;
}

static void bid(const auction *a, int32_t k) {
    const cheapest c = cheapest_of(a->m, a->bidders[k]);
    a->wanted[k] = c.col;
    if (c.col < 0) return;
    int64_t rise = (c.second == INT64_MAX ? 0 : PLU_MIN(c.second - c.first, INT32_MAX)) + a->m->slack;
    uint64_t offer = (uint64_t)rise << 32 | (uint32_t)a->bidders[k];
    uint64_t seen = __atomic_load_n(&a->offer[c.col], __ATOMIC_RELAXED); /* a dense column may have most of the bids */
    while (seen < offer &&
           !__atomic_compare_exchange_n(&a->offer[c.col], &seen, offer, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

/* A winner leaves its place among the bidders to the row that it displaces, or to -1. */
static void settle(const auction *a, int32_t k) {
    const plu_assignment *m = a->m;
    const int32_t i = a->bidders[k], j = a->wanted[k];
    if (j < 0) a->bidders[k] = -1;
    const uint64_t offer = j < 0 ? 0 : __atomic_load_n(&a->offer[j], __ATOMIC_RELAXED);
    if (offer == 0 || (int32_t)(uint32_t)offer != i) return;
    __atomic_store_n(&a->offer[j], 0, __ATOMIC_RELAXED);
    m->col_dual[j] -= (int64_t)(offer >> 32);
    a->bidders[k] = m->row_of_col[j];
    if (a->bidders[k] >= 0) m->col_of_row[a->bidders[k]] = -1;
    m->row_of_col[j] = i;
}

/* Returns the entries that the next round will read. */
static int64_t run_round(const plu_context *context, auction *a, int64_t entries) {
    const int32_t count = a->count;
    const int64_t *start = a->m->pattern->start;
    int64_t next = 0;
#pragma omp parallel num_threads(plu_threads_for(context, 16 * entries))
    {
#pragma omp for schedule(static)
        for (int32_t k = 0; k < count; k++) bid(a, k);
#pragma omp for schedule(static) reduction(+ : next)
        for (int32_t k = 0; k < count; k++) {
            settle(a, k);
            if (a->bidders[k] >= 0) next += start[a->bidders[k] + 1] - start[a->bidders[k]];
        }
    }
    a->count = 0;
    for (int32_t k = 0; k < count; k++)
        if (a->bidders[k] >= 0) a->bidders[a->count++] = a->bidders[k];
    return next;
}

/* For a row that has bid; the others have kept their columns at the old prices. Its matched entry is let off what it
 * costs above the row's cheapest, which is at most the slack. */
static void tighten_row(const plu_assignment *m, int32_t i) {
    const cheapest c = cheapest_of(m, i);
    m->row_dual[i] = c.col < 0 ? 0 : c.first;
    for (int64_t p = m->pattern->start[i]; p < m->pattern->start[i + 1]; p++) {
        int32_t j = m->pattern->col[p];
        if (m->row_of_col[j] != i) continue;
        m->cost[p] = (int32_t)(c.first + m->col_dual[j]);
        m->col_of_row[i] = j;
    }
}

plu_status plu_auction(plu_context *context, const plu_assignment *problem) {
    plu_status status = PLU_OK;
    const int32_t n = problem->pattern->rows;
    const int64_t nnz = problem->pattern->nnz;
    auction a = {.m = problem};
    PLU_TRY(PLU_NEW_ZERO(context, &a.offer, n));
    PLU_TRY(PLU_NEW(context, &a.bidders, n));
    PLU_TRY(PLU_NEW(context, &a.wanted, n));
    for (int32_t i = 0; i < n; i++)
        if (problem->col_of_row[i] < 0) a.bidders[a.count++] = i;
    if (a.count == 0) goto done;
    int64_t entries = nnz, read = 0;
    for (int idle = 0; a.count > 0 && idle < MOST_IDLE_ROUNDS && read < MOST_PASSES * nnz; read += entries) {
        int32_t before = a.count;
        entries = run_round(context, &a, entries);
        idle = a.count < before ? 0 : idle + 1;
    }
#pragma omp parallel for schedule(dynamic, 256) num_threads(plu_threads_for(context, nnz))
    for (int32_t i = 0; i < n; i++)
        if (problem->col_of_row[i] < 0) tighten_row(problem, i);
done:
    plu_free(context, a.offer);
    plu_free(context, a.bidders);
    plu_free(context, a.wanted);
    return status;
}
