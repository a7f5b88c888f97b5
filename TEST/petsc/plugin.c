/* plugin.c: a PETSc program that meets PanelLU only through its command line. Any PETSc error ends it. */
#include <petscksp.h>

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DO(call) PetscCallAbort(PETSC_COMM_WORLD, call)
#define EXPECT(condition) expect((condition), __LINE__, #condition)

enum { SIDE = 12, N = SIDE * SIDE, COLUMNS = 3, TEXT = 8192 };
static const PetscReal TOLERANCE = 5000 * PETSC_MACHINE_EPSILON;
static int failures, rank, ranks;

static void expect(int holds, int line, const char *condition) {
    if (!holds) failures++, fprintf(stderr, "rank %d, line %d: %s\n", rank, line, condition);
}

typedef struct {
    Mat a;
    Vec b, x;
    KSP ksp;
} problem;

/* Upwind convection and diffusion with Neumann sides: each row sums to `reaction`. */
static void fill(Mat a, PetscReal wind, PetscReal reaction) {
    PetscInt first = 0, end = 0;
    DO(MatGetOwnershipRange(a, &first, &end));
    DO(MatZeroEntries(a));
    for (PetscInt i = first; i < end; i++) {
        const PetscInt near[] = {i % SIDE > 0 ? i - 1 : -1, i % SIDE < SIDE - 1 ? i + 1 : -1, i - SIDE, i + SIDE};
        DO(MatSetValue(a, i, i, reaction, ADD_VALUES));
        for (int k = 0; k < 4; k++) {
            PetscReal weight = k == 0 ? 1 + wind : 1;
            if (near[k] < 0 || near[k] >= N) continue;
            DO(MatSetValue(a, i, near[k], -weight, ADD_VALUES));
            DO(MatSetValue(a, i, i, weight, ADD_VALUES));
        }
    }
    DO(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    DO(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
}

/* Of three or more ranks, the second has no rows. */
static problem open_problem(MatType type, PetscReal wind, PetscReal reaction) {
    problem p = {0};
    PetscInt rows = ranks < 3 ? PETSC_DECIDE : rank == 0 ? 50 : rank == 2 ? N - 50 : 0;
    DO(MatCreate(PETSC_COMM_WORLD, &p.a));
    DO(MatSetSizes(p.a, rows, rows, N, N));
    DO(MatSetType(p.a, type));
    DO(MatSetBlockSize(p.a, 2));
    DO(MatSetUp(p.a));
    fill(p.a, wind, reaction);
    DO(MatCreateVecs(p.a, &p.x, &p.b));
    DO(VecSetRandom(p.b, NULL));
    DO(KSPCreate(PETSC_COMM_WORLD, &p.ksp));
    DO(KSPSetOperators(p.ksp, p.a, p.a));
    DO(KSPSetFromOptions(p.ksp));
    return p;
}

static void close_problem(problem *p) {
    DO(KSPDestroy(&p->ksp));
    DO(VecDestroy(&p->b));
    DO(VecDestroy(&p->x));
    DO(MatDestroy(&p->a));
}

static PC pc_of(const problem *p) {
    PC pc = NULL;
    DO(KSPGetPC(p->ksp, &pc));
    return pc;
}

static Mat factor_of(const problem *p) {
    Mat factor = NULL;
    DO(PCFactorGetMatrix(pc_of(p), &factor));
    return factor;
}

static PetscReal norm(Vec v) {
    PetscReal value = 0;
    DO(VecNorm(v, NORM_2, &value));
    return value;
}

static int satisfies(Mat a, int transposed, Vec b, Vec x) {
    Vec r = NULL;
    DO(VecDuplicate(b, &r));
    DO(transposed ? MatMultTranspose(a, x, r) : MatMult(a, x, r));
    DO(VecAXPY(r, -1, b));
    PetscReal residual = norm(r);
    DO(VecDestroy(&r));
    return residual < TOLERANCE * norm(b);
}

static KSPConvergedReason solve(const problem *p) {
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    DO(KSPSolve(p->ksp, p->b, p->x));
    DO(KSPGetConvergedReason(p->ksp, &reason));
    return reason;
}

static int solves(const problem *p) { return solve(p) > 0 && satisfies(p->a, 0, p->b, p->x); }

static int fails_with(const problem *p, PCFailedReason expected) {
    PCFailedReason reason = PC_NOERROR;
    KSPConvergedReason outcome = solve(p);
    DO(PCGetFailedReason(pc_of(p), &reason));
    return outcome == KSP_DIVERGED_PC_FAILED && reason == expected;
}

static PetscErrorCode error_of_solve(const problem *p) {
    DO(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
    PetscErrorCode error = KSPSolve(p->ksp, p->b, p->x);
    DO(PetscPopErrorHandler());
    return error;
}

/* Whether -ksp_view would print these words. */
static int shows(const problem *p, const char *words) {
    char text[TEXT] = "";
    PetscViewer viewer = NULL;
    FILE *file = fmemopen(text, sizeof text - 1, "w");
    DO(PetscViewerASCIIOpenWithFILE(PETSC_COMM_WORLD, file, &viewer));
    DO(KSPView(p->ksp, viewer));
    DO(PetscViewerDestroy(&viewer));
    fclose(file);
    int found = strstr(text, words) != NULL;
    MPI_Bcast(&found, 1, MPI_INT, 0, PETSC_COMM_WORLD);
    return found;
}

static void make_consistent(const problem *p) {
    DO(VecSetRandom(p->x, NULL));
    DO(MatMult(p->a, p->x, p->b));
}

static void test_solves_and_refactoring(MatType type) {
    problem p = open_problem(type, 2, 1);
    MatInfo info;
    EXPECT(solves(&p) && shows(&p, "package used to perform factorization: panellu"));
    DO(KSPSolveTranspose(p.ksp, p.b, p.x));
    EXPECT(satisfies(p.a, 1, p.b, p.x) && !satisfies(p.a, 0, p.b, p.x));
    DO(MatGetInfo(factor_of(&p), MAT_GLOBAL_SUM, &info));
    EXPECT(info.nz_used > 5 * N && info.fill_ratio_needed > 1);
    fill(p.a, 3, 2);
    EXPECT(solves(&p) && shows(&p, " analyses: 1\n") && shows(&p, " factorizations: 2\n"));
    DO(MatSetOption(p.a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    if (rank == 0) DO(MatSetValue(p.a, 0, N - 1, 0.5, ADD_VALUES));
    DO(MatAssemblyBegin(p.a, MAT_FINAL_ASSEMBLY));
    DO(MatAssemblyEnd(p.a, MAT_FINAL_ASSEMBLY));
    EXPECT(solves(&p));
    close_problem(&p);
}

static void expect_columns(const problem *p, int transposed, Mat b, Mat x) {
    for (PetscInt j = 0; j < COLUMNS; j++) {
        DO(MatGetColumnVector(b, p->b, j));
        DO(MatGetColumnVector(x, p->x, j));
        EXPECT(satisfies(p->a, transposed, p->b, p->x));
    }
}

static void test_many_vectors(void) {
    problem p = open_problem(MATAIJ, 2, 1);
    PetscScalar padded[(N + 2) * COLUMNS] = {0};
    Mat b = NULL, x = NULL, sparse = NULL;
    PetscInt rows = 0;
    DO(VecGetLocalSize(p.b, &rows));
    DO(MatCreateDense(PETSC_COMM_WORLD, rows, PETSC_DECIDE, N, COLUMNS, NULL, &b));
    DO(MatCreateDense(PETSC_COMM_WORLD, rows, PETSC_DECIDE, N, COLUMNS, padded, &x));
    DO(MatDenseSetLDA(x, rows + 2));
    DO(MatSetRandom(b, NULL));
    DO(KSPMatSolve(p.ksp, b, x));
    expect_columns(&p, 0, b, x);
    DO(MatMatSolveTranspose(factor_of(&p), b, x));
    expect_columns(&p, 1, b, x);
    DO(MatConvert(b, MATAIJ, MAT_INITIAL_MATRIX, &sparse));
    DO(MatMatSolve(factor_of(&p), sparse, x));
    expect_columns(&p, 0, b, x);
    DO(MatDestroy(&sparse));
    DO(MatDestroy(&b));
    DO(MatDestroy(&x));
    close_problem(&p);
}

static void attach_constant(Mat a) {
    MatNullSpace space = NULL;
    DO(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &space));
    DO(MatSetNullSpace(a, space));
    DO(MatNullSpaceDestroy(&space));
}

/* MatSolve is called directly, since a KSP would project b and x itself. */
static void test_null_space(void) {
    problem p = open_problem(MATAIJ, 0, 0);
    PetscScalar sum = 0;
    attach_constant(p.a);
    DO(KSPSetUp(p.ksp));
    DO(MatSolve(factor_of(&p), p.b, p.x));
    DO(VecSum(p.b, &sum));
    DO(VecShift(p.b, -sum / N));
    DO(VecSum(p.x, &sum));
    EXPECT(satisfies(p.a, 0, p.b, p.x) && PetscAbsScalar(sum) < TOLERANCE * norm(p.x));
    EXPECT(solves(&p) && shows(&p, "null vectors: 1"));
    DO(MatSetNullSpace(p.a, NULL));
    fill(p.a, 0, 1);
    DO(VecShift(p.b, 1));
    EXPECT(solves(&p) && shows(&p, "null vectors: 0"));
    close_problem(&p);
}

/* The left null vector of `fill` grows by a factor of 1 + wind with each step against the wind. */
static void attach_left_vector(const problem *p, PetscReal wind) {
    MatNullSpace space = NULL;
    Vec left = NULL;
    DO(VecDuplicate(p->b, &left));
    for (PetscInt i = 0; rank == 0 && i < N; i++)
        DO(VecSetValue(left, i, PetscPowRealInt(1 + wind, -(i % SIDE)), INSERT_VALUES));
    DO(VecAssemblyBegin(left));
    DO(VecAssemblyEnd(left));
    DO(VecNormalize(left, NULL));
    DO(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, &left, &space));
    DO(MatSetTransposeNullSpace(p->a, space));
    DO(MatNullSpaceDestroy(&space));
    DO(VecDestroy(&left));
}

static void test_unsymmetric_null_space(void) {
    problem p = open_problem(MATAIJ, 0.25, 0);
    attach_constant(p.a);
    DO(KSPSetUp(p.ksp));
    DO(MatSolve(factor_of(&p), p.b, p.x));
    EXPECT(!isfinite(norm(p.x)) && shows(&p, "status: singular"));
    make_consistent(&p);
    EXPECT(solves(&p) && shows(&p, "null vectors: 0"));
    attach_left_vector(&p, 0.25);
    fill(p.a, 0.25, 0);
    EXPECT(solves(&p) && shows(&p, "null vectors: 1"));
    close_problem(&p);
}

static void test_failure_and_recovery(void) {
    problem p = open_problem(MATAIJ, 0.3, 0);
    EXPECT(solve(&p) == KSP_DIVERGED_NANORINF && shows(&p, "not in its range"));
    make_consistent(&p);
    EXPECT(solves(&p) && shows(&p, "status: near_singular"));
    fill(p.a, 2, 1);
    EXPECT(solves(&p));
    fill(p.a, 2, NAN);
    EXPECT(fails_with(&p, PC_FACTOR_NUMERIC_ZEROPIVOT) && shows(&p, "not finite"));
    DO(MatZeroEntries(p.a));
    EXPECT(fails_with(&p, PC_FACTOR_NUMERIC_ZEROPIVOT));
    fill(p.a, 2, 1);
    EXPECT(solves(&p));
    DO(VecSet(p.b, NAN));
    EXPECT(solve(&p) == KSP_DIVERGED_NANORINF && !isfinite(norm(p.x)));
    DO(VecSet(p.b, 1));
    EXPECT(solves(&p));
    close_problem(&p);
}

static void test_error_on_request(void) {
    problem p = open_problem(MATAIJ, 0.3, 0);
    DO(KSPSetErrorIfNotConverged(p.ksp, PETSC_TRUE));
    EXPECT(error_of_solve(&p) == PETSC_ERR_MAT_LU_ZRPVT);
    close_problem(&p);
}

static void test_shift(void) {
    problem p = open_problem(MATAIJ, 0.3, 0);
    DO(PCFactorSetShiftType(pc_of(&p), MAT_SHIFT_NONZERO));
    make_consistent(&p);
    EXPECT(solves(&p) && shows(&p, "status: near_singular"));
    close_problem(&p);
}

static problem open_with_option(const char *name, const char *value) {
    problem p = open_problem(MATAIJ, 2, 1);
    DO(PetscOptionsSetValue(NULL, name, value));
    DO(KSPSetOptionsPrefix(p.ksp, "inner_"));
    return p;
}

static void test_options(void) {
    problem p = open_with_option("-inner_mat_panellu_ordering", "natural");
    EXPECT(solves(&p) && shows(&p, "options: ordering=natural") && shows(&p, " ordering: natural"));
    close_problem(&p);
    p = open_with_option("-inner_mat_panellu_ordering", "sideways");
    EXPECT(error_of_solve(&p) == PETSC_ERR_ARG_WRONG);
    close_problem(&p);
    DO(PetscOptionsClearValue(NULL, "-inner_mat_panellu_ordering"));
    p = open_with_option("-inner_mat_panellu_check", "off");
    EXPECT(solves(&p));
    fill(p.a, 0.3, 0);
    EXPECT(fails_with(&p, PC_FACTOR_NUMERIC_ZEROPIVOT) && shows(&p, "MatSetNullSpace"));
    close_problem(&p);
}

static void factor_instead(const problem *p, Mat other, PCType type) {
    DO(KSPSetOperators(p->ksp, other, other));
    DO(PCSetType(pc_of(p), type));
    DO(PCFactorSetMatSolverType(pc_of(p), "panellu"));
}

/* `original` is the type that PETSc can convert from. */
static void test_converted(MatType original, MatType type, PCType factorization, PetscReal reaction) {
    problem p = open_problem(original, strcmp(factorization, PCLU) == 0 ? 2 : 0, reaction);
    Mat other = NULL;
    if (strcmp(factorization, PCCHOLESKY) == 0) DO(MatSetOption(p.a, MAT_SYMMETRIC, PETSC_TRUE));
    DO(MatConvert(p.a, type, MAT_INITIAL_MATRIX, &other));
    factor_instead(&p, other, factorization);
    EXPECT(solves(&p) && shows(&p, "package used to perform factorization: panellu"));
    DO(MatDestroy(&other));
    close_problem(&p);
}

/* [A B^T; B 0], where B has zero column sums as a divergence has: the pressure floats, and nothing says so. */
static void test_nested_saddle_point(void) {
    problem velocity = open_problem(MATAIJ, 0, 1), coupling = open_problem(MATAIJ, 0, 0), p = {0};
    PetscInt rows = 0;
    DO(MatCreateNest(PETSC_COMM_WORLD, 2, NULL, 2, NULL, (Mat[]){velocity.a, coupling.a, coupling.a, NULL}, &p.a));
    DO(MatGetLocalSize(p.a, &rows, NULL));
    DO(VecCreateMPI(PETSC_COMM_WORLD, rows, 2 * N, &p.b));
    DO(VecDuplicate(p.b, &p.x));
    DO(KSPCreate(PETSC_COMM_WORLD, &p.ksp));
    DO(KSPSetOperators(p.ksp, p.a, p.a));
    DO(KSPSetFromOptions(p.ksp));
    make_consistent(&p);
    EXPECT(solves(&p));
    DO(VecShift(p.b, 1));
    EXPECT(solve(&p) == KSP_DIVERGED_NANORINF);
    close_problem(&p);
    close_problem(&velocity);
    close_problem(&coupling);
}

/* For a b that is zero off the border, S x2 = b2. */
static void expect_schur(const problem *p, IS border) {
    Mat s = NULL;
    Vec b2 = NULL, x2 = NULL;
    DO(VecSetRandom(p->b, NULL));
    EXPECT(solves(p));
    DO(KSPSolveTranspose(p->ksp, p->b, p->x));
    EXPECT(satisfies(p->a, 1, p->b, p->x));
    DO(MatFactorCreateSchurComplement(factor_of(p), &s, NULL));
    DO(MatCreateVecs(s, &x2, &b2));
    DO(VecSetRandom(b2, NULL));
    DO(MatFactorSolveSchurComplement(factor_of(p), b2, x2));
    EXPECT(satisfies(s, 0, b2, x2));
    DO(VecSet(p->b, 0));
    DO(VecISCopy(p->b, border, SCATTER_FORWARD, b2));
    EXPECT(solves(p));
    DO(VecISCopy(p->x, border, SCATTER_REVERSE, x2));
    EXPECT(satisfies(s, 0, b2, x2));
    DO(VecDestroy(&b2));
    DO(VecDestroy(&x2));
    DO(MatDestroy(&s));
}

static void test_schur_complement(void) {
    problem p = open_problem(MATAIJ, 2, 1);
    IS border = NULL;
    DO(ISCreateStride(PETSC_COMM_WORLD, rank == 0 ? 40 : 0, N - 1, -3, &border));
    DO(PCFactorSetUpMatSolverType(pc_of(&p)));
    DO(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
    EXPECT(MatFactorSetSchurIS(factor_of(&p), border) == (ranks == 1 ? 0 : PETSC_ERR_SUP));
    DO(PetscPopErrorHandler());
    for (int pass = 0; ranks == 1 && pass < 2; pass++) {
        fill(p.a, 2 + pass, 1);
        expect_schur(&p, border);
    }
    fill(p.a, 0, 0);
    DO(VecSet(p.b, 1));
    EXPECT(solve(&p) == KSP_DIVERGED_NANORINF);
    DO(ISDestroy(&border));
    close_problem(&p);
}

/* Spectrum slicing. Without wind the eigenvalues are the reaction plus two of the 4 sin^2(pi k / 2 SIDE). */
static void test_inertia(MatType type) {
    static const PetscReal shifts[] = {-1, 0.3, 0, 3.9, 2, 9};
    problem p = open_problem(MATAIJ, 0, 1);
    PetscInt counts[3];
    DO(PCSetType(pc_of(&p), PCCHOLESKY));
    DO(PCFactorSetMatSolverType(pc_of(&p), "panellu"));
    for (size_t k = 0; k < sizeof shifts / sizeof *shifts; k++) {
        PetscInt expected[3] = {0};
        Mat a = NULL;
        for (int i = 0; i < N; i++) {
            const int along = i % SIDE, across = i / SIDE;
            const double eigenvalue = 4 - 2 * cos(M_PI * along / SIDE) - 2 * cos(M_PI * across / SIDE) - shifts[k];
            expected[1 + (eigenvalue > 1e-10) - (eigenvalue < -1e-10)]++;
        }
        fill(p.a, 0, -shifts[k]);
        DO(MatSetOption(p.a, MAT_SYMMETRIC, PETSC_TRUE));
        DO(MatConvert(p.a, type, MAT_INITIAL_MATRIX, &a));
        DO(KSPSetOperators(p.ksp, a, a));
        DO(KSPSetUp(p.ksp));
        DO(MatGetInertia(factor_of(&p), &counts[0], &counts[1], &counts[2]));
        EXPECT(memcmp(counts, expected, sizeof counts) == 0);
        DO(MatDestroy(&a));
    }
    close_problem(&p);
    p = open_problem(MATAIJ, 2, 1);
    DO(KSPSetUp(p.ksp));
    DO(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
    EXPECT(MatGetInertia(factor_of(&p), counts, NULL, NULL) == PETSC_ERR_LIB);
    DO(PetscPopErrorHandler());
    EXPECT(solves(&p));
    close_problem(&p);
}

/* Each block's solver is on one rank, and the ranks are not bound to cores. */
static void test_blocks_share_cores(void) {
    problem p = open_problem(MATAIJ, 2, 1);
    char words[TEXT];
    DO(PetscOptionsInsertString(NULL, "-sub_pc_type lu -sub_pc_factor_mat_solver_type panellu"));
    DO(PCSetType(pc_of(&p), PCBJACOBI));
    EXPECT(solve(&p) > 0 && shows(&p, " threads: "));
    for (long threads = PetscMax(1, sysconf(_SC_NPROCESSORS_ONLN) / ranks) + 1;
         threads <= sysconf(_SC_NPROCESSORS_ONLN); threads++) {
        snprintf(words, sizeof words, " threads: %ld\n", threads);
        EXPECT(!shows(&p, words));
    }
    close_problem(&p);
}

static void test_own_solvers_remain(void) {
    PetscBool found = PETSC_FALSE;
    DO(MatSolverTypeGet(MATSOLVERPETSC, MATSEQAIJ, MAT_FACTOR_LU, NULL, &found, NULL));
    EXPECT(found);
}

int main(int argc, char **argv) {
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
    test_solves_and_refactoring(MATAIJ);
    test_solves_and_refactoring(MATMPIAIJ);
    test_solves_and_refactoring(MATBAIJ);
    test_many_vectors();
    test_null_space();
    test_unsymmetric_null_space();
    test_failure_and_recovery();
    test_error_on_request();
    test_shift();
    test_options();
    test_converted(MATAIJ, MATSELL, PCLU, 1);
    test_converted(MATAIJ, MATDENSE, PCLU, 1);
    test_converted(MATAIJ, MATIS, PCLU, 1);
    test_converted(MATAIJ, MATAIJ, PCCHOLESKY, 1);
    test_converted(MATBAIJ, MATSBAIJ, PCCHOLESKY, 1);
    test_converted(MATAIJ, MATSBAIJ, PCCHOLESKY, -1.3);
    test_inertia(MATAIJ);
    test_inertia(MATSBAIJ);
    test_nested_saddle_point();
    test_schur_complement();
    test_blocks_share_cores();
    test_own_solvers_remain();
    PetscCall(PetscFinalize());
    return failures > 0;
}
