/* read_vtk_xml.c: VTK's XML format, for unstructured grids and polygonal data. Expat lists the arrays, and stops at the
 * appended data, which are no XML. The arrays are then decoded piece by piece. */
#include "io/vtk.h"
#include "io/vtk_unpack.h"

#ifdef PLU_HAVE_EXPAT
#include <expat.h>

/* The elements that hold arrays: the lists of cells, and then these. */
enum { POINTS = PLU_VTK_LISTS, FIELD_DATA, POINT_DATA, CELL_DATA, HOLDERS };
static const char *const HOLDER_NAMES[HOLDERS] = {"Cells",  "Verts",     "Lines",     "Polys",   "Strips",
                                                  "Points", "FieldData", "PointData", "CellData"};

typedef struct {
    int holder;
    int64_t piece, line;
    plu_stored_as as;
    int32_t components;
    enum { AS_TEXT, AS_BASE64, APPENDED } format;
    int64_t offset;           /* in the appended data */
    int64_t name, text, size; /* where they are in the reader's text, and the size of the second */
} array;

typedef struct {
    int64_t line, points, cells[PLU_VTK_LISTS];
} piece;

typedef struct {
    plu_vtk vtk;
    XML_Parser parser;
    plu_vtk_encoding encoding;
    int holder, depth, array_depth; /* the last is 0 outside an array */
    PLU_LIST(array) arrays;
    PLU_LIST(piece) pieces;
    plu_bytes text, bytes;
    plu_span appended;
    bool appended_raw;
} xml_reader;

/* ---- The list of arrays ---- */

static const char *attribute(const char **attributes, const char *name, const char *otherwise) {
    for (; *attributes; attributes += 2)
        if (strcmp(*attributes, name) == 0) return attributes[1];
    return otherwise;
}

static int64_t counted(xml_reader *r, const char **attributes, const char *name, int64_t otherwise, int64_t bound) {
    plu_span text = plu_span_trim(plu_span_of(attribute(attributes, name, "")));
    int64_t count = otherwise;
    if (!plu_span_empty(text) && (!plu_parse_integer(text, &count) || count < 0 || count >= bound))
        plu_scan_fail(r->vtk.s, "%s cannot be \"%.*s\"", name, PLU_SHOW(text));
    return count;
}

static void keep_text(xml_reader *r, const char *text, int64_t size) {
    if (!plu_scan_keep(r->vtk.s, PLU_MAKE_ROOM(r->vtk.s->context, r->text, size + 1))) return;
    memcpy(r->text.item + r->text.count, text, (size_t)size);
    r->text.count += size;
}

static void start_file(xml_reader *r, const char **attributes) {
    static const char *const compressors[] = {"", "vtkZLibDataCompressor", "vtkLZ4DataCompressor",
                                              "vtkLZMADataCompressor"};
    const char *kind = attribute(attributes, "type", ""), *compressor = attribute(attributes, "compressor", "");
    if (strcmp(kind, "UnstructuredGrid") != 0 && strcmp(kind, "PolyData") != 0)
        plu_vtk_refuse_dataset(r->vtk.s, plu_span_of(kind));
    r->encoding.compressor = PLU_VTK_LZMA;
    while (r->encoding.compressor > PLU_VTK_PLAIN && strcmp(compressor, compressors[r->encoding.compressor]) != 0)
        r->encoding.compressor--;
    if (*compressor && r->encoding.compressor == PLU_VTK_PLAIN)
        plu_scan_fail(r->vtk.s, "the compressor \"%.60s\" is not known", compressor);
    r->encoding.header.bytes = strcmp(attribute(attributes, "header_type", ""), "UInt64") == 0 ? 8 : 4;
    r->encoding.big_endian = strcmp(attribute(attributes, "byte_order", ""), "BigEndian") == 0;
}

static void start_piece(xml_reader *r, const char **attributes) {
    static const char *const names[] = {"NumberOfCells", "NumberOfVerts", "NumberOfLines", "NumberOfPolys",
                                        "NumberOfStrips"};
    piece next = {.line = r->vtk.s->line, .points = counted(r, attributes, "NumberOfPoints", 0, INT32_MAX)};
    for (int list = 0; list < PLU_VTK_LISTS; list++)
        next.cells[list] = counted(r, attributes, names[list], 0, INT32_MAX);
    (void)PLU_SCAN_APPEND(r->vtk.s, r->pieces, next);
}

static void start_array(xml_reader *r, const char **attributes) {
    const char *name = attribute(attributes, "Name", ""), *format = attribute(attributes, "format", "ascii");
    array next = {r->holder, r->pieces.count - 1, r->vtk.s->line, .name = r->text.count,
                  .as = plu_vtk_stored_as(plu_span_of(attribute(attributes, "type", "")))};
    next.components = (int32_t)counted(r, attributes, "NumberOfComponents", 1, INT32_MAX);
    next.format = strcmp(format, "appended") == 0 ? APPENDED : strcmp(format, "binary") == 0 ? AS_BASE64 : AS_TEXT;
    next.offset = counted(r, attributes, "offset", 0, INT64_MAX);
    keep_text(r, name, (int64_t)strlen(name) + 1);
    next.text = r->text.count;
    if (PLU_SCAN_APPEND(r->vtk.s, r->arrays, next)) r->array_depth = r->depth;
}

static void start_appended(xml_reader *r, const char **attributes) {
    plu_scanner *s = r->vtk.s;
    const char *tag = s->begin + XML_GetCurrentByteIndex(r->parser), *mark = memchr(tag, '_', (size_t)(s->end - tag));
    r->appended = (plu_span){mark ? mark + 1 : s->end, s->end};
    r->appended_raw = strcmp(attribute(attributes, "encoding", ""), "raw") == 0;
}

static void on_start(void *self, const char *name, const char **attributes) {
    xml_reader *r = self;
    r->depth++;
    r->vtk.s->line = (int64_t)XML_GetCurrentLineNumber(r->parser);
    for (int holder = 0; holder < HOLDERS; holder++)
        if (strcmp(name, HOLDER_NAMES[holder]) == 0) r->holder = holder;
    if (r->depth == 1) start_file(r, attributes);
    if (strcmp(name, "Piece") == 0) start_piece(r, attributes);
    if (strcmp(name, "DataArray") == 0 && r->holder >= 0 && !r->array_depth) start_array(r, attributes);
    if (strcmp(name, "AppendedData") == 0) start_appended(r, attributes);
    if (r->appended.begin || !plu_scanning(r->vtk.s)) (void)XML_StopParser(r->parser, XML_FALSE);
}

static void on_end(void *self, const char *name) {
    xml_reader *r = self;
    if (r->holder >= 0 && strcmp(name, HOLDER_NAMES[r->holder]) == 0) r->holder = -1;
    if (r->depth-- == r->array_depth) r->array_depth = 0;
}

static void on_text(void *self, const char *text, int size) {
    xml_reader *r = self;
    if (!r->array_depth || r->depth != r->array_depth) return;
    keep_text(r, text, size);
    r->arrays.item[r->arrays.count - 1].size += size;
}

static void list_arrays(xml_reader *r) {
    enum { CHUNK = 1 << 20 };
    plu_scanner *s = r->vtk.s;
    XML_SetUserData(r->parser, r);
    XML_SetElementHandler(r->parser, on_start, on_end);
    XML_SetCharacterDataHandler(r->parser, on_text);
    for (const char *at = s->begin; at < s->end; at += PLU_MIN(CHUNK, s->end - at)) {
        if (XML_Parse(r->parser, at, (int)PLU_MIN(CHUNK, s->end - at), s->end - at <= CHUNK) == XML_STATUS_OK) continue;
        enum XML_Error error = XML_GetErrorCode(r->parser);
        bool cut = error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN;
        s->line = (int64_t)XML_GetCurrentLineNumber(r->parser);
        if (error != XML_ERROR_ABORTED)
            plu_scan_fail(s, "the XML is damaged (%s)%s", XML_ErrorString(error),
                          cut ? "; is the file truncated?" : "");
        return;
    }
}

/* ---- Their contents ---- */

static void decode(xml_reader *r, const array *a, plu_reals *values) {
    plu_scanner *s = r->vtk.s;
    plu_span stored = {r->text.item + a->text, r->text.item + a->text + a->size};
    s->line = a->line;
    values->count = 0;
    if (a->format == APPENDED && (!r->appended.begin || a->offset > r->appended.end - r->appended.begin))
        plu_scan_fail(s, "the appended data end early; is the file truncated?");
    if (!plu_scanning(s)) return;
    if (a->format == APPENDED) stored = (plu_span){r->appended.begin + a->offset, r->appended.end};
    if (a->format != AS_TEXT) {
        plu_vtk_unpack(s, &r->encoding, stored, a->format == AS_BASE64 || !r->appended_raw, &r->bytes);
        if (r->bytes.count == 0) return;
        stored = (plu_span){r->bytes.item, r->bytes.item + r->bytes.count};
    }
    plu_scanner numbers = *s;
    numbers.binary = a->format != AS_TEXT;
    numbers.big_endian = r->encoding.big_endian;
    if (!numbers.binary) stored = plu_span_trim(stored);
    numbers.at = stored.begin;
    numbers.end = stored.end;
    while (numbers.at < numbers.end && PLU_SCAN_APPEND(&numbers, *values, plu_scan_real(&numbers, a->as))) continue;
    s->status = numbers.status;
}

/* A NULL name takes any array of the holder, and a negative count any length. */
static void decode_needed(xml_reader *r, int64_t p, int holder, const char *name, int64_t count, plu_reals *values) {
    const char *shown = name ? name : "coordinates";
    for (int64_t k = 0; k < r->arrays.count && plu_scanning(r->vtk.s); k++) {
        const array *a = &r->arrays.item[k];
        if (a->piece != p || a->holder != holder || a->as.kind == PLU_NO_NUMBER) continue;
        if (name && strcmp(r->text.item + a->name, name) != 0) continue;
        decode(r, a, values);
        if (count >= 0 && values->count != count)
            plu_scan_fail(r->vtk.s, "the array of %s has %" PRId64 " numbers, not %" PRId64, shown, values->count,
                          count);
        return;
    }
    r->vtk.s->line = r->pieces.item[p].line;
    plu_scan_fail(r->vtk.s, "the piece's %s have no array of %s", HOLDER_NAMES[holder], shown);
}

static void add_data(xml_reader *r, int64_t p, int holder, plu_vtk_place place) {
    for (int64_t k = 0; k < r->arrays.count && plu_scanning(r->vtk.s); k++) {
        const array *a = &r->arrays.item[k];
        const plu_span name = plu_span_of(r->text.item + a->name);
        if (a->holder != holder || (place != PLU_ON_DATASET && a->piece != p)) continue;
        if (a->as.kind == PLU_NO_NUMBER || !plu_vtk_is_wanted(place, name)) continue;
        decode(r, a, &r->vtk.values);
        plu_vtk_add_data(&r->vtk, place, name, a->components);
    }
}

static void add_piece(xml_reader *r, int64_t p) {
    plu_vtk *vtk = &r->vtk;
    const piece *counts = &r->pieces.item[p];
    if (counts->points == 0) return;
    vtk->first_point = plu_point_count(vtk->mesh);
    vtk->first_cell = vtk->mesh->cells.type.count;
    decode_needed(r, p, POINTS, NULL, 3 * counts->points, &vtk->values);
    plu_vtk_add_points(vtk);
    for (int list = 0; list < PLU_VTK_LISTS; list++) {
        if (counts->cells[list] == 0) continue;
        decode_needed(r, p, list, "offsets", counts->cells[list], &vtk->ends);
        if (list == PLU_VTK_CELLS) decode_needed(r, p, list, "types", counts->cells[list], &vtk->values);
        decode_needed(r, p, list, "connectivity", -1, &vtk->connectivity);
        plu_vtk_add_cells(vtk, (plu_vtk_list)list);
    }
    add_data(r, p, POINT_DATA, PLU_ON_POINTS);
    add_data(r, p, CELL_DATA, PLU_ON_CELLS);
}

void plu_read_vtk_xml(plu_scanner *s, plu_mesh *mesh) {
    /* A file in UTF-16 has been converted, whatever it declares. */
    xml_reader r = {{.s = s, .mesh = mesh},
                    XML_ParserCreate(s->file->input.is_utf16 ? "UTF-8" : NULL),
                    .encoding.header = {PLU_UNSIGNED, 4},
                    .holder = -1};
    if (!r.parser) {
        s->status = plu_fail(s->context, PLU_ERR_NOMEM, "out of host memory");
        return;
    }
    list_arrays(&r);
    if (r.pieces.count == 0) plu_scan_fail(s, "there is no Piece");
    for (int64_t p = 0; p < r.pieces.count && plu_scanning(s); p++) add_piece(&r, p);
    add_data(&r, 0, FIELD_DATA, PLU_ON_DATASET);
    XML_ParserFree(r.parser);
    plu_vtk_close(&r.vtk);
    void *arrays[] = {r.arrays.item, r.pieces.item, r.text.item, r.bytes.item};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) plu_free(s->context, arrays[k]);
}

#else

void plu_read_vtk_xml(plu_scanner *s, plu_mesh *mesh) {
    (void)mesh;
    plu_scan_fail(s, "this build has no Expat, so it cannot read VTK's XML format; save the file as .vtk");
}

#endif
