/* density.c: a coarse picture of the factors' pattern, in time that follows the plan and not the factors. */
#include "solver/handle.h"
#include "solver/local.h"

enum { LARGEST_SIZE = 1 << 14 };

typedef struct {
    int64_t n, size;
    double *cells;
} picture;

static int64_t cell_of(const picture *p, int64_t position) { return position * p->size / p->n; }
static int64_t cell_start(const picture *p, int64_t cell) { return plu_ceil_div(cell * p->n, p->size); }

/* Adds `count` rows of one band of cells under the front's pivots, and if `mirror` their image in U too. */
static void add_rows(const picture *p, const plu_front *front, int64_t band, int64_t count, bool mirror) {
    for (int64_t k = front->first, end = k + front->s, next = 0; k < end; k = next) {
        int64_t cell = cell_of(p, k);
        next = PLU_MIN(end, cell_start(p, cell + 1));
        p->cells[band * p->size + cell] += (double)(count * (next - k));
        if (mirror) p->cells[cell * p->size + band] += (double)(count * (next - k));
    }
}

static void add_front(const picture *p, const plu_front *front, const int32_t *rows) {
    for (int64_t k = front->first, end = k + front->s, next = 0; k < end; k = next) {
        next = PLU_MIN(end, cell_start(p, cell_of(p, k) + 1));
        add_rows(p, front, cell_of(p, k), next - k, false);
    }
    for (int32_t k = 0, next = 0; k < front->u; k = next) {
        int64_t band = cell_of(p, rows[k]), end = cell_start(p, band + 1);
        while (next < front->u && rows[next] < end) next++;
        add_rows(p, front, band, next - k, true);
    }
}

/* Before the first factorization, the pattern comes from that of a matrix with ones for pivots and zeros elsewhere. */
static plu_status add_simplicial(const picture *p, plu_local *local) {
    plu_status status = PLU_OK;
    plu_context *context = &local->engine.common->context;
    const plu_simplicial *own = &local->simplicial;
    plu_simplicial f = {0};
    plu_scaled unit = {.a = local->store.scaled.a};
    float *values = NULL;
    PLU_TRY(PLU_NEW_ZERO(context, &values, unit.a.nnz));
    PLU_TRY(PLU_NEW(context, &unit.row_scale, p->n));
    unit.a.values = values;
    unit.a.type = PLU_FLOAT;
    unit.col_scale = unit.row_scale;
    for (int32_t k = 0; k < own->n; k++) {
        const int64_t pivot = plu_find_entry(&unit.a, own->row_at[k], own->col_at[k]);
        if (pivot >= 0) values[pivot] = 1;
        unit.row_scale[k] = 1;
    }
    PLU_TRY(plu_local_unblock(local, own->waves.pieces ? &local->store.scaled : &unit, &f));
    for (int32_t k = 0; k < f.n; k++)
        for (int64_t q = f.start[k]; q < f.start[k + 1]; q++)
            p->cells[cell_of(p, k) * p->size + cell_of(p, f.index[q])]++;
done:
    plu_simplicial_close(context, &f);
    plu_free(context, values);
    plu_free(context, unit.row_scale);
    return status;
}

plu_status plu_get_density(plu_solver *solver, int size, double *shares) {
    if (!solver) return PLU_ERR_ARG;
    plu_context *context = &solver->common.context;
    PLU_CHECK(plu_require_local(solver->engine, "the picture of the factors"));
    PLU_CHECK(plu_require_output(solver, "shares", shares));
    if (!solver->ladder.planned)
        return plu_fail(context, PLU_ERR_ARG, "there is no analysis: plu_analyze has to succeed first");
    const plu_plan *plan = &plu_local_of(solver->engine)->analysis.plan;
    const picture p = {solver->engine->n, size, shares};
    if (size < 1 || size > PLU_MIN(p.n, LARGEST_SIZE))
        return plu_fail(context, PLU_ERR_ARG, "the picture's size is %d, outside 1 to %d", size,
                        (int)PLU_MIN(p.n, LARGEST_SIZE));
    for (int64_t k = 0; k < p.size * p.size; k++) shares[k] = 0;
    if (solver->engine->simplicial) PLU_CHECK(add_simplicial(&p, plu_local_of(solver->engine)));
    for (int32_t f = 0; f < plan->tree.front_count; f++)
        add_front(&p, &plan->tree.fronts[f], plan->tree.rows + plan->tree.fronts[f].rows);
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; j < size; j++)
            shares[i * size + j] /=
                (double)((cell_start(&p, i + 1) - cell_start(&p, i)) * (cell_start(&p, j + 1) - cell_start(&p, j)));
    return PLU_OK;
}
