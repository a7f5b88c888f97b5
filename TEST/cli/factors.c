/* factors.c: the files that `panellu factor` writes satisfy P R A C Q = L U. */
#include "io/scratch.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 27 };

static void run(char *const arguments[]) {
    int outcome = 0;
    pid_t child = fork();
    if (child == 0) execv(PANELLU, arguments), _exit(127);
    PLU_REQUIRE(child > 0 && waitpid(child, &outcome, 0) == child && outcome == 0);
}

/* x = M x, for the matrix in f.LETTER.mtx. */
static void multiply(plu_system *system, char letter, double complex x[N]) {
    char name[16];
    double complex y[N] = {0};
    (void)snprintf(name, sizeof name, "f.%c.mtx", letter);
    PLU_REQUIRE(plu_system_read(system, name) == PLU_OK && plu_system_matrix(system)->rows == N);
    const plu_sparse *m = plu_system_matrix(system);
    const int32_t *start = m->row, *col = m->col;
    const double *v = m->values;
    for (int i = 0; i < N; i++)
        for (int k = start[i]; k < start[i + 1]; k++) {
            y[i] += (m->type == PLU_DOUBLE ? v[k] : v[2 * k] + I * v[2 * k + 1]) * x[col[k]];
            if (letter == 'L' || letter == 'U') PLU_EXPECT(letter == 'L' ? col[k] <= i : col[k] >= i);
        }
    for (int i = 0; i < N; i++) x[i] = y[i];
}

/* Badly scaled, with its large entries off the diagonal, so that no two of P, Q, R and C are alike. */
static void write_matrix(plu_system *system, plu_type type, uint64_t *seed) {
    int32_t row[3 * N], col[3 * N];
    double values[6 * N];
    int width = type == PLU_DOUBLE ? 1 : 2;
    for (int k = 0; k < 3 * N; k++) {
        row[k] = k % N, col[k] = k < N ? (2 * k + 5) % N : (int32_t)plu_test_below(seed, N);
        for (int part = 0; part < width; part++)
            values[k * width + part] =
                ldexp(plu_test_uniform(seed) + (k < N ? 6 : 0), 3 * (row[k] % 5) - 2 * (col[k] % 4));
    }
    plu_sparse a = {N, N, 3 * N, row, col, values, .format = PLU_TRIPLETS, .type = type};
    PLU_REQUIRE(plu_write_sparse(system, "f.A.mtx", &a) == PLU_OK);
}

static void test_type(plu_system *system, plu_type type, const char *device) {
    uint64_t seed = 1;
    double complex left[N], right[N];
    double size = 0, error = 0;
    write_matrix(system, type, &seed);
    run((char *[]){"panellu", "factor", "f.A.mtx", "--output", "f", "--device", (char *)device, NULL});
    for (int i = 0; i < N; i++) left[i] = right[i] = plu_test_uniform(&seed);
    for (const char *letter = "QCARP"; *letter; letter++) multiply(system, *letter, left);
    for (const char *letter = "UL"; *letter; letter++) multiply(system, *letter, right);
    for (int i = 0; i < N; i++) size += cabs(left[i]), error += cabs(left[i] - right[i]);
    PLU_EXPECT_THAT(error < 1e-13 * size, "the two sides differ by %g of %g", error, size);
}

int main(int argc, char **argv) {
    const char *device = plu_test_device(argc, argv);
    plu_system *system = NULL;
    scratch_enter();
    PLU_REQUIRE(plu_system_create(&system) == PLU_OK);
    test_type(system, PLU_DOUBLE, device);
    test_type(system, PLU_COMPLEX_DOUBLE, device);
    plu_system_destroy(system);
    return plu_test_finish();
}
