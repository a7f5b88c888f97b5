/* gzip.c: see gzip.h. zlib's own file functions are not used, since they allocate behind the context's back. */
#include "io/gzip.h"

#ifdef PLU_HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = 16 + MAX_WBITS, LEVEL = 3, MEMORY_LEVEL = 8 };

struct plu_gzip {
    z_stream stream;
    plu_context *context;
    const char *path;
    bool compress, ended;
};

static void *allocate(void *context, unsigned count, unsigned size) {
    return plu_allocate(context, count, size, false);
}

static void release(void *context, void *block) { plu_free(context, block); }

static plu_status judge(const plu_gzip *gzip, int code) {
    if (code == Z_OK || code == Z_STREAM_END || code == Z_BUF_ERROR) return PLU_OK;
    if (code == Z_MEM_ERROR) return PLU_ERR_NOMEM;
    return plu_fail(gzip->context, PLU_ERR_FILE, "%s: the gzip data are damaged (%s)", gzip->path,
                    gzip->stream.msg ? gzip->stream.msg : zError(code));
}

plu_status plu_gzip_open(plu_context *context, const char *path, bool compress, plu_gzip **gzip) {
    PLU_CHECK(PLU_NEW(context, gzip, 1));
    **gzip = (plu_gzip){{.zalloc = allocate, .zfree = release, .opaque = context}, context, path, compress, false};
    z_stream *stream = &(*gzip)->stream;
    return judge(*gzip, compress
                            ? deflateInit2(stream, LEVEL, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY)
                            : inflateInit2(stream, GZIP_WINDOW));
}

plu_status plu_gzip_step(plu_gzip *gzip, plu_gzip_window *window, bool last, bool *finished) {
    z_stream *stream = &gzip->stream;
    if (gzip->ended) { /* zeros may pad a member, and another may follow it */
        while (window->in_left > 0 && *window->in == '\0') window->in++, window->in_left--;
        *finished = true;
        if (window->in_left == 0) return PLU_OK;
        PLU_CHECK(judge(gzip, inflateReset(stream)));
    }
    stream->next_in = (const Bytef *)window->in, stream->avail_in = (uInt)window->in_left;
    stream->next_out = (Bytef *)window->out, stream->avail_out = (uInt)window->out_left;
    int code = gzip->compress ? deflate(stream, last ? Z_FINISH : Z_NO_FLUSH) : inflate(stream, Z_NO_FLUSH);
    *window =
        (plu_gzip_window){(const char *)stream->next_in, (char *)stream->next_out, stream->avail_in, stream->avail_out};
    *finished = gzip->ended = code == Z_STREAM_END;
    return judge(gzip, code);
}

void plu_gzip_close(plu_gzip *gzip) {
    if (!gzip) return;
    (void)(gzip->compress ? deflateEnd(&gzip->stream) : inflateEnd(&gzip->stream));
    plu_free(gzip->context, gzip);
}

#else

plu_status plu_gzip_open(plu_context *context, const char *path, bool compress, plu_gzip **gzip) {
    *gzip = NULL;
    return plu_fail(context, PLU_ERR_FILE, "%s: this build has no zlib, so it cannot %s gzipped files", path,
                    compress ? "write" : "read");
}

plu_status plu_gzip_step(plu_gzip *gzip, plu_gzip_window *window, bool last, bool *finished) {
    (void)gzip, (void)window, (void)last;
    *finished = true;
    return PLU_ERR_FILE;
}

void plu_gzip_close(plu_gzip *gzip) { (void)gzip; }

#endif
