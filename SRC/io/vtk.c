/* vtk.c: see vtk.h. */
#include "io/vtk.h"

#include <math.h>

plu_stored_as plu_vtk_stored_as(plu_span type) {
    static const struct {
        const char *names;
        plu_stored_as as;
    } types[] = {{"int8 char signed_char", {PLU_SIGNED, 1}},
                 {"uint8 unsigned_char", {PLU_UNSIGNED, 1}},
                 {"int16 short", {PLU_SIGNED, 2}},
                 {"uint16 unsigned_short", {PLU_UNSIGNED, 2}},
                 {"int32 int vtkidtype", {PLU_SIGNED, 4}},
                 {"uint32 unsigned_int", {PLU_UNSIGNED, 4}},
                 {"int64 long", {PLU_SIGNED, 8}},
                 {"uint64 unsigned_long", {PLU_UNSIGNED, 8}},
                 {"float32 float", {PLU_FLOATING, 4}},
                 {"float64 double", {PLU_FLOATING, 8}}};
    if (type.end - type.begin > 7 && plu_span_is((plu_span){type.begin, type.begin + 7}, "vtktype")) type.begin += 7;
    for (size_t k = 0; k < sizeof types / sizeof *types; k++)
        for (plu_span rest = plu_span_of(types[k].names); !plu_span_empty(rest);)
            if (plu_spans_alike(type, plu_span_word(&rest))) return types[k].as;
    return (plu_stored_as){PLU_NO_NUMBER, 0};
}

void plu_vtk_refuse_dataset(plu_scanner *s, plu_span kind) {
    plu_scan_fail(s,
                  "this is a VTK file of the kind %.*s, which is not read; ParaView's Merge Blocks or Append Datasets "
                  "makes a grid to save as .vtu",
                  PLU_SHOW(kind));
}

void plu_vtk_add_points(plu_vtk *vtk) {
    for (int64_t k = 0; k + 2 < vtk->values.count; k += 3) plu_mesh_add_point(vtk->s, vtk->mesh, vtk->values.item + k);
}

/* Lagrange cells of the lowest orders are ordinary ones. */
static plu_cell_type grid_cell_type(plu_scanner *s, double given, int64_t size) {
    static const int lagrange[][2] = {
        {68, PLU_LINE},   {68, PLU_LINE_3},      {69, PLU_TRIANGLE},       {69, PLU_TRIANGLE_6}, {70, PLU_QUAD},
        {70, PLU_QUAD_9}, {71, PLU_TETRAHEDRON}, {71, PLU_TETRAHEDRON_10}, {72, PLU_HEXAHEDRON}, {73, PLU_WEDGE}};
    int type = (int)plu_scan_index(s, given, 256, "the type of a cell");
    for (size_t k = 0; k < sizeof lagrange / sizeof *lagrange; k++)
        if (lagrange[k][0] == type && plu_shape_of(lagrange[k][1])->points == size) type = lagrange[k][1];
    return (plu_cell_type)type;
}

static plu_cell_type polygonal_cell_type(plu_vtk_list list, int64_t size) {
    if (list == PLU_VTK_VERTS) return size == 1 ? PLU_VERTEX : PLU_POLY_VERTEX;
    if (list == PLU_VTK_LINES) return size == 2 ? PLU_LINE : PLU_POLY_LINE;
    if (list == PLU_VTK_STRIPS) return PLU_TRIANGLE_STRIP;
    return size == 3 ? PLU_TRIANGLE : size == 4 ? PLU_QUAD : PLU_POLYGON;
}

void plu_vtk_add_cells(plu_vtk *vtk, plu_vtk_list list) {
    plu_scanner *s = vtk->s;
    plu_mesh *mesh = vtk->mesh;
    const int64_t points = plu_point_count(mesh) - vtk->first_point;
    if (list == PLU_VTK_CELLS && vtk->values.count != vtk->ends.count)
        plu_scan_fail(s, "there are %" PRId64 " cells, and %" PRId64 " types", vtk->ends.count, vtk->values.count);
    for (int64_t c = 0, at = 0; c < vtk->ends.count && plu_scanning(s); c++) {
        int64_t end = plu_scan_index(s, vtk->ends.item[c], vtk->connectivity.count + 1, "the offset of a cell");
        plu_cell_type type = list == PLU_VTK_CELLS ? grid_cell_type(s, vtk->values.item[c], end - at)
                                                   : polygonal_cell_type(list, end - at);
        if (!plu_shape_of(type)) { /* a vertex holds its place among the cells' data */
            mesh->has_unknown_cells = true;
            mesh->unknown_type = (int)type;
            (void)PLU_SCAN_APPEND(s, mesh->cells.point, 0);
            type = PLU_VERTEX;
            at = end;
        }
        for (; at < end; at++) {
            int64_t point = plu_scan_index(s, vtk->connectivity.item[at], points, "a cell's point");
            (void)PLU_SCAN_APPEND(s, mesh->cells.point, (int32_t)(vtk->first_point + point));
        }
        plu_mesh_end_cell(s, mesh, type);
    }
    vtk->ends.count = 0;
}

/* VTK and meshio keep arrays of their own on the points, which are no fields. */
bool plu_vtk_is_wanted(plu_vtk_place place, plu_span name) {
    if (place == PLU_ON_CELLS) return plu_span_is(name, PLU_GROUP_ARRAY) || plu_span_is(name, "cellentityids");
    bool is_internal =
        name.end - name.begin > 3 && !memcmp(name.begin, "vtk", 3) && plu_lower(name.begin[3]) != name.begin[3];
    return !is_internal && !plu_span_is(name, "gmsh:dim_tags");
}

static bool is_group_number(double number) { return number >= 1 && number < INT32_MAX && number == floor(number); }

/* A pair of numbers on the dataset names a group, as in meshio: its number, then its dimension. */
void plu_vtk_add_data(plu_vtk *vtk, plu_vtk_place place, plu_span name, int32_t components) {
    plu_scanner *s = vtk->s;
    plu_mesh *mesh = vtk->mesh;
    const double *values = vtk->values.item;
    if (!plu_scanning(s) || !plu_vtk_is_wanted(place, name)) return;
    if (place == PLU_ON_DATASET) {
        if (vtk->values.count == 2 && is_group_number(values[0]) && is_group_number(values[1] + 1))
            plu_mesh_name_group(s, mesh, name, (int)values[1], (int32_t)values[0]);
        return;
    }
    int64_t items =
        place == PLU_ON_POINTS ? plu_point_count(mesh) - vtk->first_point : mesh->cells.type.count - vtk->first_cell;
    if (vtk->values.count != items * components || components == 0)
        plu_scan_fail(s, "\"%.*s\" has %" PRId64 " numbers, not %d for each of %" PRId64 " %s", PLU_SHOW(name),
                      vtk->values.count, components, items, place == PLU_ON_POINTS ? "points" : "cells");
    int64_t column = place == PLU_ON_POINTS ? plu_mesh_field(s, mesh, name, components) : 0;
    for (int64_t k = 0; k < vtk->values.count && plu_scanning(s); k++)
        if (place == PLU_ON_POINTS)
            plu_mesh_put(s, mesh, column + k % components, vtk->first_point + k / components, values[k]);
        else if (is_group_number(values[k]))
            (void)PLU_SCAN_APPEND(s, mesh->members,
                                  (plu_membership){(int32_t)(vtk->first_cell + k / components), (int32_t)values[k]});
}

void plu_vtk_close(plu_vtk *vtk) {
    plu_free(vtk->s->context, vtk->values.item);
    plu_free(vtk->s->context, vtk->ends.item);
    plu_free(vtk->s->context, vtk->connectivity.item);
}
