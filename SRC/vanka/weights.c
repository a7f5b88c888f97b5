/* weights.c: see weights.h. The rules are in vanka/kernels/weights.h and sizing.h. */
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
    if (!weights->by_solution) PLU_CHECK(plu_space_new(v->space, &weights->by_solution, 4 * v->rows, sizeof(double)));
    if (!weights->peaks) PLU_CHECK(plu_space_new(v->space, &weights->peaks, 2, sizeof *weights->peaks));
    return weights->kind ? PLU_OK : plu_space_new(v->space, &weights->kind, v->rows, sizeof *weights->kind);
}

void plu_row_weights_free(plu_row_weights *weights) {
    plu_space_free(weights->space, weights->weight);
    plu_space_free(weights->space, weights->by_solution);
    plu_space_free(weights->space, weights->peaks);
    plu_space_free(weights->space, weights->kind);
    *weights = (plu_row_weights){0};
}

static const plu_vanka_kernels *kernels_for(const plu_vectors *v) {
    return plu_vanka_kernels_in(v->space, plu_is_single(v->type) ? PLU_FLOAT : PLU_DOUBLE);
}

plu_status plu_weigh_matrix(const plu_vectors *v, const plu_csr *a, int32_t first_pressure, plu_row_weights *weights) {
    PLU_CHECK(reserve(v, weights));
    const plu_weigh_job job = {*a, plu_is_complex(a->type) ? 2 : 1, first_pressure, weights->kind, weights->weight};
    return kernels_for(v)->weigh(v->space, &job);
}

plu_status plu_weighted_norm(const plu_linear_map *a, const plu_block *r, const plu_block *spare, double *norm) {
    if (a->weight) PLU_CHECK(plu_vectors_scale(a->vectors, a->weight, false, r, spare));
    return plu_vectors_norm(a->vectors, a->weight ? spare : r, norm);
}

plu_status plu_drop_signs(const plu_vectors *v, const plu_block *x) {
    plu_space *space = v->space;
    const size_t size = plu_type_size(v->type), bytes = (size_t)v->rows * size;
    void *host = plu_allocate(space->context, v->rows, size, false);
    if (!host) return PLU_ERR_NOMEM;
    plu_status status = plu_space_copy(space, host, PLU_HOST, x->values, space->memory, bytes);
    for (int64_t i = 0; status == PLU_OK && i < v->rows; i++)
        plu_value_put(host, v->type, i, cabs(plu_value_at(host, v->type, i)));
    if (status == PLU_OK) status = plu_space_copy(space, x->values, space->memory, host, PLU_HOST, bytes);
    plu_free(space->context, host);
    return status;
}

double plu_random_entry(int64_t i, int seed) {
    uint64_t bits = 0, sign = 0;
    plu_fingerprint_add(&bits, &sign, i, (uint32_t)seed);
    return (sign >> 63 ? -0.5 : 0.5) * (1 + (double)(bits >> 11) * 0x1p-53);
}

plu_status plu_random_vector(plu_space *space, plu_type type, int64_t n, int seed, void *x) {
    void *host = plu_allocate(space->context, n, plu_type_size(type), false);
    if (!host) return PLU_ERR_NOMEM;
#pragma omp parallel for num_threads(plu_threads_for(space->context, n))
    for (int64_t i = 0; i < n; i++) plu_value_put(host, type, i, plu_random_entry(i, seed));
    plu_status status = plu_space_copy(space, x, space->memory, host, PLU_HOST, (size_t)n * plu_type_size(type));
    plu_free(space->context, host);
    return status;
}

static plu_sizing_job sizing_job(const plu_vectors *v, const plu_csr *matrix, const plu_row_weights *weights) {
    double *reals = weights->by_solution;
    return (plu_sizing_job){.rows = {.a = matrix ? *matrix : (plu_csr){.rows = (int32_t)v->rows},
                                     .parts = plu_is_complex(v->type) ? 2 : 1,
                                     .weight = weights->weight},
                            .by_solution = reals,
                            .unit = reals + v->rows,
                            .terms = reals + 2 * v->rows,
                            .leading = reals + 3 * v->rows,
                            .largest = weights->peaks,
                            .level = weights->peaks + 1};
}

static plu_status run(const plu_vectors *v, plu_sizing_job *job, plu_sizing_step step) {
    job->step = step;
    return kernels_for(v)->size(v->space, job);
}

static plu_status start_sizes(const plu_vectors *v, plu_sizing_job *job, const plu_block *vector, double *sizes) {
    job->vector = vector->values;
    job->sizes = sizes;
    return v->space->ops->zero(v->space, sizes, (size_t)v->rows * sizeof *sizes);
}

/* About twice the 2-norm of each row of A diag(unit), from products with random vectors. A NULL `unit` is ones. */
static plu_status probe_rows(const plu_linear_map *a, plu_sizing_job *job, const double *unit, const plu_block *work,
                             double *sizes) {
    const plu_vectors *v = a->vectors;
    const plu_block x = plu_column(v, work, 0), y = plu_column(v, work, 1);
    PLU_CHECK(start_sizes(v, job, &y, sizes));
    for (int probe = 0; probe < PROBES; probe++) {
        PLU_CHECK(plu_random_vector(v->space, v->type, v->rows, probe, x.values));
        if (unit) PLU_CHECK(plu_vectors_scale(v, unit, false, &x, &x));
        PLU_CHECK(a->multiply(a->self, &x, &y));
        PLU_CHECK(run(v, job, PLU_GATHER_SIZES));
    }
    return PLU_OK;
}

plu_status plu_weigh_operator(const plu_linear_map *a, const plu_block *work, plu_row_weights *weights) {
    PLU_CHECK(reserve(a->vectors, weights));
    plu_sizing_job job = sizing_job(a->vectors, NULL, weights);
    PLU_CHECK(probe_rows(a, &job, NULL, work, weights->weight));
    return run(a->vectors, &job, PLU_INVERT_SIZES);
}

static plu_status probe_terms(const plu_linear_map *a, plu_sizing_job *job, const plu_block *work) {
    PLU_CHECK(probe_rows(a, job, job->unit, work, job->terms));
    PLU_CHECK(run(a->vectors, job, PLU_DROP_SMALL));
    return probe_rows(a, job, job->unit, work, job->leading);
}

plu_status plu_weigh_solution(const plu_linear_map *a, const plu_csr *matrix, const plu_block *b, const plu_block *x,
                              double error, const plu_block *work, plu_row_weights *weights, double *miss) {
    const plu_vectors *v = a->vectors;
    const plu_block r = plu_column(v, work, 0);
    plu_sizing_job job = sizing_job(v, matrix, weights);
    job.large = sqrt(error);
    PLU_CHECK(v->space->ops->zero(v->space, weights->peaks, 2 * sizeof *weights->peaks));
    PLU_CHECK(start_sizes(v, &job, x, job.unit));
    PLU_CHECK(run(v, &job, PLU_GATHER_SIZES));
    PLU_CHECK(matrix ? run(v, &job, PLU_SUM_TERMS) : probe_terms(a, &job, work));
    PLU_CHECK(run(v, &job, PLU_FIND_LEVEL));
    PLU_CHECK(a->multiply(a->self, x, &r));
    PLU_CHECK(plu_vectors_add(v, 1, b, -1, &r));
    job.vector = r.values;
    PLU_CHECK(run(v, &job, PLU_REWEIGH));
    PLU_CHECK(plu_vectors_norm(v, &r, miss));
    *miss /= sqrt((double)v->rows);
    return PLU_OK;
}
