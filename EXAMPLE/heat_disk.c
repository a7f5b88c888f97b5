/* heat_disk.c: the heat equation on a disk with a cold rim. It factors once, and then each time step is one solve.
 *
 * The second-order backward formula (3 u' - 4 u + u_before) / 2 dt = Laplace u' has one matrix for all steps. The
 * start is the disk's slowest mode, J0(2.405 r), which keeps its shape and decays at a known rate. */
#include <panellu_meshless.h>

#include <stdio.h>

enum { RINGS = 24, POINTS = 1 + 3 * RINGS * (RINGS + 1), STEPS = 50 };
static const double PI = 3.14159265358979323846, ROOT = 2.404825557695773, DT = 0.004;

static double xy[POINTS][2], u[POINTS], before[POINTS], given[POINTS];
static int32_t kind[POINTS];

static double exact(int p, double time) { return j0(ROOT * hypot(xy[p][0], xy[p][1])) * exp(-ROOT * ROOT * time); }

/* The centre, and 6 k points on ring k. */
static void place_points(void) {
    for (int ring = 1, p = 1; ring <= RINGS; ring++)
        for (int k = 0; k < 6 * ring; k++, p++) {
            xy[p][0] = ring * cos(PI * k / (3 * ring)) / RINGS, xy[p][1] = ring * sin(PI * k / (3 * ring)) / RINGS;
            kind[p] = ring == RINGS ? PLU_DIRICHLET : PLU_INTERIOR;
        }
}

static int factor(plu_cloud *cloud, plu_operator **op, plu_solver *solver) {
    return plu_cloud_set_points(cloud, &(plu_points){.count = POINTS, .dimension = 2, .coordinates = xy}) ||
           plu_operator_create(cloud, op) ||
           plu_operator_add(*op, 1.5 / DT, &(plu_term){.kind = PLU_DERIVATIVE}) || /* no counts: u itself */
           plu_operator_add(*op, -1, &(plu_term){.kind = PLU_LAPLACIAN}) ||
           plu_operator_set_boundary(*op, &(plu_boundary){.count = POINTS, .kind = kind}) || plu_operator_build(*op) ||
           plu_operator_factor(*op, solver);
}

static plu_status step(plu_operator *op, plu_solver *solver) {
    for (int p = 0; p < POINTS; p++) {
        given[p] = kind[p] == PLU_DIRICHLET ? 0 : (2 * u[p] - 0.5 * before[p]) / DT;
        before[p] = u[p];
    }
    return plu_operator_solve(op, solver, &(plu_dense){.rows = POINTS, .cols = 1, .values = given},
                              &(plu_dense){.rows = POINTS, .cols = 1, .values = u});
}

int main(void) {
    plu_cloud *cloud = NULL;
    plu_operator *op = NULL;
    plu_solver *solver = NULL;
    double error = 0;
    place_points();
    for (int p = 0; p < POINTS; p++) before[p] = exact(p, -DT), u[p] = exact(p, 0);
    int failed = plu_cloud_create(&cloud) || plu_create(&solver) || factor(cloud, &op, solver);
    for (int k = 1; k <= STEPS && !failed; k++) {
        failed = step(op, solver) != PLU_OK;
        for (int p = 0; p < POINTS; p++) error = fmax(error, fabs(u[p] - exact(p, k * DT)));
        if (k % 10 == 0) printf("t = %.2f: %.5f at the centre, largest error so far %.1e\n", k * DT, u[0], error);
    }
    if (failed)
        (void)fprintf(stderr, "%s\n", *plu_cloud_message(cloud) ? plu_cloud_message(cloud) : plu_message(solver));
    plu_destroy(solver);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
    return failed || error > 1e-4;
}
