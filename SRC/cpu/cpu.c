/* cpu.c: picks the back end's tables by type. */
#include "cpu/cpu.h"
#include "base/type.h"

#define DECLARE(t)                                                                                                     \
    extern const plu_backend plu_##t##cpu_backend;                                                                     \
    extern const plu_tile_steps plu_##t##cpu_tile_steps;
PLU_EACH_TYPE(DECLARE)

const plu_backend *plu_cpu_backend(plu_type factor_type) { return &PLU_BY_TYPE(factor_type, cpu_backend); }
const plu_tile_steps *plu_cpu_tile_steps(plu_type factor_type) { return &PLU_BY_TYPE(factor_type, cpu_tile_steps); }
