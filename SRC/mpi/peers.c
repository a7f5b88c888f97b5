/* peers.c: see peers.h. Reductions run on binomial trees, whose fixed shape fixes the rounding of sums; MPI's own
 * promise no order. */
#include "mpi/peers.h"

#include <math.h>
#include <string.h>

plu_status plu_peers_health(plu_peers *peers) {
    if (!peers->network.failure[0]) return PLU_OK;
    return plu_fail(peers->context, PLU_ERR_DEVICE, "MPI has failed: %s", peers->network.failure);
}

void plu_start_send(plu_peers *peers, int peer, plu_tag tag, const void *data, size_t bytes, plu_transfer *transfer) {
    *transfer = (plu_transfer){0};
    if (bytes) peers->network.ops->send(&peers->network, peer, tag, data, bytes, transfer);
}

void plu_start_receive(plu_peers *peers, int peer, plu_tag tag, void *data, size_t bytes, plu_transfer *transfer) {
    *transfer = (plu_transfer){0};
    if (bytes) peers->network.ops->receive(&peers->network, peer, tag, data, bytes, transfer);
}

void plu_wait(plu_peers *peers, plu_transfer *transfers, int64_t count) {
    for (int64_t k = 0; k < count; k++)
        if (transfers[k].pending) peers->network.ops->advance(&peers->network, &transfers[k], true);
}

void plu_poll(plu_peers *peers, plu_transfer *transfers, int64_t count) {
    for (int64_t k = 0; k < count; k++)
        if (transfers[k].pending) peers->network.ops->advance(&peers->network, &transfers[k], false);
}

void plu_send(plu_peers *peers, int peer, plu_tag tag, const void *data, size_t bytes) {
    plu_transfer transfer;
    plu_start_send(peers, peer, tag, data, bytes, &transfer);
    plu_wait(peers, &transfer, 1);
}

void plu_receive(plu_peers *peers, int peer, plu_tag tag, void *data, size_t bytes) {
    plu_transfer transfer;
    plu_start_receive(peers, peer, tag, data, bytes, &transfer);
    plu_wait(peers, &transfer, 1);
}

void plu_broadcast(plu_peers *peers, void *data, size_t bytes) {
    if (bytes) peers->network.ops->broadcast(&peers->network, plu_everyone(peers), data, bytes);
}

plu_status plu_line_up(plu_peers *peers, int64_t count, int64_t *start) {
    PLU_CHECK(PLU_AGREE(peers, PLU_OK));
    for (int r = 0; r <= peers->network.size; r++) start[r] = r > peers->network.rank ? count : 0;
    plu_combine(peers, start, peers->network.size + 1, sizeof *start, plu_fold_sum_counts);
    return plu_peers_health(peers);
}

static size_t bytes_of(const int64_t *start, int rank, size_t size) {
    return (size_t)(start[rank + 1] - start[rank]) * size;
}

void plu_gather(plu_peers *peers, const int64_t *start, size_t size, const void *own, void *whole) {
    plu_transfer transfer;
    plu_start_send(peers, 0, PLU_TAG_GENERAL, own, bytes_of(start, peers->network.rank, size), &transfer);
    for (int r = 0; peers->network.rank == 0 && r < peers->network.size; r++)
        plu_receive(peers, r, PLU_TAG_GENERAL, (char *)whole + (size_t)start[r] * size, bytes_of(start, r, size));
    plu_wait(peers, &transfer, 1);
}

void plu_scatter(plu_peers *peers, const int64_t *start, size_t size, const void *whole, void *own) {
    plu_transfer transfer;
    plu_start_receive(peers, 0, PLU_TAG_GENERAL, own, bytes_of(start, peers->network.rank, size), &transfer);
    for (int r = 0; peers->network.rank == 0 && r < peers->network.size; r++)
        plu_send(peers, r, PLU_TAG_GENERAL, (const char *)whole + (size_t)start[r] * size, bytes_of(start, r, size));
    plu_wait(peers, &transfer, 1);
}

void plu_gather_to_all(plu_peers *peers, const int64_t *start, size_t size, void *whole) {
    const int count = peers->network.size, me = peers->network.rank;
    for (int shift = 1; shift < count; shift++) {
        const int to = (me + shift) % count, from = (me + count - shift) % count;
        plu_transfer transfer;
        plu_start_receive(peers, from, PLU_TAG_GENERAL, (char *)whole + (size_t)start[from] * size,
                          bytes_of(start, from, size), &transfer);
        plu_send(peers, to, PLU_TAG_GENERAL, (char *)whole + (size_t)start[me] * size, bytes_of(start, me, size));
        plu_wait(peers, &transfer, 1);
    }
}

void plu_combine_in(plu_peers *peers, plu_group group, void *data, void *scratch, size_t bytes, plu_fold *fold) {
    int me = peers->network.rank - group.first, reach = 1;
    for (; me + reach < group.size && !(me & reach); reach *= 2) {
        plu_receive(peers, group.first + me + reach, PLU_TAG_GENERAL, scratch, bytes);
        if (!peers->network.failure[0]) fold(data, scratch, bytes);
    }
    if (me > 0) plu_send(peers, group.first + (me & (me - 1)), PLU_TAG_GENERAL, data, bytes);
    if (bytes) peers->network.ops->broadcast(&peers->network, group, data, bytes);
}

void plu_combine(plu_peers *peers, void *items, int64_t count, size_t size, plu_fold *fold) {
    double scratch[2048];
    int64_t at_once = (int64_t)(sizeof scratch / size);
    for (int64_t k = 0; k < count; k += at_once)
        plu_combine_in(peers, plu_everyone(peers), (char *)items + (size_t)k * size, scratch,
                       (size_t)PLU_MIN(at_once, count - k) * size, fold);
}

void plu_fold_sum_doubles(void *own, const void *other, size_t bytes) {
    for (size_t k = 0; k < bytes / sizeof(double); k++) ((double *)own)[k] += ((const double *)other)[k];
}

void plu_fold_sum_floats(void *own, const void *other, size_t bytes) {
    for (size_t k = 0; k < bytes / sizeof(float); k++) ((float *)own)[k] += ((const float *)other)[k];
}

void plu_fold_sum_counts(void *own, const void *other, size_t bytes) {
    for (size_t k = 0; k < bytes / sizeof(int64_t); k++) ((uint64_t *)own)[k] += ((const uint64_t *)other)[k];
}

void plu_fold_min_counts(void *own, const void *other, size_t bytes) {
    int64_t *a = own;
    const int64_t *b = other;
    for (size_t k = 0; k < bytes / sizeof *a; k++) a[k] = PLU_MIN(a[k], b[k]);
}

void plu_fold_sum_ints(void *own, const void *other, size_t bytes) {
    for (size_t k = 0; k < bytes / sizeof(int32_t); k++) ((int32_t *)own)[k] += ((const int32_t *)other)[k];
}

void plu_fold_max_doubles(void *own, const void *other, size_t bytes) {
    double *a = own;
    const double *b = other;
    for (size_t k = 0; k < bytes / sizeof(double); k++)
        if (b[k] > a[k] || isnan(b[k])) a[k] = b[k];
}

void plu_fold_or(void *own, const void *other, size_t bytes) {
    for (size_t k = 0; k < bytes; k++) ((uint8_t *)own)[k] |= ((const uint8_t *)other)[k];
}

/* The purpose of plu_peers_finish, which no other agreement has. */
static const uint64_t FINISHING = 0;

typedef struct {
    uint64_t purpose;
    int status;
    bool discord;
    char message[PLU_MESSAGE_MAX];
} vote;

static void fold_votes(void *own, const void *other, size_t bytes) {
    (void)bytes;
    vote *a = own;
    const vote *b = other;
    a->discord |= b->discord || a->purpose != b->purpose;
    if (b->status <= a->status) return;
    a->status = b->status;
    memcpy(a->message, b->message, sizeof a->message);
}

static plu_status take_vote(plu_peers *peers, plu_status status, uint64_t purpose, bool *discord) {
    vote all;
    memset(&all, 0, sizeof all); /* the padding travels too */
    all.purpose = purpose;
    all.status = (int)status;
    if (status != PLU_OK) memcpy(all.message, peers->context->message, strlen(peers->context->message));
    plu_combine(peers, &all, 1, sizeof all, fold_votes);
    PLU_CHECK(plu_peers_health(peers));
    *discord = all.discord;
    if (all.discord && all.status < PLU_ERR_ARG)
        return plu_fail(peers->context, PLU_ERR_ARG,
                        "the ranks differ in their calls, options or arguments, where they must be alike");
    if (all.status != PLU_OK) plu_set_message(peers->context, "%s", all.message);
    return (plu_status)all.status;
}

plu_status plu_agree_on(plu_peers *peers, plu_status status, uint64_t purpose) {
    bool discord = false;
    return take_vote(peers, status, 2 * purpose + 1, &discord);
}

plu_status plu_peers_finish(plu_peers *peers, plu_status status) {
    for (bool discord = true; discord;) {
        discord = false;
        status = take_vote(peers, status, FINISHING, &discord);
    }
    return status;
}
