/* etree.c: a GPU as the builder of a graph's elimination tree. */
#include "analyze/etree.h"
#include "gpu/device.h"
#include "gpu/etree_kernels.h"
#include "gpu/gpu.h"

/* The kernels take a time that is quadratic in a row's length. */
enum { LONGEST_ROW = 1024, ALIGNMENT = 256 };
enum { HEADROOM = 256 << 20 }; /* bytes that stay free, since the kernels have yet to be loaded */

typedef struct {
    plu_tree_builder builder;
    plu_space *space;
    char *block; /* of all the job's arrays */
    plu_etree_job job;
} device_builder;

static void *take(char *block, size_t *used, int64_t count, size_t size) {
    const size_t offset = *used;
    *used += (size_t)plu_round_up(count * (int64_t)size, ALIGNMENT);
    return block ? block + offset : NULL;
}

/* Returns the size of the block, which may be NULL. */
static size_t divide(char *block, int64_t edges, plu_etree_job *j) {
    size_t used = 0;
    int64_t **wide[] = {&j->links, &j->wide[0], &j->wide[1]};
    int32_t **narrow[] = {&j->order,       &j->vertex,  &j->parent,  &j->first,     &j->below,    &j->step,
                          &j->step_parent, &j->size[0], &j->size[1], &j->narrow[0], &j->narrow[1]};
    for (size_t k = 0; k < sizeof wide / sizeof *wide; k++) *wide[k] = take(block, &used, j->n, sizeof(int64_t));
    for (size_t k = 0; k < sizeof narrow / sizeof *narrow; k++) *narrow[k] = take(block, &used, j->n, sizeof(int32_t));
    j->start = take(block, &used, (int64_t)j->n + 1, sizeof *j->start);
    j->adjacent = take(block, &used, edges, sizeof *j->adjacent);
    j->paired = take(block, &used, j->n, sizeof *j->paired);
    j->greatest = take(block, &used, 1, sizeof *j->greatest);
    j->collective = take(block, &used, 1, j->collective_bytes);
    return used;
}

static plu_status upload(plu_space *space, void *to, const void *from, int64_t count, size_t size) {
    return plu_space_copy(space, to, PLU_DEVICE, from, PLU_HOST, (size_t)count * size);
}

static plu_status build(plu_tree_builder *builder, const plu_elimination *elimination, plu_etree *tree) {
    const device_builder *b = (device_builder *)builder;
    plu_space *space = b->space;
    plu_etree_job job = b->job;
    *tree = (plu_etree){.n = job.n, .paired = elimination->paired};
    if (!tree->paired) job.paired = NULL;
    PLU_CHECK(upload(space, job.order, elimination->order, job.n, sizeof *job.order));
    if (job.paired) PLU_CHECK(upload(space, job.paired, tree->paired, job.n, sizeof *job.paired));
    PLU_CHECK(PLU_CUDA(space, plu_launch_etree(&job, plu_stream_of(space))));
    PLU_CHECK(plu_space_download(space, &tree->first, job.first, job.n, sizeof *job.first));
    PLU_CHECK(plu_space_download(space, &tree->vertex, job.vertex, job.n, sizeof *job.vertex));
    PLU_CHECK(plu_space_download(space, &tree->parent, job.parent, job.n, sizeof *job.parent));
    PLU_CHECK(plu_space_download(space, &tree->below, job.below, job.n, sizeof *job.below));
    return plu_waves_plan(space->context, plu_threads_for(space->context, 4 * (int64_t)job.n), job.n, tree->first,
                          &tree->waves);
}

static void close_builder(plu_tree_builder *builder) {
    device_builder *b = (device_builder *)builder;
    plu_space_free(b->space, b->block);
    plu_free(b->space->context, b);
}

static bool suits(const plu_space *space, const plu_graph *graph) {
    if (graph->n == 0 || graph->n + graph->start[graph->n] < plu_device_of(space)->tuning.analysis_items) return false;
    for (int32_t v = 0; v < graph->n; v++)
        if (plu_degree(graph, v) > LONGEST_ROW) return false;
    return true;
}

static plu_status take_graph(device_builder *b, const plu_graph *graph) {
    plu_space *space = b->space;
    const int64_t edges = graph->start[graph->n];
    PLU_CHECK(PLU_CUDA(space, plu_measure_etree(&b->job)));
    const size_t bytes = divide(NULL, edges, &b->job);
    PLU_CHECK(plu_gpu_require(space, (int64_t)bytes + HEADROOM));
    PLU_CHECK(plu_space_new(space, &b->block, 1, bytes));
    divide(b->block, edges, &b->job);
    PLU_CHECK(upload(space, b->job.start, graph->start, (int64_t)graph->n + 1, sizeof *graph->start));
    return upload(space, b->job.adjacent, graph->adjacent, edges, sizeof *graph->adjacent);
}

plu_tree_builder *plu_gpu_tree_builder(plu_space *space, const plu_graph *graph) {
    device_builder *b = NULL;
    if (!suits(space, graph) || PLU_NEW(space->context, &b, 1) != PLU_OK) return NULL;
    *b = (device_builder){{build, close_builder}, space, .job.n = graph->n};
    if (take_graph(b, graph) == PLU_OK) return &b->builder;
    close_builder(&b->builder);
    return NULL;
}
