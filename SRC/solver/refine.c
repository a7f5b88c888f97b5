/* refine.c: see refine.h. */
#include "solver/refine.h"

/* The stopping rule. With M for the factors, a step x += M^-1 r turns the residual r into (I - A M^-1) r, plus
 * rounding errors of about eps (|A||x| + |b|). So the backward error follows e' <= rho e + O(eps), where rho measures
 * I - A M^-1: it falls geometrically to a floor near eps. A step that does not halve it has either met that floor or
 * found rho > 1/2, which gains less than a bit for each solve and is better left to GMRES or to new factors. Hence a
 * column goes on while it improves by share = 1/2, as in LAPACK's xGERFS, and keeps any step that improves it at all
 * (share = 1).
 * A row whose |A||x| + |b| is still only noise holds the componentwise error near 1 while the others converge, so the
 * normwise error counts too, until it meets the target itself. */
static bool improves(const plu_residual_norms *now, const plu_residual_norms *before, double target, double share) {
    double normwise = plu_normwise_error(before);
    return now->error < share * before->error || (normwise > target && plu_normwise_error(now) < share * normwise);
}

/* One step for the columns first .. first + count - 1, of which only the active ones are changed. */
static plu_status step(const plu_linear_map *a, double target, const plu_block *workspace, const plu_iterate *it,
                       int64_t first, int64_t count, bool *active) {
    const plu_vectors *v = a->vectors;
    const plu_block b = plu_columns(v, &it->b, first, count), r = plu_columns(v, &it->r, first, count);
    const plu_block trials = plu_columns(v, workspace, first, count);
    plu_residual_norms norms[PLU_BATCH];
    PLU_CHECK(a->precondition(a->self, &r, &trials));
    for (int64_t j = first; j < first + count; j++) {
        const plu_block x = plu_column(v, &it->x, j), trial = plu_column(v, workspace, j);
        if (active[j]) PLU_CHECK(plu_vectors_add(v, 1, &x, 1, &trial));
    }
    PLU_CHECK(a->residual(a->self, &b, &trials, &r, norms + first));
    for (int64_t j = first; j < first + count; j++) {
        if (!active[j]) continue;
        active[j] = norms[j].error > target && improves(&norms[j], &it->norms[j], target, 0.5);
        if (!improves(&norms[j], &it->norms[j], target, 1)) continue;
        const plu_block x = plu_column(v, &it->x, j), trial = plu_column(v, workspace, j);
        PLU_CHECK(plu_vectors_copy(v, &trial, &x));
        it->norms[j] = norms[j];
    }
    return PLU_OK;
}

plu_status plu_refine(const plu_linear_map *a, double target, int max_steps, plu_workspace *workspace,
                      const plu_iterate *it, int *steps) {
    bool active[PLU_BATCH] = {0};
    int64_t first = 0, end = it->b.cols;
    for (int64_t j = 0; j < end; j++) active[j] = it->norms[j].error > target && isfinite(it->norms[j].error);
    for (int k = 0; k < max_steps; k++, ++*steps) {
        while (first < end && !active[first]) first++;
        while (first < end && !active[end - 1]) end--;
        if (first == end) break;
        plu_block trials = {0};
        PLU_CHECK(plu_workspace_reserve(a->vectors, workspace, it->b.cols, &trials));
        PLU_CHECK(step(a, target, &trials, it, first, end - first, active));
    }
    return PLU_OK;
}
