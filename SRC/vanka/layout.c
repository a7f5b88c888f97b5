/* layout.c: lays a Vanka set-up out on the host, and then moves it to its space. */
#include "vanka/layout.h"
#include "analyze/sorted.h"

#include <string.h>

#define LISTED(size) size,
static const int32_t CLASS_LIMITS[] = {PLU_MACRO_CLASSES(LISTED) INT32_MAX};
enum { CLASSES = sizeof CLASS_LIMITS / sizeof *CLASS_LIMITS, RUN_ENTRIES = 1 << 15 };

typedef struct {
    plu_context *context;
    const plu_csr *k;
    const plu_index_lists *lists;
    int64_t *entry;    /* per macro, its first local entry */
    int32_t *batch_of; /* per macro */
    plu_vanka_layout *layout;
} layout_builder;

static int class_of(int32_t size) {
    int found = 0;
    while (size > CLASS_LIMITS[found]) found++;
    return found;
}

static void counts_to_starts(int64_t *start, int64_t count) {
    for (int64_t i = 0; i < count; i++) start[i + 1] += start[i];
}

static plu_status cut_batches(layout_builder *b, int64_t batch_entries) {
    plu_vanka_layout *layout = b->layout;
    int32_t count = layout->macro_count, batch = 0;
    PLU_CHECK(PLU_NEW_ZERO(b->context, &b->entry, (int64_t)count + 1));
    PLU_CHECK(PLU_NEW(b->context, &b->batch_of, count));
    for (int32_t m = 0, first = 0; m < count; m++) {
        int32_t size = plu_list_size(b->lists, m);
        b->entry[m + 1] = b->entry[m] + (int64_t)size * size;
        if (m > first && b->entry[m + 1] - b->entry[first] > batch_entries) {
            first = m;
            batch++;
        }
        b->batch_of[m] = batch;
        layout->largest_size = PLU_MAX(layout->largest_size, size);
    }
    layout->batch_count = batch + 1;
    layout->mean_size = (int32_t)plu_ceil_div(b->entry[count], PLU_MAX(b->lists->start[count], 1));
    PLU_CHECK(PLU_NEW_ZERO(b->context, &layout->batches, layout->batch_count + 1));
    for (int32_t m = 0; m < count; m++)
        layout->batches[b->batch_of[m] + 1] = (plu_macro_batch){.entry = b->entry[m + 1], .macro = m + 1};
    return PLU_OK;
}

static void group_batch(const layout_builder *b, plu_macro_batch *batch) {
    plu_macro_group groups[CLASSES] = {{0}};
    for (int32_t m = batch->macro; m < batch[1].macro; m++) {
        int32_t size = plu_list_size(b->lists, m);
        plu_macro_group *group = &groups[class_of(size)];
        group->count++;
        group->largest = PLU_MAX(group->largest, size);
    }
    batch[1].group = batch->group;
    for (int32_t c = 0, first = batch->macro; c < CLASSES; first += groups[c++].count) {
        groups[c].first = first;
        if (groups[c].count > 0) b->layout->groups[batch[1].group++] = groups[c];
    }
    for (int32_t m = batch->macro; m < batch[1].macro; m++) {
        int32_t size = plu_list_size(b->lists, m);
        b->layout->macros[groups[class_of(size)].first++] = (plu_macro){b->lists->start[m], b->entry[m], size, m};
    }
}

static plu_status group_macros(const layout_builder *b) {
    plu_vanka_layout *layout = b->layout;
    int64_t listed = b->lists->start[layout->macro_count];
    PLU_CHECK(PLU_NEW(b->context, &layout->macros, layout->macro_count));
    PLU_CHECK(PLU_NEW(b->context, &layout->groups, (int64_t)layout->batch_count * CLASSES));
    PLU_CHECK(PLU_NEW(b->context, &layout->unknowns, listed));
    memcpy(layout->unknowns, b->lists->index, (size_t)listed * sizeof *layout->unknowns);
    for (int32_t t = 0; t < layout->batch_count; t++) group_batch(b, &layout->batches[t]);
    return PLU_OK;
}

static plu_status list_holders(const layout_builder *b) {
    plu_vanka_layout *layout = b->layout;
    const plu_index_lists *lists = b->lists;
    int64_t listed = lists->start[lists->count];
    PLU_CHECK(PLU_NEW_ZERO(b->context, &layout->holder_start, (int64_t)b->k->rows + 1));
    PLU_CHECK(PLU_NEW(b->context, &layout->holders, listed));
    for (int64_t p = 0; p < listed; p++) layout->holder_start[lists->index[p]]++;
    counts_to_starts(layout->holder_start, b->k->rows); /* the ends, until the lists are filled from the back */
    for (int32_t m = lists->count - 1; m >= 0; m--)
        for (int32_t i = 0, size = plu_list_size(lists, m); i < size; i++)
            layout->holders[--layout->holder_start[lists->index[lists->start[m] + i]]] =
                (plu_holder){b->entry[m] + (int64_t)i * size, size, m};
    return PLU_OK;
}

/* Visits are grouped by the run of macros that their first holder is in, and runs end with their batch. The rows of one
 * inverse are then read while it is in the cache, however far apart its unknowns are numbered. */
static int64_t run_of(const layout_builder *b, int32_t macro) {
    return b->entry[macro] / RUN_ENTRIES + b->batch_of[macro];
}

/* Takes a place for each visit, from the back of its run, or if there are no visits yet counts it. */
static void visit_rows(const layout_builder *b, int64_t *run_end) {
    const plu_vanka_layout *layout = b->layout;
    for (int32_t row = b->k->rows - 1; row >= 0; row--) {
        int64_t first = layout->holder_start[row], end = layout->holder_start[row + 1];
        do {
            int32_t batch = first < end ? b->batch_of[layout->holders[first].macro] : 0, count = 0;
            int64_t run = first < end ? run_of(b, layout->holders[first].macro) : 0;
            while (first + count < end && b->batch_of[layout->holders[first + count].macro] == batch) count++;
            if (layout->visits)
                layout->visits[--run_end[run]] = (plu_row_visit){first, count, row};
            else {
                run_end[run]++;
                layout->batches[batch + 1].visit++;
            }
            first += count;
        } while (first < end);
    }
}

static plu_status list_visits(const layout_builder *b) {
    plu_vanka_layout *layout = b->layout;
    int64_t *run_end = NULL, runs = b->entry[layout->macro_count] / RUN_ENTRIES + layout->batch_count;
    PLU_CHECK(PLU_NEW_ZERO(b->context, &run_end, runs));
    visit_rows(b, run_end);
    counts_to_starts(run_end, runs - 1);
    for (int32_t t = 0; t < layout->batch_count; t++) layout->batches[t + 1].visit += layout->batches[t].visit;
    plu_status status = PLU_NEW(b->context, &layout->visits, run_end[runs - 1]);
    if (status == PLU_OK) visit_rows(b, run_end);
    plu_free(b->context, run_end);
    return status;
}

/* Lists the row itself and the unknowns of its holders, ascending and once each. Returns how many they are. */
static int32_t unite_holders(const layout_builder *b, int32_t row, int32_t *list) {
    const plu_vanka_layout *layout = b->layout;
    int64_t count = 0;
    int32_t distinct = 1;
    for (int64_t h = layout->holder_start[row]; h < layout->holder_start[row + 1]; count += layout->holders[h++].size)
        memcpy(list + count, b->lists->index + b->lists->start[layout->holders[h].macro],
               (size_t)layout->holders[h].size * sizeof *list);
    if (count == 0) list[0] = row;
    plu_sort_indices(list, count);
    for (int64_t p = 1; p < count; p++)
        if (list[p] != list[distinct - 1]) list[distinct++] = list[p];
    return distinct;
}

static plu_status find_pattern(const layout_builder *b) {
    plu_status status = PLU_OK;
    plu_vanka_layout *layout = b->layout;
    plu_csr *w = &layout->w;
    int64_t *list_start = NULL;
    int32_t *lists = NULL;
    *w = (plu_csr){.rows = b->k->rows, .cols = b->k->rows, .type = b->k->type};
    PLU_TRY(PLU_NEW_ZERO(b->context, &w->start, (int64_t)w->rows + 1));
    PLU_TRY(PLU_NEW_ZERO(b->context, &list_start, (int64_t)w->rows + 1));
    for (int32_t i = 0; i < w->rows; i++) {
        list_start[i + 1] = list_start[i] + 1;
        for (int64_t h = layout->holder_start[i]; h < layout->holder_start[i + 1]; h++)
            list_start[i + 1] += layout->holders[h].size;
    }
    PLU_TRY(PLU_NEW(b->context, &lists, list_start[w->rows]));
#pragma omp parallel for schedule(dynamic, 512) num_threads(plu_threads_for(b->context, list_start[w->rows]))
    for (int32_t i = 0; i < w->rows; i++) w->start[i + 1] = unite_holders(b, i, lists + list_start[i]);
    for (int32_t i = 0; i < w->rows; i++) layout->longest_row = PLU_MAX(layout->longest_row, (int32_t)w->start[i + 1]);
    counts_to_starts(w->start, w->rows);
    w->nnz = w->start[w->rows];
    PLU_TRY(PLU_NEW(b->context, &w->col, w->nnz));
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(b->context, w->nnz))
    for (int32_t i = 0; i < w->rows; i++)
        memcpy(w->col + w->start[i], lists + list_start[i], (size_t)(w->start[i + 1] - w->start[i]) * sizeof *lists);
done:
    plu_free(b->context, list_start);
    plu_free(b->context, lists);
    return status;
}

/* For each local entry of a macro, its index in its row of A, or -1. */
static void locate(const plu_csr *a, const int32_t *unknowns, int32_t size, int32_t *found) {
    for (int32_t i = 0; i < size; i++) {
        const int32_t *cols = a->col + a->start[unknowns[i]];
        int32_t length = (int32_t)(a->start[unknowns[i] + 1] - a->start[unknowns[i]]);
        for (int32_t j = 0, index = -1; j < size; j++) {
            index = plu_search_from(cols, length, unknowns[j], index + 1);
            *found++ = index < length && cols[index] == unknowns[j] ? index : -1;
        }
    }
}

static plu_status locate_entries(const layout_builder *b) {
    plu_vanka_layout *layout = b->layout;
    int64_t entries = b->entry[layout->macro_count];
    PLU_CHECK(PLU_NEW(b->context, &layout->source, entries));
    PLU_CHECK(PLU_NEW(b->context, &layout->slot, entries));
#pragma omp parallel for schedule(guided, 64) num_threads(plu_threads_for(b->context, entries))
    for (int32_t m = 0; m < layout->macro_count; m++) {
        const int32_t *unknowns = b->lists->index + b->lists->start[m];
        locate(b->k, unknowns, plu_list_size(b->lists, m), layout->source + b->entry[m]);
        locate(&layout->w, unknowns, plu_list_size(b->lists, m), layout->slot + b->entry[m]);
    }
    return PLU_OK;
}

static plu_status upload(plu_space *space, plu_vanka_layout *host, plu_vanka_layout *layout) {
    const plu_macro_batch end = host->batches[host->batch_count];
    int64_t n = host->w.rows, listed = host->holder_start[n];
    *layout =
        (plu_vanka_layout){.macro_count = host->macro_count,
                           .batch_count = host->batch_count,
                           .mean_size = host->mean_size,
                           .largest_size = host->largest_size,
                           .longest_row = host->longest_row,
                           .batches = host->batches,
                           .groups = host->groups,
                           .w = {.rows = host->w.rows, .cols = host->w.cols, .nnz = host->w.nnz, .type = host->w.type}};
    host->batches = NULL;
    host->groups = NULL;
#define UPLOAD(array, count) plu_space_upload(space, &layout->array, host->array, (count), sizeof *host->array)
    PLU_CHECK(UPLOAD(w.start, n + 1));
    PLU_CHECK(UPLOAD(w.col, host->w.nnz));
    PLU_CHECK(UPLOAD(macros, host->macro_count));
    PLU_CHECK(UPLOAD(unknowns, listed));
    PLU_CHECK(UPLOAD(source, end.entry));
    PLU_CHECK(UPLOAD(slot, end.entry));
    PLU_CHECK(UPLOAD(holder_start, n + 1));
    PLU_CHECK(UPLOAD(holders, listed));
    return UPLOAD(visits, end.visit);
}

plu_status plu_vanka_lay_out(plu_space *space, const plu_csr *k, const plu_index_lists *macros, int64_t batch_entries,
                             plu_vanka_layout *layout) {
    plu_status status = PLU_OK;
    plu_space host = plu_host_space(space->context);
    plu_vanka_layout draft = {0};
    layout_builder b = {
        .context = space->context, .k = k, .lists = macros, .layout = space->memory == PLU_HOST ? layout : &draft};
    *layout = (plu_vanka_layout){0};
    b.layout->macro_count = macros->count;
    PLU_TRY(cut_batches(&b, batch_entries));
    PLU_TRY(group_macros(&b));
    PLU_TRY(list_holders(&b));
    PLU_TRY(list_visits(&b));
    PLU_TRY(find_pattern(&b));
    PLU_TRY(locate_entries(&b));
    if (b.layout == &draft) PLU_TRY(upload(space, &draft, layout));
done:
    plu_vanka_layout_free(&host, &draft);
    plu_free(b.context, b.entry);
    plu_free(b.context, b.batch_of);
    return status;
}

void plu_vanka_layout_free(plu_space *space, plu_vanka_layout *layout) {
    plu_free(space->context, layout->batches);
    plu_free(space->context, layout->groups);
    plu_csr_free(space, &layout->w);
    plu_space_free(space, layout->macros);
    plu_space_free(space, layout->unknowns);
    plu_space_free(space, layout->source);
    plu_space_free(space, layout->slot);
    plu_space_free(space, layout->holder_start);
    plu_space_free(space, layout->holders);
    plu_space_free(space, layout->visits);
    *layout = (plu_vanka_layout){0};
}
