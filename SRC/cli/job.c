/* job.c: the services of cli.h that every command uses. */
#include "cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

const char *cli_value(const cli_job *job, const char *flag) {
    for (int k = job->count - 1; k >= 0; k--)
        if (job->arguments[k].flag && strcmp(job->arguments[k].flag->name, flag) == 0) return job->arguments[k].text;
    return NULL;
}

const char *cli_operand(const cli_job *job, int index) {
    for (int k = 0; k < job->count; k++)
        if (!job->arguments[k].flag && index-- == 0) return job->arguments[k].text;
    return NULL;
}

void cli_set_message(cli_job *job, const char *format, ...) {
    char message[CLI_MESSAGE_MAX]; /* the old message may be an argument */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(job->message, message, strlen(message) + 1);
}

void cli_warn(const cli_job *job, const char *format, ...) {
    char line[2 * CLI_MESSAGE_MAX];
    if (job->team->rank != 0) return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ') *c = '?'; /* a message may quote a file, which must not steer the terminal */
    (void)fflush(stdout);
    (void)fprintf(stderr, "panellu: %s\n", line);
}

plu_status cli_agree(cli_job *job, plu_status status) {
    plu_status worst = job->team->agree ? job->team->agree(status, job->message) : status;
    return worst != PLU_OK ? worst : status;
}

void *cli_allocate(cli_job *job, int64_t count, size_t size) {
    void *block = calloc(count > 0 ? (size_t)count : 1, size);
    if (!block) cli_set_message(job, "out of host memory: %.3g GB are needed", 1e-9 * (double)count * (double)size);
    return block;
}

double cli_seconds(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
