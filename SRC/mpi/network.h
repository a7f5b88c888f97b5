/* network.h: all that the engine knows of MPI: messages and broadcasts. transport.c fills the table.
 * Messages with the same ranks and tag arrive in order, and may have any size. */
#pragma once
#include "base/context.h"

typedef enum { PLU_TAG_GENERAL, PLU_TAG_DIAGONAL, PLU_TAG_ROWS, PLU_TAG_COLS, PLU_TAG_NEW_GROUP } plu_tag;

/* Room for one of MPI's handles, which is an int or a pointer. */
typedef struct {
    void *bits;
} plu_opaque;

/* A message under way. A zeroed one is complete. */
typedef struct {
    plu_opaque request;
    bool pending;
} plu_transfer;

/* The ranks first .. first + size - 1. Groups arise by halving all ranks again and again, so the groups of one rank
 * differ in size, and are fewer than an int has bits. */
typedef struct {
    int first, size;
} plu_group;

enum { PLU_MOST_GROUPS = 32 };

typedef struct plu_network plu_network;

typedef struct {
    void (*send)(plu_network *network, int peer, plu_tag tag, const void *data, size_t bytes, plu_transfer *transfer);
    void (*receive)(plu_network *network, int peer, plu_tag tag, void *data, size_t bytes, plu_transfer *transfer);
    /* Moves a pending transfer on, or to its end. */
    void (*advance)(plu_network *network, plu_transfer *transfer, bool to_end);
    /* Collective in the group: from its first rank to the others. */
    void (*broadcast)(plu_network *network, plu_group group, void *data, size_t bytes);
    void (*close)(plu_network *network);
} plu_network_ops;

struct plu_network {
    const plu_network_ops *ops;
    plu_opaque communicator;
    struct {
        int size;
        plu_opaque communicator;
    } groups[PLU_MOST_GROUPS]; /* the smaller groups in which this rank has broadcast */
    int group_count;
    int rank, size;
    int neighbour;  /* this rank's number among those on its machine */
    int neighbours; /* how many of the network's ranks are there, itself included */
    int cores;      /* its share of the machine's, at least 1 */
    int64_t grain;  /* the least share of a graph, in edges plus 10 for each vertex, that is worth a rank's analysis */
    /* Empty until MPI returns an error, which it does only if the caller's communicator asks for that. From then on
     * transfers complete at once and carry nothing. */
    char failure[128];
};

/* Makes a solver that takes the network over, and closes it on failure. A NULL heap means the system's. */
plu_status plu_create_on_network(const plu_network *network, const plu_heap *heap, plu_solver **solver);
