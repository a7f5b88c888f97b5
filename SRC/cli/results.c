/* results.c: see results.h. */
#include "results.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void cli_results_take(plu_solver *solver, cli_results *results) {
    const char *key = NULL;
    int is_text = 0;
    results->count = 0;
    for (int k = 0; k < CLI_RESULTS_MAX && (key = plu_result_at(k, &is_text, NULL)); k++) {
        cli_result item = {key, is_text, .value = (double)NAN};
        const char *text = "";
        if ((is_text ? plu_get_text(solver, key, &text) : plu_get(solver, key, &item.value)) != PLU_OK) continue;
        (void)snprintf(item.text, sizeof item.text, "%s", text);
        results->item[results->count++] = item;
    }
}

static const cli_result *find(const cli_results *results, const char *key) {
    static const cli_result none = {.value = (double)NAN};
    for (int k = 0; k < results->count; k++)
        if (strcmp(results->item[k].key, key) == 0) return &results->item[k];
    return &none;
}

double cli_result_value(const cli_results *results, const char *key) { return find(results, key)->value; }
const char *cli_result_text(const cli_results *results, const char *key) { return find(results, key)->text; }
