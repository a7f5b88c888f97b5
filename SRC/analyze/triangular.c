/* triangular.c: peels column singletons, for as long as there are any. */
#include "analyze/triangular.h"
#include "analyze/magnitude.h"

plu_status plu_order_triangular(plu_context *context, const plu_csr *a, const int32_t *row_of_col, int32_t *order,
                                bool *found) {
    int32_t *count = NULL, end = 0; /* of each column, the nonzeros in the rows that are left */
    PLU_CHECK(PLU_NEW_ZERO(context, &count, a->rows));
    for (int64_t k = 0; k < a->nnz; k++) count[a->col[k]] += plu_magnitude(a, k) > 0;
    for (int32_t j = 0; j < a->rows; j++)
        if (count[j] == 1) order[end++] = j;
    for (int32_t next = 0; next < end; next++) {
        int32_t i = row_of_col[order[next]];
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            if (plu_magnitude(a, k) > 0 && --count[a->col[k]] == 1) order[end++] = a->col[k];
    }
    *found = end == a->rows;
    plu_free(context, count);
    return PLU_OK;
}
