/* hubs.c: many unknowns that hang on the same few others, which makes long rows and a front with very many children,
 * by LU and by L D L^T. */
#include "model.h"
#include "support/check.h"

#include <math.h>
#include <stdlib.h>

enum { LEAVES = 1500, LINKS = 3 };

typedef struct {
    int32_t n, count, *row, *col;
    double *values;
} triplets;

static void append(triplets *t, int32_t row, int32_t col, double value) {
    t->row[t->count] = row;
    t->col[t->count] = col;
    t->values[t->count++] = value;
}

/* Quasi-definite, with the hubs last and all coupled. Each leaf's last link is to the last hub. */
static triplets build(int32_t hubs) {
    const int64_t most = (2 * LINKS + 1) * LEAVES + hubs * hubs;
    triplets t = {LEAVES + hubs, 0, zeros(most, sizeof *t.row), zeros(most, sizeof *t.col),
                  zeros(most, sizeof(double))};
    uint64_t seed = 1;
    for (int32_t i = LEAVES; i < t.n; i++)
        for (int32_t j = LEAVES; j < t.n; j++) append(&t, i, j, i == j ? -hubs : 0.5);
    for (int32_t i = 0; i < LEAVES; i++) {
        append(&t, i, i, 4);
        for (int k = 1; k <= LINKS; k++) {
            const int32_t hub = k < LINKS ? LEAVES + (int32_t)plu_test_below(&seed, hubs) : t.n - 1;
            const double value = plu_test_uniform(&seed);
            append(&t, i, hub, value);
            append(&t, hub, i, value);
        }
    }
    return t;
}

static plu_sparse view_of(const triplets *t) {
    return (plu_sparse){t->n, t->n, t->count, t->row, t->col, t->values, .format = PLU_TRIPLETS};
}

/* Without refinement, which would hide a child that was lost. */
static void check_solves(plu_solver *s, const triplets *t, int32_t columns) {
    const int32_t count = t->n * columns;
    double *b = zeros(count, sizeof *b), *x = zeros(count, sizeof *x);
    for (int32_t c = 0; c < columns; c++)
        for (int32_t k = 0; k < t->count; k++) b[t->row[k] + c * t->n] += t->values[k] * sin(t->col[k] + c * t->n);
    const plu_dense rhs = {t->n, columns, .values = b}, solution = {t->n, columns, .values = x};
    PLU_EXPECT(plu_solve(s, columns > 1 ? PLU_TRANSPOSE : PLU_NO_TRANSPOSE, &rhs, &solution) == PLU_OK);
    int32_t wrong = 0;
    for (int32_t k = 0; k < count; k++) wrong += !(fabs(x[k] - sin(k)) < 1e-12);
    PLU_EXPECT_THAT(wrong == 0, "%d of %d entries of x are wrong", wrong, count);
    free(b);
    free(x);
}

static void test_hubs(const char *device, int32_t hubs, bool symmetric) {
    triplets t = build(hubs);
    const plu_sparse a = view_of(&t);
    plu_solver *s = NULL;
    PLU_REQUIRE(plu_create(&s) == PLU_OK && plu_set(s, "device", device) == PLU_OK &&
                plu_set(s, "ordering", "natural") == PLU_OK && plu_set(s, "check", "off") == PLU_OK &&
                plu_set(s, "factorization", symmetric ? "ldlt" : "lu") == PLU_OK);
    PLU_REQUIRE(PLU_EXPECT_THAT(plu_factor(s, &a) == PLU_OK, "%s", plu_message(s)));
    check_solves(s, &t, 1);
    check_solves(s, &t, 5);
    t.values[t.count - 1] += 1; /* far into the last row */
    PLU_EXPECT(plu_factor(s, &a) == (symmetric ? PLU_ERR_ARG : PLU_OK));
    plu_destroy(s);
    free(t.row);
    free(t.col);
    free(t.values);
}

int main(int argc, char **argv) {
    const char *device = plu_test_device(argc, argv);
    for (int symmetric = 0; symmetric < 2; symmetric++) {
        test_hubs(device, 4, symmetric);
        test_hubs(device, 200, symmetric);
    }
    return plu_test_finish();
}
