/* poisson_lattice.c: poses the test problem, on a jittered lattice in the unit box. */
#include "poisson.h"

#include <string.h>

static double radical_inverse(int64_t k, int base) {
    double value = 0, scale = 1;
    for (; k > 0; k /= base) {
        scale /= base;
        value += scale * (double)(k % base);
    }
    return value;
}

static void pose_lattice_point(cli_poisson_problem *p, int64_t k, int64_t n, plu_boundary_kind sides) {
    static const int bases[] = {2, 3, 5};
    int d = p->points.dimension;
    int64_t index[3] = {k % n, k / n % n, k / n / n};
    for (int a = 0; a < d && a < 3; a++)
        if (index[a] == 0 || index[a] == n - 1) p->kind[k] = a == 0 ? (int32_t)sides : PLU_DIRICHLET;
    for (int a = 0; a < d && a < 3; a++) {
        double jitter = p->kind[k] == PLU_INTERIOR ? 0.2 * (2 * radical_inverse(k + 1, bases[a]) - 1) : 0;
        p->coordinates[k * d + a] = ((double)index[a] + jitter) / (double)(n - 1);
    }
    /* u = sin(2x + 1) cos(3y) exp(z) */
    double x[3] = {0};
    memcpy(x, p->coordinates + k * d, (size_t)d * sizeof *x);
    double across = cos(3 * x[1]) * exp(x[2]), u = p->exact[k] = sin(2 * x[0] + 1) * across;
    p->normal[k] = index[0] == 0 ? -1 : 1;
    p->source[k] = (d == 1 ? 4 : d == 2 ? 13 : 12) * u;
    double flux = p->normal[k] * 2 * cos(2 * x[0] + 1) * across;
    p->given[k] = (const double[]){p->source[k], u, flux, u + flux}[p->kind[k]];
}

plu_status cli_pose_on_lattice(cli_job *job, cli_poisson_problem *p) {
    const char *boundary = cli_value(job, "boundary") ? cli_value(job, "boundary") : "dirichlet";
    plu_boundary_kind sides = !strcmp(boundary, "mixed")   ? PLU_NEUMANN
                              : !strcmp(boundary, "robin") ? PLU_ROBIN
                                                           : PLU_DIRICHLET;
    double n = 0, d = 2;
    if (sides == PLU_DIRICHLET && strcmp(boundary, "dirichlet") != 0)
        return cli_fail(job, PLU_ERR_ARG, "--boundary takes dirichlet, mixed or robin, not '%.60s'", boundary);
    CLI_CHECK(cli_number_flag(job, "dim", 1, 3, true, &d));
    CLI_CHECK(cli_number_flag(job, "lattice", 3, floor(pow(1e9 + 1, 1 / d)), true, &n));
    if (d == 1 && sides == PLU_NEUMANN)
        return cli_fail(job, PLU_ERR_ARG,
                        "in one dimension a mixed boundary has no Dirichlet point; take dirichlet or robin");
    CLI_CHECK(cli_allocate_poisson(job, (int64_t)pow(n, d), (int)d, p));
    CLI_CHECK(CLI_NEW(job, &p->exact, p->points.count));
    for (int64_t k = 0; k < p->points.count; k++) pose_lattice_point(p, k, (int64_t)n, sides);
    p->spacing = 1 / (n - 1);
    return PLU_OK;
}
