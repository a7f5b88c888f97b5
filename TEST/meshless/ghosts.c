/* ghosts.c: the 2D mixed Poisson test with a ghost point outside each Neumann point, assembled from the stencils as a
 * caller would. The Neumann point gets the Poisson equation, and its ghost's row holds the flux. */
#include "meshless/samples.h"
#include "solver/problem.h"

#define OK(call) MUST(call, plu_operator_message(op))
enum { LAPLACIAN, SLOPE }; /* the operator's outputs */

static void add_stencil(matrix *a, int32_t row, double factor, const plu_stencils *s, int32_t point) {
    matrix_add(a, row, point, factor * s->diagonal[point]);
    for (int64_t k = s->lists.start[point]; k < s->lists.start[point + 1]; k++)
        matrix_add(a, row, s->lists.neighbor[k], factor * s->weight[k]);
}

static plu_points with_ghosts(const plu_points *owned, const poisson *problem, double spacing) {
    const double *normal = problem->normal.values;
    double *x = NUMBERS(4 * owned->count);
    plu_points all = points_of(owned->count, 2, memcpy(x, owned->coordinates, 2 * (size_t)owned->count * sizeof *x));
    for (int64_t p = 0; p < owned->count; p++) {
        if (problem->boundary.kind[p] != PLU_NEUMANN) continue;
        x[2 * all.count] = x[2 * p] + spacing * normal[p], x[2 * all.count + 1] = x[2 * p + 1];
        all.count++, all.ghosts++;
    }
    return all;
}

/* Returns the matrix, and fills b. */
static matrix assemble(plu_operator *op, const poisson *problem, int32_t unknowns, double *b) {
    const double *normal = problem->normal.values;
    plu_stencils stencils;
    OK(plu_operator_stencils(op, LAPLACIAN, 0, PLU_HOST, &stencils));
    int32_t owned = (int32_t)stencils.lists.rows;
    matrix a = matrix_new(unknowns, PLU_DOUBLE);
    for (int32_t p = 0; p < owned; p++) {
        if (problem->boundary.kind[p] == PLU_DIRICHLET)
            matrix_add(&a, p, p, 1), b[p] = problem->exact[p];
        else
            add_stencil(&a, p, 1, &stencils, p), b[p] = 13 * problem->exact[p];
    }
    OK(plu_operator_stencils(op, SLOPE, 0, PLU_HOST, &stencils));
    for (int32_t p = 0, ghost = owned; p < owned; p++)
        if (problem->boundary.kind[p] == PLU_NEUMANN)
            add_stencil(&a, ghost, normal[p], &stencils, p), b[ghost++] = problem->given[p];
    return a;
}

static double error_with_ghosts(poisson_setup setup) {
    plu_points owned = lattice(setup.n, 2, JITTERED);
    poisson problem;
    pose_poisson(&owned, PLU_NEUMANN, &problem);
    plu_points all = with_ghosts(&owned, &problem, 1.0 / (setup.n - 1));
    plu_cloud *cloud = cloud_of(&all, NULL);
    MUST(plu_cloud_find_within(cloud, setup.support / (setup.n - 1), NULL), plu_cloud_message(cloud));
    plu_operator *op = operator_of(cloud, setup.options, -1, (plu_term){PLU_LAPLACIAN, .output = LAPLACIAN});
    OK(plu_operator_add(op, 1, &(plu_term){PLU_DERIVATIVE, {1}, .output = SLOPE}));
    OK(plu_operator_build(op));

    plu_dense u = field_of(all.count, 1, NUMBERS(all.count));
    matrix a = assemble(op, &problem, (int32_t)all.count, u.values);
    const plu_sparse view = matrix_view(&a);
    plu_solver *solver = new_solver();
    MUST(plu_factor(solver, &view), plu_message(solver));
    MUST(plu_solve(solver, PLU_NO_TRANSPOSE, &u, &u), plu_message(solver));
    double error = largest_difference(owned.count, u.values, problem.exact);
    plu_destroy(solver);
    matrix_free(&a);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
    release_samples();
    return error;
}

/* The error is of the size of that without ghosts, and no smaller. */
static void test_no_gain(const char *options, double radius) {
    for (poisson_setup s = {2, 17, options, radius, PLU_NEUMANN}; s.n <= 65 && affordable_setup(&s); s.n += s.n - 1) {
        double ratio = error_with_ghosts(s) / poisson_error(s, 0.2);
        PLU_EXPECT_THAT(ratio >= 1 && ratio < 3, "n = %d, %s: ghosts multiply the error by %g", s.n, options, ratio);
    }
}

int main(int argc, char **argv) {
    device = plu_test_device(argc, argv);
    test_no_gain("order=2", 3.1);
    test_no_gain("order=4", 4.6);
    return plu_test_finish();
}
