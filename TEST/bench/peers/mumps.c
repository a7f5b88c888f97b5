/* mumps.c: drives MUMPS on real systems, alone or on all ranks, as Cholesky or LDL^T where the file says so.
 * Debian's MUMPS lacks METIS, so the analysis calls it here. */
#include "peer.h"

#include <dmumps_c.h>
#include <metis.h>
#include <stdlib.h>
#include <string.h>

#define ICNTL(k) icntl[(k)-1] /* numbered as in the manual */
enum { START = -1, END = -2, ANALYZE = 1, FACTOR = 2, SOLVE = 3, COMM_WORLD = -987654 };

static DMUMPS_STRUC_C id;

/* Warnings, which are positive, pass. */
static int call(int step) {
    id.job = step;
    dmumps_c(&id);
    return id.infog[0] < 0 ? id.infog[0] : 0;
}

/* Each unknown's place, from 1, in METIS's order of the graph of A + A^T. */
static int *metis_places(const csr_matrix *a) {
    int n = a->n, *start = csr_zeros((size_t)n + 2, sizeof(int)), *seen = csr_zeros((size_t)n, sizeof(int));
    int *neighbours = csr_zeros(2 * (size_t)a->nnz, sizeof(int)), *place = csr_zeros((size_t)n, sizeof(int));
    /* Counts lie two places on, so that filling the lists leaves start[i] at the beginning of list i. */
    for (int k = 0; k < a->nnz; k++) {
        start[id.irn[k] + 1]++;
        start[id.jcn[k] + 1]++;
    }
    for (int i = 0; i < n; i++) start[i + 2] += start[i + 1];
    for (int k = 0; k < a->nnz; k++) {
        neighbours[start[id.irn[k]]++] = id.jcn[k] - 1;
        neighbours[start[id.jcn[k]]++] = id.irn[k] - 1;
    }
    for (int i = 0, k = 0, kept = 0; i < n; i++) { /* drops the diagonal and the duplicates */
        for (; k < start[i + 1]; k++) {
            int j = neighbours[k];
            if (j == i || seen[j] == i + 1) continue;
            seen[j] = i + 1;
            neighbours[kept++] = j;
        }
        start[i + 1] = kept;
    }
    PEER_OK(METIS_NodeND(&n, start, neighbours, NULL, NULL, seen, place) != METIS_OK);
    for (int i = 0; i < n; i++) place[i]++;
    free(start);
    free(seen);
    free(neighbours);
    return place;
}

void peer_open(peer_job *job) {
    const int symmetries[] = {[CSR_GENERAL] = 0, [CSR_SYMMETRIC] = 2, [CSR_DEFINITE] = 1};
    const csr_matrix *a = &job->upper;
    peer_require_real(job);
    id = (DMUMPS_STRUC_C){.sym = symmetries[a->kind], .par = 1, .comm_fortran = COMM_WORLD};
    PEER_OK(call(START));
    id.n = a->n;
    id.nnz = a->nnz;
    id.irn = csr_zeros((size_t)a->nnz, sizeof *id.irn);
    id.jcn = csr_zeros((size_t)a->nnz, sizeof *id.jcn);
    id.a = a->values;
    for (int i = 0; i < a->n; i++)
        for (int k = a->start[i]; k < a->start[i + 1]; k++) {
            id.irn[k] = i + 1;
            id.jcn[k] = a->col[k] + 1;
        }
    id.ICNTL(3) = -1; /* no statistics */
    id.ICNTL(4) = 0;
    id.ICNTL(7) = 1; /* the order is given */
    id.ICNTL(10) = job->refinement_steps;
    id.ICNTL(14) = 400; /* percent more workspace, for delayed pivots */
    id.cntl[1] = 1e-15; /* the goal of refinement */
}

void peer_prepare(peer_job *job, peer_phase phase) {
    id.rhs = memcpy(job->x, job->b, (size_t)job->a.n * sizeof *job->x);
}

void peer_run(peer_job *job, peer_phase phase) {
    if (phase == PEER_ANALYZE) id.perm_in = metis_places(&job->upper);
    PEER_OK(call(phase == PEER_ANALYZE ? ANALYZE : phase == PEER_FACTOR || phase == PEER_REFACTOR ? FACTOR : SOLVE));
}

void peer_fetch(peer_job *job) {}

void peer_close(void) {
    free(id.irn);
    free(id.jcn);
    free(id.perm_in);
    PEER_OK(call(END));
}
