/* create.c: the functions of panellu_mpi.h. */
#include "mpi/transport.h"
#include "panellu_mpi.h"

#include <string.h>

plu_status plu_create_mpi(MPI_Comm comm, plu_solver **solver) {
    plu_network network;
    if (solver) *solver = NULL;
    if (strcmp(plu_version(), PLU_VERSION) != 0) return PLU_ERR_ARG; /* the core's private functions may differ */
    PLU_CHECK(plu_transport_open(comm, &network));
    return plu_create_on_network(&network, NULL, solver);
}

plu_status plu_create_mpi_fortran(MPI_Fint comm, plu_solver **solver) {
    int initialized = 0, finalized = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    return plu_create_mpi(initialized && !finalized ? MPI_Comm_f2c(comm) : MPI_COMM_NULL, solver);
}
