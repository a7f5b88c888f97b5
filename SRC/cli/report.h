/* report.h: prints an outcome as lines of "key value" or, under --json, as one object on one line.
 * Reports go to standard output, or to standard error if a file is being written there. */
#pragma once
#include "cli.h"
#include "results.h"

#include <stdio.h>

typedef struct {
    cli_job *job;
    plu_status status;
    FILE *to; /* NULL in a process that does not print */
    bool first, in_group;
} cli_report;

/* Starts with the input's name, unless that is NULL, and the status. */
cli_report cli_report_begin(cli_job *job, const char *name, plu_status status);
void cli_put_text(cli_report *report, const char *key, const char *text);
/* A NaN is left out of a text report, and is null in JSON, as an infinity is. */
void cli_put_number(cli_report *report, const char *key, double value);
/* All of the solver's results in JSON; the main ones in text. */
void cli_put_results(cli_report *report, const cli_results *results);
/* A nested object, or a line of its own. */
void cli_begin_group(cli_report *report, const char *key);
void cli_end_group(cli_report *report);
/* Unless the status is PLU_OK, this also prints the job's message on standard error. */
void cli_report_end(cli_report *report);

/* For a failure about which there is only the message to give. */
void cli_report_failure(cli_job *job, const char *name, plu_status status);
