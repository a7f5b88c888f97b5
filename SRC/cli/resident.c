/* resident.c: see resident.h. */
#include "resident.h"
#include "problem.h"

#include <stdlib.h>
#include <string.h>

#ifdef PLU_HAVE_CUDA
#include <cuda_runtime_api.h>

static plu_status from_cuda(cli_job *job, cudaError_t error) {
    if (error == cudaSuccess) return PLU_OK;
    return cli_fail(job, error == cudaErrorMemoryAllocation ? PLU_ERR_NOMEM : PLU_ERR_DEVICE, "CUDA: %s",
                    cudaGetErrorString(error));
}
#endif

static plu_status replicate(cli_job *job, plu_memory memory, const void *from, size_t bytes, int64_t copies,
                            void **to) {
    if (memory == PLU_HOST) {
        if (!(*to = cli_allocate(job, copies, bytes + 1))) return PLU_ERR_NOMEM;
        for (size_t k = 0; k < (size_t)copies; k++) memcpy((char *)*to + k * bytes, from, bytes);
        return PLU_OK;
    }
#ifdef PLU_HAVE_CUDA
    CLI_CHECK(from_cuda(job, cudaMalloc(to, (size_t)copies * bytes + 1)));
    for (size_t k = 0; k < (size_t)copies; k++)
        CLI_CHECK(from_cuda(job, cudaMemcpy((char *)*to + k * bytes, from, bytes, cudaMemcpyHostToDevice)));
    return PLU_OK;
#else
    return cli_fail(job, PLU_ERR_DEVICE, "this build has no GPU support");
#endif
}

plu_status cli_resident_make(cli_job *job, plu_memory memory, const plu_sparse *a, int64_t members,
                             const plu_dense *column, int64_t copies, cli_resident *resident) {
    size_t rows = (size_t)a->rows, nnz = (size_t)a->nnz, scalar = cli_scalar_size(a->type);
    void **owned = resident->owned;
    *resident = (cli_resident){.a = *a};
    resident->a.memory = memory;
    CLI_CHECK(replicate(job, memory, a->row, (rows + 1) * sizeof(int32_t), 1, &owned[0]));
    CLI_CHECK(replicate(job, memory, a->col, nnz * sizeof(int32_t), 1, &owned[1]));
    CLI_CHECK(replicate(job, memory, a->values, (size_t)members * nnz * scalar, 1, &owned[2]));
    CLI_CHECK(replicate(job, memory, column->values, rows * scalar, copies, &owned[3]));
    CLI_CHECK(replicate(job, memory, column->values, rows * scalar, copies, &owned[4]));
    resident->a.row = owned[0];
    resident->a.col = owned[1];
    resident->a.values = owned[2];
    resident->b = (plu_dense){a->rows, copies, owned[3], a->rows, a->type, memory};
    resident->x = (plu_dense){a->rows, copies, owned[4], a->rows, a->type, memory};
    return PLU_OK;
}

void cli_resident_free(cli_resident *resident) {
    for (int k = 0; k < CLI_RESIDENT_ARRAYS; k++) {
        if (resident->a.memory == PLU_HOST) free(resident->owned[k]);
#ifdef PLU_HAVE_CUDA
        if (resident->a.memory == PLU_DEVICE) (void)cudaFree(resident->owned[k]);
#endif
    }
}

plu_status cli_resident_wait(cli_job *job, const cli_resident *resident) {
    if (resident->a.memory == PLU_HOST) return PLU_OK;
#ifdef PLU_HAVE_CUDA
    return from_cuda(job, cudaDeviceSynchronize());
#else
    return cli_fail(job, PLU_ERR_DEVICE, "this build has no GPU support");
#endif
}
