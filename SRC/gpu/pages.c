/* pages.c: places each stage's page, and lists what goes into it and out of it. */
#include "gpu/pages.h"

enum { PIECE_SCALARS = 8192 };

int64_t plu_pages_most_pieces(const plu_plan *plan) {
    return plan->tree.front_count + plan->layout.size / PIECE_SCALARS;
}

static bool lies_in_gap(const plu_stages *stages, int32_t t, plu_page page) {
    return t == stages->count || (page.offset >= stages->gap[t] && page.offset + page.size <= stages->gap_end[t]);
}

static bool overlap(plu_page a, plu_page b) { return a.offset < b.offset + b.size && b.offset < a.offset + a.size; }

/* At the end of the gap where it is less in the way of the stages before and after. */
static plu_page place_page(const plu_stages *stages, int32_t t, int64_t size, plu_page before) {
    plu_page low = {.offset = stages->gap[t], .size = size}, high = {.offset = stages->gap_end[t] - size, .size = size};
    int low_cost = overlap(low, before) + !lies_in_gap(stages, t + 1, low);
    int high_cost = overlap(high, before) + !lies_in_gap(stages, t + 1, high);
    plu_page page = low_cost <= high_cost ? low : high;
    page.displaces = t > 0 && (overlap(page, before) || !lies_in_gap(stages, t, before));
    return page;
}

static void place_panels(const plu_plan *plan, const plu_stages *stages, int32_t *stage_of, plu_pages *pages) {
    plu_page page = {0};
    for (int32_t t = 0; t < stages->count; t++) {
        int64_t size = 0;
        for (int32_t k = stages->start[t]; k < stages->start[t + 1]; k++) {
            pages->panel[stages->fronts[k]] = size;
            size += plu_round_up(plu_panel_scalars(plan, stages->fronts[k]), 8);
        }
        page = place_page(stages, t, size, page);
        page.piece = pages->piece_count;
        for (int32_t k = stages->start[t]; k < stages->start[t + 1]; k++) {
            int32_t f = stages->fronts[k];
            int64_t from = pages->panel[f] += page.offset, length = plu_panel_scalars(plan, f);
            for (int64_t at = 0; at < length; at += PIECE_SCALARS)
                pages->pieces[pages->piece_count++] =
                    (plu_copy_piece){from + at, plan->layout.panels[f].lower + at, PLU_MIN(length - at, PIECE_SCALARS)};
            stage_of[f] = t;
        }
        page.piece_count = pages->piece_count - page.piece;
        pages->pages[t] = page;
    }
}

static int32_t front_holding(const plu_plan *plan, int64_t offset) {
    int32_t low = 0, high = plan->tree.front_count;
    while (high - low > 1) {
        int32_t middle = low + (high - low) / 2;
        *(plan->layout.panels[middle].lower <= offset ? &low : &high) = middle;
    }
    return low;
}

/* `slot` holds each entry's front at first. */
static void sort_entries(const plu_context *context, const plu_plan *plan, int32_t stage_count, const int32_t *stage_of,
                         plu_pages *pages) {
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, plan->layout.nnz))
    for (int64_t k = 0; k < plan->layout.nnz; k++)
        pages->slot[k] = plan->layout.target[k] < 0 ? -1 : front_holding(plan, plan->layout.target[k]);
    for (int64_t k = 0; k < plan->layout.nnz; k++)
        if (pages->slot[k] >= 0) pages->pages[stage_of[pages->slot[k]]].entry++;
    for (int32_t t = 1; t < stage_count; t++) pages->pages[t].entry += pages->pages[t - 1].entry;
    for (int64_t k = plan->layout.nnz - 1; k >= 0; k--) {
        int64_t f = pages->slot[k];
        if (f < 0) continue;
        plu_page *page = &pages->pages[stage_of[f]];
        pages->slot[k] = --page->entry;
        page->entry_count++;
        pages->target[page->entry] = pages->panel[f] + plan->layout.target[k] - plan->layout.panels[f].lower;
    }
}

plu_status plu_pages_build(plu_context *context, const plu_plan *plan, const plu_stages *stages, plu_pages *pages) {
    plu_status status = PLU_OK;
    int32_t *stage_of = NULL;
    plu_plan mapped = *plan;
    *pages = (plu_pages){0};
    if (!plan->layout.target) PLU_TRY(plu_plan_targets(context, &plan->layout.pattern, &mapped));
    PLU_TRY(PLU_NEW(context, &stage_of, plan->tree.front_count));
    PLU_TRY(PLU_NEW(context, &pages->pages, stages->count));
    PLU_TRY(PLU_NEW(context, &pages->panel, plan->tree.front_count));
    PLU_TRY(PLU_NEW(context, &pages->slot, plan->layout.nnz));
    PLU_TRY(PLU_NEW_ZERO(context, &pages->target, plan->layout.nnz));
    PLU_TRY(PLU_NEW(context, &pages->pieces, plu_pages_most_pieces(plan)));
    place_panels(plan, stages, stage_of, pages);
    sort_entries(context, &mapped, stages->count, stage_of, pages);
done:
    if (!plan->layout.target) plu_free(context, mapped.layout.target);
    plu_free(context, stage_of);
    if (status != PLU_OK) plu_pages_free(context, pages);
    return status;
}

void plu_pages_free(plu_context *context, plu_pages *pages) {
    plu_free(context, pages->pages);
    plu_free(context, pages->panel);
    plu_free(context, pages->slot);
    plu_free(context, pages->target);
    plu_free(context, pages->pieces);
    *pages = (plu_pages){0};
}
