/* plan_check.c: the invariants of a plan, checked the slow way. */
#include "plan_check.h"
#include "samples.h"
#include "support/check.h"

#include <stdlib.h>

static int32_t position_in(const plu_plan *plan, const plu_front *front, int32_t index) {
    return index < front->s ? front->first + index : plan->tree.rows[front->rows + index - front->s];
}

static const plu_front *front_at(const plu_plan *plan, int32_t position) {
    int32_t low = 0, high = plan->tree.front_count - 1;
    while (low < high) {
        int32_t middle = (low + high + 1) / 2;
        if (plan->tree.fronts[middle].first <= position)
            low = middle;
        else
            high = middle - 1;
    }
    return &plan->tree.fronts[low];
}

int64_t offset_of(const plu_plan *plan, int32_t row, int32_t col) {
    if (PLU_MIN(row, col) >= plan->n - plan->open) return -1;
    const plu_front *front = front_at(plan, PLU_MIN(row, col));
    const plu_panels *at = plu_panels_of(plan, front);
    int64_t pivot = PLU_MIN(row, col) - front->first;
    if (PLU_MAX(row, col) < front->first + front->s)
        return at->lower + (int64_t)(col - front->first) * at->ld + row - front->first;
    for (int32_t k = 0; k < front->u; k++) {
        if (plan->tree.rows[front->rows + k] == row) return at->lower + pivot * at->ld + at->below + k;
        if (plan->tree.rows[front->rows + k] == col) return at->upper + pivot * at->upper_ld + k;
    }
    return -1;
}

static void check_rows(const plu_plan *plan, const plu_front *front) {
    const plu_front open = {.first = plan->n - plan->open, .s = plan->open};
    const plu_front *parent = front->parent < 0 ? &open : &plan->tree.fronts[front->parent];
    PLU_REQUIRE(front->parent < 0 || front->u > 0);
    for (int32_t k = 0; k < front->u; k++) {
        int32_t row = plan->tree.rows[front->rows + k], slot = plan->tree.relative[front->rows + k];
        PLU_REQUIRE(row > position_in(plan, front, front->s + k - 1));
        PLU_REQUIRE(slot >= 0 && slot < parent->s + parent->u && position_in(plan, parent, slot) == row);
    }
}

/* In a postorder, a front's children are the latest finished subtrees. */
static void check_postorder(const plu_plan *plan) {
    int32_t *stack = sample_permutation(NULL, plan->tree.front_count), top = 0;
    for (int32_t f = 0; f < plan->tree.front_count; f++) {
        const plu_front *front = &plan->tree.fronts[f];
        for (int32_t c = front->children - 1; c >= 0; c--)
            PLU_REQUIRE(top > 0 && stack[--top] == plan->tree.children[front->child + c] &&
                        plan->tree.fronts[stack[top]].parent == f);
        stack[top++] = f;
    }
    while (top > 0) PLU_EXPECT(plan->tree.fronts[stack[--top]].parent == -1);
    free(stack);
}

static void check_layout(const plu_plan *plan) {
    int64_t position = 0, rows = 0, end = 0;
    double flops = 0;
    for (int32_t f = 0; f < plan->tree.front_count; f++) {
        const plu_front *front = &plan->tree.fronts[f];
        const plu_panels *at = plu_panels_of(plan, front);
        int unit = front->s >= 64 && front->s + front->u >= 512 ? 8 : 1;
        PLU_REQUIRE(front->s >= 1 && front->first == position && front->rows == rows);
        PLU_EXPECT(at->below == plu_round_up(front->s, unit) && at->upper_ld == plu_round_up(front->u, unit));
        PLU_EXPECT(at->lower == plu_round_up(end, unit));
        PLU_EXPECT(at->ld == at->below + at->upper_ld && at->upper == at->lower + at->ld * front->s);
        check_rows(plan, front);
        position += front->s;
        rows += front->u;
        end = at->end;
        for (int64_t m = front->u; m < front->u + front->s; m++) flops += (double)(m + 2 * m * m);
    }
    PLU_EXPECT(position == plan->n - plan->open && rows == plan->tree.row_count && end == plan->layout.size &&
               flops == plan->layout.flops);
}

void check_plan(const plu_csr *a, const int32_t *row_of_col, const plu_plan *plan) {
    PLU_REQUIRE(is_permutation(plan->n, plan->col_position));
    check_layout(plan);
    check_postorder(plan);
    for (int32_t j = 0; j < plan->n; j++)
        PLU_REQUIRE(plan->row_position[row_of_col ? row_of_col[j] : j] == plan->col_position[j]);
    for (int32_t i = 0; i < plan->n; i++)
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
            int32_t row = plan->row_position[i], col = plan->col_position[a->col[p]];
            PLU_REQUIRE(plan->layout.target[p] == offset_of(plan, row, col));
            PLU_REQUIRE((plan->layout.target[p] < 0) == (PLU_MIN(row, col) >= plan->n - plan->open));
        }
}
