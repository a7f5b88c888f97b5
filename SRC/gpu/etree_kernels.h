/* etree_kernels.h: the launcher that makes the arrays of analyze/etree.h on the device. */
#pragma once
#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* All on the device. The arrays after the graph have n items. */
typedef struct {
    int32_t n;
    int64_t *start;
    int32_t *adjacent, *order;
    bool *paired; /* may be NULL */
    int32_t *vertex, *parent, *first, *below;

    int64_t *links, *wide[2];
    int32_t *step, *step_parent, *size[2], *narrow[2];
    int64_t *greatest; /* one item */
    char *collective;  /* CUB's workspace */
    size_t collective_bytes;
} plu_etree_job;

/* Sets collective_bytes, given n. */
cudaError_t plu_measure_etree(plu_etree_job *job);
cudaError_t plu_launch_etree(const plu_etree_job *job, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
