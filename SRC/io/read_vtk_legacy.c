/* read_vtk_legacy.c: VTK's legacy format, up to version 5.1. Keywords are text, and arrays text or big-endian. */
#include "io/vtk.h"

#include <stdlib.h>

typedef struct {
    plu_vtk vtk;
    plu_vtk_place place;
    int32_t items; /* the points or cells that the next data are on */
    bool has_points;
    /* A structured dataset. */
    enum { UNSTRUCTURED, CURVILINEAR, RECTILINEAR, UNIFORM } kind;
    int32_t size[3];
    double origin[3], spacing[3];
    plu_reals lines[3];
} legacy_reader;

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

static void take_data(legacy_reader *r, plu_span word, plu_span type, int32_t tuples, int32_t components) {
    char name[LONGEST_NAME];
    if (take_array(r->vtk.s, type, tuples, components, &r->vtk.values))
        plu_vtk_add_data(&r->vtk, r->place, decode_name(word, name), components);
}

static void read_points(legacy_reader *r) {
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
        from += points + 1;
        to += points;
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

/* ---- Structured datasets ---- */

static bool read_structure(legacy_reader *r, plu_span keyword) {
    static const char *const coordinates[] = {"x_coordinates", "y_coordinates", "z_coordinates"};
    plu_scanner *s = r->vtk.s;
    const bool binary = s->binary, is_size = plu_span_is(keyword, "dimensions");
    double *numbers = plu_span_is(keyword, "origin") ? r->origin : NULL;
    if (plu_span_is(keyword, "spacing") || plu_span_is(keyword, "aspect_ratio")) numbers = r->spacing;
    s->binary = false;
    for (int k = 0; numbers && k < 3; k++) numbers[k] = plu_scan_real(s, PLU_AS_DOUBLE);
    for (int a = 0; is_size && a < 3; a++) r->size[a] = plu_scan_written_count(s);
    s->binary = binary;
    for (int a = 0; a < 3; a++) {
        if (!plu_span_is(keyword, coordinates[a])) continue;
        int32_t count = plu_scan_written_count(s);
        (void)take_array(s, plu_scan_word(s), count, 1, &r->lines[a]);
        return true;
    }
    return numbers || is_size;
}

static void add_lattice_point(const legacy_reader *r, const int32_t index[3]) {
    double x[3];
    for (int a = 0; a < 3; a++)
        x[a] = r->kind == RECTILINEAR ? r->lines[a].item[index[a]] : r->origin[a] + r->spacing[a] * index[a];
    plu_mesh_add_point(r->vtk.s, r->vtk.mesh, x);
}

/* The cell that starts at a point, along the axes that have more than one. */
static void add_lattice_cell(const legacy_reader *r, const int32_t index[3], int32_t p) {
    static const plu_cell_type types[] = {PLU_VERTEX, PLU_LINE, PLU_QUAD, PLU_HEXAHEDRON};
    int32_t step[3] = {0, 0, 0}, d = 0;
    for (int32_t a = 0, stride = 1; a < 3; stride *= r->size[a++]) {
        if (r->size[a] > 1 && index[a] == r->size[a] - 1) return;
        if (r->size[a] > 1) step[d++] = stride;
    }
    for (int k = 0; k < 1 << d; k++)
        (void)PLU_SCAN_APPEND(r->vtk.s, r->vtk.mesh->cells.point,
                              p + (k ^ k >> 1) % 2 * step[0] + k / 2 % 2 * step[1] + k / 4 * step[2]);
    plu_mesh_end_cell(r->vtk.s, r->vtk.mesh, types[d]);
}

/* A few bytes can describe a huge lattice, so a large one needs data to match. */
static void add_lattice(legacy_reader *r) {
    enum { MOST_BARE_POINTS = 1 << 22 };
    plu_scanner *s = r->vtk.s;
    const double count = (double)r->size[0] * r->size[1] * r->size[2];
    if (r->kind == UNSTRUCTURED) return;
    bool fits = count == (double)plu_point_count(r->vtk.mesh);
    if (r->kind != CURVILINEAR)
        fits = !r->has_points && count < (double)PLU_MIN(MOST_BARE_POINTS + (s->end - s->begin), INT32_MAX);
    for (int a = 0; a < 3 && r->kind == RECTILINEAR; a++) fits &= r->lines[a].count == r->size[a];
    if (!fits) plu_scan_fail(s, "the DIMENSIONS %d %d %d do not fit the data", r->size[0], r->size[1], r->size[2]);
    for (int32_t p = 0; p < count && plu_scanning(s); p++) {
        const int32_t index[3] = {p % r->size[0], p / r->size[0] % r->size[1], p / r->size[0] / r->size[1]};
        if (r->kind != CURVILINEAR) add_lattice_point(r, index);
        add_lattice_cell(r, index, p);
    }
    r->kind = UNSTRUCTURED;
    r->has_points = true;
}

/* ---- Data ---- */

static void start_data(legacy_reader *r, plu_vtk_place place) {
    add_lattice(r);
    r->place = place;
    r->items = plu_scan_written_count(r->vtk.s);
}

static void read_field(legacy_reader *r) {
    plu_scanner *s = r->vtk.s;
    (void)plu_scan_word(s);
    for (int32_t left = plu_scan_written_count(s); left > 0 && plu_scanning(s); left--) {
        if (plu_scan_is(s, "null_array")) continue;
        plu_span name = plu_scan_word(s);
        int32_t components = plu_scan_written_count(s), tuples = plu_scan_written_count(s);
        take_data(r, name, plu_scan_word(s), tuples, components);
    }
}

static void read_scalars(legacy_reader *r) {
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
static void read_attribute(legacy_reader *r, plu_span keyword) {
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

static void read_part(legacy_reader *r, plu_span keyword) {
    static const char *const lists[PLU_VTK_LISTS] = {"cells", "vertices", "lines", "polygons", "triangle_strips"};
    int list = 0;
    while (list < PLU_VTK_LISTS && !plu_span_is(keyword, lists[list])) list++;
    if (list < PLU_VTK_LISTS)
        read_cells(&r->vtk, (plu_vtk_list)list);
    else if (plu_span_is(keyword, "points"))
        read_points(r);
    else if (plu_span_is(keyword, "point_data") || plu_span_is(keyword, "cell_data"))
        start_data(r, plu_span_is(keyword, "cell_data") ? PLU_ON_CELLS : PLU_ON_POINTS);
    else if (plu_span_is(keyword, "field"))
        read_field(r);
    else if (plu_span_is(keyword, "scalars"))
        read_scalars(r);
    else if (r->kind == UNSTRUCTURED || !read_structure(r, keyword))
        read_attribute(r, keyword);
}

void plu_read_vtk_legacy(plu_scanner *s, plu_mesh *mesh) {
    legacy_reader r = {.vtk = {.s = s, .mesh = mesh}, .spacing = {1, 1, 1}};
    (void)plu_scan_word(s);
    (void)plu_scan_line(s); /* the version */
    (void)plu_scan_line(s); /* the title */
    s->big_endian = s->binary = plu_scan_is(s, "binary");
    if (!s->binary && !plu_scan_is(s, "ascii")) plu_scan_fail(s, "ASCII or BINARY does not follow the title");
    if (!plu_scan_is(s, "dataset")) plu_scan_fail(s, "DATASET is missing");
    r.kind = plu_scan_is(s, "structured_grid")     ? CURVILINEAR
             : plu_scan_is(s, "rectilinear_grid")  ? RECTILINEAR
             : plu_scan_is(s, "structured_points") ? UNIFORM
                                                   : UNSTRUCTURED;
    if (r.kind == UNSTRUCTURED && !plu_scan_is(s, "unstructured_grid") && !plu_scan_is(s, "polydata"))
        plu_vtk_refuse_dataset(s, plu_scan_word(s));
    for (plu_span keyword; !plu_span_empty(keyword = plu_scan_word(s));) read_part(&r, keyword);
    add_lattice(&r);
    if (!r.has_points) plu_scan_fail(s, "there are no POINTS");
    plu_vtk_close(&r.vtk);
    for (int a = 0; a < 3; a++) plu_free(s->context, r.lines[a].item);
}
