/* issue.c: hands one step to its stream. */
#include "gpu/library_calls.h"
#include "gpu/state.h"

static plu_device_front working_front(const plu_gpu_state *g, int32_t f) {
    plu_device_front front = {.shape = plu_lu_front_of(g->plan, f), .contribution = g->stages.contribution[f]};
    if (plu_is_paged(g)) front.shape.panel = g->pages.panel[f];
    return front;
}

static void *diagonal_block(const plu_gpu_state *g, const plu_lu_front *f, int32_t pivot) {
    return plu_scalar_at(g, g->working.panels, f->panel + pivot + (int64_t)pivot * f->ld);
}

static plu_status issue_getrf(const plu_gpu_state *g, const plu_step *step) {
    const plu_lu_front f = working_front(g, step->front).shape;
    void *work = plu_scalar_at(g, g->getrf_buffer, g->getrf_work * plu_team_of(step->stream));
    cusolverStatus_t error =
        PLU_BY_TYPE(g->type, library_calls)
            .getrf(plu_device_of(g->space)->libraries, step->stream, step->depth, diagonal_block(g, &f, step->pivot),
                   f.ld, work, plu_scalar_at(g, work, g->getrf_work - 1));
    return plu_solver_status(g->space, error, "getrf");
}

/* Rows of L below the block, columns of U to its right, or those of the transposed U panel. */
static plu_status issue_trsm(const plu_gpu_state *g, const plu_step *step) {
    const plu_device_front front = working_front(g, step->front);
    const plu_region r = step->region;
    const plu_gemm_operands p = plu_gemm_operands_of(&front, r, step->pivot);
    const bool transposed = r.storage == PLU_IN_UPPER, of_lower = !transposed && r.row > step->pivot;
    PLU_CHECK(plu_libraries_use_blas(g->space, step->stream));
    cublasStatus_t error =
        PLU_BY_TYPE(g->type, library_calls)
            .trsm(plu_device_of(g->space)->libraries, of_lower || transposed ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT,
                  of_lower ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER, transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                  r.rows, r.cols, diagonal_block(g, &front.shape, step->pivot), front.shape.ld,
                  plu_scalar_at(g, g->working.panels, p.c), p.ldc);
    return plu_blas_status(g->space, error, "trsm");
}

static plu_status issue_gemm(const plu_gpu_state *g, const plu_step *step) {
    const plu_device_front front = working_front(g, step->front);
    const plu_region r = step->region;
    const plu_gemm_operands p = plu_gemm_operands_of(&front, r, step->pivot);
    void *panels = g->working.panels,
         *c = plu_scalar_at(g, r.storage == PLU_IN_CONTRIBUTION ? g->working.contributions : panels, p.c);
    PLU_CHECK(plu_libraries_use_blas(g->space, step->stream));
    cublasStatus_t error =
        PLU_BY_TYPE(g->type, library_calls)
            .gemm(plu_device_of(g->space)->libraries, p.b_by_rows ? CUBLAS_OP_N : CUBLAS_OP_T, r.rows, r.cols,
                  step->depth, plu_scalar_at(g, panels, p.a), p.lda, plu_scalar_at(g, panels, p.b), p.ldb, c, p.ldc);
    return plu_blas_status(g->space, error, "gemm");
}

static cudaError_t page_in(const plu_gpu_state *g, const plu_page *page, cudaStream_t stream) {
    cudaError_t error = cudaMemsetAsync(plu_scalar_at(g, g->working.panels, page->offset), 0,
                                        (size_t)(page->size * g->scalar_bytes), stream);
    if (error) return error;
    return PLU_BY_TYPE(g->type, factor_launchers)
        .scatter(page->entry_count, plu_scalar_at(g, g->paged_values, page->entry), g->paged_target + page->entry,
                 g->working.panels, stream);
}

static cudaError_t launch(const plu_gpu_state *g, const plu_step *step, cudaStream_t stream) {
    const plu_factor_launchers *launchers = &PLU_BY_TYPE(g->type, factor_launchers);
    const plu_device_lu *lu = &g->working;
    const plu_task *tasks = g->tasks + step->task;
    switch (step->kind) {
    case PLU_STEP_FUSED: return launchers->fused(lu, tasks, step->count, stream);
    case PLU_STEP_SMALL:
        return launchers->small(lu, tasks, step->count, step->threads, step->scalars, step->early, stream);
    case PLU_STEP_TILES: return launchers->tiles(lu, tasks, step->count, true, step->early, stream);
    case PLU_STEP_ASSEMBLE: return launchers->tiles(lu, tasks, step->count, false, false, stream);
    case PLU_STEP_INSPECT: return launchers->inspect(lu, step->front, g->plan->tree.fronts[step->front].s, stream);
    case PLU_STEP_PAGE_IN: return page_in(g, &g->pages.pages[step->stage], stream);
    default: {
        const plu_page *page = &g->pages.pages[step->stage];
        return launchers->move(page->piece_count, g->pieces + page->piece, lu->panels, g->lu.panels, stream);
    }
    }
}

plu_status plu_gpu_issue(const plu_gpu_state *g, const plu_step *step) {
    const cudaStream_t *streams = plu_device_of(g->space)->libraries->streams;
    switch (step->kind) {
    case PLU_STEP_WAIT: return plu_libraries_wait(g->space, streams[step->stream], streams[step->other]);
    case PLU_STEP_GETRF: return issue_getrf(g, step);
    case PLU_STEP_TRSM: return issue_trsm(g, step);
    case PLU_STEP_GEMM: return issue_gemm(g, step);
    default: return plu_cuda_status(g->space, launch(g, step, streams[step->stream]), "a launch of the factorization");
    }
}
