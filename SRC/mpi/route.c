/* route.c: see route.h. */
#include "mpi/route.h"

plu_status plu_route_open(plu_peers *peers, plu_route *route) {
    int size = peers->network.size;
    *route = (plu_route){0};
    PLU_CHECK(PLU_NEW_ZERO(peers->context, &route->leaving_start, size + 2));
    PLU_CHECK(PLU_NEW_ZERO(peers->context, &route->arriving_start, size + 1));
    return PLU_NEW_ZERO(peers->context, &route->transfers, 2 * size);
}

static int64_t sum_up(int64_t *start, int size) {
    for (int r = 0; r < size; r++) start[r + 1] += start[r];
    return start[size];
}

void plu_route_tally(const plu_peers *peers, plu_route *route) {
    route->leaving = sum_up(route->leaving_start, peers->network.size);
    route->arriving = sum_up(route->arriving_start, peers->network.size);
}

static plu_status sort_by_destination(plu_peers *peers, int64_t count, const int32_t *destination, plu_route *route) {
    PLU_CHECK(plu_route_open(peers, route));
    PLU_CHECK(PLU_NEW(peers->context, &route->place, count));
    route->leaving = count;
    int64_t *start = route->leaving_start;
    for (int64_t k = 0; k < count; k++)
        if (destination[k] >= 0) start[destination[k] + 2]++;
    sum_up(start + 1, peers->network.size);
    for (int64_t k = 0; k < count; k++) route->place[k] = destination[k] < 0 ? -1 : start[destination[k] + 1]++;
    return PLU_OK;
}

/* Each rank is sent the two ends of its items. */
static void exchange_counts(plu_peers *peers, plu_route *route, int64_t (*ends)[2]) {
    int size = peers->network.size, me = peers->network.rank;
    for (int shift = 0; shift < size; shift++) {
        int to = (me + shift) % size, from = (me + size - shift) % size;
        plu_start_receive(peers, from, PLU_TAG_GENERAL, ends[from], sizeof *ends, &route->transfers[2 * shift]);
        plu_start_send(peers, to, PLU_TAG_GENERAL, route->leaving_start + to, sizeof *ends,
                       &route->transfers[2 * shift + 1]);
    }
    plu_wait(peers, route->transfers, 2 * size);
    for (int r = 0; r < size; r++) route->arriving_start[r + 1] = ends[r][1] - ends[r][0];
    route->arriving = sum_up(route->arriving_start, size);
}

static plu_status learn_arrivals(plu_peers *peers, plu_route *route) {
    int64_t(*ends)[2] = NULL;
    plu_status status = PLU_AGREE(peers, PLU_NEW_ZERO(peers->context, &ends, peers->network.size));
    if (status == PLU_OK) exchange_counts(peers, route, ends);
    plu_free(peers->context, ends);
    return status == PLU_OK ? plu_peers_health(peers) : status;
}

plu_status plu_route_announce(plu_peers *peers, plu_route *route) {
    plu_route_tally(peers, route);
    return learn_arrivals(peers, route);
}

plu_status plu_route_build(plu_peers *peers, int64_t count, const int32_t *destination, plu_route *route) {
    PLU_CHECK(sort_by_destination(peers, count, destination, route));
    return learn_arrivals(peers, route);
}

void plu_route_free(plu_context *context, plu_route *route) {
    plu_free(context, route->leaving_start);
    plu_free(context, route->arriving_start);
    plu_free(context, route->place);
    plu_free(context, route->transfers);
    *route = (plu_route){0};
}

static void exchange(plu_peers *peers, plu_transfer *transfers, size_t size, const char *from,
                     const int64_t *from_start, char *to, const int64_t *to_start) {
    int count = peers->network.size, me = peers->network.rank;
    for (int shift = 1; shift < count; shift++) {
        int source = (me + count - shift) % count, target = (me + shift) % count;
        plu_start_receive(peers, source, PLU_TAG_GENERAL, to + (size_t)to_start[source] * size,
                          (size_t)(to_start[source + 1] - to_start[source]) * size, &transfers[2 * shift]);
        plu_start_send(peers, target, PLU_TAG_GENERAL, from + (size_t)from_start[target] * size,
                       (size_t)(from_start[target + 1] - from_start[target]) * size, &transfers[2 * shift + 1]);
    }
    memcpy(to + (size_t)to_start[me] * size, from + (size_t)from_start[me] * size,
           (size_t)(to_start[me + 1] - to_start[me]) * size);
    plu_wait(peers, transfers, 2 * count);
}

void plu_route_forth(plu_peers *peers, const plu_route *route, size_t size, const void *leaving, void *arriving) {
    exchange(peers, route->transfers, size, leaving, route->leaving_start, arriving, route->arriving_start);
}

void plu_route_back(plu_peers *peers, const plu_route *route, size_t size, const void *arriving, void *leaving) {
    exchange(peers, route->transfers, size, arriving, route->arriving_start, leaving, route->leaving_start);
}

plu_status plu_route_deliver(plu_peers *peers, const plu_route *route, size_t size, const void *items, void *arrived) {
    plu_status status = PLU_OK;
    char *leaving = plu_allocate(peers->context, route->leaving, size, false);
    void *arriving = leaving ? plu_allocate(peers->context, route->arriving, size, false) : NULL;
    memcpy(arrived, &arriving, sizeof arriving);
    PLU_TRY(PLU_AGREE(peers, arriving ? PLU_OK : PLU_ERR_NOMEM));
    for (int64_t k = 0; k < route->leaving; k++)
        if (route->place[k] >= 0)
            plu_copy_item(leaving + (size_t)route->place[k] * size, (const char *)items + (size_t)k * size, size);
    plu_route_forth(peers, route, size, leaving, arriving);
    status = plu_peers_health(peers);
done:
    plu_free(peers->context, leaving);
    return status;
}

plu_status plu_route_return(plu_peers *peers, const plu_route *route, size_t size, const void *answers, void *items) {
    plu_status status = PLU_OK;
    char *returned = plu_allocate(peers->context, route->leaving, size, false);
    PLU_TRY(PLU_AGREE(peers, returned ? PLU_OK : PLU_ERR_NOMEM));
    plu_route_back(peers, route, size, answers, returned);
    PLU_TRY(plu_peers_health(peers));
    for (int64_t k = 0; k < route->leaving; k++)
        if (route->place[k] >= 0)
            plu_copy_item((char *)items + (size_t)k * size, returned + (size_t)route->place[k] * size, size);
done:
    plu_free(peers->context, returned);
    return status;
}
