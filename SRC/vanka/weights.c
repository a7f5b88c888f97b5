/* weights.c: see weights.h. The rule for a matrix is in vanka/kernels/weights.h. */
#include "vanka/weights.h"
#include "base/fingerprint.h"
#include "matrix/view.h"
#include "vanka/inverses.h"

#include <complex.h>
#include <math.h>

enum { PROBES = 8 };

static plu_status reserve(const plu_vectors *v, plu_row_weights *weights) {
    weights->space = v->space;
    if (!weights->weight) PLU_CHECK(plu_space_new(v->space, &weights->weight, v->rows, sizeof *weights->weight));
    return weights->kind ? PLU_OK : plu_space_new(v->space, &weights->kind, v->rows, sizeof *weights->kind);
}

void plu_row_weights_free(plu_row_weights *weights) {
    plu_space_free(weights->space, weights->weight);
    plu_space_free(weights->space, weights->kind);
    *weights = (plu_row_weights){0};
}

plu_status plu_weigh_matrix(const plu_vectors *v, const plu_csr *a, int32_t first_pressure, plu_row_weights *weights) {
    PLU_CHECK(reserve(v, weights));
    const plu_weigh_job job = {*a, plu_is_complex(a->type) ? 2 : 1, first_pressure, weights->kind, weights->weight};
    return plu_vanka_kernels_in(v->space, plu_is_single(a->type) ? PLU_FLOAT : PLU_DOUBLE)->weigh(v->space, &job);
}

plu_status plu_random_vector(plu_space *space, plu_type type, int64_t n, int seed, void *x) {
    void *host = plu_allocate(space->context, n, plu_type_size(type), false);
    if (!host) return PLU_ERR_NOMEM;
    for (int64_t i = 0; i < n; i++) {
        uint64_t bits = 0, sign = 0;
        plu_fingerprint_add(&bits, &sign, i, (uint32_t)seed);
        plu_value_put(host, type, i, (sign >> 63 ? -0.5 : 0.5) * (1 + (double)(bits >> 11) * 0x1p-53));
    }
    plu_status status = plu_space_copy(space, x, space->memory, host, PLU_HOST, (size_t)n * plu_type_size(type));
    plu_free(space->context, host);
    return status;
}

plu_status plu_weigh_operator(const plu_linear_map *a, const plu_block *work, plu_row_weights *weights) {
    plu_status status = PLU_OK;
    const plu_vectors *v = a->vectors;
    plu_space *space = v->space;
    const plu_block x = plu_column(v, work, 0), y = plu_column(v, work, 1);
    const size_t n = (size_t)v->rows, size = plu_type_size(v->type);
    double *row_size = NULL;
    void *product = plu_allocate(space->context, v->rows, size, false);
    PLU_TRY(product ? reserve(v, weights) : PLU_ERR_NOMEM);
    PLU_TRY(PLU_NEW_ZERO(space->context, &row_size, v->rows));
    for (int probe = 0; probe < PROBES; probe++) {
        PLU_TRY(plu_random_vector(space, v->type, v->rows, probe, x.values));
        PLU_TRY(a->multiply(a->self, &x, &y));
        PLU_TRY(plu_space_copy(space, product, PLU_HOST, y.values, space->memory, n * size));
        for (int64_t i = 0; i < v->rows; i++) row_size[i] = hypot(row_size[i], cabs(plu_value_at(product, v->type, i)));
    }
    for (int64_t i = 0; i < v->rows; i++) row_size[i] = plu_weight_for(row_size[i]);
    status = plu_space_copy(space, weights->weight, space->memory, row_size, PLU_HOST, n * sizeof *row_size);
done:
    plu_free(space->context, product);
    plu_free(space->context, row_size);
    return status;
}
