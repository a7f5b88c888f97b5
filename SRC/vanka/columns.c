/* columns.c: see columns.h. */
#include "vanka/columns.h"
#include "matrix/view.h"

#include <string.h>

plu_status plu_blame(plu_context *context, const char *subject, plu_status status) {
    char cause[PLU_MESSAGE_MAX];
    if (status == PLU_OK) return status;
    memcpy(cause, context->message, sizeof cause);
    return plu_fail(context, status, "%s: %s", subject, cause);
}

static plu_status check_vectors(plu_context *context, const char *name, int64_t n, plu_type type, const plu_dense *a) {
    PLU_CHECK(plu_check_dense(context, name, a));
    if (a->rows != n)
        return plu_fail(context, PLU_ERR_ARG, "%s has %" PRId64 " rows, but the system has %" PRId64, name, a->rows, n);
    if (a->type != type)
        return plu_fail(context, PLU_ERR_ARG, "%s is %s, but the system is %s", name, plu_type_name(a->type),
                        plu_type_name(type));
    return PLU_OK;
}

plu_status plu_check_columns(plu_context *context, int64_t n, plu_type type, const plu_dense *b, const plu_dense *x) {
    PLU_CHECK(check_vectors(context, "B", n, type, b));
    PLU_CHECK(check_vectors(context, "X", n, type, x));
    if (b->cols == x->cols) return PLU_OK;
    return plu_fail(context, PLU_ERR_ARG, "B has %" PRId64 " columns, but X has %" PRId64, b->cols, x->cols);
}

static size_t column_bytes(const plu_dense *a) { return (size_t)a->rows * plu_type_size(a->type); }

static void *column_of(const plu_dense *a, int64_t j) {
    return a->rows == 0 ? NULL : (char *)a->values + (size_t)(j * plu_block_of(a).ld) * plu_type_size(a->type);
}

plu_status plu_take_column(plu_handle *handle, const plu_dense *a, int64_t j, plu_memory memory, void *vector) {
    return plu_copy_bytes(handle, vector, memory, column_of(a, j), a->memory, column_bytes(a));
}

plu_status plu_give_column(plu_handle *handle, plu_memory memory, const void *vector, const plu_dense *a, int64_t j) {
    return plu_copy_bytes(handle, column_of(a, j), a->memory, vector, memory, column_bytes(a));
}
