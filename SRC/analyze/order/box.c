/* box.c: see box.h. */
#include "analyze/order/box.h"
#include "analyze/order/levels.h"

/* A corner's neighbours are the strides. */
plu_box plu_box_of_corner(int32_t n, const int32_t *neighbour, int32_t degree) {
    if (degree < 2 || degree > PLU_BOX_AXES || neighbour[0] != 1) return (plu_box){0};
    plu_box b = {.fields = 1 << (degree - 1)};
    for (int axis = 0; axis < PLU_BOX_AXES; axis++) {
        const int32_t next = axis + 1 < degree ? neighbour[axis + 1] : n;
        b.stride[axis] = axis < degree ? neighbour[axis] : next;
        b.length[axis] = next / b.stride[axis];
        b.height += b.length[axis] - 1;
        if (next % b.stride[axis] != 0) return (plu_box){0};
    }
    return b;
}

static bool has_stencil(const plu_box *b, const int32_t *neighbour, int32_t degree, int32_t v, const int32_t *at) {
    const int32_t *end = neighbour + degree;
    for (int axis = PLU_BOX_AXES - 1; axis >= 0; axis--)
        if (at[axis] > 0 && (neighbour == end || v - *neighbour++ != b->stride[axis])) return false;
    for (int axis = 0; axis < PLU_BOX_AXES; axis++)
        if (at[axis] + 1 < b->length[axis] && (neighbour == end || *neighbour++ - v != b->stride[axis])) return false;
    return neighbour == end;
}

/* The bits of a field's number tell at which end of the first axes its corner lies. */
bool plu_box_measure(const plu_box *box, const plu_weighted *lists, int32_t first, plu_chunk chunk,
                     int32_t *const level[]) {
    const plu_box b = *box;
    int32_t at[PLU_BOX_AXES];
    for (int axis = 0; axis < PLU_BOX_AXES; axis++) at[axis] = (first + chunk.begin) / b.stride[axis] % b.length[axis];
    for (int32_t v = chunk.begin; v < chunk.end; v++) {
        if (!has_stencil(&b, plu_neighbours(lists, v), lists->degree[v], first + v, at)) return false;
        for (int k = 0; k < b.fields; k++)
            level[k][v] = (k & 1 ? b.length[0] - 1 - at[0] : at[0]) + (k & 2 ? b.length[1] - 1 - at[1] : at[1]) + at[2];
        for (int axis = 0; axis < PLU_BOX_AXES && ++at[axis] == b.length[axis]; axis++) at[axis] = 0;
    }
    return true;
}

typedef struct {
    const plu_weighted *graph;
    plu_box box;
    int32_t *level[PLU_BOX_FIELDS];
    bool fits[PLU_MAX_CHUNKS];
} survey;

static void measure_chunk(void *job, plu_chunk chunk) {
    survey *s = job;
    s->fits[chunk.index] = plu_box_measure(&s->box, s->graph, 0, chunk, s->level);
}

bool plu_levels_of_box(const plu_weighted *graph, int32_t first_name, plu_levels *levels) {
    if (levels->has_depth) return false;
    survey s = {graph, .box = plu_box_of_corner(graph->n, plu_neighbours(graph, 0), graph->degree[0])};
    const int chunks = plu_chunk_count(graph->n, graph->edges);
    if (s.box.fields == 0) return false;
    for (int k = 0; k < s.box.fields; k++) s.level[k] = levels->field[k].level + first_name;
    plu_for_chunks(graph->n, chunks, measure_chunk, &s);
    for (int k = 0; k < chunks; k++)
        if (!s.fits[k]) return false;
    levels->suffice = true;
    levels->count = s.box.fields;
    for (int k = 0; k < levels->count; k++) levels->field[k].high = s.box.height;
    return true;
}
