/* accuracy.c: the public GMRES is right or says that it is not, where the residual alone would not tell. */
#include "fixtures.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Heat flows out of a square that holds a far better conductor. Its temperature hardly shows in the residual. */
static plu_sparse make_inclusion(int32_t side, double contrast) {
    const int32_t n = side * side;
    double *k = zeros(n * n, sizeof *k);
    bool *inside = zeros(n, sizeof *inside);
    for (int32_t i = 0; i < n; i++) inside[i] = i % side * 3 / side == 1 && i / side * 3 / side == 1;
    for (int32_t i = 0; i < n; i++)
        for (int way = 0; way < 4; way++) {
            const int32_t step = way % 2 ? side : 1, sign = way / 2 ? -1 : 1, place = i / step % side + sign;
            const bool inner = place >= 0 && place < side;
            const double conductance = inner && inside[i] && inside[i + sign * step] ? contrast : 1;
            k[i * n + i] += conductance;
            if (inner) k[i * n + i + sign * step] = -conductance;
        }
    return compressed(n, n, k);
}

static void test_ill_conditioned(int32_t side) {
    const int32_t n = side * side;
    const plu_sparse host = make_inclusion(side, 1e8), k = placed_matrix(&host, PLU_DOUBLE, PLU_INT32);
    double *solution = zeros(n, sizeof *solution);
    for (int32_t i = 0; i < n; i++) solution[i] = 1;
    const plu_dense b = placed_vector(solution, n, PLU_DOUBLE), x = placed_vector(NULL, n, PLU_DOUBLE);
    const plu_dense direct = {n, 1, .values = solution};
    plu_solver *solver = NULL;
    plu_gmres *gmres = NULL;
    PLU_REQUIRE(!plu_create(&solver) && !plu_factor(solver, &host) &&
                !plu_solve(solver, PLU_NO_TRANSPOSE, &direct, &direct));
    PLU_REQUIRE(!plu_gmres_create(&gmres) && !plu_gmres_set(gmres, "restart", "200"));
    PLU_EXPECT_THAT(plu_gmres_solve(gmres, &k, &b, &x) == PLU_OK, "%s", plu_gmres_message(gmres));
    PLU_EXPECT(distance(n, fetched_vector(&x), solution) < 1e-5 && gmres_result(gmres, "error_estimate") <= 1e-5);

    PLU_REQUIRE(!plu_gmres_set(gmres, "error_tolerance", "off") && !plu_gmres_solve(gmres, &k, &b, &x));
    PLU_EXPECT(distance(n, fetched_vector(&x), solution) > 1e-3 && isnan(gmres_result(gmres, "error_estimate")));
    char steps[16];
    (void)snprintf(steps, sizeof steps, "%.0f", gmres_result(gmres, "iterations"));
    PLU_REQUIRE(!plu_gmres_set(gmres, "error_tolerance", NULL) && !plu_gmres_set(gmres, "max_iterations", steps));
    PLU_EXPECT(plu_gmres_solve(gmres, &k, &b, &x) == PLU_INACCURATE && gmres_result(gmres, "residual") <= 1e-8);
    PLU_EXPECT_THAT(strstr(plu_gmres_message(gmres), "ill conditioned"), "%s", plu_gmres_message(gmres));
    /* That x meets the tolerance, and is no better for being passed back. */
    PLU_REQUIRE(!plu_gmres_set(gmres, "start", "x") && !plu_gmres_set(gmres, "max_iterations", NULL));
    PLU_EXPECT(plu_gmres_solve(gmres, &k, &b, &x) == PLU_OK && distance(n, fetched_vector(&x), solution) < 1e-5);

    /* What a miss has shown of one matrix is not held against the next. */
    const plu_sparse plain = make_inclusion(side, 1), other = placed_matrix(&plain, PLU_DOUBLE, PLU_INT32);
    PLU_REQUIRE(!plu_gmres_set(gmres, "start", "zero") && !plu_gmres_set(gmres, "max_iterations", steps));
    PLU_EXPECT(plu_gmres_solve(gmres, &k, &b, &x) == PLU_INACCURATE && !plu_gmres_set(gmres, "start", "x"));
    PLU_EXPECT(plu_gmres_solve(gmres, &other, &b, &x) == PLU_OK && gmres_result(gmres, "error_estimate") < 1e-7);
    plu_gmres_destroy(gmres), plu_destroy(solver);
}

/* Upstream of a source, rows of tiny unknowns hold a large one by the diffusion alone. They are no cause for alarm. */
static void test_vanishing_rows(int32_t side) {
    const int32_t n = side * side, source = n / 2 + side / 2;
    const plu_sparse host = make_inclusion(side, 1);
    const int32_t *start = host.row, *col = host.col;
    double *values = (double *)host.values, *rhs = zeros(n, sizeof *rhs), *plume = zeros(n, sizeof *plume);
    for (int32_t i = 0; i < n; i++)
        for (int32_t k = start[i]; k < start[i + 1]; k++)
            values[k] = 1e-12 * values[k] + (col[k] == i) - (col[k] == i - side);
    rhs[source] = 1;
    for (int32_t i = source; i < n; i += side) plume[i] = 1;
    const plu_sparse k = placed_matrix(&host, PLU_DOUBLE, PLU_INT32);
    const plu_dense b = placed_vector(rhs, n, PLU_DOUBLE), x = placed_vector(NULL, n, PLU_DOUBLE);
    plu_gmres *gmres = NULL;
    PLU_REQUIRE(plu_gmres_create(&gmres) == PLU_OK);
    PLU_EXPECT_THAT(plu_gmres_solve(gmres, &k, &b, &x) == PLU_OK, "%s", plu_gmres_message(gmres));
    const double *found = fetched_vector(&x);
    PLU_EXPECT(distance(n, found, plume) < 1e-8 && fabs(found[source - side] / 1e-12 - 1) < 1e-3);
    plu_gmres_destroy(gmres);
}

typedef struct {
    int32_t n;
    plu_sparse k;
    plu_dense b, x;
    double *exact;
    plu_gmres *gmres;
} problem;

/* With a rough solution, b holds next to nothing of A's weakest direction. */
static problem make_rough(const plu_sparse *host, plu_type type) {
    const int32_t n = (int32_t)host->rows, *start = host->row, *col = host->col;
    double *exact = zeros(n, sizeof *exact), *rhs = zeros(n, sizeof *rhs);
    for (int32_t i = 0; i < n; i++) exact[i] = round(8 * sin(i * i)) + 3;
    for (int32_t i = 0; i < n; i++)
        for (int32_t k = start[i]; k < start[i + 1]; k++) rhs[i] += ((const double *)host->values)[k] * exact[col[k]];
    problem p = {
        n,   placed_matrix(host, type, PLU_INT32), placed_vector(rhs, n, type), placed_vector(NULL, n, type), exact,
        NULL};
    PLU_REQUIRE(!plu_gmres_create(&p.gmres) && !plu_gmres_set(p.gmres, "restart", "150"));
    return p;
}

static plu_status solve(const problem *p) { return plu_gmres_solve(p->gmres, &p->k, &p->b, &p->x); }
static double error_of(const problem *p) { return distance(p->n, fetched_vector(&p->x), p->exact); }

static void expect_status(const problem *p, plu_status expected, const char *words) {
    const plu_status status = solve(p);
    PLU_EXPECT_THAT(status == expected && (!words || strstr(plu_gmres_message(p->gmres), words)), "%s: %s",
                    plu_status_name(status), plu_gmres_message(p->gmres));
}

static void test_hidden_direction(int32_t side, plu_type type, double contrast, bool solvable) {
    const plu_sparse host = make_inclusion(side, contrast);
    const problem p = make_rough(&host, type);
    const double allowed = type == PLU_FLOAT ? 2e-2 : 2e-5;
    const plu_status status = solve(&p);
    PLU_EXPECT_THAT(status == PLU_OK ? error_of(&p) < allowed : !solvable, "contrast %g in type %d: %s, error %g; %s",
                    contrast, (int)type, plu_status_name(status), error_of(&p), plu_gmres_message(p.gmres));
    plu_gmres_destroy(p.gmres);
}

/* Only a new matrix is probed again. */
static void test_probe_is_kept(int32_t side) {
    const plu_sparse plain = make_inclusion(side, 1), host = make_inclusion(side, 1e9);
    problem p = make_rough(&plain, PLU_DOUBLE), next = make_rough(&host, PLU_DOUBLE);
    PLU_EXPECT(solve(&p) == PLU_OK);
    const double steps = gmres_result(p.gmres, "iterations"), probe = gmres_result(p.gmres, "probe_iterations");
    PLU_EXPECT_THAT(probe > 0 && probe < 2 * steps, "%g iterations, and %g for the probe", steps, probe);
    PLU_EXPECT(solve(&p) == PLU_OK && gmres_result(p.gmres, "probe_iterations") == 0);
    PLU_EXPECT(gmres_result(p.gmres, "iterations") == steps);
    plu_gmres_destroy(next.gmres);
    next.gmres = p.gmres;
    PLU_EXPECT(solve(&next) == PLU_OK && error_of(&next) < 2e-5);
    plu_gmres_destroy(p.gmres);
}

static plu_status solve_directly(void *solver, const plu_dense *x, const plu_dense *y) {
    return plu_solve(solver, PLU_NO_TRANSPOSE, x, y);
}

/* The inclusion starts too warm, which its residual does not show. Nor would iterations with so good a preconditioner.
 */
static void test_wrong_guess(int32_t side) {
    const plu_sparse host = make_inclusion(side, 1e9);
    problem p = make_rough(&host, PLU_DOUBLE);
    double *guess = zeros(p.n, sizeof *guess);
    const plu_dense heating = {p.n, 1, .values = guess};
    plu_solver *solver = NULL;
    guess[side / 2 * (side + 1)] = 10;
    PLU_REQUIRE(!plu_create(&solver) && !plu_factor(solver, &host) && !solve_directly(solver, &heating, &heating));
    for (int32_t i = 0; i < p.n; i++) guess[i] += p.exact[i];
    p.x = placed_vector(guess, p.n, PLU_DOUBLE);
    PLU_REQUIRE(!plu_gmres_set_preconditioner(p.gmres, solve_directly, solver) &&
                !plu_gmres_set(p.gmres, "start", "x"));
    PLU_EXPECT(error_of(&p) > 1e-2 && solve(&p) == PLU_OK && error_of(&p) < 2e-5);
    plu_gmres_destroy(p.gmres), plu_destroy(solver);
}

static void test_too_few_digits(int32_t side) {
    const plu_sparse weak = make_inclusion(side, 3e11), lost = make_inclusion(side, 1e10);
    problem p = make_rough(&weak, PLU_DOUBLE);
    expect_status(&p, PLU_INACCURATE, "too ill conditioned for double");
    plu_gmres_destroy(p.gmres);
    p = make_rough(&lost, PLU_FLOAT);
    expect_status(&p, PLU_NEAR_SINGULAR, "singular to the precision of float");
    double *ones = zeros(p.n, sizeof *ones);
    for (int32_t i = 0; i < p.n; i++) ones[i] = 1;
    p.b = placed_vector(ones, p.n, PLU_FLOAT);
    expect_status(&p, PLU_INACCURATE, "singular to the precision of float");
    plu_gmres_destroy(p.gmres);
}

/* Two bars without an anchor. Their levels are free, and no cause for alarm. */
static void test_free_constants(plu_type type) {
    enum { N = 24 };
    double k[N * N] = {0};
    for (int32_t i = 0; i + 1 < N; i++) {
        const double conductance = i == N / 3 ? 0 : 1.5 + sin(i);
        k[i * N + i] += conductance, k[(i + 1) * N + i + 1] += conductance;
        k[i * N + i + 1] = k[(i + 1) * N + i] = -conductance;
    }
    const plu_sparse host = compressed(N, N, k);
    const problem p = make_rough(&host, type);
    expect_status(&p, PLU_OK, NULL);
    plu_gmres_destroy(p.gmres);
}

/* A reaction of a few eps fixes the level of an insulated plate, but no residual shows it. */
static void test_faint_reaction(int32_t side, plu_type type, double reaction) {
    const plu_sparse host = make_inclusion(side, 1);
    const int32_t *start = host.row, *col = host.col;
    for (int32_t i = 0; i < side * side; i++)
        for (int32_t k = start[i]; k < start[i + 1]; k++)
            if (col[k] == i) ((double *)host.values)[k] = start[i + 1] - start[i] - 1 + reaction;
    const problem p = make_rough(&host, type);
    expect_status(&p, PLU_NEAR_SINGULAR, "one of many");
    plu_gmres_destroy(p.gmres);
}

/* The mode next to the shift changes sign, so rounding errors of one sign miss it. */
static void test_resonance(int32_t side, double distance_to_mode) {
    const plu_sparse host = make_inclusion(side, 1);
    const int32_t *start = host.row, *col = host.col;
    const double shift = 4 - 4 * cos(2 * acos(-1) / (side + 1)) + distance_to_mode;
    for (int32_t i = 0; i < side * side; i++)
        for (int32_t k = start[i]; k < start[i + 1]; k++) ((double *)host.values)[k] -= col[k] == i ? shift : 0;
    const problem p = make_rough(&host, PLU_DOUBLE);
    const plu_status status = solve(&p);
    PLU_EXPECT_THAT(status == PLU_OK ? error_of(&p) < 2e-5 : distance_to_mode < 1e-10, "%g from a mode: %s, error %g",
                    distance_to_mode, plu_status_name(status), error_of(&p));
    plu_gmres_destroy(p.gmres);
}

/* No iteration could remove an error from the unknowns that Vanka holds, so the probe leaves them alone. */
static void test_constraints(int32_t side) {
    const plu_sparse host = make_inclusion(side, 1);
    const int32_t *start = host.row, *col = host.col, held[] = {0, 1};
    for (int32_t k = 0; k < start[2]; k++) ((double *)host.values)[k] = col[k] == (k >= start[1]);
    problem p = make_rough(&host, PLU_DOUBLE);
    double *guess = zeros(p.n, sizeof *guess);
    plu_vanka *vanka = new_vanka(NULL, NULL);
    memcpy(guess, p.exact, 2 * sizeof *guess);
    p.x = placed_vector(guess, p.n, PLU_DOUBLE);
    VANKA_OK(vanka, plu_vanka_set(vanka, "pressures", "30"));
    VANKA_OK(vanka, plu_vanka_set_constraints(vanka, 2, held, PLU_INT32, 0));
    VANKA_OK(vanka, plu_vanka_setup(vanka, &p.k));
    PLU_REQUIRE(!plu_gmres_set_vanka(p.gmres, vanka) && !plu_gmres_set(p.gmres, "start", "x"));
    expect_status(&p, PLU_OK, NULL);
    PLU_EXPECT(error_of(&p) < 2e-5);
    plu_gmres_destroy(p.gmres), plu_vanka_destroy(vanka);
}

/* A cyclic shift gains nothing in short cycles. On half the unknowns it lies out of b's sight. */
static void test_unverified(void) {
    enum { N = 40 };
    double k[N * N] = {0}, rhs[N] = {0};
    for (int32_t i = 0; i < N / 2; i++) {
        k[i * N + i] = 1, k[i * N + (i + 1) % (N / 2)] = 0.1, rhs[i] = sin(i);
        k[(N / 2 + i) * N + N / 2 + (i + 1) % (N / 2)] = 1;
    }
    const plu_sparse host = compressed(N, N, k);
    problem p = make_rough(&host, PLU_DOUBLE);
    p.b = placed_vector(rhs, N, PLU_DOUBLE);
    PLU_REQUIRE(!plu_gmres_set(p.gmres, "restart", "2"));
    expect_status(&p, PLU_INACCURATE, "its error is unknown");
    PLU_REQUIRE(!plu_gmres_set(p.gmres, "restart", NULL));
    expect_status(&p, PLU_OK, NULL);
    plu_gmres_destroy(p.gmres);
}

int main(int argc, char **argv) {
    begin(argc, argv);
    const int32_t side = is_emulated() ? 6 : 15;
    test_ill_conditioned(side);
    test_vanishing_rows(12);
    for (int digits = 2; digits <= 12; digits += is_emulated() ? 4 : 1) {
        test_hidden_direction(side, PLU_DOUBLE, pow(10, digits), digits <= 9);
        test_hidden_direction(side, PLU_FLOAT, pow(10, digits), digits <= 3);
        tidy();
    }
    test_probe_is_kept(side);
    test_wrong_guess(side);
    test_too_few_digits(side);
    test_free_constants(PLU_DOUBLE);
    test_free_constants(PLU_FLOAT);
    test_faint_reaction(side, PLU_FLOAT, 1e-6);
    test_faint_reaction(side, PLU_DOUBLE, 2e-15);
    for (int k = 0; k < (is_emulated() ? 1 : 16); k++)
        test_resonance(is_emulated() ? 6 : 8 + k % 5, 1e-9 / pow(1.7, k));
    test_constraints(6);
    if (!is_emulated()) test_unverified();
    return finish();
}
