/* plan.c: lays out a record, says where A's entries go in it, and takes the plan to its space. */
#include "batch/plan.h"
#include "matrix/import.h"
#include "matrix/symmetry.h"

#include <string.h>

typedef struct {
    void *pointer; /* the array's address */
    int64_t count;
    size_t size;
} plan_array;

enum { PLAN_ARRAYS = 22 };

static void list_arrays(plu_batch_plan *p, int64_t map_terms, plan_array list[PLAN_ARRAYS]) {
#define ARRAY(field, count) ((plan_array){(void *)&(field), (count), sizeof *(field)})
#define TASKS(of) ARRAY((of).start, (int64_t)(of).levels + 1), ARRAY((of).tasks, (of).count)
#define ROWS(of)                                                                                                       \
    ARRAY((of).start, (int64_t)p->n + 1), ARRAY((of).entry, p->nnz), ARRAY((of).unknown, p->nnz),                      \
        ARRAY((of).position, p->n), ARRAY((of).unit, p->n)
    const plan_array all[PLAN_ARRAYS] = {ARRAY(p->map_start, p->nnz + 1),
                                         ARRAY(p->map_term, map_terms),
                                         ARRAY(p->source, p->sizes),
                                         ARRAY(p->terms, p->term_words),
                                         ARRAY(p->mirrors, p->mirror_count),
                                         ARRAY(p->signs, p->sign_count),
                                         TASKS(p->factor),
                                         TASKS(p->forward),
                                         TASKS(p->backward),
                                         ROWS(p->rows[0]),
                                         ROWS(p->rows[1])};
    memcpy(list, all, sizeof all);
}

static void *array_of(const plan_array *array) {
    void *block = NULL;
    memcpy(&block, array->pointer, sizeof block);
    return block;
}

void plu_batch_plan_free(plu_space *space, plu_batch_plan *plan) {
    plan_array list[PLAN_ARRAYS];
    list_arrays(plan, 0, list);
    for (int k = 0; k < PLAN_ARRAYS; k++) plu_space_free(space, array_of(&list[k]));
    *plan = (plu_batch_plan){0};
}

static plu_status upload(plu_space *space, plu_batch_plan *from, int64_t map_terms, plu_batch_plan *to) {
    plan_array sources[PLAN_ARRAYS], copies[PLAN_ARRAYS];
    *to = *from;
    list_arrays(from, map_terms, sources);
    list_arrays(to, map_terms, copies);
    for (int k = 0; k < PLAN_ARRAYS; k++) memset(copies[k].pointer, 0, sizeof(void *));
    for (int k = 0; k < PLAN_ARRAYS; k++)
        if (array_of(&sources[k]))
            PLU_CHECK(
                plu_space_upload(space, copies[k].pointer, array_of(&sources[k]), copies[k].count, copies[k].size));
    return PLU_OK;
}

/* A panel has at most one term for each pair of its rows in the factorization, and one for each entry in a sweep. */
bool plu_fits_plan(const plu_batch_pattern *pattern, int64_t nnz) {
    double words = 0;
    for (const plu_batch_panel *panel = pattern->panels; panel < pattern->panels + pattern->count; panel++) {
        const double rows = panel->width + panel->below;
        words += (1 + 2 * PLU_LARGEST_TILE) * rows * (panel->first < pattern->singletons ? 1 : (rows + 1) / 2) +
                 2 * rows * panel->width;
    }
    return words < INT32_MAX && pattern->n < INT32_MAX / PLU_PANEL_WIDTH &&
           2 * (pattern->triangle + pattern->n) + nnz < INT32_MAX;
}

static void lay_out(const plu_reference *reference, plu_batch_plan *plan) {
    const plu_batch_pattern *p = &reference->pattern;
    plan->factored = true;
    plan->hermitian = reference->symmetry == PLU_HERMITIAN;
    plan->symmetric = reference->symmetry != PLU_GENERAL &&
                      memcmp(p->row_position, p->col_position, (size_t)p->n * sizeof(int32_t)) == 0;
    plan->n = p->n;
    plan->lower = plan->symmetric ? 0 : (int32_t)p->triangle;
    plan->pivots = plan->lower + (int32_t)p->triangle;
    plan->sizes = plan->pivots + p->n;
    plan->values = plan->sizes;
}

static plu_status find_sources(plu_context *context, const plu_csr *a, const plu_batch_pattern *p,
                               plu_batch_plan *plan) {
    PLU_CHECK(PLU_NEW_ZERO(context, &plan->source, plan->sizes));
    for (int32_t row = 0; row < a->rows; row++)
        for (int64_t k = a->start[row]; k < a->start[row + 1]; k++) {
            const int32_t i = p->row_position[row], j = p->col_position[a->col[k]];
            if (i > j && plan->symmetric) continue;
            const int32_t entry = i == j  ? plan->pivots + i
                                  : i > j ? plan->lower + plu_triangle_entry(p, i, j)
                                          : plu_triangle_entry(p, j, i);
            plan->source[entry] = (int32_t)(plan->values + k);
        }
    return PLU_OK;
}

static plu_status copy_rows(plu_context *context, const plu_csr *a, const int64_t *terms, const int32_t *row_position,
                            const int32_t *col_position, const double *col_scale, plu_batch_rows *rows) {
    PLU_CHECK(PLU_NEW(context, &rows->start, (int64_t)a->rows + 1));
    PLU_CHECK(PLU_NEW(context, &rows->unknown, a->nnz));
    PLU_CHECK(PLU_NEW(context, &rows->position, a->rows));
    PLU_CHECK(PLU_NEW(context, &rows->unit, a->rows));
    if (terms) PLU_CHECK(PLU_NEW(context, &rows->entry, a->nnz));
    for (int32_t i = 0; i <= a->rows; i++) rows->start[i] = (int32_t)a->start[i];
    for (int32_t i = 0; i < a->rows; i++) {
        rows->position[i] = row_position[i];
        rows->unit[col_position[i]] = col_scale[i];
    }
    for (int64_t k = 0; k < a->nnz; k++) {
        rows->unknown[k] = col_position[a->col[k]];
        if (terms) rows->entry[k] = (int32_t)(terms[k] / 4);
    }
    return PLU_OK;
}

static plu_status find_rows(plu_space *host, const plu_csr *a, const plu_reference *reference, plu_batch_plan *plan) {
    plu_status status = PLU_OK;
    const int32_t *row_position = reference->pattern.row_position, *col_position = reference->pattern.col_position;
    plu_csr transpose = {0};
    plu_value_map map = {0};
    PLU_TRY(copy_rows(host->context, a, NULL, row_position, col_position, reference->scales + a->rows, plan->rows));
    PLU_TRY(plu_transpose_pattern(host->context, a, &transpose, &map));
    PLU_TRY(
        copy_rows(host->context, &transpose, map.term, col_position, row_position, reference->scales, plan->rows + 1));
done:
    plu_csr_free(host, &transpose);
    plu_value_map_free(host, &map);
    return status;
}

/* A zero stands for an entry that A lacks. */
static int32_t entry_in_record(const plu_csr *a, const plu_batch_plan *plan, int32_t i, int32_t j) {
    const int64_t k = plu_find_entry(a, i, j);
    return k < 0 ? 0 : (int32_t)(plan->values + k);
}

static plu_status find_mirrors(plu_context *context, const plu_csr *a, plu_batch_plan *plan) {
    PLU_CHECK(PLU_NEW(context, &plan->mirrors, a->nnz));
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            const int32_t j = a->col[k], entry = (int32_t)(plan->values + k), image = entry_in_record(a, plan, j, i);
            if (image > entry || (image == entry && !plu_is_complex(a->type))) continue;
            plan->mirrors[plan->mirror_count++] =
                (plu_mirror_pair){entry, image, {entry_in_record(a, plan, i, i), entry_in_record(a, plan, j, j)}};
        }
    return PLU_OK;
}

/* The rows of a pair have changed places. */
static plu_status find_signs(plu_context *context, const plu_batch_pattern *p, plu_batch_plan *plan) {
    PLU_CHECK(PLU_NEW(context, &plan->signs, p->n));
    for (int32_t j = 0; j < p->n; j++) {
        const int32_t first = p->col_position[j], second = p->row_position[j];
        if (second == first) plan->signs[plan->sign_count++] = (plu_sign_block){first, -1, 0};
        if (second > first)
            plan->signs[plan->sign_count++] =
                (plu_sign_block){first, second, plan->lower + plu_triangle_entry(p, second, first)};
    }
    return PLU_OK;
}

static plu_status plan_factors(plu_space *host, const plu_csr *a, const plu_reference *reference, int tile,
                               bool by_levels, plu_batch_plan *plan) {
    plu_context *context = host->context;
    lay_out(reference, plan);
    PLU_CHECK(plu_plan_tasks(context, &reference->pattern, tile, by_levels, plan));
    PLU_CHECK(find_sources(context, a, &reference->pattern, plan));
    PLU_CHECK(find_rows(host, a, reference, plan));
    if (reference->symmetry != PLU_GENERAL) PLU_CHECK(find_mirrors(context, a, plan));
    return plan->hermitian ? find_signs(context, &reference->pattern, plan) : PLU_OK;
}

plu_status plu_batch_plan_make(plu_space *space, const plu_csr *a, const plu_value_map *map,
                               const plu_reference *reference, int tile, plu_batch_plan *plan) {
    plu_status status = PLU_OK;
    plu_space host = plu_host_space(space->context);
    const int64_t map_terms = map->start ? map->start[a->nnz] : a->nnz;
    plu_batch_plan draft = {.nnz = a->nnz};
    if (map->start) PLU_TRY(plu_space_upload(&host, &draft.map_start, map->start, a->nnz + 1, sizeof *map->start));
    if (map->term) PLU_TRY(plu_space_upload(&host, &draft.map_term, map->term, map_terms, sizeof *map->term));
    if (reference) PLU_TRY(plan_factors(&host, a, reference, tile, space->memory == PLU_DEVICE, &draft));
    draft.entries = draft.values + a->nnz;
    PLU_TRY(upload(space, &draft, map_terms, plan));
done:
    plu_batch_plan_free(&host, &draft);
    return status;
}
