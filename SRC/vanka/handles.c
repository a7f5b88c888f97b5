/* handles.c: see handles.h. */
#include "vanka/handles.h"
#include "matrix/view.h"

#include <string.h>

void *plu_handle_new(const plu_heap *heap, size_t size) {
    plu_context context;
    plu_context_init(&context, heap);
    plu_common *common = plu_allocate(&context, 1, size, true);
    if (!common) return NULL;
    common->context = context;
    common->host = plu_host_space(&common->context);
    return common;
}

void plu_handle_delete(plu_common *common) {
    if (common->gpu.ops) common->gpu.ops->close(&common->gpu);
    plu_context context = common->context;
    plu_free(&context, common);
}

plu_status plu_handle_set_stream(plu_common *common, void *stream) {
    if (common->gpu.ops && stream != common->stream) PLU_CHECK(common->gpu.ops->wait(&common->gpu));
    common->gpu.stream = common->stream = stream;
    return PLU_OK;
}

plu_status plu_copy_bytes(plu_common *common, void *to, plu_memory to_memory, const void *from, plu_memory from_memory,
                          size_t bytes) {
    plu_space *mover = NULL;
    if (bytes == 0) return PLU_OK;
    PLU_CHECK(plu_reach(common, to_memory == PLU_DEVICE ? PLU_DEVICE : from_memory, &mover));
    return plu_space_copy(mover, to, to_memory, from, from_memory, bytes);
}

plu_status plu_blame(plu_context *context, const char *subject, plu_status status) {
    char cause[PLU_MESSAGE_MAX];
    if (status == PLU_OK) return status;
    memcpy(cause, context->message, sizeof cause);
    return plu_fail(context, status, "%s: %s", subject, cause);
}

plu_status plu_look_up(plu_context *context, const plu_keyed_number *numbers, size_t count, const char *key,
                       double *value) {
    char keys[PLU_MESSAGE_MAX] = "";
    if (!key || !value) return plu_fail(context, PLU_ERR_ARG, "the %s is NULL", key ? "value" : "key");
    for (size_t k = 0; k < count; k++) {
        plu_list_append(keys, numbers[k].key);
        if (strcmp(numbers[k].key, key) != 0) continue;
        *value = numbers[k].value;
        return PLU_OK;
    }
    return plu_fail(context, PLU_ERR_ARG, "there is no result \"%s\"; there are %s", key, keys);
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

plu_status plu_take_column(plu_common *common, const plu_dense *a, int64_t j, plu_memory memory, void *vector) {
    return plu_copy_bytes(common, vector, memory, column_of(a, j), a->memory, column_bytes(a));
}

plu_status plu_give_column(plu_common *common, plu_memory memory, const void *vector, const plu_dense *a, int64_t j) {
    return plu_copy_bytes(common, column_of(a, j), a->memory, vector, memory, column_bytes(a));
}
