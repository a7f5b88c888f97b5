/* schur.c: the Schur complement. The factorization leaves it in the roots' contribution blocks, but by pivots that were
 * chosen for A11 alone, and whose growth in the border no solve would notice. So it is compared with checked solves. */
#include "solver/schur.h"
#include "matrix/view.h"
#include "solver/dense_balance.h"

/* The probes: two of all columns, and where the units are uneven two rounds in which each column has one of GROUPS. */
enum { WHOLE_PROBES = 2, GROUPS = (PLU_BATCH - WHOLE_PROBES) / 2, STRIP = 64 };

static void add_to(const plu_dense *sum, int64_t i, int64_t j, double complex term) {
    int64_t k = i + j * plu_block_of(sum).ld;
    plu_value_put(sum->values, sum->type, k, plu_value_at(sum->values, sum->type, k) + term);
}

static plu_status start_with_a22(const plu_border *border, const plu_dense *sum) {
    plu_scaled host = {0};
    plu_status status = plu_store_borrow(&border->whole, &host);
    const plu_csr *a = &host.a;
    for (int32_t j = 0; status == PLU_OK && j < border->count; j++)
        for (int32_t i = 0; i < border->count; i++)
            plu_value_put(sum->values, sum->type, i + j * plu_block_of(sum).ld, 0);
    for (int32_t i = 0; status == PLU_OK && i < border->count; i++)
        for (int64_t k = a->start[border->unknowns[i]]; k < a->start[border->unknowns[i] + 1]; k++)
            if (border->index_of[a->col[k]] >= 0)
                add_to(sum, i, border->index_of[a->col[k]], plu_value_at(a->values, a->type, k));
    plu_store_give_back(&border->whole, &host);
    return status;
}

static double complex contribution_at(const plu_pivot_rule *rule, const plu_dense *block, int64_t i, int64_t j) {
    bool mirrored = rule->symmetric && i < j;
    double complex value =
        plu_value_at(block->values, block->type, mirrored ? j + i * block->rows : i + j * block->rows);
    return mirrored && rule->hermitian ? conj(value) : value;
}

static plu_status add_contribution(plu_local *l, int32_t root, const plu_scaled *scales, const plu_dense *sum) {
    plu_common *common = l->engine.common;
    const plu_plan *plan = &l->analysis.plan;
    const int32_t *relative = plan->tree.relative + plan->tree.fronts[root].rows, *unknowns = l->border.unknowns;
    const plu_block update = l->backend->contribution(l->factors, root);
    const plu_dense there = {update.rows, update.cols, update.values, update.ld, sum->type, l->store.space->memory};
    plu_dense here = {.rows = update.rows, .cols = update.cols, .type = sum->type};
    PLU_CHECK(plu_space_new(&common->host, &here.values, here.rows * here.cols, plu_type_size(here.type)));
    plu_status status = plu_copy_dense(common, &there, &here);
    if (status == PLU_OK) {
#pragma omp parallel for num_threads(plu_threads_for(&common->context, here.rows *here.cols))
        for (int64_t j = 0; j < here.cols; j++)
            for (int64_t i = 0; i < here.rows; i++)
                add_to(sum, relative[i], relative[j],
                       contribution_at(&l->rule, &here, i, j) /
                           (scales->row_scale[unknowns[relative[i]]] * scales->col_scale[unknowns[relative[j]]]));
    }
    plu_free(&common->context, here.values);
    return status;
}

static plu_status assemble(plu_local *l, const plu_scaled *scales, const plu_dense *sum) {
    const plu_plan *plan = &l->analysis.plan;
    PLU_CHECK(start_with_a22(&l->border, sum));
    for (int32_t f = 0; f < plan->tree.front_count; f++)
        if (plan->tree.fronts[f].parent < 0 && plan->tree.fronts[f].u > 0)
            PLU_CHECK(add_contribution(l, f, scales, sum));
    return PLU_OK;
}

/* Units of the border's unknowns that give each column of A12 the same weight in the scaled rows. */
static void find_units(const plu_border *border, const plu_csr *a, const double *row_scale, double *units) {
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; border->index_of[i] < 0 && k < a->start[i + 1]; k++) {
            double size = row_scale[i] * plu_modulus(plu_value_at(a->values, a->type, k)), *unit = &units[a->col[k]];
            if (size > 0) *unit = *unit > 0 ? fmin(*unit, 1 / size) : 1 / size;
        }
}

static bool is_in_probe(int32_t j, int32_t probe) {
    if (probe < WHOLE_PROBES) return true;
    const int32_t group = probe - WHOLE_PROBES;
    return group < GROUPS ? j % GROUPS == group : (j + j / GROUPS) % GROUPS == group - GROUPS;
}

/* Arbitrary vectors in which no column drowns the others: in the units of A12, and in those that balance S. These stay
 * below the first, whose products with A do not overflow. No units suit all rows of a sparse S, but a group's probe
 * holds few of a row's entries. */
static plu_status pose_probes(plu_solver *s, const double *row_scale, const plu_dense *sum, plu_dense *y) {
    plu_status status = PLU_OK;
    plu_context *context = &s->common.context;
    const plu_border *border = &plu_local_of(s->engine)->border;
    const int32_t count = border->count;
    plu_scaled host = {0};
    double *units = NULL, *balanced = NULL, excess = 0, least = HUGE_VAL, most = 0, spread = 0;
    PLU_TRY(PLU_NEW_ROWS(s, &units));
    PLU_TRY(PLU_NEW(context, &balanced, count));
    PLU_TRY(plu_spread_of_scales(s, &spread));
    PLU_TRY(plu_store_borrow(&border->whole, &host));
    PLU_TRY(plu_balance_dense(context, sum, balanced));
    find_units(border, &host.a, row_scale, units);
    for (int32_t j = 0; j < count; j++) {
        const double unit = units[border->unknowns[j]];
        if (unit == 0) continue;
        excess = fmax(excess, balanced[j] / unit);
        least = fmin(least, unit);
        most = fmax(most, unit);
    }
    if (spread * most / least < pow(plu_epsilon(y->type), -0.25)) y->cols = WHOLE_PROBES;
    for (int32_t probe = 0; probe < y->cols; probe++)
        for (int32_t j = 0; j < count; j++) {
            const double u = plu_arbitrary(j, probe), first = units[border->unknowns[j]];
            const double unit = probe == 0 || first == 0 ? first : balanced[j] / excess;
            if (is_in_probe(j, probe))
                plu_value_put(y->values, y->type, j + probe * y->rows, (u + copysign(1, u)) / 2 * unit);
        }
done:
    plu_store_give_back(&border->whole, &host);
    plu_free(context, units);
    plu_free(context, balanced);
    return status;
}

/* A row's errors add up in the product as their 2-norm. A whole probe may see much less than that, so it is held to a
 * share that is well below the error of exact factors. It leaves the `noise` that a group's few entries may have. */
static bool strip_agrees(const plu_dense *sum, const plu_dense *y, const plu_dense *g, int64_t probe, int64_t first,
                         double *noise) {
    const int64_t n = sum->rows, width = PLU_MIN(STRIP, n - first);
    const bool whole = probe < WHOLE_PROBES;
    const double epsilon = plu_epsilon(sum->type), share = whole ? pow(epsilon, 0.75) : plu_exact_error(sum->type);
    double complex product[STRIP] = {0};
    double size[STRIP] = {0};
    for (int64_t j = 0; j < n; j++) {
        const double complex factor = plu_value_at(y->values, y->type, j + probe * n);
        for (int64_t i = 0; i < width && factor != 0; i++) {
            const double complex term =
                plu_value_at(sum->values, sum->type, first + i + j * plu_block_of(sum).ld) * factor;
            product[i] += term;
            size[i] = hypot(size[i], plu_modulus(term));
        }
    }
    for (int64_t i = 0; i < width; i++) {
        const double complex difference = plu_value_at(g->values, g->type, first + i + probe * n) - product[i];
        if (!isfinite(size[i]) || !(plu_modulus(difference) <= share * size[i] + (whole ? 0 : noise[i]))) return false;
        if (whole) noise[i] = epsilon * share * size[i];
    }
    return true;
}

static bool agrees(const plu_context *context, const plu_dense *sum, const plu_dense *y, const plu_dense *g) {
    bool all = true;
#pragma omp parallel for reduction(&& : all) num_threads(plu_threads_for(context, sum->rows * sum->cols))
    for (int64_t first = 0; first < sum->rows; first += STRIP) {
        double noise[STRIP] = {0};
        for (int64_t probe = 0; probe < y->cols; probe++) all = all && strip_agrees(sum, y, g, probe, first, noise);
    }
    return all;
}

static plu_status assemble_and_compare(plu_solver *s, const plu_dense *sum, bool *right) {
    plu_status status = PLU_OK;
    plu_local *l = plu_local_of(s->engine);
    plu_context *context = &s->common.context;
    plu_scaled scales = {0};
    size_t size = plu_type_size(sum->type);
    char *pair = plu_allocate(context, 2 * sum->rows * PLU_BATCH, size, true);
    if (!pair) return PLU_ERR_NOMEM;
    plu_dense y = {sum->rows, PLU_BATCH, pair, .type = sum->type};
    PLU_TRY(plu_store_borrow(&l->store, &scales));
    PLU_TRY(assemble(l, &scales, sum));
    PLU_TRY(pose_probes(s, scales.row_scale, sum, &y));
    const plu_dense g = {sum->rows, y.cols, pair + (size_t)(PLU_BATCH * sum->rows) * size, .type = sum->type};
    PLU_TRY(plu_schur_multiply(s, &y, &g));
    *right = agrees(context, sum, &y, &g);
done:
    plu_store_give_back(&l->store, &scales);
    plu_free(context, pair);
    return status;
}

/* One batch of solves costs little more than the comparison, and checks every entry. */
static plu_status compute(plu_solver *s, const plu_dense *sum) {
    bool right = false;
    if (sum->cols > PLU_BATCH) PLU_CHECK(assemble_and_compare(s, sum, &right));
    if (right) return PLU_OK;
    for (int64_t j = 0; j < sum->cols; j++)
        for (int64_t i = 0; i < sum->rows; i++)
            plu_value_put(sum->values, sum->type, i + j * plu_block_of(sum).ld, i == j);
    return plu_schur_multiply(s, sum, sum);
}

plu_status plu_schur(plu_solver *solver, const plu_dense *s) {
    if (!solver) return PLU_ERR_ARG;
    plu_common *common = &solver->common;
    PLU_CHECK(plu_require_factors(solver, true));
    PLU_CHECK(plu_check_border_view(solver, "S", s, plu_local_of(solver->engine)->border.count));
    PLU_CHECK(plu_make_exact(solver, NULL, NULL));
    if (solver->diagnosis.singular)
        return plu_fail(&common->context, PLU_SINGULAR,
                        "A11 is singular to working precision, so it has no Schur complement");
    if (s->memory == PLU_HOST) return compute(solver, s);
    plu_dense staged = {.rows = s->rows, .cols = s->cols, .type = s->type};
    PLU_CHECK(plu_space_new(&common->host, &staged.values, s->rows * s->cols, plu_type_size(s->type)));
    plu_status status = compute(solver, &staged);
    if (status == PLU_OK) status = plu_copy_dense(common, &staged, s);
    plu_free(&common->context, staged.values);
    return status;
}
