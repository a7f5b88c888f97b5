/* inertia.c: proves that the signs of the pivots D are the inertia of a Hermitian A.
 * After a small pivot, rounding lets U drift from D L^H, so even factors that solve well can have the wrong signs.
 * M = L D L^H has the inertia of D by construction. If refinement with M converges, every eigenvalue of M^-1 A has a
 * positive real part. Then no matrix between M and A is singular, so the two have the same inertia. */
#include "solver/handle.h"

/* Enough for refinement that only halves the error. */
enum { MOST_STEPS = DBL_MANT_DIG };

typedef struct {
    plu_equation equation;
    plu_block error, product;
    double *inverse; /* of each row's pivot, in the space; A's rows are scaled on both sides */
} prover;

static plu_status open_prover(plu_solver *s, prover *p) {
    plu_block pair = {0};
    PLU_CHECK(plu_equation_open(s, PLU_NO_TRANSPOSE, false, &p->equation));
    PLU_CHECK(plu_reserve(s, PLU_INERTIA_ERROR, 2, &pair));
    p->error = plu_column(&s->engine->vectors, &pair, 0);
    p->product = plu_column(&s->engine->vectors, &pair, 1);
    return plu_write_arbitrary(s, 0, p->equation.unit, false, &p->error);
}

plu_status plu_is_hermitian(plu_solver *s, bool *hermitian) {
    plu_residual_norms norms = {0};
    prover p;
    PLU_CHECK(open_prover(s, &p));
    PLU_CHECK(s->engine->matrix->multiply(s->engine, PLU_CONJUGATE_TRANSPOSE, &p.error, &p.product));
    PLU_CHECK(plu_measure(&p.equation, &(plu_iterate){.b = p.product, .x = p.error, .norms = &norms}));
    *hermitian = norms.error <= sqrt(plu_epsilon(s->engine->vectors.type));
    return PLU_OK;
}

static plu_status upload_inverses(prover *p, const plu_pivot_list *scaled) {
    plu_solver *s = p->equation.solver;
    const plu_vectors *v = &s->engine->vectors;
    double *inverse = NULL;
    PLU_CHECK(plu_reserve_reals(s, PLU_INERTIA_INVERSES, 1, &p->inverse));
    plu_status status = PLU_NEW_ROWS(s, &inverse);
    for (int64_t k = 0; status == PLU_OK && k < s->engine->n; k++) {
        int64_t i = scaled->rows[k] - s->engine->first_row;
        if (i >= 0 && i < v->rows) inverse[i] = 1 / creal(scaled->values[k]);
    }
    if (status == PLU_OK) status = plu_send_reals(s, inverse, p->inverse);
    plu_free(&s->common.context, inverse);
    return status;
}

/* error = error - M^-1 A error. With R A C = L U, M^-1 is R L^-H (C R^-1 D^-1) L^-1 R. */
static plu_status refine_once(prover *p) {
    plu_engine *engine = p->equation.solver->engine;
    const plu_vectors *v = &engine->vectors;
    const plu_block *y = &p->product;
    PLU_CHECK(engine->matrix->multiply(engine, PLU_NO_TRANSPOSE, &p->error, y));
    PLU_CHECK(plu_vectors_scale(v, engine->row_scale, false, y, y));
    PLU_CHECK(engine->factors->solve_lower(engine, false, y));
    PLU_CHECK(plu_vectors_scale(v, p->inverse, false, y, y));
    PLU_CHECK(plu_vectors_scale(v, engine->col_scale, false, y, y));
    PLU_CHECK(plu_vectors_scale(v, engine->row_scale, true, y, y));
    PLU_CHECK(engine->factors->solve_lower(engine, true, y));
    PLU_CHECK(plu_vectors_scale(v, engine->row_scale, false, y, y));
    return plu_vectors_add(v, -1, y, 1, &p->error);
}

static plu_status scaled_norm(const prover *p, double *norm) {
    const plu_vectors *v = p->equation.callbacks.vectors;
    PLU_CHECK(plu_vectors_scale(v, p->equation.unit, true, &p->error, &p->product));
    return plu_vectors_norm(v, &p->product, norm);
}

plu_status plu_prove_inertia(plu_solver *s, const plu_pivot_list *scaled, bool *proved) {
    double start = 0, norm = 0;
    prover p;
    PLU_CHECK(open_prover(s, &p));
    PLU_CHECK(upload_inverses(&p, scaled));
    PLU_CHECK(scaled_norm(&p, &start));
    *proved = false;
    for (int step = 0; step < MOST_STEPS && !*proved && norm * DBL_EPSILON < start; step++) {
        PLU_CHECK(refine_once(&p));
        PLU_CHECK(scaled_norm(&p, &norm));
        *proved = norm <= DBL_EPSILON * start;
    }
    return PLU_OK;
}
