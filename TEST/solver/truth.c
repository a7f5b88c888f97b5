/* truth.c: thousands of small systems against references, as they are and with rows and columns scaled by powers of
 * two. The status is known beforehand, so the scales must not change it.
 * Usage: test_solver_truth DEVICE [TRIALS [FIRST]] */
#include "solver/families.h"
#include "solver/models.h"
#include "solver/team.h"

typedef struct {
    int number, n;
    family kind;
    plu_type type;
    plu_transpose op;
    uint64_t seed;
    square a, inverse; /* the solver gets the matrix of which `a`, once scaled, is the op */
    precise b[MOST_ORDER], determinant;
    double scales[2][MOST_ORDER]; /* of a's rows and columns */
    bool scaled;
    matrix given;
    plu_solver *s;
} trial;

static int exports[2]; /* that are right in the caller's units, or say that they are not */

#define EXPECT_IN(t, condition)                                                                                        \
    PLU_EXPECT_THAT(condition, "trial %d (family %d, n = %d, type %d, %s): not %s; %s", (t)->number, (t)->kind,        \
                    (t)->n, (t)->type, (t)->scaled ? "scaled" : "as it is", #condition, plu_message((t)->s))

/* A symmetric matrix has one more round, with scales that keep it so. */
static int rounds_of(const trial *t) {
    for (int k = 0; k < t->n * t->n; k++)
        if (t->a[k / t->n][k % t->n] != t->a[k % t->n][k / t->n]) return 2;
    return 3;
}

static void open_trial(trial *t, int scaled) {
    double twos = !scaled ? 0 : plu_is_single(t->type) ? 12 : (double[]){10, 50, 150}[plu_test_below(&t->seed, 3)];
    for (int k = 0; k < 2 * t->n; k++) t->scales[k % 2][k / 2] = exp2(round(twos * plu_test_uniform(&t->seed)));
    if (scaled == 2) memcpy(t->scales[1], t->scales[0], sizeof t->scales[0]);
    t->scaled = scaled, t->given = matrix_new(t->n, t->type);
    for (int k = 0; k < t->n * t->n; k++) {
        int i = k / t->n, j = k % t->n;
        double complex value = (double complex)t->a[i][j] * t->scales[0][i] * t->scales[1][j];
        if (t->op == PLU_CONJUGATE_TRANSPOSE) value = conj(value);
        if (value != 0) matrix_add(&t->given, t->op ? j : i, t->op ? i : j, value);
    }
    t->s = team_solver(t->number % 11 ? "" : "precision=mixed");
}

static void close_trial(trial *t) {
    plu_destroy(t->s);
    matrix_free(&t->given);
}

/* Gives x in the units of `a`, and the backward error. */
static plu_status solve(trial *t, precise *solution, double *error) {
    plu_dense b = vectors_new(t->n, 1, t->type), x = vectors_new(t->n, 1, t->type);
    for (int i = 0; i < t->n; i++) vectors_put(&b, i, 0, (double complex)t->b[i] * t->scales[0][i]);
    plu_status status = team_solve(t->s, t->op, &b, &x);
    for (int j = 0; j < t->n; j++) solution[j] = vectors_at(&x, j, 0) * t->scales[1][j];
    *error = backward_error(&t->given, t->op, &b, &x);
    free(b.values), free(x.values);
    return status;
}

/* y = m x, and size = |m||x| */
static void multiply(int n, square m, const precise *x, precise *y, precise *size) {
    for (int i = 0; i < n; i++) {
        y[i] = size[i] = 0;
        for (int j = 0; j < n; j++) y[i] += m[i][j] * x[j], size[i] += cabsl(m[i][j] * x[j]);
    }
}

static long double largest_of(int n, const precise *x) {
    long double largest = 0;
    for (int i = 0; i < n; i++) largest = fmaxl(largest, cabsl(x[i]));
    return largest;
}

/* The reference of a general matrix has its own noise in place of zeros. */
static void check_solution(trial *t) {
    precise x[MOST_ORDER], exact[MOST_ORDER], size[MOST_ORDER], bound[MOST_ORDER], rest[MOST_ORDER], unused[MOST_ORDER];
    double error = 0;
    EXPECT_IN(t, solve(t, x, &error) == PLU_OK);
    EXPECT_IN(t, error <= tolerance_of(t->type));
    multiply(t->n, t->inverse, t->b, exact, unused);
    multiply(t->n, t->a, exact, rest, size);
    for (int i = 0; i < t->n; i++) rest[i] = t->b[i] - rest[i];
    multiply(t->n, t->inverse, rest, bound, unused);
    for (int i = 0; i < t->n; i++) exact[i] += bound[i];
    multiply(t->n, t->inverse, size, unused, bound);
    long double noise = t->kind <= WEAK_DIAGONAL ? 1e-17L * largest_of(t->n, bound) : 0, floor = 1e-280L;
    if (plu_is_single(t->type)) floor = 1e-28L;
    bool entrywise = true;
    for (int i = 0; i < t->n; i++)
        entrywise &= cabsl(x[i] - exact[i]) <= 3 * tolerance_of(t->type) * creall(bound[i]) + noise + floor;
    EXPECT_IN(t, entrywise);
}

static long double determinant_condition(int n, square a, square inverse, bool pivoted) {
    long double sum = 0;
    for (int k = 0; k < n * n; k++) sum += cabsl(a[k / n][k % n] * inverse[k % n][k / n]);
    for (int k = 0; k < n * n; k++)
        if (cabsl(inverse[k / n][k % n]) > 1e14 && pivoted) return HUGE_VALL; /* the reference may be noise */
    return sum;
}

/* Partial pivoting is stable only in norm. A determinant that rests on tiny entries loses as many digits as they are
 * tiny, more than a long double has to spare. */
static precise quadruple_determinant(int n, square a) {
    typedef _Complex float quadruple __attribute__((mode(TC)));
    quadruple work[MOST_ORDER][MOST_ORDER], determinant = 1;
    for (int k = 0; k < n * n; k++) work[k / n][k % n] = a[k / n][k % n];
    for (int k = 0; k < n; k++) {
        int best = k;
        for (int i = k; i < n; i++) best = cabsl((precise)work[i][k]) > cabsl((precise)work[best][k]) ? i : best;
        for (int j = k; j < n; j++) {
            const quadruple held = work[k][j];
            work[k][j] = work[best][j], work[best][j] = held;
        }
        determinant *= best == k ? work[k][k] : -work[k][k];
        for (int i = k + 1; i < n; i++) {
            const quadruple times = work[i][k] / work[k][k];
            for (int j = k + 1; times != 0 && j < n; j++) work[i][j] -= times * work[k][j];
        }
    }
    return (precise)determinant;
}

static void check_determinant(trial *t) {
    double mantissa[2] = {0};
    int64_t exponent = 0;
    EXPECT_IN(t, plu_determinant(t->s, mantissa, &exponent) == PLU_OK);
    precise found = mantissa[0] + (t->op == PLU_CONJUGATE_TRANSPOSE ? -I : I) * mantissa[1];
    long double decades = (long double)exponent;
    for (int k = 0; k < 2 * t->n; k++) decades -= log10l(t->scales[k % 2][k / 2]);
    long double error = cabsl(found * powl(10, decades) / t->determinant - 1);
    EXPECT_IN(t, error <= pow(plu_epsilon(t->type), 2.0 / 3) * determinant_condition(t->n, t->a, t->inverse, false));
}

/* Entry (i, j) of the complement of the first m unknowns, and how far rounding A can move it, over eps. */
static precise complement_entry(trial *t, int m, square inverse, int i, int j, long double *size) {
    precise x[MOST_ORDER] = {0}, y[MOST_ORDER] = {0}, rest[MOST_ORDER], entry = t->a[i][j];
    for (int k = 0; k < m * m; k++)
        x[k / m] += inverse[k / m][k % m] * t->a[k % m][j], y[k % m] += t->a[i][k / m] * inverse[k / m][k % m];
    for (int k = 0; k < m; k++) rest[k] = t->a[k][j];
    for (int k = 0; k < m * m; k++) rest[k / m] -= t->a[k / m][k % m] * x[k % m];
    for (int k = 0; k < m; k++) entry -= y[k] * rest[k]; /* the inverse is only right in norm */
    *size = cabsl(t->a[i][j]);
    for (int k = 0; k < m; k++) entry -= t->a[i][k] * x[k], *size += cabsl(t->a[i][k] * x[k]);
    for (int k = 0; k < m * m; k++)
        if (t->a[k / m][k % m] != 0) *size += cabsl(y[k / m] * t->a[k / m][k % m] * x[k % m]);
    return entry;
}

/* The complement is right in the largest norm of the unscaled matrix. */
static void check_schur(trial *t) {
    static square inverse;
    int32_t count = 1 + (int32_t)plu_test_below(&t->seed, t->n - 1), m = t->n - count, border[MOST_ORDER];
    if (square_invert(m, t->a, t->kind <= WEAK_DIAGONAL, inverse) == 0 ||
        determinant_condition(m, t->a, inverse, t->kind <= WEAK_DIAGONAL) > 1 / sqrt(plu_epsilon(t->type)))
        return;
    for (int k = 0; k < count; k++) border[k] = m + k;
    plu_dense complement = vectors_new(count, count, t->type);
    EXPECT_IN(t, plu_set_schur(t->s, count, border, PLU_INT32, 0) == PLU_OK);
    EXPECT_IN(t, solver_factor(t->s, &t->given) == PLU_OK && plu_schur(t->s, &complement) == PLU_OK);
    long double error = 0, largest = 0;
    for (int k = 0; k < count * count; k++) {
        int i = m + k / count, j = m + k % count;
        long double size = 0;
        precise found = vectors_at(&complement, (t->op ? j : i) - m, (t->op ? i : j) - m);
        found = (t->op == PLU_CONJUGATE_TRANSPOSE ? conjl(found) : found) / t->scales[0][i] / t->scales[1][j];
        long double difference = cabsl(found - complement_entry(t, m, inverse, i, j, &size));
        error = difference <= error ? error : difference, largest = fmaxl(largest, size);
    }
    EXPECT_IN(t, error <= pow(plu_epsilon(t->type), 2.0 / 3) * largest);
    free(complement.values);
}

/* L U is the scaled and permuted A, null pivots or not, and unless the status says otherwise in the caller's units too.
 */
static void check_factors(trial *t) {
    static square product;
    const plu_factors *f = NULL;
    const plu_status status = plu_get_factors(t->s, &f);
    if (!EXPECT_IN(t, f && (status == PLU_OK || (status == PLU_INACCURATE && t->kind != TRIANGULAR)))) return;
    exports[status != PLU_OK]++;
    const int64_t *l_start = f->l.col, *l_row = f->l.row, *u_start = f->u.row, *u_col = f->u.col;
    memset(product, 0, sizeof product);
    for (int k = 0; k < t->n; k++)
        for (int64_t p = l_start[k]; p < l_start[k + 1]; p++)
            for (int64_t q = u_start[k]; q < u_start[k + 1]; q++)
                product[f->row_order[l_row[p]]][f->col_order[u_col[q]]] +=
                    plu_value_at(f->l.values, t->type, p) * plu_value_at(f->u.values, t->type, q);
    for (int64_t k = 0; k < t->given.nnz; k++) {
        int32_t i = t->given.row[k], j = t->given.col[k];
        product[i][j] -= f->row_scale[i] * matrix_value(&t->given, k) * f->col_scale[j];
    }
    long double error = 0, unscaled = 0, largest = 0;
    for (int k = 0; k < t->n * t->n; k++) {
        error = fmaxl(error, cabsl(product[k / t->n][k % t->n]));
        unscaled =
            fmaxl(unscaled, cabsl(product[k / t->n][k % t->n]) / f->row_scale[k / t->n] / f->col_scale[k % t->n]);
    }
    for (int64_t k = 0; k < t->given.nnz; k++) largest = fmaxl(largest, cabs(matrix_value(&t->given, k)));
    EXPECT_IN(t, status != PLU_OK || largest == 0 || unscaled <= pow(plu_epsilon(t->type), 2.0 / 3) * t->n * largest);
    EXPECT_IN(t, error <= pow(plu_epsilon(t->type), 2.0 / 3) * t->n);
}

/* Returns false if the matrix drawn is too near a singular one to know its verdict. */
static bool run_regular(trial *t) {
    t->determinant = square_invert(t->n, t->a, t->kind <= WEAK_DIAGONAL, t->inverse);
    if (t->determinant == 0 ||
        determinant_condition(t->n, t->a, t->inverse, t->kind <= WEAK_DIAGONAL) > pow(plu_epsilon(t->type), -0.6))
        return false;
    for (int i = 0; i < t->n; i++)
        if (plu_is_single(t->type) && largest_of(t->n, t->inverse[i]) > 1e15) return false; /* x may overflow */
    if (t->kind == WEAK_DIAGONAL) t->determinant = quadruple_determinant(t->n, t->a);
    bool sparse = plu_test_below(&t->seed, 2);
    for (int i = 0; i < t->n; i++) t->b[i] = sparse ? 0 : (float complex)random_scalar(t->type, &t->seed);
    t->b[plu_test_below(&t->seed, t->n)] = 1;
    for (int scaled = 0; scaled < rounds_of(t); scaled++) {
        open_trial(t, scaled);
        EXPECT_IN(t, team_factor(t->s, &t->given) == PLU_OK);
        check_solution(t);
        check_determinant(t);
        if (team_is_alone()) check_factors(t);
        if (team_is_alone() && t->number % 2) check_solution(t); /* the export may have factored again */
        if (team_is_alone()) check_schur(t);
        close_trial(t);
    }
    return true;
}

static void check_in_range(trial *t) {
    precise x[MOST_ORDER], product[MOST_ORDER], size[MOST_ORDER];
    double error = 0;
    bool sparse = plu_test_below(&t->seed, 2);
    for (int j = 0; j < t->n; j++) x[j] = sparse && j % 5 ? 0 : plu_test_below(&t->seed, 17) - 8;
    multiply(t->n, t->a, x, t->b, size);
    EXPECT_IN(t, solve(t, x, &error) == PLU_NEAR_SINGULAR);
    multiply(t->n, t->a, x, product, size);
    for (int i = 0; i < t->n; i++) product[i] -= t->b[i];
    EXPECT_IN(t, largest_of(t->n, product) <= sqrt(plu_epsilon(t->type)) * largest_of(t->n, t->b));
}

/* One entry moves b out of the range, if the rank says so. Far enough, as the null vectors may be small there. */
static void check_out_of_range(trial *t, int rank) {
    precise x[MOST_ORDER];
    double error = 0;
    int row = (int)plu_test_below(&t->seed, t->n);
    for (int i = 0; i < t->n; i++) t->a[i][t->n] = i == row;
    if (square_rank(t->n, t->n + 1, t->a) == rank) return;
    for (int i = 0; i < t->n; i++) t->b[i] = i == row;
    plu_status status = solve(t, x, &error);
    EXPECT_IN(t, status == PLU_SINGULAR);
}

static void check_null_space(trial *t, int deficiency) {
    int64_t found = 0;
    double mantissa[2] = {1, 1};
    EXPECT_IN(t, plu_determinant(t->s, mantissa, &found) == PLU_NEAR_SINGULAR && mantissa[0] == 0);
    if (!EXPECT_IN(t, plu_rank_deficiency(t->s, &found) == PLU_OK && found == deficiency)) return;
    plu_dense basis = vectors_new(t->n, deficiency, t->type);
    EXPECT_IN(t, team_null_space(t->s, t->op, &basis) == PLU_OK);
    for (int k = 0; k < deficiency; k++) {
        precise x[MOST_ORDER], product[MOST_ORDER], size[MOST_ORDER];
        for (int j = 0; j < t->n; j++) x[j] = vectors_at(&basis, j, k) * t->scales[1][j];
        multiply(t->n, t->a, x, product, size);
        EXPECT_IN(t, largest_of(t->n, product) <= sqrt(plu_epsilon(t->type)) * largest_of(t->n, x));
    }
    EXPECT_IN(t, t->scaled || independence(&basis) > sqrt(plu_epsilon(t->type)));
    free(basis.values);
}

static void run_singular(trial *t) {
    int rank = square_rank(t->n, t->n, t->a);
    for (int scaled = 0; scaled < rounds_of(t); scaled++) {
        open_trial(t, scaled);
        solver_set(t->s, "structural_check=off");
        EXPECT_IN(t, team_factor(t->s, &t->given) == PLU_OK);
        check_in_range(t);
        check_out_of_range(t, rank);
        check_null_space(t, t->n - rank);
        if (team_is_alone()) check_factors(t);
        close_trial(t);
    }
}

/* In float, what is left of a singular matrix is often nearly singular too, unless it is very small. */
static bool run_trial(int number) {
    static trial t;
    t = (trial){.number = number, .kind = (family)(number % FAMILIES), .seed = (uint64_t)number << 32};
    t.type = (plu_type[]){PLU_DOUBLE, PLU_DOUBLE, PLU_COMPLEX_DOUBLE, PLU_FLOAT, PLU_COMPLEX_FLOAT}[number % 5];
    t.op = (plu_transpose)(number % 3);
    int most = t.kind >= DEPENDENT && plu_is_single(t.type) ? 6 : number % 4 ? 12 : MOST_ORDER - 1;
    t.n = 2 + (int)plu_test_below(&t.seed, most - 1);
    family_fill(t.kind, t.n, t.type, &t.seed, t.a);
    if (t.kind < DEPENDENT) return run_regular(&t);
    run_singular(&t);
    return true;
}

int main(int argc, char **argv) {
    team_start(argc, argv);
    int count = test_small ? 14 : strcmp(test_device, "cpu") == 0 && team_is_alone() ? 5000 : 280, known = 0;
    if (argc > 2) count = (int)strtol(argv[2], NULL, 10);
    int first = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 0;
    for (int number = first; number < first + count; number++) known += run_trial(number);
    /* Errors that one probe sees diluted, in Schur complements, a determinant and exported factors; a triangular
     * A11 whose first factors feign a null vector; and a determinant that partial pivoting misses by ten digits. */
    static const int RARE[] = {26272, 45788, 104840, 78898, 98047, 206150, 208616, 536355};
    for (size_t k = 0; count == 5000 && k < sizeof RARE / sizeof *RARE; k++) run_trial(RARE[k]);
    PLU_EXPECT_THAT(known > count * 3 / 4, "only %d of %d trials had a known verdict", known, count);
    PLU_EXPECT_THAT(exports[1] <= 1 + exports[0] / 200, "%d of %d exports are inaccurate", exports[1],
                    exports[0] + exports[1]);
    return team_finish();
}
