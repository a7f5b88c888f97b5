/* results.h: a solver's results as they were at one moment. */
#pragma once
#include "panellu.h"

#include <stdbool.h>

enum { CLI_RESULTS_MAX = 128 };

typedef struct {
    const char *key;
    bool is_text;
    char text[256];
    double value;
} cli_result;

typedef struct {
    int count;
    cli_result item[CLI_RESULTS_MAX];
} cli_results;

void cli_results_take(plu_solver *solver, cli_results *results);
double cli_result_value(const cli_results *results, const char *key);     /* NaN if there is none */
const char *cli_result_text(const cli_results *results, const char *key); /* empty if there is none */
