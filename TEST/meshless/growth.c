/* growth.c: the host memory of a checked Poisson solve, apart from the solver's, is in proportion to the points.
 * Usage: test_meshless_growth [SIDE]...; with sides it prints the bytes for each point. */
#include "meshless/cloud.h"
#include "meshless/shapes.h"

#include <stdatomic.h>
#include <stdio.h>

#define OK(call) MUST(call, plu_cloud_message(cloud))

enum { HEADER = 64 }; /* holds a block's size, and keeps it aligned */

static atomic_size_t held, peak;

static void *allocate(void *self, size_t bytes) {
    void *block = NULL;
    (void)self;
    if (posix_memalign(&block, HEADER, bytes + HEADER) != 0) return NULL;
    *(size_t *)block = bytes;
    const size_t now = atomic_fetch_add(&held, bytes) + bytes;
    if (now > peak) peak = now;
    return (char *)block + HEADER;
}

static void release(void *self, void *values) {
    void *block = (char *)values - HEADER;
    (void)self;
    held -= *(size_t *)block;
    free(block);
}

static double bytes_a_point(int side) {
    mesh m = mesh_of((const int[]){side, side, 0}, 0.25, NULL);
    mesh_problem problem;
    plu_cloud *cloud = NULL;
    pose_on_mesh(&m, PLU_NEUMANN, &problem);
    const int64_t n = m.points.count;
    peak = 0;
    PLU_REQUIRE(plu_cloud_create_with(&(plu_heap){allocate, release, NULL}, &cloud) == PLU_OK);
    OK(plu_cloud_set(cloud, "device", device));
    OK(plu_cloud_set_points(cloud, &m.points));
    plu_operator *op = default_poisson(cloud, "", &problem.boundary);
    PLU_EXPECT(largest_difference(n, solved(op, n, 1, problem.given), problem.exact) < 1e-3);
    PLU_EXPECT(result_of(op, "error_estimate") > 0);
    plu_operator_destroy(op);
    release_samples();
    PLU_EXPECT(held == 0);
    return (double)peak / (double)n;
}

int main(int argc, char **argv) {
    device = "cpu";
    for (int k = 1; k < argc; k++) printf("%s: %.0f\n", argv[k], bytes_a_point((int)strtol(argv[k], NULL, 10)));
    const double few = bytes_a_point(40), many = bytes_a_point(120);
    PLU_EXPECT_THAT(many <= 1.05 * few && many > 30 * sizeof(double), "%.0f bytes a point, and then %.0f", few, many);
    return plu_test_finish();
}
