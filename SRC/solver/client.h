/* client.h: what maps, operators and Vanka need of a solver beyond its public interface. */
#pragma once
#include "handle/handle.h"

/* A solver on its owner's heap. A failure leaves none, and gives the owner the message. */
plu_status plu_create_for(plu_handle *owner, plu_solver **solver);
/* Tells apart all matrices that the process has given to its solvers; 0 before the first. */
uint64_t plu_matrix_stamp(const plu_solver *solver);
/* Solves in place, and leaves the results to describe the caller's own last solve. */
plu_status plu_solve_unreported(plu_solver *solver, const plu_dense *x);
