/* poisson_trial.c: poses a problem with a known solution on any points and boundary. Stencils can be unstable
 * together though each has full rank, and the solver's check cannot see that; the error of this problem shows it. */
#include "poisson.h"

/* sin(2x + 1) cos(3y) exp(z). */
static double known_solution(const double x[3], double gradient[3]) {
    double along = sin(2 * x[0] + 1), across = cos(3 * x[1]) * exp(x[2]);
    gradient[0] = 2 * cos(2 * x[0] + 1) * across;
    gradient[1] = -3 * along * sin(3 * x[1]) * exp(x[2]);
    return gradient[2] = along * across;
}

static double longest_side(const cli_poisson_problem *p, double corner[3]) {
    int d = p->points.dimension;
    double side = 0;
    for (int a = 0; a < d && a < 3; a++) {
        corner[a] = INFINITY;
        for (int64_t k = 0; k < p->points.count; k++) corner[a] = fmin(corner[a], p->coordinates[k * d + a]);
        for (int64_t k = 0; k < p->points.count; k++) side = fmax(side, p->coordinates[k * d + a] - corner[a]);
    }
    return side;
}

void cli_pose_trial(const cli_poisson_problem *p, double *given, double *exact) {
    static const double curvature[] = {4, 9, -1};
    int d = p->points.dimension;
    double corner[3] = {0}, side = longest_side(p, corner);
    for (int64_t k = 0; k < p->points.count; k++) {
        double x[3] = {0}, gradient[3], eigenvalue = 0, flux = 0;
        for (int a = 0; a < d && a < 3; a++) x[a] = (p->coordinates[k * d + a] - corner[a]) / side;
        double u = exact[k] = known_solution(x, gradient);
        for (int a = 0; a < d && a < 3; a++) {
            eigenvalue += curvature[a] * pow(p->stretch[a] / side, 2);
            flux += p->normal[a * p->points.count + k] * gradient[a] / side;
        }
        const double by_kind[] = {eigenvalue * u, u, flux, p->alpha[k] * u + p->beta[k] * flux};
        given[k] = by_kind[p->kind[k]];
    }
}

double cli_trial_error(const cli_poisson_problem *p, const double *u, const double *exact) {
    int64_t n = p->points.count;
    double shift = 0, error = 0, size = 0;
    if (!cli_is_anchored(p))
        for (int64_t k = 0; k < n; k++) shift += (u[k] - exact[k]) / (double)n;
    for (int64_t k = 0; k < n; k++)
        error = fmax(error, fabs(u[k] - exact[k] - shift)), size = fmax(size, fabs(exact[k]));
    return error / size;
}
