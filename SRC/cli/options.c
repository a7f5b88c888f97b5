/* options.c: the command that lists the solver's options and results. */
#include "cli.h"

#include <stdio.h>

static plu_status run(cli_job *job) {
    const char *name = NULL, *default_value = NULL, *help = NULL;
    if (job->team->rank != 0) return PLU_OK;
    printf("Options, for --set NAME=VALUE or the variable PANELLU_OPTIONS, with their defaults:\n");
    for (int k = 0; (name = plu_option_at(k, &default_value, &help)); k++)
        printf("  %s=%s\n      %s\n", name, default_value, help);
    printf("\nResults, as --json prints them:\n");
    for (int k = 0; (name = plu_result_at(k, NULL, &help)); k++) printf("  %-22s %s\n", name, help);
    return PLU_OK;
}

const cli_command cli_options = {"options", "", "List the solver's options and results", 0, 0, NULL, run};
