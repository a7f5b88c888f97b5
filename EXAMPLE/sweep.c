/* sweep.c: a parameter sweep as one batch. A fin loses heat along its length, so -u'' + m^2 u = 0, with u(0) = 1 and an
 * insulated tip. Each member has its own m, and the tip's temperature is 1 / cosh(m). */
#include <math.h>
#include <panellu_batch.h>
#include <stdio.h>

enum { N = 200, NNZ = 3 * N - 2, COUNT = 500 };

static int start[N + 1], col[NNZ];
static double values[COUNT][NNZ], b[N], u[COUNT][N];
static plu_status statuses[COUNT];

static double m_of(int member) { return 0.01 * member; }

/* Unknown i is at (i + 1) / N. The tip's row is halved, which keeps A symmetric. */
static void assemble(void) {
    for (int i = 0, p = 0; i < N; i++) {
        for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < N; j++, p++) {
            col[p] = j;
            for (int k = 0; k < COUNT; k++)
                values[k][p] = j != i ? -1 : (2 + pow(m_of(k) / N, 2)) / (i == N - 1 ? 2 : 1);
        }
        start[i + 1] = p;
    }
    b[0] = 1;
}

int main(void) {
    const plu_sparse a = {.rows = N, .cols = N, .nnz = NNZ, .row = start, .col = col, .values = values};
    const plu_dense first_b = {.rows = N, .cols = 1, .values = b}, first_u = {.rows = N, .cols = 1, .values = u};
    const plu_batch batch = {.count = COUNT, .statuses = statuses};
    plu_solver *solver = NULL;
    assemble();
    plu_status status = plu_create(&solver);
    if (status == PLU_OK) status = plu_factor_batch(solver, &batch, &a, NNZ);
    /* A stride of 0 gives all members the same b. */
    if (status == PLU_OK) status = plu_solve_batch(solver, &batch, PLU_NO_TRANSPOSE, &first_b, 0, &first_u, N);
    if (status != PLU_OK) (void)fprintf(stderr, "%s\n", plu_message(solver));
    plu_destroy(solver);

    double worst = 0;
    for (int k = 0; k < COUNT; k++) {
        if (statuses[k] != PLU_OK) continue;
        worst = fmax(worst, fabs(u[k][N - 1] - 1 / cosh(m_of(k))));
        if (k % 100 == 0) printf("m = %.1f: the tip is at %.5f\n", m_of(k), u[k][N - 1]);
    }
    printf("%d fins, with errors of at most %.1e\n", COUNT, worst);
    return status != PLU_OK || worst > 1e-5;
}
