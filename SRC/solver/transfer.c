/* transfer.c: moves vectors between the caller's arrays, the solver's space and its workspace on the host. */
#include "base/fingerprint.h"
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
    PLU_CHECK(plu_workspace_reserve(&on_host, &s->on_host, 1, &block));
    *values = block.values;
    return PLU_OK;
}

plu_status plu_move_vector(plu_solver *s, const plu_block *x, plu_memory to) {
    plu_dense host = {.rows = x->rows, .cols = 1, .type = s->engine->vectors.type};
    PLU_CHECK(plu_host_vector(s, &host.values));
    return to == PLU_HOST ? plu_deliver_columns(s, x, &host, 0) : plu_fetch_columns(s, &host, 0, x);
}

plu_status plu_read_scaled(plu_solver *s, const plu_block *x, const double *scale, bool divide, double complex *to) {
    const plu_vectors *v = &s->engine->vectors;
    plu_block scaled = *x;
    if (scale) PLU_CHECK(plu_reserve(s, PLU_TRANSFER_SCALED, 1, &scaled));
    if (scale) PLU_CHECK(plu_vectors_scale(v, scale, divide, x, &scaled));
    PLU_CHECK(plu_move_vector(s, &scaled, PLU_HOST));
    for (int64_t i = 0; i < v->rows; i++) to[i] = plu_value_at(s->on_host.values, v->type, i);
    return PLU_OK;
}

static plu_status send_scaled(plu_solver *s, const double *scale, bool divide, const plu_block *x) {
    PLU_CHECK(plu_move_vector(s, x, PLU_DEVICE));
    return scale ? plu_vectors_scale(&s->engine->vectors, scale, divide, x, x) : PLU_OK;
}

plu_status plu_write_scaled(plu_solver *s, const double complex *from, const double *scale, bool divide,
                            const plu_block *x) {
    void *host = NULL;
    PLU_CHECK(plu_host_vector(s, &host));
    for (int64_t i = 0; i < x->rows; i++) plu_value_put(host, s->engine->vectors.type, i, from[i]);
    return send_scaled(s, scale, divide, x);
}

double plu_arbitrary(int64_t row, int64_t index) {
    uint64_t low = 0, high = 0;
    plu_fingerprint_add(&low, &high, row, (uint32_t)index);
    return (double)(low >> 11) * 0x1p-52 - 1;
}

plu_status plu_write_arbitrary(plu_solver *s, int64_t index, const double *scale, bool divide, const plu_block *x) {
    void *host = NULL;
    PLU_CHECK(plu_host_vector(s, &host));
    for (int64_t i = 0; i < x->rows; i++)
        plu_value_put(host, s->engine->vectors.type, i, plu_arbitrary(s->engine->first_row + i, index));
    return send_scaled(s, scale, divide, x);
}

plu_status plu_conjugate_columns(plu_solver *s, const plu_block *x) {
    const plu_vectors *v = &s->engine->vectors;
    for (int64_t j = 0; j < x->cols; j++) {
        const plu_block column = plu_column(v, x, j);
        PLU_CHECK(plu_move_vector(s, &column, PLU_HOST));
        for (int64_t i = 0; i < v->rows; i++)
            plu_value_put(s->on_host.values, v->type, i, conj(plu_value_at(s->on_host.values, v->type, i)));
        PLU_CHECK(plu_move_vector(s, &column, PLU_DEVICE));
    }
    return PLU_OK;
}

plu_status plu_largest_row(plu_solver *s, const void *values, int64_t *row) {
    const plu_vectors *v = &s->engine->vectors;
    double largest = 0, first = -(double)(s->engine->n - 1); /* negated */
    for (int64_t i = 0; i < v->rows; i++) largest = fmax(largest, plu_modulus(plu_value_at(values, v->type, i)));
    PLU_CHECK(plu_vectors_reduce(v, PLU_LARGEST, &largest, 1));
    for (int64_t i = v->rows - 1; i >= 0; i--)
        if (plu_modulus(plu_value_at(values, v->type, i)) == largest) first = -(double)(s->engine->first_row + i);
    PLU_CHECK(plu_vectors_reduce(v, PLU_LARGEST, &first, 1));
    *row = -(int64_t)first;
    return PLU_OK;
}

plu_status plu_spread_of_scales(plu_solver *s, double *spread) {
    const plu_vectors *v = &s->engine->vectors;
    const double *scales[] = {s->engine->row_scale, s->engine->col_scale};
    double *host = NULL, extremes[4] = {0}; /* the largest scale and the largest inverse, of rows and of columns */
    size_t bytes = (size_t)v->rows * sizeof *host;
    plu_status status = PLU_NEW_ROWS(s, &host);
    for (int k = 0; k < 4 && status == PLU_OK; k += 2) {
        status = plu_vectors_agree(v, plu_space_copy(v->space, host, PLU_HOST, scales[k / 2], v->space->memory, bytes));
        for (int64_t i = 0; i < v->rows; i++) {
            extremes[k] = fmax(extremes[k], host[i]);
            extremes[k + 1] = fmax(extremes[k + 1], 1 / host[i]);
        }
    }
    plu_free(&s->common.context, host);
    if (status == PLU_OK) status = plu_vectors_reduce(v, PLU_LARGEST, extremes, 4);
    *spread = (extremes[0] * extremes[1]) * (extremes[2] * extremes[3]);
    return status;
}

plu_status plu_scales_are_wild(plu_solver *s, bool *wild) {
    double spread = 0;
    PLU_CHECK(plu_spread_of_scales(s, &spread));
    *wild = spread * sqrt(plu_epsilon(s->engine->vectors.type)) > 1;
    return PLU_OK;
}

plu_status plu_reserve_reals(plu_solver *s, int workspace, int64_t cols, double **values) {
    plu_vectors reals = s->engine->vectors;
    plu_block block = {0};
    reals.type = PLU_DOUBLE;
    PLU_CHECK(plu_workspace_reserve(&reals, &s->workspaces[workspace], cols, &block));
    *values = block.values;
    return PLU_OK;
}

plu_status plu_send_reals(plu_solver *s, const double *host, double *values) {
    const plu_vectors *v = &s->engine->vectors;
    size_t bytes = (size_t)v->rows * sizeof *host;
    return plu_vectors_agree(v, plu_space_copy(v->space, values, v->space->memory, host, PLU_HOST, bytes));
}
