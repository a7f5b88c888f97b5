/* storage.c: the GPU back end's arrays of scalars: their size, their allocation, their way to the host and their end.
 */
#include "gpu/state.h"

static int64_t getrf_scalars(const plu_gpu_state *g) { return g->getrf_work * g->teams; }

static int64_t inverse_scalars(const plu_gpu_state *g) {
    return (int64_t)g->solve.inverse_count * 2 * PLU_SOLVE_ROWS * PLU_SOLVE_ROWS;
}

int64_t plu_gpu_bytes(const void *state) {
    const plu_gpu_state *g = state;
    int64_t scalars =
        g->arena_size + getrf_scalars(g) + inverse_scalars(g) + (plu_is_paged(g) ? g->plan->nnz : g->plan->panel_size);
    return g->index_bytes + scalars * g->scalar_bytes;
}

/* Kernels reach it over the bus. */
static plu_status reserve_on_host(plu_gpu_state *g) {
    int64_t bytes = PLU_MAX(g->plan->panel_size * g->scalar_bytes, 1);
    void *panels = NULL;
    plu_status status = PLU_CUDA(g->space, cudaHostAlloc(&panels, (size_t)bytes, cudaHostAllocMapped));
    if (status == PLU_ERR_NOMEM)
        return plu_fail(g->space->context, status,
                        "out of memory: the factors need %" PRId64
                        " bytes, which fit neither on the GPU nor in pinned host memory",
                        bytes);
    if (status == PLU_OK) g->tree.panels = panels;
    return status;
}

plu_status plu_gpu_reserve(plu_gpu_state *g) {
    plu_space *space = g->space;
    const size_t size = (size_t)g->scalar_bytes;
    const bool paged = plu_is_paged(g);
    if (!g->tree.updates) PLU_CHECK(plu_space_new(space, &g->tree.updates, g->arena_size, size));
    if (!g->tree.inverses) PLU_CHECK(plu_space_new(space, &g->tree.inverses, inverse_scalars(g), size));
    if (!g->getrf_buffer && g->getrf_work) PLU_CHECK(plu_space_new(space, &g->getrf_buffer, getrf_scalars(g), size));
    if (!g->paged_values && paged) PLU_CHECK(plu_space_new(space, &g->paged_values, g->plan->nnz, size));
    if (!g->tree.panels)
        PLU_CHECK(paged ? reserve_on_host(g) : plu_space_new(space, &g->tree.panels, g->plan->panel_size, size));
    plu_device_front *paged_fronts = g->working.fronts;
    g->working = g->tree;
    if (paged) g->working.fronts = paged_fronts, g->working.panels = g->tree.updates;
    return PLU_OK;
}

plu_block plu_gpu_update(const void *state, int32_t root) {
    const plu_gpu_state *g = state;
    const plu_front *f = &g->plan->fronts[root];
    return (plu_block){plu_scalar_at(g, g->tree.updates, g->stages.update[root]), f->u, f->u, PLU_UPPER_LD(f)};
}

static plu_memory panel_memory(const plu_gpu_state *g) { return plu_is_paged(g) ? PLU_HOST : PLU_DEVICE; }

plu_status plu_gpu_read(void *state, void *panels, void *diagonal, uint8_t *pivot_rows) {
    plu_gpu_state *g = state;
    plu_space *space = g->space;
    const plu_plan *plan = g->plan;
    const size_t size = (size_t)g->scalar_bytes, pivots = (size_t)(plan->n - plan->open);
    if (panels)
        PLU_CHECK(
            plu_space_copy(space, panels, PLU_HOST, g->tree.panels, panel_memory(g), (size_t)plan->panel_size * size));
    if (pivot_rows) PLU_CHECK(plu_space_copy(space, pivot_rows, PLU_HOST, g->tree.pivot_rows, PLU_DEVICE, pivots));
    if (!diagonal) return PLU_OK;
    void *room = plu_scalar_at(g, g->tree.updates, g->stages.kept);
    PLU_CHECK(PLU_CUDA(
        space,
        PLU_BY_TYPE(g->type, factor_launchers).diagonal(&g->tree, plan->front_count, room, plu_stream_of(space))));
    return plu_space_copy(space, diagonal, PLU_HOST, room, PLU_DEVICE, pivots * size);
}

plu_status plu_gpu_write(void *state, const void *panels, const uint8_t *pivot_rows) {
    plu_gpu_state *g = state;
    PLU_CHECK(plu_gpu_reserve(g));
    PLU_CHECK(g->space->ops->wait(g->space));
    PLU_CHECK(plu_space_copy(g->space, g->tree.panels, panel_memory(g), panels, PLU_HOST,
                             (size_t)(g->plan->panel_size * g->scalar_bytes)));
    PLU_CHECK(plu_space_copy(g->space, g->tree.pivot_rows, PLU_DEVICE, pivot_rows, PLU_HOST,
                             (size_t)(g->plan->n - g->plan->open)));
    return plu_gpu_prepare_solves(g);
}

void plu_gpu_close(void *state) {
    plu_gpu_state *g = state;
    if (!g) return;
    plu_context *context = g->space->context;
    void *arrays[] = {g->tree.fronts,
                      g->tree.links,
                      g->tree.masks,
                      g->tree.rows,
                      g->tree.updates,
                      g->tree.pivot_rows,
                      g->tree.refused,
                      g->tree.tally,
                      g->tasks,
                      g->solve.twigs,
                      g->solve.forward,
                      g->solve.backward,
                      g->solve.open_roots,
                      g->solve.gates,
                      g->tree.inverses,
                      g->tree.sound,
                      g->counters,
                      g->row_position,
                      g->col_position,
                      g->target,
                      g->paged_target,
                      g->pieces,
                      g->paged_values,
                      g->getrf_buffer,
                      plu_is_paged(g) ? g->working.fronts : g->tree.panels};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) plu_space_free(g->space, arrays[k]);
    if (plu_is_paged(g) && g->tree.panels) (void)cudaFreeHost(g->tree.panels);
    if (g->graph) (void)cudaGraphExecDestroy(g->graph);
    plu_steps_free(context, &g->steps);
    plu_pages_free(context, &g->pages);
    plu_stages_free(context, &g->stages);
    plu_free(context, g->refused);
    plu_free(context, g);
}
