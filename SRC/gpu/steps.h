/* steps.h: a factorization as a list of launches and library calls, each on a numbered stream. */
#pragma once
#include "gpu/pages.h"
#include "gpu/regions.h"
#include "gpu/stages.h"
#include "gpu/tiles.h"
#include "gpu/tuning.h"

/* Even streams carry chains of short steps, and get the device before odd ones. Stream 0 begins and ends each stage. */
enum {
    PLU_SMALL_BATCHES = 4,
    PLU_TEAMS = 4,
    PLU_TEAM_STREAMS = 4,
    PLU_FIRST_SMALL_STREAM = 2,
    PLU_PAGING_STREAM = PLU_FIRST_SMALL_STREAM,
    PLU_FIRST_TEAM_STREAM = PLU_FIRST_SMALL_STREAM + 2 * PLU_SMALL_BATCHES,
    PLU_STREAMS = PLU_FIRST_TEAM_STREAM + PLU_TEAMS * PLU_TEAM_STREAMS
};

static inline plu_lu_front plu_lu_front_of(const plu_plan *plan, int32_t front) {
    const plu_front *f = &plan->tree.fronts[front];
    const plu_panels *at = &plan->layout.panels[front];
    const plu_lu_front packed = {f->first,        f->s,    f->u,     f->parent, f->child, f->children, at->below,
                                 (int32_t)at->ld, f->rows, at->lower};
    return packed;
}

static inline int plu_team_of(int stream) { return (stream - PLU_FIRST_TEAM_STREAM) / PLU_TEAM_STREAMS; }

typedef enum {
    PLU_STEP_WAIT,     /* for all that stream `other` has been given so far */
    PLU_STEP_FUSED,    /* tasks, which are subtrees of fused.h */
    PLU_STEP_SMALL,    /* tasks; `threads` and `scalars` of shared memory for each */
    PLU_STEP_TILES,    /* tasks, which are tiles of tiles.h */
    PLU_STEP_ASSEMBLE, /* the same, for the libraries to factor */
    PLU_STEP_GETRF,    /* `front`; the diagonal block of `depth` pivots from `pivot` */
    PLU_STEP_TRSM,     /* `region` of `front`, against that block */
    PLU_STEP_GEMM,     /* `region` of `front`, less the product over those pivots */
    PLU_STEP_INSPECT,  /* `front` */
    PLU_STEP_PAGE_IN,  /* the page of `stage` */
    PLU_STEP_PAGE_OUT
} plu_step_kind;

typedef struct {
    plu_step_kind kind;
    int stream, other;
    int32_t stage;
    int64_t task; /* the first of `count` */
    int32_t count, threads, scalars;
    int32_t front, pivot, depth;
    bool early; /* see plu_launch_early */
    plu_region region;
} plu_step;

typedef struct {
    plu_step *at;
    plu_task *tasks;
    int64_t count, task_count, capacity;
    uint32_t streams, blas_streams, getrf_streams; /* a bit for each stream that has any step, or such a step */
} plu_steps;

typedef struct {
    const plu_plan *plan;
    const plu_stages *stages;
    double flops; /* real ones */
    const plu_gpu_tuning *tuning;
    const uint8_t *refused; /* for each front: it needs interchanges, which the libraries are not asked for */
    const plu_page *pages;  /* for each stage; NULL unless the panels are paged */
    int multiprocessors;
    int32_t shared_scalars; /* the most that a block may have */
    int32_t warp_scalars;   /* shared memory for each warp that a multiprocessor can keep busy */
} plu_step_needs;

plu_status plu_steps_build(plu_context *context, const plu_step_needs *needs, plu_steps *steps);
void plu_steps_free(plu_context *context, plu_steps *steps); /* accepts zeroed steps, and leaves them so */
