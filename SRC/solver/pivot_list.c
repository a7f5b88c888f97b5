/* pivot_list.c: reads the pivots and their places from the factors. */
#include "solver/handle.h"

plu_status plu_list_pivots(plu_solver *s, bool scaled, plu_pivot_list *list) {
    plu_engine *engine = s->engine;
    plu_status status = PLU_NEW_ZERO(&s->common.context, &list->values, engine->n);
    if (status == PLU_OK) status = PLU_NEW_ZERO(&s->common.context, &list->rows, 2 * engine->n);
    PLU_CHECK(plu_vectors_agree(&engine->vectors, status));
    list->cols = list->rows + engine->n;
    if (engine->n == 0) return PLU_OK;
    return engine->factors->pivots(engine, scaled, list->values, (int64_t *const[]){list->rows, list->cols});
}

void plu_pivot_list_free(plu_solver *s, plu_pivot_list *list) {
    plu_free(&s->common.context, list->values);
    plu_free(&s->common.context, list->rows);
}

/* Pivots that fade into the null ones pass through both ranges. A gap lies between them, or beside a few weak ones. */
plu_status plu_pivots_have_gap(plu_solver *s, bool *gap) {
    const double step = pow(plu_epsilon(s->engine->vectors.type), 0.25);
    bool upper = false, lower = false;
    plu_pivot_list list = {0};
    const plu_status status = plu_list_pivots(s, true, &list);
    for (int64_t k = 0; status == PLU_OK && k < s->engine->n; k++) {
        const double size = cabs(list.values[k]) / (step * step);
        upper |= size >= 1 && size < 1 / step;
        lower |= size < 1 && size >= step;
    }
    *gap = !upper || !lower;
    plu_pivot_list_free(s, &list);
    return status;
}

/* The plan knows, unless symmetric interchanges have moved the columns. */
plu_status plu_pivot_column(plu_solver *s, int32_t position, int64_t *column) {
    if (!s->ladder.rung.symmetric || s->ladder.pivots.interchanged == 0)
        return s->engine->factors->column_at(s->engine, position, column);
    plu_pivot_list list = {0};
    plu_status status = plu_list_pivots(s, true, &list);
    if (status == PLU_OK) *column = list.cols[position];
    plu_pivot_list_free(s, &list);
    return status;
}
