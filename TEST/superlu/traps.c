/* traps.c: what PETSc, hypre, SUNDIALS and MFEM count on, and input that has to be refused. */
#include "system.h"

#include <complex.h>

static int fails(test_system *s, int nrhs) {
    unsigned char before[sizeof s->b], after[sizeof s->b];
    memcpy(before, s->b, sizeof before);
    int info = drive(s, nrhs), largest = info;
    memcpy(after, s->b, sizeof after);
    MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_INT, MPI_MAX, s->grid->comm);
    PLU_EXPECT(info == largest && *s->stat.panellu.message && memcmp(before, after, sizeof after) == 0);
    return info;
}

static void bad_arguments(test_system *s) {
    bool last = s->rows->m_loc > 0 && s->rows->fst_row + s->rows->m_loc == N;
    int info = 0;
    pose(s, (int)s->rows->fst_row, (int)s->rows->m_loc);
    s->options.Fact = FACTORED;
    PLU_EXPECT(fails(s, 1) == -1);
    s->options.Fact = DOFACT, s->options.IterRefine = last ? SLU_EXTRA : SLU_DOUBLE;
    PLU_EXPECT(fails(s, 1) == -1);
    s->options.IterRefine = SLU_DOUBLE, s->a.ncol += last;
    PLU_EXPECT(fails(s, 1) == -2);
    s->a.ncol = N, s->rows->fst_row -= last;
    PLU_EXPECT(fails(s, 1) == -2);
    s->rows->fst_row += last;
    PLU_EXPECT(fails(s, -1) == -6);
    SLU_PNAME(gssvx)
    (&s->options, &s->a, &s->sp, s->b, last ? 1 : LD, 1, s->grid, &s->lu, &s->sv, s->berr, &s->stat, &info);
    PLU_EXPECT(info == -5);
    s->options.SolveOnly = YES;
    PLU_EXPECT(fails(s, 1) == -1 && strstr(s->stat.panellu.message, "SolveOnly"));
    s->options.SolveOnly = NO;
    s->options.ILU_level = 0;
    PLU_EXPECT(fails(s, 1) == -1 && strstr(s->stat.panellu.message, "ILU_level"));
    s->options.ILU_level = SLU_EMPTY;
    s->rows->nnz_loc -= last;
    PLU_EXPECT(fails(s, 1) == -2);
    s->rows->nnz_loc += last;
    s->options.ColPerm = MY_PERMC;
    PLU_EXPECT(fails(s, 1) == -3);
    s->options.ColPerm = NATURAL;
    if (last) scalars(s->b)[0] = NAN;
    PLU_EXPECT(fails(s, 1) == -4);
    if (last) scalars(s->rows->nzval)[0] = NAN;
    PLU_EXPECT(fails(s, 1) == -2);
    fill(s, 1);
    PLU_EXPECT(solves(s, 1));
}

static void laplacian(test_system *s, bool neumann, real shift) {
    fill(s, 1);
    for (int i = 0; i < N; i++) {
        int degree = -1;
        for (int j = 0; j < N; j++)
            if (s->dense[i][j] != 0) s->dense[i][j] = -1, degree++;
        s->dense[i][i] = (real)(neumann ? degree : 4) - shift;
    }
    distribute(s);
}

static void singular(test_system *s) {
    laplacian(s, true, 0);
    for (int refine = 0; refine < 2; refine++) {
        s->options.IterRefine = refine ? SLU_DOUBLE : NOREFINE;
        for (int i = 0; i < LD; i++) scalars(s->b)[i] = 1;
        int info = fails(s, 1);
        PLU_EXPECT(info >= 1 && info <= N);
    }
    pose(s, (int)s->rows->fst_row, (int)s->rows->m_loc);
    PLU_EXPECT(drive(s, 1) == 0 && *s->stat.panellu.message);
    memset(s->dense[3], 0, sizeof s->dense[3]);
    distribute(s);
    PLU_EXPECT(fails(s, 0) == N);
}

/* Whether there are as many negative pivots as the Laplacian has eigenvalues below the shift. */
static bool has_inertia(test_system *s, double shift) {
    int below = 0, negative = 0;
    element pivots[N];
    SLU_PNAME(GetDiagU)(N, &s->lu, s->grid, pivots);
    for (int k = 0; k < N; k++) {
        int p = k / SIDE + 1, q = k % SIDE + 1;
        below += 4 - 2 * cos(M_PI * p / (SIDE + 1)) - 2 * cos(M_PI * q / (SIDE + 1)) < shift;
        negative += creal(scalars(pivots)[k]) < 0;
        PLU_EXPECT(s->sp.perm_r[k] == k);
    }
    return negative == below;
}

static void inertia(test_system *s) {
    s->options.RowPerm = NOROWPERM, s->options.SymPattern = YES, s->options.IterRefine = NOREFINE;
    for (int step = 0; step < 4; step++) {
        double shift = 0.9 + 1.45 * step;
        laplacian(s, false, (real)shift);
        PLU_EXPECT_THAT(drive(s, 0) == 0 && has_inertia(s, shift), "shift %g", shift);
    }

    /* The whole diagonal is tiny. The signs are right, or else the call says that they may not be. */
    double shift = 4 + sqrt(SLU_EPSILON) / 8;
    laplacian(s, false, (real)shift);
    int info = drive(s, 0);
    PLU_EXPECT(info == 0 ? has_inertia(s, shift) : info >= 1 && info <= N);
    s->options.ReplaceTinyPivot = YES;
    PLU_EXPECT(drive(s, 0) == 0 && (has_inertia(s, shift) || strstr(s->stat.panellu.message, "inertia")));
}

/* The componentwise backward error of the x that has replaced `given` in B, on this rank's rows. */
static long double backward_error(const test_system *s, const element *given) {
    int first = (int)s->rows->fst_row, count = (int)s->rows->m_loc;
    double _Complex x[N] = {0};
    long double worst = 0;
    for (int i = 0; i < count; i++) x[first + i] = scalar_of(s->b[i]);
    MPI_Allreduce(MPI_IN_PLACE, x, 2 * N, MPI_DOUBLE, MPI_SUM, s->grid->comm);
    for (int i = 0; i < count; i++) {
        long double _Complex residual = scalar_of(given[i]);
        long double size = cabsl(residual);
        for (int j = 0; j < N; j++) {
            long double _Complex term = (long double _Complex)s->dense[first + i][j] * x[j];
            residual -= term, size += cabsl(term);
        }
        worst = isfinite(size) ? fmaxl(worst, cabsl(residual) / size) : INFINITY;
    }
    return worst;
}

static double largest(const test_system *s, double own) {
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_MAX, s->grid->comm);
    return own;
}

/* B = A X + offset, whose projection is A X since the left null vector is constant. The least solution is X - mean. */
static void solve_off_range(test_system *s, real offset) {
    int first = (int)s->rows->fst_row, count = (int)s->rows->m_loc;
    element given[LD];
    scalar mean = 0;
    for (int i = 0; i < N; i++) mean += exact(i, 0) / N;
    pose(s, first, count);
    for (int i = 0; i < count; i++) scalars(s->b)[i] += offset;
    memcpy(given, s->b, sizeof given);
    PLU_EXPECT(drive(s, 2) == 0 && strstr(s->stat.panellu.message, "projected"));
    for (int i = 0; i < count; i++)
        PLU_EXPECT(SLU_ABS(scalars(s->b)[i] + mean - exact(first + i, 0)) <= 500 * SLU_EPSILON);
    double error = largest(s, (double)backward_error(s, given));
    if (s->options.IterRefine == NOREFINE) return;
    PLU_EXPECT_THAT(fabs(s->berr[0] - error) <= 4 * SLU_EPSILON, "berr %g, true %g", s->berr[0], error);
    PLU_EXPECT(error > offset / 100 && s->berr[1] <= 50 * SLU_EPSILON);
}

static void projected(test_system *s) {
    s->options.ReplaceTinyPivot = YES;
    laplacian(s, true, 0);
    solve_off_range(s, (real)sqrt(SLU_EPSILON));
    solve_off_range(s, (real)pow(SLU_EPSILON, 0.6));
    s->options.IterRefine = NOREFINE;
    solve_off_range(s, 1);
    s->options.IterRefine = SLU_DOUBLE;
    s->options.Fact = FACTORED;
    solve_off_range(s, 1);
    s->options.ReplaceTinyPivot = NO;
    for (int i = 0; i < LD; i++) scalars(s->b)[i] = 1;
    PLU_EXPECT(fails(s, 1) > 0);
    superlu_dist_options_t defaults;
    PLU_REQUIRE(setenv("PANELLU_REPLACE_TINY_PIVOT", "1", 1) == 0);
    set_default_options_dist(&defaults);
    s->options.ReplaceTinyPivot = defaults.ReplaceTinyPivot;
    PLU_REQUIRE(unsetenv("PANELLU_REPLACE_TINY_PIVOT") == 0);
    set_default_options_dist(&defaults);
    PLU_EXPECT(defaults.ReplaceTinyPivot == NO);
    solve_off_range(s, 1);
    s->options.Fact = SamePattern;
    fill(s, 1);
    PLU_EXPECT(solves(s, 1) && !*s->stat.panellu.message);
}

static void error_of_each_column(test_system *s) {
    pose(s, (int)s->rows->fst_row, (int)s->rows->m_loc);
    for (int i = 0; i < s->rows->m_loc; i++) {
        scalars(s->b)[i] /= 7;
        scalars(s->b)[LD + i] = 0;
    }
    PLU_EXPECT(drive(s, 2) == 0 && s->berr[0] > 0 && s->berr[1] == 0);
}

/* SUNDIALS gives the length of its arrays as nnz_loc, and never writes their ends. */
static void spare_capacity(test_system *s) {
    NRformat_loc *a = s->rows;
    real norm = SLU_PNAME(langs)("1", &s->a, s->grid);
    product_struct product;
    a->colind[a->nnz_loc] = -7;
    scalars(a->nzval)[a->nnz_loc++] = NAN;
    PLU_EXPECT(solves(s, 1) && SLU_PNAME(langs)("1", &s->a, s->grid) == norm);
    SLU_PNAME(gsmv_init)(&s->a, NULL, s->grid, &product);
    PLU_EXPECT(product.exchange != NULL);
    SLU_PNAME(gsmv_finalize)(&product);
    s->options.RowPerm = MY_PERMR;
    PLU_EXPECT(solves(s, 1));
}

/* Without interchanges, a second pivot that nearly cancels leaves an error that only refinement can remove.
 * This A has a condition number above 100, so it is the backward error that is held to the solver's tolerance. */
static void refinement_declined(test_system *s) {
    s->options.RowPerm = NOROWPERM, s->options.SymPattern = YES, s->options.ColPerm = NATURAL;
    s->options.ReplaceTinyPivot = YES, s->options.IterRefine = NOREFINE;
    fill(s, 1);
    s->dense[1][1] = s->dense[1][0] * s->dense[0][1] / s->dense[0][0] * (real)(1 + pow(SLU_EPSILON, 0.75));
    distribute(s);
    pose(s, (int)s->rows->fst_row, (int)s->rows->m_loc);
    int info = fails(s, 1);
    PLU_EXPECT(info >= 1 && info <= N && s->stat.RefineSteps == 0);
    s->options.Fact = FACTORED, s->options.IterRefine = SLU_DOUBLE;
    element given[LD];
    memcpy(given, s->b, sizeof given);
    PLU_EXPECT(drive(s, 1) == 0 && s->stat.RefineSteps > 0);
    PLU_EXPECT(backward_error(s, given) <= (sizeof(real) == sizeof(float) ? 5e-6 : 1e-14));
}

/* Fact promises the old pattern, but A has a new entry. */
static void changed_pattern(test_system *s) {
    PLU_EXPECT(solves(s, 1));
    s->dense[0][N - 1] = 1;
    distribute(s);
    s->options.Fact = SamePattern_SameRowPerm;
    PLU_EXPECT(solves(s, 1) && s->stat.panellu.analyses == 2);
}

static void scaled_by_the_caller(test_system *s) {
    real r[N], c[N], rowcnd = 0, colcnd = 0, amax = 0;
    int info = -1;
    char equed = 0;
    SLU_PNAME(gsequ)(&s->a, r, c, &rowcnd, &colcnd, &amax, &info, s->grid);
    PLU_EXPECT(info == 0 && fabs(rowcnd * 3.0 - 1) < 1e-6 && amax == SLU_PNAME(langs)("M", &s->a, s->grid));
    for (int j = 0; j < N; j++) c[j] *= (real)(1 + j % 2);
    SLU_PNAME(laqgs)(&s->a, r, c, 0, 0, amax, &equed);
    s->sp.DiagScale = BOTH, s->sp.R = r, s->sp.C = c, s->options.Equil = NO;
    PLU_EXPECT(equed == 'B' && drive(s, 0) == 0);
    s->options.Fact = FACTORED;
    for (int op = NOTRANS; op <= CONJ; op++) {
        s->options.Trans = (trans_t)op;
        PLU_EXPECT(solves(s, 2));
    }
    s->sp.DiagScale = NOEQUIL;
}

static void duplicates_and_no_rows(test_system *s) {
    NRformat_loc *a = s->rows;
    if (a->m_loc > 0) {
        a->colind[a->nnz_loc] = a->colind[a->nnz_loc - 1];
        scalars(a->nzval)[a->nnz_loc] = scalars(a->nzval)[a->nnz_loc - 1] /= 2;
        a->rowptr[a->m_loc] = ++a->nnz_loc;
    }
    PLU_EXPECT(solves(s, 1));
    s->a.nrow = s->a.ncol = a->m_loc = a->nnz_loc = a->fst_row = 0;
    PLU_EXPECT(drive(s, 1) == 0);
}

void test_traps(gridinfo_t *grid) {
    void (*const tests[])(test_system *) = {bad_arguments,          singular,        inertia,
                                            refinement_declined,    changed_pattern, scaled_by_the_caller,
                                            duplicates_and_no_rows, projected,       error_of_each_column,
                                            spare_capacity};
    for (size_t k = 0; k < sizeof tests / sizeof *tests; k++) {
        test_system s;
        open_system(&s, grid);
        tests[k](&s);
        close_system(&s);
    }
}
