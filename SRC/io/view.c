/* view.c: see view.h. */
#include "io/view.h"
#include "base/type.h"

static plu_status begin_list(plu_context *context, int64_t rows, int64_t cols, plu_type type, plu_memory memory,
                             plu_entries *entries) {
    if (rows < 0 || cols < 0 || rows > INT32_MAX || cols > INT32_MAX)
        return plu_fail(context, PLU_ERR_ARG, "the size %" PRId64 " by %" PRId64 " is outside 0 to %d", rows, cols,
                        INT32_MAX);
    if ((unsigned)type > PLU_COMPLEX_FLOAT) return plu_fail(context, PLU_ERR_ARG, "%d is not a scalar type", type);
    if (memory != PLU_HOST) return plu_fail(context, PLU_ERR_ARG, "only arrays on the host can be written");
    *entries = (plu_entries){(int32_t)rows, (int32_t)cols, .width = plu_is_complex(type) ? 2 : 1};
    return PLU_OK;
}

static void fetch(const void *values, plu_type type, int width, int64_t k, double value[2]) {
    value[0] = value[1] = 0;
    for (int part = 0; part < width; part++)
        value[part] = plu_is_single(type) ? (double)((const float *)values)[k * width + part]
                                          : ((const double *)values)[k * width + part];
}

static int64_t index_at(const plu_sparse *a, const void *array, int64_t k) {
    return a->index_type == PLU_INT64 ? ((const int64_t *)array)[k] : ((const int32_t *)array)[k];
}

static plu_status check_starts(plu_context *context, const plu_sparse *a, const void *start, int64_t count) {
    int64_t previous = a->base;
    for (int64_t k = 0; k <= count; k++) {
        int64_t here = index_at(a, start, k);
        if (here < previous || (k == 0 && here != a->base) || (k == count && here - a->base != a->nnz))
            return plu_fail(context, PLU_ERR_ARG,
                            "start %" PRId64 " is %" PRId64 ", but the starts must rise from the base, %d, to the "
                            "base plus nnz, %" PRId64,
                            k, here, a->base, a->nnz);
        previous = here;
    }
    return PLU_OK;
}

static plu_status check_layout(plu_context *context, const plu_sparse *a) {
    if ((unsigned)a->format > PLU_TRIPLETS || (unsigned)a->symmetry > PLU_SKEW_SYMMETRIC ||
        (unsigned)a->index_type > PLU_INT64 || (unsigned)a->base > 1)
        return plu_fail(context, PLU_ERR_ARG, "the matrix's format, symmetry, index type or base is out of range");
    if (a->nnz < 0) return plu_fail(context, PLU_ERR_ARG, "nnz is negative: %" PRId64, a->nnz);
    if (a->symmetry != PLU_GENERAL && a->rows != a->cols)
        return plu_fail(context, PLU_ERR_ARG, "only a square matrix can be stored by one triangle");
    if ((!a->row && (a->nnz > 0 || a->format == PLU_CSR)) || (!a->col && (a->nnz > 0 || a->format == PLU_CSC)))
        return plu_fail(context, PLU_ERR_ARG, "an index array of the matrix is NULL");
    if (a->format == PLU_CSR) return check_starts(context, a, a->row, a->rows);
    return a->format == PLU_CSC ? check_starts(context, a, a->col, a->cols) : PLU_OK;
}

/* i and j count from the base. */
static plu_status add_entry(plu_context *context, const plu_sparse *a, int64_t k, int64_t i, int64_t j,
                            plu_entries *entries) {
    double value[2];
    if (i < a->base || j < a->base || i - a->base >= a->rows || j - a->base >= a->cols)
        return plu_fail(context, PLU_ERR_ARG, "entry %" PRId64 " is at (%" PRId64 ", %" PRId64 "), outside the matrix",
                        k, i, j);
    fetch(a->values, a->type, entries->width, k, value);
    bool mirror = a->symmetry != PLU_GENERAL && i < j;
    if (mirror) plu_mirror_value(a->symmetry, value);
    return plu_entries_add(context, entries, (int32_t)((mirror ? j : i) - a->base),
                           (int32_t)((mirror ? i : j) - a->base), value);
}

plu_status plu_entries_of_sparse(plu_context *context, const plu_sparse *a, plu_entries *entries) {
    PLU_CHECK(begin_list(context, a->rows, a->cols, a->type, a->memory, entries));
    PLU_CHECK(check_layout(context, a));
    if (!a->values) entries->width = 0;
    PLU_CHECK(plu_entries_reserve(context, entries, a->nnz));
    const void *start = a->format == PLU_CSR ? a->row : a->format == PLU_CSC ? a->col : NULL;
    for (int64_t k = 0, line = 0; k < a->nnz; k++) {
        while (start && index_at(a, start, line + 1) - a->base <= k) line++;
        int64_t i = a->format == PLU_CSR ? line + a->base : index_at(a, a->row, k);
        int64_t j = a->format == PLU_CSC ? line + a->base : index_at(a, a->col, k);
        PLU_CHECK(add_entry(context, a, k, i, j, entries));
    }
    return PLU_OK;
}

plu_status plu_entries_of_dense(plu_context *context, const plu_dense *x, plu_entries *entries) {
    PLU_CHECK(begin_list(context, x->rows, x->cols, x->type, x->memory, entries));
    int64_t ld = x->ld ? x->ld : x->rows;
    if (ld < x->rows) return plu_fail(context, PLU_ERR_ARG, "ld is %" PRId64 ", less than the rows", ld);
    if (!x->values && x->rows > 0 && x->cols > 0) return plu_fail(context, PLU_ERR_ARG, "the values are NULL");
    PLU_CHECK(plu_entries_reserve(context, entries, x->rows * x->cols));
    for (int32_t j = 0; j < x->cols; j++)
        for (int32_t i = 0; i < x->rows; i++) {
            double value[2];
            fetch(x->values, x->type, entries->width, j * ld + i, value);
            PLU_CHECK(plu_entries_add(context, entries, i, j, value));
        }
    return PLU_OK;
}
