/* weights.c: see weights.h. The rule for a matrix is in vanka/kernels/weights.h. */
#include "vanka/weights.h"
#include "base/fingerprint.h"
#include "matrix/view.h"
#include "vanka/inverses.h"

#include <complex.h>
#include <math.h>
#include <string.h>

enum { PROBES = 8, NOISE = 8 /* eps */ };

static plu_status reserve(const plu_vectors *v, plu_row_weights *weights) {
    weights->space = v->space;
    if (!weights->weight) PLU_CHECK(plu_space_new(v->space, &weights->weight, v->rows, sizeof *weights->weight));
    if (!weights->by_solution) PLU_CHECK(plu_space_new(v->space, &weights->by_solution, v->rows, sizeof(double)));
    return weights->kind ? PLU_OK : plu_space_new(v->space, &weights->kind, v->rows, sizeof *weights->kind);
}

void plu_row_weights_free(plu_row_weights *weights) {
    plu_space_free(weights->space, weights->weight);
    plu_space_free(weights->space, weights->by_solution);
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

static plu_status send_reals(const plu_vectors *v, const double *host, double *values) {
    return plu_space_copy(v->space, values, v->space->memory, host, PLU_HOST, (size_t)v->rows * sizeof *host);
}

static plu_status fetch_reals(const plu_vectors *v, const double *values, double *host) {
    return plu_space_copy(v->space, host, PLU_HOST, values, v->space->memory, (size_t)v->rows * sizeof *host);
}

/* Each of the host's `sizes` becomes the 2-norm of itself and x's entry. */
static plu_status gather_sizes(const plu_vectors *v, const plu_block *x, double *sizes) {
    plu_space *space = v->space;
    const size_t size = plu_type_size(v->type);
    void *host = plu_allocate(space->context, v->rows, size, false);
    if (!host) return PLU_ERR_NOMEM;
    plu_status status = plu_space_copy(space, host, PLU_HOST, x->values, space->memory, (size_t)v->rows * size);
    for (int64_t i = 0; i < v->rows && status == PLU_OK; i++) {
        const double complex entry = plu_value_at(host, v->type, i);
        const double modulus = cimag(entry) == 0 ? fabs(creal(entry)) : cabs(entry);
        sizes[i] = sizes[i] == 0 ? modulus : hypot(sizes[i], modulus);
    }
    plu_free(space->context, host);
    return status;
}

/* About twice the 2-norm of each row of A diag(unit), from products with random vectors. `unit` may be NULL for ones.
 */
static plu_status probe_rows(const plu_linear_map *a, const double *unit, const plu_block *work, double *sizes) {
    const plu_vectors *v = a->vectors;
    const plu_block x = plu_column(v, work, 0), y = plu_column(v, work, 1);
    memset(sizes, 0, (size_t)v->rows * sizeof *sizes);
    for (int probe = 0; probe < PROBES; probe++) {
        PLU_CHECK(plu_random_vector(v->space, v->type, v->rows, probe, x.values));
        if (unit) PLU_CHECK(plu_vectors_scale(v, unit, false, &x, &x));
        PLU_CHECK(a->multiply(a->self, &x, &y));
        PLU_CHECK(gather_sizes(v, &y, sizes));
    }
    return PLU_OK;
}

plu_status plu_weigh_operator(const plu_linear_map *a, const plu_block *work, plu_row_weights *weights) {
    plu_status status = PLU_OK;
    const plu_vectors *v = a->vectors;
    double *sizes = NULL;
    PLU_TRY(reserve(v, weights));
    PLU_TRY(PLU_NEW(v->space->context, &sizes, v->rows));
    PLU_TRY(probe_rows(a, NULL, work, sizes));
    for (int64_t i = 0; i < v->rows; i++) sizes[i] = plu_weight_for(sizes[i]);
    status = send_reals(v, sizes, weights->weight);
done:
    plu_free(v->space->context, sizes);
    return status;
}

/* A solution's rows, on the host. */
typedef struct {
    double *weight, *residual, *unit;
    double *terms, *leading; /* about |A||x|, and the same for the large entries of x alone */
} solved_rows;

static plu_status send_vector(const plu_vectors *v, const double *reals, const plu_block *x) {
    plu_space *space = v->space;
    const size_t size = plu_type_size(v->type);
    void *host = plu_allocate(space->context, v->rows, size, false);
    if (!host) return PLU_ERR_NOMEM;
    for (int64_t i = 0; i < v->rows; i++) plu_value_put(host, v->type, i, reals[i]);
    plu_status status = plu_space_copy(space, x->values, space->memory, host, PLU_HOST, (size_t)v->rows * size);
    plu_free(space->context, host);
    return status;
}

/* About |A| times the host's `unit`. `reals` is a spare array in the space. */
static plu_status sum_terms(const plu_linear_map *a, const plu_csr *matrix, const double *unit, const plu_block *work,
                            double *reals, double *terms) {
    const plu_vectors *v = a->vectors;
    plu_residual_norms norms;
    if (!matrix) PLU_CHECK(send_reals(v, unit, reals));
    if (!matrix) return probe_rows(a, reals, work, terms);
    plu_residual_job job = {matrix, .b = plu_column(v, work, 0), .x = plu_column(v, work, 1),
                            .r = plu_column(v, work, 2), .sizes = reals};
    PLU_CHECK(send_vector(v, unit, &job.x));
    PLU_CHECK(plu_vectors_zero(v, &job.b));
    PLU_CHECK(v->kernels->residual(v->space, &job, &norms));
    return fetch_reals(v, reals, terms);
}

static plu_status measure_rows(const plu_linear_map *a, const plu_csr *matrix, const plu_block *b, const plu_block *x,
                               double share, const plu_block *work, double *reals, const solved_rows *rows) {
    const plu_vectors *v = a->vectors;
    const plu_block r = plu_column(v, work, 0);
    double largest = 0;
    PLU_CHECK(a->multiply(a->self, x, &r));
    PLU_CHECK(plu_vectors_add(v, 1, b, -1, &r));
    PLU_CHECK(gather_sizes(v, &r, rows->residual));
    PLU_CHECK(gather_sizes(v, x, rows->unit));
    PLU_CHECK(sum_terms(a, matrix, rows->unit, work, reals, rows->terms));
    for (int64_t i = 0; i < v->rows; i++) largest = PLU_MAX(largest, rows->unit[i]);
    for (int64_t i = 0; i < v->rows; i++) rows->unit[i] = rows->unit[i] < share * largest ? 0 : rows->unit[i];
    return sum_terms(a, matrix, rows->unit, work, reals, rows->leading);
}

/* Rows of small unknowns alone may hold nothing but noise, and so may those that a large one enters by a rounding
 * error in place of a zero. Returns the miss of the others, whose weights then bring their terms up to the largest. */
static double reweigh(const plu_vectors *v, const solved_rows *rows) {
    double level = 0, squares = 0, count = 0;
    for (int64_t i = 0; i < v->rows; i++) level = PLU_MAX(level, rows->weight[i] * rows->terms[i]);
    for (int64_t i = 0; i < v->rows; i++) {
        if (!(rows->weight[i] * rows->leading[i] > NOISE * plu_epsilon(v->type) * level)) continue;
        const double terms = PLU_MAX(rows->terms[i], rows->leading[i]), share = rows->residual[i] / terms;
        rows->weight[i] = plu_weight_for(terms / level);
        squares += share * share;
        count++;
    }
    return count > 0 ? sqrt(squares / count) : 0;
}

plu_status plu_weigh_solution(const plu_linear_map *a, const plu_csr *matrix, const plu_block *b, const plu_block *x,
                              double error, const plu_block *work, plu_row_weights *weights, double *miss) {
    plu_status status = PLU_OK;
    const plu_vectors *v = a->vectors;
    const int64_t n = v->rows;
    double *host = NULL;
    PLU_CHECK(PLU_NEW_ZERO(v->space->context, &host, 5 * n));
    const solved_rows rows = {host, host + n, host + 2 * n, host + 3 * n, host + 4 * n};
    PLU_TRY(measure_rows(a, matrix, b, x, sqrt(error), work, weights->by_solution, &rows));
    PLU_TRY(fetch_reals(v, weights->weight, rows.weight));
    *miss = reweigh(v, &rows);
    if (*miss > error) status = send_reals(v, rows.weight, weights->by_solution);
done:
    plu_free(v->space->context, host);
    return status;
}
