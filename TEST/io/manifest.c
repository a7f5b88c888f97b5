/* manifest.c: every public matrix reads to the figures that its manifest gives. */
#include "support/manifest.h"
#include "support/check.h"

#include <math.h>
#include <string.h>

static void check_sums(const plu_sparse *a, const plu_test_listing *listed) {
    const int32_t *start = a->row, *col = a->col;
    const double *values = a->values;
    int64_t width = a->type == PLU_DOUBLE ? 1 : 2;
    long double squares = 0, sum = 0, weighted = 0, size = 0, weighted_size = 0;
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t k = start[i]; k < start[i + 1]; k++) {
            long double re = values ? values[k * width] : 1, im = values && width == 2 ? values[2 * k + 1] : 0;
            long double weight = (i + 1.0L) / (col[k] + 2);
            squares += re * re + im * im;
            sum += re, size += fabsl(re);
            weighted += re * weight, weighted_size += fabsl(re) * weight;
        }
    PLU_EXPECT_THAT(fabsl(sqrtl(squares) / listed->frobenius - 1) < 1e-14, "%s: norm", listed->name);
    PLU_EXPECT_THAT(fabsl(sum - listed->sum) < 1e-15 * size, "%s: sum", listed->name);
    PLU_EXPECT_THAT(fabsl(weighted - listed->weighted_sum) < 1e-15 * weighted_size, "%s: weighted sum", listed->name);
}

static void check_file(const plu_test_listing *listed, plu_system *system) {
    const plu_sparse *a = plu_system_matrix(system);
    const char *name = listed->name, *field = plu_system_fact(system, "field");
    PLU_EXPECT_THAT(a->rows == listed->rows && a->cols == listed->cols && a->nnz == listed->entries, "%s: size", name);
    PLU_EXPECT_THAT(strcmp(strcmp(field, "integer") == 0 ? "real" : field, listed->field) == 0, "%s: field", name);
    PLU_EXPECT_THAT(plu_system_rhs_count(system) == listed->rhs_count, "%s: right-hand sides", name);
    check_sums(a, listed);
}

int main(void) {
    plu_test_each_matrix(check_file);
    return plu_test_finish();
}
