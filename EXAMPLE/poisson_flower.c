/* poisson_flower.c: Poisson's equation on a flower with a hole, from points alone.
 *
 *     example_poisson_flower [POINTS_ACROSS [OUTPUT.vtu]]
 *
 * u is given on the petals' edge, and its flux on the hole's. The data come from a known u, so the error can be told.
 */
#include <panellu_table.h>

#include <stdio.h>
#include <stdlib.h>

static const double PI = 3.14159265358979323846, HOLE = 0.25;

static double edge(double angle) { return 0.8 + 0.2 * cos(5 * angle); }
static double exact(double x, double y) { return sin(4 * x) * cos(3 * y); }

typedef struct {
    int64_t count, room;
    double *xy, *normal, *given, *u;
    int32_t *kind;
} domain;

static void add(domain *d, double x, double y, plu_boundary_kind kind) {
    int64_t p = d->count++;
    double nx = -x / HOLE, ny = -y / HOLE; /* out of the domain is into the hole */
    double flux = 4 * cos(4 * x) * cos(3 * y) * nx - 3 * sin(4 * x) * sin(3 * y) * ny;
    d->xy[2 * p] = x, d->xy[2 * p + 1] = y, d->kind[p] = (int32_t)kind;
    d->normal[p] = nx, d->normal[d->room + p] = ny;
    d->given[p] = kind == PLU_INTERIOR ? 25 * exact(x, y) : kind == PLU_NEUMANN ? flux : exact(x, y);
}

/* Points about h apart along both edges, and on a lattice between them. */
static void scatter_points(domain *d, int across, double h) {
    int outer = (int)(7 / h), inner = (int)(2 * PI * HOLE / h);
    for (int k = 0; k < outer; k++) {
        double angle = 2 * PI * k / outer;
        add(d, edge(angle) * cos(angle), edge(angle) * sin(angle), PLU_DIRICHLET);
    }
    for (int k = 0; k < inner; k++) add(d, HOLE * cos(2 * PI * k / inner), HOLE * sin(2 * PI * k / inner), PLU_NEUMANN);
    for (int j = 0; j < across; j++)
        for (int i = 0; i < across; i++) {
            double x = -1 + h * (i + 0.5 * (j % 2)), y = -1 + h * j, r = hypot(x, y);
            if (r > HOLE + h / 2 && r < edge(atan2(y, x)) - 0.7 * h) add(d, x, y, PLU_INTERIOR);
        }
}

static int solve(const domain *d, const plu_points *points) {
    plu_cloud *cloud = NULL;
    plu_operator *op = NULL;
    plu_solver *solver = NULL;
    plu_dense normal = {.rows = d->count, .cols = 2, .values = d->normal, .ld = d->room};
    plu_dense given = {.rows = d->count, .cols = 1, .values = d->given},
              u = {.rows = d->count, .cols = 1, .values = d->u};
    /* Each call returns PLU_OK, which is 0, or leaves a message with the cloud. */
    int failed =
        plu_cloud_create(&cloud) || plu_create(&solver) || plu_cloud_set_points(cloud, points) ||
        plu_operator_create(cloud, &op) || plu_operator_add(op, -1, &(plu_term){.kind = PLU_LAPLACIAN}) ||
        plu_operator_set_boundary(op, &(plu_boundary){.count = d->count, .kind = d->kind, .normal = &normal}) ||
        plu_operator_build(op) || plu_operator_factor(op, solver) || plu_operator_solve(op, solver, &given, &u);
    if (failed)
        (void)fprintf(stderr, "%s\n", *plu_cloud_message(cloud) ? plu_cloud_message(cloud) : plu_message(solver));
    plu_destroy(solver);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
    return failed;
}

static int save(const domain *d, const plu_points *points, const char *path) {
    plu_table *table = NULL;
    plu_dense u = {.rows = d->count, .cols = 1, .values = d->u};
    int failed = plu_table_create(&table) || plu_table_write(table, path, points, (const char *[]){"u"}, &u);
    if (failed) (void)fprintf(stderr, "%s\n", plu_table_message(table));
    plu_table_destroy(table);
    return failed;
}

int main(int argc, char **argv) {
    long across = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    if (across < 30 || across > 10000) return (void)fprintf(stderr, "POINTS_ACROSS must be from 30 to 10000\n"), 2;
    size_t room = (size_t)(across * (across + 5));
    double h = 2.0 / (double)across, error = 0, *numbers = malloc(6 * room * sizeof(double));
    int32_t *kind = malloc(room * sizeof *kind);
    int failed = !numbers || !kind;
    if (!failed) {
        domain d = {0, (int64_t)room, numbers, numbers + 2 * room, numbers + 4 * room, numbers + 5 * room, kind};
        scatter_points(&d, (int)across, h);
        plu_points points = {.count = d.count, .dimension = 2, .coordinates = d.xy};
        failed = solve(&d, &points) || (argc > 2 && save(&d, &points, argv[2]));
        for (int64_t p = 0; p < d.count && !failed; p++)
            error = fmax(error, fabs(d.u[p] - exact(d.xy[2 * p], d.xy[2 * p + 1])));
        if (!failed) printf("%ld points, largest error %.2e\n", (long)d.count, error);
    }
    free(numbers);
    free(kind);
    return failed || error > 20 * h * h;
}
