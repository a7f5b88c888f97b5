/* radii.c: the Poisson test on other clouds, and with other radii and widths, than those of the reference errors. */
#include "meshless/samples.h"

/* Of the mixed error over the Dirichlet error. */
typedef struct {
    double difference, classic;
} ratios;

/* The worst among five clouds of n x n points, with jitters from 0 to 0.4. The classic form is optional. */
static ratios worst_ratios(int n, double radius, const char *difference, const char *classic) {
    ratios worst = {0};
    for (int tenths = 0; tenths <= 4; tenths++) {
        double jitter = tenths / 10.0;
        double dirichlet = poisson_error((poisson_setup){2, n, difference, radius, PLU_DIRICHLET}, jitter);
        double mixed = poisson_error((poisson_setup){2, n, difference, radius, PLU_NEUMANN}, jitter);
        worst.difference = fmax(worst.difference, mixed / dirichlet);
        if (!classic) continue;
        mixed = poisson_error((poisson_setup){2, n, classic, radius, PLU_NEUMANN}, jitter);
        worst.classic = fmax(worst.classic, mixed / dirichlet);
    }
    return worst;
}

/* Twenty clouds. The reference ratios have two digits and name no clouds; those of n = 17 attain them. On finer clouds
 * only the greater one, 2.1, is a bound at both orders: order 2 reaches 1.24 at n = 65 with a jitter of 0.4. */
static void test_neumann_rows(double radius, const char *difference, const char *classic, ratios reference) {
    for (int n = 17; n <= 129 && affordable_setup(&(poisson_setup){2, n, .options = difference}); n = 2 * n - 1) {
        ratios worst = worst_ratios(n, radius, difference, n == 17 ? classic : NULL);
        PLU_EXPECT_THAT(worst.difference < (n <= 33 ? reference.difference : 2.1) + 0.05, "n = %d, %s: ratio %g", n,
                        difference, worst.difference);
        if (n > 17) continue;
        CLOSE(worst.difference, reference.difference, 0.05 / reference.difference);
        CLOSE(worst.classic, reference.classic, 0.5 / reference.classic);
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
    test_neumann_rows(3.1, "order=2", "order=2 form=classic", (ratios){1.1, 12});
    test_neumann_rows(4.6, "order=4", "order=4 form=classic", (ratios){2.1, 16});
    test_narrow_window_is_erratic();
    test_convergence();
    if (affordable(17 * 17 * 17)) {
        PLU_EXPECT(entries_per_row(2.6, PLU_DIRICHLET) == 74);
        PLU_EXPECT(entries_per_row(4.1, PLU_NEUMANN) == 234);
    }
    release_samples();
    return plu_test_finish();
}
