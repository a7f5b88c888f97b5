/* route.h: a fixed pattern by which items travel from every rank to every other, and back.
 * Items leave ordered by destination and arrive ordered by source; between two ranks they keep their sequence. */
#pragma once
#include "mpi/peers.h"

#include <string.h>

typedef struct {
    int64_t leaving, arriving;               /* counts of items */
    int64_t *leaving_start, *arriving_start; /* for each rank, and one more */
    int64_t *place;                          /* of each item among those that leave; -1 if it stays behind */
    plu_transfer *transfers;
} plu_route;

/* Collective. Item k goes to destination[k], unless that is negative. The route must be freed after a failure too. */
plu_status plu_route_build(plu_peers *peers, int64_t count, const int32_t *destination, plu_route *route);
/* Or, without places: open a route, add the counts for each rank r to its starts at r + 1, and tally. If only those
 * that leave are known, announce them instead, which is collective. */
plu_status plu_route_open(plu_peers *peers, plu_route *route);
void plu_route_tally(const plu_peers *peers, plu_route *route);
plu_status plu_route_announce(plu_peers *peers, plu_route *route);
void plu_route_free(plu_context *context, plu_route *route); /* accepts a zeroed route, and leaves one */

/* These exchange items of `size` bytes that the caller has put in their places. */
void plu_route_forth(plu_peers *peers, const plu_route *route, size_t size, const void *leaving, void *arriving);
void plu_route_back(plu_peers *peers, const plu_route *route, size_t size, const void *arriving, void *leaving);

/* Collective. Puts the items in their places, and sets the pointer at `arrived` to a new array of those that came. */
plu_status plu_route_deliver(plu_peers *peers, const plu_route *route, size_t size, const void *items, void *arrived);
/* Collective. Sends an answer back for each item that came. Items that stayed behind keep their values. */
plu_status plu_route_return(plu_peers *peers, const plu_route *route, size_t size, const void *answers, void *items);

/* A call of memcpy would cost more than the copy. */
static inline void plu_copy_item(void *to, const void *from, size_t size) {
    switch (size) {
    case 1: memcpy(to, from, 1); break;
    case 4: memcpy(to, from, 4); break;
    case 8: memcpy(to, from, 8); break;
    default: memcpy(to, from, size);
    }
}
