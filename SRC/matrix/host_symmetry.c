/* host_symmetry.c: the host's kernels for symmetry.h. */
#include "base/loop.h"
#include "matrix/host_members.h"
#include "matrix/symmetry.h"

static double or_one(double scale) { return scale > 0 ? scale : 1; }

typedef struct {
    const plu_scaled *s;
    int32_t own;
    int64_t not_finite, zero_row;
    bool changed;
} rescaling;

static void rescale_range(void *job, int64_t begin, int64_t end) {
    rescaling *r = job;
    const plu_scaled *s = r->s;
    const plu_csr a = s->a;
    const plu_scalar *values = a.values;
    const int32_t own = r->own;
    bool any = false;
    for (int64_t i = begin; i < end; i++) {
        double largest = 0, sum = 0, scale = or_one(s->col_scale[own + i]);
        for (int64_t k = a.start[i]; k < a.start[i + 1]; k++) {
            double size = plu_abs1(values[k]), scaled = size * or_one(s->col_scale[a.col[k]]);
            largest = PLU_MAX(largest, scaled);
            sum += size;
        }
        for (int64_t k = a.start[i]; !isfinite(sum) && k < a.start[i + 1]; k++)
            if (!isfinite(plu_abs1((plu_wide)values[k] / 2))) plu_lower_to(&r->not_finite, k);
        if (sum == 0) plu_lower_to(&r->zero_row, i);
        s->row_scale[i] = sum > 0 ? plu_symmetric_scale(scale, PLU_MAX(largest, DBL_MIN)) : scale;
        any |= s->row_scale[i] != s->col_scale[own + i];
    }
    if (any) __atomic_store_n(&r->changed, true, __ATOMIC_RELAXED);
}

plu_status PLU_NAME(host_rescale_rows)(plu_space *space, const plu_scaled *s, int32_t own, plu_value_faults *faults,
                                       bool *changed) {
    const plu_csr *a = &s->a;
    rescaling r = {s, own, a->nnz, a->rows, false};
    plu_loop(plu_threads_for(space->context, a->nnz), a->rows, rescale_range, &r);
    *faults = (plu_value_faults){r.not_finite < a->nnz ? r.not_finite : -1, r.zero_row < a->rows ? r.zero_row : -1, -1};
    *changed = r.changed;
    return PLU_OK;
}

typedef struct {
    const plu_scaled *s;
    bool lower;
    plu_asymmetry found;
    int64_t missed; /* entries of the upper triangle, less those that were the image of one in the lower */
} comparison;

static void compare_range(void *job, int64_t begin, int64_t end) {
    comparison *c = job;
    const plu_scaled *s = c->s;
    const plu_csr a = s->a;
    const plu_scalar *values = a.values;
    const bool single = plu_is_single(PLU_TYPE), lower = c->lower;
    int64_t plain = a.nnz, conjugated = a.nnz, missed = 0;
    for (int32_t i = (int32_t)begin; i < end && PLU_MAX(plain, conjugated) == a.nnz; i++) {
        int64_t k = a.start[i];
        const int64_t last = a.start[i + 1];
        while (!lower && k < last && a.col[k] < i) k++;
        for (; k < last && (!lower || a.col[k] <= i); k++) {
            int32_t j = a.col[k];
            int64_t at = j == i ? k : plu_find_entry(&a, j, i);
            plu_wide value = values[k], image = at < 0 ? 0 : values[at];
            missed -= j != i && at >= 0;
            if (value == image && value == plu_conj(image)) continue;
            const double size = plu_abs1(value), own = s->row_scale[i], other = s->row_scale[j];
            if (plu_breaks_symmetry(single, plu_abs1(value - image), size, own, other)) plain = PLU_MIN(plain, k);
            if (plu_breaks_symmetry(single, plu_abs1(value - plu_conj(image)), size, own, other))
                conjugated = PLU_MIN(conjugated, k);
        }
        missed += last - k;
    }
    plu_lower_to(&c->found.plain, plain);
    plu_lower_to(&c->found.conjugated, conjugated);
    __atomic_fetch_add(&c->missed, missed, __ATOMIC_RELAXED);
}

/* The upper triangle is looked at only if it has entries that the lower one missed. */
plu_status PLU_NAME(host_find_asymmetry)(plu_space *space, const plu_scaled *a, plu_asymmetry *found) {
    comparison c = {a, true, {a->a.nnz, a->a.nnz}, 0};
    plu_loop(plu_threads_for(space->context, a->a.nnz), a->a.rows, compare_range, &c);
    c.lower = false;
    if (c.missed != 0 && PLU_MAX(c.found.plain, c.found.conjugated) == a->a.nnz)
        plu_loop(plu_threads_for(space->context, a->a.nnz), a->a.rows, compare_range, &c);
    *found = c.found;
    if (found->plain == a->a.nnz) found->plain = -1;
    if (found->conjugated == a->a.nnz) found->conjugated = -1;
    return PLU_OK;
}
