/* coarse.c: see coarse.h. */
#include "vanka/coarse.h"
#include "analyze/sorted.h"
#include "base/type.h"
#include "vanka/inverses.h"

/* Returns the length of a row of r k p, and lists it unless `list` is NULL. `seen` holds no `stamp` yet. */
static int32_t list_row(const plu_project_job *job, int32_t row, int32_t stamp, int32_t *seen, int32_t *list) {
    const plu_csr *r = &job->r, *k = &job->k, *p = &job->p;
    int32_t count = 0;
    for (int64_t a = r->start[row]; a < r->start[row + 1]; a++)
        for (int64_t b = k->start[r->col[a]]; b < k->start[r->col[a] + 1]; b++)
            for (int64_t c = p->start[k->col[b]]; c < p->start[k->col[b] + 1]; c++) {
                if (seen[p->col[c]] == stamp) continue;
                seen[p->col[c]] = stamp;
                if (list) list[count] = p->col[c];
                count++;
            }
    if (list) plu_sort_indices(list, count);
    return count;
}

static plu_status find_pattern(plu_context *context, plu_project_job *job) {
    plu_status status = PLU_OK;
    plu_csr *c = &job->coarse;
    int32_t *seen = NULL;
    PLU_TRY(PLU_NEW_ZERO(context, &seen, c->rows));
    PLU_TRY(PLU_NEW_ZERO(context, &c->start, (int64_t)c->rows + 1));
    for (int32_t i = 0; i < c->rows; i++) c->start[i + 1] = c->nnz += list_row(job, i, i + 1, seen, NULL);
    if (c->nnz > INT32_MAX)
        PLU_TRY(
            plu_fail(context, PLU_ERR_ARG, "the coarse matrix has %" PRId64 " entries; the most is 2^31 - 1", c->nnz));
    PLU_TRY(PLU_NEW(context, &c->col, c->nnz));
    for (int32_t i = 0; i < c->rows; i++) list_row(job, i, -i - 1, seen, c->col + c->start[i]);
done:
    plu_free(context, seen);
    return status;
}

/* Values that the host lacks are only allocated. */
static plu_status upload(plu_space *space, const plu_csr *host, plu_csr *a) {
    *a = (plu_csr){.rows = host->rows, .cols = host->cols, .nnz = host->nnz, .type = host->type};
    PLU_CHECK(plu_space_upload(space, &a->start, host->start, (int64_t)a->rows + 1, sizeof *a->start));
    PLU_CHECK(plu_space_upload(space, &a->col, host->col, a->nnz, sizeof *a->col));
    if (!host->values) return plu_space_new(space, &a->values, a->nnz, plu_type_size(a->type));
    return plu_space_upload(space, &a->values, host->values, a->nnz, plu_type_size(a->type));
}

plu_status plu_coarse_open(plu_space *space, const plu_csr *k, plu_store *p, plu_coarse *coarse) {
    plu_status status = PLU_OK;
    plu_space host = plu_host_space(space->context);
    const plu_csr *r = NULL;
    int32_t *start = NULL;
    *coarse = (plu_coarse){.space = space};
    PLU_CHECK(plu_store_transpose(p, &r));
    plu_project_job job = {*r, *k, p->scaled.a, {.rows = r->rows, .cols = r->rows, .type = k->type}};
    PLU_TRY(find_pattern(space->context, &job));
    PLU_TRY(PLU_NEW(space->context, &start, (int64_t)r->rows + 1));
    for (int32_t i = 0; i <= r->rows; i++) start[i] = (int32_t)job.coarse.start[i];
    PLU_TRY(plu_space_upload(space, &coarse->short_start, start, (int64_t)r->rows + 1, sizeof *start));
    PLU_TRY(upload(space, &job.p, &coarse->p));
    PLU_TRY(upload(space, &job.r, &coarse->r));
    PLU_TRY(upload(space, &job.coarse, &coarse->matrix));
    PLU_TRY(plu_space_new(space, &coarse->vector, r->rows, plu_type_size(k->type)));
done:
    plu_csr_free(&host, &job.coarse);
    plu_free(space->context, start);
    return status;
}

/* A coarse correction need not be exact, and may hold any amount of a null vector. */
static plu_status accept(const plu_coarse *coarse, const plu_solver *solver, plu_status status) {
    if (status <= PLU_INACCURATE) return PLU_OK;
    return plu_fail(coarse->space->context, status, "the coarse level: %s", plu_message(solver));
}

plu_status plu_coarse_factor(const plu_coarse *coarse, const plu_csr *k, plu_solver *solver) {
    plu_space *space = coarse->space;
    const plu_csr *c = &coarse->matrix;
    const plu_project_job job = {coarse->r, *k, coarse->p, *c};
    const plu_sparse view = {.rows = c->rows,
                             .cols = c->cols,
                             .nnz = c->nnz,
                             .row = coarse->short_start,
                             .col = c->col,
                             .values = c->values,
                             .type = c->type,
                             .memory = space->memory};
    PLU_CHECK(plu_vanka_kernels_in(space, k->type)->project(space, &job));
    PLU_CHECK(accept(coarse, solver, plu_set(solver, "device", space->memory == PLU_HOST ? "cpu" : "gpu")));
    PLU_CHECK(accept(coarse, solver, plu_set_stream(solver, space->stream)));
    return accept(coarse, solver, plu_factor(solver, &view));
}

plu_status plu_coarse_solve(const plu_coarse *coarse, plu_solver *solver, const void *defect) {
    plu_space *space = coarse->space;
    const plu_csr *r = &coarse->r;
    const plu_dense vector = {
        .rows = r->rows, .cols = 1, .values = coarse->vector, .type = r->type, .memory = space->memory};
    PLU_CHECK(plu_kernels_in(space, r->type)->multiply(space, r, false, 1, defect, 0, coarse->vector));
    return accept(coarse, solver, plu_solve(solver, PLU_NO_TRANSPOSE, &vector, &vector));
}

void plu_coarse_close(plu_coarse *coarse) {
    plu_space *space = coarse->space;
    if (!space) return;
    plu_csr_free(space, &coarse->p);
    plu_csr_free(space, &coarse->r);
    plu_csr_free(space, &coarse->matrix);
    plu_space_free(space, coarse->short_start);
    plu_space_free(space, coarse->vector);
    *coarse = (plu_coarse){0};
}
