/* columns.h: checks the B and X that Vanka and GMRES are given, and moves their columns. */
#pragma once
#include "handle/handle.h"

/* Puts "subject: " before the message, if the status is a failure. Returns the status. */
plu_status plu_blame(plu_context *context, const char *subject, plu_status status);

/* Checks that B and X have n rows, that type, and equally many columns. */
plu_status plu_check_columns(plu_context *context, int64_t n, plu_type type, const plu_dense *b, const plu_dense *x);
/* Copy column j of a checked view to and from a vector in that memory. */
plu_status plu_take_column(plu_handle *handle, const plu_dense *a, int64_t j, plu_memory memory, void *vector);
plu_status plu_give_column(plu_handle *handle, plu_memory memory, const void *vector, const plu_dense *a, int64_t j);
