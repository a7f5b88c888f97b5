/* sweep.c: every Fact with each Equil, RowPerm and Trans; nrhs, ColPerm and IterRefine take turns. */
#include "system.h"

static bool is_permutation(const int *perm) {
    uint64_t seen = 0;
    for (int i = 0; i < N; i++) seen |= (uint64_t)1 << (perm[i] & 63);
    return seen == ((uint64_t)1 << N) - 1;
}

/* Eliminates Pc Pr A Pc^T without interchanges, which has to give the pivots that the interface reports. */
static void check_pivots(test_system *s) {
    scalar a[N][N];
    element pivots[N];
    SLU_PNAME(GetDiagU)(N, &s->lu, s->grid, pivots);
    PLU_REQUIRE(is_permutation(s->sp.perm_r) && is_permutation(s->sp.perm_c));
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) a[s->sp.perm_c[s->sp.perm_r[i]]][s->sp.perm_c[j]] = s->dense[i][j];
    for (int k = 0; k < N; k++) {
        PLU_EXPECT(SLU_ABS(scalar_of(pivots[k]) - a[k][k]) <= 100 * SLU_EPSILON * SLU_ABS(a[k][k]));
        for (int i = k + 1; i < N; i++)
            for (int j = k + 1; j < N; j++) a[i][j] -= a[i][k] / a[k][k] * a[k][j];
    }
}

/* Moves the rows down by one, which leaves zeros on the diagonal. */
static void fill_rotated(test_system *s, int version) {
    scalar last[N];
    fill(s, version + 1);
    memcpy(last, s->dense[N - 1], sizeof last);
    memmove(s->dense[1], s->dense[0], (N - 1) * sizeof last);
    memcpy(s->dense[0], last, sizeof last);
    distribute(s);
}

static void check_call(test_system *s, int nrhs) {
    SuperMatrix copy;
    SLU_NAME(Clone_CompRowLoc_Matrix_dist)(&s->a, &copy);
    SLU_NAME(Copy_CompRowLoc_Matrix_dist)(&s->a, &copy);
    const NRformat_loc *before = copy.Store;
    const superlu_dist_options_t *o = &s->options;
    for (int c = 0; c < MOST_COLUMNS; c++) s->berr[c] = -1;
    PLU_EXPECT_THAT(solves(s, nrhs), "Fact %d, Equil %d, RowPerm %d, Trans %d, nrhs %d", o->Fact, o->Equil, o->RowPerm,
                    o->Trans, nrhs);
    for (int c = 0; c < MOST_COLUMNS; c++)
        PLU_EXPECT(c < nrhs && o->IterRefine != NOREFINE ? s->berr[c] >= 0 && s->berr[c] < 50 * SLU_EPSILON
                                                         : s->berr[c] == -1);
    PLU_EXPECT(memcmp(before->colind, s->rows->colind, (size_t)before->nnz_loc * sizeof(int_t)) == 0);
    for (int_t k = 0; k < before->nnz_loc; k++) PLU_EXPECT(scalars(before->nzval)[k] == scalars(s->rows->nzval)[k]);
    PLU_EXPECT(s->stat.panellu.analyses == 1 && s->sp.DiagScale == (o->Equil ? BOTH : NOEQUIL));
    Destroy_CompRowLoc_Matrix_dist(&copy);
}

static void run_case(gridinfo_t *grid, int number) {
    static const fact_t facts[] = {DOFACT, FACTORED, SamePattern, SamePattern_SameRowPerm, FACTORED, DOFACT};
    test_system s;
    open_system(&s, grid);
    superlu_dist_options_t *o = &s.options;
    o->RowPerm = (rowperm_t)(number % 4), o->Equil = (yes_no_t)(number / 4 % 2);
    o->ColPerm = (colperm_t[]){METIS_AT_PLUS_A, NATURAL, MY_PERMC}[number % 3];
    for (int i = 0; i < N; i++) s.sp.perm_r[i] = (i + N - 1) % N, s.sp.perm_c[i] = i * 7 % N;
    for (int step = 0; step < 6; step++) {
        o->Fact = facts[step], o->Trans = (trans_t)((number / 8 + step) % 3);
        o->IterRefine = (number + step) % 5 == 0 ? NOREFINE : SLU_DOUBLE;
        if (o->Fact == DOFACT || o->Fact == SamePattern) SLU_NAME(Destroy_LU)(N, grid, &s.lu);
        if (o->Fact != FACTORED) (o->RowPerm == NOROWPERM ? fill : fill_rotated)(&s, step);
        check_call(&s, (int[]){1, 3, 0, 2}[(number / 3 + step) % 4]);
    }
    if (o->ColPerm != MY_PERMC) check_pivots(&s);
    for (int i = 0; o->ColPerm == MY_PERMC && i < N; i++) PLU_EXPECT(s.sp.perm_c[i] == i * 7 % N);
    for (int_t i = 0; i < s.rows->m_loc; i++) PLU_EXPECT(s.sv.row_to_proc[s.rows->fst_row + i] == grid->iam);
    close_system(&s);
}

void test_sweep(gridinfo_t *grid, int part, int parts) {
    for (int number = part; number < 24; number += parts) run_case(grid, number);
}
