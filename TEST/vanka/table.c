/* table.c: the lid-driven cavity gives the reference counts, norms and iterations. */
#include "fixtures.h"
#include "solver/gmres.h"

#include <math.h>
#include <stdio.h>

#ifdef PLU_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

typedef struct {
    int32_t n, unknowns, nonzeros, entries;
    double centre, norm; /* u at the centre; the 2-norm of W b */
    int half_way;        /* steps after which the unpreconditioned residual is compared */
    /* Iterations to 1e-8; 0 where rounding decides them. */
    int plain, one_step, damped, undamped, squares, two_level;
} reference;

/* Computed apart from PanelLU, from the definitions of the cavity, W and the cycle in DOC/vanka.md and cavity.h. */
static const reference REFERENCES[] = {
    {8, 176, 948, 1208, -0.1845863017, 11.3804657198, 30, 70, 40, 16, 63, 23, 8},
    {16, 736, 4196, 5352, -0.2033823046, 22.7049554063, 70, 163, 91, 36, 175, 54, 11},
    {32, 3008, 17604, 22472, -0.2059633381, 45.3377877714, 150, 0, 215, 84, 557, 127, 11},
};

typedef struct {
    int32_t n;
    plu_sparse k, p;
    plu_dense b, x;
} problem;

static problem make_problem(int32_t n, plu_type type, plu_index_type index_type) {
    triplets k = cavity_matrix(n), p = cavity_prolongation(n);
    double *b = cavity_rhs(n);
    PLU_REQUIRE(k.values && p.values && b);
    problem made = {n, placed_matrix(&k.view, type, index_type), placed_matrix(&p.view, type, index_type),
                    placed_vector(b, k.view.rows, type), placed_vector(NULL, k.view.rows, type)};
    triplets_free(&k), triplets_free(&p), free(b);
    return made;
}

/* Solves without restarts or scaling, as the references do, and destroys the Vanka handle if there is one. */
static int iterations(const problem *s, plu_vanka *vanka) {
    plu_gmres *gmres = NULL;
    PLU_REQUIRE(plu_gmres_create(&gmres) == PLU_OK && plu_gmres_set(gmres, "restart", "600") == PLU_OK);
    PLU_REQUIRE(plu_gmres_set(gmres, "scaling", "off") == PLU_OK);
    if (s->b.type == PLU_FLOAT) PLU_REQUIRE(plu_gmres_set(gmres, "tolerance", "1e-5") == PLU_OK);
    if (vanka) VANKA_OK(vanka, plu_vanka_setup(vanka, &s->k));
    PLU_REQUIRE(plu_gmres_set_vanka(gmres, vanka) == PLU_OK);
    PLU_EXPECT_THAT(plu_gmres_solve(gmres, vanka ? NULL : &s->k, &s->b, &s->x) == PLU_OK, "%s",
                    plu_gmres_message(gmres));
    PLU_EXPECT((gmres_result(gmres, "device_bytes") > 0) == (memory == PLU_DEVICE));
    int count = (int)gmres_result(gmres, "iterations");
    plu_vanka_destroy(vanka);
    plu_gmres_destroy(gmres);
    return count;
}

static void expect_iterations(const problem *s, plu_vanka *vanka, int expected) {
    int count = iterations(s, vanka);
    PLU_EXPECT_THAT(abs(count - expected) <= 2, "n = %d: %d iterations, not %d", s->n, count, expected);
}

static long double dot(int32_t n, const long double *x, const long double *y) {
    long double sum = 0;
    for (int32_t i = 0; i < n; i++) sum += x[i] * y[i];
    return sum;
}

/* Returns the length that x had. */
static long double normalize(int32_t n, long double *x) {
    long double length = sqrtl(dot(n, x, x));
    for (int32_t i = 0; i < n; i++) x[i] /= length;
    return length;
}

/* The least |b - K x| / |b| over the Krylov space of so many steps, in long double and without the library.
 * Arnoldi gives K V = V' H with v_0 = b / |b|, so that this is the least |e_0 - H y|. H has one more row than columns,
 * and the residual is the part of e_0 along the z with z^T H = 0. With z_0 = 1 that is 1 / |z|, and column j of H
 * gives z_{j+1}. */
static double least_residual(int32_t cells, int steps) {
    triplets k = cavity_matrix(cells);
    double *b = cavity_rhs(cells);
    PLU_REQUIRE(k.values && b);
    int32_t n = cavity_unknowns(cells);
    long double *basis = zeros((int64_t)(steps + 1) * n, sizeof *basis), *z = zeros(steps + 1, sizeof *z);
    for (int32_t i = 0; i < n; i++) basis[i] = b[i];
    normalize(n, basis);
    z[0] = 1;
    for (int j = 0; j < steps; j++) {
        long double *last = basis + j * n, *next = last + n, sum = 0;
        for (int64_t e = 0; e < k.view.nnz; e++) next[k.row[e]] += k.values[e] * last[k.col[e]];
        for (int earlier = 0; earlier <= j; earlier++) {
            long double *v = basis + earlier * n, h = dot(n, v, next);
            for (int32_t i = 0; i < n; i++) next[i] -= h * v[i];
            sum += z[earlier] * h;
        }
        z[j + 1] = -sum / normalize(n, next);
    }
    triplets_free(&k);
    free(b);
    return (double)(1 / sqrtl(dot(steps + 1, z, z)));
}

/* Without a preconditioner, rounding decides the count to the end at n = 32, but not yet the residual half way. */
static void expect_least_residual(const problem *s, int steps) {
    plu_gmres *gmres = NULL;
    char text[16];
    (void)snprintf(text, sizeof text, "%d", steps);
    PLU_REQUIRE(plu_gmres_create(&gmres) == PLU_OK && plu_gmres_set(gmres, "restart", text) == PLU_OK);
    PLU_REQUIRE(plu_gmres_set(gmres, "max_iterations", text) == PLU_OK &&
                plu_gmres_set(gmres, "scaling", "off") == PLU_OK);
    PLU_EXPECT(plu_gmres_solve(gmres, &s->k, &s->b, &s->x) == PLU_INACCURATE);
    double residual = gmres_result(gmres, "residual"), least = least_residual(s->n, steps);
    PLU_EXPECT_THAT(fabs(residual / least - 1) < 1e-8, "n = %d: a residual of %.10e, not %.10e", s->n, residual, least);
    plu_gmres_destroy(gmres);
}

typedef struct {
    plu_vanka *vanka;
    plu_vectors vectors;
    int directions, products;
} first_cycle;

static plu_status new_direction(void *self, const plu_block *r, const plu_block *z) {
    first_cycle *c = self;
    c->directions++;
    return plu_vanka_cycle(c->vanka, r->values, true, z->values);
}

/* A product without a new direction is for the true residual, and so ends the cycle. */
static plu_status product_or_stop(void *self, const plu_block *x, const plu_block *y) {
    first_cycle *c = self;
    if (++c->products > c->directions) return PLU_INACCURATE;
    return c->vectors.kernels->multiply(c->vectors.space, &c->vanka->k.store.scaled.a, false, 1, x->values, 0,
                                        y->values);
}

/* The iterations until GMRES's own estimate of the residual meets the tolerance, be it true or not. */
static void expect_estimated_iterations(const problem *s, plu_vanka *vanka, int expected) {
    VANKA_OK(vanka, plu_vanka_setup(vanka, &s->k));
    plu_space *space = vanka->k.store.space;
    int64_t n = s->b.rows;
    first_cycle c = {
        vanka, {.space = space, .kernels = plu_kernels_in(space, PLU_DOUBLE), .type = PLU_DOUBLE, .rows = n}, 0, 0};
    const plu_linear_map a = {
        .vectors = &c.vectors, .self = &c, .multiply = product_or_stop, .precondition = new_direction};
    const plu_block b = {s->b.values, n, 1, n}, x = {s->x.values, n, 1, n};
    plu_fgmres_workspace room = {0};
    plu_fgmres_outcome outcome;
    PLU_EXPECT(plu_fgmres(&a, &(plu_fgmres_goal){1e-8, 600, 600, .has_guess = false}, &room, &b, &x, &outcome) ==
               PLU_INACCURATE);
    PLU_EXPECT_THAT(abs(c.directions - expected) <= 2, "n = %d: %d iterations, not %d", s->n, c.directions, expected);
    plu_fgmres_workspace_free(space->context, &room);
    plu_vanka_destroy(vanka);
}

static plu_vanka *two_level(const problem *s) {
    plu_vanka *vanka = new_vanka(NULL, NULL);
    VANKA_OK(vanka, plu_vanka_set_prolongation(vanka, &s->p));
    return vanka;
}

static void check_operator(const problem *s, const reference *r, double tolerance) {
    plu_vanka *vanka = new_vanka("1", NULL);
    VANKA_OK(vanka, plu_vanka_setup(vanka, &s->k));
    PLU_EXPECT(s->k.rows == r->unknowns && s->k.nnz == r->nonzeros && vanka_result(vanka, "entries") == r->entries);
    PLU_EXPECT(vanka_result(vanka, "macros") == r->n * r->n && vanka_result(vanka, "largest_macro") == 5);
    PLU_EXPECT(vanka_result(vanka, "masked") == 0 &&
               (vanka_result(vanka, "device_bytes") > 0) == (memory == PLU_DEVICE));
    VANKA_OK(vanka, plu_vanka_apply(vanka, &s->b, &s->x));
    const double *x = fetched_vector(&s->x);
    double squares = 0;
    for (int32_t i = 0; i < r->unknowns; i++) squares += x[i] * x[i];
    PLU_EXPECT_THAT(fabs(sqrt(squares) / r->norm - 1) < tolerance, "|W b| = %.10f, not %.10f", sqrt(squares), r->norm);
    plu_vanka_destroy(vanka);
}

static void check_centre(const problem *s, const reference *r, double tolerance) {
    double centre = fetched_vector(&s->x)[cavity_velocity(r->n, 0, r->n / 2, r->n / 2)];
    PLU_EXPECT_THAT(fabs(centre - r->centre) < tolerance, "u = %.10f, not %.10f", centre, r->centre);
}

static void test_double(const reference *r) {
    const problem s = make_problem(r->n, PLU_DOUBLE, r->n == 16 ? PLU_INT64 : PLU_INT32);
    const plu_macros squares = cavity_squares(r->n, 2);
    check_operator(&s, r, 1e-11);
    expect_least_residual(&s, r->half_way);
    if (r->plain > 0) expect_iterations(&s, NULL, r->plain);
    expect_iterations(&s, new_vanka("1", NULL), r->one_step);
    expect_iterations(&s, new_vanka(NULL, "4"), r->damped);
    expect_estimated_iterations(&s, new_vanka("1", "4"), r->undamped);
    plu_vanka *vanka = new_vanka("1", NULL);
    VANKA_OK(vanka, plu_vanka_set_macros(vanka, 1, &squares));
    expect_iterations(&s, vanka, r->squares);
    expect_iterations(&s, two_level(&s), r->two_level);
    check_centre(&s, r, 1e-8);
}

static void test_float(const reference *r) {
    const problem s = make_problem(r->n, PLU_FLOAT, PLU_INT64);
    check_operator(&s, r, 1e-6);
    PLU_EXPECT(iterations(&s, two_level(&s)) < r->two_level);
    check_centre(&s, r, 1e-4);
}

/* W K has the eigenvalue 2 if nothing damps it, so an even number of steps is a singular preconditioner. No x in its
 * range leaves less than 9.9e-4 of b, though GMRES's own estimate meets the tolerance in about 63 iterations. */
static void test_undamped(void) {
    const problem s = make_problem(8, PLU_DOUBLE, PLU_INT32);
    plu_vanka *vanka = new_vanka("1", "4");
    plu_gmres *gmres = NULL;
    VANKA_OK(vanka, plu_vanka_setup(vanka, &s.k));
    PLU_REQUIRE(plu_gmres_create(&gmres) == PLU_OK && plu_gmres_set_vanka(gmres, vanka) == PLU_OK);
    PLU_REQUIRE(plu_gmres_set(gmres, "restart", "80") == PLU_OK &&
                plu_gmres_set(gmres, "max_iterations", "80") == PLU_OK);
    PLU_EXPECT(plu_gmres_solve(gmres, NULL, &s.b, &s.x) == PLU_INACCURATE);
    PLU_EXPECT(gmres_result(gmres, "residual") > 1e-4 && gmres_result(gmres, "residual") <= 1);
    plu_gmres_destroy(gmres);
    plu_vanka_destroy(vanka);
}

/* A cycle applied by a new handle that has so many threads and that stream. */
static const double *cycled(const problem *s, int threads, void *stream) {
    plu_vanka *vanka = two_level(s);
    plu_dense x = {.rows = s->b.rows, .cols = 1, .values = zeros(s->b.rows, sizeof(double))};
    vanka->handle.context.threads = threads;
    VANKA_OK(vanka, plu_vanka_set_stream(vanka, stream));
    VANKA_OK(vanka, plu_vanka_setup(vanka, &s->k));
    VANKA_OK(vanka, plu_vanka_apply(vanka, &s->b, &x));
    plu_vanka_destroy(vanka);
    return x.values;
}

static void test_same_bits(int32_t n) {
    const problem s = make_problem(n, PLU_DOUBLE, PLU_INT32);
    const double *x = cycled(&s, 1, NULL);
    PLU_EXPECT(distance(s.b.rows, cycled(&s, 3, NULL), x) == 0);
#ifdef PLU_HAVE_CUDA
    cudaStream_t stream = NULL;
    if (memory == PLU_HOST) return;
    PLU_REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
    PLU_EXPECT(distance(s.b.rows, cycled(&s, 1, stream), x) == 0);
    plu_vanka *vanka = two_level(&s);
    VANKA_OK(vanka, plu_vanka_set_stream(vanka, stream));
    PLU_EXPECT(iterations(&s, vanka) <= 14);
    PLU_EXPECT(cudaStreamDestroy(stream) == cudaSuccess);
#endif
}

int main(int argc, char **argv) {
    begin(argc, argv);
    for (int k = 0; k < (is_emulated() ? 1 : 3); k++) {
        test_double(&REFERENCES[k]);
        test_float(&REFERENCES[k]);
    }
    test_undamped();
    test_same_bits(is_emulated() ? 8 : 48);
    if (!is_emulated()) {
        const problem s = make_problem(64, PLU_DOUBLE, PLU_INT32);
        expect_iterations(&s, two_level(&s), 12);
    }
    return finish();
}
