/* levels.c: see levels.h. */
#include "batch/levels.h"
#include "base/list.h"

#include <stdlib.h>
#include <string.h>

/* A place among a task's steps, before column `column` of term `term`. */
typedef struct {
    const int32_t *heads;
    int words;
    int32_t term, column;
} place;

static int32_t head_at(const place *at, int32_t term) { return at->heads[(int64_t)term * at->words]; }

/* The level from which all steps before the place are known. */
static int32_t known_before(const plu_task_collector *c, const place *at) {
    int32_t stage = at->column > 0 ? c->stage[head_at(at, at->term) / PLU_PANEL_WIDTH + at->column - 1] : 0;
    if (at->term > 0) {
        const int32_t head = head_at(at, at->term - 1);
        stage = PLU_MAX(stage, c->stage[head / PLU_PANEL_WIDTH + head % PLU_PANEL_WIDTH]);
    }
    return c->pace * (stage + 1);
}

/* Moves back over the steps of one piece. Pieces grow where there are too few levels left for short ones. */
static int32_t take_piece(const plu_task_collector *c, place *at, int32_t left, int32_t level) {
    const int32_t levels = level + 1 - known_before(c, &(place){at->heads, at->words, 0, 1});
    const int32_t wanted = PLU_MAX(c->piece, (int32_t)plu_ceil_div(left, PLU_MAX(levels, 1)));
    int32_t steps = 0;
    for (; steps < left && (steps < wanted || known_before(c, at) >= level); steps++)
        at->column = at->column > 0 ? at->column - 1 : head_at(at, --at->term) % PLU_PANEL_WIDTH;
    return steps;
}

plu_status plu_collect_task(plu_task_collector *c, plu_tile_task task, const int32_t *terms, int count, int words,
                            int32_t level) {
    place at = {terms + task.term, words, c->piece > 0 ? count : 0, 0};
    int32_t left = 0;
    for (int32_t t = 0; t < count; t++) left += head_at(&at, t) % PLU_PANEL_WIDTH + 1;
    for (int closes = PLU_TASK_CLOSES; closes || left > 0; closes = 0, level--) {
        plu_leveled_task piece = {task, c->piece > 0 ? level : 0, (int32_t)c->count};
        piece.task.steps = c->piece > 0 && left > 0 ? take_piece(c, &at, left, level) : left;
        left -= piece.task.steps;
        piece.task.term += at.term * words;
        piece.task.skipped = (uint8_t)at.column;
        piece.task.flags |= (uint8_t)(closes | (left == 0 ? PLU_TASK_OPENS : 0));
        PLU_CHECK(plu_grow(c->context, &c->tasks, &c->capacity, c->count + 1, sizeof *c->tasks));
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
    return a->task.steps != b->task.steps ? b->task.steps - a->task.steps : a->serial - b->serial;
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
