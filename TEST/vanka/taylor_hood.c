/* taylor_hood.c: Poiseuille flow on P2-P1 triangles, which hold it exactly. GMRES is right in any units of the rows,
 * and Vanka finds a damping that suits element macros. */
#include "fixtures.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    int32_t cells; /* squares a side, each of two triangles */
    double viscosity;
    double penalty; /* times the diagonal; 0 for identity rows */
    int row_range;  /* rows are scaled by powers of two up to this one, and down */
} recipe;

typedef struct {
    int32_t n, velocities;
    plu_sparse k;
    plu_dense b, x;
    plu_macros elements;
    double *exact;
} channel;

/* Nodes lie on a grid of half the cells' size. Those of a triangle are its corners, then the middles opposite them. */
static const int NODES[2][6][2] = {{{0, 0}, {2, 0}, {2, 2}, {2, 1}, {1, 1}, {1, 0}},
                                   {{0, 0}, {2, 2}, {0, 2}, {1, 2}, {0, 1}, {1, 1}}};
static const double SLOPES[2][3][2] = {{{-1, 0}, {1, -1}, {0, 1}}, {{0, -1}, {1, 0}, {-1, 1}}}; /* barycentric */

/* Twelve velocities, then three pressures. */
static void list_unknowns(int32_t cells, int32_t element, int32_t *unknown) {
    int32_t side = 2 * cells + 1;
    for (int a = 0; a < 6; a++) {
        const int *node = NODES[element % 2][a];
        int32_t i = 2 * (element / 2 % cells) + node[0], j = 2 * (element / 2 / cells) + node[1];
        unknown[2 * a] = 2 * (i + side * j), unknown[2 * a + 1] = unknown[2 * a] + 1;
        if (a < 3) unknown[12 + a] = 2 * side * side + i / 2 + (cells + 1) * (j / 2);
    }
}

/* The middles of the sides integrate quadratics exactly. */
static void add_element(const recipe *r, int half, const int32_t *unknown, int32_t n, double *k) {
    const double h = 1.0 / r->cells, weight = h * h / 6;
    for (int q = 0; q < 3; q++) {
        const double at[3] = {q == 0 ? 0 : 0.5, q == 1 ? 0 : 0.5, q == 2 ? 0 : 0.5}, (*s)[2] = SLOPES[half];
        double slope[12];
        for (int e = 0; e < 12; e++) {
            int a = e / 2, c = e % 2, u = (a + 1) % 3, v = (a + 2) % 3;
            slope[e] = (a < 3 ? (4 * at[a] - 1) * s[a][c] : 4 * (at[u] * s[v][c] + at[v] * s[u][c])) / h;
        }
        for (int e = 0; e < 12; e++) {
            for (int f = e % 2; f < 12; f += 2)
                k[unknown[e] * n + unknown[f]] +=
                    weight * r->viscosity * (slope[e] * slope[f] + slope[e ^ 1] * slope[f ^ 1]);
            for (int a = 0; a < 3; a++) {
                k[unknown[e] * n + unknown[12 + a]] -= weight * at[a] * slope[e];
                k[unknown[12 + a] * n + unknown[e]] -= weight * at[a] * slope[e];
            }
        }
    }
}

/* The velocity is given on the walls and at the inlet. */
static bool is_given(int32_t side, int32_t u) { return u / 2 % side == 0 || u / 2 / side % (side - 1) == 0; }

static void impose_walls(const recipe *r, const channel *c, double *k, double *b) {
    int32_t side = 2 * r->cells + 1;
    for (int32_t u = 0; u < c->velocities; u++) {
        int32_t j = u / 2 / side;
        double y = j / (side - 1.0), *row = k + u * c->n;
        c->exact[u] = u % 2 ? 0 : 4 * y * (1 - y);
        if (!is_given(side, u)) continue;
        if (r->penalty == 0) memset(row, 0, (size_t)c->n * sizeof *row);
        row[u] = r->penalty == 0 ? 1 : r->penalty * row[u];
        b[u] = row[u] * c->exact[u];
    }
    for (int32_t p = 0; p < c->n - c->velocities; p++)
        c->exact[c->velocities + p] = 8 * r->viscosity * (1 - (double)(p % (r->cells + 1)) / r->cells);
}

static channel make_channel(recipe r) {
    channel c = {.velocities = 2 * (2 * r.cells + 1) * (2 * r.cells + 1)};
    c.n = c.velocities + (r.cells + 1) * (r.cells + 1);
    int32_t elements = 2 * r.cells * r.cells, *index = zeros(15 * elements, sizeof *index);
    double *k = zeros(c.n * c.n, sizeof *k), *b = zeros(c.n, sizeof *b);
    c.exact = zeros(c.n, sizeof *c.exact);
    for (int32_t e = 0; e < elements; e++) {
        list_unknowns(r.cells, e, index + 15 * e);
        add_element(&r, e % 2, index + 15 * e, c.n, k);
    }
    impose_walls(&r, &c, k, b);
    for (int32_t i = 0; i < c.n; i++) {
        double unit = ldexp(1, (int)lround(r.row_range * sin(7.0 * i)));
        for (int32_t j = 0; j < c.n; j++) k[i * c.n + j] *= unit;
        b[i] *= unit;
    }
    const plu_sparse host = compressed(c.n, c.n, k);
    c.k = placed_matrix(&host, PLU_DOUBLE, PLU_INT32);
    c.b = placed_vector(b, c.n, PLU_DOUBLE), c.x = placed_vector(NULL, c.n, PLU_DOUBLE);
    c.elements = (plu_macros){.count = elements, .index = index, .size = 15};
    return c;
}

static double error_of(const channel *c) {
    const double *x = fetched_vector(&c->x);
    return fmax(distance(c->velocities, x, c->exact),
                distance(c->n - c->velocities, x + c->velocities, c->exact + c->velocities));
}

static plu_status multiply_by(void *vanka, const plu_dense *x, const plu_dense *y) {
    const plu_store *k = &((plu_vanka *)vanka)->k.store;
    return k->kernels->multiply(k->space, &k->scaled.a, false, 1, x->values, 0, y->values);
}

static plu_status smooth_by(void *vanka, const plu_dense *r, const plu_dense *z) {
    return plu_vanka_apply(vanka, r, z);
}

typedef enum { BY_VANKA, BY_MATRIX_ALONE, BY_CALLBACKS, BY_OPERATOR_ALONE } manner;

typedef struct {
    plu_status status;
    int iterations;
    double error;
} outcome;

static outcome solve(recipe r, manner how) {
    const channel c = make_channel(r);
    plu_vanka *vanka = new_vanka(NULL, NULL);
    plu_gmres *gmres = NULL;
    VANKA_OK(vanka, plu_vanka_setup(vanka, &c.k));
    PLU_REQUIRE(plu_gmres_create(&gmres) == PLU_OK && plu_gmres_set(gmres, "restart", "400") == PLU_OK);
    if (how == BY_VANKA) PLU_REQUIRE(plu_gmres_set_vanka(gmres, vanka) == PLU_OK);
    if (how == BY_CALLBACKS) PLU_REQUIRE(plu_gmres_set_preconditioner(gmres, smooth_by, vanka) == PLU_OK);
    if (how >= BY_CALLBACKS) PLU_REQUIRE(plu_gmres_set_operator(gmres, multiply_by, vanka) == PLU_OK);
    plu_status status = plu_gmres_solve(gmres, how == BY_MATRIX_ALONE ? &c.k : NULL, &c.b, &c.x);
    const outcome o = {status, (int)gmres_result(gmres, "iterations"), error_of(&c)};
    plu_gmres_destroy(gmres), plu_vanka_destroy(vanka);
    tidy();
    return o;
}

/* Returns the iterations. */
static int expect_solved(recipe r, manner how, double tolerance) {
    const outcome o = solve(r, how);
    PLU_EXPECT_THAT(o.status == PLU_OK && o.error < tolerance, "manner %d, viscosity %g, penalty %g: %s, error %g",
                    (int)how, r.viscosity, r.penalty, plu_status_name(o.status), o.error);
    return o.iterations;
}

static void test_units(int32_t cells) {
    const recipe hard[] = {{cells, 1, 1e10, 0}, {cells, 1e-6, 1e10, 0}, {cells, 1e-6, 0, 0}, {cells, 1e-12, 0, 0}};
    for (size_t k = 0; k < sizeof hard / sizeof *hard; k++) {
        expect_solved(hard[k], BY_VANKA, 1e-6);
        if (!is_emulated()) expect_solved(hard[k], BY_MATRIX_ALONE, 1e-6);
    }
    expect_solved(hard[0], BY_CALLBACKS, 1e-6);
    expect_solved(hard[2], BY_CALLBACKS, 1e-4); /* products do not tell which unknowns are pressures */
    expect_solved(hard[2], BY_OPERATOR_ALONE, 1e-4);
    /* Their weights hide these viscous terms altogether, which only x shows. */
    for (manner how = BY_CALLBACKS; how <= BY_OPERATOR_ALONE && !is_emulated(); how++) {
        const outcome o = solve(hard[3], how);
        PLU_EXPECT(o.status == (o.error < 1e-4 ? PLU_OK : PLU_INACCURATE));
    }
    for (manner how = BY_MATRIX_ALONE; how <= BY_OPERATOR_ALONE; how += 2)
        PLU_EXPECT(expect_solved((recipe){cells, 1, 0, 0}, how, 1e-6) ==
                   expect_solved((recipe){cells, 1, 0, 150}, how, 1e-6));
}

/* Interpolates from a mesh of half as many cells, without its given velocities. */
static plu_sparse make_prolongation(int32_t cells, const channel *fine) {
    int32_t side = cells + 1, velocities = 2 * side * side, n = velocities + (cells / 2 + 1) * (cells / 2 + 1),
            cols = 0;
    int32_t *column = zeros(n, sizeof *column), unknown[15];
    for (int32_t u = 0; u < n; u++) column[u] = u < velocities && is_given(side, u) ? -1 : cols++;
    double *p = zeros(fine->n * cols, sizeof *p);
    for (int32_t e = 0; e < cells * cells / 2 * 25; e++) {
        int32_t element = e / 25, half = element % 2, di = e % 5, dj = e / 5 % 5;
        int32_t i = 4 * (element / 2 % (cells / 2)) + di, j = 4 * (element / 2 / (cells / 2)) + dj;
        double at[3];
        for (int a = 0; a < 3; a++) at[a] = (a == 0) + (SLOPES[half][a][0] * di + SLOPES[half][a][1] * dj) / 4;
        if (fmin(at[0], fmin(at[1], at[2])) < 0) continue;
        list_unknowns(cells / 2, element, unknown);
        for (int k = 0, a = 0; k < 12; a = ++k / 2)
            if (column[unknown[k]] >= 0)
                p[(2 * (i + (2 * cells + 1) * j) + k % 2) * cols + column[unknown[k]]] =
                    a < 3 ? at[a] * (2 * at[a] - 1) : 4 * at[(a + 1) % 3] * at[(a + 2) % 3];
        for (int a = 0; a < 3 && i % 2 + j % 2 == 0; a++)
            p[(fine->velocities + i / 2 + (cells + 1) * (j / 2)) * cols + column[unknown[12 + a]]] = at[a];
    }
    return compressed(fine->n, cols, p);
}

static void test_damping(int32_t cells) {
    const channel c = make_channel((recipe){cells, 1, 0, 0});
    const plu_sparse p = make_prolongation(cells, &c);
    plu_vanka *vanka = new_vanka(NULL, NULL);
    plu_gmres *gmres = NULL;
    VANKA_OK(vanka, plu_vanka_set_macros(vanka, 1, &c.elements));
    VANKA_OK(vanka, plu_vanka_set_prolongation(vanka, &p));
    VANKA_OK(vanka, plu_vanka_setup(vanka, &c.k));
    PLU_REQUIRE(plu_gmres_create(&gmres) == PLU_OK && plu_gmres_set_vanka(gmres, vanka) == PLU_OK);
    PLU_REQUIRE(plu_gmres_set(gmres, "max_iterations", "80") == PLU_OK);
    PLU_EXPECT_THAT(plu_gmres_solve(gmres, NULL, &c.b, &c.x) == PLU_OK, "%s", plu_gmres_message(gmres));
    PLU_EXPECT_THAT(error_of(&c) < 1e-5, "the error is %g", error_of(&c));
    const double damping = vanka_result(vanka, "damping"), *chosen = dense_w(vanka, PLU_DOUBLE);
    PLU_EXPECT_THAT(damping > 0.3 && damping < 0.5, "the damping is %g", damping);

    char text[32];
    (void)snprintf(text, sizeof text, "%.17g", damping);
    VANKA_OK(vanka, plu_vanka_set(vanka, "damping", text));
    VANKA_OK(vanka, plu_vanka_setup(vanka, &c.k));
    PLU_EXPECT(vanka_result(vanka, "masked") > 0 && distance(c.n * c.n, chosen, dense_w(vanka, PLU_DOUBLE)) < 1e-15);
    VANKA_OK(vanka, plu_vanka_set(vanka, "damping", "0.7"));
    VANKA_OK(vanka, plu_vanka_setup(vanka, &c.k));
    PLU_EXPECT(is_emulated() || plu_gmres_solve(gmres, NULL, &c.b, &c.x) == PLU_INACCURATE);
    plu_gmres_destroy(gmres), plu_vanka_destroy(vanka);
}

int main(int argc, char **argv) {
    begin(argc, argv);
    test_units(is_emulated() ? 2 : 6);
    test_damping(is_emulated() ? 4 : 8);
    return finish();
}
