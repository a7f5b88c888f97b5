/* triangular.h: the order in which a matrix is upper triangular, if there is one. */
#pragma once
#include "matrix/csr.h"

/* For the host's square A with the rows `row_of_col` on its diagonal. Stored zeros do not count. Sets *found, and then
 * `order` has the columns. */
plu_status plu_order_triangular(plu_context *context, const plu_csr *a, const int32_t *row_of_col, int32_t *order,
                                bool *found);
