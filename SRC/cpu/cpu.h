/* cpu.h: the back end that runs a plan with OpenMP tasks. */
#pragma once
#include "backend/tile_steps.h"

PLU_INTERNAL const plu_backend *plu_cpu_backend(plu_type factor_type);
PLU_INTERNAL const plu_tile_steps *plu_cpu_tile_steps(plu_type factor_type);
