/* radii.c: the Poisson test on other clouds, and with other radii and widths, than those of the reference errors. */
#include "meshless/samples.h"

enum { JITTERS = 5 };

/* On n x n points, with jitters from 0 to 0.4. */
static void find_errors(int n, double radius, const char *options, plu_boundary_kind sides, double errors[JITTERS]) {
    for (int k = 0; k < JITTERS; k++)
        errors[k] = poisson_error((poisson_setup){2, n, options, radius, sides}, k / 10.0);
}

static double worst_ratio(const double above[JITTERS], const double below[JITTERS]) {
    double worst = 0;
    for (int k = 0; k < JITTERS; k++) worst = fmax(worst, above[k] / below[k]);
    return worst;
}

/* The references are the worst ratios of the mixed error to the Dirichlet error in a prototype, to two digits. */
static void test_reference_ratios(double radius, const char *difference, const char *classic, double of_difference,
                                  double of_classic) {
    double dirichlet[JITTERS], mixed[JITTERS];
    if (!affordable_setup(&(poisson_setup){2, 17, .options = difference})) return;
    find_errors(17, radius, difference, PLU_DIRICHLET, dirichlet);
    find_errors(17, radius, difference, PLU_NEUMANN, mixed);
    CLOSE(worst_ratio(mixed, dirichlet), of_difference, 0.05 / of_difference);
    find_errors(17, radius, classic, PLU_NEUMANN, mixed);
    CLOSE(worst_ratio(mixed, dirichlet), of_classic, 0.5 / of_classic);
}

/* Neumann rows cost no order: on every cloud, half the spacing gains more than the next lower order would. Half-way
 * between the two is the factor 2^(order - 1/2). */
static void test_neumann_order(double radius, const char *options, int order) {
    double coarse[JITTERS], fine[JITTERS];
    for (int n = 17; n <= 129 && affordable_setup(&(poisson_setup){2, n, .options = options}); n = 2 * n - 1) {
        find_errors(n, radius, options, PLU_NEUMANN, fine);
        double observed = n == 17 ? order : -log2(worst_ratio(fine, coarse));
        PLU_EXPECT_THAT(observed > order - 0.5, "n = %d, %s: order %g", n, options, observed);
        memcpy(coarse, fine, sizeof coarse);
    }
}

/* The greatest error of the 2D mixed test over the least, among jitters from 0 to 0.4. */
static double spread_of_errors(const char *options) {
    double least = INFINITY, greatest = 0;
    for (int tenths = 0; tenths <= 4; tenths++) {
        double error = poisson_error((poisson_setup){2, 17, options, 3.1, PLU_NEUMANN}, tenths / 10.0);
        least = fmin(least, error), greatest = fmax(greatest, error);
    }
    return greatest / least;
}

static void test_narrow_window_is_erratic(void) {
    double usual = spread_of_errors("width=1"), narrow = spread_of_errors("width=0.35");
    PLU_EXPECT_THAT(usual < 1.5 && narrow > 10, "errors vary by %g, and by %g with a narrow window", usual, narrow);
}

/* The errors of the 3D mixed test at n = 9, 13 and 17, and the order that the last two show. */
static double observed_order(const char *options, double radius, double errors[3]) {
    for (int k = 0; k < 3; k++)
        errors[k] = poisson_error((poisson_setup){3, 9 + 4 * k, options, radius, PLU_NEUMANN}, 0.2);
    return log(errors[1] / errors[2]) / log(16.0 / 12);
}

static void test_convergence(void) {
    if (!affordable(17 * 17 * 17)) return;
    double errors[3], order = observed_order("order=2", 2.6, errors);
    PLU_EXPECT_THAT(errors[1] < errors[0] && order > 1.5, "2.6 spacings: order %g", order);
    order = observed_order("order=4", 4.1, errors);
    PLU_EXPECT_THAT(errors[1] < errors[0] && order > 3.5, "4.1 spacings: order %g", order);
    /* Full rank is not stability: every point has a stencil here. */
    order = observed_order("order=4", 3.1, errors);
    PLU_EXPECT_THAT(order < 0, "3.1 spacings: order %g", order);
}

/* The mean over the rows that are no identity rows, at n = 17 in 3D. */
static long entries_per_row(double radius, plu_boundary_kind sides) {
    plu_points points = lattice(17, 3, JITTERED);
    poisson problem;
    plu_sparse a;
    int64_t identities = 0;
    pose_poisson(&points, sides, &problem);
    plu_operator *op =
        poisson_operator(&(poisson_setup){3, 17, "order=1 dirichlet=identity", radius, sides}, &points, &problem);
    MUST(plu_operator_build(op), plu_operator_message(op));
    MUST(plu_operator_matrix(op, device_memory(), &a), plu_operator_message(op));
    for (int64_t p = 0; p < points.count; p++) identities += problem.boundary.kind[p] == PLU_DIRICHLET;
    plu_operator_destroy(op);
    return lround((double)(a.nnz - identities) / (double)(a.rows - identities));
}

int main(int argc, char **argv) {
    device = plu_test_device(argc, argv);
    check_errors = false; /* some of these stencils are meant to fail */
    test_reference_ratios(3.1, "order=2", "order=2 form=classic", 1.1, 12);
    test_reference_ratios(4.6, "order=4", "order=4 form=classic", 2.1, 16);
    test_neumann_order(3.1, "order=2", 2);
    test_neumann_order(4.6, "order=4", 4);
    test_narrow_window_is_erratic();
    test_convergence();
    if (affordable(17 * 17 * 17)) {
        PLU_EXPECT(entries_per_row(2.6, PLU_DIRICHLET) == 74);
        PLU_EXPECT(entries_per_row(4.1, PLU_NEUMANN) == 234);
    }
    release_samples();
    return plu_test_finish();
}
