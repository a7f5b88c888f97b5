/* system.c: see system.h. */
#include "system.h"

static bool are_neighbours(int i, int j) { return abs(i / SIDE - j / SIDE) + abs(i % SIDE - j % SIDE) <= 1; }

static scalar number(double re, double im) { return (scalar)(re + im * I); }

scalar exact(int row, int column) { return number(1 + (row * 7 + column) % 5, row % 3 - 1); }

void distribute(test_system *s) {
    int ranks = 0, rank = s->grid->iam;
    MPI_Comm_size(s->grid->comm, &ranks);
    int first = rank == 1 ? 2 * N / ranks : rank * N / ranks, end = (rank + 1 + (rank == 0 && ranks > 1)) * N / ranks;
    int_t *colind = NULL, *rowptr = NULL, count = 0;
    element *values = NULL;
    SLU_NAME(allocateA_dist)(N, N * N, &values, &colind, &rowptr);
    rowptr[0] = 0;
    for (int i = first; i < end; rowptr[++i - first] = count)
        for (int j = N - 1; j >= 0; j--)
            if (are_neighbours(i, j) || s->dense[i][j] != 0)
                scalars(values)[count] = s->dense[i][j], colind[count++] = j;
    Destroy_CompRowLoc_Matrix_dist(&s->a);
    SLU_NAME(Create_CompRowLoc_Matrix_dist)
    (&s->a, N, N, count, end - first, first, values, colind, rowptr, SLU_NR_loc, SLU_DTYPE, SLU_GE);
    s->rows = s->a.Store;
}

void fill(test_system *s, int version) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            s->dense[i][j] = !are_neighbours(i, j) ? 0
                                                   : (scalar)(1 + i % 3) * (i == j  ? number(6 + version, 1)
                                                                            : i < j ? number(-1.5, 0.5)
                                                                                    : number(-0.25 * version, 0));
    distribute(s);
}

void open_system(test_system *s, gridinfo_t *grid) {
    memset(s, 0x5a, sizeof *s); /* callers do not clear their structures */
    s->grid = grid, s->a = (SuperMatrix){0};
    set_default_options_dist(&s->options);
    s->options.PrintStat = NO;
    SLU_NAME(ScalePermstructInit)(N, N, &s->sp);
    SLU_NAME(LUstructInit)(N, &s->lu);
    PStatInit(&s->stat);
    fill(s, 0);
}

/* Twice over, which has to be harmless. */
void close_system(test_system *s) {
    for (int pass = 0; pass < 2; pass++) {
        Destroy_CompRowLoc_Matrix_dist(&s->a);
        SLU_NAME(ScalePermstructFree)(&s->sp);
        SLU_NAME(Destroy_LU)(0, s->grid, &s->lu);
        SLU_NAME(LUstructFree)(&s->lu);
        SLU_NAME(SolveFinalize)(&s->options, &s->sv);
        PStatFree(&s->stat);
    }
}

void pose(test_system *s, int first, int count) {
    trans_t op = s->options.Trans;
    for (int c = 0; c < MOST_COLUMNS; c++)
        for (int i = first; i < first + count; i++) {
            scalar sum = 0;
            for (int j = 0; j < N; j++)
                sum += (op == NOTRANS ? s->dense[i][j]
                        : op == TRANS ? s->dense[j][i]
                                      : SLU_CONJ(s->dense[j][i])) *
                       exact(j, c);
            scalars(s->b)[c * LD + i - first] = sum;
        }
}

bool is_solved(const test_system *s, int first, int count, int nrhs) {
    bool solved = true;
    for (int c = 0; c < nrhs; c++)
        for (int i = 0; i < count; i++)
            solved &= SLU_ABS(scalar_of(s->b[c * LD + i]) - exact(first + i, c)) <= 500 * SLU_EPSILON;
    return solved;
}

int drive(test_system *s, int nrhs) {
    int info = INT_MIN;
    SLU_PNAME(gssvx)
    (&s->options, &s->a, &s->sp, nrhs ? s->b : NULL, LD, nrhs, s->grid, &s->lu, &s->sv, nrhs ? s->berr : NULL, &s->stat,
     &info);
    return info;
}

bool solves(test_system *s, int nrhs) {
    int first = (int)s->rows->fst_row, count = (int)s->rows->m_loc;
    pose(s, first, count);
    int info = drive(s, nrhs);
    if (info != 0) printf("info = %d: %s\n", info, s->stat.panellu.message);
    return info == 0 && is_solved(s, first, count, nrhs);
}
