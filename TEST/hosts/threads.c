/* threads.c: where the system refuses threads, fewer of them give the same solution. */
#define _GNU_SOURCE
#include "hosts/scene.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static matrix a;
static uint64_t bits;
static atomic_long allowed = LONG_MAX, requests;

/* As ulimit -u would, which does not bind root: by the kernel's own count. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*start_routine)(void *), void *arg) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    __typeof__(pthread_create) *create = (__typeof__(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create");
    requests++;
    pthread_mutex_lock(&turn);
    int error = process_status("Threads:") < allowed ? create(thread, attr, start_routine, arg) : EAGAIN;
    pthread_mutex_unlock(&turn);
    return error;
}

static void *solve(void *unused) {
    PLU_EXPECT(solve_afresh(&a, "threads=8") == bits);
    return unused;
}

static int solve_with(long threads) {
    allowed = threads;
    solve(NULL);
    PLU_EXPECT(threads < 8 ? requests > 0 : process_status("Threads:") == 8);
    return 0;
}

/* The program's smaller team makes OpenMP end some of the library's threads, and others take their place. */
static int solve_after_losing_threads(long team) {
    atomic_int arrived = 0;
    solve(NULL);
#pragma omp parallel num_threads((int)team)
    arrived++;
    while (process_status("Threads:") > arrived) usleep(1000);
    return solve_with(team + 1);
}

static int solve_in_a_region(long threads) {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
        allowed = threads;
        solve(NULL);
    }
    return 0;
}

static int solve_side_by_side(long threads) {
    pthread_t other;
    PLU_REQUIRE(pthread_create(&other, NULL, solve, NULL) == 0);
    allowed = threads;
    solve(NULL);
    return pthread_join(other, NULL);
}

/* Some of a solve's loops are worth all the threads, and some only a few. */
static int solve_again(long times) {
    plu_solver *s = solver_new("threads=16");
    expect_solved(s, &a, PLU_OK);
    long before = requests;
    while (times-- > 0) expect_solved(s, &a, PLU_OK);
    PLU_EXPECT_THAT(requests == before, "%ld threads were created anew", requests - before);
    return 0;
}

int main(int argc, char **argv) {
    if (SANITIZED) plu_test_skip("the address sanitizer has its own pthread_create");
    test_start(argc, argv);
    a = matrix_of_gallery("cd3d_16", PLU_DOUBLE);
    bits = solve_afresh(&a, "threads=1");
    PLU_EXPECT(requests == 0);
    for (long threads = 1; threads <= 8; threads++) play("a limit on threads", solve_with, threads);
    play("a limit after the program's own region", solve_after_losing_threads, 2);
    play("a limit on nested teams", solve_in_a_region, 3);
    play("a limit on two callers", solve_side_by_side, 10);
    play("later solves", solve_again, 3);
    matrix_free(&a);
    return plu_test_finish();
}
