/* symmetry.c: see symmetry.h. */
#include "matrix/symmetry.h"

plu_status plu_scale_symmetrically(plu_space *space, const plu_kernels *kernels, const plu_scaled *a,
                                   const double *start, plu_value_faults *faults) {
    size_t bytes = (size_t)a->a.rows * sizeof *start;
    bool changed = true;
    PLU_CHECK(start ? plu_space_copy(space, a->col_scale, space->memory, start, space->memory, bytes)
                    : space->ops->zero(space, a->col_scale, bytes));
    for (int step = 0; step < PLU_SCALING_STEPS && changed; step++) {
        PLU_CHECK(kernels->rescale_rows(space, a, 0, faults, &changed));
        if (changed) PLU_CHECK(plu_space_copy(space, a->col_scale, space->memory, a->row_scale, space->memory, bytes));
        changed &= faults->not_finite < 0;
    }
    return PLU_OK;
}
