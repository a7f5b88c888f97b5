/* projection.c: turns coordinates into levels along the axes and the diagonals.
 * Each axis is measured in its own mean edge length, so a stretched grid has the diagonals of a square one. Whatever
 * the coordinates are, infinite or meaningless, the level sets are separators: only their cost depends on them. */
#include "analyze/order/levels.h"

enum { AXES = 3, SAMPLES = 1000 };
static const double LEVELS_PER_EDGE = 4;

/* The first directions[d] rows serve d dimensions. */
static const int directions[AXES + 1] = {0, 1, 4, 7};
static const double plane[][AXES] = {{1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {1, -1, 0}};
static const double space[][AXES] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};

typedef struct {
    const plu_weighted *graph;
    int32_t first_name;
    const int32_t *row;
    int axes, count;
    const double *x[AXES];
    double origin[AXES], scale[AXES];
    int32_t farthest; /* levels are clamped to this distance from 0, which bounds the histograms */
    plu_level_field *field;
    int32_t low[PLU_MAX_CHUNKS][PLU_MAX_FIELDS], high[PLU_MAX_CHUNKS][PLU_MAX_FIELDS];
} projection;

/* Over a sample of the edges that are not at right angles to the axis. */
static double mean_edge_length(const projection *p, const double *x) {
    double sum = 0, count = 0;
    for (uint32_t sample = 0; sample < (uint32_t)PLU_MIN(p->graph->n, SAMPLES); sample++) {
        int32_t v = (int32_t)(plu_scramble(sample) % (uint32_t)p->graph->n);
        const int32_t *neighbour = plu_neighbours(p->graph, v);
        for (int32_t k = 0; k < p->graph->degree[v]; k++) {
            double length = fabs(x[p->row[neighbour[k]]] - x[p->row[v]]);
            if (length > 0 && isfinite(length)) {
                sum += length;
                count++;
            }
        }
    }
    return count > 0 ? sum / count : 1;
}

static void find_levels(void *job, plu_chunk chunk) {
    const projection *p = job;
    const double(*direction)[AXES] = p->axes == AXES ? space : plane;
    double farthest = p->farthest;
    for (int32_t v = chunk.begin; v < chunk.end; v++) {
        double at[AXES] = {0};
        for (int axis = 0; axis < p->axes; axis++)
            at[axis] = (p->x[axis][p->row[v]] - p->origin[axis]) * p->scale[axis];
        for (int k = 0; k < p->count; k++) {
            double along = direction[k][0] * at[0] + direction[k][1] * at[1] + direction[k][2] * at[2];
            along = along > -farthest ? PLU_MIN(along, farthest) : -farthest;
            p->field[k].level[p->first_name + v] = (int32_t)(along + farthest + 0.5);
        }
    }
}

static void find_reaches(void *job, plu_chunk chunk) {
    projection *p = job;
    for (int k = 0; k < p->count; k++) {
        const int32_t *restrict level = p->field[k].level + p->first_name;
        int32_t *restrict reach = p->field[k].reach + p->first_name, low = INT32_MAX, high = 0;
        for (int32_t v = chunk.begin; v < chunk.end; v++) {
            const int32_t *neighbour = plu_neighbours(p->graph, v);
            int32_t highest = level[v];
            for (int32_t e = 0, degree = p->graph->degree[v]; e < degree; e++)
                highest = PLU_MAX(highest, level[neighbour[e]]);
            reach[v] = highest;
            low = PLU_MIN(low, level[v]);
            high = PLU_MAX(high, level[v]);
        }
        p->low[chunk.index][k] = low;
        p->high[chunk.index][k] = high;
    }
}

void plu_levels_project(const plu_weighted *graph, int32_t first_name, const plu_reduced *reduced,
                        const plu_coordinates *coordinates, plu_levels *levels) {
    projection p = {.graph = graph, .first_name = first_name, .row = reduced->row + first_name};
    p.axes = PLU_MIN(coordinates->dimensions, AXES);
    p.count = directions[p.axes];
    p.field = levels->field + levels->count;
    for (int k = 0; k < p.count; k++) p.field[k] = levels->field[PLU_MAX_LANDMARKS + k];
    p.farthest = PLU_MIN(graph->n, 1 << 20);
    for (int axis = 0; axis < p.axes; axis++) {
        p.x[axis] = coordinates->x + (int64_t)axis * reduced->original->n;
        p.origin[axis] = p.x[axis][p.row[0]];
        p.scale[axis] = LEVELS_PER_EDGE / mean_edge_length(&p, p.x[axis]);
    }
    int chunks = plu_chunk_count(graph->n, graph->edges);
    plu_for_chunks(graph->n, chunks, find_levels, &p);
    plu_for_chunks(graph->n, chunks, find_reaches, &p);
    for (int k = 0; k < p.count; k++) {
        p.field[k].low = INT32_MAX;
        p.field[k].high = 0;
        for (int c = 0; c < chunks; c++) {
            p.field[k].low = PLU_MIN(p.field[k].low, p.low[c][k]);
            p.field[k].high = PLU_MAX(p.field[k].high, p.high[c][k]);
        }
    }
    levels->count += p.count;
}
