/* levels.c: see levels.h. */
#include "batch/levels.h"

#include <stdlib.h>
#include <string.h>

/* A term's cost, in columns: the wait for its offsets takes as long as so many. */
enum { TERM_COST = 3 };

plu_status plu_grow_array(plu_context *context, void *pointer, int64_t *capacity, int64_t wanted, size_t size) {
    if (wanted <= *capacity) return PLU_OK;
    void *old = NULL, *block = plu_allocate(context, 2 * wanted, size, false);
    if (!block) return PLU_ERR_NOMEM;
    memcpy(&old, pointer, sizeof old);
    if (old) memcpy(block, old, (size_t)*capacity * size);
    plu_free(context, old);
    memcpy(pointer, &block, sizeof block);
    *capacity = 2 * wanted;
    return PLU_OK;
}

plu_status plu_collect_task(plu_task_collector *c, plu_tile_task task, const int32_t *terms, int words, int32_t level) {
    int32_t left = task.terms;
    for (int closes = PLU_TASK_CLOSES; closes || left > 0; closes = 0, level--) {
        const int32_t end = left;
        int32_t cost = 0;
        for (; left > 0; left--) {
            const int32_t head = terms[task.term + (left - 1) * words], last = head % PLU_PANEL_WIDTH;
            const int32_t known = c->pace * (c->stage[head / PLU_PANEL_WIDTH + last] + 1);
            if (c->piece > 0 && cost > 0 && cost + TERM_COST + last + 1 > c->piece && known < level) break;
            cost += TERM_COST + last + 1;
        }
        plu_leveled_task piece = {task, c->piece > 0 ? level : 0, cost, (int32_t)c->count};
        piece.task.term += left * words;
        piece.task.terms = end - left;
        piece.task.flags |= (uint8_t)(closes | (left == 0 ? PLU_TASK_OPENS : 0));
        PLU_CHECK(plu_grow_array(c->context, &c->tasks, &c->capacity, c->count + 1, sizeof *c->tasks));
        c->tasks[c->count++] = piece;
    }
    return PLU_OK;
}

static int shape_of(const plu_tile_task *task) {
    return ((task->flags & PLU_TASK_DIAGONAL) * 8 + task->cols) * 8 + task->rows;
}

/* Like tasks come together, since those of one warp run in step. */
static int by_level_and_shape(const void *first, const void *second) {
    const plu_leveled_task *a = first, *b = second;
    if (a->level != b->level) return a->level - b->level;
    if (shape_of(&a->task) != shape_of(&b->task)) return shape_of(&b->task) - shape_of(&a->task);
    if (a->task.terms != b->task.terms) return b->task.terms - a->task.terms;
    return a->cost != b->cost ? b->cost - a->cost : a->serial - b->serial;
}

plu_status plu_list_tasks(plu_task_collector *c, plu_task_list *list) {
    if (c->piece > 0 && c->count > 0) qsort(c->tasks, (size_t)c->count, sizeof *c->tasks, by_level_and_shape);
    *list = (plu_task_list){.count = (int32_t)c->count};
    PLU_CHECK(PLU_NEW(c->context, &list->start, c->count > 0 ? c->tasks[c->count - 1].level + 2 : 1));
    PLU_CHECK(PLU_NEW(c->context, &list->tasks, c->count));
    for (int32_t k = 0; k < list->count; k++) {
        if (k == 0 || c->tasks[k].level != c->tasks[k - 1].level) list->start[list->levels++] = k;
        list->tasks[k] = c->tasks[k].task;
    }
    list->start[list->levels] = list->count;
    return PLU_OK;
}
