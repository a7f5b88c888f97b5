/* fork.c: a child of a process that has used threads solves on a fresh handle, with threads of its own. */
#include "hosts/scene.h"

#include <pthread.h>
#include <stdatomic.h>

static matrix a;
static uint64_t bits;

static int solve_in_child(long generations) {
    PLU_EXPECT(solve_afresh(&a, "threads=4") == bits);
    PLU_EXPECT(process_status("Threads:") >= 4);
    return generations > 1 ? play("a grandchild", solve_in_child, generations - 1) : 0;
}

static int fork_after_own_region(long threads) {
    atomic_int arrived = 0;
#pragma omp parallel num_threads((int)threads)
    arrived++;
    PLU_EXPECT(arrived == threads);
    return play("a child", solve_in_child, 1);
}

static int order_in_child(long unused) {
    (void)unused;
    return (void)solve_afresh(&a, "threads=2 ordering=metis"), 0;
}

static void *keep_solving(void *stop) {
    while (!*(atomic_bool *)stop) (void)order_in_child(0);
    return NULL;
}

/* That thread spends much of its time in METIS, where calls take turns. */
static int fork_beside_a_solver(long forks) {
    atomic_bool stop = false;
    pthread_t other;
    PLU_REQUIRE(pthread_create(&other, NULL, keep_solving, &stop) == 0);
    while (forks > 0 && play("a child", order_in_child, 0) == 0) forks--;
    stop = true;
    return pthread_join(other, NULL);
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    a = matrix_of_gallery("cd3d_16", PLU_DOUBLE);
    bits = solve_afresh(&a, "threads=1");
    play("a fork after the program's own parallel region", fork_after_own_region, 3);
    PLU_EXPECT(solve_afresh(&a, "threads=4") == bits);
    play("a fork after a solve", solve_in_child, 2);
    PLU_EXPECT(solve_afresh(&a, "threads=4") == bits);
    /* The sanitizer's own allocator does not survive this one. */
    if (!SANITIZED) play("forks while another thread solves", fork_beside_a_solver, 12);
    matrix_free(&a);
    return plu_test_finish();
}
