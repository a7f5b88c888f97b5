/* manifest.c: every public matrix has the outcome that its manifest gives, with default options, for A and for A^T. */
#include "support/manifest.h"
#include "solver/problem.h"

#include <stdio.h>

enum { MOST_EMULATED_ENTRIES = 3200 };

static void print_steps(plu_solver *s, const char *name, plu_status status) {
    const char *pivoting = "";
    EXPECT_OK(s, plu_get_text(s, "pivoting", &pivoting));
    printf("%-32s %-13s %-9s entries %8.0f replaced %3.0f refactored %.0f refined %2.0f gmres %2.0f error %.1e\n", name,
           plu_status_name(status), pivoting, result(s, "factor_nnz"), result(s, "replaced_pivots"),
           result(s, "refactorizations"), result(s, "refinement_steps"), result(s, "gmres_steps"),
           result(s, "backward_error"));
}

/* Solves for op(A) times ones, or for a random b. A status that promises a solution is held to it. */
static plu_status solve(plu_solver *s, const matrix *a, plu_transpose op, bool random, const char *name) {
    uint64_t seed = 7;
    plu_dense x = vectors_constant(a->n, 1, a->type);
    plu_dense b = random ? vectors_random(a->n, 1, a->type, &seed) : vectors_product(a, op, &x);
    memset(x.values, 0, (size_t)a->n * plu_type_size(a->type));
    plu_status status = plu_solve(s, op, &b, &x);
    if (status <= PLU_NEAR_SINGULAR) {
        double error = backward_error(a, op, &b, &x);
        PLU_EXPECT_THAT(error <= 1e-14, "%s, op %d: the error is %g", name, op, error);
    }
    if (status != PLU_OK || (op == PLU_NO_TRANSPOSE && !random)) print_steps(s, name, status);
    free(x.values);
    free(b.values);
    return status;
}

static void check_outcomes(const plu_sparse *view, plu_transpose op, const plu_test_listing *listed) {
    const char *name = listed->name;
    bool singular = strcmp(listed->expected, "singular") == 0, solves = strcmp(listed->expected, "solves") == 0;
    matrix a = matrix_of_csr(view, view->type);
    plu_solver *s = solver_new("");
    plu_status status = plu_factor(s, view);
    PLU_EXPECT_THAT(status == PLU_OK || (!solves && status == PLU_SINGULAR), "%s: %s", name, plu_message(s));
    for (int random = singular; random <= 1; random++) {
        status = solve(s, &a, op, random, name);
        bool right = singular ? status == PLU_SINGULAR : solves ? status == PLU_OK : status <= PLU_SINGULAR;
        PLU_EXPECT_THAT(right, "%s, op %d, random %d: %s: %s", name, op, random, plu_status_name(status),
                        plu_message(s));
    }
    double estimate = 0, known = listed->condition;
    if (solves && op == PLU_NO_TRANSPOSE && known < 1e15) {
        EXPECT_OK(s, plu_condition(s, &estimate));
        PLU_EXPECT_THAT(estimate > known / 3 && estimate < 3 * known, "%s: condition %g, not %g", name, estimate,
                        known);
    }
    plu_destroy(s);
    matrix_free(&a);
}

static void check_matrix(const plu_test_listing *listed, plu_system *system) {
    const plu_sparse *view = plu_system_matrix(system);
    if (test_small && view->nnz > MOST_EMULATED_ENTRIES) return;
    if (view->values && view->rows == view->cols) {
        check_outcomes(view, PLU_NO_TRANSPOSE, listed);
        check_outcomes(view, PLU_TRANSPOSE, listed);
        return;
    }
    plu_solver *s = solver_new("");
    EXPECT_FAILURE(s, plu_factor(s, view), PLU_ERR_ARG,
                   strcmp(listed->expected, "not-square") == 0 ? "not square" : "no values");
    plu_destroy(s);
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    plu_test_each_matrix(check_matrix);
    return plu_test_finish();
}
