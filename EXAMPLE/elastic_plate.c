/* elastic_plate.c: a steel plate with a hole is pulled along x. Its mesh comes from Gmsh.
 *
 *     example_elastic_plate plate_with_hole.msh [OUTPUT.vtu]
 *
 * The mesh is a quarter of the plate. The groups "left" and "bottom" are lines of symmetry, "right" is pulled, and the
 * rest of the boundary is free. In an endless plate the stress at the hole is three times the pull (Kirsch, 1898).
 */
#include <panellu_table.h>

#include <stdio.h>
#include <stdlib.h>

static const double LAMBDA = 115e3, MU = 77e3, PULL = 100; /* in MPa */

/* Each array has a column of n numbers for each of its components. */
typedef struct {
    plu_table *mesh;
    plu_cloud *cloud;
    int64_t n;
    int32_t *kind;
    uint8_t *held;
    double *normal, *share;
    double *fields; /* the displacement along x, y and z, and the stress xx */
} plate;

static plu_dense columns(const plate *p, double *values, int count) {
    return (plu_dense){.rows = p->n, .cols = count, .values = values};
}

/* A line of symmetry holds one component. Every other component on the boundary has a traction. */
static int pose(const plate *p) {
    if (plu_table_boundary(p->mesh, 1, (const char *[]){"right"}, p->normal, p->share) ||
        plu_table_group_points(p->mesh, "left", p->held) || plu_table_group_points(p->mesh, "bottom", p->held + p->n))
        return 1;
    for (int64_t k = 0; k < 2 * p->n; k++) {
        double pulled = p->share[k % p->n], unloaded = p->share[p->n + k % p->n];
        p->kind[k] = p->held[k] ? PLU_DIRICHLET : pulled + unloaded > 0 ? PLU_NEUMANN : PLU_INTERIOR;
        p->fields[k] = k < p->n && !p->held[k] ? PULL * pulled : 0;
    }
    return 0;
}

static int find_displacement(const plate *p) {
    plu_operator *op = NULL;
    plu_solver *solver = NULL;
    const plu_dense normal = columns(p, p->normal, 2), u = columns(p, p->fields, 2);
    int failed =
        plu_create(&solver) || plu_operator_create(p->cloud, &op) || plu_operator_add_elasticity(op, LAMBDA, MU);
    for (int c = 0; c < 2 && !failed; c++)
        failed = plu_operator_set_boundary(
            op, &(plu_boundary){.count = p->n, .kind = p->kind + c * p->n, .normal = &normal, .component = c});
    failed = failed || plu_operator_set_traction(op, LAMBDA, MU) || plu_operator_build(op) ||
             plu_operator_factor(op, solver) || plu_operator_solve(op, solver, &u, &u);
    plu_operator_destroy(op);
    plu_destroy(solver);
    return failed;
}

/* Hooke's law in plane strain: (lambda + 2 mu) du/dx + lambda dv/dy. */
static int find_stress(const plate *p) {
    plu_operator *op = NULL;
    const plu_dense u = columns(p, p->fields, 2), stress = columns(p, p->fields + 3 * p->n, 1);
    int failed = plu_operator_create(p->cloud, &op) ||
                 plu_operator_add(op, LAMBDA + 2 * MU, &(plu_term){.derivative = {1, 0}, .input = 0}) ||
                 plu_operator_add(op, LAMBDA, &(plu_term){.derivative = {0, 1}, .input = 1}) ||
                 plu_operator_build(op) || plu_operator_apply(op, &u, &stress);
    plu_operator_destroy(op);
    return failed;
}

static int solve(const plate *p, const char *output) {
    static const char *const names[] = {"displacement:0", "displacement:1", "displacement:2", "stress_xx"};
    const plu_dense fields = columns(p, p->fields, 4);
    plu_points plane = *plu_table_points(p->mesh);
    plane.dimension = 2, plane.ld = 3;
    return pose(p) || plu_cloud_set_points(p->cloud, &plane) ||
           plu_cloud_set_connectivity(p->cloud, &plu_table_elements(p->mesh)->points) || find_displacement(p) ||
           find_stress(p) || (output && plu_table_write_fields(p->mesh, output, names, &fields));
}

int main(int argc, char **argv) {
    if (argc < 2) return (void)fprintf(stderr, "usage: %s MESH [OUTPUT.vtu]\n", argv[0]), 2;
    plate p = {0};
    double most = 0;
    /* Each call returns PLU_OK, which is 0, or leaves a message with the table or the cloud. */
    int failed = plu_table_create(&p.mesh) || plu_cloud_create(&p.cloud) || plu_table_read(p.mesh, argv[1]) ||
                 plu_table_prune(p.mesh);
    if (!failed) {
        p.n = plu_table_points(p.mesh)->count;
        const size_t n = (size_t)p.n;
        p.kind = calloc(2 * n, sizeof *p.kind), p.held = calloc(2 * n, sizeof *p.held);
        p.normal = calloc(3 * n, sizeof(double)), p.share = calloc(2 * n, sizeof(double));
        p.fields = calloc(4 * n, sizeof(double));
        failed = !p.kind || !p.held || !p.normal || !p.share || !p.fields || solve(&p, argc > 2 ? argv[2] : NULL);
    }
    for (int64_t k = 0; k < p.n && !failed; k++) most = fmax(most, p.fields[3 * p.n + k] / PULL);
    if (failed)
        (void)fprintf(stderr, "%s%s\n", plu_table_message(p.mesh), plu_cloud_message(p.cloud));
    else
        printf("%ld nodes, greatest stress %.3f times the pull\n", (long)p.n, most);
    free(p.kind), free(p.held), free(p.normal), free(p.share), free(p.fields);
    plu_cloud_destroy(p.cloud);
    plu_table_destroy(p.mesh);
    return failed;
}
