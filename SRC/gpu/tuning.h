/* tuning.h: the sizes at which the GPU back end changes its way of working. Any values give a right answer. */
#pragma once
#include <stdint.h>

typedef struct {
    int32_t fused_subtrees; /* the parts of fused.h */
    int32_t small_rows;     /* a front of one window with at most this many rows below it is factored by one block */
    int32_t library_pivots; /* a front with this many pivots is factored by cuSOLVER and cuBLAS */
    int32_t block_pivots;   /* pivots in one of its diagonal blocks; a multiple of PLU_WINDOW */
    int32_t contribution_pivots; /* pivots in one product for its contribution block */
    int32_t teams;               /* such fronts in progress at once, at most PLU_TEAMS */
    int32_t fan_in;              /* children of a collector; see collectors.h */
    int32_t leaf_rows;           /* a warp solves with a front of one window and at most this many rows below it */
    int32_t leaf_subtrees;       /* and takes a subtree of such fronts with at most this part of their work */
    int32_t inverse_pivots;      /* from this many pivots on, solves use the inverses of a front's diagonal blocks */
    /* Contribution blocks may take this share of the factors' bytes, or this many bytes if that is more: in an LU, and
     * for a symmetric matrix, whose users expect half the memory. */
    double contribution_share[2];
    int64_t contribution_bytes[2];
    /* The least work for which cuSOLVER and cuBLAS are called at all. They save a few percent of a factorization's
     * time, and take 0.1 to 0.5 s to load. */
    double library_flops;
    int64_t analysis_items; /* the least vertices and edges of a graph whose elimination tree the device builds */
    double report_flops; /* the least work between two calls of a progress callback, each of which drains the device */
} plu_gpu_tuning;

static inline plu_gpu_tuning plu_default_tuning(void) {
    return (plu_gpu_tuning){.fused_subtrees = 4000,
                            .small_rows = 200,
                            .library_pivots = 4096,
                            .block_pivots = 512,
                            .contribution_pivots = 1024,
                            .teams = 4,
                            .fan_in = 16,
                            .leaf_rows = 128,
                            .leaf_subtrees = 3000,
                            .inverse_pivots = 128,
                            .contribution_share = {0.6, 0.4},
                            .contribution_bytes = {768 << 20, 128 << 20},
                            .library_flops = 1e13,
                            .analysis_items = 400000,
                            .report_flops = 2e12};
}
