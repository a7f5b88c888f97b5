/* families.c: see families.h. */
#include "solver/families.h"

static bool chance(uint64_t *seed, double share) { return plu_test_uniform(seed) < 2 * share - 1; }
static int below(uint64_t *seed, int bound) { return (int)plu_test_below(seed, bound); }
static int whole(uint64_t *seed) { return (1 + below(seed, 8)) * (chance(seed, 0.5) ? 1 : -1); }

static precise rounded(plu_type type, precise value) {
    return plu_is_single(type) ? (precise)(float complex)value : (precise)(double complex)value;
}

static void fill_general(int n, plu_type type, double density, uint64_t *seed, square a) {
    int shift = below(seed, 2) * below(seed, n);
    for (int k = 0; k < n * n; k++)
        if (k % n == (k / n + shift) % n || chance(seed, density)) a[k / n][k % n] = random_scalar(type, seed);
}

static void fill_weak_diagonal(int n, plu_type type, double density, uint64_t *seed, square a) {
    for (int i = 0; i < n; i++) {
        a[i][i] = plu_test_uniform(seed) * pow(plu_epsilon(type), chance(seed, 0.7) ? 0.2 + 0.1 * below(seed, 8) : 0);
        for (int j = 0; j < i; j++)
            if (j == i - 1 || chance(seed, density)) a[i][j] = a[j][i] = random_scalar(type, seed);
    }
}

static void fill_triangular(int n, plu_type type, double density, uint64_t *seed, square a) {
    double size = plu_is_single(type) ? 1 + below(seed, 2) : pow(10, below(seed, 3));
    bool lower = chance(seed, 0.5);
    for (int i = 0; i < n; i++) {
        a[i][i] = 1 + random_scalar(type, seed) / 2;
        for (int j = 0; j < i; j++)
            if (j == i - 1 || chance(seed, density)) a[lower ? i : j][lower ? j : i] = size * random_scalar(type, seed);
    }
}

/* Rates that fall off in one direction make the entries of the inverse differ by many orders. */
static void fill_m_matrix(int n, plu_type type, double density, uint64_t *seed, square a) {
    double drift = pow(plu_is_single(type) ? 0.5 : 0.01, below(seed, 3));
    for (int j = 0; j < n; j++) {
        a[j][j] = pow(0.1, below(seed, 3));
        for (int i = 0; i < n; i++)
            if (abs(i - j) == 1 || (i < j && chance(seed, density))) {
                a[i][j] = -(1.01 + plu_test_uniform(seed)) * (i > j ? drift : 1);
                a[j][j] -= a[i][j];
            }
    }
}

static void fill_dependent(int n, double density, uint64_t *seed, square a) {
    bool rows = chance(seed, 0.5);
    for (int k = 0; k < n * n; k++)
        if (k % n == k / n || chance(seed, density)) a[k / n][k % n] = whole(seed);
    for (int count = 1 + below(seed, 3); count > 0; count--) {
        int i = below(seed, n), p = (i + 1 + below(seed, n - 1)) % n, q = (i + 1 + below(seed, n - 1)) % n;
        int times = below(seed, 4);
        for (int j = 0; j < n; j++)
            a[rows ? i : j][rows ? j : i] = rows ? a[p][j] + times * a[q][j] : a[j][p] + times * a[j][q];
    }
}

static void fill_low_rank(int n, double density, uint64_t *seed, square a) {
    bool symmetric = chance(seed, 0.5), indefinite = n % 2;
    for (int rank = 1 + below(seed, n - 1); rank > 0; rank--) {
        int u[MOST_ORDER], v[MOST_ORDER];
        for (int i = 0; i < n; i++) {
            u[i] = chance(seed, sqrt(density / 2)) ? whole(seed) : 0;
            v[i] = symmetric ? u[i] : chance(seed, sqrt(density / 2)) ? whole(seed) : 0;
        }
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) a[i][j] += (indefinite && rank % 2 ? -1 : 1) * u[i] * v[j];
    }
}

/* The generator of a Markov chain, or a Laplacian, perhaps in several pieces. */
static void fill_graph(int n, double density, uint64_t *seed, square a) {
    bool symmetric = chance(seed, 0.5);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) {
            if (!chance(seed, j == i - 1 ? 0.9 : density / 4)) continue;
            a[i][j] = -abs(whole(seed));
            a[j][i] = symmetric ? a[i][j] : -abs(whole(seed));
            a[j][j] -= a[i][j], a[i][i] -= a[j][i];
        }
}

void family_fill(family kind, int n, plu_type type, uint64_t *seed, square a) {
    double density = chance(seed, 0.25) ? 1 : (1.0 + below(seed, 4)) / n;
    switch (kind) {
    case GENERAL: fill_general(n, type, density, seed, a); break;
    case WEAK_DIAGONAL: fill_weak_diagonal(n, type, density, seed, a); break;
    case TRIANGULAR: fill_triangular(n, type, density, seed, a); break;
    case M_MATRIX: fill_m_matrix(n, type, density, seed, a); break;
    case DEPENDENT: fill_dependent(n, density, seed, a); break;
    case LOW_RANK: fill_low_rank(n, density, seed, a); break;
    default: fill_graph(n, density, seed, a);
    }
    for (int k = 0; k < n * n; k++) a[k / n][k % n] = rounded(type, a[k / n][k % n]);
}

static void swap_rows(int n, precise *x, precise *y) {
    for (int j = 0; j < n; j++) {
        precise held = x[j];
        x[j] = y[j], y[j] = held;
    }
}

precise square_invert(int n, square a, bool interchange, square inverse) {
    static square work;
    precise determinant = 1;
    for (int k = 0; k < n * n; k++) work[k / n][k % n] = a[k / n][k % n], inverse[k / n][k % n] = k / n == k % n;
    for (int k = 0; k < n; k++) {
        int best = k;
        for (int i = k; interchange && i < n; i++) best = cabsl(work[i][k]) > cabsl(work[best][k]) ? i : best;
        swap_rows(n, work[k], work[best]), swap_rows(n, inverse[k], inverse[best]);
        precise pivot = work[k][k];
        determinant *= best == k ? pivot : -pivot;
        if (pivot == 0) return 0;
        for (int j = 0; j < n; j++) work[k][j] /= pivot, inverse[k][j] /= pivot;
        for (int i = 0; i < n; i++) {
            precise times = i == k ? 0 : work[i][k];
            for (int j = 0; times != 0 && j < n; j++)
                work[i][j] -= times * work[k][j], inverse[i][j] -= times * inverse[k][j];
        }
    }
    return determinant;
}

int square_rank(int rows, int cols, square a) {
    const int64_t prime = 2147483629;
    int64_t work[MOST_ORDER][MOST_ORDER] = {{0}};
    bool used[MOST_ORDER] = {0};
    int rank = 0;
    for (int k = 0; k < rows * cols; k++) work[k / cols][k % cols] = (int64_t)creall(a[k / cols][k % cols]) % prime;
    for (int k = 0; k < cols; k++) {
        int p = 0;
        while (p < rows && (used[p] || work[p][k] == 0)) p++;
        if (p == rows) continue;
        used[p] = true, rank++;
        for (int i = 0; i < rows; i++)
            for (int j = cols - 1; !used[i] && j >= k; j--)
                work[i][j] = (work[i][j] * work[p][k] - work[p][j] * work[i][k]) % prime;
    }
    return rank;
}
