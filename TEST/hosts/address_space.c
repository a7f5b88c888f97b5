/* address_space.c: under ulimit -v or -d a system is solved or refused, and the handle works once there is room. */
#include "hosts/scene.h"

#include <sys/resource.h>

enum { SOLVED, REFUSED, MB = 1 << 20 };

static struct {
    matrix a;
    plu_dense b, x;
    const char *options;
    int resource;
    const char *held; /* the figure of process_status on top of which the limit comes, or NULL */
} job;

static plu_status work(plu_solver *s) {
    PLU_CHECK(solver_factor(s, &job.a));
    return plu_solve(s, PLU_NO_TRANSPOSE, &job.b, &job.x);
}

static int solve_within(long bytes) {
    struct rlimit old;
    plu_solver *s = solver_new(job.options);
    PLU_REQUIRE(getrlimit(job.resource, &old) == 0);
    const struct rlimit low = {(rlim_t)(bytes + (job.held ? 1024 * process_status(job.held) : 0)), old.rlim_max};
    PLU_REQUIRE(setrlimit(job.resource, &low) == 0);
    plu_status status = work(s);
    PLU_REQUIRE(setrlimit(job.resource, &old) == 0);
    if (status != PLU_OK) {
        PLU_EXPECT_THAT(status == PLU_ERR_NOMEM && strstr(plu_message(s), "memory"), "%s", plu_message(s));
        EXPECT_OK(s, work(s));
    }
    PLU_EXPECT(backward_error(&job.a, PLU_NO_TRANSPOSE, &job.b, &job.x) <= tolerance_of(job.a.type));
    return status == PLU_OK ? SOLVED : REFUSED;
}

/* The last limit has to be enough. Returns how many were not. */
static int sweep(const char *name, const char *options, long first, long step, long last) {
    uint64_t seed = 1;
    int refusals = 0, outcome = REFUSED;
    job.a = matrix_of_gallery(name, PLU_DOUBLE), job.options = options;
    job.b = vectors_random(job.a.n, 1, job.a.type, &seed), job.x = vectors_new(job.a.n, 1, job.a.type);
    for (long bytes = first; bytes <= last; bytes += step)
        refusals += (outcome = play(options, solve_within, bytes)) == REFUSED;
    PLU_EXPECT_THAT(outcome == SOLVED, "%s is not solved in %ld bytes with %s", name, last, options);
    matrix_free(&job.a);
    free(job.b.values);
    free(job.x.values);
    return refusals;
}

int main(int argc, char **argv) {
    if (SANITIZED) plu_test_skip("the address sanitizer needs unlimited address space");
    test_start(1, argv);
    job.resource = RLIMIT_AS;
    if (argc > 1) { /* the threads' stacks are larger than the data */
        PLU_EXPECT(sweep("cd3d_16", "threads=4", 200L * MB, 300L * MB, 1400L * MB) == 0);
        return plu_test_finish();
    }
    (void)sweep("cd3d_30", "threads=16", 200L * MB, 200L * MB, 800L * MB);
    job.held = "VmSize:";
    PLU_EXPECT(sweep("cd3d_16", "threads=4", 0, MB, 28L * MB) > 0);
    PLU_EXPECT(sweep("cd2d_100", "threads=4 ordering=metis", 0, MB, 24L * MB) > 0);
    (void)sweep("cd3d_16", "threads=4 pivoting=search", 20L * MB, 37L * MB, 300L * MB);
    job.resource = RLIMIT_DATA, job.held = "VmData:";
    PLU_EXPECT(sweep("cd3d_16", "threads=4", 0, 5L * MB, 40L * MB) > 0);
    return plu_test_finish();
}
