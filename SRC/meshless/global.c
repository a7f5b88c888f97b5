/* global.c: a map with one system for all nodes, which the solver factors: sparse for a compact basis, and otherwise
 * as a single dense front. Q is orthonormal, so a least-squares fit is a product with Q^T. */
#include "meshless/map.h"
#include "solver/client.h"

#include <stdio.h>

static const plu_kernels *kernels_of(const plu_executor *exec) { return plu_kernels_in(exec->space, PLU_DOUBLE); }

static plu_status positions_on_host(plu_executor *exec, const plu_positions *points, plu_positions *host) {
    *host = *points;
    return PLU_ON_HOST(exec, &host->x, points->x, points->count * points->dimension);
}

static plu_status fit_polynomials(plu_map *map) {
    plu_executor *exec = &map->exec;
    plu_global_map *global = &map->global;
    const plu_team alone = {0, 1, 1, NULL};
    plu_positions nodes, sites;
    double *scratch = NULL, *column = NULL;
    PLU_CHECK(positions_on_host(exec, &map->nodes->points, &nodes));
    PLU_CHECK(positions_on_host(exec, &map->sites->points, &sites));
    PLU_CHECK(PLU_BORROW_HOST(exec, &scratch, plu_linear_fit_scratch(nodes.count, nodes.dimension)));
    PLU_CHECK(PLU_BORROW_HOST(exec, &column, sites.count));
    plu_linear_fit fit = plu_fit_linear(&alone, &nodes, (int)nodes.count, NULL, scratch);
    global->terms = fit.rank;
    PLU_CHECK(PLU_RESERVE(&map->arena, &global->q, fit.rank * nodes.count));
    PLU_CHECK(PLU_RESERVE(&map->arena, &global->v, fit.rank * sites.count));
    for (int k = 0; k < fit.rank; k++) {
        for (int64_t i = 0; i < sites.count; i++) column[i] = plu_fit_at(&fit, k, &sites, i);
        PLU_CHECK(PLU_UPLOAD(exec, global->q + k * nodes.count, plu_fit_column(&fit, k), nodes.count));
        PLU_CHECK(PLU_UPLOAD(exec, global->v + k * sites.count, column, sites.count));
    }
    return PLU_OK;
}

static plu_status form_sparse(plu_map *map, plu_arena *work, plu_lists *pattern, double **values) {
    plu_search search = {.queries = map->nodes->points, .radius = map->basis.support};
    PLU_CHECK(plu_grid_search(map->nodes, work, &search));
    PLU_CHECK(PLU_RESERVE(work, values, search.pairs));
    *pattern = plu_lists_of(&search);
    plu_sparse_basis_job job = {{map->basis, search.queries, search.queries, search.start, search.neighbor},
                                plu_by_columns(*values, 0)};
    return plu_run_sparse_basis(&map->exec, &job, search.rows);
}

static plu_status form_dense(plu_map *map, plu_arena *work, plu_lists *pattern, double **values) {
    plu_executor *exec = &map->exec;
    int64_t order = map->nodes->points.count + map->global.border, *host_start = NULL, *start = NULL;
    plu_dense_basis_job job = {
        {map->basis, map->nodes->points, map->nodes->points, NULL, NULL}, map->global.q, order, .index = NULL};
    PLU_CHECK(PLU_RESERVE(work, values, order * order));
    PLU_CHECK(PLU_RESERVE(work, &job.index, order * order));
    PLU_CHECK(PLU_RESERVE(work, &start, order + 1));
    PLU_CHECK(PLU_BORROW_HOST(exec, &host_start, order + 1));
    for (int64_t i = 0; i <= order; i++) host_start[i] = i * order;
    PLU_CHECK(PLU_UPLOAD(exec, start, host_start, order + 1));
    *pattern = (plu_lists){order, order * order, start, job.index};
    job.to = plu_by_columns(*values, order);
    return plu_run_dense_basis(exec, &job, order * order);
}

static plu_status open_solver(plu_map *map) {
    plu_executor *exec = &map->exec;
    const plu_positions *nodes = &map->nodes->points;
    char threads[16];
    plu_status status = PLU_OK;
    PLU_CHECK(plu_create_for(&exec->handle, &map->global.solver));
    plu_solver *solver = map->global.solver;
    (void)snprintf(threads, sizeof threads, "%d", exec->handle.context.threads);
    PLU_TRY(plu_set(solver, "device", plu_on_gpu(exec) ? "gpu" : "cpu"));
    PLU_TRY(plu_set(solver, "threads", threads));
    PLU_TRY(plu_set(solver, "matching", "off"));
    PLU_TRY(plu_set_stream(solver, exec->handle.stream));
    if (plu_is_compact(&map->basis))
        PLU_TRY(plu_set_coordinates(
            solver, &(plu_dense){nodes->count, PLU_MIN(nodes->dimension, 3), nodes->x, .memory = exec->space->memory}));
    else
        PLU_TRY(plu_set(solver, "ordering", "natural"));
done:
    return plu_relay(exec, solver, status);
}

static plu_status factor_system(plu_map *map, plu_arena *work) {
    plu_lists pattern;
    plu_sparse_view kept = {0};
    double *values = NULL;
    PLU_CHECK((plu_is_compact(&map->basis) ? form_sparse : form_dense)(map, work, &pattern, &values));
    plu_sparse a = {.cols = pattern.rows};
    map->global.nnz = pattern.pairs;
    PLU_CHECK(plu_expose_sparse(work, &kept, &pattern, values, map->exec.space->memory, &a));
    PLU_CHECK(open_solver(map));
    return plu_relay(&map->exec, map->global.solver, plu_factor(map->global.solver, &a));
}

/* In place, on columns as long as the solver's system. */
static plu_status solve(plu_map *map, int64_t columns, double *values) {
    plu_dense x = {map->nodes->points.count + map->global.border, columns, values, .memory = map->exec.space->memory};
    return plu_relay(&map->exec, map->global.solver, plu_solve(map->global.solver, PLU_NO_TRANSPOSE, &x, &x));
}

/* The host's c = A^T x, and x += sign A c, for one of Q, V and Z with so many rows. */
static plu_status project(plu_map *map, double *a, int64_t rows, const double *x, double *c) {
    plu_number dots[PLU_MOST_TERMS];
    if (map->global.terms == 0) return PLU_OK;
    PLU_CHECK(kernels_of(&map->exec)->dots(map->exec.space, &(plu_block){a, rows, map->global.terms, rows}, x, dots));
    for (int k = 0; k < map->global.terms; k++) c[k] = dots[k].re;
    return PLU_OK;
}

static plu_status add(plu_map *map, double sign, double *a, int64_t rows, const double *c, double *x) {
    plu_number factors[PLU_MOST_TERMS];
    if (map->global.terms == 0) return PLU_OK;
    for (int k = 0; k < map->global.terms; k++) factors[k] = (plu_number){sign * c[k], 0};
    return kernels_of(&map->exec)
        ->combine(map->exec.space, &(plu_block){a, rows, map->global.terms, rows}, factors, 1, x);
}

/* A dense border would spoil a sparse system's ordering, so it is eliminated here. */
static plu_status eliminate_border(plu_map *map) {
    plu_global_map *global = &map->global;
    int64_t n = map->nodes->points.count;
    int l = global->terms;
    PLU_CHECK(PLU_RESERVE(&map->arena, &global->z, l * n));
    PLU_CHECK(PLU_COPY(&map->exec, global->z, global->q, l * n));
    plu_status status = solve(map, l, global->z);
    if (status > PLU_NEAR_SINGULAR) return status;
    for (int k = 0; k < l; k++) PLU_CHECK(project(map, global->q, n, global->z + k * n, global->schur + k * l));
    if (plu_small_factor(&(plu_team){0, 1, 1, NULL}, l, global->schur, global->pivots) > 0) return status;
    return plu_fail(&map->exec.handle.context, PLU_SINGULAR, "the system with its polynomial is singular");
}

static plu_status prepare_evaluation(plu_map *map) {
    plu_global_map *global = &map->global;
    if (plu_is_compact(&map->basis)) {
        global->lists = (plu_search){.queries = map->targets.points, .radius = map->basis.support};
        PLU_CHECK(plu_grid_search(&map->sources, &map->arena, &global->lists));
    }
    global->evaluation = (plu_basis_matrix){map->basis, map->targets.points, map->sources.points, global->lists.start,
                                            global->lists.neighbor};
    return PLU_OK;
}

plu_status plu_global_factor(plu_map *map) {
    plu_arena work = {.exec = &map->exec};
    bool on = map->polynomial == PLU_POLYNOMIAL_ON, compact = plu_is_compact(&map->basis);
    PLU_CHECK(prepare_evaluation(map));
    if (map->polynomial != PLU_POLYNOMIAL_OFF) PLU_CHECK(fit_polynomials(map));
    /* As in a patch, a polynomial that fits the nodes by itself goes into the border. */
    map->global.border = !compact && (on || map->global.terms == map->nodes->points.count) ? map->global.terms : 0;
    plu_status status = factor_system(map, &work);
    plu_arena_free(&work);
    return status <= PLU_NEAR_SINGULAR && on && compact ? eliminate_border(map) : status;
}

static plu_status evaluate(plu_map *map, int64_t fields, plu_strided in, plu_strided out) {
    const plu_basis_matrix *matrix = &map->global.evaluation;
    int64_t rows = matrix->rows.count, length = matrix->start ? map->global.lists.pairs / rows : matrix->cols.count;
    return plu_run_basis_product(&map->exec, &(plu_basis_product_job){*matrix, in, out, fields}, rows, length, 0);
}

/* Given y = M^-1 f, finds b with Q^T (y - Z b) = s, and takes Z b off y. */
static plu_status meet_constraints(plu_map *map, const double *s, double *y, double *b) {
    plu_global_map *global = &map->global;
    int64_t n = map->nodes->points.count;
    PLU_CHECK(project(map, global->q, n, y, b));
    for (int k = 0; k < global->terms && s; k++) b[k] -= s[k];
    plu_small_solve(&(plu_team){0, 1, 1, NULL}, global->terms, global->schur, global->pivots, b);
    return add(map, -1, global->z, n, b, y);
}

/* Adds to `fitted` the linear part that the solve found: in the border, or by way of Z. */
static plu_status collect_polynomial(plu_map *map, double *a, double *fitted) {
    double more[PLU_MOST_TERMS] = {0};
    PLU_CHECK(PLU_DOWNLOAD(&map->exec, more, a + map->nodes->points.count, map->global.border));
    if (map->global.z) PLU_CHECK(meet_constraints(map, NULL, a, more));
    for (int k = 0; k < map->global.terms; k++) fitted[k] += more[k];
    return PLU_OK;
}

/* The least-squares fit comes off first even if the polynomial is "on": that changes nothing but the rounding errors.
 */
static plu_status apply_consistent(plu_map *map, int64_t fields, const double *in, double *a,
                                   double (*c)[PLU_MOST_TERMS], double *out) {
    plu_global_map *global = &map->global;
    int64_t n = map->nodes->points.count, m = map->sites->points.count, ld = n + global->border;
    for (int64_t f = 0; f < fields; f++) {
        PLU_CHECK(PLU_COPY(&map->exec, a + f * ld, in + f * n, n));
        PLU_CHECK(project(map, global->q, n, a + f * ld, c[f]));
        PLU_CHECK(add(map, -1, global->q, n, c[f], a + f * ld));
    }
    plu_status status = solve(map, fields, a);
    if (status > PLU_INACCURATE) return status;
    for (int64_t f = 0; f < fields; f++) PLU_CHECK(collect_polynomial(map, a + f * ld, c[f]));
    PLU_CHECK(evaluate(map, fields, plu_by_columns(a, ld), plu_by_columns(out, m)));
    for (int64_t f = 0; f < fields; f++) PLU_CHECK(add(map, 1, global->v, m, c[f], out + f * m));
    return status;
}

/* The same steps, transposed and in reverse. */
static plu_status apply_conservative(plu_map *map, int64_t fields, double *in, double *a, double (*c)[PLU_MOST_TERMS],
                                     double *out) {
    plu_global_map *global = &map->global;
    int64_t n = map->nodes->points.count, m = map->sites->points.count, ld = n + global->border;
    PLU_CHECK(evaluate(map, fields, plu_by_columns(in, m), plu_by_columns(a, ld)));
    for (int64_t f = 0; f < fields; f++) {
        PLU_CHECK(project(map, global->v, m, in + f * m, c[f]));
        PLU_CHECK(PLU_UPLOAD(&map->exec, a + f * ld + n, c[f], global->border));
    }
    plu_status status = solve(map, fields, a);
    for (int64_t f = 0; f < fields && status <= PLU_INACCURATE; f++) {
        double has[PLU_MOST_TERMS] = {0}, *y = a + f * ld;
        if (global->z) PLU_CHECK(meet_constraints(map, c[f], y, has));
        PLU_CHECK(project(map, global->q, n, y, has));
        for (int k = 0; k < global->terms; k++) has[k] -= c[f][k];
        PLU_CHECK(add(map, -1, global->q, n, has, y));
        PLU_CHECK(PLU_COPY(&map->exec, out + f * n, y, n));
    }
    return status;
}

plu_status plu_global_apply(plu_map *map, int64_t fields, double *in, double *out) {
    plu_executor *exec = &map->exec;
    int64_t count = (map->nodes->points.count + map->global.border) * fields;
    double *a = NULL, (*c)[PLU_MOST_TERMS] = NULL;
    PLU_CHECK(PLU_BORROW(exec, &a, count));
    PLU_CHECK(PLU_BORROW_HOST(exec, &c, fields));
    PLU_CHECK(PLU_ZERO(exec, a, count));
    return map->conservative ? apply_conservative(map, fields, in, a, c, out)
                             : apply_consistent(map, fields, in, a, c, out);
}
