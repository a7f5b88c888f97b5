/* symmetry.c: see symmetry.h. */
#include "matrix/symmetry.h"

_Static_assert(PLU_SCALING_STEPS % 2 == 0, "the last step has to write col_scale, and to ask for the faults");

/* The two arrays take turns. A device is asked only after every other step, since a needless one costs less. */
plu_status plu_scale_symmetrically(plu_space *space, const plu_kernels *kernels, const plu_scaled *a,
                                   const double *start, plu_value_faults *faults) {
    size_t bytes = (size_t)a->a.rows * sizeof *start;
    bool changed = true;
    PLU_CHECK(start ? plu_space_copy(space, a->col_scale, space->memory, start, space->memory, bytes)
                    : space->ops->zero(space, a->col_scale, bytes));
    const plu_scaled turned = {a->a, .row_scale = a->col_scale, .col_scale = a->row_scale};
    for (int step = 0; step < PLU_SCALING_STEPS; step++) {
        const bool asks = step % 2 || space->memory == PLU_HOST;
        PLU_CHECK(kernels->rescale_rows(space, step % 2 ? &turned : a, 0, faults, asks ? &changed : NULL));
        if (!changed || (asks && faults->not_finite >= 0)) return PLU_OK;
    }
    return plu_space_copy(space, a->row_scale, space->memory, a->col_scale, space->memory, bytes);
}
