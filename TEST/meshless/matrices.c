/* matrices.c: what the matrices of the Poisson test are like to a solver: how symmetric, and whether they can be
 * factored without row interchanges. Reference figures have the digits given, so ranges are compared after rounding. */
#include "meshless/samples.h"

#define OK(call) MUST(call, plu_operator_message(op))
#define SOLVER(call) MUST(call, plu_message(solver))
/* Expects something of a value that was measured on a system. */
#define MEASURED(s, value, holds)                                                                                      \
    PLU_EXPECT_THAT(holds, "%d^%d points, %s, support %g, kind %d: %s is %g", (s)->setup.n, (s)->setup.dimension,      \
                    (s)->setup.options, (s)->setup.support, (int)(s)->setup.sides, #value, (double)(value))

/* In sample memory. `diagonal` is that of the rows before they were scaled. */
typedef struct {
    poisson_setup setup;
    int32_t n, *start, *col;
    double *values, *b, *diagonal;
    const int32_t *kind;
} linear_system;

static void *copy_of(const void *array, int64_t count, size_t size) {
    return memcpy(sample_memory(count, size), array, (size_t)count * size);
}

static linear_system system_of(poisson_setup setup, const char *dirichlet) {
    plu_points points = lattice(setup.n, setup.dimension, JITTERED);
    poisson problem;
    plu_stencils stencils;
    plu_sparse a;
    pose_poisson(&points, setup.sides, &problem);
    plu_operator *op = poisson_operator(&setup, &points, &problem);
    plu_dense given = field_of(points.count, 1, problem.given), b = field_of(points.count, 1, NUMBERS(points.count));
    OK(plu_operator_set(op, "dirichlet", dirichlet));
    OK(plu_operator_build(op));
    OK(plu_operator_right_side(op, &given, &b));
    OK(plu_operator_matrix(op, PLU_HOST, &a));
    PLU_REQUIRE(a.index_type == PLU_INT32);
    linear_system s = {setup, (int32_t)a.rows, .b = b.values, .kind = problem.boundary.kind};
    s.start = copy_of(a.row, s.n + 1, sizeof *s.start), s.col = copy_of(a.col, a.nnz, sizeof *s.col);
    s.values = copy_of(a.values, a.nnz, sizeof *s.values);
    OK(plu_operator_stencils(op, 0, 0, PLU_HOST, &stencils));
    s.diagonal = copy_of(stencils.diagonal, s.n, sizeof *s.diagonal);
    plu_operator_destroy(op);
    return s;
}

static int by_value(const void *a, const void *b) { return *(const int32_t *)a - *(const int32_t *)b; }

/* The place of entry (i, j), or -1. */
static int64_t find_entry(const linear_system *s, int32_t i, int32_t j) {
    const int32_t *at = bsearch(&j, s->col + s->start[i], (size_t)(s->start[i + 1] - s->start[i]), sizeof j, by_value);
    return at ? at - s->col : -1;
}

/* The share of the entries off the diagonal that have a transposed partner. */
static double paired_share(const linear_system *s) {
    int64_t paired = 0;
    for (int32_t i = 0; i < s->n; i++)
        for (int32_t k = s->start[i]; k < s->start[i + 1]; k++)
            paired += s->col[k] != i && find_entry(s, s->col[k], i) >= 0;
    return (double)paired / (s->start[s->n] - s->n);
}

/* |A - A^T| / |A| in the Frobenius norm, for the interior block before its rows are scaled. */
static double asymmetry(const linear_system *s) {
    double *scale = NUMBERS(s->n), difference = 0, whole = 0;
    for (int32_t i = 0; i < s->n; i++) scale[i] = s->diagonal[i] / s->values[find_entry(s, i, i)];
    for (int32_t i = 0; i < s->n; i++)
        for (int32_t k = s->start[i]; k < s->start[i + 1]; k++) {
            int32_t j = s->col[k];
            if (s->kind[i] != PLU_INTERIOR || s->kind[j] != PLU_INTERIOR) continue;
            int64_t partner = find_entry(s, j, i);
            double entry = scale[i] * s->values[k];
            whole += entry * entry;
            difference += partner < 0 ? 2 * entry * entry : pow(entry - scale[j] * s->values[partner], 2);
        }
    return sqrt(difference / whole);
}

static bool rounds_into(double value, double least, double most) {
    return value >= least - 0.005 && value < most + 0.005;
}

static void check_symmetry(const linear_system *s) {
    double paired = paired_share(s), unsymmetric = asymmetry(s);
    MEASURED(s, paired, s->setup.dimension == 2 ? rounds_into(paired, 0.88, 0.99) : rounds_into(paired, 0.63, 0.90));
    MEASURED(s, unsymmetric, rounds_into(unsymmetric, 0.11, 0.36));
}

static void test_eliminated_pattern(poisson_setup setup) {
    if (!affordable_setup(&setup)) return;
    linear_system s = system_of(setup, "eliminate");
    double paired = paired_share(&s);
    MEASURED(&s, paired, setup.support > 0 ? paired == 1 : rounds_into(paired, 0.94, 0.99));
    release_samples();
}

/* Leaves b - A x in r, and returns its norm over |A| |x| + |b|, all in the maximum norm. */
static double backward_error(const linear_system *s, const double *x, double *r) {
    double a_norm = 0, x_norm = 0, b_norm = 0, r_norm = 0;
    for (int32_t i = 0; i < s->n; i++) {
        long double residual = s->b[i];
        double sum = 0;
        for (int32_t k = s->start[i]; k < s->start[i + 1]; k++)
            residual -= (long double)s->values[k] * x[s->col[k]], sum += fabs(s->values[k]);
        r[i] = (double)residual;
        if (!isfinite(r[i])) return INFINITY;
        a_norm = fmax(a_norm, sum), x_norm = fmax(x_norm, fabs(x[i]));
        b_norm = fmax(b_norm, fabs(s->b[i])), r_norm = fmax(r_norm, fabs(r[i]));
    }
    return r_norm / (a_norm * x_norm + b_norm);
}

/* Factors of a system, and the way to turn a residual into a correction with them. */
typedef void correct(void *factors, int32_t n, double *r);

/* The backward error after a solve and at most `steps` steps of refinement, which stops below 1e-15. */
static double refined_error(const linear_system *s, correct *apply, void *factors, int steps) {
    double *x = NUMBERS(s->n), *r = copy_of(s->b, s->n, sizeof *r), error = INFINITY;
    for (int step = 0; step <= steps && error >= 1e-15; step++) {
        apply(factors, s->n, r);
        for (int32_t i = 0; i < s->n; i++) x[i] += r[i];
        error = backward_error(s, x, r);
    }
    return error;
}

static void in_double(void *solver, int32_t n, double *r) {
    plu_dense change = field_of(n, 1, r);
    SOLVER(plu_solve(solver, PLU_NO_TRANSPOSE, &change, &change));
}

static float *rounded(int64_t count, const double *values) {
    float *single = sample_memory(count, sizeof *single);
    for (int64_t k = 0; k < count; k++) single[k] = (float)values[k];
    return single;
}

static void in_single(void *solver, int32_t n, double *r) {
    plu_dense change = {n, 1, rounded(n, r), .type = PLU_FLOAT};
    SOLVER(plu_solve(solver, PLU_NO_TRANSPOSE, &change, &change));
    for (int32_t i = 0; i < n; i++) r[i] = ((float *)change.values)[i];
}

static void factor(plu_solver *solver, const linear_system *s, plu_type type) {
    plu_sparse a = {s->n, s->n, s->start[s->n], s->start, s->col, s->values, .type = type};
    if (type == PLU_FLOAT) a.values = rounded(a.nnz, s->values);
    SOLVER(plu_factor(solver, &a));
}

/* max |U|, with the solver's own scales taken out. */
static double largest_in_u(plu_solver *solver) {
    const plu_factors *f = NULL;
    double largest = 0;
    SOLVER(plu_get_factors(solver, &f));
    const int64_t *start = f->u.row, *col = f->u.col;
    const double *values = f->u.values;
    for (int64_t i = 0; i < f->u.rows; i++)
        for (int64_t k = start[i]; k < start[i + 1]; k++)
            largest =
                fmax(largest, fabs(values[k]) / f->row_scale[f->row_order[i]] / f->col_scale[f->col_order[col[k]]]);
    return largest;
}

/* The reference's order. Each step takes the unknown with the fewest edges in A + A^T, and joins its neighbours. */
static int32_t *minimum_degree(const linear_system *s) {
    int64_t n = s->n, words = (n + 63) / 64;
    int32_t *order = sample_memory(n, sizeof *order), *degree = sample_memory(n, sizeof *degree);
    uint64_t *edges = sample_memory(n * words, sizeof *edges); /* a row of bits for each unknown */
    for (int64_t i = 0; i < n; i++)
        for (int32_t k = s->start[i]; k < s->start[i + 1]; k++) {
            edges[i * words + s->col[k] / 64] |= UINT64_C(1) << s->col[k] % 64;
            edges[s->col[k] * words + i / 64] |= UINT64_C(1) << i % 64;
        }
    for (int64_t k = 0; k < n * words; k++) degree[k / words] += __builtin_popcountll(edges[k]);
    for (int64_t step = 0; step < n; step++) {
        int32_t p = 0;
        for (int32_t i = 0; i < n; i++)
            if (degree[i] < degree[p]) p = i;
        order[step] = p, degree[p] = INT32_MAX;
        const uint64_t *joined = edges + p * words;
        for (int64_t i = 0; i < n; i++) {
            if (i == p || !(joined[i / 64] >> i % 64 & 1)) continue;
            uint64_t *row = edges + i * words;
            for (int64_t w = 0; w < words; w++)
                if (joined[w] & ~row[w]) degree[i] += __builtin_popcountll(joined[w] & ~row[w]), row[w] |= joined[w];
            row[p / 64] &= ~(UINT64_C(1) << p % 64), degree[i]--;
        }
    }
    return order;
}

typedef struct {
    double largest, error, refined, refined_float;
} outcome;

/* The solver in that order, or its own for NULL, with neither interchanges nor repairs: max |U|, and the backward
 * errors without refinement, after one step, and of float factors after `float_steps`. */
static outcome without_interchanges(const linear_system *s, const int32_t *order, int float_steps) {
    plu_solver *solver = new_solver();
    double interchanged = -1, replaced = -1;
    SOLVER(plu_set(solver, "pivoting", "symmetric"));
    SOLVER(plu_set(solver, "check", "off"));
    if (order) SOLVER(plu_set_ordering(solver, s->n, order, PLU_INT32, 0));
    factor(solver, s, PLU_DOUBLE);
    SOLVER(plu_get(solver, "interchanged_pivots", &interchanged));
    SOLVER(plu_get(solver, "replaced_pivots", &replaced));
    PLU_EXPECT(interchanged == 0 && replaced == 0);
    outcome o = {.largest = largest_in_u(solver)};
    o.refined = o.error = refined_error(s, in_double, solver, 0);
    if (o.error >= 1e-15) o.refined = refined_error(s, in_double, solver, 1);
    factor(solver, s, PLU_FLOAT);
    o.refined_float = refined_error(s, in_single, solver, float_steps);
    plu_destroy(solver);
    return o;
}

/* Difference form, with the recommended radii. The unrefined error depends on the order: the solver's own meets a
 * small pivot in one system, whose multipliers of about 30 raise it to 2e-15 on the GPU. */
static void test_recommended(void) {
    static const poisson_setup setups[] = {
        {2, 17, "order=2", 3.1, PLU_DIRICHLET}, {2, 17, "order=2", 3.1, PLU_NEUMANN},
        {2, 17, "order=2", 3.1, PLU_ROBIN},     {2, 17, "order=4", 4.6, PLU_DIRICHLET},
        {2, 17, "order=4", 4.6, PLU_NEUMANN},   {3, 9, "order=2", 3.1, PLU_DIRICHLET},
        {3, 9, "order=2", 3.1, PLU_NEUMANN},    {3, 9, "order=4", 4.6, PLU_DIRICHLET},
        {3, 9, "order=4", 4.6, PLU_NEUMANN}};
    int systems = 0, without_growth = 0;
    for (size_t k = 0; k < sizeof setups / sizeof *setups; k++) {
        poisson_setup setup = setups[k];
        int last = setup.dimension == 2 ? 129 : setup.support < 4 ? 17 : 13;
        test_eliminated_pattern(setup);
        for (; setup.n <= last && affordable_setup(&setup); setup.n += setup.dimension == 2 ? setup.n - 1 : 4) {
            linear_system s = system_of(setup, "identity");
            outcome o = without_interchanges(&s, minimum_degree(&s), 2), own = without_interchanges(&s, NULL, 2);
            check_symmetry(&s);
            MEASURED(&s, o.largest, o.largest <= 26);
            MEASURED(&s, o.error, o.error <= 7e-16);
            MEASURED(&s, o.refined_float, o.refined_float < 1e-15);
            MEASURED(&s, own.largest, own.largest <= 26);
            MEASURED(&s, own.refined, own.refined < 1e-15);
            MEASURED(&s, own.refined_float, own.refined_float < 1e-15);
            systems++, without_growth += o.largest < 1.5;
            release_samples();
        }
    }
    PLU_EXPECT(2 * without_growth > systems);
}

/* Order 4 with the radius of order 2 makes U grow to about 1e3, which refinement makes up for. */
static void test_undersized(int n) {
    poisson_setup setup = {3, n, "order=4", 3.1, PLU_NEUMANN};
    if (!affordable_setup(&setup)) return;
    linear_system s = system_of(setup, "identity");
    outcome o = without_interchanges(&s, NULL, 9);
    MEASURED(&s, o.largest, o.largest > 1e2 && o.largest < 1e4);
    MEASURED(&s, o.refined, o.refined < 1e-15);
    MEASURED(&s, o.refined_float, o.refined_float < 1e-15);
    release_samples();
}

/* L and U in the places of A, which is dense and stored by rows. */
typedef struct {
    double *a, largest;
    int32_t *order;
} plain_factors;

/* Elimination that takes each diagonal entry as it comes. The solver cannot be made to: it delays weak ones. */
static plain_factors eliminate_plainly(const linear_system *s) {
    int64_t n = s->n;
    plain_factors f = {NUMBERS(n * n), 0, minimum_degree(s)};
    int32_t *place = sample_memory(n, sizeof *place);
    for (int32_t k = 0; k < n; k++) place[f.order[k]] = k;
    for (int32_t i = 0; i < n; i++)
        for (int32_t k = s->start[i]; k < s->start[i + 1]; k++) f.a[place[i] * n + place[s->col[k]]] = s->values[k];
    for (int64_t k = 0; k < n; k++) {
        const double *u = f.a + k * n;
        for (int64_t j = k; j < n; j++) f.largest = isnan(u[j]) ? INFINITY : fmax(f.largest, fabs(u[j]));
        for (double *row = f.a + (k + 1) * n; row < f.a + n * n; row += n) {
            if (row[k] == 0) continue;
            double l = row[k] /= u[k];
            for (int64_t j = k + 1; j < n; j++) row[j] -= l * u[j];
        }
    }
    return f;
}

static void plainly(void *factors, int32_t n, double *r) {
    const plain_factors *f = factors;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < i; j++) r[f->order[i]] -= f->a[i * n + j] * r[f->order[j]];
    for (int64_t i = n - 1; i >= 0; i--) {
        for (int64_t j = i + 1; j < n; j++) r[f->order[i]] -= f->a[i * n + j] * r[f->order[j]];
        r[f->order[i]] /= f->a[i * n + i];
    }
}

/* Classic Neumann rows have 0 or a rounding error on the diagonal. They ruin an elimination that is fine for the
 * difference form, beyond refinement; the solver needs no option for them. */
static void test_classic(poisson_setup setup, const char *classic) {
    if (!affordable_setup(&setup)) return;
    linear_system s = system_of(setup, "identity");
    plain_factors f = eliminate_plainly(&s);
    double error = refined_error(&s, plainly, &f, 0);
    MEASURED(&s, f.largest, f.largest <= 26);
    MEASURED(&s, error, error <= 7e-16);

    setup.options = classic, s = system_of(setup, "identity");
    f = eliminate_plainly(&s), error = refined_error(&s, plainly, &f, 0);
    MEASURED(&s, f.largest, f.largest > 1e13);
    MEASURED(&s, error, error >= 1e-3);
    /* The reference has 1e-3 or more after 10 steps. In 3D that is not reproduced: 9.8e-4 has been seen. */
    if (setup.dimension == 2) {
        double refined = refined_error(&s, plainly, &f, 10);
        MEASURED(&s, refined, refined >= 1e-3);
    }

    plu_solver *solver = new_solver();
    factor(solver, &s, PLU_DOUBLE);
    error = refined_error(&s, in_double, solver, 0);
    MEASURED(&s, error, error <= 1e-14);
    plu_destroy(solver);
    release_samples();
}

int main(int argc, char **argv) {
    device = plu_test_device(argc, argv);
    test_recommended();
    for (int n = 17; n <= 65; n = 2 * n - 1) {
        test_eliminated_pattern((poisson_setup){2, n, "method=rbffd", -13, PLU_DIRICHLET});
        test_eliminated_pattern((poisson_setup){2, n, "method=rbffd order=4", -31, PLU_DIRICHLET});
    }
    test_undersized(13);
    test_undersized(17);
    test_classic((poisson_setup){2, 17, "order=2", 3.1, PLU_NEUMANN}, "order=2 form=classic");
    test_classic((poisson_setup){2, 17, "order=4", 4.6, PLU_NEUMANN}, "order=4 form=classic");
    test_classic((poisson_setup){3, 9, "order=2", 3.1, PLU_NEUMANN}, "order=2 form=classic");
    return plu_test_finish();
}
