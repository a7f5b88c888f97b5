/* no_gpu.c: the GPU's tables of jobs.h for a build without CUDA. */
#include "vanka/kernels/jobs.h"

const plu_vanka_kernels plu_dgpu_vanka = {0}, plu_sgpu_vanka = {0};
