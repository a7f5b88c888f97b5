/* simplicial.c: the memory and the schedule of simplicial.h. */
#include "cpu/simplicial.h"
#include "base/loop.h"
#include "base/type.h"

#include <string.h>

plu_status plu_simplicial_reserve(plu_context *context, plu_type type, int64_t used, int64_t wanted,
                                  plu_simplicial *f) {
    if (wanted <= f->capacity) return PLU_OK;
    const int64_t capacity = PLU_MAX(wanted, f->capacity + f->capacity / 2);
    int32_t *index = plu_allocate(context, capacity, sizeof *index, false);
    void *values = index ? plu_allocate(context, capacity, plu_type_size(type), false) : NULL;
    if (values && used > 0) {
        memcpy(index, f->index, (size_t)used * sizeof *index);
        memcpy(values, f->values, (size_t)used * plu_type_size(type));
    }
    plu_free(context, values ? f->index : index);
    if (!values) return PLU_ERR_NOMEM;
    plu_free(context, f->values);
    f->index = index;
    f->values = values;
    f->capacity = capacity;
    return PLU_OK;
}

void plu_simplicial_index_entries(const plu_context *context, const plu_csr *a, const plu_simplicial *f) {
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, a->nnz / 4))
    for (int64_t p = 0; p < a->nnz; p++) f->a_index[p] = f->col_position[a->col[p]];
}

typedef struct {
    const double *from;
    const plu_simplicial *f;
} scales;

static void take_scales(void *job, int64_t begin, int64_t end) {
    const scales *s = job;
    for (int64_t k = begin; k < end; k++) s->f->col_scale[k] = s->from[s->f->col_at[k]];
}

void plu_simplicial_take_scales(const plu_context *context, const plu_scaled *a, const plu_simplicial *f) {
    plu_loop(plu_threads_for(context, f->n), f->n, take_scales, &(scales){a->col_scale, f});
}

static void place_unknowns(const plu_blocks *blocks, const plu_simplicial *f) {
    memcpy(f->block_start, blocks->start, ((size_t)blocks->count + 1) * sizeof *blocks->start);
    for (int32_t k = 0; k < f->n; k++) {
        const int32_t j = f->col_at[k] = blocks->order[k];
        f->col_position[j] = k;
        f->row_at[k] = plu_row_of(blocks->row_of_col, j);
    }
}

plu_status plu_simplicial_open(plu_context *context, const plu_csr *a, const plu_blocks *blocks, plu_simplicial *f) {
    const int64_t n = a->rows, entries = blocks->cost.entries;
    *f = (plu_simplicial){.n = a->rows, .blocks = blocks->count, .most_flops = blocks->most_flops};
    f->unrivalled = n > 2 * PLU_SAMPLE && blocks->below > plu_many_below(a->rows, a->nnz);
    PLU_CHECK(PLU_NEW(context, &f->row_at, 3 * n + f->blocks + 1 + a->nnz));
    f->col_at = f->row_at + n;
    f->col_position = f->col_at + n;
    f->block_start = f->col_position + n;
    f->a_index = f->block_start + f->blocks + 1;
    place_unknowns(blocks, f);
    plu_simplicial_index_entries(context, a, f);
    PLU_CHECK(PLU_NEW(context, &f->start, 2 * n + 1));
    f->diagonal = f->start + n + 1;
    f->start[0] = 0;
    PLU_CHECK(PLU_NEW(context, &f->col_scale, n));
    f->threads = plu_threads_for(context, entries / 4);
    f->work = plu_allocate(context, f->threads * n, plu_type_size(a->type), false);
    return f->work ? plu_simplicial_reserve(context, a->type, 0, entries + entries / 8 + 1, f) : PLU_ERR_NOMEM;
}

static void find_reach(const plu_simplicial *f, int32_t first, int32_t end, int32_t *reach) {
    for (int32_t k = first; k < end; k++) reach[k] = k;
    for (int32_t k = first; k < end && end - first > 1; k++) {
        int32_t lowest = reach[k];
        for (int64_t p = f->start[k]; p < f->diagonal[k]; p++)
            lowest = PLU_MIN(lowest, f->index[p] < first ? k : f->index[p]);
        reach[k] = lowest;
        for (int64_t p = f->diagonal[k] + 1; p < f->start[k + 1]; p++)
            reach[f->index[p]] = PLU_MIN(reach[f->index[p]], k);
    }
}

plu_status plu_simplicial_plan_waves(plu_context *context, int32_t *reach, plu_simplicial *f) {
    const int32_t *start = f->block_start;
    for (int32_t b = 0; b < f->blocks && f->threads > 1; b++) {
        if (start[b + 1] - start[b] > start[f->largest + 1] - start[f->largest]) f->largest = b;
        find_reach(f, start[b], start[b + 1], reach);
    }
    plu_waves_free(context, &f->waves);
    return plu_waves_plan(context, f->threads, f->n, reach, &f->waves);
}

void plu_simplicial_close(plu_context *context, plu_simplicial *f) {
    void *const arrays[] = {f->row_at, f->start,     f->work,   f->group_work,
                            f->index,  f->col_scale, f->values, f->waves.pieces};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) plu_free(context, arrays[k]);
    *f = (plu_simplicial){0};
}
