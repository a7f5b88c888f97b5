/* levels.c: finds the cheapest level set of a subgraph. */
#include "analyze/order/levels.h"

#include <string.h>

typedef struct {
    int32_t entering, leaving; /* the weight that joins the separator at a level, and that leaves it for the left */
} bin;

typedef struct {
    const plu_weighted *graph;
    const int32_t *name;
    plu_levels *levels;
    bin *histogram[PLU_MAX_FIELDS];
    int32_t level[PLU_MAX_FIELDS];
    plu_cut best[PLU_MAX_FIELDS];
    int chosen;
    uint8_t *side;
} pricing;

static void fill_histogram(const pricing *p, const plu_level_field *field, bin *restrict histogram) {
    const int32_t *restrict level = field->level, *restrict reach = field->reach;
    const int32_t *restrict weight = p->graph->weight, *restrict name = p->name;
    int32_t n = p->graph->n, low = field->low, above = field->high + 1;
    memset(histogram, 0, (size_t)(above - low + 1) * sizeof *histogram);
    if (reach) {
        for (int32_t v = 0; v < n; v++) {
            histogram[level[name[v]] - low].entering += weight[v];
            histogram[PLU_MIN(reach[name[v]], above) - low].leaving += weight[v];
        }
        return;
    }
    /* Near vertices share a bin. Taking them from four places at once, an addition need not wait for the last. */
    int32_t quarter = n / 4;
    for (int32_t first = 0; first < quarter; first++)
        for (int32_t k = 0, v = first; k < 4; k++, v += quarter) histogram[level[name[v]] - low].entering += weight[v];
    for (int32_t v = 4 * quarter; v < n; v++) histogram[level[name[v]] - low].entering += weight[v];
    for (int32_t k = 0; k < above - low; k++) histogram[k + 1].leaving = histogram[k].entering;
}

static void price_field(pricing *p, int k) {
    plu_level_field *field = &p->levels->field[k];
    const bin *histogram = p->histogram[k];
    int32_t base = field->low;
    fill_histogram(p, field, p->histogram[k]);
    while (histogram[field->low - base].entering == 0) field->low++;
    while (histogram[field->high - base].entering == 0) field->high--;

    double least = INFINITY;
    plu_cut cut = {NULL, {0, p->graph->total_weight, 0}};
    for (int32_t level = field->low; level < field->high; level++) {
        bin change = histogram[level - base];
        cut.weight[PLU_LEFT_PART] += change.leaving;
        cut.weight[PLU_SEPARATOR] += change.entering - change.leaving;
        cut.weight[PLU_RIGHT_PART] -= change.entering;
        double cost = plu_cut_cost(cut.weight);
        if (cost < least) {
            least = cost;
            p->best[k] = cut;
            p->level[k] = level;
        }
    }
}

static void price_fields(void *job, plu_chunk fields) {
    for (int k = fields.begin; k < fields.end; k++) price_field(job, k);
}

static void assign_sides(void *job, plu_chunk chunk) {
    const pricing *p = job;
    const plu_level_field *field = &p->levels->field[p->chosen];
    const int32_t *restrict level = field->level, *restrict reach = field->reach, *restrict name = p->name;
    int32_t at = p->level[p->chosen];
    uint8_t *restrict side = p->side;
    for (int32_t v = chunk.begin; v < chunk.end; v++) {
        int32_t own = level[name[v]], highest = reach ? reach[name[v]] : own + 1;
        side[v] = (uint8_t)(PLU_SEPARATOR * (highest > at) - (PLU_SEPARATOR - PLU_RIGHT_PART) * (own > at));
    }
}

void plu_cut_at_level(plu_scratch *scratch, const plu_weighted *graph, const int32_t *name, plu_levels *levels,
                      plu_cut *cut) {
    plu_scratch_mark mark = scratch->top;
    pricing p = {.graph = graph, .name = name, .levels = levels, .side = cut->side};
    int chunks = plu_chunk_count(graph->n, 0);
    for (int k = 0; k < levels->count; k++)
        p.histogram[k] = PLU_TAKE(scratch, bin, (int64_t)levels->field[k].high - levels->field[k].low + 2);
    if (plu_scratch_failed(scratch)) return;
    plu_for_chunks(levels->count, chunks > 1 ? levels->count : 1, price_fields, &p);
    for (int k = 1; k < levels->count; k++)
        if (plu_cut_cost(p.best[k].weight) < plu_cut_cost(p.best[p.chosen].weight)) p.chosen = k;
    if (isfinite(plu_cut_cost(p.best[p.chosen].weight))) {
        plu_for_chunks(graph->n, chunks, assign_sides, &p);
        memcpy(cut->weight, p.best[p.chosen].weight, sizeof cut->weight);
    }
    scratch->top = mark;
}
