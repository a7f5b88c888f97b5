/* gmres.c: the public GMRES with callbacks, in all types, with restarts, and when it cannot converge. */
#include "fixtures.h"
#include "matrix/view.h"
#include "vanka/vanka.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ORDER = 40 };

static double complex a[ORDER * ORDER], exact[ORDER];

typedef struct {
    plu_sparse a;
    plu_dense b, x;
    plu_gmres *gmres;
} problem;

static void *placed_numbers(const double complex *numbers, int64_t count, plu_type type) {
    void *values = zeros(count, plu_type_size(type));
    for (int64_t k = 0; k < count; k++) plu_value_put(values, type, k, numbers[k]);
    return placed(values, count, plu_type_size(type));
}

/* A tridiagonal matrix with convection. */
static problem make_problem(plu_type type) {
    double complex b[ORDER] = {0}, values[3 * ORDER], turn = plu_is_complex(type) ? 0.5 * I : 0;
    double pattern[ORDER * ORDER];
    int32_t count = 0;
    for (int32_t i = 0; i < ORDER; i++) exact[i] = sin(i) + turn * i / ORDER;
    for (int32_t e = 0; e < ORDER * ORDER; e++) {
        int32_t i = e / ORDER, j = e % ORDER;
        a[e] = i == j ? 3 + turn : i == j + 1 ? -1.5 : i == j - 1 ? turn - 0.5 : 0;
        pattern[e] = abs(i - j) <= 1;
        if (abs(i - j) <= 1) values[count++] = a[e];
        b[i] += a[e] * exact[j];
    }
    const plu_sparse host = compressed(ORDER, ORDER, pattern);
    problem s = {placed_matrix(&host, type, PLU_INT32), placed_vector(NULL, ORDER, type),
                 placed_vector(NULL, ORDER, type), NULL};
    s.a.values = placed_numbers(values, count, type), s.b.values = placed_numbers(b, ORDER, type);
    PLU_REQUIRE(plu_gmres_create(&s.gmres) == PLU_OK);
    return s;
}

/* |b - A x| / |b|, found anew. */
static double residual_of(const problem *s) {
    const void *x = fetched(s->x.values, ORDER, plu_type_size(s->x.type));
    double left = 0, right = 0;
    for (int32_t i = 0; i < ORDER; i++) {
        double complex b = 0, product = 0;
        for (int32_t j = 0; j < ORDER; j++)
            b += a[i * ORDER + j] * exact[j], product += a[i * ORDER + j] * plu_value_at(x, s->x.type, j);
        left += pow(cabs(b - product), 2), right += pow(cabs(b), 2);
    }
    return sqrt(left / right);
}

static int solve(const problem *s, const plu_sparse *matrix) {
    PLU_EXPECT_THAT(plu_gmres_solve(s->gmres, matrix, &s->b, &s->x) == PLU_OK, "%s", plu_gmres_message(s->gmres));
    PLU_EXPECT(residual_of(s) < (plu_is_single(s->x.type) ? 1.01e-4 : 1.01e-8));
    return (int)gmres_result(s->gmres, "iterations");
}

static plu_status solve_directly(void *solver, const plu_dense *x, const plu_dense *y) {
    PLU_EXPECT(x->memory == memory && y->memory == memory && x->values != y->values);
    return plu_solve(solver, PLU_NO_TRANSPOSE, x, y);
}

static plu_status multiply_by_hand(void *data, const plu_dense *x, const plu_dense *y) {
    const void *in = fetched(x->values, ORDER, plu_type_size(x->type));
    double complex out[ORDER] = {0};
    for (int32_t e = 0; e < ORDER * ORDER; e++) out[e / ORDER] += a[e] * plu_value_at(in, x->type, e % ORDER);
    return plu_copy_bytes(data, y->values, y->memory, placed_numbers(out, ORDER, y->type), memory,
                          ORDER * plu_type_size(y->type));
}

static plu_status give_up(void *data, const plu_dense *x, const plu_dense *y) {
    (void)data, (void)x, (void)y;
    return PLU_ERR_FILE;
}

static plu_status solve_with_warning(void *solver, const plu_dense *x, const plu_dense *y) {
    PLU_CHECK(solve_directly(solver, x, y));
    return PLU_NEAR_SINGULAR;
}

static void test_callbacks(plu_type type) {
    const problem s = make_problem(type);
    plu_handle *mover = plu_handle_new(NULL, sizeof *mover);
    plu_solver *solver = NULL;
    PLU_REQUIRE(plu_gmres_set(s.gmres, "scaling", "off") == PLU_OK); /* an operator's weights are not the matrix's */
    int plain = solve(&s, &s.a);
    PLU_EXPECT(plain > 5 && plu_gmres_set_operator(s.gmres, multiply_by_hand, mover) == PLU_OK);
    PLU_EXPECT(abs(solve(&s, NULL) - plain) <= 1);
    PLU_REQUIRE(plu_gmres_set(s.gmres, "scaling", "on") == PLU_OK);
    PLU_REQUIRE(plu_create(&solver) == PLU_OK && plu_factor(solver, &s.a) == PLU_OK);
    PLU_EXPECT(plu_gmres_set_preconditioner(s.gmres, solve_directly, solver) == PLU_OK && solve(&s, &s.a) == 1);
    PLU_EXPECT(plu_gmres_set_preconditioner(s.gmres, solve_with_warning, solver) == PLU_OK && solve(&s, &s.a) == 1);
    PLU_EXPECT(plu_gmres_set_preconditioner(s.gmres, give_up, NULL) == PLU_OK);
    PLU_EXPECT(plu_gmres_solve(s.gmres, &s.a, &s.b, &s.x) == PLU_ERR_FILE &&
               strstr(plu_gmres_message(s.gmres), "preconditioner"));
    PLU_EXPECT(plu_gmres_set_preconditioner(s.gmres, NULL, NULL) == PLU_OK &&
               plu_gmres_set(s.gmres, "restart", "4") == PLU_OK);
    PLU_EXPECT(solve(&s, &s.a) >= plain);
    PLU_EXPECT(plu_gmres_set(s.gmres, "start", "x") == PLU_OK && solve(&s, &s.a) == 0);
    plu_destroy(solver);
    plu_handle_delete(mover);
    plu_gmres_destroy(s.gmres);
}

static plu_status multiply_on_host(void *data, const plu_dense *x, const plu_dense *y) {
    const double *in = x->values;
    double *out = y->values;
    (void)data;
    PLU_REQUIRE(x->memory == PLU_HOST && y->memory == PLU_HOST);
    for (int32_t i = 0; i < ORDER; i++) out[i] = 0;
    for (int32_t e = 0; e < ORDER * ORDER; e++) out[e / ORDER] += creal(a[e]) * in[e % ORDER];
    return PLU_OK;
}

/* PANELLU_OPTIONS moves the work on host arrays, but not the callbacks. Its tolerance is that of the direct solver. */
static void test_environment(void) {
    PLU_REQUIRE(setenv("PANELLU_OPTIONS",
                       memory == PLU_DEVICE ? "tolerance=0.5 Device=GPU,threads=3" : "tolerance=0.5 threads=3",
                       1) == 0);
    problem s = make_problem(PLU_DOUBLE);
    plu_vanka *vanka = NULL;
    PLU_REQUIRE(plu_vanka_create(&vanka) == PLU_OK && unsetenv("PANELLU_OPTIONS") == 0);
    PLU_EXPECT(vanka->handle.context.threads == 3);
    const plu_sparse k = {
        2, 2, 3, .row = (int32_t[]){0, 2, 3}, .col = (int32_t[]){0, 1, 0}, .values = (double[]){2, 1, 1}};
    double bytes = 0, x[ORDER];
    PLU_EXPECT(plu_vanka_setup(vanka, &k) == PLU_OK && plu_vanka_get(vanka, "device_bytes", &bytes) == PLU_OK);
    PLU_EXPECT((bytes > 0) == (memory == PLU_DEVICE));
    PLU_REQUIRE(plu_gmres_set_operator(s.gmres, multiply_on_host, NULL) == PLU_OK);
    PLU_EXPECT(plu_gmres_solve(s.gmres, NULL, &(plu_dense){ORDER, 1, .values = fetched_vector(&s.b)},
                               &(plu_dense){ORDER, 1, .values = x}) == PLU_OK);
    PLU_EXPECT((gmres_result(s.gmres, "device_bytes") > 0) == (memory == PLU_DEVICE));
    for (int32_t i = 0; i < ORDER; i++) PLU_EXPECT(fabs(x[i] - creal(exact[i])) < 1e-6);
    plu_vanka_destroy(vanka);
    plu_gmres_destroy(s.gmres);
}

static void test_no_convergence(void) {
    const problem s = make_problem(PLU_DOUBLE);
    PLU_REQUIRE(plu_gmres_set(s.gmres, "max_iterations", "5") == PLU_OK);
    PLU_EXPECT(plu_gmres_solve(s.gmres, &s.a, &s.b, &s.x) == PLU_INACCURATE);
    PLU_EXPECT(strstr(plu_gmres_message(s.gmres), "did not converge: after 5 iterations"));
    PLU_EXPECT(residual_of(&s) < 0.1 && fabs(gmres_result(s.gmres, "residual") / residual_of(&s) - 1) < 1e-10);
    plu_gmres_destroy(s.gmres);
}

/* The squares of such a b are not doubles. */
static void test_range(double size) {
    const problem s = make_problem(PLU_DOUBLE);
    double *values = fetched_vector(&s.b), expected[ORDER];
    for (int32_t i = 0; i < ORDER; i++) values[i] *= size, expected[i] = creal(exact[i]) * size;
    const plu_dense b = placed_vector(values, ORDER, PLU_DOUBLE);
    for (int again = 0; again < 2; again++) {
        PLU_EXPECT(plu_gmres_set(s.gmres, "start", again ? "x" : "zero") == PLU_OK);
        PLU_EXPECT(plu_gmres_solve(s.gmres, &s.a, &b, &s.x) == PLU_OK);
        PLU_EXPECT((gmres_result(s.gmres, "iterations") == 0) == again);
        PLU_EXPECT(distance(ORDER, fetched_vector(&s.x), expected) < 1e-7);
    }
    plu_gmres_destroy(s.gmres);
}

/* A source in one cell of the closed cavity has no solution. Rounding then ruins a long cycle, but not its gain. */
static void test_inconsistent(void) {
    enum { N = 8 };
    triplets k = cavity_matrix(N), p = cavity_prolongation(N);
    double *rhs = cavity_rhs(N), residual[2];
    PLU_REQUIRE(k.values && p.values && rhs);
    rhs[k.view.rows - 1] = 1;
    const plu_sparse matrix = placed_matrix(&k.view, PLU_DOUBLE, PLU_INT32);
    const plu_dense b = placed_vector(rhs, k.view.rows, PLU_DOUBLE), x = placed_vector(NULL, b.rows, PLU_DOUBLE);
    plu_vanka *vanka = new_vanka(NULL, NULL);
    plu_gmres *gmres = NULL;
    VANKA_OK(vanka, plu_vanka_set_prolongation(vanka, &p.view));
    VANKA_OK(vanka, plu_vanka_setup(vanka, &matrix));
    PLU_REQUIRE(plu_gmres_create(&gmres) == PLU_OK && plu_gmres_set_vanka(gmres, vanka) == PLU_OK);
    for (int longer = 0; longer < 2; longer++) {
        PLU_REQUIRE(plu_gmres_set(gmres, "max_iterations", longer ? "70" : "8") == PLU_OK);
        PLU_EXPECT(plu_gmres_solve(gmres, NULL, &b, &x) == PLU_INACCURATE);
        residual[longer] = gmres_result(gmres, "residual");
    }
    PLU_EXPECT_THAT(residual[1] <= residual[0] && residual[0] < 1, "%g, then %g", residual[0], residual[1]);
    plu_gmres_destroy(gmres), plu_vanka_destroy(vanka);
    triplets_free(&k), triplets_free(&p), free(rhs);
}

static void expect_refusal(const problem *s, const plu_sparse *matrix, const plu_dense *b, const char *words) {
    PLU_EXPECT(plu_gmres_solve(s->gmres, matrix, b, &s->x) == PLU_ERR_ARG);
    PLU_EXPECT_THAT(strstr(plu_gmres_message(s->gmres), words), "\"%s\" lacks \"%s\"", plu_gmres_message(s->gmres),
                    words);
}

static void test_refusals(void) {
    const problem s = make_problem(PLU_DOUBLE);
    const double poisoned[3 * ORDER] = {1, 1, 1, NAN, 1};
    const plu_dense bad_b = placed_vector(poisoned, ORDER, PLU_DOUBLE), short_b = placed_vector(NULL, 3, PLU_DOUBLE);
    plu_sparse bad_a = s.a;
    plu_vanka *vanka = new_vanka(NULL, NULL);
    bad_a.values = placed(poisoned, 3 * ORDER, sizeof *poisoned);
    solve(&s, &s.a);
    expect_refusal(&s, &s.a, &bad_b, "B in row 3, column 0 is not finite");
    expect_refusal(&s, &bad_a, &s.b, "A in row 1, column 1 is not finite");
    expect_refusal(&s, &s.a, &short_b, "B has 3 rows");
    expect_refusal(&s, &s.a, NULL, "B is NULL");
    expect_refusal(&s, NULL, &s.b, "neither an operator nor a Vanka handle");
    PLU_REQUIRE(plu_gmres_set_vanka(s.gmres, vanka) == PLU_OK);
    expect_refusal(&s, &s.a, &s.b, "not been set up");
    PLU_EXPECT(residual_of(&s) < 1e-8);
    VANKA_OK(vanka, plu_vanka_set(vanka, "pressures", "3"));
    VANKA_OK(vanka, plu_vanka_setup(vanka, &s.a));
    solve(&s, &s.a);
    plu_vanka_destroy(vanka);
    plu_gmres_destroy(s.gmres);
}

int main(int argc, char **argv) {
    begin(argc, argv);
    for (int type = 0; type < 4; type++) test_callbacks((plu_type)type);
    test_environment();
    test_no_convergence();
    test_range(1e-200);
    test_range(1e200);
    test_inconsistent();
    test_refusals();
    return finish();
}
