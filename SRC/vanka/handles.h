/* handles.h: what the Vanka and GMRES handles share. Each begins with a plu_common, for its context and its spaces. */
#pragma once
#include "solver/common.h"

/* The option "device", whose "auto" follows the data. */
#define PLU_DEVICE_WORDS "auto|cpu|gpu"
static inline plu_memory plu_chosen_memory(int option, plu_memory data) {
    return option == PLU_DEVICE_AUTO ? data : option == PLU_DEVICE_GPU ? PLU_DEVICE : PLU_HOST;
}

/* A zeroed handle of `size` bytes, or NULL. A NULL heap means the system's. */
void *plu_handle_new(const plu_heap *heap, size_t size);
void plu_handle_delete(plu_common *common);
plu_status plu_handle_set_stream(plu_common *common, void *stream);

/* Copies between any two memories. */
plu_status plu_copy_bytes(plu_common *common, void *to, plu_memory to_memory, const void *from, plu_memory from_memory,
                          size_t bytes);
/* Puts "subject: " before the message, if the status is a failure. Returns the status. */
plu_status plu_blame(plu_context *context, const char *subject, plu_status status);

typedef struct {
    const char *key;
    double value;
} plu_keyed_number;

plu_status plu_look_up(plu_context *context, const plu_keyed_number *numbers, size_t count, const char *key,
                       double *value);

/* Checks that B and X have n rows, that type, and equally many columns. */
plu_status plu_check_columns(plu_context *context, int64_t n, plu_type type, const plu_dense *b, const plu_dense *x);
/* Copy column j of a checked view to and from a vector in that memory. */
plu_status plu_take_column(plu_common *common, const plu_dense *a, int64_t j, plu_memory memory, void *vector);
plu_status plu_give_column(plu_common *common, plu_memory memory, const void *vector, const plu_dense *a, int64_t j);
