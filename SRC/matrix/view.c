/* view.c: see view.h. */
#include "matrix/view.h"

#include <complex.h>
#include <math.h>

/* Far beyond any memory, and small enough that no count of bytes or terms overflows. */
static const int64_t MOST_ENTRIES = (int64_t)1 << 56;

const char *plu_type_name(plu_type type) {
    static const char *const names[] = {"double", "float", "complex double", "complex float"};
    return names[type];
}

static plu_status check_field(plu_context *context, const char *name, const char *field, int64_t value, int64_t most) {
    if (value >= 0 && value <= most) return PLU_OK;
    return plu_fail(context, PLU_ERR_ARG, "%s has %s = %" PRId64 ", outside 0 to %" PRId64, name, field, value, most);
}

plu_status plu_check_sparse(plu_context *context, const char *name, const plu_sparse *a) {
    if (!a) return plu_fail(context, PLU_ERR_ARG, "%s is NULL", name);
    PLU_CHECK(check_field(context, name, "rows", a->rows, INT32_MAX - 1));
    PLU_CHECK(check_field(context, name, "cols", a->cols, INT32_MAX - 1));
    PLU_CHECK(check_field(context, name, "nnz", a->nnz, MOST_ENTRIES));
    PLU_CHECK(check_field(context, name, "format", (int)a->format, PLU_TRIPLETS));
    PLU_CHECK(check_field(context, name, "type", (int)a->type, PLU_COMPLEX_FLOAT));
    PLU_CHECK(check_field(context, name, "symmetry", (int)a->symmetry, PLU_SKEW_SYMMETRIC));
    PLU_CHECK(check_field(context, name, "index_type", (int)a->index_type, PLU_INT64));
    PLU_CHECK(check_field(context, name, "base", a->base, 1));
    PLU_CHECK(check_field(context, name, "memory", (int)a->memory, PLU_DEVICE));
    if (a->symmetry != PLU_GENERAL && a->rows != a->cols)
        return plu_fail(context, PLU_ERR_ARG, "%s is %" PRId64 " x %" PRId64 ", so it cannot be stored as a triangle",
                        name, a->rows, a->cols);
    if (a->nnz > 0 && (!a->row || !a->col))
        return plu_fail(context, PLU_ERR_ARG, "%s has entries, but its %s array is NULL", name, a->row ? "col" : "row");
    return PLU_OK;
}

plu_status plu_check_dense(plu_context *context, const char *name, const plu_dense *a) {
    if (!a) return plu_fail(context, PLU_ERR_ARG, "%s is NULL", name);
    PLU_CHECK(check_field(context, name, "rows", a->rows, INT32_MAX - 1));
    PLU_CHECK(check_field(context, name, "cols", a->cols, INT32_MAX - 1));
    PLU_CHECK(check_field(context, name, "ld", a->ld, MOST_ENTRIES / PLU_MAX(a->cols, 1)));
    PLU_CHECK(check_field(context, name, "type", (int)a->type, PLU_COMPLEX_FLOAT));
    PLU_CHECK(check_field(context, name, "memory", (int)a->memory, PLU_DEVICE));
    if (a->ld != 0 && a->ld < a->rows)
        return plu_fail(context, PLU_ERR_ARG, "%s has ld = %" PRId64 ", less than its %" PRId64 " rows", name, a->ld,
                        a->rows);
    if (!a->values && a->rows > 0 && a->cols > 0) return plu_fail(context, PLU_ERR_ARG, "%s has NULL values", name);
    return PLU_OK;
}

plu_status plu_check_finite(plu_context *context, const char *name, const plu_block *a, plu_type type,
                            int64_t first_row, int64_t first_col) {
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++) {
            double complex value = plu_value_at(a->values, type, i + j * a->ld);
            if (isfinite(creal(value)) && isfinite(cimag(value))) continue;
            return plu_fail(context, PLU_ERR_ARG,
                            "the entry of %s in row %" PRId64 ", column %" PRId64 " is not finite", name, first_row + i,
                            first_col + j);
        }
    return PLU_OK;
}
