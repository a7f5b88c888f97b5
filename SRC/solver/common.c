/* common.c: see common.h. */
#include "solver/common.h"
#include "matrix/view.h"

#include <stdio.h>

/* Below this a factorization takes the CPU a few milliseconds, which transfers and launches would eat up. */
static const double LEAST_GPU_FLOPS = 1e9;

void plu_drop_batch(plu_common *common) {
    if (common->batch) common->batch->close(common->batch);
    common->batch = NULL;
}

void plu_stamp_matrix(plu_common *common) {
    static uint64_t stamps;
    plu_drop_batch(common);
    common->stamp = __atomic_add_fetch(&stamps, 1, __ATOMIC_RELAXED);
}

void plu_explain_device(plu_common *common, const char *reason) {
    (void)snprintf(common->device_reason, sizeof common->device_reason, "%s", reason);
}

plu_status plu_choose_space(plu_common *common, plu_memory memory, double flops, plu_space **space) {
    return plu_choose_space_if(common, memory, flops >= LEAST_GPU_FLOPS, space);
}

plu_status plu_choose_space_if(plu_common *common, plu_memory memory, bool large, plu_space **space) {
    char excuse[PLU_MESSAGE_MAX] = "";
    PLU_CHECK(plu_choose_device(&common->handle, common->choices.device, memory, large, space, excuse));
    if ((*space)->memory == PLU_DEVICE) (*space)->limit = (int64_t)PLU_MAX(common->choices.device_memory_limit, 0);
    plu_explain_device(common, common->choices.device != PLU_DEVICE_AUTO ? "the device option asks for it"
                               : memory == PLU_DEVICE                    ? "A is in the GPU's memory"
                               : !large                                  ? "A is too small to gain from a GPU"
                               : *excuse                                 ? excuse
                                                                         : "A is large enough to gain from the GPU");
    return PLU_OK;
}

plu_status plu_copy_dense(plu_common *common, const plu_dense *from, const plu_dense *to) {
    if (from->rows == 0 || from->cols == 0) return PLU_OK;
    plu_space *mover = NULL;
    size_t size = plu_type_size(from->type);
    PLU_CHECK(plu_reach(&common->handle, from->memory == PLU_DEVICE ? PLU_DEVICE : to->memory, &mover));
    return mover->ops->copy(mover, to->values, (size_t)plu_block_of(to).ld * size, to->memory, from->values,
                            (size_t)plu_block_of(from).ld * size, from->memory, (size_t)from->rows * size,
                            (size_t)from->cols);
}
