/* manifest.c: a batch made from each public matrix has the outcomes of single solves. */
#include "support/manifest.h"
#include "batch/sweep.h"

#include <stdio.h>

static int64_t most_entries;

static void check_matrix(const plu_test_listing *listed, plu_system *system) {
    const plu_sparse *view = plu_system_matrix(system);
    if (!view->values || view->rows != view->cols || view->nnz > most_entries) return;
    sweep w = sweep_new(matrix_of_csr(view, view->type), 3, 0.05);
    plu_solver *s = solver_new("");
    PLU_EXPECT_THAT(sweep_factor(s, &w, NULL) <= PLU_SINGULAR, "%s: %s", listed->name, plu_message(s));
    expect_like_single_solves(s, &w, PLU_NO_TRANSPOSE, 1, listed->name);
    expect_like_single_solves(s, &w, PLU_CONJUGATE_TRANSPOSE, 1, listed->name);
    printf("%-32s %-12s entries %8.0f alone %.0f\n", listed->name, listed->expected, result(s, "factor_nnz"),
           result(s, "refactorizations"));
    plu_destroy(s);
    sweep_free(&w);
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    most_entries = argc > 2 ? INT64_MAX : test_small ? 1000 : 30000; /* any further argument asks for all */
    plu_test_each_matrix(check_matrix);
    return plu_test_finish();
}
