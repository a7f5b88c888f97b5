/* null_space.c: see null_space.h. */
#include "solver/null_space.h"
#include "matrix/view.h"

#include <complex.h>
#include <math.h>

static plu_status upload(const plu_null_space *null, const plu_vectors *v, int side, bool conjugate,
                         const plu_block *basis) {
    plu_status status = PLU_OK;
    plu_context *context = v->space->context;
    plu_space host = plu_host_space(context);
    int64_t count = null->rows * null->count;
    void *values = NULL;
    if (null->rows != v->rows)
        return plu_fail(context, PLU_ERR_ARG, "the null vectors have %" PRId64 " rows, but A has %" PRId64, null->rows,
                        v->rows);
    PLU_TRY(plu_space_new(&host, &values, count, plu_type_size(v->type)));
    for (int64_t k = 0; k < count; k++) {
        double complex value = null->given[side][k];
        if (!plu_is_complex(v->type) && cimag(value) != 0)
            PLU_TRY(plu_fail(context, PLU_ERR_ARG, "the null vectors are complex, but A is real"));
        plu_value_put(values, v->type, k, conjugate ? conj(value) : value);
    }
    if (count > 0)
        PLU_TRY(plu_space_copy(v->space, basis->values, v->space->memory, values, PLU_HOST,
                               (size_t)count * plu_type_size(v->type)));
done:
    plu_free(context, values);
    return status;
}

plu_status plu_orthonormalize_last(const plu_vectors *v, const plu_block *basis, plu_number *coefficients,
                                   double norms[2]) {
    const plu_block known = plu_columns(v, basis, 0, basis->cols - 1), x = plu_column(v, basis, basis->cols - 1);
    PLU_CHECK(plu_vectors_norm(v, &x, &norms[0]));
    PLU_CHECK(plu_project(v, &known, coefficients, &x));
    PLU_CHECK(plu_vectors_norm(v, &x, &norms[1]));
    return norms[1] > 0 ? plu_vectors_add(v, 1 / norms[1], &x, 0, &x) : PLU_OK;
}

static plu_status orthonormalize(const plu_null_space *null, const plu_vectors *v, const plu_block *basis) {
    for (int64_t count = 1; count <= basis->cols; count++) {
        const plu_block some = plu_columns(v, basis, 0, count);
        double norms[2] = {0};
        PLU_CHECK(plu_orthonormalize_last(v, &some, null->coefficients, norms));
        if (!(norms[1] > 100 * plu_epsilon(v->type) * norms[0]))
            return plu_fail(v->space->context, PLU_ERR_ARG,
                            "null vector %" PRId64 " of %" PRId64 " is zero or depends on the ones before it", count,
                            basis->cols);
    }
    return PLU_OK;
}

static plu_status basis_of(plu_null_space *null, const plu_vectors *v, int side, bool conjugate, plu_block *basis) {
    if (!null->given[side]) side = PLU_RIGHT;
    *basis = null->bases[side][conjugate];
    if (basis->cols > 0) return PLU_OK;
    PLU_CHECK(plu_workspace_reserve(v, &null->workspaces[side][conjugate], null->count, basis));
    PLU_CHECK(plu_vectors_agree(v, upload(null, v, side, conjugate, basis)));
    PLU_CHECK(orthonormalize(null, v, basis));
    null->bases[side][conjugate] = *basis;
    return PLU_OK;
}

plu_status plu_null_space_for(plu_null_space *null, const plu_vectors *v, plu_transpose op,
                              plu_projection *projection) {
    *projection = (plu_projection){.coefficients = null->coefficients};
    if (null->count == 0) return PLU_OK;
    bool conjugate = op == PLU_TRANSPOSE && plu_is_complex(v->type), plain = op == PLU_NO_TRANSPOSE;
    PLU_CHECK(basis_of(null, v, plain ? PLU_LEFT : PLU_RIGHT, conjugate, &projection->of_b));
    return basis_of(null, v, plain ? PLU_RIGHT : PLU_LEFT, conjugate, &projection->of_x);
}

plu_status plu_project(const plu_vectors *v, const plu_block *basis, plu_number *coefficients, const plu_block *x) {
    for (int64_t j = 0; basis->cols > 0 && j < x->cols; j++) {
        const plu_block column = plu_column(v, x, j);
        /* A second pass removes what rounding left of a large component. */
        for (int pass = 0; pass < 2; pass++) PLU_CHECK(plu_vectors_deflate(v, basis, &column, coefficients));
    }
    return PLU_OK;
}

plu_status plu_project_rhs(const plu_vectors *v, const plu_projection *projection, const plu_block *b) {
    for (int64_t j = 0; projection->of_b.cols > 0 && j < b->cols; j++) {
        const plu_block column = plu_column(v, b, j);
        double before = 0, after = 0;
        PLU_CHECK(plu_vectors_norm(v, &column, &before));
        PLU_CHECK(plu_project(v, &projection->of_b, projection->coefficients, &column));
        PLU_CHECK(plu_vectors_norm(v, &column, &after));
        if (isnormal(before * before * plu_epsilon(v->type) * plu_epsilon(v->type)) && /* the squares were in range */
            after < plu_epsilon(v->type) / 4 * before)
            PLU_CHECK(plu_vectors_zero(v, &column));
    }
    return PLU_OK;
}

void plu_null_space_forget_bases(plu_null_space *null) {
    for (int k = 0; k < 4; k++) {
        plu_workspace_free(&null->workspaces[k / 2][k % 2]);
        null->bases[k / 2][k % 2] = (plu_block){0};
    }
}

void plu_null_space_free(plu_context *context, plu_null_space *null) {
    plu_null_space_forget_bases(null);
    plu_free(context, null->given[PLU_RIGHT]);
    plu_free(context, null->given[PLU_LEFT]);
    plu_free(context, null->coefficients);
    *null = (plu_null_space){0};
}
