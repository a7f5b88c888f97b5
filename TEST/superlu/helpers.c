/* helpers.c: products, norms, readers, and the drivers that take a whole matrix. */
#include "system.h"

#include <unistd.h>

static void products(test_system *s) {
    int first = (int)s->rows->fst_row, count = (int)s->rows->m_loc;
    element x[N], y[N];
    product_struct comm;
    SuperMatrix twin;
    SLU_NAME(Clone_CompRowLoc_Matrix_dist)(&s->a, &twin);
    SLU_NAME(Copy_CompRowLoc_Matrix_dist)(&s->a, &twin);
    scalars(x)[0] = 2;
    SLU_NAME(ScaleAdd_CompRowLoc_Matrix_dist)(&twin, &s->a, x[0]);
    SLU_NAME(ScaleAddId_CompRowLoc_Matrix_dist)(&twin, x[0]);
    pose(s, first, count);
    for (int i = 0; i < count; i++) scalars(x)[i] = exact(first + i, 0);
    SLU_PNAME(gsmv_init)(&twin, NULL, s->grid, &comm);
    SLU_PNAME(gsmv)(0, &twin, s->grid, &comm, x, y);
    SLU_PNAME(gsmv_finalize)(&comm);
    for (int i = 0; i < count; i++) PLU_EXPECT(scalars(y)[i] == 6 * scalars(s->b)[i] + scalars(x)[i]);
    SLU_NAME(Zero_CompRowLoc_Matrix_dist)(&twin);
    PLU_EXPECT(SLU_PNAME(langs)("F", &twin, s->grid) == 0);
    Destroy_CompRowLoc_Matrix_dist(&twin);

    double one = 0, infinity = 0, squares = 0;
    for (int i = 0; i < N; i++) {
        double row = 0, column = 0;
        for (int j = 0; j < N; j++)
            row += SLU_ABS(s->dense[i][j]), column += SLU_ABS(s->dense[j][i]),
                squares += pow(SLU_ABS(s->dense[i][j]), 2);
        one = fmax(one, column), infinity = fmax(infinity, row);
    }
    PLU_EXPECT(fabs(SLU_PNAME(langs)("1", &s->a, s->grid) / one - 1) < 1e-6);
    PLU_EXPECT(fabs(SLU_PNAME(langs)("I", &s->a, s->grid) / infinity - 1) < 1e-6);
    PLU_EXPECT(fabs(SLU_PNAME(langs)("F", &s->a, s->grid) / sqrt(squares) - 1) < 1e-6);
}

typedef void reader(FILE *, int_t *, int_t *, int_t *, element **, int_t **, int_t **);

/* Writes all N x N entries after a header, and reads them back. */
static SuperMatrix through_file(const test_system *s, const char *header, int base, reader *read) {
    int_t m = 0, n = 0, nnz = 0, *rowind = NULL, *colptr = NULL;
    element *values = NULL;
    SuperMatrix a;
    FILE *file = tmpfile();
    PLU_REQUIRE(file != NULL);
    (void)fputs(header, file);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            (void)fprintf(file, "%d %d %.17g", i + base, j + base, creal(s->dense[i][j]));
            if (SLU_DTYPE == SLU_Z) (void)fprintf(file, " %.17g", cimag(s->dense[i][j]));
            (void)fputs("\r\n", file);
        }
    rewind(file);
    read(file, &m, &n, &nnz, &values, &rowind, &colptr);
    (void)fclose(file);
    for (int_t j = 0; j < n; j++)
        for (int_t k = colptr[j]; k < colptr[j + 1]; k++) PLU_EXPECT(scalars(values)[k] == s->dense[rowind[k]][j]);
    SLU_NAME(Create_CompCol_Matrix_dist)(&a, m, n, nnz, values, rowind, colptr, SLU_NC, SLU_DTYPE, SLU_GE);
    return a;
}

/* Member k is (k + 1) A. One holds a NaN, one has too short an ldB, and the rest have to be solved all the same. */
static void many_members(test_system *s, const SuperMatrix *a) {
    enum { COUNT = 14, SPOILT = 4, SHORT = 12 };
    static scalar values[COUNT][N * N];
    static element given[COUNT][2 * LD], found[COUNT][2 * LD];
    const NCformat *pattern = a->Store;
    NCformat stores[COUNT];
    SuperMatrix members[COUNT];
    handle_t handles[COUNT];
    element *b[COUNT], *x[COUNT];
    real errors[COUNT][2], *berr[COUNT], *r[COUNT] = {0}, *c[COUNT] = {0};
    int ld[COUNT], perms[COUNT][2][N] = {0}, *perm_r[COUNT], *perm_c[COUNT], info = 0;
    DiagScale_t scaled[COUNT] = {0};
    s->options.Trans = TRANS;
    pose(s, 0, N);
    for (int k = 0; k < COUNT; k++) {
        for (int p = 0; p < N * N; p++) values[k][p] = (real)(k + 1) * scalars(pattern->nzval)[p];
        for (int p = 0; p < 2 * LD; p++) scalars(given[k])[p] = (real)(k + 1) * scalars(s->b)[p];
        stores[k] = (NCformat){pattern->nnz, values[k], pattern->rowind, pattern->colptr};
        members[k] = *a;
        members[k].Store = &stores[k];
        handles[k] = (handle_t)(intptr_t)&members[k];
        b[k] = given[k], x[k] = found[k], berr[k] = errors[k], ld[k] = k == SHORT ? 1 : LD;
        perm_r[k] = perms[k][0], perm_c[k] = perms[k][1], errors[k][1] = 1;
    }
    values[SPOILT][7] = (real)NAN;
    SLU_PNAME(gssvx3d_csc_batch)
    (&s->options, COUNT, N, N, N * N, 2, handles, b, ld, r, c, perm_r, perm_c, scaled, NULL, x, ld, berr, NULL,
     &s->stat, &info);
    PLU_EXPECT(info == -2 && scalars(found[SPOILT])[3] == scalars(given[SPOILT])[3]);
    PLU_EXPECT(s->stat.panellu.analyses == 3); /* the first member's, the batch's, and that of the rest */
    for (int k = 0; k < COUNT; k++) {
        memcpy(s->b, found[k], sizeof found[k]);
        if (k != SPOILT && k != SHORT)
            PLU_EXPECT(is_solved(s, 0, N, 2) && errors[k][1] < 50 * SLU_EPSILON && scaled[k] == BOTH &&
                       r[k][N - 1] == 1 && perm_c[k][0] != perm_c[k][1]);
        free(r[k]);
        free(c[k]);
    }
}

static void whole_matrices(test_system *s) {
    const char *market = SLU_DTYPE == SLU_Z ? "%%MatrixMarket matrix coordinate complex general\n25 25 625\n"
                                            : "%%MatrixMarket matrix coordinate real general\n25 25 625\n";
    SuperMatrix all[] = {through_file(s, market, 1, SLU_NAME(readMM_dist)),
                         through_file(s, "25 25 625\n", 1, SLU_NAME(readtriple_dist)),
                         through_file(s, "", 0, SLU_NAME(readtriple_noheader)),
                         through_file(s, "25 25 626\n", 0, SLU_NAME(readtriple_dist))};
    int info = -1, ld = LD;
    for (int k = 0; k < 4; k++) {
        s->options.Trans = (trans_t)(k % 3);
        pose(s, 0, N);
        SLU_PNAME(gssvx_ABglobal)(&s->options, &all[k], &s->sp, s->b, LD, 2, s->grid, &s->lu, s->berr, &s->stat, &info);
        PLU_EXPECT(k < 3 ? info == 0 && is_solved(s, 0, N, 2) : info == -2);
    }
    element given[MOST_COLUMNS * LD], *b = given, *x = s->b;
    handle_t handle = (handle_t)(intptr_t)&all[0];
    real *berr = s->berr;
    SLU_NAME(Copy_Dense_Matrix_dist)(N, 2, s->b, LD, given, LD);
    memset(s->b, 0, sizeof s->b);
    SLU_PNAME(gssvx3d_csc_batch)
    (&s->options, 1, N, N, N * N, 2, &handle, &b, &ld, &s->sp.R, &s->sp.C, &s->sp.perm_r, &s->sp.perm_c,
     &s->sp.DiagScale, NULL, &x, &ld, &berr, NULL, &s->stat, &info);
    PLU_EXPECT(info == 0 && is_solved(s, 0, N, 2));
    many_members(s, &all[0]);
    for (int k = 0; k < 4; k++) Destroy_CompCol_Matrix_dist(&all[k]);
}

static void printing(void) {
    char text[128] = "";
    SuperMatrix a;
    FILE *file = tmpfile();
    const int output = dup(STDOUT_FILENO);
    SLU_NAME(Create_CompRowLoc_Matrix_dist)
    (&a, 3, 3, 1, 1, 2, (element *)(scalar[]){4}, (int_t[]){1}, (int_t[]){0, 1}, SLU_NR_loc, SLU_DTYPE, SLU_GE);
    PLU_REQUIRE(file && fflush(stdout) == 0 && dup2(fileno(file), STDOUT_FILENO) >= 0);
    PLU_EXPECT(SLU_NAME(Print_CompRowLoc_Matrix_dist)(&a) == 0);
    PLU_REQUIRE(fflush(stdout) == 0 && dup2(output, STDOUT_FILENO) >= 0 && close(output) == 0);
    PLU_EXPECT(pread(fileno(file), text, sizeof text - 1, 0) > 0 && strstr(text, "1 entries\n2 1 4"));
    (void)fclose(file);
    Destroy_SuperMatrix_Store_dist(&a);
}

/* The 2 x 3 matrix [1 0 2; 0 0 3]. */
static void conversions(void) {
    scalar by_rows[] = {2, 1, 3};
    int_t colind[] = {2, 0, 2}, rowptr[] = {0, 2, 3}, *rowind = NULL, *colptr = NULL;
    element *values = NULL;
    SuperMatrix dense;
    SLU_NAME(CompRow_to_CompCol_dist)(2, 3, 3, (element *)by_rows, colind, rowptr, &values, &rowind, &colptr);
    PLU_EXPECT(memcmp(colptr, (int_t[]){0, 1, 1, 3}, 4 * sizeof *colptr) == 0);
    for (int k = 0; k < 3; k++) PLU_EXPECT(scalars(values)[k] == k + 1 && rowind[k] == k / 2);
    SLU_NAME(Create_Dense_Matrix_dist)(&dense, 2, 1, values, 3, SLU_DN, SLU_DTYPE, SLU_GE);
    PLU_EXPECT(dense.nrow == 2 && ((DNformat *)dense.Store)->lda == 3 && ((DNformat *)dense.Store)->nzval == values);
    Destroy_SuperMatrix_Store_dist(&dense);
    superlu_free_dist(values);
    superlu_free_dist(rowind);
    superlu_free_dist(colptr);
    SLU_NAME(CompRow_to_CompCol_dist)(2, 2, 3, (element *)by_rows, colind, rowptr, &values, &rowind, &colptr);
    PLU_EXPECT(!values && !rowind && !colptr);
}

static void memory_in_use(test_system *s) {
    superlu_dist_mem_usage_t usage;
    PLU_EXPECT(SLU_NAME(QuerySpace_dist)(N, &s->lu, s->grid, &s->stat, &usage) == 0 && usage.total == 0);
    PLU_EXPECT(solves(s, 1) && SLU_NAME(QuerySpace_dist)(N, &s->lu, s->grid, &s->stat, &usage) == 0);
    PLU_EXPECT(usage.for_lu == s->stat.current_buffer && usage.for_lu > N * sizeof(element) && usage.nnzL > 0);
}

void test_helpers(gridinfo_t *grid) {
    test_system s;
    open_system(&s, grid);
    products(&s);
    conversions();
    printing();
    memory_in_use(&s);
    whole_matrices(&s);
    close_system(&s);
}
