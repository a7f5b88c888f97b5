/* row_walk.c: see row_walk.h. */
#include "analyze/row_walk.h"

#include <stdlib.h>

enum { IN_THE_CACHE = 1 << 16, NEAR = 1 << 12 }; /* positions */
enum { GLANCED_ROWS = 251 };

static bool is_scattered(const plu_plan *plan) {
    int near = 0;
    for (int32_t k = 0, i = 0; k < GLANCED_ROWS; k++, i += (plan->n - 1) / GLANCED_ROWS)
        near += abs(plan->row_position[i + 1] - plan->row_position[i]) < NEAR;
    return near < GLANCED_ROWS / 4;
}

plu_status plu_plan_row_walk(plu_context *context, const plu_plan *plan, int32_t **row_at) {
    if (plan->n <= IN_THE_CACHE || !is_scattered(plan)) return PLU_OK;
    PLU_CHECK(PLU_NEW(context, row_at, plan->n));
    int32_t *rows = *row_at;
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, plan->n))
    for (int32_t i = 0; i < plan->n; i++) rows[plan->row_position[i]] = i;
    return PLU_OK;
}
