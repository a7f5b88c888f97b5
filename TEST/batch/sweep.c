/* sweep.c: see sweep.h. */
#include "batch/sweep.h"

sweep sweep_new(matrix a, int64_t count, double spread) {
    sweep w = {a,
               count,
               a.nnz + 3,
               test_array(count * (a.nnz + 3), plu_type_size(a.type)),
               test_array(count, sizeof(plu_status)),
               test_array(count, sizeof(double))};
    for (int64_t k = 0; k < count; k++)
        for (int64_t p = 0; p < a.nnz; p++) {
            const double turns = (double)k * (sqrt(a.row[p] + 1.5) + sqrt(a.col[p] + 1.5));
            const double factor = a.row[p] == a.col[p] ? 1 : 1 - spread * (turns - floor(turns));
            plu_value_put(w.values, a.type, k * w.stride + p, factor * matrix_value(&a, p));
        }
    return w;
}

void sweep_free(sweep *w) {
    matrix_free(&w->a);
    free(w->values);
    free(w->statuses);
    free(w->errors);
}

matrix sweep_member(const sweep *w, int64_t k) {
    matrix member = w->a;
    member.values = w->values + (size_t)(k * w->stride) * plu_type_size(w->a.type);
    return member;
}

plu_batch sweep_batch(const sweep *w, const uint8_t *chosen) {
    return (plu_batch){w->count, chosen, w->statuses, w->errors};
}

plu_status sweep_factor(plu_solver *s, const sweep *w, const uint8_t *chosen) {
    const matrix first = sweep_member(w, 0);
    const plu_sparse a = matrix_view(&first);
    const plu_batch batch = sweep_batch(w, chosen);
    return plu_factor_batch(s, &batch, &a, w->stride);
}

plu_dense member_columns(const sweep *w, const plu_dense *all, int64_t k) {
    plu_dense own = *all;
    own.cols /= w->count;
    own.values = (char *)all->values + (size_t)(k * own.cols * plu_block_of(all).ld) * plu_type_size(all->type);
    return own;
}

plu_status sweep_solve(plu_solver *s, const sweep *w, const uint8_t *chosen, plu_transpose op, const plu_dense *b,
                       const plu_dense *x) {
    const plu_batch batch = sweep_batch(w, chosen);
    const plu_dense first_b = member_columns(w, b, 0), first_x = member_columns(w, x, 0);
    return plu_solve_batch(s, &batch, op, &first_b, first_b.cols * plu_block_of(b).ld, &first_x,
                           first_x.cols * plu_block_of(x).ld);
}

static plu_status solve_singly(const matrix *a, plu_transpose op, const plu_dense *b) {
    plu_solver *s = solver_new("device=cpu");
    plu_dense x = vectors_new(b->rows, b->cols, b->type);
    plu_status status = solver_factor(s, a);
    if (status == PLU_OK) status = plu_solve(s, op, b, &x);
    free(x.values);
    plu_destroy(s);
    return status;
}

void expect_like_single_solves(plu_solver *s, const sweep *w, plu_transpose op, int64_t cols, const char *name) {
    uint64_t seed = 5;
    const plu_type type = w->a.type;
    plu_dense b = vectors_random(w->a.n, cols * w->count, type, &seed), x = vectors_new(w->a.n, cols * w->count, type);
    plu_status worst = PLU_OK;
    const plu_status returned = sweep_solve(s, w, NULL, op, &b, &x);
    for (int64_t k = 0; k < w->count; k++) {
        const matrix a = sweep_member(w, k);
        const plu_dense own_b = member_columns(w, &b, k), own_x = member_columns(w, &x, k);
        const plu_status status = w->statuses[k], single = solve_singly(&a, op, &own_b);
        PLU_EXPECT_THAT(status == single, "%s, type %d, op %d: member %d is %s, but %s on its own: %s", name, type, op,
                        (int)k, plu_status_name(status), plu_status_name(single), plu_message(s));
        worst = status > worst ? status : worst;
        if (status != PLU_OK) continue;
        const double error = backward_error(&a, op, &own_b, &own_x), rounding = 4 * DBL_EPSILON;
        PLU_EXPECT_THAT(w->errors[k] <= tolerance_of(type) && fabs(error - w->errors[k]) <= 1e-3 * error + rounding,
                        "%s, type %d, op %d: member %d has the error %g, and %g is reported", name, type, op, (int)k,
                        error, w->errors[k]);
    }
    PLU_EXPECT(returned == worst);
    free(b.values);
    free(x.values);
}
