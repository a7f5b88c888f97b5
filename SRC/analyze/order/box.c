/* box.c: recognizes a 5- or 7-point grid that is numbered along its axes. Its distances from the corners need no
 * search, those from opposite corners have the same level sets, and no other cut is better than these diagonal ones. */
#include "analyze/order/levels.h"

enum { AXES = 3 };

typedef struct {
    const plu_weighted *graph;
    int axes;
    int32_t stride[AXES], length[AXES];
    plu_level_field *field;
    int32_t first_name;
    bool fits[PLU_MAX_CHUNKS];
} box;

/* Vertex 0 would be a corner, whose neighbours are the strides. */
static bool find_shape(box *b) {
    const int32_t *stride = plu_neighbours(b->graph, 0);
    b->axes = b->graph->degree[0];
    if (b->axes < 2 || b->axes > AXES || stride[0] != 1) return false;
    for (int axis = 0; axis < AXES; axis++) {
        const int32_t next = axis + 1 < b->axes ? stride[axis + 1] : b->graph->n;
        b->stride[axis] = axis < b->axes ? stride[axis] : next;
        b->length[axis] = next / b->stride[axis];
        if (next % b->stride[axis] != 0) return false;
    }
    return true;
}

static bool has_stencil(const box *b, int32_t v, const int32_t at[AXES]) {
    const int32_t *neighbour = plu_neighbours(b->graph, v), *end = neighbour + b->graph->degree[v];
    for (int axis = AXES - 1; axis >= 0; axis--)
        if (at[axis] > 0 && (neighbour == end || v - *neighbour++ != b->stride[axis])) return false;
    for (int axis = 0; axis < AXES; axis++)
        if (at[axis] + 1 < b->length[axis] && (neighbour == end || *neighbour++ - v != b->stride[axis])) return false;
    return neighbour == end;
}

/* The bits of a field's number tell at which end of the first axes its corner lies. */
static void measure_chunk(void *job, plu_chunk chunk) {
    box *b = job;
    int32_t at[AXES];
    for (int axis = 0; axis < AXES; axis++) at[axis] = chunk.begin / b->stride[axis] % b->length[axis];
    for (int32_t v = chunk.begin; v < chunk.end; v++) {
        if (!has_stencil(b, v, at)) return;
        for (int k = 0; k < 1 << (b->axes - 1); k++)
            b->field[k].level[b->first_name + v] =
                (k & 1 ? b->length[0] - 1 - at[0] : at[0]) + (k & 2 ? b->length[1] - 1 - at[1] : at[1]) + at[2];
        for (int axis = 0; axis < AXES && ++at[axis] == b->length[axis]; axis++) at[axis] = 0;
    }
    b->fits[chunk.index] = true;
}

bool plu_levels_of_box(const plu_weighted *graph, int32_t first_name, plu_levels *levels) {
    box b = {.graph = graph, .field = levels->field, .first_name = first_name};
    const int chunks = plu_chunk_count(graph->n, graph->edges);
    if (levels->has_depth || !find_shape(&b)) return false;
    plu_for_chunks(graph->n, chunks, measure_chunk, &b);
    for (int k = 0; k < chunks; k++)
        if (!b.fits[k]) return false;
    levels->suffice = true;
    levels->count = 1 << (b.axes - 1);
    for (int k = 0; k < levels->count; k++) levels->field[k].high = b.length[0] + b.length[1] + b.length[2] - AXES;
    return true;
}
