/* run.c: see run.h. */
#include "run.h"
#include "base/type.h"
#include "cpu/cpu.h"
#include "gpu/gpu.h"
#include "support/check.h"

#include <stdlib.h>

enum { GAP = 3, MARK = 77 }; /* rows between two vectors, and what they must go on holding */

void put_scalar(plu_type type, void *values, int64_t k, double complex value) {
    if (type == PLU_DOUBLE) ((double *)values)[k] = creal(value);
    if (type == PLU_FLOAT) ((float *)values)[k] = (float)creal(value);
    if (type == PLU_COMPLEX_DOUBLE) ((double complex *)values)[k] = value;
    if (type == PLU_COMPLEX_FLOAT) ((float complex *)values)[k] = (float complex)value;
}

static double complex get(plu_type type, const void *values, int64_t k) {
    if (type == PLU_DOUBLE) return ((const double *)values)[k];
    if (type == PLU_FLOAT) return ((const float *)values)[k];
    return type == PLU_COMPLEX_DOUBLE ? ((const double complex *)values)[k] : ((const float complex *)values)[k];
}

double complex *widen(plu_type type, const void *values, int64_t count) {
    double complex *wide = zeros(count, sizeof *wide);
    for (int64_t k = 0; k < count; k++) wide[k] = get(type, values, k);
    return wide;
}

plu_status run_open(run *r, const char *name, const model *m, precision types, plu_space *space) {
    const plu_csr *a = &m->a.a;
    const plu_backend *backend = (space->memory == PLU_HOST ? plu_cpu_backend : plu_gpu_backend)(types.factors);
    *r = (run){name, m, types, space, backend, .a.a = {a->rows, a->cols, a->nnz, .type = types.source}};
    PLU_CHECK(plu_space_upload(space, &r->a.a.start, a->start, a->rows + 1, sizeof *a->start));
    PLU_CHECK(plu_space_upload(space, &r->a.a.col, a->col, a->nnz, sizeof *a->col));
    PLU_CHECK(plu_space_new(space, &r->a.a.values, a->nnz, plu_type_size(types.source)));
    PLU_CHECK(plu_space_new(space, &r->a.row_scale, a->rows, sizeof(double)));
    PLU_CHECK(plu_space_new(space, &r->a.col_scale, a->rows, sizeof(double)));
    return backend->open(space, &m->plan, &r->state);
}

void run_close(run *r) {
    r->backend->close(r->state);
    plu_csr_free(r->space, &r->a.a);
    plu_space_free(r->space, r->a.row_scale);
    plu_space_free(r->space, r->a.col_scale);
}

static plu_status send(const run *r, void *to, const void *from, int64_t count, size_t size) {
    return plu_space_copy(r->space, to, r->space->memory, from, PLU_HOST, (size_t)count * size);
}

plu_status run_load(run *r) {
    const plu_scaled *a = &r->m->a;
    size_t size = plu_type_size(r->types.source);
    void *values = zeros(a->a.nnz, size);
    for (int32_t i = 0; i < a->a.rows; i++)
        for (int64_t k = a->a.start[i]; k < a->a.start[i + 1]; k++)
            put_scalar(r->types.source, values, k,
                       r->m->given.entries[k].value / a->row_scale[i] / a->col_scale[a->a.col[k]]);
    plu_status status = send(r, r->a.a.values, values, a->a.nnz, size);
    free(values);
    PLU_CHECK(status);
    PLU_CHECK(send(r, r->a.row_scale, a->row_scale, a->a.rows, sizeof(double)));
    return send(r, r->a.col_scale, a->col_scale, a->a.rows, sizeof(double));
}

plu_status run_factor(run *r) {
    PLU_CHECK(run_load(r));
    return r->backend->factor(r->state, &r->a, &MODEL_RULE, &r->summary);
}

/* How vectors by position become the caller's. Without positions they stay as they are. */
typedef struct {
    plu_type type;
    const int32_t *position;
    const double *scale;
} numbering;

/* With no vectors, the block holds only marks. */
static plu_status new_block(const run *r, numbering by, int columns, int gap, const double complex *vectors,
                            plu_block *block) {
    int64_t n = r->m->plan.n, ld = n + gap;
    void *host = zeros(ld * columns, plu_type_size(by.type));
    for (int64_t c = 0; c < columns; c++) {
        for (int64_t i = 0; i < ld; i++) {
            double complex value = MARK;
            if (vectors && i < n)
                value = by.position ? vectors[by.position[i] + c * n] / by.scale[i] : vectors[i + c * n];
            put_scalar(by.type, host, i + c * ld, value);
        }
    }
    *block = (plu_block){NULL, n, columns, ld};
    plu_status status = plu_space_upload(r->space, &block->values, host, ld * columns, plu_type_size(by.type));
    free(host);
    return status;
}

static plu_status fetch_block(const run *r, numbering by, const plu_block *block, double complex *vectors) {
    int64_t n = block->rows, ld = block->ld, overwritten = 0;
    size_t size = plu_type_size(by.type);
    void *host = zeros(ld * block->cols, size);
    plu_status status =
        plu_space_copy(r->space, host, PLU_HOST, block->values, r->space->memory, (size_t)(ld * block->cols) * size);
    for (int64_t c = 0; c < block->cols && status == PLU_OK; c++) {
        for (int64_t i = 0; i < n; i++)
            vectors[(by.position ? by.position[i] : i) + c * n] =
                get(by.type, host, i + c * ld) / (by.position ? by.scale[i] : 1);
        for (int64_t i = n; i < ld; i++) overwritten += get(by.type, host, i + c * ld) != MARK;
    }
    PLU_EXPECT_THAT(overwritten == 0, "%s: the rows between vectors were written to", r->name);
    free(host);
    return status;
}

plu_status run_solve(const run *r, plu_transpose op, bool in_place, int columns, double complex *vectors) {
    const model *m = r->m;
    plu_status status = PLU_OK;
    numbering rows = {r->types.source, m->plan.row_position, m->a.row_scale};
    numbering cols = {r->types.source, m->plan.col_position, m->a.col_scale};
    plu_block b = {0}, x = {0};
    PLU_TRY(new_block(r, op == PLU_NO_TRANSPOSE ? rows : cols, columns, GAP, vectors, &b));
    if (!in_place) PLU_TRY(new_block(r, rows, columns, GAP + 1, NULL, &x));
    PLU_TRY(r->backend->solve(r->state, &r->a, op, &b, in_place ? &b : &x));
    PLU_TRY(fetch_block(r, op == PLU_NO_TRANSPOSE ? cols : rows, in_place ? &b : &x, vectors));
done:
    plu_space_free(r->space, b.values);
    plu_space_free(r->space, x.values);
    return status;
}

plu_status run_sweep(const run *r, bool transpose, bool forward, int columns, double complex *vectors) {
    plu_status status = PLU_OK;
    numbering plain = {r->types.factors, NULL, NULL};
    plu_block x = {0};
    PLU_TRY(new_block(r, plain, columns, GAP, vectors, &x));
    PLU_TRY(r->backend->sweep(r->state, transpose, forward, &x));
    PLU_TRY(fetch_block(r, plain, &x, vectors));
done:
    plu_space_free(r->space, x.values);
    return status;
}

double complex *run_contribution(const run *r, int32_t root) {
    plu_block block = r->backend->contribution(r->state, root);
    size_t size = plu_type_size(r->types.factors), u = (size_t)r->m->plan.tree.fronts[root].u;
    PLU_REQUIRE(block.rows == (int64_t)u && block.cols == block.rows && block.ld >= block.rows);
    void *host = zeros(block.rows * block.cols, size);
    PLU_REQUIRE(r->space->ops->copy(r->space, host, u * size, PLU_HOST, block.values, (size_t)block.ld * size,
                                    r->space->memory, u * size, u) == PLU_OK);
    double complex *contribution = widen(r->types.factors, host, block.rows * block.cols);
    free(host);
    return contribution;
}

stored_factors run_read(const run *r) {
    const plu_plan *plan = &r->m->plan;
    size_t size = plu_type_size(r->types.factors);
    stored_factors f = {zeros(plan->layout.size, size), zeros(plan->n, size), zeros(plan->n, sizeof(plu_pivot))};
    PLU_REQUIRE(r->backend->read(r->state, f.panels, NULL, f.pivot_record) == PLU_OK);
    PLU_REQUIRE(r->backend->read(r->state, NULL, f.diagonal, NULL) == PLU_OK);
    return f;
}

void stored_free(stored_factors *factors) {
    free(factors->panels);
    free(factors->diagonal);
    free(factors->pivot_record);
}
