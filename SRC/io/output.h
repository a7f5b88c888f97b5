/* output.h: a file that appears whole or not at all. A name that ends in .gz is compressed. A device, a pipe or the
 * program's standard output is written in place. The first failure is kept, and plu_output_finish returns it. */
#pragma once
#include "base/context.h"

#include <limits.h>
#include <zlib.h>

typedef struct {
    plu_context *context;
    const char *path;
    plu_status status; /* a long loop may stop once this is not PLU_OK */
    int descriptor;
    char target[PATH_MAX];    /* the path with links followed; empty when writing in place */
    char temporary[PATH_MAX]; /* empty while the new file has no name */
    gzFile gzip;              /* NULL if it is not compressed */
    char *buffer;
    size_t filled;
} plu_output;

/* The path must outlast the output. After a failure there is nothing to finish. */
plu_status plu_output_open(plu_context *context, const char *path, plu_output *output);
void plu_output_write(plu_output *output, const char *bytes, size_t count);
void plu_output_text(plu_output *output, const char *text);
/* A number, whatever the locale, and then one character. Reals have 17 digits. */
void plu_output_integer(plu_output *output, int64_t value, char then);
void plu_output_real(plu_output *output, double value, char then);
/* Puts the file in place if `status` and all writes are PLU_OK; otherwise discards it and returns the failure. */
plu_status plu_output_finish(plu_output *output, plu_status status);
