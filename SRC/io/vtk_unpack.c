/* vtk_unpack.c: the binary arrays of VTK's XML format. A plain one is its length and its bytes. A compressed one is the
 * number of blocks, their size, that of the last if it is shorter, the size of each when compressed, and the blocks. */
#include "io/vtk_unpack.h"

#ifdef PLU_HAVE_NETTLE
#include <nettle/base64.h>
#endif
#include <zlib.h>
#ifdef PLU_HAVE_LZ4
#include <lz4.h>
#endif
#ifdef PLU_HAVE_LZMA
#include <lzma.h>
#endif

enum { MOST_COMPRESSION = 1 << 14 }; /* more than any of the three achieves */

typedef struct {
    plu_scanner *s;
    const plu_vtk_encoding *encoding;
    plu_span rest;
    bool base64;
    plu_bytes taken; /* the last bytes, and up to two more that were decoded with them */
    int64_t used;
} packed_array;

static void refuse_without(plu_scanner *s, const char *library, const char *what) {
    plu_scan_fail(s, "this build has no %s, so it cannot read %s", library, what);
}

/* Decodes by groups of four letters, since the header may be padded apart from the data, or not. */
static void decode(packed_array *from, int64_t count) {
#ifdef PLU_HAVE_NETTLE
    while (from->taken.count < count) {
        struct base64_decode_ctx state;
        plu_span group = {from->rest.begin, from->rest.begin};
        for (int letters = 0; letters < 4 && group.end < from->rest.end; group.end++)
            letters += !plu_is_blank(*group.end);
        size_t length = 3;
        base64_decode_init(&state);
        if (!base64_decode_update(&state, &length, (uint8_t *)from->taken.item + from->taken.count,
                                  (size_t)(group.end - group.begin), group.begin) ||
            !base64_decode_final(&state) || length == 0) {
            plu_scan_fail(from->s, "the base64 data are damaged, or end early");
            return;
        }
        from->taken.count += (int64_t)length;
        from->rest.begin = group.end;
    }
#else
    (void)count;
    refuse_without(from->s, "Nettle", "base64; save the arrays as ASCII or raw");
#endif
}

/* The next bytes, which last until the next call. NULL after a failure. */
static const char *take(packed_array *from, int64_t count) {
    plu_bytes *taken = &from->taken;
    if (count < 0 || count > from->rest.end - from->rest.begin + taken->count - from->used)
        plu_scan_fail(from->s, "the binary data end early; is the file truncated?");
    if (!plu_scanning(from->s)) return NULL;
    if (!from->base64) return (from->rest.begin += count) - count;
    taken->count -= from->used;
    if (taken->count > 0) memmove(taken->item, taken->item + from->used, (size_t)taken->count);
    from->used = count;
    if (plu_scan_keep(from->s, PLU_MAKE_ROOM(from->s->context, *taken, count + 3))) decode(from, count);
    return plu_scanning(from->s) ? taken->item : NULL;
}

static int64_t take_size(packed_array *from) {
    const char *bytes = take(from, from->encoding->header.bytes);
    if (!bytes) return 0;
    plu_scanner number = {.at = bytes,
                          .end = bytes + from->encoding->header.bytes,
                          .binary = true,
                          .big_endian = from->encoding->big_endian};
    return plu_scan_index(from->s, plu_scan_real(&number, from->encoding->header), INT64_C(1) << 48,
                          "the size of an array");
}

/* Whether the block fills `to` exactly. */
static bool decompress(packed_array *from, const char *block, size_t stored, char *to, size_t size) {
    (void)block, (void)stored, (void)to, (void)size;
    switch (from->encoding->compressor) {
    case PLU_VTK_ZLIB: {
        uLongf filled = size;
        return uncompress((Bytef *)to, &filled, (const Bytef *)block, stored) == Z_OK && filled == size;
    }
#ifdef PLU_HAVE_LZ4
    case PLU_VTK_LZ4:
        return stored <= INT32_MAX && size <= INT32_MAX &&
               LZ4_decompress_safe(block, to, (int)stored, (int)size) == (int)size;
#endif
#ifdef PLU_HAVE_LZMA
    case PLU_VTK_LZMA: {
        uint64_t memory = UINT64_C(1) << 28;
        size_t used = 0, filled = 0;
        return lzma_stream_buffer_decode(&memory, 0, NULL, (const uint8_t *)block, &used, stored, (uint8_t *)to,
                                         &filled, size) == LZMA_OK &&
               filled == size;
    }
#endif
    default:
        refuse_without(from->s, (const char *[]){"", "zlib", "LZ4", "liblzma"}[from->encoding->compressor],
                       "arrays that are compressed with it");
        return false;
    }
}

static void unpack_blocks(packed_array *from, plu_bytes *bytes) {
    plu_scanner *s = from->s;
    PLU_LIST(int64_t) stored = {0};
    int64_t blocks = take_size(from), full = take_size(from), last = take_size(from);
    while (stored.count < blocks && PLU_SCAN_APPEND(s, stored, take_size(from))) continue;
    for (int64_t k = 0; k < stored.count && plu_scanning(s); k++) {
        int64_t size = k == blocks - 1 && last > 0 ? last : full;
        const char *block = take(from, stored.item[k]);
        bool possible = block && size / MOST_COMPRESSION <= stored.item[k];
        if (possible && plu_scan_keep(s, PLU_MAKE_ROOM(s->context, *bytes, size + 1)) &&
            decompress(from, block, (size_t)stored.item[k], bytes->item + bytes->count, (size_t)size))
            bytes->count += size;
        else
            plu_scan_fail(s, "the compressed data are damaged");
    }
    plu_free(s->context, stored.item);
}

void plu_vtk_unpack(plu_scanner *s, const plu_vtk_encoding *encoding, plu_span stored, bool base64, plu_bytes *bytes) {
    packed_array from = {s, encoding, stored, .base64 = base64};
    bytes->count = 0;
    if (encoding->compressor != PLU_VTK_PLAIN) {
        unpack_blocks(&from, bytes);
    } else {
        int64_t size = take_size(&from);
        const char *plain = take(&from, size);
        if (plain && plu_scan_keep(s, PLU_MAKE_ROOM(s->context, *bytes, size + 1)))
            memcpy(bytes->item, plain, (size_t)(bytes->count = size));
    }
    plu_free(s->context, from.taken.item);
}
