/* umfpack.c: drives UMFPACK on real systems, with METIS. It reads the rows as columns, and so solves with A^T. */
#include "peer.h"

#include <stdlib.h>
#include <suitesparse/umfpack.h>

static void *symbolic, *numeric;
static double control[UMFPACK_CONTROL];
static SuiteSparse_long *start, *col;

static SuiteSparse_long *widened(const int *indices, int count) {
    SuiteSparse_long *wide = csr_zeros((size_t)count, sizeof *wide);
    for (int k = 0; k < count; k++) wide[k] = indices[k];
    return wide;
}

void peer_open(peer_job *job) {
    peer_require_real(job);
    umfpack_dl_defaults(control);
    control[UMFPACK_ORDERING] = UMFPACK_ORDERING_METIS;
    control[UMFPACK_IRSTEP] = job->refinement_steps;
    start = widened(job->a.start, job->a.n + 1);
    col = widened(job->a.col, job->a.nnz);
}

void peer_prepare(peer_job *job, peer_phase phase) {
    if (phase == PEER_REFACTOR) umfpack_dl_free_numeric(&numeric);
}

void peer_run(peer_job *job, peer_phase phase) {
    const csr_matrix *a = &job->a;
    if (phase == PEER_ANALYZE)
        PEER_OK(umfpack_dl_symbolic(a->n, a->n, start, col, a->values, &symbolic, control, NULL));
    else if (phase == PEER_FACTOR || phase == PEER_REFACTOR)
        PEER_OK(umfpack_dl_numeric(start, col, a->values, symbolic, &numeric, control, NULL));
    else
        PEER_OK(umfpack_dl_solve(UMFPACK_At, start, col, a->values, job->x, job->b, numeric, control, NULL));
}

void peer_fetch(peer_job *job) {}

void peer_close(void) {
    umfpack_dl_free_numeric(&numeric);
    umfpack_dl_free_symbolic(&symbolic);
    free(start);
    free(col);
}
