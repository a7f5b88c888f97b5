/* host_symmetry.c: the host's kernels for symmetry.h. */
#include "matrix/host_symmetry.h"
#include "matrix/symmetry.h"

static double or_one(double scale) { return scale > 0 ? scale : 1; }

plu_status PLU_NAME(host_rescale_rows)(plu_space *space, const plu_scaled *s, int32_t own, plu_value_faults *faults,
                                       bool *changed) {
    const plu_csr a = s->a;
    const plu_scalar *values = a.values;
    int64_t not_finite = a.nnz, zero_row = a.rows;
    bool any = false;
#pragma omp parallel for reduction(min                                                                                 \
                                   : not_finite, zero_row) reduction(||                                                \
                                                                     : any)                                            \
    num_threads(plu_threads_for(space->context, a.nnz))
    for (int32_t i = 0; i < a.rows; i++) {
        double largest = 0, sum = 0, scale = or_one(s->col_scale[own + i]);
        for (int64_t k = a.start[i]; k < a.start[i + 1]; k++) {
            double size = plu_abs1(values[k]), scaled = size * or_one(s->col_scale[a.col[k]]);
            largest = PLU_MAX(largest, scaled);
            sum += size;
        }
        for (int64_t k = a.start[i]; !isfinite(sum) && k < a.start[i + 1]; k++)
            if (!isfinite(plu_abs1((plu_wide)values[k] / 2))) not_finite = PLU_MIN(not_finite, k);
        if (sum == 0) zero_row = PLU_MIN(zero_row, i);
        s->row_scale[i] = sum > 0 ? plu_symmetric_scale(scale, PLU_MAX(largest, DBL_MIN)) : scale;
        any = any || s->row_scale[i] != s->col_scale[own + i];
    }
    *faults = (plu_value_faults){not_finite < a.nnz ? not_finite : -1, zero_row < a.rows ? zero_row : -1, -1};
    *changed = any;
    return PLU_OK;
}

/* Compares the entries of one triangle with their images, and says whether the other triangle has any that it missed.
 */
static bool compare_triangle(plu_context *context, const plu_scaled *s, bool lower, plu_asymmetry *found) {
    const plu_csr a = s->a;
    const plu_scalar *values = a.values;
    const bool single = plu_is_single(PLU_TYPE);
    int64_t plain = found->plain, conjugated = found->conjugated, missed = 0;
#pragma omp parallel for reduction(min : plain, conjugated) reduction(+ : missed) num_threads(plu_threads_for(context, a.nnz))
    for (int32_t i = 0; i < a.rows; i++) {
        if (PLU_MAX(plain, conjugated) < a.nnz) continue;
        for (int64_t k = a.start[i]; k < a.start[i + 1]; k++) {
            int32_t j = a.col[k];
            if (lower ? j > i : j < i) {
                missed++;
                continue;
            }
            int64_t at = j == i ? k : plu_find_entry(&a, j, i);
            plu_wide value = values[k], image = at < 0 ? 0 : values[at];
            missed -= j != i && at >= 0;
            if (value == image && value == plu_conj(image)) continue;
            const double size = plu_abs1(value), own = s->row_scale[i], other = s->row_scale[j];
            if (plu_breaks_symmetry(single, plu_abs1(value - image), size, own, other)) plain = PLU_MIN(plain, k);
            if (plu_breaks_symmetry(single, plu_abs1(value - plu_conj(image)), size, own, other))
                conjugated = PLU_MIN(conjugated, k);
        }
    }
    *found = (plu_asymmetry){plain, conjugated};
    return missed != 0 && PLU_MAX(plain, conjugated) == a.nnz;
}

plu_status PLU_NAME(host_find_asymmetry)(plu_space *space, const plu_scaled *a, plu_asymmetry *found) {
    *found = (plu_asymmetry){a->a.nnz, a->a.nnz};
    if (compare_triangle(space->context, a, true, found)) compare_triangle(space->context, a, false, found);
    if (found->plain == a->a.nnz) found->plain = -1;
    if (found->conjugated == a->a.nnz) found->conjugated = -1;
    return PLU_OK;
}
