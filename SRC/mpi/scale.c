/* scale.c: equilibrates the distributed matrix, to the scales that one process would find. Each rank scales its own
 * rows; a column's scale is then the least that any rank proposes. */
#include "matrix/symmetry.h"
#include "matrix/view.h"
#include "mpi/engine.h"

#include <math.h>
#include <string.h>

/* A column in which the rank has only zeros got the scale 1, which must not win. Scales are positive, so their signs
 * can mark the others. */
static void abstain_on_zero_columns(const plu_mpi_engine *e) {
    const plu_csr *a = &e->slab.a;
    for (int64_t k = 0; k < a->nnz; k++)
        if (e->col_scale[a->col[k]] == 1 && plu_value_at(a->values, a->type, k) != 0) e->col_scale[a->col[k]] = -1;
    for (int32_t j = 0; j < a->cols; j++) e->col_scale[j] = e->col_scale[j] == 1 ? HUGE_VAL : fabs(e->col_scale[j]);
}

static plu_status refuse_zeros(plu_mpi_engine *e, int64_t zero_row) {
    const plu_slab *slab = &e->slab;
    double first[2] = {zero_row < 0 ? -HUGE_VAL : -(double)(slab->first + zero_row), -HUGE_VAL}; /* negated */
    for (int32_t j = slab->a.rows - 1; j >= 0; j--)
        if (e->col_scale[slab->own + j] == HUGE_VAL) first[PLU_COLS] = -(double)(slab->first + j);
    plu_combine(&e->peers, first, 2, sizeof *first, plu_fold_max_doubles);
    return plu_refuse_zeros(&e->engine, isfinite(first[PLU_ROWS]) ? -(int64_t)first[PLU_ROWS] : -1,
                            isfinite(first[PLU_COLS]) ? -(int64_t)first[PLU_COLS] : -1);
}

/* The steps of plu_scale_symmetrically, with the ghosts' scales fetched after each. */
static plu_status scale_symmetrically(plu_mpi_engine *e) {
    const plu_scaled scaled = plu_mpi_scaled(e);
    const plu_block scales = {e->col_scale, scaled.a.cols, 1, scaled.a.cols};
    plu_value_faults faults = {-1, -1, -1};
    bool changed = true;
    for (int32_t j = 0; j < scaled.a.cols; j++) e->col_scale[j] = e->col_start ? e->col_start[j] : 0;
    for (int step = 0; step < PLU_SCALING_STEPS && changed; step++) {
        PLU_CHECK(
            e->engine.vectors.kernels->rescale_rows(&e->engine.common->host, &scaled, e->slab.own, &faults, &changed));
        int64_t k = faults.not_finite;
        if (k >= 0) return plu_refuse_entry(&e->engine, &scaled.a, k, e->slab.column[scaled.a.col[k]]);
        memcpy(e->col_scale + e->slab.own, e->row_scale, (size_t)scaled.a.rows * sizeof *e->row_scale);
        PLU_CHECK(PLU_AGREE(&e->peers, PLU_OK));
        PLU_CHECK(plu_slab_fetch(&e->peers, &e->slab, sizeof *e->col_scale, &scales));
        plu_combine(&e->peers, &changed, 1, sizeof changed, plu_fold_or);
    }
    return refuse_zeros(e, faults.zero_row);
}

plu_status plu_mpi_scale(plu_mpi_engine *e) {
    if (e->engine.symmetry != PLU_GENERAL) return scale_symmetrically(e);
    const plu_scaled scaled = plu_mpi_scaled(e);
    plu_value_faults faults;
    PLU_CHECK(e->engine.vectors.kernels->equilibrate(&e->engine.common->host, &scaled, e->col_start, true, &faults));
    int64_t k = faults.not_finite;
    if (k >= 0) return plu_refuse_entry(&e->engine, &scaled.a, k, e->slab.column[scaled.a.col[k]]);
    if (faults.zero_col >= 0) abstain_on_zero_columns(e);
    PLU_CHECK(plu_slab_least(&e->peers, &e->slab, e->col_scale));
    PLU_CHECK(refuse_zeros(e, faults.zero_row));
    for (int32_t j = 0; j < scaled.a.cols; j++)
        if (e->col_scale[j] == HUGE_VAL) e->col_scale[j] = 1;
    return PLU_OK;
}

plu_status plu_mpi_take_scales(plu_mpi_engine *e) {
    plu_peers *peers = &e->peers;
    PLU_CHECK(PLU_AGREE(peers, PLU_NEW_ZERO(peers->context, &e->col_start, e->slab.a.cols)));
    plu_scatter(peers, e->first_row, sizeof *e->col_start, e->analysis.col_start, e->col_start + e->slab.own);
    PLU_CHECK(PLU_FETCH(peers, &e->slab, e->col_start));
    return plu_mpi_scale(e);
}
