/* cpu.c: picks the back end's table by type. */
#include "cpu/cpu.h"
#include "base/type.h"

#define DECLARE(t) extern const plu_backend plu_##t##cpu_backend;
PLU_EACH_TYPE(DECLARE)

const plu_backend *plu_cpu_backend(plu_type factor_type) { return &PLU_BY_TYPE(factor_type, cpu_backend); }
