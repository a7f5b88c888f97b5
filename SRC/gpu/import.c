/* import.c: imports a pattern without leaving the device, where it is in the library's order already. */
#include "gpu/device.h"
#include "gpu/gpu.h"
#include "gpu/import_kernel.h"

plu_status plu_gpu_import_pattern(plu_space *space, const plu_sparse *view, plu_csr *a) {
    plu_status status = PLU_OK;
    uint64_t *counts = plu_device_of(space)->scratch, faults[2] = {0, 0};
    *a = (plu_csr){.rows = (int32_t)view->rows, .cols = (int32_t)view->cols, .nnz = view->nnz, .type = view->type};
    if (view->format != PLU_CSR || view->symmetry != PLU_GENERAL || view->nnz == 0) return PLU_OK;
    PLU_TRY(plu_space_new(space, &a->start, view->rows + 1, sizeof *a->start));
    PLU_TRY(plu_space_new(space, &a->col, view->nnz, sizeof *a->col));
    const plu_pattern_job job = {view->rows, view->nnz, view->row, view->col, view->index_type == PLU_INT64,
                                 view->base, a->start,  a->col};
    PLU_TRY(space->ops->zero(space, counts, sizeof faults));
    PLU_TRY(PLU_CUDA(space, plu_launch_import_pattern(&job, counts, plu_stream_of(space))));
    PLU_TRY(plu_space_copy(space, faults, PLU_HOST, counts, PLU_DEVICE, sizeof faults));
done:
    if (status != PLU_OK || faults[0] || faults[1]) plu_csr_free(space, a);
    return status;
}
