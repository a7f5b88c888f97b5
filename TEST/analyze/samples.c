/* samples.c: small matrices for the tests of analysis. */
#include "samples.h"
#include "analyze/magnitude.h"
#include "support/check.h"
#include "support/heap.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

static void *zeros(int64_t count, size_t size) {
    void *block = calloc((size_t)count + 1, size);
    PLU_REQUIRE(block != NULL);
    return block;
}

static plu_csr empty(int32_t n, int64_t room) {
    return (plu_csr){.rows = n,
                     .cols = n,
                     .start = zeros(n + 1, sizeof(int64_t)),
                     .col = zeros(room, sizeof(int32_t)),
                     .values = zeros(room, sizeof(double))};
}

static void append(plu_csr *a, int32_t i, int32_t j, double value) {
    a->col[a->nnz] = j;
    ((double *)a->values)[a->nnz] = value;
    a->start[i + 1] = ++a->nnz;
}

double *sample_dense(int32_t n) {
    double *dense = zeros((int64_t)n * n, sizeof *dense);
    for (int64_t k = 0; k < (int64_t)n * n; k++) dense[k] = NAN;
    return dense;
}

plu_csr sample_compress(int32_t n, const double *dense) {
    plu_csr a = empty(n, (int64_t)n * n);
    for (int32_t i = 0; i < n; i++) {
        a.start[i + 1] = a.nnz;
        for (int32_t j = 0; j < n; j++)
            if (!isnan(dense[i * n + j])) append(&a, i, j, dense[i * n + j]);
    }
    return a;
}

double *sample_random(uint64_t *seed, int32_t n, double per_row) {
    double *dense = sample_dense(n);
    for (int32_t k = 0; k < per_row * n; k++) {
        int64_t at = plu_test_below(seed, (int64_t)n * n);
        dense[at] = plu_test_uniform(seed);
    }
    return dense;
}

plu_csr sample_grid(int32_t m) {
    plu_csr a = empty(m * m, (int64_t)5 * m * m);
    for (int32_t v = 0; v < m * m; v++) {
        if (v >= m) append(&a, v, v - m, -1);
        if (v % m > 0) append(&a, v, v - 1, -1);
        append(&a, v, v, 4);
        if (v % m < m - 1) append(&a, v, v + 1, -1);
        if (v < m * m - m) append(&a, v, v + m, -1);
    }
    return a;
}

/* Orders the box of long_side x short_side points at `corner`, and returns the end of what it wrote. */
// NOLINTNEXTLINE(misc-no-recursion)
static int32_t *dissect(int32_t corner, int32_t long_side, int32_t long_step, int32_t short_side, int32_t short_step,
                        int32_t *order) {
    if (long_side == 0 || short_side == 0) return order;
    if (long_side < short_side) return dissect(corner, short_side, short_step, long_side, long_step, order);
    int32_t half = long_side / 2;
    order = dissect(corner, half, long_step, short_side, short_step, order);
    order = dissect(corner + (half + 1) * long_step, long_side - half - 1, long_step, short_side, short_step, order);
    for (int32_t k = 0; k < short_side; k++) *order++ = corner + half * long_step + k * short_step;
    return order;
}

int32_t *sample_grid_order(int32_t m) {
    int32_t *order = zeros((int64_t)m * m, sizeof *order);
    dissect(0, m, m, m, 1, order);
    return order;
}

plu_csr sample_arrow(int32_t n) {
    plu_csr a = empty(n, (int64_t)3 * n);
    for (int32_t j = 0; j < n; j++) append(&a, 0, j, 1);
    for (int32_t i = 1; i < n; i++) {
        append(&a, i, 0, 1);
        append(&a, i, i, 1);
    }
    return a;
}

int32_t *sample_permutation(uint64_t *seed, int32_t n) {
    int32_t *list = zeros(n, sizeof *list);
    for (int32_t k = 0; k < n; k++) {
        int64_t other = seed ? plu_test_below(seed, k + 1) : k;
        list[k] = list[other];
        list[other] = k;
    }
    return list;
}

plu_scaled sample_unscaled(plu_csr a) {
    double *ones = zeros(a.rows, sizeof *ones);
    for (int32_t i = 0; i < a.rows; i++) ones[i] = 1;
    return (plu_scaled){a, ones, ones};
}

void sample_free(plu_csr *a) {
    free(a->start);
    free(a->col);
    free(a->values);
}
void sample_free_scaled(plu_scaled *a) {
    sample_free(&a->a);
    free(a->row_scale);
}

bool is_permutation(int32_t n, const int32_t *list) {
    bool *seen = zeros(n, sizeof *seen);
    int32_t k = 0;
    for (; k < n && list[k] >= 0 && list[k] < n && !seen[list[k]]; k++) seen[list[k]] = true;
    free(seen);
    return k == n;
}

plu_status plan_matrix(plu_context *context, const plu_csr *a, const int32_t *row_of_col, const int32_t *order,
                       plu_plan *plan) {
    *plan = (plu_plan){0};
    plu_status status = plan_open(context, a, row_of_col, order, 0, plan);
    if (status != PLU_OK) plu_plan_free(context, plan);
    return status;
}

plu_status plan_open(plu_context *context, const plu_csr *a, const int32_t *row_of_col, const int32_t *order,
                     int32_t open, plu_plan *plan) {
    plu_graph graph;
    PLU_CHECK(plu_graph_build(context, a, row_of_col, &graph));
    plu_status status = plu_plan_outline(context, &graph, &(plu_elimination){order, row_of_col, .open = open}, plan);
    plu_graph_free(context, &graph);
    return status == PLU_OK ? plu_plan_targets(context, a, plan) : status;
}

void refuse_each_allocation(plu_status (*body)(plu_context *context, void *data), void *data) {
    for (long k = 0;; k++) {
        plu_test_heap counted = {.fail_at = k};
        plu_heap heap = plu_test_heap_of(&counted);
        plu_context context;
        plu_context_init(&context, &heap);
        plu_status status = body(&context, data);
        PLU_EXPECT(counted.live == 0 && status == (counted.failed ? PLU_ERR_NOMEM : PLU_OK));
        if (!counted.failed) break;
    }
}

void sample_retype(uint64_t *seed, plu_type type, plu_csr *a) {
    int parts = plu_is_complex(type) ? 2 : 1;
    void *values = zeros(a->nnz, plu_type_size(type));
    for (int64_t p = 0; p < a->nnz; p++) {
        double angle = parts == 2 ? 3 * plu_test_uniform(seed) : 0;
        for (int part = 0; part < parts; part++) {
            double value = ((const double *)a->values)[p] * (part ? sin(angle) : cos(angle));
            if (plu_is_single(type))
                ((float *)values)[parts * p + part] = (float)value;
            else
                ((double *)values)[parts * p + part] = value;
        }
    }
    free(a->values);
    a->values = values;
    a->type = type;
}

static double complex *permuted_dense(const plu_csr *a, const plu_plan *plan) {
    double complex *dense = zeros((int64_t)plan->n * plan->n, sizeof *dense);
    for (int32_t i = 0; i < plan->n; i++)
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++)
            dense[plan->row_position[i] * plan->n + plan->col_position[a->col[p]]] =
                plu_is_complex(a->type) ? plu_real_at(a, 2 * p) + I * plu_real_at(a, 2 * p + 1) : plu_real_at(a, p);
    return dense;
}

static double abs1(double complex x) { return fabs(creal(x)) + fabs(cimag(x)); }

elimination eliminate_in_place(const plu_csr *a, const plu_plan *plan, const int32_t *lost, int32_t lost_count) {
    int64_t n = plan->n, closed = n - plan->open;
    double complex *dense = permuted_dense(a, plan);
    elimination seen = {INFINITY, 0};
    for (int64_t k = 0; k < closed; k++) {
        bool skip = false;
        for (int32_t l = 0; l < lost_count; l++) skip |= plan->col_position[lost[l]] == k;
        for (int64_t i = k; skip && i < closed; i++) PLU_EXPECT(abs1(dense[i * n + k]) < 1e-9);
        if (skip) continue;
        double complex pivot = dense[k * n + k];
        seen.smallest_pivot = fmin(seen.smallest_pivot, abs1(pivot));
        for (int64_t i = k + 1; i < closed && pivot != 0; i++) {
            if (dense[i * n + k] == 0) continue;
            double complex multiplier = dense[i * n + k] / pivot;
            seen.largest_multiplier = fmax(seen.largest_multiplier, abs1(dense[i * n + k]) / abs1(pivot));
            for (int64_t j = k + 1; j < n; j++) dense[i * n + j] -= multiplier * dense[k * n + j];
        }
    }
    free(dense);
    return seen;
}
