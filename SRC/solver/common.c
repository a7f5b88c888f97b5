/* common.c: opens, chooses and copies between the spaces of a handle. */
#include "solver/common.h"
#include "gpu/gpu.h"
#include "matrix/view.h"

#include <stdio.h>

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

void plu_explain_device(plu_common *common, const char *reason) {
    (void)snprintf(common->device_reason, sizeof common->device_reason, "%s", reason);
}

static plu_status take_space(plu_common *common, plu_memory memory, const char *reason, plu_space **space) {
    PLU_CHECK(plu_reach(common, memory, space));
    if (memory == PLU_DEVICE) (*space)->limit = (int64_t)PLU_MAX(common->choices.device_memory_limit, 0);
    plu_explain_device(common, reason);
    return PLU_OK;
}

plu_status plu_choose_space(plu_common *common, plu_memory memory, double flops, plu_space **space) {
    if (common->choices.device != PLU_DEVICE_AUTO)
        return take_space(common, common->choices.device == PLU_DEVICE_GPU ? PLU_DEVICE : PLU_HOST,
                          "the device option asks for it", space);
    if (memory == PLU_DEVICE) return take_space(common, PLU_DEVICE, "A is in the GPU's memory", space);
    if (flops < LEAST_GPU_FLOPS) return take_space(common, PLU_HOST, "A is too small to gain from a GPU", space);
    const plu_context before = common->context;
    if (take_space(common, PLU_DEVICE, "A is large enough to gain from the GPU", space) == PLU_OK) return PLU_OK;
    plu_status status = take_space(common, PLU_HOST, common->context.message, space);
    plu_set_message(&common->context, "%s", before.message);
    return status;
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
