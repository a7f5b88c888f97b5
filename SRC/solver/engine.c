/* engine.c: what every engine does alike on the host. */
#include "solver/engine.h"
#include "matrix/view.h"

#include <math.h>

plu_status plu_refuse_entry(const plu_engine *engine, const plu_csr *a, int64_t k, int64_t column) {
    int32_t row = 0;
    while (a->start[row + 1] <= k) row++;
    const plu_block entry = {(char *)a->values + (size_t)k * plu_type_size(a->type), 1, 1, 1};
    return plu_check_finite(&engine->common->context, "A", &entry, a->type, engine->first_row + row + engine->base,
                            column + engine->base);
}

plu_status plu_refuse_zeros(const plu_engine *engine, int64_t row, int64_t column) {
    if ((row < 0 && column < 0) || !engine->common->choices.structural_check) return PLU_OK;
    return plu_fail(&engine->common->context, PLU_SINGULAR, "A is singular: %s %" PRId64 " has no nonzero entry",
                    row >= 0 ? "row" : "column", (row >= 0 ? row : column) + engine->base);
}
