/* gzip.h: streams into and out of the gzip format. Without zlib, opening one fails with a message. */
#pragma once
#include "base/context.h"

typedef struct plu_gzip plu_gzip;

/* What a step may take and fill; it advances both. */
typedef struct {
    const char *in;
    char *out;
    size_t in_left, out_left;
} plu_gzip_window;

/* The path is for messages, and must outlast the stream. Close it even if opening fails. */
plu_status plu_gzip_open(plu_context *context, const char *path, bool compress, plu_gzip **gzip);
/* `last`: no input follows the window's. `finished`: the output so far is complete. */
plu_status plu_gzip_step(plu_gzip *gzip, plu_gzip_window *window, bool last, bool *finished);
void plu_gzip_close(plu_gzip *gzip); /* accepts NULL */
