/* panellu_mpi.h: a solver whose matrix, factors and vectors are spread over the ranks of a communicator.
 *
 * The handle is used with the functions of panellu.h. Each rank owns a contiguous block of rows, possibly empty, and
 * the blocks ascend with the rank:
 *
 *     A    `rows` is the rank's count, and `cols` the order n, which the counts add up to. All indices are global.
 *          CSR has the starts of the rank's rows. Triplets and CSC may name any rank's rows, and are summed.
 *     B, X, coordinates and null spaces    the rank's rows.
 *     An ordering    all n unknowns; rank 0's is used.
 *
 * Every rank must make the same calls in the same order, with the same options, and gets the same status and message.
 * Only plu_message, plu_get, plu_get_text and plu_set_progress may be called by some ranks alone. Results are the
 * whole system's, except for times, threads and device memory. */
#ifndef PANELLU_MPI_H
#define PANELLU_MPI_H

#include "panellu.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As plu_create, on a duplicate of `comm`. MPI is called only by the thread that calls the library. PLU_ERR_ARG without
 * a handle means that MPI is not running, or that `comm` is null or joins two groups. */
PLU_API plu_status plu_create_mpi(MPI_Comm comm, plu_solver **solver);
/* The same for a communicator's Fortran handle. */
PLU_API plu_status plu_create_mpi_fortran(MPI_Fint comm, plu_solver **solver);

#ifdef __cplusplus
}
#endif
#endif
