/* host_table.c: picks the host's kernels for a type. */
#include "base/type.h"
#include "matrix/kernels.h"

#define DECLARE(t) extern const plu_kernels plu_##t##host_kernels;
PLU_EACH_TYPE(DECLARE)

const plu_kernels *plu_host_kernels(plu_type type) { return &PLU_BY_TYPE(type, host_kernels); }
