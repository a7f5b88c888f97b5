/* results.c: hands the caller what a Vanka set-up has made. */
#include "base/type.h"
#include "vanka/vanka.h"

plu_status plu_vanka_mask(plu_vanka *vanka, int64_t count, uint8_t *masked) {
    PLU_CHECK(plu_vanka_check_ready(vanka));
    const plu_inverses *inverses = &vanka->inverses;
    if (count != inverses->layout.macro_count || (count > 0 && !masked))
        return plu_fail(&vanka->handle.context, PLU_ERR_ARG,
                        "the mask has room for %" PRId64 " macros, but there are %d", masked ? count : 0,
                        inverses->layout.macro_count);
    return plu_copy_bytes(&vanka->handle, masked, PLU_HOST, inverses->masked, inverses->space->memory, (size_t)count);
}

plu_status plu_vanka_matrix(plu_vanka *vanka, plu_memory memory, int64_t *start, int32_t *col, void *values) {
    PLU_CHECK(plu_vanka_check_ready(vanka));
    plu_handle *handle = &vanka->handle;
    const plu_csr *w = &vanka->inverses.layout.w;
    plu_memory own = vanka->inverses.space->memory;
    if ((unsigned)memory > PLU_DEVICE)
        return plu_fail(&handle->context, PLU_ERR_ARG, "memory = %d is outside 0 to 1", (int)memory);
    if (start) PLU_CHECK(plu_copy_bytes(handle, start, memory, w->start, own, ((size_t)w->rows + 1) * sizeof *start));
    if (col) PLU_CHECK(plu_copy_bytes(handle, col, memory, w->col, own, (size_t)w->nnz * sizeof *col));
    return values ? plu_copy_bytes(handle, values, memory, w->values, own, (size_t)w->nnz * plu_type_size(w->type))
                  : PLU_OK;
}

plu_status plu_vanka_get(plu_vanka *vanka, const char *key, double *value) {
    PLU_CHECK(plu_vanka_check_ready(vanka));
    const plu_vanka_layout *layout = &vanka->inverses.layout;
    const plu_figure figures[] = {{"unknowns", layout->w.rows},
                                  {"entries", (double)layout->w.nnz},
                                  {"macros", layout->macro_count},
                                  {"largest_macro", layout->largest_size},
                                  {"masked", (double)vanka->tally.masked},
                                  {"damping", vanka->damping},
                                  {"analyses", (double)vanka->analyses},
                                  {"device_bytes", (double)vanka->handle.gpu.bytes},
                                  {NULL, 0}};
    return plu_find_figure(&vanka->handle, figures, key, value);
}
