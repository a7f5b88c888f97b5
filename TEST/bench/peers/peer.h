/* peer.h: what a solver's driver gives to peer.c, which times every solver in the same way.
 * A driver holds one system at a time, and ends the program if its solver fails. */
#pragma once
#include "csr_file.h"

typedef enum {
    PEER_ANALYZE,
    PEER_FACTOR,
    PEER_FIRST_SOLVE, /* with the solver's default checks and refinement */
    PEER_REFACTOR,
    PEER_CHECKED_SOLVE, /* the same on the new factors; its x is judged */
    PEER_SOLVE,         /* unchecked */
    PEER_SOLVE32,       /* on the GPU only */
    PEER_PHASES
} peer_phase;

enum { PEER_BLOCK = 32 };

typedef struct {
    csr_matrix a, upper; /* A, and its upper triangle with the whole diagonal if it is symmetric; else A again */
    double *values;      /* of all members of a batch, of which A is the first */
    double *b, *x;
    bool on_gpu, circuit_ordering;
    int refinement_steps, batch;
    /* What a driver may report; NaN if it does not. */
    double own_seconds; /* of the phase just run, if the solver cannot run that phase alone */
    double factor_nnz, factor_bytes, flops, device_bytes;
} peer_job;

/* Only peer_run is timed. It returns once the work is done, and the checked solve's x is in job->x after peer_fetch. */
void peer_open(peer_job *job);
void peer_prepare(peer_job *job, peer_phase phase); /* before each run; A has new values before each refactorization */
void peer_run(peer_job *job, peer_phase phase);
void peer_fetch(peer_job *job);
void peer_close(void);

/* These end the program with a message. */
void peer_require_real(const peer_job *job);
void peer_require_zero(int status, const char *call);
#define PEER_OK(call) peer_require_zero((int)(call), #call)
