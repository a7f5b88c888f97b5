/* transport.h: network.h on MPI. With transport.c and create.c, this is all that calls MPI. */
#pragma once
#include "mpi/network.h"

#include <mpi.h>

/* Collective. On success the network has a duplicate of `comm`. */
plu_status plu_transport_open(MPI_Comm comm, plu_network *network);
