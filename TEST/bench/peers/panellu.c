/* panellu.c: drives PanelLU through its public header, with the options of PANELLU_OPTIONS.
 * A is given whole, with nothing said of its symmetry. */
#include "resident.h"

#include <panellu_batch.h>
#include <stdio.h>

static plu_solver *solver;
static peer_resident data;

/* An inaccurate x is left to the judge. */
static void require_answer(plu_status status) {
    if (status <= PLU_INACCURATE) return;
    fprintf(stderr, "PanelLU: %s\n", plu_message(solver));
    exit(1);
}

void peer_open(peer_job *job) {
    data = resident_make(job);
    require_answer(plu_create(&solver));
    require_answer(plu_set(solver, "device", job->on_gpu ? "gpu" : "cpu"));
}

void peer_prepare(peer_job *job, peer_phase phase) {
    if (phase == PEER_REFACTOR) resident_load_values(&data, job);
    if (phase == PEER_SOLVE) require_answer(plu_set(solver, "check", "off"));
}

/* A batch has no analysis apart from its first factorization, which therefore gives both times. */
static plu_status run_batch(peer_job *job, peer_phase phase, const plu_sparse *a, const plu_dense *b,
                            const plu_dense *x) {
    const plu_batch batch = {.count = job->batch};
    if (phase == PEER_ANALYZE) {
        require_answer(plu_factor_batch(solver, &batch, a, a->nnz));
        return plu_get(solver, "analyze_seconds", &job->own_seconds);
    }
    if (phase == PEER_FACTOR) return plu_get(solver, "factor_seconds", &job->own_seconds);
    if (phase == PEER_REFACTOR) return plu_factor_batch(solver, &batch, a, a->nnz);
    return plu_solve_batch(solver, &batch, PLU_NO_TRANSPOSE, b, b->rows, x, x->rows);
}

void peer_run(peer_job *job, peer_phase phase) {
    int n = job->a.n, columns = phase == PEER_SOLVE32 ? PEER_BLOCK : 1;
    plu_type type = job->a.is_complex ? PLU_COMPLEX_DOUBLE : PLU_DOUBLE;
    plu_memory memory = job->on_gpu ? PLU_DEVICE : PLU_HOST;
    plu_sparse a = {n, n, job->a.nnz, data.start, data.col, data.values, .type = type, .memory = memory};
    plu_dense b = {n, columns, data.b, .type = type, .memory = memory};
    plu_dense x = {n, columns, data.x, .type = type, .memory = memory};
    if (job->batch > 1)
        require_answer(run_batch(job, phase, &a, &b, &x));
    else if (phase == PEER_ANALYZE)
        require_answer(plu_analyze(solver, &a));
    else if (phase == PEER_FACTOR || phase == PEER_REFACTOR)
        require_answer(plu_factor(solver, &a));
    else
        require_answer(plu_solve(solver, PLU_NO_TRANSPOSE, &b, &x));
    resident_wait(&data);
}

void peer_fetch(peer_job *job) {
    resident_fetch_x(&data, job);
    require_answer(plu_get(solver, "factor_nnz", &job->factor_nnz));
    require_answer(plu_get(solver, "factor_bytes", &job->factor_bytes));
    require_answer(plu_get(solver, "flops", &job->flops));
    require_answer(plu_get(solver, "device_bytes", &job->device_bytes));
}

void peer_close(void) {
    plu_destroy(solver);
    resident_free(&data);
}
