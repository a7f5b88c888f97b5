/* split.c: copies the two sides of a cut into pieces of their own. Vertices keep their relative order. */
#include "analyze/order/piece.h"

typedef struct {
    int32_t vertices[3];
    int64_t edges[3];
} tally;

typedef struct {
    const plu_piece *piece;
    const uint8_t *side;
    plu_piece *half;
    int32_t *separator;
    int32_t *number; /* in its half; -1 in the separator */
    int32_t leaf_size;
    tally before[PLU_MAX_CHUNKS + 1];
} splitting;

static void count_sides(void *job, plu_chunk chunk) {
    splitting *s = job;
    const int32_t *degree = s->piece->graph.degree;
    int32_t left = 0, right = 0;
    int64_t left_edges = 0, right_edges = 0;
    for (int32_t v = chunk.begin; v < chunk.end; v++) {
        int32_t is_left = s->side[v] == PLU_LEFT_PART, is_right = s->side[v] == PLU_RIGHT_PART;
        left += is_left;
        left_edges += degree[v] & -is_left;
        right += is_right;
        right_edges += degree[v] & -is_right;
    }
    s->before[chunk.index + 1] =
        (tally){{left, right, chunk.end - chunk.begin - left - right}, {left_edges, right_edges}};
}

static void number_vertices(void *job, plu_chunk chunk) {
    const splitting *s = job;
    int32_t *names[3] = {s->half[PLU_LEFT_PART].name, s->half[PLU_RIGHT_PART].name, s->separator};
    tally next = s->before[chunk.index];
    for (int32_t v = chunk.begin; v < chunk.end;) {
        uint8_t side = s->side[v];
        int32_t number = next.vertices[side], hidden = -(side == PLU_SEPARATOR);
        for (; v < chunk.end && s->side[v] == side; v++, number++) {
            names[side][number] = s->piece->name[v];
            s->number[v] = number | hidden;
        }
        next.vertices[side] = number;
    }
}

static void copy_lists(void *job, plu_chunk chunk) {
    const splitting *s = job;
    const plu_weighted *graph = &s->piece->graph;
    const int32_t *restrict number = s->number;
    const bool bare = s->piece->levels.suffice; /* then the degrees only tell the size of the work */
    int64_t next[2];
    for (int side = 0; side < 2; side++) next[side] = s->half[side].first_edge + s->before[chunk.index].edges[side];
    for (int32_t v = chunk.begin; v < chunk.end; v++) {
        uint8_t side = s->side[v];
        if (side == PLU_SEPARATOR || s->half[side].graph.n <= s->leaf_size) continue;
        const plu_weighted *half = &s->half[side].graph;
        const int32_t *restrict from = plu_neighbours(graph, v);
        int32_t *restrict to = half->adjacent + next[side];
        int32_t kept = bare ? graph->degree[v] : 0;
        for (int32_t k = 0, degree = graph->degree[v] - kept; k < degree; k++) {
            to[kept] = number[from[k]];
            kept += to[kept] >= 0;
        }
        half->start[number[v]] = next[side];
        half->degree[number[v]] = kept;
        half->weight[number[v]] = graph->weight[v];
        next[side] += kept;
    }
}

bool plu_piece_split(plu_scratch *scratch, const plu_dissection *d, const plu_piece *piece, const plu_cut *cut,
                     plu_piece half[2]) {
    int32_t n = piece->graph.n;
    int chunks = plu_chunk_count(n, piece->graph.edges);
    splitting s = {.piece = piece,
                   .side = cut->side,
                   .half = half,
                   .number = PLU_TAKE(scratch, int32_t, n),
                   .leaf_size = d->leaf_size};
    if (plu_scratch_failed(scratch)) return false;
    plu_for_chunks(n, chunks, count_sides, &s);
    for (int k = 0; k < chunks; k++) {
        for (int side = 0; side < 3; side++) {
            s.before[k + 1].vertices[side] += s.before[k].vertices[side];
            s.before[k + 1].edges[side] += s.before[k].edges[side];
        }
    }
    const tally *all = &s.before[chunks];
    for (int side = 0; side < 2; side++) {
        half[side] = *piece;
        half[side].graph.n = all->vertices[side];
        half[side].graph.edges = all->edges[side];
        half[side].graph.total_weight = cut->weight[side];
        half[side].half = side;
        half[side].store = 1 - piece->store;
        if (side == PLU_RIGHT_PART) {
            half[side].first += all->vertices[PLU_LEFT_PART];
            half[side].first_edge += all->edges[PLU_LEFT_PART];
        }
        plu_piece_place(d, &half[side]);
    }
    s.separator = d->order + piece->first + n - all->vertices[PLU_SEPARATOR];
    plu_for_chunks(n, chunks, number_vertices, &s);
    plu_for_chunks(n, chunks, copy_lists, &s);
    return true;
}
