/* products.c: residuals and products with the distributed matrix: each rank fetches its ghosts, and runs the host's
 * kernel.
 */
#include "matrix/view.h"
#include "mpi/engine.h"

#include <string.h>

static void drop_transpose(plu_mpi_engine *e) {
    plu_transit_free(e->peers.context, &e->transposition);
    plu_slab_free(e->peers.context, &e->transpose);
    e->transpose_made = e->transpose_current = false;
}

void plu_mpi_drop_products(plu_mpi_engine *e) {
    drop_transpose(e);
    plu_free(e->peers.context, e->extended);
    e->extended = NULL;
    e->extended_bytes = 0;
}

static plu_status make_transpose(plu_mpi_engine *e) {
    const plu_transit_source source = {&e->slab.a, e->slab.first, e->slab.column, true, PLU_GENERAL};
    drop_transpose(e);
    PLU_CHECK(plu_transit_build(&e->peers, e->first_row, &source, &e->transposition, &e->transpose.a));
    PLU_CHECK(PLU_AGREE(&e->peers, plu_slab_localize(&e->peers, e->first_row, &e->transpose)));
    e->transpose_made = true;
    return PLU_OK;
}

plu_status plu_mpi_slab_for(plu_mpi_engine *e, plu_transpose op, plu_slab **slab) {
    *slab = op == PLU_NO_TRANSPOSE ? &e->slab : &e->transpose;
    if (op == PLU_NO_TRANSPOSE || e->transpose_current) return PLU_OK;
    if (!e->transpose_made) PLU_CHECK(make_transpose(e));
    PLU_CHECK(plu_transit_run(&e->peers, &e->transposition, e->slab.a.values, &e->transpose.a));
    e->transpose_current = true;
    return PLU_OK;
}

/* Copies the rank's rows of x among its ghosts. */
static plu_status extend(plu_mpi_engine *e, plu_slab *slab, size_t size, const plu_block *x, plu_block *extended) {
    size_t pitch = (size_t)slab->a.cols * size;
    if (!e->extended || pitch * (size_t)x->cols > e->extended_bytes) { /* a rank may have no columns */
        plu_free(e->peers.context, e->extended);
        e->extended = plu_allocate(e->peers.context, x->cols, pitch, false);
        e->extended_bytes = e->extended ? pitch * (size_t)x->cols : 0;
        if (!e->extended) return PLU_ERR_NOMEM;
    }
    *extended = (plu_block){e->extended, slab->a.cols, x->cols, slab->a.cols};
    for (int64_t j = 0; j < x->cols && x->values; j++)
        memcpy(e->extended + (size_t)j * pitch + (size_t)slab->own * size,
               (char *)x->values + (size_t)(j * x->ld) * size, (size_t)x->rows * size);
    return plu_slab_fetch(&e->peers, slab, size, extended);
}

plu_status plu_mpi_residual(plu_mpi_engine *e, plu_transpose op, const plu_residual_job *job,
                            plu_residual_norms *norms) {
    const plu_vectors *v = &e->engine.vectors;
    plu_residual_job own = *job;
    plu_slab *slab = NULL;
    PLU_CHECK(plu_mpi_slab_for(e, op, &slab));
    PLU_CHECK(extend(e, slab, plu_type_size(v->type), &job->x, &own.x));
    own.a = &slab->a;
    own.conjugate = op == PLU_CONJUGATE_TRANSPOSE;
    PLU_CHECK(PLU_AGREE(&e->peers, v->kernels->residual(v->space, &own, norms)));
    plu_combine(&e->peers, norms, job->x.cols, sizeof *norms, plu_fold_max_doubles);
    return PLU_OK;
}

plu_status plu_mpi_multiply(plu_mpi_engine *e, plu_transpose op, const plu_block *x, const plu_block *y) {
    const plu_vectors *v = &e->engine.vectors;
    const plu_block one = plu_column(v, x, 0);
    plu_block extended;
    plu_slab *slab = NULL;
    PLU_CHECK(plu_mpi_slab_for(e, op, &slab));
    PLU_CHECK(extend(e, slab, plu_type_size(v->type), &one, &extended));
    return v->kernels->multiply(v->space, &slab->a, op == PLU_CONJUGATE_TRANSPOSE, 1, extended.values, 0, y->values);
}
