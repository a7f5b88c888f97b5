/* placement.h: when a GPU pays for a matrix on the host under device=auto, by a model of the times on both. */
#pragma once
#include "solver/results.h"

#include <stdbool.h>

/* Before the analysis, which then plans for it. `weak` is said of the diagonal. */
bool plu_gpu_is_likely(double nnz, bool weak, bool symmetric);
/* For the first factorization and solve by a plan that is made. */
bool plu_gpu_pays_at_once(const plu_results *plan);
/* For a new analysis too, after the CPU has factored a pattern so many times. A `reducible` plan has used a block
 * triangular form, which the GPU's cannot. */
bool plu_gpu_pays_by_now(const plu_results *plan, bool reducible, int64_t times);
