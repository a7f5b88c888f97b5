/* memory.c: every allocation fails once, on one rank alone. All ranks report it, nothing leaks, and the handle works.
 */
#include "mpi/rows.h"
#include "mpi/transport.h"
#include "support/heap.h"

typedef struct {
    partition p;
    matrix a;
    plu_sparse view;
    plu_dense b, x;
    const char *matching;
} job;

static plu_status create(plu_test_heap *counter, plu_solver **s) {
    plu_network network;
    const plu_heap heap = plu_test_heap_of(counter);
    PLU_REQUIRE(plu_transport_open(MPI_COMM_WORLD, &network) == PLU_OK);
    return plu_create_on_network(&network, &heap, s);
}

static plu_status work(plu_solver *s, const job *j) {
    double mantissa[2];
    int64_t exponent = 0;
    PLU_CHECK(plu_factor(s, &j->view));
    PLU_CHECK(solve_rows(s, &j->p, PLU_TRANSPOSE, &j->b, &j->x));
    PLU_EXPECT(backward_error(&j->a, PLU_TRANSPOSE, &j->b, &j->x) <= 1e-14);
    return plu_determinant(s, mantissa, &exponent);
}

/* Returns whether the allocation was reached. */
static bool fail_once(const job *j, int culprit, long k) {
    plu_test_heap heap = {.fail_at = j->p.rank == culprit ? k : -1};
    plu_solver *s = NULL;
    plu_status status = create(&heap, &s);
    if (status == PLU_OK) {
        EXPECT_OK(s, plu_set(s, "device", test_device));
        EXPECT_OK(s, plu_set(s, "matching", j->matching));
        status = work(s, j);
    }
    int failed = heap.failed;
    MPI_Bcast(&failed, 1, MPI_INT, culprit, j->p.comm);
    PLU_EXPECT_THAT(alike(s, j->p.comm, status) == (failed ? PLU_ERR_NOMEM : PLU_OK), "allocation %ld on rank %d: %s",
                    k, culprit, plu_message(s));
    if (failed && s && !test_small) EXPECT_OK(s, work(s, j));
    plu_destroy(s);
    PLU_EXPECT_THAT(heap.live == 0, "allocation %ld on rank %d: %ld blocks are left", k, culprit, (long)heap.live);
    return failed;
}

static void test_refactoring_allocates_nothing(const job *j) {
    plu_test_heap heap = {.fail_at = -1};
    plu_solver *s = NULL;
    PLU_REQUIRE(create(&heap, &s) == PLU_OK && plu_set(s, "device", test_device) == PLU_OK);
    long before = 0;
    for (int round = 0; round < 2; round++) {
        before = heap.requests;
        EXPECT_OK(s, plu_factor(s, &j->view));
        EXPECT_OK(s, solve_rows(s, &j->p, PLU_TRANSPOSE, &j->b, &j->x));
    }
    PLU_EXPECT(heap.requests == before);
    plu_destroy(s);
}

int main(int argc, char **argv) {
    ranks_start(argc, argv);
    uint64_t seed = 1;
    job j = {.a = matrix_of_gallery(test_small ? "cd2d_5" : "cd2d_9", PLU_DOUBLE), .matching = "auto"};
    j.p = partition_of(MPI_COMM_WORLD, j.a.n, EVEN);
    j.b = vectors_random(j.a.n, 1, j.a.type, &seed);
    j.x = vectors_new(j.a.n, 1, j.a.type);
    const plu_sparse rows = j.view = rows_of(&j.p, &j.a);
    long k = 0;
    test_refactoring_allocates_nothing(&j);
    while (fail_once(&j, j.p.size - 1, k)) k++;
    PLU_EXPECT(k > 50);

    /* Rank 0 analyzes. Here it also matches, and brings everyone's entries. */
    j.view = matrix_view(&j.a);
    j.view.rows = rows.rows;
    j.view.nnz *= j.p.rank == 0;
    j.matching = "on";
    for (k = 0; strcmp(test_device, "cpu") == 0 && fail_once(&j, 0, k);) k++;
    rows_free(&rows);
    matrix_free(&j.a);
    free(j.b.values);
    free(j.x.values);
    return ranks_finish();
}
