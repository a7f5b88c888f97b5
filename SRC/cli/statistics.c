/* statistics.c: see statistics.h. */
#include "statistics.h"

#include <math.h>
#include <stdlib.h>

static bool is_zero(const plu_sparse *a, int64_t k) {
    const double *values = a->values;
    if (!values) return false;
    return a->type == PLU_DOUBLE ? values[k] == 0 : values[2 * k] == 0 && values[2 * k + 1] == 0;
}

/* Scaled against overflow, and summed with compensation. */
static double frobenius_norm(const plu_sparse *a) {
    const double *values = a->values;
    int64_t count = a->nnz * (a->type == PLU_DOUBLE ? 1 : 2);
    double largest = 0, sum = 0, lost = 0;
    int exponent = 0;
    if (!values) return sqrt((double)a->nnz);
    for (int64_t k = 0; k < count; k++) largest = fmax(largest, fabs(values[k]));
    (void)frexp(largest, &exponent);
    for (int64_t k = 0; k < count; k++) {
        double scaled = ldexp(values[k], -exponent), term = scaled * scaled - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    return ldexp(sqrt(sum), exponent);
}

static int compare(const void *a, const void *b) { return *(const int32_t *)a - *(const int32_t *)b; }

static bool is_stored(const plu_sparse *a, int32_t i, int32_t j) {
    const int32_t *start = a->row, *col = a->col;
    return i < a->rows && bsearch(&j, col + start[i], (size_t)(start[i + 1] - start[i]), sizeof j, compare);
}

plu_status cli_describe(cli_job *job, const plu_sparse *a, cli_statistics *statistics) {
    const int32_t *start = a->row, *col = a->col;
    cli_statistics s = {.zero_diagonals = a->rows < a->cols ? a->rows : a->cols, .empty_cols = a->cols};
    int64_t off_diagonal = 0, mirrored = 0;
    bool *seen = NULL;
    CLI_CHECK(CLI_NEW(job, &seen, a->cols));
    for (int32_t i = 0; i < a->rows; i++) {
        s.empty_rows += start[i] == start[i + 1];
        for (int64_t k = start[i]; k < start[i + 1]; k++) {
            int32_t j = col[k];
            s.empty_cols -= !seen[j];
            seen[j] = true;
            s.stored_zeros += is_zero(a, k);
            s.zero_diagonals -= i == j && !is_zero(a, k);
            if (abs(i - j) > s.bandwidth) s.bandwidth = abs(i - j);
            off_diagonal += i != j;
            mirrored += i != j && is_stored(a, j, i);
        }
    }
    free(seen);
    s.pattern_symmetry = off_diagonal > 0 ? (double)mirrored / (double)off_diagonal : 1;
    s.frobenius_norm = frobenius_norm(a);
    *statistics = s;
    return PLU_OK;
}
