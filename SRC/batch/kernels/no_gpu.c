/* no_gpu.c: the GPU's tables in a build without CUDA, where no GPU space opens and so none is used. */
#include "batch/kernels/jobs.h"

const plu_batch_kernels plu_dbatch_gpu, plu_sbatch_gpu, plu_zbatch_gpu, plu_cbatch_gpu;
