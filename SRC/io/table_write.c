/* table_write.c: points and their fields as CSV, or in VTK's XML and legacy formats with a vertex for each point. */
#include "io/output.h"
#include "io/table.h"
#include "matrix/view.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    plu_output *out;
    const plu_points *points;
    const char *const *names;
    const plu_dense *fields;
} writing;

static double coordinate(const plu_points *points, int64_t p, int a) {
    bool by_point = points->layout == PLU_BY_POINT;
    int64_t ld = points->ld ? points->ld : by_point ? points->dimension : points->count;
    return a < points->dimension
               ? (double)plu_value_at(points->coordinates, points->type, by_point ? p * ld + a : a * ld + p)
               : 0;
}

static double field_value(const plu_dense *fields, int64_t p, int64_t f) {
    return (double)plu_value_at(fields->values, fields->type, f * plu_block_of(fields).ld + p);
}

/* A spreadsheet would run a name that starts like a formula, even in quotes, unless an apostrophe comes first. */
static void write_csv_name(plu_output *out, const char *name) {
    bool quoted = strpbrk(name, ",;|\" \t\r\n");
    char first = name[strspn(name, " \t\r\n")];
    plu_output_text(out, quoted ? ",\"" : ",");
    if (first && strchr("=+-@", first)) plu_output_text(out, "'");
    for (; *name; name++)
        plu_output_write(out, *name == '"' ? "\"\"" : (unsigned char)*name < ' ' ? " " : name, *name == '"' ? 2 : 1);
    if (quoted) plu_output_text(out, "\"");
}

static void write_csv(const writing *w) {
    int d = w->points->dimension;
    int64_t columns = d + w->fields->cols;
    plu_output_write(w->out, "x,y,z", (size_t)(2 * d - 1));
    for (int64_t f = 0; f < w->fields->cols; f++) write_csv_name(w->out, w->names[f]);
    plu_output_text(w->out, "\n");
    for (int64_t p = 0; p < w->points->count && w->out->status == PLU_OK; p++)
        for (int64_t k = 0; k < columns; k++)
            plu_output_real(w->out, k < d ? coordinate(w->points, p, (int)k) : field_value(w->fields, p, k - d),
                            k + 1 < columns ? ',' : '\n');
}

static void write_coordinates(const writing *w) {
    for (int64_t p = 0; p < w->points->count; p++)
        for (int a = 0; a < 3; a++) plu_output_real(w->out, coordinate(w->points, p, a), a < 2 ? ' ' : '\n');
}

static void write_field(const writing *w, int64_t f) {
    for (int64_t p = 0; p < w->points->count; p++) plu_output_real(w->out, field_value(w->fields, p, f), '\n');
}

static void write_xml_name(plu_output *out, const char *name) {
    for (; *name; name++) {
        char code[8];
        (void)snprintf(code, sizeof code, strchr("&<>\"'", *name) ? "&#%d;" : "%c",
                       (unsigned char)*name < ' ' ? ' ' : *name);
        plu_output_text(out, code);
    }
}

static void write_xml_integers(const writing *w, const char *attributes, int64_t first, int64_t step) {
    plu_output_text(w->out, "<DataArray format=\"ascii\" ");
    plu_output_text(w->out, attributes);
    plu_output_text(w->out, ">\n");
    for (int64_t p = 0; p < w->points->count; p++) plu_output_integer(w->out, first + p * step, '\n');
    plu_output_text(w->out, "</DataArray>\n");
}

static void write_xml(const writing *w, bool grid) {
    const char *type = grid ? "UnstructuredGrid" : "PolyData";
    char text[400];
    (void)snprintf(text, sizeof text,
                   "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<VTKFile type=\"%s\" version=\"1.0\">\n<%s>\n"
                   "<Piece NumberOfPoints=\"%" PRId64 "\" NumberOf%s=\"%" PRId64 "\">\n<PointData>\n",
                   type, type, w->points->count, grid ? "Cells" : "Verts", w->points->count);
    plu_output_text(w->out, text);
    for (int64_t f = 0; f < w->fields->cols; f++) {
        plu_output_text(w->out, "<DataArray format=\"ascii\" type=\"Float64\" Name=\"");
        write_xml_name(w->out, w->names[f]);
        plu_output_text(w->out, "\">\n");
        write_field(w, f);
        plu_output_text(w->out, "</DataArray>\n");
    }
    plu_output_text(w->out,
                    "</PointData>\n<Points>\n<DataArray format=\"ascii\" type=\"Float64\" NumberOfComponents=\"3\">\n");
    write_coordinates(w);
    plu_output_text(w->out, grid ? "</DataArray>\n</Points>\n<Cells>\n" : "</DataArray>\n</Points>\n<Verts>\n");
    write_xml_integers(w, "type=\"Int64\" Name=\"connectivity\"", 0, 1);
    write_xml_integers(w, "type=\"Int64\" Name=\"offsets\"", 1, 1);
    if (grid) write_xml_integers(w, "type=\"UInt8\" Name=\"types\"", 1, 0);
    (void)snprintf(text, sizeof text, "</%s>\n</Piece>\n</%s>\n</VTKFile>\n", grid ? "Cells" : "Verts", type);
    plu_output_text(w->out, text);
}

/* In the legacy format a name is one word, with % and two hexadecimal digits for any other byte. */
static void write_legacy_name(plu_output *out, const char *name) {
    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        char code[4];
        (void)snprintf(code, sizeof code, *c <= ' ' || *c > '~' || *c == '%' || *c == '"' ? "%%%02X" : "%c", *c);
        plu_output_text(out, code);
    }
}

static void write_legacy(const writing *w) {
    int64_t n = w->points->count;
    char text[200];
    (void)snprintf(text, sizeof text,
                   "# vtk DataFile Version 3.0\nPanelLU\nASCII\nDATASET POLYDATA\nPOINTS %" PRId64 " double\n", n);
    plu_output_text(w->out, text);
    write_coordinates(w);
    (void)snprintf(text, sizeof text, "VERTICES %" PRId64 " %" PRId64 "\n", n, 2 * n);
    plu_output_text(w->out, text);
    for (int64_t p = 0; p < n; p++) plu_output_text(w->out, "1 "), plu_output_integer(w->out, p, '\n');
    (void)snprintf(text, sizeof text, "POINT_DATA %" PRId64 "\nFIELD fields %" PRId64 "\n", n, w->fields->cols);
    plu_output_text(w->out, text);
    (void)snprintf(text, sizeof text, " 1 %" PRId64 " double\n", n);
    for (int64_t f = 0; f < w->fields->cols; f++) {
        write_legacy_name(w->out, w->names[f]);
        plu_output_text(w->out, text);
        write_field(w, f);
    }
}

static bool has_extension(const char *path, const char *extension) {
    plu_span name = plu_span_of(path);
    if (name.end - name.begin > 3 && plu_span_is((plu_span){name.end - 3, name.end}, ".gz")) name.end -= 3;
    return name.end - name.begin >= 4 && plu_span_is((plu_span){name.end - 4, name.end}, extension);
}

static plu_status check_arguments(plu_context *context, const writing *w) {
    const plu_points *points = w->points;
    if (!points || !w->fields) return plu_fail(context, PLU_ERR_ARG, "the points or the fields are NULL");
    bool by_point = points->layout == PLU_BY_POINT;
    plu_dense array = {by_point ? points->dimension : points->count,
                       by_point ? points->count : points->dimension,
                       (void *)points->coordinates,
                       points->ld,
                       points->type,
                       points->memory};
    PLU_CHECK(plu_check_dense(context, "the array of coordinates", &array));
    PLU_CHECK(plu_check_dense(context, "the array of fields", w->fields));
    if (points->dimension < 1 || points->dimension > 3 || w->fields->rows != points->count)
        return plu_fail(context, PLU_ERR_ARG,
                        "a table needs points in 1 to 3 dimensions, and a row of the fields for each");
    if (plu_is_complex(points->type) || plu_is_complex(w->fields->type) || points->memory != PLU_HOST ||
        w->fields->memory != PLU_HOST)
        return plu_fail(context, PLU_ERR_ARG, "a table is written from real arrays on the host");
    for (int64_t f = 0; f < w->fields->cols; f++)
        if (!w->names || !w->names[f] || !*w->names[f])
            return plu_fail(context, PLU_ERR_ARG, "field %" PRId64 " has no name", f);
    plu_block blocks[] = {plu_block_of(&array), plu_block_of(w->fields)};
    PLU_CHECK(plu_check_finite(context, "the array of coordinates", &blocks[0], array.type, 0, 0));
    return plu_check_finite(context, "the array of fields", &blocks[1], w->fields->type, 0, 0);
}

plu_status plu_table_write(plu_table *table, const char *path, const plu_points *points, const char *const *names,
                           const plu_dense *fields) {
    plu_output output;
    const writing w = {&output, points, names, fields};
    if (!table) return PLU_ERR_ARG;
    if (!path) return plu_fail(&table->context, PLU_ERR_ARG, "the path is NULL");
    PLU_CHECK(check_arguments(&table->context, &w));
    PLU_CHECK(plu_output_open(&table->context, path, &output));
    if (has_extension(path, ".vtu") || has_extension(path, ".vtp"))
        write_xml(&w, has_extension(path, ".vtu"));
    else if (has_extension(path, ".vtk"))
        write_legacy(&w);
    else
        write_csv(&w);
    return plu_output_finish(&output, PLU_OK);
}
