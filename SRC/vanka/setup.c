/* setup.c: the steps of a Vanka set-up. Those that depend on the pattern alone are taken only when it is new. */
#include "matrix/view.h"
#include "vanka/vanka.h"
#include "vanka/weights.h"

void plu_vanka_forget(plu_vanka *vanka) {
    plu_space *space = vanka->inverses.space;
    void *vectors[] = {vanka->vectors.b,          vanka->vectors.x,      vanka->vectors.defect,
                       vanka->vectors.correction, vanka->vectors.random, vanka->vectors.unconstrained};
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++) plu_space_free(space, vectors[k]);
    vanka->vectors = (plu_cycle_vectors){0};
    plu_coarse_close(&vanka->coarse);
    plu_inverses_close(&vanka->inverses);
}

static plu_status check_settings(plu_vanka *vanka, const plu_block_shape *shape) {
    plu_context *context = &vanka->handle.context;
    const plu_csr *p = vanka->prolongation.store.space ? &vanka->prolongation.store.scaled.a : NULL;
    int64_t n = shape->rows[0] + shape->rows[1], cols = shape->cols[0] + shape->cols[1];
    if (n != cols) return plu_fail(context, PLU_ERR_ARG, "K is %" PRId64 " x %" PRId64 ", not square", n, cols);
    if (plu_is_complex(shape->type)) return plu_fail(context, PLU_ERR_ARG, "K is complex; Vanka takes float or double");
    if (vanka->settings.pressures > n)
        return plu_fail(context, PLU_ERR_ARG, "there cannot be %d pressures among %" PRId64 " unknowns",
                        vanka->settings.pressures, n);
    if (p && p->rows != n) return plu_fail(context, PLU_ERR_ARG, "P has %d rows, but K has %" PRId64, p->rows, n);
    if (p && p->type != shape->type)
        return plu_fail(context, PLU_ERR_ARG, "P is %s, but K is %s", plu_type_name(p->type),
                        plu_type_name(shape->type));
    return PLU_OK;
}

static plu_status mark_constraints(plu_vanka *vanka, plu_space *space, int32_t n) {
    plu_status status = PLU_OK;
    const plu_index_lists *given = &vanka->constraints;
    double *marks = NULL;
    PLU_TRY(PLU_NEW(space->context, &marks, n));
    for (int32_t i = 0; i < n; i++) marks[i] = 1;
    for (int32_t k = 0; k < given->count; k++) {
        if (given->index[k] >= n)
            PLU_TRY(plu_fail(space->context, PLU_ERR_ARG, "constraint %d names the unknown %d, outside %d to %d",
                             k + given->base, given->index[k] + given->base, given->base, n - 1 + given->base));
        marks[given->index[k]] = 0;
    }
    status = plu_space_upload(space, &vanka->vectors.unconstrained, marks, n, sizeof *marks);
done:
    plu_free(space->context, marks);
    return status;
}

static plu_status open_vectors(plu_vanka *vanka, plu_space *space, const plu_csr *k) {
    plu_cycle_vectors *vectors = &vanka->vectors;
    size_t size = plu_type_size(k->type);
    PLU_CHECK(plu_space_new(space, &vectors->b, k->rows, size));
    PLU_CHECK(plu_space_new(space, &vectors->x, k->rows, size));
    PLU_CHECK(plu_space_new(space, &vectors->defect, k->rows, size));
    PLU_CHECK(plu_space_new(space, &vectors->random, k->rows, size));
    PLU_CHECK(plu_random_vector(space, k->type, k->rows, 0, vectors->random));
    if (vanka->constraints.count == 0) return PLU_OK;
    PLU_CHECK(plu_space_new(space, &vectors->correction, k->rows, size));
    return mark_constraints(vanka, space, k->rows);
}

static plu_status analyze(plu_vanka *vanka, plu_space *space) {
    plu_status status = PLU_OK;
    const plu_block_shape *shape = &vanka->k.shape;
    int64_t pressures = vanka->settings.pressures > 0 ? vanka->settings.pressures : shape->rows[1];
    int32_t first_pressure = (int32_t)(shape->rows[0] + shape->rows[1] - pressures);
    plu_scaled k = {0};
    plu_index_lists macros = {0};
    plu_vanka_forget(vanka);
    PLU_TRY(plu_store_borrow(&vanka->k.store, &k));
    PLU_TRY(vanka->list_count > 0 ? plu_join_macros(space->context, vanka->list_count, vanka->lists, shape, &macros)
                                  : plu_deduce_macros(space->context, &k.a, first_pressure, &macros));
    PLU_TRY(plu_inverses_open(space, &k.a, &macros, first_pressure, (int64_t)(vanka->settings.scratch * 1e6),
                              &vanka->inverses));
    PLU_TRY(open_vectors(vanka, space, &k.a));
    if (vanka->prolongation.store.space)
        PLU_TRY(plu_coarse_open(space, &k.a, &vanka->prolongation.store, &vanka->coarse));
    vanka->stale = false;
    vanka->analyses++;
done:
    plu_store_give_back(&vanka->k.store, &k);
    plu_index_lists_free(space->context, &macros);
    return status;
}

static plu_status set_up(plu_vanka *vanka, const plu_block_shape *shape, const plu_tiled *blocks) {
    plu_space *space = NULL;
    const plu_csr *k = &vanka->k.store.scaled.a;
    PLU_CHECK(check_settings(vanka, shape));
    PLU_CHECK(
        plu_reach(&vanka->handle, plu_working_memory(&vanka->handle, vanka->settings.device, shape->memory), &space));
    vanka->ready = false;
    PLU_CHECK(plu_operand_load(&vanka->handle, space, "K", shape, blocks, &vanka->k, &vanka->stale));
    if (vanka->stale) PLU_CHECK(analyze(vanka, space));
    vanka->damping = PLU_MAX(vanka->settings.damping, 0);
    PLU_CHECK(plu_inverses_compute(&vanka->inverses, k, vanka->damping, &vanka->tally));
    if (vanka->tally.masked > 0 && !vanka->settings.masking)
        return plu_fail(space->context, PLU_SINGULAR,
                        "macro %" PRIu64 " is singular, the first of %" PRIu64 ", and masking is off",
                        ~vanka->tally.first_masked + (uint64_t)vanka->lists->base, vanka->tally.masked);
    if (vanka->damping == 0) PLU_CHECK(plu_vanka_choose_damping(vanka));
    if (vanka->coarse.space) PLU_CHECK(plu_coarse_factor(&vanka->coarse, k, vanka->coarse_solver));
    vanka->ready = true;
    return PLU_OK;
}

plu_status plu_vanka_setup_blocks(plu_vanka *vanka, int side, const plu_tiled *blocks) {
    plu_block_shape shape;
    if (!vanka) return PLU_ERR_ARG;
    PLU_CHECK(plu_measure_blocks(&vanka->handle.context, "K", side, blocks, &shape));
    return set_up(vanka, &shape, blocks);
}

plu_status plu_vanka_setup(plu_vanka *vanka, const plu_sparse *k) {
    return plu_vanka_setup_blocks(vanka, 1, k ? &(plu_tiled){.tiles = *k} : NULL);
}

plu_status plu_vanka_check_ready(plu_vanka *vanka) {
    if (!vanka) return PLU_ERR_ARG;
    if (vanka->ready) return PLU_OK;
    return plu_fail(&vanka->handle.context, PLU_ERR_ARG,
                    "the Vanka handle has not been set up with its present settings");
}
