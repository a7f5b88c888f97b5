/* cudss.c: drives cuDSS 1.0 with its defaults and its host threads, as Cholesky or LDL^T where the file says so. */
#include "resident.h"

#include <cudss.h>

static cudssHandle_t handle; /* kept from one system to the next, so that its libraries stay warm */
static cudssConfig_t config;
static cudssData_t factors;
static cudssMatrix_t matrix, b[2], x[2]; /* the vectors as one column, and as a block */
static peer_resident data;
static double free_bytes_before;

static double free_bytes(void) {
    size_t unused = 0, total = 0;
    PEER_OK(cudaMemGetInfo(&unused, &total));
    return (double)unused;
}

static void start_library(const peer_job *job) {
    cudssReorderingAlg_t ordering =
        job->circuit_ordering ? CUDSS_REORDERING_ALG_BTF_COLAMD : CUDSS_REORDERING_ALG_DEFAULT;
    int steps = job->refinement_steps, batch = job->batch;
    PEER_OK(cudssCreate(&handle));
    PEER_OK(cudssSetThreadingLayer(handle, PEER_CUDSS_THREADS));
    PEER_OK(cudssConfigCreate(&config));
    PEER_OK(cudssConfigSet(config, CUDSS_CONFIG_REORDERING_ALG, &ordering, sizeof ordering));
    PEER_OK(cudssConfigSet(config, CUDSS_CONFIG_IR_N_STEPS, &steps, sizeof steps));
    if (batch > 1) PEER_OK(cudssConfigSet(config, CUDSS_CONFIG_UBATCH_SIZE, &batch, sizeof batch));
}

void peer_open(peer_job *job) {
    const cudssMatrixType_t kinds[] = {CUDSS_MTYPE_GENERAL, CUDSS_MTYPE_SYMMETRIC, CUDSS_MTYPE_SPD};
    const csr_matrix *a = &job->a;
    cudaDataType_t type = a->is_complex ? CUDA_C_64F : CUDA_R_64F;
    job->on_gpu = true;
    if (!handle) start_library(job);
    data = resident_make(job);
    for (int k = 0; k < 2; k++) {
        int columns = k == 0 || job->batch > 1 ? 1 : PEER_BLOCK;
        PEER_OK(cudssMatrixCreateDn(&b[k], a->n, columns, a->n, data.b, type, CUDSS_LAYOUT_COL_MAJOR));
        PEER_OK(cudssMatrixCreateDn(&x[k], a->n, columns, a->n, data.x, type, CUDSS_LAYOUT_COL_MAJOR));
    }
    PEER_OK(cudssMatrixCreateCsr(&matrix, a->n, a->n, a->nnz, data.start, NULL, data.col, data.values, CUDA_R_32I,
                                 CUDA_R_32I, type, kinds[a->kind], CUDSS_MVIEW_FULL, CUDSS_BASE_ZERO));
    PEER_OK(cudssDataCreate(handle, &factors));
    free_bytes_before = free_bytes();
}

void peer_prepare(peer_job *job, peer_phase phase) {
    if (phase == PEER_REFACTOR) resident_load_values(&data, job);
}

void peer_run(peer_job *job, peer_phase phase) {
    int step = CUDSS_PHASE_SOLVE, block = phase == PEER_SOLVE32;
    if (phase == PEER_ANALYZE) step = CUDSS_PHASE_ANALYSIS;
    if (phase == PEER_FACTOR || phase == PEER_REFACTOR) step = CUDSS_PHASE_FACTORIZATION;
    if (phase == PEER_REFACTOR && job->circuit_ordering) step = CUDSS_PHASE_REFACTORIZATION;
    PEER_OK(cudssExecute(handle, step, config, factors, matrix, x[block], b[block]));
    resident_wait(&data);
}

void peer_fetch(peer_job *job) {
    int64_t entries = 0;
    size_t written = 0;
    job->device_bytes = free_bytes_before - free_bytes();
    resident_fetch_x(&data, job);
    PEER_OK(cudssDataGet(handle, factors, CUDSS_DATA_LU_NNZ, &entries, sizeof entries, &written));
    job->factor_nnz = (double)entries;
}

void peer_close(void) {
    PEER_OK(cudssDataDestroy(handle, factors));
    PEER_OK(cudssMatrixDestroy(matrix));
    for (int k = 0; k < 2; k++) {
        PEER_OK(cudssMatrixDestroy(b[k]));
        PEER_OK(cudssMatrixDestroy(x[k]));
    }
    resident_free(&data);
}
