/* overcount.c: whether the factors of a singular A take a sound direction for a null one.
 * No scales make every sound pivot large: a constraint on unknowns that are all stiff has a pivot of their compliance.
 * But rows bear out a null vector in any units, once the noise in place of its zeros is gone. Noise is told from small
 * entries by computing the vector twice, with other rounding errors. */
#include "solver/handle.h"

const double plu_other_roundings[PLU_ROUNDINGS] = {0.7390851332151607, 0.5671432904097838, 0.9159655941772190};
/* An entry that is kept may be wrong by PLU_CANCELLED_SHARE. */
static const double REFUTING_SHARE = 16 * PLU_CANCELLED_SHARE;

typedef struct {
    plu_equation *equation;
    plu_block x, zero;
    double complex *values, *other; /* on the host, in the scaled units */
    double *sizes, *entries;        /* of each row: its terms, and its entries where the vector is not zero */
} null_sample;

plu_status plu_draw_null_vector(plu_equation *e, int index, double factor, const plu_block *x) {
    PLU_CHECK(plu_write_arbitrary(e->solver, index, e->unit, false, x));
    PLU_CHECK(plu_vectors_add(e->callbacks.vectors, factor, x, 0, x));
    for (int pass = 0; pass < 2; pass++) PLU_CHECK(plu_keep_null_part(e, x));
    return PLU_OK;
}

static plu_status draw(const null_sample *t, double factor, double complex *values) {
    plu_equation *e = t->equation;
    PLU_CHECK(plu_draw_null_vector(e, 2, factor, &t->x));
    return plu_read_scaled(e->solver, &t->x, e->unit, true, values);
}

/* Leaves the scaled residual in `other`. */
static plu_status measure(const null_sample *t, const double complex *values, double *sizes,
                          plu_residual_norms *norms) {
    plu_equation *e = t->equation;
    plu_iterate one = {.b = t->zero, .x = t->x, .norms = norms};
    PLU_CHECK(plu_write_scaled(e->solver, values, e->unit, false, &t->x));
    PLU_CHECK(plu_measure_sizes(e, &one, sizes));
    return plu_read_scaled(e->solver, &one.r, e->callbacks.weight, false, t->other);
}

/* Whether a row leaves more than that share of its terms. Rounding errors in place of zeros of A refute nothing, and
 * nor does the tail of a decaying vector, which two passes do not reach. */
static plu_status find_refuting_row(const null_sample *t, double share, bool *found) {
    const plu_vectors *v = t->equation->callbacks.vectors;
    const double epsilon = plu_epsilon(v->type), noise = pow(epsilon, 0.75);
    plu_residual_norms norms = {0};
    double any = 0;
    for (int64_t i = 0; i < v->rows; i++) t->other[i] = t->values[i] != 0;
    PLU_CHECK(measure(t, t->other, t->entries, &norms));
    PLU_CHECK(measure(t, t->values, t->sizes, &norms));
    const double tail = epsilon * epsilon * norms.product;
    for (int64_t i = 0; i < v->rows; i++)
        any += t->entries[i] > noise && plu_modulus(t->other[i]) > share * t->sizes[i] + tail;
    PLU_CHECK(plu_vectors_reduce(v, PLU_LARGEST, &any, 1));
    *found = any > 0;
    return PLU_OK;
}

static plu_status examine(const null_sample *t, bool *refuted) {
    PLU_CHECK(draw(t, 1, t->values));
    PLU_CHECK(find_refuting_row(t, sqrt(plu_epsilon(t->equation->callbacks.vectors->type)), refuted));
    for (int k = 0; *refuted && k < PLU_ROUNDINGS; k++) {
        PLU_CHECK(draw(t, plu_other_roundings[k], t->other));
        for (int64_t i = 0; i < t->x.rows; i++) {
            const double change = plu_modulus(t->values[i] - t->other[i] / plu_other_roundings[k]);
            if (change > PLU_CANCELLED_SHARE * plu_modulus(t->values[i])) t->values[i] = 0;
        }
        PLU_CHECK(find_refuting_row(t, REFUTING_SHARE, refuted));
    }
    return PLU_OK;
}

plu_status plu_overcounts(plu_equation *e, bool *overcounts) {
    plu_status status = PLU_OK;
    plu_solver *s = e->solver;
    const plu_vectors *v = e->callbacks.vectors;
    plu_block pair = {0};
    PLU_CHECK(plu_reserve(s, PLU_OVERCOUNT_VECTORS, 2, &pair));
    null_sample t = {.equation = e, .x = plu_column(v, &pair, 0), .zero = plu_column(v, &pair, 1)};
    PLU_TRY(plu_vectors_zero(v, &t.zero));
    PLU_TRY(PLU_NEW_ROWS(s, &t.values));
    PLU_TRY(PLU_NEW_ROWS(s, &t.other));
    PLU_TRY(PLU_NEW_ROWS(s, &t.sizes));
    PLU_TRY(PLU_NEW_ROWS(s, &t.entries));
    PLU_TRY(examine(&t, overcounts));
done:
    plu_free(&s->common.context, t.values);
    plu_free(&s->common.context, t.other);
    plu_free(&s->common.context, t.sizes);
    plu_free(&s->common.context, t.entries);
    return status;
}
