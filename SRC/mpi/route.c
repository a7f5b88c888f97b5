/* route.c: see route.h. */
#include "mpi/route.h"

#include <string.h>

static plu_status sort_by_destination(plu_peers *peers, const int32_t *destination, plu_route *route) {
    int size = peers->network.size;
    PLU_CHECK(PLU_NEW_ZERO(peers->context, &route->leaving_start, size + 2));
    PLU_CHECK(PLU_NEW_ZERO(peers->context, &route->arriving_start, size + 1));
    PLU_CHECK(PLU_NEW_ZERO(peers->context, &route->transfers, 2 * size));
    PLU_CHECK(PLU_NEW(peers->context, &route->place, route->leaving));
    int64_t *start = route->leaving_start;
    for (int64_t k = 0; k < route->leaving; k++) start[destination[k] + 2]++;
    for (int r = 0; r < size; r++) start[r + 2] += start[r + 1];
    for (int64_t k = 0; k < route->leaving; k++) route->place[k] = start[destination[k] + 1]++;
    return PLU_OK;
}

static void exchange_counts(plu_peers *peers, plu_route *route) {
    int size = peers->network.size, me = peers->network.rank;
    for (int shift = 0; shift < size; shift++) {
        int to = (me + shift) % size, from = (me + size - shift) % size;
        int64_t count = route->leaving_start[to + 1] - route->leaving_start[to];
        plu_start_receive(peers, from, PLU_TAG_GENERAL, &route->arriving_start[from + 1], sizeof count,
                          route->transfers);
        plu_send(peers, to, PLU_TAG_GENERAL, &count, sizeof count);
        plu_wait(peers, route->transfers, 1);
    }
    for (int r = 0; r < size; r++) route->arriving_start[r + 1] += route->arriving_start[r];
    route->arriving = route->arriving_start[size];
}

plu_status plu_route_build(plu_peers *peers, int64_t count, const int32_t *destination, plu_route *route) {
    *route = (plu_route){.leaving = count};
    PLU_CHECK(PLU_AGREE(peers, sort_by_destination(peers, destination, route)));
    exchange_counts(peers, route);
    return plu_peers_health(peers);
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
        memcpy(leaving + (size_t)route->place[k] * size, (const char *)items + (size_t)k * size, size);
    plu_route_forth(peers, route, size, leaving, arriving);
    status = plu_peers_health(peers);
done:
    plu_free(peers->context, leaving);
    return status;
}
