/* import.c: takes each rank's view of A. The serial import checks and sorts it; entries of other ranks' rows, and
 * mirrored ones, then travel to their owners. */
#include "matrix/view.h"
#include "mpi/engine.h"

#include <math.h>
#include <string.h>

void plu_mpi_drop_matrix(plu_mpi_engine *e) {
    plu_context *context = e->peers.context;
    plu_mpi_drop_plan(e);
    plu_mpi_drop_products(e);
    e->engine.common->gpu.limit = 0;
    if (e->own_rows) e->slab.a = (plu_csr){0};
    plu_slab_free(context, &e->slab);
    plu_transit_free(context, &e->transit);
    plu_store_close(&e->given);
    plu_free(context, e->row_scale);
    plu_free(context, e->col_scale);
    e->row_scale = e->col_scale = NULL;
    e->imported = false;
}

/* Messages of the serial import count the rank's own entries, so they have to name it. */
static plu_status on_this_rank(const plu_mpi_engine *e, plu_status status) {
    plu_context *context = e->peers.context;
    return status == PLU_ERR_ARG ? plu_fail(context, status, "rank %d: %s", e->peers.network.rank, context->message)
                                 : status;
}

static plu_status check_view(plu_mpi_engine *e, const plu_sparse *a, plu_space **reach, plu_signature *signature) {
    plu_common *common = e->engine.common;
    if (!a) return plu_fail(&common->context, PLU_ERR_ARG, "A is NULL");
    plu_sparse square = *a;
    if (a->rows >= 0 && a->rows < a->cols) square.rows = a->cols; /* as a triangle has to be */
    PLU_CHECK(plu_check_sparse(&common->context, "A", &square));
    if (common->choices.device == PLU_DEVICE_GPU) PLU_CHECK(plu_reach(&common->handle, PLU_DEVICE, reach));
    PLU_CHECK(plu_reach(&common->handle, a->memory, reach));
    return plu_signature_of(*reach, a, signature);
}

/* What the ranks' views say, each as the largest over the ranks. */
typedef struct {
    double alike[4], negated[4];
    double changed, on_device, has_values, lacks_values, not_own_rows;
} census;

static plu_status take_census(plu_mpi_engine *e, const plu_sparse *a, bool changed, census *c) {
    static const char *const fields[] = {"cols", "type", "symmetry", "base"};
    *c = (census){{(double)a->cols, a->type, a->symmetry, a->base},
                  .changed = changed,
                  .on_device = a->memory == PLU_DEVICE,
                  .has_values = a->values && a->nnz > 0,
                  .lacks_values = !a->values && a->nnz > 0,
                  .not_own_rows = a->format != PLU_CSR || a->symmetry != PLU_GENERAL};
    for (int k = 0; k < 4; k++) c->negated[k] = -c->alike[k];
    plu_combine(&e->peers, c, 1, sizeof *c, plu_fold_max_doubles);
    for (int k = 0; k < 4; k++)
        if (c->alike[k] != -c->negated[k])
            return plu_fail(e->peers.context, PLU_ERR_ARG, "A has %s = %.0f on one rank and %.0f on another", fields[k],
                            fabs(c->negated[k]), c->alike[k]);
    if (c->has_values > 0 && c->lacks_values > 0)
        return plu_fail(e->peers.context, PLU_ERR_ARG,
                        "A has values on some ranks, and NULL on others that have entries");
    return PLU_OK;
}

static plu_status count_rows(plu_mpi_engine *e, const plu_sparse *a) {
    int size = e->peers.network.size;
    memset(e->first_row, 0, (size_t)(size + 1) * sizeof *e->first_row);
    e->first_row[e->peers.network.rank + 1] = a->rows;
    plu_combine(&e->peers, e->first_row, size + 1, sizeof *e->first_row, plu_fold_sum_counts);
    for (int r = 0; r < size; r++) e->first_row[r + 1] += e->first_row[r];
    if (e->first_row[size] == a->cols) return PLU_OK;
    return plu_fail(e->peers.context, PLU_ERR_ARG,
                    "A is %" PRId64 " x %" PRId64 ", and not square: each rank's `rows` counts its own, and `cols` all",
                    e->first_row[size], a->cols);
}

/* Mirroring a matrix that has both triangles would double its entries without a word. */
static plu_status check_one_triangle(plu_mpi_engine *e, const plu_transit_source *source) {
    const plu_csr *a = source->a;
    double sides[2] = {0, 0};
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            if (a->col[k] != source->first_row + i) sides[a->col[k] > source->first_row + i] = 1;
    plu_combine(&e->peers, sides, 2, sizeof *sides, plu_fold_max_doubles);
    if (sides[0] == 0 || sides[1] == 0) return PLU_OK;
    return plu_fail(e->peers.context, PLU_ERR_ARG,
                    "A is said to be stored as one triangle, but has entries on both sides of the diagonal");
}

static plu_status send_to_owners(plu_mpi_engine *e, const plu_sparse *a) {
    const plu_transit_source source = {&e->given.scaled.a, a->format == PLU_CSR ? (int32_t)e->engine.first_row : 0,
                                       .symmetry = a->symmetry};
    if (a->symmetry != PLU_GENERAL) PLU_CHECK(check_one_triangle(e, &source));
    return plu_transit_build(&e->peers, e->first_row, &source, &e->transit, &e->slab.a);
}

static plu_status take_pattern(plu_mpi_engine *e, plu_space *reach, const plu_sparse *a) {
    plu_engine *engine = &e->engine;
    plu_sparse general = *a;
    general.symmetry = PLU_GENERAL;
    general.rows = a->format == PLU_CSR ? a->rows : a->cols;
    PLU_CHECK(count_rows(e, a));
    engine->n = a->cols;
    engine->first_row = e->first_row[e->peers.network.rank];
    engine->base = a->base;
    engine->vectors.type = a->type;
    engine->vectors.rows = a->rows;
    engine->vectors.kernels = plu_host_kernels(a->type);
    plu_status status = plu_store_open(&engine->common->host, reach, &general, &e->signature, &e->given);
    PLU_CHECK(PLU_AGREE(&e->peers, on_this_rank(e, status)));
    if (e->own_rows) e->slab.a = e->given.scaled.a;
    if (!e->own_rows) PLU_CHECK(send_to_owners(e, a));
    PLU_CHECK(plu_slab_localize(&e->peers, e->first_row, &e->slab));
    PLU_CHECK(PLU_NEW(e->peers.context, &e->row_scale, a->rows));
    PLU_CHECK(PLU_AGREE(&e->peers, PLU_NEW(e->peers.context, &e->col_scale, e->slab.a.cols)));
    int64_t nnz = e->slab.a.nnz;
    plu_combine(&e->peers, &nnz, 1, sizeof nnz, plu_fold_sum_counts);
    engine->common->results.nnz = (double)nnz;
    e->imported = true;
    return PLU_OK;
}

static plu_status take_values(plu_mpi_engine *e, plu_space *reach, const plu_sparse *a) {
    e->transpose_current = false;
    PLU_CHECK(plu_store_load(&e->given, reach, a));
    if (!e->own_rows) PLU_CHECK(plu_transit_run(&e->peers, &e->transit, e->given.scaled.a.values, &e->slab.a));
    return PLU_OK;
}

plu_status plu_mpi_import(plu_mpi_engine *e, const plu_sparse *a, bool anew, bool *fresh) {
    plu_space *reach = NULL;
    plu_signature signature = {0};
    census c;
    PLU_CHECK(PLU_AGREE(&e->peers, on_this_rank(e, check_view(e, a, &reach, &signature))));
    PLU_CHECK(take_census(e, a, anew || !e->imported || !plu_same_signature(&signature, &e->signature), &c));
    *fresh = c.changed > 0;
    if (*fresh) {
        plu_mpi_drop_matrix(e);
        e->signature = signature;
        e->engine.given_in = c.on_device > 0 ? PLU_DEVICE : PLU_HOST;
        e->own_rows = c.not_own_rows == 0;
        PLU_CHECK(take_pattern(e, reach, a));
    }
    e->engine.has_values = c.lacks_values == 0;
    return e->engine.has_values ? take_values(e, reach, a) : PLU_OK;
}
