/* available.c: memory that would be granted, but that the machine or a control group lacks, is refused beforehand. */
#include "base/memory.h"
#include "hosts/scene.h"

#include <stdio.h>

/* Paths and their contents in turn, up to a NULL. */
static const char *const *staged;

/* The linker sends the library's calls of fopen here. */
FILE *staged_fopen(const char *path, const char *mode) __asm__("__wrap_fopen");
FILE *real_fopen(const char *path, const char *mode) __asm__("__real_fopen");

FILE *staged_fopen(const char *path, const char *mode) {
    if (!staged) return real_fopen(path, mode);
    for (const char *const *file = staged; *file; file += 2)
        if (strcmp(*file, path) == 0) return fmemopen((void *)file[1], strlen(file[1]), "r");
    return NULL;
}

#define MACHINE(available, swap)                                                                                       \
    "/proc/meminfo",                                                                                                   \
        "MemTotal:  8000000 kB\nMemFree:  10 kB\nMemAvailable:  " #available " kB\nSwapFree:  " #swap " kB\n"

/* clang-format off */
static const char *const busy_machine[] = {MACHINE(15000, 5000), NULL};
static const char *const ample_swap[] = {MACHINE(7000000, 7000000), NULL};
static const char *const no_files[] = {NULL};
static const char *const batch_job[] = {MACHINE(7000000, 0), /* the job's limit binds, and not the task's */
    "/proc/self/cgroup", "0::/job/step/task\n",
    "/sys/fs/cgroup/job/step/task/memory.max", "900000000\n",
    "/sys/fs/cgroup/job/step/task/memory.current", "10000000\n",
    "/sys/fs/cgroup/job/step/memory.max", "max\n",
    "/sys/fs/cgroup/job/memory.max", "1000000000\n",
    "/sys/fs/cgroup/job/memory.current", "995000000\n",
    "/sys/fs/cgroup/job/memory.stat", "anon 980000000\ninactive_file 9000000\nactive_file 6000000\n", NULL};
static const char *const container[] = {MACHINE(7000000, 0), /* version 1, with its own group at the mount */
    "/proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/1f\n0::/\n",
    "/sys/fs/cgroup/memory/memory.limit_in_bytes", "50000000\n",
    "/sys/fs/cgroup/memory/memory.usage_in_bytes", "40000000\n",
    "/sys/fs/cgroup/memory/memory.stat", "active_file 1\ntotal_inactive_file 8000000\ntotal_active_file 0\n", NULL};
static const char *const unlimited[] = {MACHINE(7000000, 0),
    "/proc/self/cgroup", "4:memory:/\n",
    "/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n", NULL};
/* clang-format on */

static void expect_refused(const matrix *a, const char *const *host, double available) {
    char figure[32];
    plu_solver *s = solver_new("");
    const plu_sparse view = matrix_view(a);
    EXPECT_OK(s, plu_analyze(s, &view));
    long resident = process_status("VmRSS:");
    staged = host;
    PLU_EXPECT_THAT(plu_available_bytes() == available, "%.0f bytes, not %.0f", plu_available_bytes(), available);
    (void)snprintf(figure, sizeof figure, "has %.0f available", available);
    EXPECT_FAILURE(s, solver_factor(s, a), PLU_ERR_NOMEM, figure);
    PLU_EXPECT(1024.0 * (double)(process_status("VmRSS:") - resident) < result(s, "factor_bytes") / 4);
    plu_destroy(s);
    staged = NULL;
}

static void test_factors_are_counted_once(const matrix *a) {
    plu_solver *s = solver_new("");
    staged = busy_machine;
    EXPECT_STATUS(s, solver_factor(s, a), PLU_ERR_NOMEM);
    staged = unlimited;
    expect_solved(s, a, PLU_OK);
    staged = busy_machine; /* as it is once the factors are there */
    expect_solved(s, a, PLU_OK);
    plu_destroy(s);
}

static void test_any_large_block(void) {
    plu_context context;
    plu_context_init(&context, NULL);
    staged = container;
    PLU_EXPECT(!plu_allocate(&context, 1, 100 << 20, false) && strstr(context.message, "out of host memory"));
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    matrix a = matrix_of_gallery("cd3d_24", PLU_DOUBLE);
    PLU_EXPECT(plu_available_bytes() > 1e8 && isfinite(plu_available_bytes()));
    expect_refused(&a, busy_machine, 20000 * 1024);
    expect_refused(&a, batch_job, 2e7);
    expect_refused(&a, container, 1.8e7);
    test_factors_are_counted_once(&a);
    test_any_large_block();
    staged = ample_swap;
    PLU_EXPECT(plu_available_bytes() == 8000000.0 * 1024);
    staged = no_files;
    PLU_EXPECT(plu_available_bytes() == HUGE_VAL);
    staged = NULL;
    matrix_free(&a);
    return plu_test_finish();
}
