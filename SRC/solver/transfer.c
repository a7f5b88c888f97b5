/* transfer.c: moves vectors between the caller's arrays, the solver's space and its room on the host. */
#include "matrix/view.h"
#include "solver/handle.h"

static plu_dense columns_of(const plu_vectors *v, const plu_dense *view, int64_t first, int64_t count) {
    const plu_block all = plu_block_of(view), some = plu_columns(v, &all, first, count);
    return (plu_dense){some.rows, count, some.values, some.ld, view->type, view->memory};
}

static plu_status copy(plu_solver *s, const plu_dense *from, const plu_dense *to) {
    return plu_vectors_agree(&s->engine->vectors, plu_copy_dense(&s->common, from, to));
}

plu_status plu_fetch_columns(plu_solver *s, const plu_dense *view, int64_t first, const plu_block *block) {
    const plu_vectors *v = &s->engine->vectors;
    const plu_dense from = columns_of(v, view, first, block->cols), to = plu_view_of(v, block);
    return copy(s, &from, &to);
}

plu_status plu_check_finite_columns(plu_solver *s, const char *name, const plu_dense *b, int64_t first, int64_t count) {
    const plu_engine *engine = s->engine;
    const plu_vectors *v = &engine->vectors;
    plu_dense host = {b->rows, 1, NULL, 0, v->type, PLU_HOST};
    PLU_CHECK(plu_host_vector(s, &host.values));
    for (int64_t j = first; j < first + count; j++) {
        const plu_dense column = columns_of(v, b, j, 1);
        const plu_block block = plu_block_of(&host);
        PLU_CHECK(copy(s, &column, &host));
        PLU_CHECK(plu_vectors_agree(v, plu_check_finite(&s->common.context, name, &block, v->type,
                                                        engine->first_row + engine->base, j + engine->base)));
    }
    return PLU_OK;
}

plu_status plu_deliver_columns(plu_solver *s, const plu_block *block, const plu_dense *view, int64_t first) {
    const plu_vectors *v = &s->engine->vectors;
    const plu_dense from = plu_view_of(v, block), to = columns_of(v, view, first, block->cols);
    return copy(s, &from, &to);
}

plu_status plu_host_vector(plu_solver *s, void **values) {
    plu_vectors on_host = s->engine->vectors;
    plu_block block = {0};
    on_host.space = &s->common.host;
    PLU_CHECK(plu_room_reserve(&on_host, &s->on_host, 1, &block));
    *values = block.values;
    return PLU_OK;
}

plu_status plu_move_vector(plu_solver *s, const plu_block *x, plu_memory to) {
    plu_dense host = {.rows = x->rows, .cols = 1, .type = s->engine->vectors.type};
    PLU_CHECK(plu_host_vector(s, &host.values));
    return to == PLU_HOST ? plu_deliver_columns(s, x, &host, 0) : plu_fetch_columns(s, &host, 0, x);
}

plu_status plu_add_moduli(plu_solver *s, const plu_block *x, double *sum) {
    PLU_CHECK(plu_move_vector(s, x, PLU_HOST));
    for (int64_t i = 0; i < x->rows; i++) sum[i] += cabs(plu_value_at(s->on_host.values, s->engine->vectors.type, i));
    return PLU_OK;
}

plu_status plu_host_reals(plu_solver *s, double **pair) {
    plu_vectors reals = s->engine->vectors;
    plu_block block = {0};
    reals.space = &s->common.host, reals.type = PLU_DOUBLE;
    PLU_CHECK(plu_room_reserve(&reals, &s->moduli, 2, &block));
    *pair = block.values;
    for (int64_t i = 0; i < 2 * reals.rows; i++) (*pair)[i] = 0;
    return PLU_OK;
}

plu_status plu_denominators(plu_solver *s, plu_transpose op, const plu_iterate *one, double **pair) {
    PLU_CHECK(plu_host_reals(s, pair));
    double *x = *pair + one->x.rows;
    PLU_CHECK(plu_add_moduli(s, &one->x, x));
    PLU_CHECK(s->engine->ops->magnitudes(s->engine, op, x, *pair));
    return plu_add_moduli(s, &one->b, *pair);
}
