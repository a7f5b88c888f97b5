/* write_vtk.c: see write_vtk.h. */
#include "io/write_vtk.h"
#include "base/utf8.h"
#include "io/vtk.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 2, 3))) static void say(const plu_table_output *w, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    plu_output_text(w->out, text);
}

/* ---- Cells ---- */

static int64_t cell_count(const plu_table_output *w) { return w->mesh ? w->mesh->cells.type.count : w->points->count; }
static plu_cell cell_at(const plu_table_output *w, int64_t c) {
    return w->mesh ? plu_cell_at(&w->mesh->cells, c) : (plu_cell){PLU_VERTEX, 1, NULL};
}

/* PLU_VTK_CELLS if only a grid can hold it. */
static plu_vtk_list list_for(plu_cell_type type) {
    if (type == PLU_TRIANGLE_STRIP) return PLU_VTK_STRIPS;
    return type > PLU_QUAD ? PLU_VTK_CELLS : (plu_vtk_list)(PLU_VTK_VERTS + plu_shape_of(type)->dimension);
}

bool plu_is_polygonal(const plu_mesh *mesh) {
    for (int64_t c = 0; c < mesh->cells.type.count; c++)
        if (list_for((plu_cell_type)mesh->cells.type.item[c]) == PLU_VTK_CELLS) return false;
    return true;
}

static bool is_in(const plu_table_output *w, int64_t c, plu_vtk_list list) {
    return list == PLU_VTK_CELLS || list_for(cell_at(w, c).type) == list;
}

static int64_t count_in(const plu_table_output *w, plu_vtk_list list) {
    int64_t count = 0;
    for (int64_t c = 0; c < cell_count(w); c++) count += is_in(w, c, list);
    return count;
}

static void write_connectivity(const plu_table_output *w, plu_vtk_list list, bool with_sizes) {
    for (int64_t c = 0; c < cell_count(w); c++) {
        const plu_cell cell = cell_at(w, c);
        if (!is_in(w, c, list)) continue;
        if (with_sizes) plu_output_integer(w->out, cell.size, ' ');
        for (int32_t k = 0; k < cell.size; k++) {
            int64_t point = !cell.point ? c : list == PLU_VTK_POLYS ? plu_ring_corner(&cell, k) : cell.point[k];
            plu_output_integer(w->out, point, k + 1 < cell.size ? ' ' : '\n');
        }
    }
}

static void write_types(const plu_table_output *w) {
    for (int64_t c = 0; c < cell_count(w); c++) plu_output_integer(w->out, cell_at(w, c).type, '\n');
}

/* ---- Groups and fields ---- */

/* The most groups that a cell is in, which is how many components their array has. */
static int64_t group_depth(const plu_table_output *w) {
    int64_t most = 0;
    for (int64_t k = 0, run = 0; w->mesh && k < w->mesh->members.count; k++) {
        run = k > 0 && w->mesh->members.item[k].cell == w->mesh->members.item[k - 1].cell ? run + 1 : 1;
        most = PLU_MAX(most, run);
    }
    return most;
}

static void write_groups(const plu_table_output *w, plu_vtk_list list, int64_t depth) {
    const plu_membership *members = w->mesh->members.item;
    for (int64_t c = 0, next = 0; c < cell_count(w); c++)
        for (int64_t k = 0; k < depth; k++) {
            int32_t number = next < w->mesh->members.count && members[next].cell == c ? members[next++].number : 0;
            if (is_in(w, c, list)) plu_output_integer(w->out, number, k + 1 < depth ? ' ' : '\n');
        }
}

/* A group that goes by its number needs no name, which one of another dimension might have too. */
static bool has_name(const plu_mesh_group *group) {
    int64_t number = 0;
    return !plu_parse_integer(plu_span_of(group->name), &number) || number != group->number;
}

/* On a mesh the columns NAME:0, NAME:1 and so on are one field. Returns its components. */
static int64_t field_at(const plu_table_output *w, int64_t f, plu_span *name) {
    int64_t count = 1, index = 0;
    *name = plu_span_of(w->names[f]);
    const int64_t stem = name->end - name->begin - 2;
    if (!w->mesh || stem < 1 || strcmp(name->begin + stem, ":0") != 0) return 1;
    while (f + count < w->fields->cols && strncmp(w->names[f + count], name->begin, (size_t)stem + 1) == 0 &&
           plu_parse_integer(plu_span_of(w->names[f + count] + stem + 1), &index) && index == count)
        count++;
    if (count > 1) name->end -= 2;
    return count;
}

static void write_field(const plu_table_output *w, int64_t f, int64_t components) {
    for (int64_t p = 0; p < w->points->count; p++)
        for (int64_t k = 0; k < components; k++)
            plu_output_real(w->out, plu_field_value(w->fields, p, f + k), k + 1 < components ? ' ' : '\n');
}

static void write_coordinates(const plu_table_output *w) {
    for (int64_t p = 0; p < w->points->count; p++)
        for (int a = 0; a < 3; a++) plu_output_real(w->out, plu_coordinate(w->points, p, a), a < 2 ? ' ' : '\n');
}

/* ---- XML ---- */

/* XML takes only UTF-8, without U+FFFE and U+FFFF. Any other byte is spelled as in the legacy format, so that names
 * stay distinct. The name is part of a terminated string. */
static void write_xml_name(const plu_table_output *w, plu_span name) {
    for (const char *at = name.begin; at < name.end;) {
        const int length = plu_utf8_length(at);
        const bool allowed = length > 0 && strncmp(at, "\xef\xbf\xbe", 3) != 0 && strncmp(at, "\xef\xbf\xbf", 3) != 0;
        if (!allowed)
            say(w, "%%%02X", (unsigned char)*at);
        else if (strchr("&<>\"'", *at))
            say(w, "&#%d;", *at);
        else
            plu_output_write(w->out, (unsigned char)*at < ' ' ? " " : at, (size_t)length);
        at += allowed ? length : 1;
    }
}

static void open_array(const plu_table_output *w, const char *type, plu_span name, const char *count_of,
                       int64_t count) {
    say(w, "<DataArray format=\"ascii\" type=\"%s\" Name=\"", type);
    write_xml_name(w, name);
    if (count > 1) say(w, "\" NumberOf%s=\"%" PRId64, count_of, count);
    say(w, "\">\n");
}

static void write_xml_names(const plu_table_output *w) {
    say(w, "<FieldData>\n");
    for (int64_t g = 0; g < w->mesh->groups.count; g++) {
        const plu_mesh_group *group = &w->mesh->groups.item[g];
        if (!has_name(group)) continue;
        open_array(w, "Int32", plu_span_of(group->name), "Tuples", 2);
        say(w, "%d %d\n</DataArray>\n", group->number, group->dimension);
    }
    say(w, "</FieldData>\n");
}

static void write_xml_data(const plu_table_output *w, int first_list, int end_list) {
    plu_span name;
    say(w, "<PointData>\n");
    for (int64_t f = 0, components = 0; f < w->fields->cols; f += components) {
        components = field_at(w, f, &name);
        open_array(w, "Float64", name, "Components", components);
        write_field(w, f, components);
        say(w, "</DataArray>\n");
    }
    say(w, "</PointData>\n");
    const int64_t depth = group_depth(w);
    if (depth == 0) return;
    say(w, "<CellData>\n");
    open_array(w, "Int32", plu_span_of(PLU_GROUP_ARRAY), "Components", depth);
    for (int list = first_list; list < end_list; list++) write_groups(w, (plu_vtk_list)list, depth);
    say(w, "</DataArray>\n</CellData>\n");
}

static void write_xml_cells(const plu_table_output *w, plu_vtk_list list) {
    say(w, "<%s>\n", plu_vtk_list_name(list));
    open_array(w, "Int64", plu_span_of("connectivity"), "", 1);
    write_connectivity(w, list, false);
    say(w, "</DataArray>\n");
    open_array(w, "Int64", plu_span_of("offsets"), "", 1);
    for (int64_t c = 0, end = 0; c < cell_count(w); c++)
        if (is_in(w, c, list)) plu_output_integer(w->out, end += cell_at(w, c).size, '\n');
    if (list == PLU_VTK_CELLS) {
        say(w, "</DataArray>\n");
        open_array(w, "UInt8", plu_span_of("types"), "", 1);
        write_types(w);
    }
    say(w, "</DataArray>\n</%s>\n", plu_vtk_list_name(list));
}

void plu_write_vtk_xml(const plu_table_output *w, bool grid) {
    const char *type = grid ? "UnstructuredGrid" : "PolyData";
    const int first = grid ? PLU_VTK_CELLS : PLU_VTK_VERTS, end = grid ? PLU_VTK_VERTS : PLU_VTK_LISTS;
    bool used[PLU_VTK_LISTS] = {false};
    say(w, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<VTKFile type=\"%s\" version=\"1.0\">\n<%s>\n", type, type);
    if (group_depth(w) > 0) write_xml_names(w);
    say(w, "<Piece NumberOfPoints=\"%" PRId64 "\"", w->points->count);
    for (int list = first; list < end; list++) {
        int64_t count = count_in(w, (plu_vtk_list)list);
        used[list] = count > 0 || list == first;
        if (used[list]) say(w, " NumberOf%s=\"%" PRId64 "\"", plu_vtk_list_name((plu_vtk_list)list), count);
    }
    say(w, ">\n");
    write_xml_data(w, first, end);
    say(w, "<Points>\n");
    open_array(w, "Float64", plu_span_of("Points"), "Components", 3);
    write_coordinates(w);
    say(w, "</DataArray>\n</Points>\n");
    for (int list = first; list < end; list++)
        if (used[list]) write_xml_cells(w, (plu_vtk_list)list);
    say(w, "</Piece>\n</%s>\n</VTKFile>\n", type);
}

/* ---- Legacy ---- */

/* In the legacy format a name is one word, with % and two hexadecimal digits for any other byte. */
static void write_legacy_name(plu_output *out, plu_span name) {
    for (const unsigned char *c = (const unsigned char *)name.begin; c < (const unsigned char *)name.end; c++) {
        char code[4];
        (void)snprintf(code, sizeof code, *c <= ' ' || *c > '~' || *c == '%' || *c == '"' ? "%%%02X" : "%c", *c);
        plu_output_text(out, code);
    }
}

static void write_legacy_groups(const plu_table_output *w, int64_t depth) {
    say(w, "CELL_DATA %" PRId64 "\nFIELD groups 1\n" PLU_GROUP_ARRAY " %" PRId64 " %" PRId64 " int\n", cell_count(w),
        depth, cell_count(w));
    write_groups(w, PLU_VTK_CELLS, depth);
}

static void write_legacy_names(const plu_table_output *w) {
    int64_t count = 0;
    for (int64_t g = 0; g < w->mesh->groups.count; g++) count += has_name(&w->mesh->groups.item[g]);
    if (count > 0) say(w, "FIELD names %" PRId64 "\n", count);
    for (int64_t g = 0; g < w->mesh->groups.count; g++) {
        const plu_mesh_group *group = &w->mesh->groups.item[g];
        if (!has_name(group)) continue;
        write_legacy_name(w->out, plu_span_of(group->name));
        say(w, " 1 2 int\n%d %d\n", group->number, group->dimension);
    }
}

static void write_legacy_fields(const plu_table_output *w) {
    plu_span name;
    int64_t fields = 0;
    for (int64_t f = 0; f < w->fields->cols; f += field_at(w, f, &name)) fields++;
    say(w, "POINT_DATA %" PRId64 "\nFIELD fields %" PRId64 "\n", w->points->count, fields);
    for (int64_t f = 0, components = 0; f < w->fields->cols; f += components) {
        components = field_at(w, f, &name);
        write_legacy_name(w->out, name);
        say(w, " %" PRId64 " %" PRId64 " double\n", components, w->points->count);
        write_field(w, f, components);
    }
}

void plu_write_vtk_legacy(const plu_table_output *w) {
    const int64_t cells = cell_count(w), depth = group_depth(w);
    say(w, "# vtk DataFile Version 3.0\nPanelLU\nASCII\nDATASET %s\n", w->mesh ? "UNSTRUCTURED_GRID" : "POLYDATA");
    say(w, "POINTS %" PRId64 " double\n", w->points->count);
    write_coordinates(w);
    say(w, "%s %" PRId64 " %" PRId64 "\n", w->mesh ? "CELLS" : "VERTICES", cells,
        cells + (w->mesh ? w->mesh->cells.point.count : cells));
    write_connectivity(w, PLU_VTK_CELLS, true);
    if (w->mesh) {
        say(w, "CELL_TYPES %" PRId64 "\n", cells);
        write_types(w);
    }
    if (depth > 0) { /* Gmsh reads no FIELD before the cells */
        write_legacy_names(w);
        write_legacy_groups(w, depth);
    }
    write_legacy_fields(w);
}
