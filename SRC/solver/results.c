/* results.c: the table of the solver's results. */
#include "solver/results.h"
#include "base/options.h"
#include "base/type.h"

#include <string.h>

typedef struct {
    const char *name;
    size_t offset;
    bool is_text;
    const char *help;
} result;

#define NUMBER(field) #field, offsetof(plu_results, field), false
#define TEXT(field) #field, offsetof(plu_results, field), true

static const result table[] = {
    {TEXT(device), "cpu or gpu"},
    {TEXT(device_reason), "why that device was taken, such as what is wrong with the GPU"},
    {TEXT(factorization), "the one that ran: lu, cholesky or ldlt"},
    {TEXT(ordering), "the ordering used: a method's name, natural, given or triangular"},
    {TEXT(pivoting), "the strategy in use: plain, postponed, matched or searched"},
    {TEXT(precision), "of the factors: double, float or mixed"},
    {NUMBER(n), "the order of A"},
    {NUMBER(nnz), "entries of A, with a triangle mirrored and duplicates merged"},
    {NUMBER(factor_nnz), "entries stored for L and U, or L and D, padding included"},
    {NUMBER(factor_bytes), "the memory that those entries take"},
    {NUMBER(flops), "real operations in one factorization"},
    {NUMBER(fronts), "supernodes; 0 for a simplicial LU"},
    {NUMBER(largest_front), "the order of the largest frontal matrix"},
    {NUMBER(threads), "host threads in use"},
    {NUMBER(device_bytes), "the most device memory held at once, without library_bytes"},
    {NUMBER(device_bytes_estimate), "device_bytes as the analysis predicts it for one right-hand side"},
    {NUMBER(library_bytes), "device memory held by cuBLAS and cuSOLVER"},
    {NUMBER(interchanged_pivots), "pivots taken from another row of their diagonal block"},
    {NUMBER(replaced_pivots), "tiny pivots that were given a larger value"},
    {NUMBER(lost_pivots), "pivots whose whole column had vanished"},
    {NUMBER(delayed_pivots), "how often the pivot search put a column off"},
    {NUMBER(smallest_pivot), "the least size of a pivot of the scaled A"},
    {NUMBER(rank_deficiency), "the dimension of the null space found so far; NaN where it could not be told"},
    {NUMBER(backward_error), "of the last solve: the largest over its columns, or NaN if it was not checked"},
    {NUMBER(tolerance), "the backward error that the last solve had to reach"},
    {NUMBER(refinement_steps), "in the last solve; columns that are refined together count once"},
    {NUMBER(gmres_steps), "in the last solve, over all columns"},
    {NUMBER(refactorizations), "factorizations added for accuracy since plu_factor was last called"},
    {NUMBER(analyses), "analyses in the handle's life"},
    {NUMBER(orderings), "how often a graph was ordered in the handle's life"},
    {NUMBER(factorizations), "factorizations in the handle's life"},
    {NUMBER(analyze_seconds), "the last analysis; the next six are its parts"},
    {NUMBER(import_seconds), "checking, copying and scaling A"},
    {NUMBER(matching_seconds), "inspecting the diagonal, matching and postponing"},
    {NUMBER(ordering_seconds), "building and ordering the graph"},
    {NUMBER(symbolic_seconds), "finding the supernodes and laying out the factors"},
    {NUMBER(search_seconds), "the pivot search"},
    {NUMBER(schedule_seconds), "preparing the device's schedule"},
    {NUMBER(factor_seconds), "the last plu_factor, without analyze_seconds"},
    {NUMBER(solve_seconds), "the last plu_solve; only the time to queue it if it was asynchronous"},
};

enum { RESULT_COUNT = sizeof table / sizeof *table };

const char *plu_result_at(int index, int *is_text, const char **help) {
    if (index < 0 || index >= RESULT_COUNT) return NULL;
    if (is_text) *is_text = table[index].is_text;
    if (help) *help = table[index].help;
    return table[index].name;
}

static plu_status find(plu_context *context, const char *key, const void *output, bool is_text, size_t *offset) {
    if (!key || !output) return plu_fail(context, PLU_ERR_ARG, "the result's %s is NULL", key ? "place" : "key");
    for (int k = 0; k < RESULT_COUNT; k++) {
        if (strcmp(key, table[k].name) != 0) continue;
        *offset = table[k].offset;
        if (table[k].is_text == is_text) return PLU_OK;
        return plu_fail(context, PLU_ERR_ARG, "result %s is read with %s", key, is_text ? "plu_get" : "plu_get_text");
    }
    char names[PLU_MESSAGE_MAX] = "";
    for (int k = 0; k < RESULT_COUNT; k++)
        if (strncmp(key, table[k].name, 3) == 0) plu_list_append(names, table[k].name);
    return plu_fail(context, PLU_ERR_ARG, "there is no result \"%.60s\"; %s%s", key,
                    *names ? "the nearest are " : "plu_result_at lists them", names);
}

plu_status plu_results_number(plu_context *context, const plu_results *results, const char *key, double *value) {
    size_t offset = 0;
    PLU_CHECK(find(context, key, value, false, &offset));
    memcpy(value, (const char *)results + offset, sizeof *value);
    return PLU_OK;
}

plu_status plu_results_text(plu_context *context, const plu_results *results, const char *key, const char **text) {
    size_t offset = 0;
    PLU_CHECK(find(context, key, text, true, &offset));
    memcpy(text, (const char *)results + offset, sizeof *text);
    if (!*text) *text = "none";
    return PLU_OK;
}

void plu_describe_plan(const plu_plan *plan, plu_type type, plu_results *results) {
    int32_t largest = 0;
    for (int32_t f = 0; f < plan->tree.front_count; f++)
        largest = PLU_MAX(largest, plan->tree.fronts[f].s + plan->tree.fronts[f].u);
    results->largest_front = largest;
    results->fronts = plan->tree.front_count;
    results->factor_nnz = (double)plan->layout.size;
    results->flops = (plu_is_complex(type) ? 4 : 1) * plan->layout.flops;
}

void plu_add_figures(const plu_analysis_figures *figures, plu_results *results) {
    if (figures->ordering) results->ordering = figures->ordering;
    results->orderings += figures->orderings;
    results->delayed_pivots = figures->delayed_pivots;
    results->matching_seconds += figures->matching_seconds;
    results->ordering_seconds += figures->ordering_seconds;
    results->symbolic_seconds += figures->symbolic_seconds;
    results->search_seconds += figures->search_seconds;
}
