/* anywhere.h: marks an inline function that both host code and kernels call. */
#pragma once

#ifdef __CUDACC__
#define PLU_ANYWHERE __host__ __device__
#else
#define PLU_ANYWHERE
#endif
