/* cycle.c: applies a Vanka set-up: smoothing steps, around a coarse correction if there is one. */
#include "base/type.h"
#include "vanka/vanka.h"

typedef struct {
    plu_space *space;
    const plu_kernels *kernels;
    const plu_csr *k;
    const plu_cycle_vectors *vectors;
    const void *b;
    void *x;
    bool zero; /* x stands for zero, whatever it holds */
} iteration;

static plu_status constrain(const iteration *it, const void *from, void *to) {
    return it->kernels->scale(it->space, it->k->rows, it->vectors->unconstrained, false, from, to);
}

static plu_status find_defect(const iteration *it, const void **defect) {
    plu_space *space = it->space;
    void *workspace = it->vectors->defect;
    const void *found = it->b;
    if (!it->zero) {
        size_t bytes = (size_t)it->k->rows * plu_type_size(it->k->type);
        PLU_CHECK(plu_space_copy(space, workspace, space->memory, it->b, space->memory, bytes));
        PLU_CHECK(it->kernels->multiply(space, it->k, false, -1, it->x, 1, workspace));
        found = workspace;
    }
    *defect = it->vectors->unconstrained ? workspace : found;
    return it->vectors->unconstrained ? constrain(it, found, workspace) : PLU_OK;
}

/* x += A v */
static plu_status correct(iteration *it, const plu_csr *a, const void *v) {
    const plu_block correction = {it->vectors->correction, a->rows, 1, a->rows};
    double kept = it->zero ? 0 : 1;
    it->zero = false;
    if (!it->vectors->unconstrained) return it->kernels->multiply(it->space, a, false, 1, v, kept, it->x);
    PLU_CHECK(it->kernels->multiply(it->space, a, false, 1, v, 0, correction.values));
    PLU_CHECK(constrain(it, correction.values, correction.values));
    return it->kernels->combine(it->space, &correction, &(plu_number){1, 0}, kept, it->x);
}

static plu_status smooth(iteration *it, const plu_csr *w, int steps) {
    for (int step = 0; step < steps; step++) {
        const void *defect = NULL;
        PLU_CHECK(find_defect(it, &defect));
        PLU_CHECK(correct(it, w, defect));
    }
    return PLU_OK;
}

plu_status plu_vanka_cycle(plu_vanka *vanka, const void *b, bool from_zero, void *x) {
    const plu_store *k = &vanka->k.store;
    const plu_csr *w = &vanka->inverses.layout.w;
    iteration it = {k->space, k->kernels, &k->scaled.a, &vanka->vectors, b, x, from_zero};
    int steps = vanka->settings.steps > 0 ? vanka->settings.steps : vanka->coarse.space ? 2 : 1;
    const void *defect = NULL;
    PLU_CHECK(smooth(&it, w, steps));
    if (!vanka->coarse.space) return PLU_OK;
    PLU_CHECK(find_defect(&it, &defect));
    PLU_CHECK(plu_coarse_solve(&vanka->coarse, vanka->coarse_solver, defect));
    PLU_CHECK(correct(&it, &vanka->coarse.p, vanka->coarse.vector));
    return smooth(&it, w, steps);
}

static plu_status cycle_columns(plu_vanka *vanka, const plu_dense *b, bool from_zero, const plu_dense *x) {
    PLU_CHECK(plu_vanka_check_ready(vanka));
    plu_handle *handle = &vanka->handle;
    const plu_store *k = &vanka->k.store;
    PLU_CHECK(plu_check_columns(&handle->context, k->scaled.a.rows, k->scaled.a.type, b, x));
    for (int64_t j = 0; j < b->cols; j++) {
        PLU_CHECK(plu_take_column(handle, b, j, k->space->memory, vanka->vectors.b));
        if (!from_zero) PLU_CHECK(plu_take_column(handle, x, j, k->space->memory, vanka->vectors.x));
        PLU_CHECK(plu_vanka_cycle(vanka, vanka->vectors.b, from_zero, vanka->vectors.x));
        PLU_CHECK(plu_give_column(handle, k->space->memory, vanka->vectors.x, x, j));
    }
    return PLU_OK;
}

plu_status plu_vanka_smooth(plu_vanka *vanka, const plu_dense *b, const plu_dense *x) {
    return cycle_columns(vanka, b, false, x);
}
plu_status plu_vanka_apply(plu_vanka *vanka, const plu_dense *b, const plu_dense *x) {
    return cycle_columns(vanka, b, true, x);
}
