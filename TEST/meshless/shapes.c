/* shapes.c: see shapes.h. */
#include "meshless/shapes.h"

#include <stdio.h>

double simplex_gradients(const mesh *m, int64_t element, double gradient[4][3]) {
    int d = m->points.dimension;
    const int32_t *node = m->elements.neighbor + element * (d + 1);
    double edge[3][3] = {{0}, {0}, {0, 0, 1}}, determinant = 0;
    for (int k = 0; k < d; k++)
        for (int a = 0; a < d; a++)
            edge[k][a] = point_at(&m->points, node[k + 1])[a] - point_at(&m->points, node[0])[a];
    for (int k = 0; k < 3; k++)
        for (int a = 0; a < 3; a++) {
            const double *u = edge[(k + 1) % 3], *v = edge[(k + 2) % 3];
            gradient[k + 1][a] = u[(a + 1) % 3] * v[(a + 2) % 3] - u[(a + 2) % 3] * v[(a + 1) % 3];
        }
    for (int a = 0; a < 3; a++) determinant += edge[0][a] * gradient[1][a], gradient[0][a] = 0;
    for (int k = 1; k <= d; k++)
        for (int a = 0; a < 3; a++) gradient[0][a] -= gradient[k][a] /= determinant;
    return fabs(determinant) / (d == 2 ? 2 : 6);
}

/* Each order of the axes is a path through a cell, and so a simplex. */
static plu_lists cut_cells(const int *counts, int d, int64_t n) {
    static const int orders[6][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {2, 0, 1}, {1, 2, 0}, {2, 1, 0}};
    const int32_t step[3] = {1, counts[0], counts[0] * counts[1]};
    int64_t *start = sample_memory(6 * n + 1, sizeof *start), rows = 0, pairs = 0;
    int32_t *node = sample_memory(24 * n, sizeof *node);
    for (int32_t p = 0; p < n; p++) {
        bool has_cell = true;
        for (int a = 0; a < d; a++) has_cell &= p / step[a] % counts[a] < counts[a] - 1;
        for (int k = 0; has_cell && k < (d == 2 ? 2 : 6); k++, start[++rows] = pairs) {
            node[pairs++] = p;
            for (int a = 0; a < d; a++, pairs++) node[pairs] = node[pairs - 1] + step[orders[k][a]];
        }
    }
    return (plu_lists){rows, pairs, start, node};
}

/* Whether the face opposite a node of an element lies in a side of the box. */
static bool is_outer_face(const mesh *m, const int32_t *node, int opposite) {
    int d = m->points.dimension;
    for (int side = 0; side < 2 * d; side++) {
        int within = 0;
        for (int k = 0; k <= d; k++) within += k != opposite && m->box[3 * node[k] + side / 2] == side % 2;
        if (within == d) return true;
    }
    return false;
}

static void find_faces(mesh *m) {
    int d = m->points.dimension;
    int64_t n = m->points.count;
    int32_t *face = sample_memory(36 * n, sizeof *face);
    m->area = NUMBERS(36 * n), m->normal = NUMBERS(d * n), m->faces = (plu_lists){.neighbor = face};
    for (int64_t k = 0; k < m->elements.pairs; k++) {
        int opposite = (int)(k % (d + 1));
        const int32_t *node = m->elements.neighbor + k - opposite;
        if (!is_outer_face(m, node, opposite)) continue;
        double gradient[4][3], volume = simplex_gradients(m, k / (d + 1), gradient),
                               *area = m->area + 3 * m->faces.rows++;
        for (int a = 0; a < d; a++) area[a] = -d * volume * gradient[opposite][a];
        for (int j = 0; j <= d; j++) {
            if (j == opposite) continue;
            face[m->faces.pairs++] = node[j];
            for (int a = 0; a < d; a++) m->normal[a * n + node[j]] += area[a] / hypot(hypot(area[0], area[1]), area[2]);
        }
    }
    for (int64_t p = 0; p < n; p++) {
        double length = 0;
        for (int a = 0; a < d; a++) length = hypot(length, m->normal[a * n + p]);
        for (int a = 0; a < d && length > 0; a++) m->normal[a * n + p] /= length;
    }
}

mesh mesh_of(const int counts[3], double jitter, shape *place) {
    int d = counts[2] ? 3 : 2;
    int64_t n = (int64_t)counts[0] * counts[1] * (d == 3 ? counts[2] : 1);
    plu_points random = halton(n, d);
    double *box = NUMBERS(3 * n), *x = NUMBERS(d * n);
    for (int64_t p = 0; p < n; p++) {
        const int64_t index[3] = {p % counts[0], p / counts[0] % counts[1], p / counts[0] / counts[1]};
        bool inside = true;
        for (int a = 0; a < d; a++) inside &= index[a] > 0 && index[a] < counts[a] - 1;
        for (int a = 0; a < d; a++)
            x[d * p + a] = box[3 * p + a] =
                ((double)index[a] + inside * jitter * (2 * point_at(&random, p * 7919 % n)[a] - 1)) / (counts[a] - 1);
        if (place) place(x + d * p);
    }
    mesh m = {.points = points_of(n, d, x), .elements = cut_cells(counts, d, n), .box = box};
    find_faces(&m);
    return m;
}

/* For 25 nodes around and 37 outward, where the cells at the wall are 0.02 long. */
static void layers(double *x, double growth) {
    double radius = 0.15 + 0.5 * (pow(growth, 36 * x[1]) - 1) / (pow(growth, 36) - 1), angle = 3.14159265358979 * x[0];
    x[0] = radius * cos(angle), x[1] = radius * sin(angle);
}
void thick_layers(double *x) { layers(x, 1.122); }
void thin_layers(double *x) { layers(x, 1.25); }

void layers_at_tip(double *x) {
    double across = 0.12 + 1.2 * (pow(1.3, 36 * x[1]) - 1) / (pow(1.3, 36) - 1), along = M_PI * (x[0] - 0.5);
    x[0] = 0.3 * cosh(across) * cos(along), x[1] = 0.3 * sinh(across) * sin(along);
}

static void bend(double *x, double inner, double thickness) {
    double radius = inner + thickness * x[1], angle = 5.9 * x[0];
    x[0] = radius * cos(angle), x[1] = radius * sin(angle);
}
void split_ring(double *x) { bend(x, 0.15, 0.35); }
void split_pipe(double *x) { bend(x, 0.2, 0.12), x[2] /= 2; }

void pose_on_mesh(const mesh *m, plu_boundary_kind rest, mesh_problem *problem) {
    int64_t n = m->points.count;
    int d = m->points.dimension;
    int32_t *kind = sample_memory(n, sizeof *kind);
    *problem = (mesh_problem){{n, kind, PLU_HOST, .normal = &problem->normal},
                              field_of(n, d, m->normal),
                              NUMBERS(n),
                              NUMBERS(n),
                              sampled(&m->points, wave)};
    for (int64_t p = 0; p < n; p++) {
        for (int a = 0; a < d; a++)
            if (m->normal[a * n + p] != 0) kind[p] = m->box[3 * p] == 0 ? PLU_DIRICHLET : (int32_t)rest;
        double u = problem->exact[p], flux = wave_flux(point_at(&m->points, p), d, m->normal + p, n);
        problem->source[p] = (d == 2 ? 13 : 12) * u;
        problem->given[p] = (const double[]){problem->source[p], u, flux, u + flux}[kind[p]];
    }
}

plu_operator *default_poisson(plu_cloud *cloud, const char *options, const plu_boundary *boundary) {
    char all[128];
    (void)snprintf(all, sizeof all, "method=auto %s", options);
    plu_operator *op = operator_of(cloud, all, -1, (plu_term){.kind = PLU_LAPLACIAN});
    MUST(plu_operator_set_boundary(op, boundary), plu_operator_message(op));
    plu_cloud_destroy(cloud);
    return op;
}

double result_of(plu_operator *op, const char *key) {
    double value = NAN;
    MUST(plu_operator_get(op, key, &value), plu_operator_message(op));
    return value;
}
