/* klu.c: drives KLU on real systems, with its defaults. It reads the rows as columns, and so solves with A^T. */
#include "peer.h"

#include <string.h>
#include <suitesparse/klu.h>

static klu_common common;
static klu_symbolic *symbolic;
static klu_numeric *numeric;

void peer_open(peer_job *job) {
    peer_require_real(job);
    klu_defaults(&common);
}

void peer_prepare(peer_job *job, peer_phase phase) { memcpy(job->x, job->b, (size_t)job->a.n * sizeof *job->x); }

void peer_run(peer_job *job, peer_phase phase) {
    const csr_matrix *a = &job->a;
    switch (phase) {
    case PEER_ANALYZE: symbolic = klu_analyze(a->n, a->start, a->col, &common); break;
    case PEER_FACTOR: numeric = klu_factor(a->start, a->col, a->values, symbolic, &common); break;
    case PEER_REFACTOR: klu_refactor(a->start, a->col, a->values, symbolic, numeric, &common); break;
    default: klu_tsolve(symbolic, numeric, a->n, 1, job->x, &common);
    }
    PEER_OK(common.status);
}

void peer_fetch(peer_job *job) {
    job->factor_nnz = numeric->lnz + numeric->unz + numeric->nzoff - job->a.n;
    klu_flops(symbolic, numeric, &common);
    job->flops = common.flops;
}

void peer_close(void) {
    klu_free_numeric(&numeric, &common);
    klu_free_symbolic(&symbolic, &common);
}
