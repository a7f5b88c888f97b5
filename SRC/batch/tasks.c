/* tasks.c: lists the terms of every tile, looking left from each strip to the panels that have rows in it. */
#include "base/list.h"
#include "batch/levels.h"
#include "batch/plan.h"

#include <stdlib.h>
#include <string.h>

/* The steps at which the GPU's sums are cut. Each piece reads and writes its tile, so where sums are long and memory
 * is the limit, a factorization's are longer. */
enum { SWEEP_PIECE = 4, SHORT_PIECE = 8, LONG_PIECE = 16, LONG_SUMS = 32 };

/* The first `width` columns of a panel, whose rows from `row` on are those of a strip or below it. */
typedef struct {
    int32_t panel, width, row, stage;
} update;

typedef struct {
    const plu_batch_panel *panel;
    int32_t first, width; /* positions */
    int32_t local;        /* the first one's number among the panel's columns and rows */
} strip;

typedef struct {
    plu_context *context;
    const plu_batch_pattern *pattern;
    plu_batch_plan *plan;
    int tile;
    int32_t *height, *depth; /* of each position's strip, in strips from the leaves and from the root */
    int64_t *update_start;   /* by a strip's first position */
    update *updates;
    int32_t *local;       /* of each row in the panel at hand */
    plu_tile_task *tiles; /* of the strip at hand, the diagonal one first. Their `steps` count terms */
    int64_t term_capacity;
    plu_task_collector factor, forward, backward;
} builder;

static strip strip_at(const builder *b, int32_t position) {
    const plu_batch_panel *panel = &b->pattern->panels[b->pattern->panel_at[position]];
    const int32_t local = (position - panel->first) / b->tile * b->tile;
    return (strip){panel, panel->first + local, PLU_MIN(b->tile, panel->width - local), local};
}

/* A strip is a stage above those whose rows reach it, and one deeper than those that its own rows reach. */
static void find_stages(builder *b) {
    const plu_batch_pattern *p = b->pattern;
    for (int32_t k = 0; k < p->n; k++) {
        const strip s = strip_at(b, k);
        b->height[k] = b->height[s.first];
        for (int32_t r = s.local + s.width; k == s.first && r < s.panel->width + s.panel->below; r++) {
            int32_t *above = &b->height[strip_at(b, plu_panel_row(p, s.panel, r)).first];
            *above = PLU_MAX(*above, b->height[k] + 1);
        }
    }
    for (int32_t k = p->n - 1; k >= 0; k--) {
        const strip s = strip_at(b, k);
        for (int32_t r = s.local + s.width; r < s.panel->width + s.panel->below; r++)
            b->depth[k] = PLU_MAX(b->depth[k], b->depth[plu_panel_row(p, s.panel, r)] + 1);
    }
}

/* Without `updates` it only counts them, two places on. */
static void note_updates(builder *b) {
    const plu_batch_pattern *p = b->pattern;
    for (const plu_batch_panel *panel = p->panels; panel < p->panels + p->count; panel++)
        for (int32_t r = 1, last = panel->first; r < panel->width + panel->below; r++) {
            const int32_t first = strip_at(b, plu_panel_row(p, panel, r)).first, width = PLU_MIN(r, panel->width);
            if (first == last) continue;
            last = first;
            if (b->updates)
                b->updates[b->update_start[first + 1]++] =
                    (update){(int32_t)(panel - p->panels), width, r, b->height[panel->first + width - 1]};
            else
                b->update_start[first + 2]++;
        }
}

static int by_stage(const void *first, const void *second) {
    const update *a = first, *b = second;
    return a->stage != b->stage ? a->stage - b->stage : a->panel != b->panel ? a->panel - b->panel : a->row - b->row;
}

static plu_status find_updates(builder *b) {
    const int32_t n = b->pattern->n;
    PLU_CHECK(PLU_NEW_ZERO(b->context, &b->update_start, (int64_t)n + 2));
    note_updates(b);
    for (int32_t k = 0; k < n; k++) b->update_start[k + 2] += b->update_start[k + 1];
    PLU_CHECK(PLU_NEW(b->context, &b->updates, PLU_MAX(b->update_start[n + 1], n)));
    note_updates(b);
    for (int32_t k = 0; k < n; k++)
        qsort(b->updates + b->update_start[k], (size_t)(b->update_start[k + 1] - b->update_start[k]), sizeof(update),
              by_stage);
    return PLU_OK;
}

static int words_of(const plu_tile_task *tile) {
    return 1 + tile->rows + (tile->flags & PLU_TASK_DIAGONAL ? 0 : tile->cols);
}

/* Returns how many there are. */
static int32_t cut_tiles(builder *b, const strip *s) {
    const int32_t rows = s->panel->width + s->panel->below;
    plu_tile_task tile = {.pivot = s->first, .cols = (uint8_t)s->width};
    int32_t count = 0;
    for (int32_t j = 0; j < s->width; j++) tile.own[j] = (int32_t)plu_row_offset(s->panel, s->local + j) + s->local;
    for (int32_t r = s->local; r < rows; r += tile.rows) {
        tile.flags = r == s->local ? PLU_TASK_DIAGONAL : 0;
        tile.rows = (uint8_t)(r == s->local ? s->width : PLU_MIN(b->tile, rows - r));
        for (int32_t i = 0; i < tile.rows; i++) {
            tile.target[i] = (int32_t)plu_row_offset(s->panel, r + i) + s->local;
            b->local[plu_panel_row(b->pattern, s->panel, r + i)] = count * PLU_LARGEST_TILE + i;
        }
        b->tiles[count++] = tile;
    }
    return count;
}

/* Counts an update's term in each tile that it reaches, and writes it unless `terms` is NULL. A singleton's
 * products are zeros, but the diagonal tile keeps its term: for the forward sweep, and to pass on a NaN. */
static void spread_update(builder *b, const update *u, int32_t *terms) {
    const plu_batch_panel *panel = &b->pattern->panels[u->panel];
    const int32_t *diagonal = terms ? terms + b->tiles->term + b->tiles->steps * words_of(b->tiles) : NULL;
    int32_t *term = NULL;
    for (int32_t r = u->row, last = -1; r < panel->width + panel->below; r++) {
        if (u->panel < b->pattern->singletons &&
            plu_panel_row(b->pattern, panel, r) >= b->tiles->pivot + b->tiles->cols)
            return;
        const int32_t local = b->local[plu_panel_row(b->pattern, panel, r)], k = local / PLU_LARGEST_TILE;
        plu_tile_task *tile = &b->tiles[k];
        if (k != last && terms) {
            term = terms + tile->term + tile->steps * words_of(tile);
            term[0] = panel->first * PLU_PANEL_WIDTH + u->width - 1;
            memset(term + 1, 0, tile->rows * sizeof *term);
            if (k > 0) memcpy(term + 1 + tile->rows, diagonal + 1, tile->cols * sizeof *term);
        }
        tile->steps += k != last;
        last = k;
        if (term) term[1 + local % PLU_LARGEST_TILE] = (int32_t)plu_row_offset(panel, r);
    }
}

static plu_status reserve_terms(builder *b, plu_tile_task *task, int words) {
    task->term = b->plan->term_words;
    b->plan->term_words += task->steps * words;
    return plu_grow(b->context, &b->plan->terms, &b->term_capacity, (int64_t)b->plan->term_words + 1, sizeof(int32_t));
}

/* The pivots of a strip are due at an even level, and its other tiles at the next. */
static plu_status plan_strip(builder *b, const strip *s) {
    const update *begin = b->updates + b->update_start[s->first], *end = b->updates + b->update_start[s->first + 1];
    const int32_t count = cut_tiles(b, s), height = b->height[s->first];
    for (const update *u = begin; u < end; u++) spread_update(b, u, NULL);
    for (plu_tile_task *tile = b->tiles; tile < b->tiles + count; tile++) {
        PLU_CHECK(reserve_terms(b, tile, words_of(tile)));
        tile->steps = 0;
    }
    for (const update *u = begin; u < end; u++) spread_update(b, u, b->plan->terms);
    for (int32_t k = 0; k < count; k++) {
        plu_tile_task tile = b->tiles[k];
        const int64_t collected = b->factor.count;
        if (k == 0) tile.target[0] = (int32_t)b->plan->values;
        PLU_CHECK(
            plu_collect_task(&b->factor, tile, b->plan->terms, tile.steps, words_of(&tile), 2 * height + (k > 0)));
        if (k == 0 && b->factor.count > collected + 1) b->plan->values += s->width; /* the pieces hand on the sizes */
        if (k == 0 || b->plan->symmetric) continue;
        tile.flags = PLU_TASK_LOWER;
        PLU_CHECK(plu_collect_task(&b->factor, tile, b->plan->terms, tile.steps, words_of(&tile), 2 * height + 1));
    }
    return plu_collect_task(&b->forward, b->tiles[0], b->plan->terms, b->tiles->steps, words_of(b->tiles), height);
}

/* The updates have served, and lend their array to the strip's rows. */
static plu_status plan_backward(builder *b, const strip *s) {
    (void)cut_tiles(b, s);
    plu_tile_task task = b->tiles[0];
    for (int32_t r = s->local + s->width; r < s->panel->width + s->panel->below; r++) {
        b->updates[task.steps++] =
            (update){(int32_t)(s->panel - b->pattern->panels), 1, r, b->depth[plu_panel_row(b->pattern, s->panel, r)]};
    }
    qsort(b->updates, (size_t)task.steps, sizeof(update), by_stage);
    PLU_CHECK(reserve_terms(b, &task, 2));
    for (int32_t t = 0, *term = b->plan->terms + task.term; t < task.steps; t++, term += 2) {
        term[0] = plu_panel_row(b->pattern, s->panel, b->updates[t].row) * PLU_PANEL_WIDTH;
        term[1] = (int32_t)plu_row_offset(s->panel, b->updates[t].row) + s->local;
    }
    return plu_collect_task(&b->backward, task, b->plan->terms, task.steps, 2, b->depth[s->first]);
}

static plu_status plan_strips(builder *b) {
    const int32_t n = b->pattern->n;
    for (int32_t k = 0; k < n;) {
        const strip s = strip_at(b, k);
        PLU_CHECK(plan_strip(b, &s));
        k += s.width;
    }
    for (int32_t k = n - 1; k >= 0;) {
        const strip s = strip_at(b, k);
        PLU_CHECK(plan_backward(b, &s));
        k -= s.width;
    }
    PLU_CHECK(plu_list_tasks(&b->factor, &b->plan->factor));
    PLU_CHECK(plu_list_tasks(&b->forward, &b->plan->forward));
    return plu_list_tasks(&b->backward, &b->plan->backward);
}

plu_status plu_plan_tasks(plu_context *context, const plu_batch_pattern *pattern, int tile, bool by_levels,
                          plu_batch_plan *plan) {
    plu_status status = PLU_OK;
    const int32_t piece = pattern->products > LONG_SUMS * (double)pattern->triangle ? LONG_PIECE : SHORT_PIECE;
    builder b = {.context = context, .pattern = pattern, .plan = plan, .tile = tile};
    PLU_TRY(PLU_NEW_ZERO(context, &b.height, pattern->n));
    PLU_TRY(PLU_NEW_ZERO(context, &b.depth, pattern->n));
    PLU_TRY(PLU_NEW_ZERO(context, &b.local, pattern->n));
    PLU_TRY(PLU_NEW_ZERO(context, &b.tiles, pattern->n / tile + 2));
    b.factor = (plu_task_collector){context, by_levels ? piece : 0, b.height, .pace = 2};
    b.forward = (plu_task_collector){context, by_levels ? SWEEP_PIECE : 0, b.height, .pace = 1};
    b.backward = (plu_task_collector){context, by_levels ? SWEEP_PIECE : 0, b.depth, .pace = 1};
    find_stages(&b);
    PLU_TRY(find_updates(&b));
    PLU_TRY(plan_strips(&b));
done:;
    void *arrays[] = {b.height,  b.depth,        b.local,         b.tiles,         b.update_start,
                      b.updates, b.factor.tasks, b.forward.tasks, b.backward.tasks};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) plu_free(context, arrays[k]);
    return status;
}
