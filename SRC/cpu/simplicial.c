/* simplicial.c: the memory of simplicial.h. */
#include "cpu/simplicial.h"
#include "base/type.h"

#include <math.h>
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

plu_status plu_simplicial_open(plu_context *context, const plu_csr *a, int32_t blocks, int64_t entries,
                               plu_simplicial *f) {
    const int64_t n = a->rows;
    *f = (plu_simplicial){.n = a->rows, .blocks = blocks, .most_flops = HUGE_VAL};
    PLU_CHECK(PLU_NEW(context, &f->row_at, 3 * n + blocks + 1));
    f->col_at = f->row_at + n;
    f->col_position = f->col_at + n;
    f->block_start = f->col_position + n;
    PLU_CHECK(PLU_NEW(context, &f->start, 2 * n + 1));
    f->diagonal = f->start + n + 1;
    f->start[0] = 0;
    f->work = plu_allocate(context, n, plu_type_size(a->type), true);
    return f->work ? plu_simplicial_reserve(context, a->type, 0, entries, f) : PLU_ERR_NOMEM;
}

void plu_simplicial_close(plu_context *context, plu_simplicial *f) {
    void *const arrays[] = {f->row_at, f->start, f->work, f->index, f->values};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) plu_free(context, arrays[k]);
    *f = (plu_simplicial){0};
}
