/* cpu.h: the back end that runs a plan with OpenMP tasks. */
#pragma once
#include "analyze/backend.h"

const plu_backend *plu_cpu_backend(plu_type factor_type);
