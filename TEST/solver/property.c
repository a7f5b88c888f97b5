/* property.c: random patterns, scalings and options in all four types, against dense elimination.
 * A is diag(r) A0 diag(c) with powers of two, so the reference is worked out on the well-scaled A0. */
#include "solver/problem.h"

typedef struct {
    uint64_t seed;
    int number;
    matrix a;
    double *r, *c;
    double complex *inverse;        /* of A0 */
    double complex log_determinant; /* of A */
    double condition;               /* of A0 */
    plu_solver *s;
} trial;

#define EXPECT_IN(t, condition)                                                                                        \
    PLU_EXPECT_THAT(condition, "trial %d: %s: %s", (t)->number, #condition, plu_message((t)->s))

static int32_t below(trial *t, int64_t bound) { return (int32_t)plu_test_below(&t->seed, bound); }

static void shuffle(trial *t, int32_t *list, int32_t n, bool really) {
    for (int32_t k = 0; k < n; k++) {
        int32_t other = really ? below(t, k + 1) : k;
        list[k] = list[other], list[other] = k;
    }
}

/* Gauss-Jordan steps with partial pivoting on the first `count` rows of [M | I]. Returns the logarithm of det(M11).
 * With count = n the right half becomes the inverse; otherwise the Schur complement is left in M's corner. */
static double complex eliminate(double complex *m, int64_t n, int64_t cols, int64_t count) {
    double complex log_determinant = 0;
    for (int64_t k = 0; k < count; k++) {
        int64_t p = k;
        for (int64_t i = k; i < count; i++)
            if (cabs(m[i + k * n]) > cabs(m[p + k * n])) p = i;
        double complex pivot = m[p + k * n];
        log_determinant += clog(p == k ? pivot : -pivot);
        for (int64_t j = cols - 1; j >= k; j--) {
            double complex *column = m + j * n, top = column[p] / pivot;
            column[p] = column[k], column[k] = top;
            for (int64_t i = 0; top != 0 && j > k && i < n; i++)
                if (i != k) column[i] -= top * m[(i == p ? k : i) + k * n];
        }
    }
    return log_determinant;
}

static double norm1(const double complex *m, int64_t n, const double *r, const double *c) {
    double norm = 0;
    for (int64_t j = 0; j < n; j++) {
        double sum = 0;
        for (int64_t i = 0; i < n; i++) sum += cabs(m[i + j * n]) / (r ? r[i] * c[j] : 1);
        norm = isnan(sum) ? HUGE_VAL : fmax(norm, sum);
    }
    return norm;
}

static void make_matrix(trial *t, plu_type type) {
    int32_t n = 1 + below(t, below(t, 4) ? 24 : 90), kind = below(t, 4),
            range = below(t, 3) * (plu_is_single(type) ? 6 : 25);
    int32_t *partner = test_array(n, sizeof *partner);
    double complex *m = test_array(2 * (int64_t)n * n, sizeof *m);
    shuffle(t, partner, n, kind == 1);
    t->a = matrix_new(n, type), t->r = test_array(n, sizeof *t->r), t->c = test_array(n, sizeof *t->c);
    for (int32_t k = 0; k < (1 + kind) * n; k++) {
        int32_t i = below(t, n), j = below(t, kind == 2 ? n - n / 4 : n);
        m[i + j * n] = random_scalar(type, &t->seed);
        if (kind >= 2) m[j + i * n] = kind == 2 ? m[i + j * n] : -m[i + j * n];
    }
    for (int32_t i = 0; i < n; i++) {
        if (kind < 2 || (kind == 2 && i < n - n / 4)) m[i + partner[i] * n] = 1.5 + random_scalar(type, &t->seed);
        if (kind == 2 && i >= n - n / 4) m[i + (n - 1 - i) * n] = m[n - 1 - i + i * n] = 1;
        t->r[i] = ldexp(1, below(t, 2 * range + 1) - range), t->c[i] = ldexp(1, below(t, 2 * range + 1) - range);
        m[(n + i) * n + i] = 1;
    }
    for (int32_t i = 0; kind == 2 && t->number / 4 % 2 && i < n; i++) { /* symmetric, but for Dirichlet rows */
        t->c[i] = t->r[i];
        for (int32_t j = 0; i % 5 == 4 && i < n / 2 && i >= n / 4 && j < n; j++) m[i + j * n] = i == j;
    }
    for (int32_t k = 0; k < n * n; k++) {
        if (m[k] == 0) continue;
        matrix_add(&t->a, k % n, k / n, t->r[k % n] * m[k] * t->c[k / n]);
        m[k] = matrix_value(&t->a, t->a.nnz - 1) / t->r[k % n] / t->c[k / n];
    }
    t->condition = norm1(m, n, NULL, NULL);
    t->log_determinant = eliminate(m, n, 2 * (int64_t)n, n);
    memmove(m, m + (int64_t)n * n, (size_t)n * (size_t)n * sizeof *m);
    t->inverse = m;
    t->condition *= norm1(m, n, NULL, NULL);
    for (int32_t i = 0; i < n; i++) t->log_determinant += log(t->r[i] * t->c[i]);
    free(partner);
}

static void choose_options(trial *t) {
    static const char *const options[] = {"ordering=natural",  "ordering=metis",       "ordering=dissection",
                                          "matching=on",       "pivoting=search",      "precision=mixed",
                                          "pivot_threshold=1", "pivot_threshold=0.001"};
    t->s = solver_new("");
    for (int k = below(t, 3); k > 0; k--) solver_set(t->s, options[below(t, sizeof options / sizeof *options)]);
    if (below(t, 6) > 0) return;
    int32_t *order = test_array(t->a.n, sizeof *order);
    shuffle(t, order, t->a.n, true);
    EXPECT_OK(t->s, plu_set_ordering(t->s, t->a.n, order, PLU_INT32, 0));
    free(order);
}

/* A right-hand side of the size of op(A)'s rows, and the reference solution for it. */
static void pose(trial *t, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    int64_t n = t->a.n;
    const double *in = op == PLU_NO_TRANSPOSE ? t->r : t->c, *out = op == PLU_NO_TRANSPOSE ? t->c : t->r;
    for (int64_t j = 0; j < b->cols; j++) {
        for (int64_t i = 0; i < n; i++) vectors_put(b, i, j, in[i] * random_scalar(b->type, &t->seed));
        for (int64_t i = 0; i < n; i++) {
            double complex sum = 0;
            for (int64_t k = 0; k < n; k++) {
                double complex entry = t->inverse[op == PLU_NO_TRANSPOSE ? i + k * n : k + i * n];
                sum += (op == PLU_CONJUGATE_TRANSPOSE ? conj(entry) : entry) * vectors_at(b, k, j) / in[k];
            }
            vectors_put(x, i, j, sum / out[i]);
        }
    }
}

static void check_solve(trial *t) {
    plu_transpose op = (plu_transpose)below(t, 3);
    int64_t n = t->a.n, cols = below(t, 12) ? 1 + below(t, 3) : 35;
    plu_dense b = vectors_new(n + 2, cols, t->a.type), x = vectors_new(n + 1, cols, b.type),
              exact = vectors_new(n, cols, b.type);
    double bound = 0;
    b.ld = b.rows, x.ld = x.rows, b.rows = x.rows = n;
    pose(t, op, &b, &exact);
    EXPECT_IN(t, plu_solve(t->s, op, &b, &x) == PLU_OK);
    EXPECT_IN(t, backward_error(&t->a, op, &b, &x) <= tolerance_of(b.type));
    b.cols = x.cols = exact.cols = 1;
    vectors_put(&x, 0, 0, 1.001 * vectors_at(&x, 0, 0));
    EXPECT_IN(t, plu_forward_error(t->s, op, &b, &x, &bound) == PLU_OK);
    EXPECT_IN(t, vectors_distance(&exact, &x) <= 3 * bound);
    free(b.values), free(x.values), free(exact.values);
}

static void check_figures(trial *t) {
    double mantissa[2] = {0}, estimate = 0, slack = 1e3 * t->condition * pow(plu_epsilon(t->a.type), 0.9);
    int64_t exponent = 0;
    double complex *dense = matrix_dense(&t->a);
    double condition = norm1(dense, t->a.n, NULL, NULL) * norm1(t->inverse, t->a.n, t->c, t->r);
    EXPECT_IN(t, plu_condition(t->s, &estimate) == PLU_OK);
    EXPECT_IN(t, estimate <= 1.1 * condition && estimate >= condition / 10);
    EXPECT_IN(t, plu_determinant(t->s, mantissa, &exponent) == PLU_OK);
    double complex found = mantissa[0] + mantissa[1] * (double complex)I;
    EXPECT_IN(t, cabs(found) >= 1 && cabs(found) < 10);
    EXPECT_IN(t, cabs(found / cexp(t->log_determinant - (double)exponent * log(10)) - 1) < fmin(slack, 0.01));
    free(dense);
}

static void check_factors(trial *t) {
    const plu_factors *f = NULL;
    int64_t n = t->a.n;
    const plu_status status = plu_get_factors(t->s, &f);
    bool has_units = false; /* only they can leave factors that are right for the scaled A alone */
    for (int64_t i = 0; i < n; i++) has_units |= t->r[i] != 1 || t->c[i] != 1;
    if (!EXPECT_IN(t, f && (status == PLU_OK || (status == PLU_INACCURATE && has_units)))) return;
    const int64_t *l_start = f->l.col, *l_row = f->l.row, *u_start = f->u.row, *u_col = f->u.col;
    double complex *a = matrix_dense(&t->a), *product = test_array(n * n, sizeof *product);
    double *size = test_array(n * n, sizeof *size), *shares = test_array(n * n, sizeof *shares);
    /* The picture is the plan's, and a symmetric interchange moves a column too. */
    bool columns_moved = !result_is(t->s, "factorization", "lu") && result(t->s, "interchanged_pivots") > 0;
    bool sound = l_start[n] == f->l.nnz && u_start[n] == f->u.nnz && plu_get_density(t->s, (int)n, shares) == PLU_OK;
    for (int64_t k = 0; k < n; k++) {
        sound = sound && l_row[l_start[k]] == k && plu_value_at(f->l.values, t->a.type, l_start[k]) == 1 &&
                u_col[u_start[k]] == k;
        for (int64_t p = l_start[k]; p < l_start[k + 1]; p++)
            for (int64_t q = u_start[k]; q < u_start[k + 1]; q++) {
                double complex term = plu_value_at(f->l.values, t->a.type, p) * plu_value_at(f->u.values, t->a.type, q);
                product[l_row[p] + n * u_col[q]] += term, size[l_row[p] + n * u_col[q]] += cabs(term);
                sound = sound && (p == l_start[k] || l_row[p] > l_row[p - 1]) &&
                        (q == u_start[k] || u_col[q] > u_col[q - 1]);
                sound = sound && (columns_moved || shares[k * n + u_col[q]] == 1);
            }
    }
    for (int64_t k = 0; k < n * n; k++) {
        int64_t i = f->row_order[k % n], j = f->col_order[k / n];
        double miss = cabs(f->row_scale[i] * a[i + n * j] * f->col_scale[j] - product[k]);
        sound = sound && miss <= 100 * plu_epsilon(t->a.type) * (size[k] + 1);
    }
    EXPECT_IN(t, sound);
    free(a), free(product), free(size), free(shares);
}

/* G is B2 less a product, and keeps the rounding of both however far they cancel. */
static bool solves_complement(const plu_dense *schur, plu_transpose op, const plu_dense *x2, const plu_dense *g,
                              const plu_dense *b, const int32_t *border, double slack) {
    bool solves = true;
    for (int64_t k = 0; k < g->rows * g->cols; k++) {
        const int64_t i = k % g->rows, column = k / g->rows;
        double complex rest = vectors_at(g, i, column);
        double size = cabs(rest);
        for (int64_t j = 0; j < g->rows; j++) {
            const double complex entry = op == PLU_NO_TRANSPOSE ? vectors_at(schur, i, j) : vectors_at(schur, j, i);
            const double complex term =
                (op == PLU_CONJUGATE_TRANSPOSE ? conj(entry) : entry) * vectors_at(x2, j, column);
            rest -= term, size += cabs(term);
        }
        solves &= cabs(rest) <= slack * size + 2 * plu_epsilon(g->type) * cabs(vectors_at(b, border[i], column));
    }
    return solves;
}

/* Solves by the two halves, with the reference for x2, and sees that this x2 solves S x2 = g. */
static void check_halves(trial *t, const int32_t *border, const plu_dense *schur, double slack) {
    plu_transpose op = (plu_transpose)below(t, 3);
    int64_t count = schur->rows, cols = below(t, 8) ? 2 : 34;
    plu_dense b = vectors_new(t->a.n, cols, t->a.type), exact = vectors_new(t->a.n, cols, b.type);
    plu_dense g = vectors_new(count, cols, b.type), x2 = vectors_new(count, cols, b.type);
    pose(t, op, &b, &exact);
    for (int64_t k = 0; k < count * cols; k++)
        vectors_put(&x2, k % count, k / count, vectors_at(&exact, border[k % count], k / count));
    EXPECT_IN(t, plu_schur_forward(t->s, op, &b, &g) == PLU_OK);
    EXPECT_IN(t, solves_complement(schur, op, &x2, &g, &b, border, slack));
    EXPECT_IN(t, plu_schur_backward(t->s, op, &b, &x2, &b) == PLU_OK);
    EXPECT_IN(t, vectors_distance(&b, &exact) <= slack);
    free(b.values), free(exact.values), free(g.values), free(x2.values);
}

static void check_schur(trial *t) {
    int32_t n = t->a.n, count = 1 + below(t, n), inner = n - count, *order = test_array(n, sizeof *order);
    double complex *a = matrix_dense(&t->a), *m = test_array(2 * (int64_t)n * n, sizeof *m);
    plu_dense schur = vectors_new(count, count, t->a.type);
    shuffle(t, order, n, true);
    for (int32_t k = 0; k < n * n; k++)
        m[k] = a[order[k % n] + n * order[k / n]] / t->r[order[k % n]] / t->c[order[k / n]];
    for (int32_t i = 0; i < inner; i++) m[(n + i) * n + i] = 1;
    (void)eliminate(m, n, (int64_t)n + inner, inner);
    double growth = 1 + norm1(m + (int64_t)n * n, n, NULL, NULL),
           slack = 100 * plu_epsilon(t->a.type) * growth * (growth + t->condition);
    EXPECT_OK(t->s, plu_set_schur(t->s, count, order + inner, PLU_INT32, 0));
    plu_status status = solver_factor(t->s, &t->a);
    if (status == PLU_OK) status = plu_schur(t->s, &schur);
    EXPECT_IN(t, status == PLU_OK || (status == PLU_SINGULAR && !(growth < 1e4)));
    if (status == PLU_OK && slack < 0.1) {
        double miss = 0;
        for (int32_t k = 0; k < count * count; k++) {
            int32_t i = inner + k % count, j = inner + k / count;
            miss += cabs(vectors_at(&schur, k % count, k / count) / t->r[order[i]] / t->c[order[j]] - m[i + j * n]);
        }
        EXPECT_IN(t, miss <= slack * count);
        check_halves(t, order + inner, &schur, slack);
        EXPECT_FAILURE(t->s, plu_solve(t->s, PLU_NO_TRANSPOSE, &schur, &schur), PLU_ERR_ARG, "only A11");
    }
    free(order), free(a), free(m), free(schur.values);
}

/* Matrices that are neither clearly regular nor clearly singular are left out. */
static bool run_trial(int number) {
    trial t = {.seed = (uint64_t)number << 32, .number = number};
    make_matrix(&t, (plu_type)(number % 4));
    bool regular = t.condition < (plu_is_single(t.a.type) ? 2e3 : 1e8);
    if (regular) {
        choose_options(&t);
        EXPECT_IN(&t, solver_factor(t.s, &t.a) == PLU_OK);
        check_solve(&t);
        check_figures(&t);
        check_factors(&t);
        check_schur(&t);
    }
    plu_destroy(t.s);
    matrix_free(&t.a);
    free(t.r), free(t.c), free(t.inverse);
    return regular;
}

/* Further arguments give the first trial and their number. */
int main(int argc, char **argv) {
    test_start(argc, argv);
    int first = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0, done = 0;
    int count = argc > 3 ? (int)strtol(argv[3], NULL, 10) : test_small ? 24 : 600;
    for (int k = first; k < first + count; k++) done += run_trial(k);
    PLU_EXPECT(done > count / 2);
    return plu_test_finish();
}
