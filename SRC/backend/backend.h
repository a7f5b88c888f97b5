/* backend.h: what it means to run a plan. The CPU and the GPU each fill this table once per type of the factors.
 * Matrices and vectors are in the back end's space. Their type is the factors', or in mixed precision its double
 * counterpart. The plan and the space outlive the state. */
#pragma once
#include "analyze/plan.h"

/* How the two sweeps solve with op(A): whether they are transposed, and whether b and x are conjugated around them. */
typedef struct {
    bool transposed, conjugate_b, conjugate_x;
} plu_solve_form;

/* A^H x = b is A^T conj(x) = conj(b). A Hermitian A has A^T = conj(A), and its L^H x = y is L^T conj(x) = conj(y). */
static inline plu_solve_form plu_solve_form_of(const plu_pivot_rule *rule, plu_transpose op) {
    if (rule->hermitian) return (plu_solve_form){false, op == PLU_TRANSPOSE, op != PLU_TRANSPOSE};
    return (plu_solve_form){op != PLU_NO_TRANSPOSE && !rule->symmetric, op == PLU_CONJUGATE_TRANSPOSE,
                            op == PLU_CONJUGATE_TRANSPOSE};
}

typedef struct {
    /* Schedules the plan, and allocates nothing of the size of the factors. Sets *state even on failure. */
    plu_status (*open)(plu_space *space, const plu_plan *plan, void **state);
    /* Bytes of the space that the state will hold once it has factored and solved for one vector. */
    int64_t (*bytes)(const void *state);
    /* Factors the scaled matrix. The first call allocates. Later ones do not, except that the GPU schedules a large
     * front anew the first time that it needs interchanges. */
    plu_status (*factor)(void *state, const plu_scaled *a, const plu_pivot_rule *rule, plu_pivot_summary *summary);
    /* x = op(A)^-1 b for the matrix last factored: scales, permutes and applies the factors once. x may be b.
     * The first call with so many columns may allocate. */
    plu_status (*solve)(void *state, const plu_scaled *a, plu_transpose op, const plu_block *b, const plu_block *x);
    /* Half a solve with LU or its plain transpose, in place, on unscaled vectors of the factors' type whose rows are
     * the plan's n positions. Forward, the open rows have the roots' contributions subtracted; backward, they are read
     * as already solved, and left as they are. Symmetric factors ignore `transpose`: forward is L and D, after which
     * Hermitian ones conjugate the solved rows, and backward is L^T. See plu_solve_form_of. */
    plu_status (*sweep)(void *state, bool transpose, bool forward, const plu_block *x);
    /* The u x u contribution block of a root, in the space, until the next factorization. Adding it to the entries of A
     * whose row and column are open gives their Schur complement. Of a symmetric one only the lower triangle counts. */
    plu_block (*contribution)(const void *state, int32_t root);
    /* Copies to the host whichever are not NULL: the factors' buffer; the diagonal of U or D, in n scalars, and n
     * further on the entry to the right of each first of a pair; and the pivot record. */
    plu_status (*read)(void *state, void *panels, void *diagonal, plu_pivot *pivot_record);
    /* Takes factors from the host, in place of a factorization by that rule. */
    plu_status (*write)(void *state, const plu_pivot_rule *rule, const void *panels, const plu_pivot *pivot_record);
    void (*close)(void *state); /* accepts NULL */
} plu_backend;
