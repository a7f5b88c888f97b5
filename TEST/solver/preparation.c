/* preparation.c: the analysis asks for cuBLAS and cuSOLVER ahead of an LU, and of no other factorization. */
#include "gpu/gpu.h"
#include "solver/models.h"

static int requests;

/* The linker sends the library's calls of plu_gpu_load_libraries_for here. */
void count_request(const plu_space *space, double flops) __asm__("__wrap_plu_gpu_load_libraries_for");

void count_request(const plu_space *space, double flops) {
    (void)space;
    (void)flops;
    requests++;
}

/* The first row's entries beside the diagonal are multiplied by `factor`. Zero makes it a Dirichlet row. */
static void check(double factor, const char *factorization) {
    matrix a = matrix_grid((int32_t[]){4, 4, 1}, 4, PLU_DOUBLE);
    plu_solver *s = solver_new("");
    for (int64_t k = 0; k < a.nnz; k++)
        if (a.row[k] == 0 && a.col[k] != 0) ((double *)a.values)[k] *= factor;
    requests = 0;
    EXPECT_OK(s, solver_factor(s, &a));
    PLU_EXPECT(result_is(s, "factorization", factorization));
    PLU_EXPECT_THAT(requests == result_is(s, "factorization", "lu"), "%d requests with a factor of %g", requests,
                    factor);
    plu_destroy(s);
    matrix_free(&a);
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    check(0.5, "lu");
    check(1, "cholesky");
    check(0, "cholesky");
    return plu_test_finish();
}
