/* pardiso.c: drives MKL PARDISO on real systems, with its threaded dissection. It takes Cholesky or LDL^T where the
 * file says so, the latter with the scaling and matching that its manual advises. */
#include "peer.h"

#include <mkl_pardiso.h>

/* Places in iparm, from 0. */
enum { ORDERING = 1, REFINEMENT_STEPS = 7, SCALING = 10, MATCHING = 12, ZERO_BASED = 34 };

static void *state[64];
static int iparm[64], type;
static const peer_job *current;

static int call(int step) {
    const csr_matrix *a = &current->upper;
    int one = 1, quiet = 0, error = 0;
    pardiso(state, &one, &one, &type, &step, &a->n, a->values, a->start, a->col, NULL, &one, iparm, &quiet, current->b,
            current->x, &error);
    return error;
}

void peer_open(peer_job *job) {
    const int types[] = {[CSR_GENERAL] = 11, [CSR_SYMMETRIC] = -2, [CSR_DEFINITE] = 2};
    peer_require_real(job);
    current = job;
    type = types[job->a.kind];
    pardisoinit(state, &type, iparm);
    if (job->a.kind == CSR_SYMMETRIC) iparm[SCALING] = iparm[MATCHING] = 1;
    iparm[ORDERING] = 3;
    iparm[REFINEMENT_STEPS] = job->refinement_steps;
    iparm[ZERO_BASED] = 1;
}

void peer_prepare(peer_job *job, peer_phase phase) {}

void peer_run(peer_job *job, peer_phase phase) {
    PEER_OK(call(phase == PEER_ANALYZE ? 11 : phase == PEER_FACTOR || phase == PEER_REFACTOR ? 22 : 33));
}

void peer_fetch(peer_job *job) {}

void peer_close(void) { PEER_OK(call(-1)); }
