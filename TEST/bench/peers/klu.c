/* klu.c: drives KLU on real systems, with its defaults. It reads the rows as columns, and so solves with A^T.
 * A batch is a loop over its members, which share the analysis and keep their own factors. */
#include "peer.h"

#include <stdlib.h>
#include <string.h>
#include <suitesparse/klu.h>

static klu_common common;
static klu_symbolic *symbolic;
static klu_numeric **numeric;
static double *x; /* a column for each member */
static int members;

void peer_open(peer_job *job) {
    peer_require_real(job);
    klu_defaults(&common);
    members = job->batch;
    numeric = (klu_numeric **)csr_zeros((size_t)members, sizeof(klu_numeric *));
    x = csr_zeros((size_t)members * (size_t)job->a.n, sizeof *x);
}

void peer_prepare(peer_job *job, peer_phase phase) {
    const size_t n = (size_t)job->a.n;
    for (size_t k = 0; k < (size_t)members; k++) memcpy(x + k * n, job->b, n * sizeof *x);
}

void peer_run(peer_job *job, peer_phase phase) {
    const csr_matrix *a = &job->a;
    for (int64_t k = 0; k < (phase == PEER_ANALYZE ? 1 : members); k++) {
        double *values = job->values + k * a->nnz;
        switch (phase) {
        case PEER_ANALYZE: symbolic = klu_analyze(a->n, a->start, a->col, &common); break;
        case PEER_FACTOR: numeric[k] = klu_factor(a->start, a->col, values, symbolic, &common); break;
        case PEER_REFACTOR: klu_refactor(a->start, a->col, values, symbolic, numeric[k], &common); break;
        default: klu_tsolve(symbolic, numeric[k], a->n, 1, x + k * a->n, &common);
        }
        PEER_OK(common.status);
    }
}

void peer_fetch(peer_job *job) {
    memcpy(job->x, x, (size_t)job->a.n * sizeof *x);
    job->factor_nnz = numeric[0]->lnz + numeric[0]->unz + numeric[0]->nzoff - job->a.n;
    klu_flops(symbolic, numeric[0], &common);
    job->flops = common.flops;
}

void peer_close(void) {
    for (int k = 0; k < members; k++) klu_free_numeric(&numeric[k], &common);
    klu_free_symbolic(&symbolic, &common);
    free((void *)numeric);
    free(x);
}
