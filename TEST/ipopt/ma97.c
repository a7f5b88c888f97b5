/* ma97.c: loads the library for Ipopt, and calls it as Ipopt does, on the KKT systems of a chain of constraints. */
#include "ipopt/ma97.h"
#include "support/check.h"

#include <dlfcn.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* Ipopt was compiled with these places, on every 64-bit Linux. */
_Static_assert(sizeof(ma97_control) == 216 && offsetof(ma97_control, print_level) == 28, "ma97_control");
_Static_assert(sizeof(ma97_info) == 176 && offsetof(ma97_info, num_delay) == 36 && offsetof(ma97_info, num_neg) == 56,
               "ma97_info");

enum { UNKNOWNS = 200, CONSTRAINTS = UNKNOWNS / 2, N = UNKNOWNS + CONSTRAINTS, LD = N + 3 };

static void *library;

static void *find(const char *name) {
    void *function = dlsym(library, name);
    PLU_REQUIRE(function != NULL);
    return function;
}

#define CALL(name) ((__typeof__(&ma97_##name##_d))find("ma97_" #name "_d"))

/* The lower triangle by columns, counted from 1. */
typedef struct {
    int start[N + 1], row[4 * N];
    double values[4 * N];
    ma97_control control;
    ma97_info info;
    void *akeep, *fkeep;
} kkt;

static void append(kkt *k, int col, int row, double value) {
    const int at = k->start[col + 1]++ - 1;
    k->row[at] = row + 1;
    k->values[at] = value;
}

/* Constraint c ties the unknowns 2c and 2c + 1 together. The first `concave` pairs curve downwards. With `redundant`,
 * the last constraint repeats the first. The diagonal spreads as a barrier's does. */
static void fill(kkt *k, int concave, bool redundant, double shift) {
    k->start[0] = 1;
    for (int j = 0; j < N; j++) {
        k->start[j + 1] = k->start[j];
        append(k, j, j, j >= UNKNOWNS ? -shift : (j / 2 < concave ? -1 : 1) * pow(10, j % 11 - 5));
        if (j < UNKNOWNS) append(k, j, UNKNOWNS + j / 2, redundant && j >= UNKNOWNS - 2 ? 0 : j % 2 ? -1 : 1);
        if (j < 2) append(k, j, N - 1, !redundant ? 0 : j ? -1 : 1);
    }
}

static void begin(kkt *k) {
    CALL(default_control)(&k->control);
    k->control.f_arrays = 1;
    k->control.action = 0;
    k->control.print_level = -1;
    k->akeep = k; /* Ipopt does not always initialize it */
    k->fkeep = NULL;
    fill(k, 0, false, 0);
    CALL(analyse)(0, N, k->start, k->row, NULL, &k->akeep, &k->control, &k->info, NULL);
    PLU_EXPECT(k->info.flag == 0);
}

static int factor(kkt *k) {
    memset(&k->info, 0x55, sizeof k->info);
    CALL(factor)(4, k->start, k->row, k->values, &k->akeep, &k->fkeep, &k->control, &k->info, NULL);
    return k->info.flag;
}

static double backward_error(const kkt *k, const double *b, const double *x) {
    double residual[N], size[N], worst = 0;
    for (int i = 0; i < N; i++) size[i] = fabs(residual[i] = b[i]);
    for (int j = 0; j < N; j++)
        for (int at = k->start[j] - 1; at < k->start[j + 1] - 1; at++)
            for (int side = 0, i = k->row[at] - 1; side <= (i != j); side++) {
                const double term = k->values[at] * x[side ? i : j];
                residual[side ? j : i] -= term;
                size[side ? j : i] += fabs(term);
            }
    for (int i = 0; i < N; i++) worst = fabs(residual[i]) <= worst * size[i] ? worst : fabs(residual[i]) / size[i];
    return worst;
}

/* Ipopt reads num_neg after the solve. */
static void expect_solves(kkt *k, bool with_factoring, int negative) {
    double b[2 * LD], x[2 * LD];
    uint64_t seed = 1;
    for (int i = 0; i < 2 * LD; i++) b[i] = x[i] = plu_test_uniform(&seed);
    memset(&k->info, 0x55, sizeof k->info);
    if (with_factoring)
        CALL(factor_solve)(4, k->start, k->row, k->values, 2, x, LD, &k->akeep, &k->fkeep, &k->control, &k->info, NULL);
    else
        CALL(solve)(0, 2, x, LD, &k->akeep, &k->fkeep, &k->control, &k->info);
    PLU_EXPECT(k->info.flag == 0 && k->info.num_neg == negative && k->info.matrix_rank == N);
    PLU_EXPECT(backward_error(k, b, x) < 1e-14 && backward_error(k, b + LD, x + LD) < 1e-14 && x[N] == b[N]);
}

static void test_iterations(kkt *k) {
    begin(k);
    for (int concave = 0; concave <= CONSTRAINTS; concave += 25) {
        fill(k, concave, false, 0);
        PLU_EXPECT(factor(k) == 0 && k->info.num_neg == CONSTRAINTS + concave);
        PLU_EXPECT(k->info.num_delay >= 0 && k->info.num_delay < N * N && k->info.num_factor >= N);
        expect_solves(k, false, CONSTRAINTS + concave);
    }
    fill(k, 0, true, 0);
    PLU_EXPECT(factor(k) == -7);
    k->control.action = 1;
    PLU_EXPECT(factor(k) == 7 && k->info.matrix_rank == N - 1 && k->info.num_neg == CONSTRAINTS - 1);
    k->values[k->start[2]] = k->values[k->start[3]] = 0; /* empties the second constraint */
    PLU_EXPECT(factor(k) == -7);
    fill(k, 0, true, 1e-8);
    expect_solves(k, true, CONSTRAINTS);
    CALL(finalise)(&k->akeep, &k->fkeep);
    PLU_EXPECT(!k->akeep && !k->fkeep);
    CALL(finalise)(&k->akeep, &k->fkeep);
}

static void test_refusals(kkt *k) {
    double x[N] = {0};
    begin(k);
    CALL(solve)(0, 1, x, N, &k->akeep, &k->fkeep, &k->control, &k->info);
    PLU_EXPECT(k->info.flag == -1);
    PLU_REQUIRE(setenv("PANELLU_OPTIONS", "ordering=alphabetical", 1) == 0);
    PLU_EXPECT(factor(k) == -1 && !k->fkeep);
    PLU_REQUIRE(setenv("PANELLU_OPTIONS", "factorization=cholesky", 1) == 0);
    PLU_EXPECT(factor(k) == -1);
    CALL(finalise)(&k->akeep, &k->fkeep);
    PLU_REQUIRE(unsetenv("PANELLU_OPTIONS") == 0);
    begin(k);
    k->values[0] = NAN;
    PLU_EXPECT(factor(k) == -1);
    k->values[0] = 1;
    expect_solves(k, true, CONSTRAINTS);
    CALL(free_akeep)(&k->akeep);
    PLU_EXPECT(factor(k) == -1);
    CALL(finalise)(&k->akeep, &k->fkeep);
}

int main(void) {
    static kkt k;
    library = dlopen(LIBRARY, RTLD_NOW);
    PLU_REQUIRE(library != NULL);
    test_iterations(&k);
    test_refusals(&k);
    PLU_EXPECT(dlclose(library) == 0);
    return plu_test_finish();
}
