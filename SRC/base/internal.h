/* internal.h: the mark of a private function that the core exports for libpanellu_mpi, which refuses any other version
 * of the core. A copy of the core in that library would have locks and kernels of its own. */
#pragma once
#include "panellu.h"

#define PLU_INTERNAL PLU_API
