/* peers.h: what ranks do together: agree on a status, combine numbers, and pass messages.
 *
 * Invariant: between a step that can fail on one rank and the next message lies an agreement. A rank that fails simply
 * returns, up to plu_peers_finish, which meets the agreement that the others are in. They then return too. */
#pragma once
#include "mpi/network.h"

typedef struct {
    plu_context *context;
    plu_network network;
} plu_peers;

/* Gives every rank the worst status, with its message. Ranks that bring different `purpose` values are not doing the
 * same thing, and get PLU_ERR_ARG. */
plu_status plu_agree_on(plu_peers *peers, plu_status status, uint64_t purpose);
/* The same with the place in the source as the purpose. The macro shows static analysis that a failure stays one. */
#define PLU_AGREE(peers, status) plu_agree_here((peers), (status), sizeof __FILE__ * 100000 + __LINE__)
static inline plu_status plu_agree_here(plu_peers *peers, plu_status status, uint64_t place) {
    plu_status agreed = plu_agree_on(peers, status, place);
    return agreed != PLU_OK ? agreed : status;
}
/* The last agreement of a public call. */
plu_status plu_peers_finish(plu_peers *peers, plu_status status);

/* PLU_OK, unless MPI has failed. */
plu_status plu_peers_health(plu_peers *peers);

/* Empty messages are skipped by both sides. */
void plu_start_send(plu_peers *peers, int peer, plu_tag tag, const void *data, size_t bytes, plu_transfer *transfer);
void plu_start_receive(plu_peers *peers, int peer, plu_tag tag, void *data, size_t bytes, plu_transfer *transfer);
void plu_wait(plu_peers *peers, plu_transfer *transfers, int64_t count);
void plu_poll(plu_peers *peers, plu_transfer *transfers, int64_t count);
void plu_send(plu_peers *peers, int peer, plu_tag tag, const void *data, size_t bytes);
void plu_receive(plu_peers *peers, int peer, plu_tag tag, void *data, size_t bytes);

static inline plu_group plu_everyone(const plu_peers *peers) { return (plu_group){0, peers->network.size}; }

/* Folds `other`, which comes from higher ranks, into `own`. */
typedef void plu_fold(void *own, const void *other, size_t bytes);
void plu_fold_sum_doubles(void *own, const void *other, size_t bytes);
void plu_fold_sum_floats(void *own, const void *other, size_t bytes);
void plu_fold_sum_counts(void *own, const void *other, size_t bytes); /* of int64_t */
void plu_fold_min_counts(void *own, const void *other, size_t bytes);
void plu_fold_sum_ints(void *own, const void *other, size_t bytes);    /* of int32_t */
void plu_fold_max_doubles(void *own, const void *other, size_t bytes); /* a NaN wins */
void plu_fold_or(void *own, const void *other, size_t bytes);

/* From rank 0 to all. */
void plu_broadcast(plu_peers *peers, void *data, size_t bytes);
/* Agrees, and lays the ranks' items end to end: those of rank r begin at start[r], and the last end at start[size]. */
plu_status plu_line_up(plu_peers *peers, int64_t count, int64_t *start);
/* Between the ranks' own items and rank 0's whole array of them. */
void plu_gather(plu_peers *peers, const int64_t *start, size_t size, const void *own, void *whole);
void plu_scatter(plu_peers *peers, const int64_t *start, size_t size, const void *whole, void *own);
/* Completes an array in which each rank has its own items. */
void plu_gather_to_all(plu_peers *peers, const int64_t *start, size_t size, void *whole);
/* Every rank of the group gets the same bits, on every run. `scratch` is as large as `data`. */
void plu_combine_in(plu_peers *peers, plu_group group, void *data, void *scratch, size_t bytes, plu_fold *fold);
/* The same over all ranks, for `count` items of at most 1 KB that are folded independently. */
void plu_combine(plu_peers *peers, void *items, int64_t count, size_t size, plu_fold *fold);
