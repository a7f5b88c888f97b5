/* manifest.c: the public matrices have the outcomes that their manifest gives. A second argument, `all`, takes the
 * large ones too. */
#include "support/manifest.h"
#include "mpi/rows.h"

static int64_t most_entries = 9000;

static void check_outcome(const matrix *a, plu_transpose op, const plu_test_listing *listed) {
    uint64_t seed = 7;
    bool singular = strcmp(listed->expected, "singular") == 0, solves = strcmp(listed->expected, "solves") == 0;
    partition p = partition_of(MPI_COMM_WORLD, a->n, op == PLU_NO_TRANSPOSE ? EVEN : RAGGED);
    plu_solver *s = solver_on(p.comm, "");
    plu_dense x = vectors_constant(a->n, 1, a->type);
    plu_dense b[] = {vectors_product(a, op, &x), vectors_random(a->n, 1, a->type, &seed)};
    plu_status status = factor_rows(s, &p, a);
    PLU_EXPECT_THAT(status == PLU_OK || (!solves && status == PLU_SINGULAR), "%s: %s", listed->name, plu_message(s));
    for (int random = singular; random <= 1; random++) {
        status = solve_rows(s, &p, op, &b[random], &x);
        bool right = singular ? status == PLU_SINGULAR : solves ? status == PLU_OK : status <= PLU_SINGULAR;
        double error = status <= PLU_NEAR_SINGULAR ? backward_error(a, op, &b[random], &x) : 0;
        PLU_EXPECT_THAT(right && error <= 1e-14, "%s, op %d, random %d: %s, error %g: %s", listed->name, op, random,
                        plu_status_name(status), error, plu_message(s));
    }
    plu_destroy(s);
    free(x.values);
    free(b[0].values);
    free(b[1].values);
}

static void check_matrix(const plu_test_listing *listed, plu_system *system) {
    const plu_sparse *view = plu_system_matrix(system);
    if (!view->values || view->rows != view->cols || view->nnz > most_entries) return;
    matrix a = matrix_of_csr(view, view->type);
    check_outcome(&a, PLU_NO_TRANSPOSE, listed);
    check_outcome(&a, PLU_TRANSPOSE, listed);
    matrix_free(&a);
}

int main(int argc, char **argv) {
    (void)plu_test_matrices(); /* a skip has to come before MPI starts */
    ranks_start(argc, argv);
    if (argc > 2 && strcmp(argv[2], "all") == 0) most_entries = INT64_MAX;
    plu_test_each_matrix(check_matrix);
    return ranks_finish();
}
