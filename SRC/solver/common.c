/* common.c: opens, chooses and copies between the spaces of a handle. */
#include "solver/common.h"
#include "gpu/gpu.h"
#include "matrix/view.h"

/* Below this a factorization takes the CPU a few milliseconds, which transfers and launches would eat up. */
static const double LEAST_GPU_FLOPS = 1e9;

plu_status plu_reach(plu_common *common, plu_memory memory, plu_space **space) {
    if (memory == PLU_DEVICE && !common->gpu.ops) {
        plu_gpu_claim(common->neighbour);
        plu_status status = plu_gpu_open(&common->context, &common->gpu);
        if (status != PLU_OK) {
            common->gpu = (plu_space){0};
            return status;
        }
        common->gpu.stream = common->stream;
    }
    *space = memory == PLU_DEVICE ? &common->gpu : &common->host;
    return PLU_OK;
}

plu_status plu_choose_space(plu_common *common, plu_memory memory, double flops, plu_space **space) {
    bool gpu = common->choices.device == PLU_DEVICE_GPU;
    if (common->choices.device == PLU_DEVICE_AUTO)
        gpu = memory == PLU_DEVICE || (flops >= LEAST_GPU_FLOPS && plu_gpu_available());
    PLU_CHECK(plu_reach(common, gpu ? PLU_DEVICE : PLU_HOST, space));
    if (gpu) (*space)->limit = (int64_t)PLU_MAX(common->choices.device_memory_limit, 0);
    return PLU_OK;
}

plu_status plu_copy_dense(plu_common *common, const plu_dense *from, const plu_dense *to) {
    if (from->rows == 0 || from->cols == 0) return PLU_OK;
    plu_space *mover = NULL;
    size_t size = plu_type_size(from->type);
    PLU_CHECK(plu_reach(common, from->memory == PLU_DEVICE ? PLU_DEVICE : to->memory, &mover));
    return mover->ops->copy(mover, to->values, (size_t)plu_block_of(to).ld * size, to->memory, from->values,
                            (size_t)plu_block_of(from).ld * size, from->memory, (size_t)from->rows * size,
                            (size_t)from->cols);
}

const plu_kernels *plu_kernels_in(const plu_space *space, plu_type type) {
    return space->memory == PLU_HOST ? plu_host_kernels(type) : plu_gpu_kernels(type);
}
