/* parameters.h: the numbers by which sp_ienv_dist knows its parameters. */
#pragma once
#include "superlu_defs.h"

enum {
    PLU_SLU_RELAXATION = 2,
    PLU_SLU_WIDEST = 3,
    PLU_SLU_FILL = 6,
    PLU_SLU_GEMM = 7,
    PLU_SLU_BUFFER = 8,
    PLU_SLU_STREAMS = 9,
    PLU_SLU_OFFLOAD = 10
};
