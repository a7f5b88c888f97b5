/* blas.c: the program's BLAS is never called or configured, so it may be serial, threaded by OpenMP, short of buffers
 * or built for 64-bit integers. The bits are the same each time and with any number of threads. */
#include "hosts/scene.h"

#include <omp.h>
#include <stdatomic.h>

static atomic_int calls;

void sgemm_(void) { calls++; }
void dgemm_(void) { calls++; }
void cgemm_(void) { calls++; }
void zgemm_(void) { calls++; }
void openblas_set_num_threads(void) { calls++; }

static int solve_with_one_thread(long type) {
    matrix a = matrix_of_gallery("cd3d_16", (plu_type)type);
    uint64_t bits = solve_afresh(&a, "check=off threads=1");
    PLU_EXPECT(process_status("Threads:") == 1 && omp_get_max_threads() > 1);
    PLU_EXPECT(solve_afresh(&a, "check=off") == bits);
    if (type == PLU_DOUBLE) PLU_EXPECT(solve_afresh(&a, "check=off threads=300") == bits);
    (void)solve_afresh(&a, "pivoting=search");
    PLU_EXPECT(calls == 0);
    return 0;
}

/* With fronts that are cut into tiles, whose products run at the same time. */
static void test_same_bits(int rounds) {
    matrix a = matrix_of_gallery("cd3d_24", PLU_DOUBLE);
    uint64_t bits = solve_afresh(&a, "check=off threads=1");
    while (rounds-- > 0) PLU_EXPECT(solve_afresh(&a, "check=off threads=4") == bits);
    PLU_EXPECT(calls == 0);
    matrix_free(&a);
}

/* The argument is the number of rounds. */
int main(int argc, char **argv) {
    static const plu_type types[] = {PLU_DOUBLE, PLU_FLOAT, PLU_COMPLEX_DOUBLE, PLU_COMPLEX_FLOAT};
    test_start(1, argv);
    omp_set_num_threads(4);
    for (int k = 0; k < (SANITIZED ? 1 : 4); k++) play("one thread and many", solve_with_one_thread, types[k]);
    test_same_bits(argc > 1 ? (int)strtol(argv[1], NULL, 10) : SANITIZED ? 0 : 10);
    return plu_test_finish();
}
