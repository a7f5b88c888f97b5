/* read_vtk_legacy.c: VTK's legacy format, up to version 5.1. Keywords are text, and arrays text or big-endian. */
#include "io/vtk.h"

#include <stdlib.h>

typedef struct {
    plu_vtk vtk;
    plu_vtk_place place;
    int32_t items; /* the points or cells that the next data are on */
    bool has_points;
} reader;

/* A byte may be written as % and two hexadecimal digits. */
enum { LONGEST_NAME = 256 };
static plu_span decode_name(plu_span word, char name[LONGEST_NAME]) {
    char *to = name;
    for (const char *at = word.begin; at < word.end && to < name + LONGEST_NAME; at++, to++) {
        char digits[3] = "", *end = digits;
        if (*at == '%' && word.end - at > 2) memcpy(digits, at + 1, 2);
        *to = (char)strtol(digits, &end, 16);
        if (end == digits + 2)
            at += 2;
        else
            *to = *at;
    }
    return (plu_span){name, to};
}

/* It ends with an empty line, but the name of a component may be one too. */
static void skip_metadata(plu_scanner *s, int32_t components) {
    if (!plu_scan_is(s, "metadata")) return;
    (void)plu_scan_line(s);
    for (plu_span line; !plu_span_empty(line = plu_scan_line(s));)
        for (int32_t k = 0; k < components && s->at < s->end && plu_span_is(line, "component_names"); k++)
            (void)plu_scan_line(s);
}

/* In binary the length comes first, in as many bytes as its two highest bits say. */
static void skip_string(plu_scanner *s) {
    if (!s->binary && s->at < s->end) {
        (void)plu_scan_line(s);
        return;
    }
    s->binary = true;
    uint64_t first = (uint64_t)plu_scan_count(s, (plu_stored_as){PLU_UNSIGNED, 1}), length = first & 63;
    for (int k = 1; k < 8 >> (first >> 6); k++)
        length = length << 8 | (uint64_t)plu_scan_count(s, (plu_stored_as){PLU_UNSIGNED, 1});
    plu_scan_skip(s, (int64_t)length);
}

/* Takes the array that follows its heading. False for strings and bits, which are passed over. */
static bool take_array(plu_scanner *s, plu_span type, int64_t tuples, int32_t components, plu_reals *values) {
    const plu_stored_as as = plu_vtk_stored_as(type);
    const int64_t count = tuples * components;
    bool strings = plu_span_is(type, "string") || plu_span_is(type, "utf8_string"), bits = plu_span_is(type, "bit");
    values->count = 0;
    if (s->binary || strings) (void)plu_scan_line(s);
    if (strings)
        for (int64_t k = 0; k < count && plu_scanning(s); k++) skip_string(s);
    else if (bits && s->binary)
        plu_scan_skip(s, (count + 7) / 8);
    else if (bits || as.kind != PLU_NO_NUMBER)
        plu_scan_reals(s, as, count, values);
    else
        plu_scan_fail(s, "\"%.*s\" is no type of an array", PLU_SHOW(type));
    skip_metadata(s, components);
    return as.kind != PLU_NO_NUMBER && plu_scanning(s);
}

static void take_data(reader *r, plu_span word, plu_span type, int32_t tuples, int32_t components) {
    char name[LONGEST_NAME];
    if (take_array(r->vtk.s, type, tuples, components, &r->vtk.values))
        plu_vtk_add_data(&r->vtk, r->place, decode_name(word, name), components);
}

static void read_points(reader *r) {
    plu_scanner *s = r->vtk.s;
    int32_t count = plu_scan_written_count(s);
    if (r->has_points) plu_scan_fail(s, "there are POINTS for a second time");
    if (!take_array(s, plu_scan_word(s), count, 3, &r->vtk.values)) plu_scan_fail(s, "the POINTS are not numbers");
    plu_vtk_add_points(&r->vtk);
    r->has_points = true;
}

/* Before version 5 each cell is its size and then its points. */
static void take_sized_cells(plu_vtk *vtk, int32_t cells, int32_t size) {
    plu_scanner *s = vtk->s;
    plu_reals *all = &vtk->connectivity;
    int64_t from = 0, to = 0;
    (void)take_array(s, plu_span_of("int"), size, 1, all);
    for (vtk->ends.count = 0; vtk->ends.count < cells && from < all->count && plu_scanning(s);) {
        int64_t points = plu_scan_index(s, all->item[from], size - from, "the size of a cell");
        memmove(all->item + to, all->item + from + 1, (size_t)points * sizeof *all->item);
        from += points + 1, to += points;
        (void)PLU_SCAN_APPEND(s, vtk->ends, (double)to);
    }
    if (vtk->ends.count != cells || from != size)
        plu_scan_fail(s, "%d cells do not fill a list of %d numbers", cells, size);
}

static void read_cells(plu_vtk *vtk, plu_vtk_list list) {
    plu_scanner *s = vtk->s;
    int32_t count = plu_scan_written_count(s), size = plu_scan_written_count(s);
    if (plu_scan_is(s, "offsets")) {
        if (take_array(s, plu_scan_word(s), count, 1, &vtk->ends) && count > 0)
            memmove(vtk->ends.item, vtk->ends.item + 1, (size_t)--vtk->ends.count * sizeof *vtk->ends.item);
        if (!plu_scan_is(s, "connectivity")) plu_scan_fail(s, "CONNECTIVITY does not follow the OFFSETS");
        (void)take_array(s, plu_scan_word(s), size, 1, &vtk->connectivity);
    } else {
        take_sized_cells(vtk, count, size);
    }
    if (list == PLU_VTK_CELLS && vtk->ends.count > 0 && !plu_scan_is(s, "cell_types"))
        plu_scan_fail(s, "CELL_TYPES does not follow the CELLS");
    if (list == PLU_VTK_CELLS && (vtk->ends.count > 0 || plu_scan_is(s, "cell_types")))
        (void)take_array(s, plu_span_of("int"), plu_scan_written_count(s), 1, &vtk->values);
    if (vtk->ends.count > 0) plu_vtk_add_cells(vtk, list);
}

static void read_field(reader *r) {
    plu_scanner *s = r->vtk.s;
    (void)plu_scan_word(s);
    for (int32_t left = plu_scan_written_count(s); left > 0 && plu_scanning(s); left--) {
        if (plu_scan_is(s, "null_array")) continue;
        plu_span name = plu_scan_word(s);
        int32_t components = plu_scan_written_count(s), tuples = plu_scan_written_count(s);
        take_data(r, name, plu_scan_word(s), tuples, components);
    }
}

static void read_scalars(reader *r) {
    plu_scanner *s = r->vtk.s;
    plu_span name = plu_scan_word(s), type = plu_scan_word(s);
    int32_t components = 1;
    if (!plu_scan_is(s, "lookup_table")) {
        components = plu_scan_written_count(s);
        if (!plu_scan_is(s, "lookup_table")) plu_scan_fail(s, "LOOKUP_TABLE does not follow SCALARS");
    }
    (void)plu_scan_word(s);
    take_data(r, name, type, r->items, components);
}

/* Colours are passed over. */
static void read_attribute(reader *r, plu_span keyword) {
    static const struct {
        const char *keyword;
        int32_t components; /* 0 if their number is given */
    } kinds[] = {{"vectors", 3},    {"normals", 3},      {"tensors", 9},    {"tensors6", 6},
                 {"global_ids", 1}, {"pedigree_ids", 1}, {"edge_flags", 1}, {"texture_coordinates", 0}};
    plu_scanner *s = r->vtk.s;
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        if (!plu_span_is(keyword, kinds[k].keyword)) continue;
        plu_span name = plu_scan_word(s);
        int32_t components = kinds[k].components > 0 ? kinds[k].components : plu_scan_written_count(s);
        take_data(r, name, plu_scan_word(s), r->items, components);
        return;
    }
    bool is_table = plu_span_is(keyword, "lookup_table");
    if (!is_table && !plu_span_is(keyword, "color_scalars"))
        plu_scan_fail(s, "\"%.*s\" stands where a keyword should", PLU_SHOW(keyword));
    (void)plu_scan_word(s);
    int32_t count = plu_scan_written_count(s);
    (void)take_array(s, plu_span_of("unsigned_char"), is_table ? count : r->items, is_table ? 4 : count,
                     &r->vtk.values);
}

static void read_part(reader *r, plu_span keyword) {
    static const char *const lists[PLU_VTK_LISTS] = {"cells", "vertices", "lines", "polygons", "triangle_strips"};
    int list = 0;
    while (list < PLU_VTK_LISTS && !plu_span_is(keyword, lists[list])) list++;
    if (list < PLU_VTK_LISTS)
        read_cells(&r->vtk, (plu_vtk_list)list);
    else if (plu_span_is(keyword, "points"))
        read_points(r);
    else if (plu_span_is(keyword, "point_data") || plu_span_is(keyword, "cell_data"))
        r->place = plu_span_is(keyword, "cell_data") ? PLU_ON_CELLS : PLU_ON_POINTS,
        r->items = plu_scan_written_count(r->vtk.s);
    else if (plu_span_is(keyword, "field"))
        read_field(r);
    else if (plu_span_is(keyword, "scalars"))
        read_scalars(r);
    else
        read_attribute(r, keyword);
}

void plu_read_vtk_legacy(plu_scanner *s, plu_mesh *mesh) {
    reader r = {.vtk = {.s = s, .mesh = mesh}};
    (void)plu_scan_word(s), (void)plu_scan_line(s), (void)plu_scan_line(s); /* the version and the title */
    s->big_endian = s->binary = plu_scan_is(s, "binary");
    if (!s->binary && !plu_scan_is(s, "ascii")) plu_scan_fail(s, "ASCII or BINARY does not follow the title");
    if (!plu_scan_is(s, "dataset")) plu_scan_fail(s, "DATASET is missing");
    if (!plu_scan_is(s, "unstructured_grid") && !plu_scan_is(s, "polydata"))
        plu_vtk_refuse_dataset(s, plu_scan_word(s));
    for (plu_span keyword; !plu_span_empty(keyword = plu_scan_word(s));) read_part(&r, keyword);
    if (!r.has_points) plu_scan_fail(s, "there are no POINTS");
    plu_vtk_close(&r.vtk);
}
