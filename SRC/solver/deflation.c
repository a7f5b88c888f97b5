/* deflation.c: see deflation.h. */
#include "solver/deflation.h"

/* x = x - along (by^H x) */
static plu_status project(const plu_deflation *null, const plu_vectors *v, const plu_workspace *by,
                          const plu_workspace *along, const plu_block *x) {
    const plu_block tests = {by->values, v->rows, null->count, v->rows};
    const plu_block basis = {along->values, v->rows, null->count, v->rows};
    plu_number *c = null->coefficients;
    /* A second pass removes what rounding left of a large component. */
    for (int64_t k = 0; null->count > 0 && k < 2 * x->cols; k++) {
        const plu_block column = plu_column(v, x, k / 2);
        PLU_CHECK(plu_vectors_dots(v, &tests, &column, c));
        for (int64_t j = 0; j < null->count; j++) c[j] = (plu_number){-c[j].re, -c[j].im};
        PLU_CHECK(plu_vectors_combine(v, &basis, c, &column));
    }
    return PLU_OK;
}

plu_status plu_deflate_rhs(const plu_deflation *null, const plu_vectors *v, int side, const plu_block *b) {
    return project(null, v, &null->vectors[side], &null->duals[side], b);
}

plu_status plu_deflate_solution(const plu_deflation *null, const plu_vectors *v, int side, const plu_block *x) {
    return project(null, v, &null->duals[side], &null->vectors[side], x);
}

/* Puts x after the first `count` columns. A full workspace is doubled. */
static plu_status append(const plu_vectors *v, plu_workspace *workspace, int64_t count, const plu_block *x) {
    plu_block all = {workspace->values, v->rows, count, v->rows};
    if (count == workspace->cols) {
        plu_workspace larger = {0};
        const plu_block old = all;
        plu_status status = plu_workspace_reserve(v, &larger, PLU_MAX(2 * count, 1), &all);
        if (status == PLU_OK && count > 0) status = plu_vectors_copy(v, &old, &all);
        plu_workspace_free(status == PLU_OK ? workspace : &larger);
        if (status != PLU_OK) return status;
        *workspace = larger;
    }
    const plu_block last = plu_column(v, &all, count);
    return plu_vectors_copy(v, x, &last);
}

plu_status plu_deflation_add(plu_deflation *null, const plu_vectors *v, const plu_block vectors[2],
                             const plu_block duals[2]) {
    plu_number *coefficients = NULL;
    plu_status status = plu_vectors_agree(v, PLU_NEW(v->space->context, &coefficients, null->count + 1));
    plu_free(v->space->context, status == PLU_OK ? null->coefficients : coefficients);
    if (status != PLU_OK) return status;
    null->coefficients = coefficients;
    for (int side = PLU_RIGHT; side <= PLU_LEFT; side++) {
        plu_number product = {0, 0};
        PLU_CHECK(plu_deflate_solution(null, v, side, &vectors[side]));
        PLU_CHECK(plu_deflate_rhs(null, v, side, &duals[side]));
        PLU_CHECK(plu_vectors_dots(v, &duals[side], &vectors[side], &product));
        PLU_CHECK(plu_vectors_add(v, 1 / product.re, &duals[side], 0, &duals[side]));
        PLU_CHECK(append(v, &null->vectors[side], null->count, &vectors[side]));
        PLU_CHECK(append(v, &null->duals[side], null->count, &duals[side]));
    }
    null->count++;
    return PLU_OK;
}

void plu_deflation_free(plu_context *context, plu_deflation *null) {
    for (int side = PLU_RIGHT; side <= PLU_LEFT; side++) {
        plu_workspace_free(&null->vectors[side]);
        plu_workspace_free(&null->duals[side]);
    }
    plu_free(context, null->coefficients);
    *null = (plu_deflation){0};
}
