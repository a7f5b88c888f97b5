/* transport.c: see transport.h. */
#define _GNU_SOURCE /* sched_getaffinity */
#include "mpi/transport.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Static_assert(sizeof(MPI_Comm) <= sizeof(plu_opaque) && sizeof(MPI_Request) <= sizeof(plu_opaque),
               "MPI's handles fit");

/* MPI-3 counts in ints, so a longer message is one item of a type made of such pieces. Tests make them short. */
#ifndef PLU_MESSAGE_PIECE
#define PLU_MESSAGE_PIECE ((size_t)1 << 30)
#endif

enum { GRAIN = 120000 };

static MPI_Comm unwrap(plu_opaque communicator) {
    MPI_Comm comm;
    memcpy(&comm, &communicator, sizeof comm);
    return comm;
}

static bool succeeds(plu_network *network, int error) {
    char text[MPI_MAX_ERROR_STRING] = "an unknown error";
    int length = 0;
    if (error == MPI_SUCCESS) return true;
    MPI_Error_string(error, text, &length);
    (void)snprintf(network->failure, sizeof network->failure, "%.100s", text);
    return false;
}

static int make_long_type(size_t bytes, MPI_Datatype *type) {
    MPI_Datatype parts[2] = {MPI_BYTE, MPI_BYTE};
    int counts[2] = {(int)(bytes / PLU_MESSAGE_PIECE), (int)(bytes % PLU_MESSAGE_PIECE)};
    MPI_Aint places[2] = {0, (MPI_Aint)(bytes - bytes % PLU_MESSAGE_PIECE)};
    int error = MPI_Type_contiguous((int)PLU_MESSAGE_PIECE, MPI_BYTE, &parts[0]);
    if (error != MPI_SUCCESS) return error;
    error = MPI_Type_create_struct(2, counts, places, parts, type);
    MPI_Type_free(&parts[0]);
    return error != MPI_SUCCESS ? error : MPI_Type_commit(type);
}

/* One of `from` and `to` is NULL. */
static void start(plu_network *network, int peer, plu_tag tag, const void *from, void *to, size_t bytes,
                  plu_transfer *transfer) {
    MPI_Datatype type = MPI_BYTE;
    MPI_Request request = MPI_REQUEST_NULL;
    bool is_long = bytes > PLU_MESSAGE_PIECE;
    int count = is_long ? 1 : (int)bytes;
    if (network->failure[0] || (is_long && !succeeds(network, make_long_type(bytes, &type)))) return;
    transfer->pending =
        succeeds(network, to ? MPI_Irecv(to, count, type, peer, (int)tag, unwrap(network->communicator), &request)
                             : MPI_Isend(from, count, type, peer, (int)tag, unwrap(network->communicator), &request));
    memcpy(&transfer->request, &request, sizeof request);
    if (is_long) MPI_Type_free(&type);
}

static void start_send(plu_network *network, int peer, plu_tag tag, const void *data, size_t bytes,
                       plu_transfer *transfer) {
    start(network, peer, tag, data, NULL, bytes, transfer);
}

static void start_receive(plu_network *network, int peer, plu_tag tag, void *data, size_t bytes,
                          plu_transfer *transfer) {
    start(network, peer, tag, NULL, data, bytes, transfer);
}

static void advance(plu_network *network, plu_transfer *transfer, bool to_end) {
    MPI_Request request;
    int complete = 1;
    memcpy(&request, &transfer->request, sizeof request);
    if (network->failure[0]) {
        MPI_Cancel(&request);
        MPI_Request_free(&request);
    } else if (!succeeds(network, to_end ? MPI_Wait(&request, MPI_STATUS_IGNORE)
                                         : MPI_Test(&request, &complete, MPI_STATUS_IGNORE))) {
        complete = 1;
    }
    transfer->pending = !complete;
}

/* Only the group's ranks take part. */
static int make_communicator(MPI_Comm whole, plu_group group, MPI_Comm *comm) {
    MPI_Group all = MPI_GROUP_NULL, part = MPI_GROUP_NULL;
    int range[1][3] = {{group.first, group.first + group.size - 1, 1}};
    int error = MPI_Comm_group(whole, &all);
    if (error != MPI_SUCCESS) return error;
    error = MPI_Group_range_incl(all, 1, range, &part);
    MPI_Group_free(&all);
    if (error != MPI_SUCCESS) return error;
    error = MPI_Comm_create_group(whole, part, PLU_TAG_NEW_GROUP, comm);
    MPI_Group_free(&part);
    return error;
}

static bool find_communicator(plu_network *network, plu_group group, MPI_Comm *comm) {
    int k = 0;
    while (k < network->group_count && network->groups[k].size != group.size) k++;
    *comm = unwrap(k < network->group_count ? network->groups[k].communicator : network->communicator);
    if (k < network->group_count || group.size == network->size) return true;
    if (!succeeds(network, make_communicator(unwrap(network->communicator), group, comm))) return false;
    network->groups[network->group_count++].size = group.size;
    memcpy(&network->groups[k].communicator, comm, sizeof *comm);
    return true;
}

static void broadcast(plu_network *network, plu_group group, void *data, size_t bytes) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Datatype type = MPI_BYTE;
    bool is_long = bytes > PLU_MESSAGE_PIECE;
    if (network->failure[0] || !find_communicator(network, group, &comm)) return;
    if (is_long && !succeeds(network, make_long_type(bytes, &type))) return;
    (void)succeeds(network, MPI_Bcast(data, is_long ? 1 : (int)bytes, type, 0, comm));
    if (is_long) MPI_Type_free(&type);
}

static void close_network(plu_network *network) {
    int finalized = 0;
    MPI_Finalized(&finalized);
    for (int k = 0; !finalized && k <= network->group_count; k++) {
        MPI_Comm comm = unwrap(k < network->group_count ? network->groups[k].communicator : network->communicator);
        MPI_Comm_free(&comm);
    }
}

/* What the launcher says, by the first of these variables that is set; or -1. It knows of ranks that the communicator
 * leaves out. */
static int from_launcher(const char *const names[3]) {
    for (int k = 0; k < 3; k++) {
        const char *text = getenv(names[k]);
        long value = text ? strtol(text, NULL, 10) : -1;
        if (value >= 0 && value < INT_MAX) return (int)value;
    }
    return -1;
}

/* Each core is shared equally by the ranks that may run on it. */
static int count_cores(MPI_Comm machine, int *cores) {
    static const char *const sizes[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "PALS_LOCAL_SIZE"};
    int own[CPU_SETSIZE] = {0}, users[CPU_SETSIZE] = {0}, launched = from_launcher(sizes);
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    cpu_set_t set;
    bool known = sched_getaffinity(0, sizeof set, &set) == 0;
    for (size_t k = 0; k < CPU_SETSIZE; k++) own[k] = known ? CPU_ISSET(k, &set) != 0 : (long)k < online;
    int error = MPI_Allreduce(own, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
    double share = 1e-6;
    for (size_t k = 0; k < CPU_SETSIZE; k++) share += own[k] && users[k] ? 1.0 / users[k] : 0;
    *cores = PLU_MAX(1, launched > 0 ? PLU_MIN((int)share, (int)(online / launched)) : (int)share);
    return error;
}

static int find_neighbours(MPI_Comm comm, plu_network *network) {
    static const char *const numbers[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"};
    MPI_Comm machine = MPI_COMM_NULL;
    int error = MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    if (error != MPI_SUCCESS) return error;
    network->neighbour = from_launcher(numbers);
    if (network->neighbour < 0) MPI_Comm_rank(machine, &network->neighbour);
    MPI_Comm_size(machine, &network->neighbours);
    error = count_cores(machine, &network->cores);
    MPI_Comm_free(&machine);
    return error;
}

plu_status plu_transport_open(MPI_Comm comm, plu_network *network) {
    static const plu_network_ops ops = {start_send, start_receive, advance, broadcast, close_network};
    int initialized = 0, finalized = 0, joins_two_groups = 0;
    MPI_Comm own = MPI_COMM_NULL;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (!initialized || finalized || comm == MPI_COMM_NULL) return PLU_ERR_ARG;
    if (MPI_Comm_test_inter(comm, &joins_two_groups) != MPI_SUCCESS || joins_two_groups) return PLU_ERR_ARG;
    if (MPI_Comm_dup(comm, &own) != MPI_SUCCESS) return PLU_ERR_DEVICE;
    *network = (plu_network){.ops = &ops, .grain = GRAIN};
    memcpy(&network->communicator, &own, sizeof own);
    MPI_Comm_rank(own, &network->rank);
    MPI_Comm_size(own, &network->size);
    if (find_neighbours(own, network) == MPI_SUCCESS) return PLU_OK;
    MPI_Comm_free(&own);
    return PLU_ERR_DEVICE;
}
