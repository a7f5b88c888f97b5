/* input.h: the text of a file or pipe as UTF-8, whether it was gzipped or not, UTF-16 or not. */
#pragma once
#include "io/gzip.h"

enum { PLU_INPUT_CHUNK = 1 << 16 };

typedef struct {
    plu_context *context;
    const char *path;
    int64_t most_bytes; /* a bound on the characters it can hold; INT64_MAX for a pipe */
    int descriptor;
    bool started, drained;
    enum { PLU_UTF8, PLU_UTF16_LITTLE, PLU_UTF16_BIG } encoding;
    plu_gzip *gzip;
    plu_gzip_window window; /* its input is what is left of `stored` */
    char *stored, *text;
} plu_input;

/* The path must outlast the input. Close it even if opening fails. */
plu_status plu_input_open(plu_context *context, const char *path, plu_input *input);
/* Gives the next piece, of at most 2 * PLU_INPUT_CHUNK bytes. An empty one is the end. */
plu_status plu_input_read(plu_input *input, char *to, size_t *count);
void plu_input_close(plu_input *input);

/* Fails with the system's words for errno: "PATH: cannot ACTION: No such file or directory". */
plu_status plu_fail_errno(plu_context *context, const char *path, const char *action);
